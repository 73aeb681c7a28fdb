"""A PostgreSQL and a Redis of our own, each in a temporary folder and on a free loopback port."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from testkit.support import missing


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@contextmanager
def running_postgresql(*, durable=False):
    """Gives a function that makes an empty database, and returns its URL."""
    folders = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
    if not (initdb := shutil.which("initdb", path=folders)):
        missing("needs PostgreSQL")
    import psycopg

    # PostgreSQL refuses to run as root.
    owner, port, numbers = "postgres" if os.geteuid() == 0 else None, free_port(), itertools.count()
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def new_database():
            with psycopg.connect(f"postgresql://tester@127.0.0.1:{port}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {(name := f'test{next(numbers)}')}")
            return f"postgresql://tester@127.0.0.1:{port}/{name}"

        run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c max_connections=300 -c fsync={'on' if durable else 'off'}"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def emptied(url):
    import psycopg

    with psycopg.connect(url) as connection:
        connection.execute("SET session_replication_role = replica")
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ 'alembic|huey'"
        for (table,) in connection.execute(tables).fetchall():
            connection.execute(f"DELETE FROM {table}; SELECT setval(pg_get_serial_sequence('{table}', 'id'), 1, false)")
    return url


@contextmanager
def running_redis():
    if not shutil.which("redis-server"):
        missing("needs Redis")
    port = free_port()

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with tempfile.TemporaryDirectory() as folder:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                wait_until(answers)
                yield f"redis://127.0.0.1:{port}/0"
            finally:
                process.kill()
