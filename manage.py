#!/usr/bin/env python3
"""The `treecreeper` command, from a checkout, with no set-up.

Where the dependencies are missing, they are installed into `.venv` first. Beside the product's commands,
`manage.py test` runs the tests.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
ENVIRONMENT = CHECKOUT / ".venv"
OLDEST_PYTHON = (3, 11)
_FOR_TESTS = ["pytest-timeout", "pytest-xdist", "playwright", "krippendorff", "selenium", "transformers"]


def is_installed(extra: str) -> bool:
    """Whether this Python has Treecreeper already, and with it the dependencies."""
    from importlib.metadata import distributions

    present = {distribution.name.lower() for distribution in distributions()}
    return present >= {"treecreeper", *(_FOR_TESTS if extra else [])}


def own_python(extra: str) -> str:
    python = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{wanted[:12]}{extra.strip('[]')}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
        if not python.exists():
            venv.create(ENVIRONMENT, with_pip=True)
        if subprocess.call(
            [python, "-m", "pip", "install", "--quiet", "-e", f".{extra}"], cwd=CHECKOUT, stdout=sys.stderr
        ):
            sys.exit("The installation failed; pip's reason is above.")
        stamp.touch()
    return str(python)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Treecreeper needs Python 3.11 or newer.")
    testing = sys.argv[1:2] == ["test"]
    extra = "[test]" if testing else ""
    python = sys.executable if is_installed(extra) else own_python(extra)
    command = [python, "-m", "pytest", *sys.argv[2:]] if testing else [python, "-m", "treecreeper", *sys.argv[1:]]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))
    if testing:
        os.chdir(CHECKOUT)
    # Windows has no exec that keeps the terminal.
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(python, command)


if __name__ == "__main__":
    main()
