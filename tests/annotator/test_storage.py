import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from treecreeper.annotator.home import Home
from treecreeper.annotator.tables import Base
from treecreeper.errors import UserError


def test_the_migrations_make_the_tables_of_the_models(home):
    with home.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_newer_database_is_refused(home):
    with home.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer"):
        Home.from_environment()


def test_each_home_makes_and_keeps_its_own_secret(home, tmp_path):
    assert home.secret_key == Home(home.folder).secret_key != Home(tmp_path / "other").secret_key
