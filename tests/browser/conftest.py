import shutil
from pathlib import Path

import pytest

from testkit.served import Server, ServerInThread, sign_in
from testkit.support import PASSWORD, missing
from treecreeper.annotator.auth import accounts


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        missing("needs Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Each page is another person's browser. A script error on any of them fails the test."""
    contexts, errors = [], []

    def open_page(beside=None):
        contexts.append(beside.context if beside else browser.new_context(viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def server(browser):
    with Server("serve") as running:
        yield running


@pytest.fixture
def page(new_page, team, server):
    """The lead's browser, signed in."""
    accounts.set_password(team.lead.user, PASSWORD)
    team.db.commit()
    return sign_in(new_page(), server, "lead")


@pytest.fixture
def site(home):
    with ServerInThread(home) as running:
        yield running


@pytest.fixture
def tab(new_page, team, site):
    """The lead's browser, on a line that the test controls: see line.js."""
    accounts.set_password(team.lead.user, PASSWORD)
    team.db.commit()
    page = new_page()
    page.context.add_cookies([site.cookie_of(team.lead.user) | {"url": site.address}])
    page.context.add_init_script(path=Path(__file__).with_name("line.js"))
    return page
