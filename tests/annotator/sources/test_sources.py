import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.support import SAMPLE_POSTS, Team, run
from treecreeper.annotator.sources import archives
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.pseudonyms import Pseudonyms, without_addresses
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.errors import UserError

ID = "9007199254740993001"
TEXT = 'owls, "mice"; café'


def read(content, name, **columns):
    reading, data = FileReading(**columns), content.encode() if isinstance(content, str) else content
    posts = [post for each in archives.unpack([(name, io.BytesIO(data))]) for post in read_posts(*each, reading)]
    if reading.problems:
        raise UserError(str(reading.problems[0]))
    return posts


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["notes"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(**files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as tar:
        for name, content in files.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return file.getvalue()


LINE = json.dumps({"id": int(ID), "text": TEXT}).encode()
SAME_POST = [
    ("a.csv", f'id,text\n{ID},"owls, ""mice""; café"\n'),
    ("a.CSV", f'\ufeffMy tweets;\r\n;\r\n Tweet ID ;TEXT\r\n\r\n"{ID}";"owls,\r\n""mice""; café"\r\n;\r\n'),
    ("a.csv", f'sep=;\nid;text\n="{ID}";"owls, ""mice""; café"'),
    ("a.tsv", f"id\tfull_text\n{ID}\t{TEXT}\n"),
    ("a.txt", f"id\ttext\n{ID}\t{TEXT}\n"),
    ("a.xlsx", workbook(["Tweets"], [], ["text", "id"], [TEXT, ID], [])),
    ("a.json", json.dumps([{"ID": ID, "Text": TEXT}], indent=2)),
    ("a.json", json.dumps({"tweets": [{"id": ID, "text": TEXT}]})),
    ("pasted", LINE),
    ("a.tsv", f"id\ttext\n{ID}\t{TEXT.replace(' ', chr(0xA0))}\n"),
    ("a.jsonl.gz", gzip.compress(LINE)),
    ("a.json.bz2", bz2.compress(b'{"delete": {}}\n' + LINE)),
    ("a.jsonl.xz", lzma.compress(LINE)),
    ("a.tar.gz", tarred(**{"./01/00.json.bz2": bz2.compress(LINE), "README.txt": b"hello", "cat.png": b"\0"})),
    (
        "a.zip",
        zipped(**{"data/tweets.js": f"window.YTD.tweets.part0 = [{LINE.decode()}]", "data/direct-messages.js": LINE}),
    ),
]


@pytest.mark.parametrize(("name", "content"), SAME_POST, ids=[name for name, _ in SAME_POST])
def test_every_format_gives_the_same_post(name, content):
    assert [(post.source_id, post.text.replace("\n", " ")) for post in read(content, name)] == [(ID, TEXT)]


def test_quotation_marks_in_a_file_that_quotes_nothing_stay_text():
    texts = ['"so" she said', '"never closed', 'the end"']
    assert [post.text for post in read("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "a.tsv")] == texts
    assert [post.text for post in read("text\nowls, mice; bats\n", "a.csv")] == ["owls, mice; bats"]


def test_the_user_picks_the_columns():
    (post,) = read("nr,Beitrag,text\n7,hallo,x\n", "a.csv", text_column="beitrag", id_column="NR")
    assert (post.source_id, post.text) == ("7", "hallo")
    assert [post.text for post in read("7;a, b\n8;c\n", "a.csv", text_column="2")] == ["a, b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "nr,Beitrag\n1,hallo", r"No column is called “text” \(found: nr, Beitrag\)"),
        ("a.csv", "id,text\n9.0072E+18,hi", "line 2: the id 9.0072E.18 has been rounded"),
        ("a.xlsx", workbook(["id", "text"], [int(ID), "hi"]), "line 2: the id .* has been rounded"),
        ("a.csv", "id;text\n9,007,199,254,740,990,000;hi", "formatted as a number"),
        ("a.csv", "id,text\n1,owls, mice", "line 2: expected 2 cells, found 3"),
        ("a.csv", 'id,text\n1,"owls\n2,mice', "line 2: not CSV"),
        ("a.csv", "text,Text\na,b", "exactly one column"),
        ("a.json", '[\n{"text": "a"},\n]', "line 3: not JSON"),
        ("a.gz", gzip.compress(b"owls\n" * 99)[:-9], "damaged"),
        ("a.bz2", b"plain", "damaged"),
        ("a.xlsx", zipped(a="b"), "not an xlsx workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_what_could_be_misread_is_refused(name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content, name)


def test_twitter_gives_whole_texts_links_and_one_unescaping():
    original = {"id_str": "11", "text": "cut…", "extended_tweet": {"full_text": "a &amp;lt; b, whole"}}
    old = {"id": 12, "id_str": "12", "text": "RT @wren: a…", "retweeted_status": original, "quoted_status_id_str": "9"}
    tweet = {
        "id": "12",
        "text": "RT @wren: a…",
        "referenced_tweets": [{"type": "retweeted", "id": "11"}, {"type": "quoted", "id": "9"}],
    }
    page = {"data": [tweet], "includes": {"tweets": [{"id": "11", "text": "a &amp;lt; b, whole"}]}}
    for payload in (old, page):
        (post,) = read(json.dumps(payload), "a.json")
        assert (post.text, post.source_id, post.ties) == (
            "RT @wren: a &lt; b, whole",
            "12",
            {"retweet": "11", "quote": "9"},
        )
    assert read('{"text": "a &amp; b"}', "a.json")[0].text == "a &amp; b"


def test_mastodon_gives_text_and_no_private_post(team):
    html = '<p>it&#39;s <a href="x">@<span>wren</span></a></p><p>1 &lt; 2<br>ok</p>'
    statuses = [{"id": ID, "content": html, "visibility": seen, "in_reply_to_id": "5"} for seen in ("direct", "public")]
    assert "1 private posts left out" in team.load(json.dumps(statuses), "a.json", keep_handles=True).summary()
    assert [tweet.text for tweet in team.tweets] == ["it's @wren\n1 < 2\nok"]


def test_bluesky_facets_count_bytes_and_hide_any_handle(team):
    facets = [
        {"index": {"byteStart": 5, "byteEnd": 20}, "features": [{"did": "did:plc:x"}]},
        {"index": {"byteStart": 21, "byteEnd": 36}, "features": [{"uri": "https://owls.example/all"}]},
    ]
    record = {"$type": "app.bsky.feed.post", "text": "🦉 @wren.nests.xyz owls.example...", "facets": facets}
    answer = {"$type": "app.bsky.feed.post", "text": "yes", "reply": {"parent": {"uri": "at://1"}}}
    thread = {"post": {"uri": "at://1", "record": record}, "replies": [{"post": {"uri": "at://2", "record": answer}}]}
    team.load(json.dumps({"thread": thread}), "a.json")
    first, second = team.tweets
    assert first.text.translate(dict.fromkeys(b"0123456789")) == "🦉 @USER URL"
    assert team.view(team.lead, second)["tweet"]["context"] == [{"kind": "reply", "text": first.text}]


def test_phone_numbers_get_pseudonyms_and_other_numbers_stay():
    for number in ("+44 20 7946 0958", "(212) 555-0147", "212.555.0147", "020 7946 0958"):
        hidden = Pseudonyms("key").in_text(f"call {number}.")
        assert hidden.rstrip("0123456789.") == "call PHONE"
        assert Pseudonyms("other").in_text(hidden) == hidden
        assert without_addresses(hidden) == without_addresses(f"call {number}.")
    kept = "on 2024-01-15 or 01-02-2024 we won 3-1, $2,500,000,000, 3.14159265358 and 100 200 300 in 1999-2000"
    assert Pseudonyms("key").in_text(kept) == kept


def test_a_sample_follows_its_seed_and_streams_folders(db, tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for index, name in enumerate(["a.txt.gz", "deep/b.txt.gz"]):
        (tmp_path / "in" / name).write_bytes(gzip.compress("\n".join(SAMPLE_POSTS[index::2]).encode()))
    drawn = []
    for index, seed in enumerate([1, 1, 2]):
        team = Team(db, f"p{index}")
        run("import", f"p{index}", tmp_path / "in", "--sample", 10, "--seed", seed, "--keep-handles")
        drawn.append([tweet.text for tweet in team.tweets])
    assert drawn[0] == drawn[1] != drawn[2]
    assert len(set(drawn[0]) & set(SAMPLE_POSTS)) == 10


def test_the_language_filter_and_the_dropping_of_copies(team):
    english, other = "the library cat has a new scarf today", "il gatto della biblioteca ha una sciarpa nuova"
    rows = [{"text": english}, {"text": other}, {"text": "ok", "lang": "en"}, {"text": "the end", "lang": "de"}]
    report = team.load([*map(json.dumps, [*rows, {"text": f"RT @wren: {english}!"}])], language="en", drop_copies=True)
    assert [tweet.text for tweet in team.tweets] == [english, "ok"]
    assert +report.passed_over == {"posts in other languages": 2, "copies": 1}


def test_the_unpacked_size_is_limited_before_anything_is_read(team, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 10**5)
    with pytest.raises(UserError, match="at most, unpacked"):
        team.load(gzip.compress(b"\n" * 10**6), "a.txt.gz")


KEYS = "text id id_str data includes tweets record $type facets reblog content visibility referenced_tweets type lang"
LEAVES = st.sampled_from([None, 1, 0.5, "a", "", "app.bsky.feed.post", "retweeted", "\ud800", True])
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
)
PIECES = st.sampled_from(["text", "id", "1", ",", ";", "\t", '"', "\n", "\r", "_", "{", "[", "#", " ", "é", "\0"])


@given(
    JSON.map(json.dumps) | st.lists(PIECES).map("".join) | st.binary(max_size=40),
    st.sampled_from(["txt", "csv", "tsv", "json", "jsonl", "conllu", "xlsx", "gz", "xz", "zip", "tar"]),
)
def test_any_input_gives_posts_or_a_message(content, suffix):
    try:
        outcome = [post.text for post in read(content, f"a.{suffix}")]
    except UserError as error:
        outcome = [str(error)]
    assert all(text.strip() and "\0" not in text for text in outcome)
