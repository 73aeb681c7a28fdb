import os

import pytest
from hypothesis import settings
from support import SAMPLE_POSTS, Team

from treecreeper.annotator.home import Home

# These networks are too small to gain from threads, and lose much when the cores are busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TREECREEPER_HOME", str(tmp_path / "home"))
    for name in ("TREECREEPER_DATABASE_URL", "TREECREEPER_QUEUE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def home(_own_home):
    home = Home.from_environment()
    yield home
    home.engine.dispose()


@pytest.fixture
def db(home):
    with home.session() as session:
        yield session


@pytest.fixture
def team(db):
    return Team(db)


@pytest.fixture(scope="session")
def bundled():
    import treecreeper

    return treecreeper.load()


@pytest.fixture
def sample_trees(bundled):
    """Forty model-labelled trees of invented tweets."""
    return list(bundled.parse(SAMPLE_POSTS))
