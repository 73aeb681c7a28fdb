import pytest

from treecreeper.app import create_app


@pytest.fixture
def app(home):
    app = create_app(home)
    app.config.update(TESTING=True, WTF_CSRF_ENABLED=False)
    return app


@pytest.fixture
def client_of(app):
    def signed_in(user):
        client = app.test_client()
        if user:
            with client.session_transaction() as session:
                session["_user_id"] = user.session_key
        return client

    return signed_in
