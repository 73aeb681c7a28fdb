import os

import pytest
from hypothesis import settings

from testkit.database_servers import emptied, running_postgresql, running_redis
from testkit.support import SAMPLE_POSTS, Team
from treecreeper.annotator.store.home import Home

# These networks are too small to gain from threads, and lose much when the cores are busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("on_servers"):
        metafunc.parametrize("_own_home", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def postgresql():
    with running_postgresql() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def shared_database(postgresql):
    """Emptying one database is far quicker than making one for each test."""
    return postgresql()


@pytest.fixture(scope="session")
def redis_url():
    with running_redis() as url:
        yield url


@pytest.fixture(autouse=True)
def _own_home(request, tmp_path, monkeypatch):
    monkeypatch.setenv("TREECREEPER_HOME", str(tmp_path / "home"))
    for name in ("TREECREEPER_DATABASE_URL", "TREECREEPER_QUEUE_URL"):
        monkeypatch.delenv(name, raising=False)
    if getattr(request, "param", None) == "postgresql":
        monkeypatch.setenv("TREECREEPER_DATABASE_URL", emptied(request.getfixturevalue("shared_database")))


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
