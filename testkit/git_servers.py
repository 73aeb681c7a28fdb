"""A bare repository with a colleague's clone of it, and git's own server for it on loopback."""

import base64
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import make_server

from testkit.support import missing

_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "colleague" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "colleague@example.org" for role in ("AUTHOR", "COMMITTER")},
}


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, env=_ENVIRONMENT, capture_output=True, check=True).stdout.decode()


class Repository:
    def __init__(self, folder, files=None):
        if not shutil.which("git"):
            missing("needs git")
        self.bare, self.clone = folder / "treebank.git", folder / "clone"
        git(folder, "init", "--bare", "--initial-branch=dev", self.bare)
        git(folder, "init", "--initial-branch=dev", self.clone)
        git(self.clone, "remote", "add", "origin", self.bare)
        if files:
            self.commit(files)

    def update_clone(self):
        if git(self.bare, "branch"):
            git(self.clone, "pull", "--ff-only", "origin", "dev")

    def commit(self, files):
        """As the colleague. None deletes a file."""
        self.update_clone()
        for name, text in files.items():
            path = self.clone / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_bytes(text.encode())
        git(self.clone, "add", "--all")
        git(self.clone, "commit", "--message", "Work of a colleague")
        git(self.clone, "push", "origin", "dev")

    def read(self, name):
        return git(self.bare, "show", f"dev:{name}")

    @property
    def head(self):
        return git(self.bare, "rev-parse", "dev").strip()

    @property
    def names(self):
        return git(self.bare, "ls-tree", "-r", "--name-only", "dev").split()

    @property
    def message(self):
        return git(self.bare, "log", "-1", "--format=%B", "dev").strip()


@contextmanager
def served(repository, token, before=lambda request: None, *, certificate=None):
    """Gives its address. `before` sees each request that has the token, and may answer it.

    With a certificate and its key, it serves https.
    """
    login = "Basic " + base64.b64encode(f"git:{token}".encode()).decode()

    @Request.application
    def answer(request):
        if request.headers.get("Authorization") != login:
            return Response(status=401, headers={"WWW-Authenticate": "Basic"})
        body = request.get_data()
        if reply := before(request):
            return reply
        variables = _ENVIRONMENT | {
            "GIT_PROJECT_ROOT": str(repository.bare.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": request.content_encoding or "",
            "REMOTE_USER": "git",
            **{name: request.environ.get(name, "") for name in ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING")},
            "CONTENT_TYPE": request.content_type or "",
        }
        output = subprocess.run(["git", "http-backend"], env=variables, input=body, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(content, headers.pop("Status", 200), headers)

    server = make_server("127.0.0.1", 0, answer, threaded=True, ssl_context=certificate)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"{'https://localhost' if certificate else 'http://127.0.0.1'}:{server.port}/{repository.bare.name}"
    finally:
        server.shutdown()
        server.server_close()
