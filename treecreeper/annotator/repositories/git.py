"""Runs git on a bare copy of one branch.

Nothing is ever checked out, so a repository's links, submodules and attributes have no effect. Git sees none of the
server's own settings, keys or saved passwords.
"""

import base64
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from treecreeper.errors import UserError

_LONGEST_SECONDS = 1800
_INHERITED = ("PATH", "SYSTEMROOT", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "GIT_SSL_CAINFO")
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "http.followRedirects": "false",
    # A server that stays silent for a minute is given up.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "maintenance.auto": "false",
}
# A local repository is served by a git that does not inherit our settings.
_RECEIVER = f"--receive-pack=git -c core.hooksPath={os.devnull} receive-pack"
# Git 2.31 was the first to read settings from the environment, and the first to have this option.
_NEEDS_2_31 = "--config-env=treecreeper.home=HOME"
_FILE_MODES = ("100644", "100755")
_BRANCHES = "refs/heads/"
_SYMBOLIC = f"ref: {_BRANCHES}"
_BRANCHES_NAMED = 10
_LONGEST_COMPLAINT = 600
_EMAIL = "noreply@treecreeper.invalid"
_ADVICE = {
    "terminal prompts disabled": "The server wants a token, or does not accept this one.",
    "returned error: 30": "Redirects are not followed. Give the repository's own address, which often ends in .git.",
    _NEEDS_2_31: "Git 2.31 or later is needed.",
}


class Entry(NamedTuple):
    mode: str
    object_id: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode in _FILE_MODES


def is_checked_out(path: Path, branch: str) -> bool:
    """In a local repository. One that cannot be read is left for the first pull to report."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(path.parent)}
    try:
        listed = subprocess.run(
            ["git", "worktree", "list", "--porcelain"], cwd=path, env=environment, capture_output=True
        )
    except OSError:
        return False
    return f"branch {_BRANCHES}{branch}".encode() in listed.stdout.splitlines()


class Clone:
    """Lives in `folder`, which the caller deletes."""

    def __init__(self, folder: Path, address: str, branch: str, token: str | None) -> None:
        self.folder, self.address, self.branch = folder, address, branch
        # The branch's last commit. None in a repository that has none yet.
        self.head: str | None = None
        self.entries: dict[str, Entry] = {}
        self._secrets: list[str] = []
        settings = dict(_SETTINGS)
        if token:
            login = token if ":" in token else f"git:{token}"
            encoded = base64.b64encode(login.encode()).decode()
            settings["http.extraHeader"] = f"Authorization: Basic {encoded}"
            self._secrets = [encoded, *filter(None, [login.partition(":")[2]])]
        self._environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(folder),
            "LC_ALL": "C",
            "GIT_DIR": str(folder / "clone.git"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file" if Path(address).is_absolute() else address.partition(":")[0],
            "GIT_CONFIG_COUNT": str(len(settings)),
        }
        for number, (name, value) in enumerate(settings.items()):
            self._environment |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        self._run("init", "--bare", "--template=")

    def _complaint(self, command: str, said: str) -> str:
        for secret in self._secrets:
            said = said.replace(secret, "…")
        lines = (line.strip() for line in said.replace("\0", "").splitlines() if not line.startswith("hint:"))
        advice = [text for sign, text in _ADVICE.items() if sign in said]
        return " ".join([*advice, f"git {command} failed:", " ".join(filter(None, lines))[:_LONGEST_COMPLAINT]])

    def _run(self, *arguments: str, given: str = "", into: IO[bytes] | None = None, **variables: str) -> str:
        try:
            result = subprocess.run(
                ["git", _NEEDS_2_31, *arguments],
                cwd=self.folder,
                env=self._environment | variables,
                input=given.encode(),
                stdout=into or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=_LONGEST_SECONDS,
            )
        except FileNotFoundError:
            raise UserError("Git is not installed on the server, or is not on its PATH.") from None
        except subprocess.TimeoutExpired:
            raise UserError(f"git {arguments[0]} was stopped after {_LONGEST_SECONDS // 60} minutes.") from None
        if result.returncode:
            raise UserError(self._complaint(arguments[0], result.stderr.decode(errors="replace")))
        return (result.stdout or b"").decode(errors="surrogateescape").rstrip("\n")

    def remote_head(self) -> str | None:
        lines = self._run("ls-remote", "--heads", "--", self.address).splitlines()
        heads = {name.removeprefix(_BRANCHES): commit for commit, _, name in (line.partition("\t") for line in lines)}
        if heads and self.branch not in heads:
            others = ", ".join([*filter(str.isprintable, heads)][:_BRANCHES_NAMED])
            raise UserError(f"The repository has no branch {self.branch}. It has: {others}.")
        return heads.get(self.branch)

    def default_branch(self) -> str:
        """The one that a plain clone would check out."""
        first, *_ = self._run("ls-remote", "--symref", "--", self.address, "HEAD").split("\t")
        if not first.startswith(_SYMBOLIC):
            raise UserError("The repository is empty, or has no default branch.")
        return first.removeprefix(_SYMBOLIC)

    def fetch(self) -> None:
        if not self.remote_head():
            return
        self._run("fetch", "--depth=1", "--no-tags", "--", self.address, _BRANCHES + self.branch)
        self.head, self.entries = self._run("rev-parse", "FETCH_HEAD"), {}
        for line in filter(None, self._run("ls-tree", "-r", "-t", "-l", "-z", self.head).split("\0")):
            details, _, name = line.partition("\t")
            mode, _, object_id, size = details.split()
            self.entries[name] = Entry(mode, object_id, int(size) if size.isdigit() else 0)

    def copy(self, name: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            self._run("cat-file", "blob", self.entries[name].object_id, into=file)

    def make_commit(self, folder: Path, names: Iterable[str], message: str, author: str) -> str:
        """The fetched commit's child, with these files of the folder in the place of its own."""
        self._run("read-tree", self.head or "--empty")
        for name in names:
            entry = self.entries.get(name)
            if entry and not entry.is_file:
                raise UserError(f"{name} in the repository is a link or a folder, so no trees are written to it.")
            object_id = self._run("hash-object", "-w", "--no-filters", "--", str(folder / name))
            self._run("update-index", "--add", "--cacheinfo", entry.mode if entry else _FILE_MODES[0], object_id, name)
        return self._run(
            "commit-tree",
            *(["-p", self.head] if self.head else []),
            self._run("write-tree"),
            given=message,
            # Git strips punctuation from a name, and refuses one with nothing else.
            GIT_AUTHOR_NAME=author if any(map(str.isalnum, author)) else "Treecreeper",
            GIT_AUTHOR_EMAIL=_EMAIL,
            GIT_COMMITTER_NAME="Treecreeper",
            GIT_COMMITTER_EMAIL=_EMAIL,
        )

    def push(self, commit: str) -> bool:
        """Never forces. False if the branch has moved since it was fetched."""
        receiver = [_RECEIVER] if Path(self.address).is_absolute() else []
        try:
            self._run("push", *receiver, "--", self.address, f"{commit}:{_BRANCHES}{self.branch}")
        except UserError:
            head = self.remote_head()
            if head == self.head:
                raise
            # The connection may have broken only after the commit was accepted.
            return head == commit
        return True
