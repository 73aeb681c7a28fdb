"""The product as a user starts it, and the little that browser tests share."""

import re
import subprocess
import sys
import threading

from werkzeug.serving import make_server

from testkit.support import PASSWORD, signed_in_client
from treecreeper.app import create_app

ADD_ROWS = """async rows => {
    const module = (name) => import(new URL(name, document.querySelector('script[src*="editor/main"]').src));
    const [{ addRows }, { update }] = await Promise.all(["rows.js", "store.js"].map(module));
    addRows(() => rows.map((row) => ({ ...row, click: (word) => (window.clicked = [row.name, word]) })));
    update();
}"""


class Server:
    def __init__(self, *command, program=(sys.executable, "-m", "treecreeper")):
        self.command, self.port = [*program, *command], 0

    def start(self):
        self.process = subprocess.Popen([*self.command, "--port", str(self.port)], stdout=subprocess.PIPE, text=True)
        self.address, self.port = re.search(r"(http://127.0.0.1:(\d+))/", self.process.stdout.readline()).groups()

    def link(self):
        return re.search(r"http://\S+", self.process.stdout.readline())[0]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class ServerInThread:
    """The pages without a worker. It starts at once, for the many tests that need no more."""

    def __init__(self, home):
        self.app = create_app(home)
        self.server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.address = f"http://127.0.0.1:{self.server.port}"

    def cookie_of(self, user):
        name = self.app.config["SESSION_COOKIE_NAME"]
        return {"name": name, "value": signed_in_client(self.app, user).get_cookie(name).value}

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()


def sign_in(page, server, name):
    page.goto(f"{server.address}/sign-in")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{server.address}/")
    return page


def saved(page):
    page.locator('#save-state[data-waiting="0"]').wait_for(state="attached", timeout=60_000)


def glance(page):
    """The editor does not submit a tweet in the instant that it comes up."""
    page.locator("#editor[data-just-shown]").wait_for(state="detached")


def press(page, keys):
    """Keys parted by spaces, and then a wait for the server."""
    for key in keys.split():
        if key == "Enter":
            glance(page)
        page.keyboard.press(key)
    saved(page)


def drag(page, head, dependent):
    page.locator(f'[data-word="{head}"] .form').drag_to(page.locator(f'[data-word="{dependent}"] .form'))
    saved(page)


def show_rows(page, rows):
    """Draws these rows under the editor's words. A click on a cell is noted in `window.clicked`."""
    page.evaluate(ADD_ROWS, rows)
