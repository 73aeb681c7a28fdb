from functools import partial

import pytest

from testkit.support import signed_in_client
from treecreeper.app import create_app


@pytest.fixture
def app(home):
    app = create_app(home)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    return app


@pytest.fixture
def client_of(app):
    return partial(signed_in_client, app)
