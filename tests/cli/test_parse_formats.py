import gzip
import json
import zipfile

import pytest

from testkit.support import case, run
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.ud import conllu


def parsed(*arguments, **options):
    return [(tree.source_id, tree.text) for tree in conllu.read(run("parse", *arguments, **options).split("\n"))]


def test_json_lines_give_their_texts_and_ids():
    line = json.dumps({"id": 1234567890123456789, "text": "owls hoot"})
    assert parsed(input=f"{line}\n") == [("1234567890123456789", "owls hoot")]
    assert parsed("--lines", input=f"{line}\n") == [("1", line)]


def test_plain_text_keeps_its_line_numbers_and_has_no_limit():
    long = "owls hoot " * 600 + "now"
    assert parsed(input=f"#owls\n\n{long}\n") == [("1", "#owls"), ("3", long)]


@pytest.mark.parametrize("name", ["22", "25"])
def test_it_parses_the_posts_that_import_reads(name):
    with case(name).open("rb") as stream:
        posts = list(read_posts(case(name).name, stream, FileReading()))
    assert posts
    assert [text.split() for _, text in parsed(case(name))] == [post.text.split() for post in posts]


def test_archives_tables_and_encodings(tmp_path):
    with zipfile.ZipFile(tmp_path / "posts.zip", "w") as archive:
        archive.writestr("a.csv", 'who,said\nwren,"café, now"\n'.encode("cp1252"))
        archive.writestr("b.json.gz", gzip.compress(b'[{"said": "one"}, {"said": "two"}]'))
    found = parsed(tmp_path / "posts.zip", "--text-column", "said", "--encoding", "cp1252")
    assert found == [("2", "café, now"), ("3", "one"), ("4", "two")]
    assert "no encoding “x”" in run("parse", "--encoding", "x", input="owls", status=1)


def test_a_bad_record_is_reported_after_the_others_are_parsed():
    said = run("parse", input='{"text": "owls hoot"}\n{"text": \n{"text": "\\u0000"}\n', status=1)
    assert "line 2: not JSON" in said
    assert "line 3: the post holds a NUL" in said
