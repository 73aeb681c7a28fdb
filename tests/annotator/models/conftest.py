import shutil

import pytest

from testkit.support import signed_in_client
from treecreeper.annotator.models import model_versions
from treecreeper.app import create_app
from treecreeper.parser.card import BUNDLED, CARD


@pytest.fixture
def add_version(team, tmp_path):
    """Adds a copy of the bundled model to the project, and gives its folder in the home."""

    def add():
        number = model_versions.next_number(team.db, team.project)
        source = shutil.copytree(BUNDLED, tmp_path / f"copy{number}")
        (source / CARD).write_bytes((BUNDLED / CARD).read_bytes() + b" " * number)
        version = model_versions.add_folder(team.db, team.lead, source)
        team.db.commit()
        return tmp_path / "home" / "models" / version.folder

    return add


@pytest.fixture
def lead(home, team):
    """The lead's browser."""
    app = create_app(home)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    return signed_in_client(app, team.lead.user)
