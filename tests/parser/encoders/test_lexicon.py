import gzip

import pytest

from treecreeper.errors import UserError
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.encoders.lexicon_files import read_clusters, read_vectors


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        path = tmp_path / ("words.gz" if content[:1] == b"\x1f" else "words")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        "owl 1 2\nhoot -0.5 3e0\n",
        "2 2\nowl 1 2 \nhoot -0.5 3 \n",
        "\ufeffowl\t1\t2\r\n\r\n. . . 7 7\r\nhoot\t-.5\t3",
        gzip.compress(b"owl 1 2\nhoot -0.5 3\n", mtime=0),
    ],
    ids=["glove", "word2vec", "windows", "gzip"],
)
def test_vectors_are_read(file_of, content):
    words, vectors = read_vectors(file_of(content))
    assert (words, vectors.tolist()) == (["owl", "hoot"], [[1, 2], [-0.5, 3]])


def test_a_word_is_looked_up_in_its_plainer_spellings(file_of):
    lexicon = Lexicon().with_files(file_of("00\t<@MENTION>\t9\n01\tsoo\t5\n10\towls\t2\n"), None)
    assert [*map(lexicon.cluster, ["@someone", "SOOOOO", "#Owls", "wren"])] == ["00", "01", "10", ""]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_clusters, "01\towl\t2\nowl\t01\n", "line 2: a cluster file has"),
        (read_clusters, "\n", "holds no clusters"),
        (read_clusters, gzip.compress(b"01\towl\t2\n", mtime=0)[:-6], "could not be read"),
        (read_vectors, "owl 1 2\nhoot 1\n", "line 2: expected a word and 2"),
        (read_vectors, "owl 1 2\nhoot 1 2 3\n", "line 2: expected a word and 2"),
        (read_vectors, "owl 1,5 2\n", "a point for decimals"),
        (read_vectors, "owl nan 2\n", "finite numbers"),
        (read_vectors, "3 2\nowl 1 2\n", "cut short"),
        (read_vectors, b"1 2\nowl \x00\x00\x80\x3f\x00\x00\x00\x40\n", "not UTF-8 text"),
        (read_vectors, "", "holds no vectors"),
    ],
)
def test_a_bad_file_is_explained(file_of, read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(file_of(content))
