"""A campaign on a full installation: two web processes and a worker, PostgreSQL, Redis, and nginx with HTTPS."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import requests

from testkit.database_servers import free_port, running_redis, wait_until
from testkit.forms import form_on, send
from testkit.proxy import running_proxy
from testkit.served import Server
from testkit.support import PASSWORD
from treecreeper.annotator.store.tables import new_key
from treecreeper.ud import conllu

POSTS = ["the cat is happy", "my bike is red", "owls eat mice"]


class Browser(requests.Session):
    def __init__(self, site, certificate):
        super().__init__()
        self.site, self.verify, self.trust_env = site, certificate, False
        self.headers["Referer"] = f"{site}/"

    def press(self, path, label, **typed):
        page = send(self, form_on(self, self.site + path, label, **typed))
        page.raise_for_status()
        return page

    def call(self, path, body=None):
        """As the editor does."""
        token = self.get(f"{self.site}/api/session").json()["token"]
        address = f"{self.site}/api/projects/1/{path}"
        reply = self.get(address) if body is None else self.post(address, json=body, headers={"X-CSRFToken": token})
        assert reply.ok, reply.text
        return reply.json()

    def edit(self, tree, **change):
        operation = {"id": new_key(), "tab": "tab", "seen": tree["revision"], "start": tree["start"], "change": change}
        return self.call(f"tweets/{tree['tweet']['id']}/{tree['layer']}/edits", operation)


@pytest.fixture
def installation(postgresql, tmp_path, monkeypatch):
    """A function that opens a new browser, and the first administrator's link."""
    site = f"https://127.0.0.1:{(port := free_port())}/trees"
    with running_redis() as queue_url:
        monkeypatch.setenv("TREECREEPER_DATABASE_URL", postgresql())
        monkeypatch.setenv("TREECREEPER_QUEUE_URL", queue_url)
        with (
            Server("serve", "--public-url", site) as first,
            Server("serve", "--public-url", site, "--no-worker") as second,
            running_proxy(tmp_path / "nginx", port, [first.port, second.port]) as certificate,
        ):
            yield partial(Browser, site, certificate), second.process.stdout.readline().split()[-1]


def sign_up(browser, link, name):
    """With a double click. The two sendings reach different processes."""
    assert link.startswith(f"{browser.site}/link/")
    form = form_on(browser, link, "Create the account", name=name, password=PASSWORD)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: send(browser, form, allow_redirects=False), range(2)))
    assert [reply.status_code for reply in replies] == [303, 303]
    return browser


def annotate(browser, first_tag):
    while tree := browser.call("next/annotate", {})["state"]:
        assert tree["guided"]
        if tree["tweet"]["text"] == POSTS[2]:
            tree = browser.edit(tree, type="set", word=tree["words"][0]["anchor"], cells={"upos": first_tag})
        browser.edit(tree, type="submit")


def adjudicate(lead):
    while tree := lead.call("next/adjudicate", {})["state"]:
        if tree["disputes"]:
            cells = {"upos": "PROPN", "deprel": tree["words"][0]["deprel"]}
            tree = lead.edit(tree, type="set", word=tree["words"][0]["anchor"], cells=cells)
        lead.edit(tree, type="submit", reviewed={rival["id"]: rival["revision"] for rival in tree["rivals"]})


def wait_for_jobs(lead):
    wait_until(lambda: not any(job["state"] in ("queued", "running") for job in lead.call("jobs")["jobs"]))
    assert {job["state"] for job in lead.call("jobs")["jobs"]} == {"done"}


@pytest.mark.timeout(300)
def test_a_campaign_from_the_first_link_to_a_release(installation, tmp_path):
    new_browser, link = installation
    lead = sign_up(new_browser(), link, "lead")
    (cookie,) = lead.cookies
    assert (cookie.secure, cookie.path) == (True, "/trees")
    assert "max-age" in lead.press("/", "Create project", name="Birds").headers["Strict-Transport-Security"]

    # Larger than nginx takes by default.
    upload = "\n".join(POSTS) + "\n" + (" " * 1000 + "\n") * 2000
    form = form_on(lead, f"{lead.site}/projects/1/import", "Preview the import")
    preview = send(lead, form, files={"files": ("posts.txt", upload)})
    lead.press(preview.url.removeprefix(lead.site), "Import")
    wait_for_jobs(lead)

    for name, tag in (("first", "NOUN"), ("second", "PROPN")):
        page = lead.press("/projects/1/people", "Make an invitation link")
        annotator = sign_up(new_browser(), re.search(r"https://\S+/link/[\w-]+", page.text)[0], name)
        annotate(annotator, tag)
    # One of 11 words differs.
    assert lead.call("agreement")["upos"] == pytest.approx(100 * 10 / 11, abs=0.01)
    adjudicate(lead)

    lead.press("/projects/1/releases", "Make the release")
    wait_for_jobs(lead)
    archive = zipfile.ZipFile(io.BytesIO(lead.get(f"{lead.site}/projects/1/releases/1.zip").content))
    archive.extractall(tmp_path / "release")
    trees = {tree.text: tree for path in (tmp_path / "release").glob("*.conllu") for tree in conllu.read_file(path)}
    assert sorted(trees) == sorted(POSTS)
    assert trees[POSTS[2]].words[0].upos == "PROPN"

    copy = new_browser()
    copy.cookies = annotator.cookies.copy()
    assert annotator.press("/", "Sign out").url == f"{lead.site}/sign-in"
    assert [copy.get(f"{lead.site}/api/projects").status_code for _ in range(2)] == [401, 401]

    # The processes count wrong passwords together, and a visitor cannot name another address.
    guess = form_on(copy, f"{lead.site}/sign-in", "Sign in", name="lead", password="wrong")
    codes = [send(copy, guess, headers={"X-Forwarded-For": f"127.0.1.{n}"}).status_code for n in range(11)]
    assert codes == [400] * 10 + [429]
