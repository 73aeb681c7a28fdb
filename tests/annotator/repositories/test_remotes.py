"""Who may tie a project to what, where the token goes, and what git is kept from doing."""

import base64
import logging
import subprocess
import zipfile

import pytest
from werkzeug import Response
from werkzeug.serving import make_ssl_devcert
from werkzeug.utils import redirect

from testkit.git_servers import Repository, git, served
from testkit.support import Team, case_text, everything_stored, run, run_jobs
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.repositories import remotes, syncing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.workers import bulk_changes
from treecreeper.errors import ForbiddenError, UserError

TOKEN = "token-that-nobody-may-see"
FORMS = (TOKEN, base64.b64encode(f"git:{TOKEN}".encode()).decode())


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path, {"x-ud-train.conllu": case_text("22")})


def tie(team, address, token=None, branch="dev"):
    """As an administrator."""
    remote = remotes.tie(team.db, Actor(team.project), str(address), branch, token)
    team.db.commit()
    return remote


def edit_and_push(team):
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "changed"})
    return syncing.push(team.db, team.lead, syncing.prepare(team.db, team.lead).key)


def test_only_an_administrator_ties_a_path_or_a_new_host(team, tmp_path):
    other = Team(team.db, "other")
    tie(other, "https://git.example.org/one.git")
    tie(team, tmp_path)
    for address in (str(tmp_path), "https://example.org/a", "https://git.example.org:8443/a", "http://localhost/a"):
        with pytest.raises(ForbiddenError, match="administrator"):
            remotes.tie(team.db, team.lead, address, "dev")
    remotes.tie(team.db, team.lead, "https://GIT.example.org/two.git", "dev")
    team.lead.user.is_admin = True
    assert remotes.tie(team.db, team.lead, str(tmp_path), "dev").address == str(tmp_path)


@pytest.mark.parametrize(
    "address",
    [
        f"https://{TOKEN}@example.org/a.git",
        f"https://example.org/a.git?token={TOKEN}",
        "http://example.org/a.git",
        "git@example.org:a.git",
        "ssh://example.org/a.git",
        "git://example.org/a.git",
        "file:///a.git",
        "ext::true",
        "--version",
        "relative/path",
        "https://example.org/a\n.git",
    ],
)
def test_other_addresses_are_refused_and_not_repeated(team, address):
    with pytest.raises(UserError) as refusal:
        tie(team, address)
    assert TOKEN not in str(refusal.value)


@pytest.mark.parametrize("branch", ["", "+dev", "-f", "dev:main", "a..b", "*", "dev main"])
def test_a_branch_is_a_plain_name(team, tmp_path, branch):
    with pytest.raises(UserError, match="A branch is named"):
        tie(team, tmp_path, branch=branch)


def test_a_token_stays_with_its_address(team):
    tie(team, "https://example.org/one.git", TOKEN)
    assert remotes.token_of(team.db, tie(team, "https://example.org/one.git", branch="main")) == TOKEN
    assert remotes.token_of(team.db, tie(team, "https://example.org/two.git")) is None


def test_a_token_is_sent_to_the_server_and_found_nowhere_else(team, home, repository, tmp_path, monkeypatch, caplog):
    commands, real_run, refusals = [], subprocess.run, []
    monkeypatch.setattr(subprocess, "run", lambda command, **how: commands.append(command) or real_run(command, **how))
    caplog.set_level(logging.INFO)
    with served(repository, TOKEN, lambda request: refusals and refusals[0]) as address:
        tie(team, address, "wrong")
        with pytest.raises(UserError, match="does not accept this one"):
            syncing.pull(team.db, team.lead)
        tie(team, address, TOKEN)
        syncing.pull(team.db, team.lead)
        assert "Pushed" in edit_and_push(team)
        refusals.append(Response(f"No entry for {' or '.join(FORMS)}", 403, mimetype="text/plain"))
        bulk_changes.submit(team.db, team.lead, bulk_changes.Pulling())
        team.db.commit()
        run_jobs(home)
    team.db.expire_all()
    assert "No entry for … or …" in jobs.recent(team.db, team.project, 1)[0].message
    run("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        backed_up = [backup.read(name) for name in backup.namelist()]
    files = [path.read_bytes() for path in home.folder.rglob("*") if path.is_file()]
    everything = repr([commands, caplog.text, everything_stored(team.db), backed_up, files])
    assert [form for form in FORMS if form in everything] == []
    monkeypatch.setenv("TREECREEPER_HOME", str(tmp_path / "restored"))
    run("restore", tmp_path / "backup.zip")
    assert "Enter it again" in run("git", "pull", "birds", status=1)


def test_https_needs_a_certificate_that_is_trusted(team, repository, tmp_path, monkeypatch):
    certificate, reached = make_ssl_devcert(str(tmp_path / "server"), host="localhost"), []
    monkeypatch.setenv("no_proxy", "localhost")
    with served(repository, TOKEN, reached.append, certificate=certificate) as address:
        tie(team, address, TOKEN)
        with pytest.raises(UserError, match="certificate"):
            syncing.pull(team.db, team.lead)
        assert reached == []
        monkeypatch.setenv("GIT_SSL_CAINFO", certificate[0])
        assert syncing.pull(team.db, team.lead).new == 1
        assert "Pushed" in edit_and_push(team)


def test_a_redirect_is_not_followed(team, repository):
    reached = []
    with (
        served(repository, TOKEN, reached.append) as other,
        served(repository, TOKEN, lambda _: redirect(f"{other}/info/refs?service=git-upload-pack")) as address,
    ):
        tie(team, address, TOKEN)
        with pytest.raises(UserError, match="Redirects are not followed"):
            syncing.pull(team.db, team.lead)
    assert reached == []


def test_links_and_submodules_are_left_alone_and_no_hook_runs(team, repository, tmp_path):
    (outside := tmp_path / "outside.conllu").write_text(case_text("02"), encoding="utf-8")
    (repository.clone / "x-ud-dev.conllu").symlink_to(outside)
    (repository.clone / "part.conllu").mkdir()
    git(repository.clone, "update-index", "--add", "--cacheinfo", "160000", repository.head, "part.conllu")
    repository.commit({".gitmodules": f'[submodule "part"]\npath = part.conllu\nurl = {repository.bare}\n'})
    before = git(repository.bare, "ls-tree", "dev", "x-ud-dev.conllu", "part.conllu")
    hook = repository.bare / "hooks" / "post-receive"
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n", encoding="utf-8")
    hook.chmod(0o755)
    tie(team, repository.bare)
    assert syncing.pull(team.db, team.lead).new == 1
    assert "Pushed" in edit_and_push(team)
    assert git(repository.bare, "ls-tree", "dev", "x-ud-dev.conllu", "part.conllu") == before
    assert not (tmp_path / "ran").exists()
    team.load(case_text("02"), "more.conllu", split="dev")
    assert "is a link or a folder" in run("git", "push", "birds", status=1)
    assert outside.read_text(encoding="utf-8") == case_text("02")


def test_the_servers_own_git_settings_have_no_effect(team, repository, tmp_path, monkeypatch):
    (settings := tmp_path / ".gitconfig").write_text(f'[url "{tmp_path}/no"]\ninsteadOf = {repository.bare}\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    tie(team, repository.bare)
    assert syncing.pull(team.db, team.lead).new == 1
