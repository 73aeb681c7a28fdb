"""Looks for a word in every byte of a folder, also inside zip and gzip files."""

import gzip
import io
import subprocess
import sys
import zipfile

# Closing any handle of a SQLite file drops all the locks that its process has on it, so another process reads it.
_CAT = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"


def holds(content, word):
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(holds(archive.read(name), word) for name in archive.namelist()):
                return True
    if content.startswith(b"\x1f\x8b") and holds(gzip.decompress(content), word):
        return True
    return word.lower().encode() in content.lower()


def _read(path):
    if path.suffix in (".db", ".db-shm"):
        return subprocess.run([sys.executable, "-S", "-c", _CAT, path], capture_output=True, check=True).stdout
    return path.read_bytes()


def files_holding(folder, word):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path.relative_to(folder).as_posix() for path in files if holds(_read(path), word)]
