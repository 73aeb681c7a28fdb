"""The commands that keep running: the app, the demo and a worker."""

import logging
import os
import signal
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from treecreeper.cli.common import tell
from treecreeper.errors import UserError

if TYPE_CHECKING:
    from treecreeper.annotator.store.home import Home

_PORT = click.IntRange(0, 65535)
_THREADS = 8
# A browser keeps up to six open.
_CONNECTIONS = 500
_LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
_RESTART_SECONDS = 2
# Annotators come before training.
_WORKER_NICENESS = 10


@contextmanager
def _own_worker(home: "Home", environment: dict[str, str]) -> Iterator[None]:
    """A worker that is started again when it dies. It ends when its input closes, so it cannot outlive the server."""
    stopping = threading.Event()

    def supervise() -> None:
        command = [sys.executable, "-m", "treecreeper", "worker", "--until-input-ends"]
        while not stopping.is_set():
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, env=environment | {"TREECREEPER_HOME": str(home.folder)}
            ) as process:
                process.wait()
            stopping.wait(_RESTART_SECONDS)

    threading.Thread(target=supervise, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


@dataclass(frozen=True)
class _Site:
    port: int
    host: str = "127.0.0.1"
    public_url: str | None = None
    proxy: str = "127.0.0.1"
    worker: bool = True
    log_requests: bool = False
    browse: bool = False


def _serve(home: "Home", environment: dict[str, str], site: _Site, link: tuple[str, str] | None) -> None:
    """`link` is what a one-time link is for, and its token."""
    from waitress.server import create_server

    from treecreeper.app import create_app
    from treecreeper.app.guard import LARGEST_UPLOAD

    logging.basicConfig(format=_LOG_FORMAT)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    logging.getLogger("treecreeper.requests").setLevel(logging.INFO if site.log_requests else logging.WARNING)
    app, host, port = create_app(home, site.public_url), site.host, site.port
    limits: dict[str, Any] = {
        "threads": _THREADS,
        "max_request_body_size": LARGEST_UPLOAD,
        "connection_limit": _CONNECTIONS,
    }
    if site.public_url:
        limits |= {"trusted_proxy": site.proxy, "trusted_proxy_headers": {"x-forwarded-for"}}
    try:
        server = create_server(app, host=host, port=port, **limits)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from None
    address = f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}"
    click.echo(f"Treecreeper is running at {address}/ with its data in {home.folder}")
    if link:
        address = site.public_url.rstrip("/") if site.public_url else address
        click.echo(f"{link[0]}: {address}/link/{link[1]}")
        # Without a screen, the browser found would be one that takes over the terminal.
        if site.browse and (sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            threading.Thread(target=webbrowser.open, args=[f"{address}/link/{link[1]}"], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _own_worker(home, environment) if site.worker else nullcontext():
        server.run()


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=8000, show_default=True)
@click.option("--public-url", help="Behind a proxy: the address that people use, such as https://example.org/trees.")
@click.option("--proxy", default="127.0.0.1", show_default=True, help="With --public-url: the proxy's own address.")
@click.option("--worker/--no-worker", default=True, help="Whether to run a worker too.")
@click.option("--log-requests", is_flag=True, help="Log every request, not only slow and failed ones.")
def serve(**given: Any) -> None:
    """Run the app and one worker."""
    from treecreeper.annotator.auth import accounts
    from treecreeper.annotator.store.home import Home

    home, link = Home.from_environment(), None
    with home.transaction() as db:
        if not accounts.has_admin(db):
            link = "Create the first administrator", accounts.issue_link(db, accounts.Purpose.FIRST_ADMIN)
    _serve(home, dict(os.environ), _Site(**given), link)


@click.command()
@click.option("--port", type=_PORT, default=8001, show_default=True)
def demo(port: int) -> None:
    """Open a sample project, in a home of its own."""
    from treecreeper.annotator.auth import accounts
    from treecreeper.annotator.demo import ensure_demo
    from treecreeper.annotator.store.home import Home, home_folder

    tell("Preparing the sample project…")
    home = Home(home_folder() / "demo")
    with home.transaction() as db:
        token = accounts.issue_link(db, accounts.Purpose.SIGN_IN, user_id=ensure_demo(db).id)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TREECREEPER_")}
    _serve(home, environment, _Site(port, browse=True), ("Sign in", token))


@click.command()
@click.option("--until-input-ends", is_flag=True, hidden=True)
def worker(until_input_ends: bool) -> None:
    """Run one more worker for pre-annotation and training."""

    def leave_with_the_server() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os._exit(0)

    with suppress(AttributeError, OSError):
        os.nice(_WORKER_NICENESS)
    # A core stays free for the pages. torch reads this when it is first imported.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))
    if until_input_ends:
        threading.Thread(target=leave_with_the_server, daemon=True).start()
    from treecreeper.annotator.store.home import Home
    from treecreeper.annotator.workers.worker import work

    logging.basicConfig(format=_LOG_FORMAT)
    logging.getLogger("treecreeper").setLevel(logging.WARNING if until_input_ends else logging.INFO)
    work(Home.from_environment())


COMMANDS = (demo, serve, worker)
