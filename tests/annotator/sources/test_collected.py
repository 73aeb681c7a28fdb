"""Files as collection tools, archives and spreadsheets write them."""

import io
import json
import re
import zipfile

import openpyxl
import pytest

from testkit.support import case, run
from treecreeper.annotator.sources import archives, languages
from treecreeper.annotator.sources.formats import PASTED, read_posts
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.errors import UserError
from treecreeper.ud import conllu

ID, OTHER = "1500000000000000001", "1500000000000000002"


def read(content, name, **options):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    reading, data = FileReading(**options), content.encode() if isinstance(content, str) else content
    posts = [post for each in archives.unpack([(name, io.BytesIO(data))]) for post in read_posts(*each, reading)]
    if reading.problems:
        raise UserError(str(reading.problems[0]))
    return posts


def read_case(number, **options):
    return read(case(number).read_bytes(), case(number).name, **options)


def texts(posts):
    return [post.text for post in posts]


def stored(team):
    return [re.sub(r"(?<=USER)\d+|(?<=URL)\d+|(?<=PHONE)\d+", "", tweet.text) for tweet in team.tweets]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_reddit_thread_is_one_group(team):
    assert +team.load(case("30")).passed_over == {"deletion and other notices": 1}
    assert stored(team)[-1] == "ask @USER & friends"
    assert {tweet.group_id or tweet.id for tweet in team.tweets} == {team.tweets[0].id}
    assert read_case("30")[1].ties == {"reply": "k2bbb00", "thread": "zz9bbb"}


def test_a_reddit_dump_is_packed_with_the_largest_window():
    submission = {"id": "zz9bbb", "title": "Q &amp; A", "selftext": "ask u/tern\\_7\n\n&amp;#x200B;", "subreddit": "b"}
    rows = [submission, submission | {"selftext": "[removed]"}, submission | {"subreddit_type": "private"}]
    packer = archives.zstd.ZstdCompressor(options={archives.zstd.CompressionParameter.window_log: 28})
    packed = packer.compress("\n".join(map(json.dumps, rows)).encode()) + packer.flush()
    assert texts(read(packed, "RS_2024-01.zst")) == ["Q & A\nask u/tern_7"]
    assert texts(read("id,title,selftext\nzz9bbb,Owls,at dusk\n", "a.csv")) == ["Owls\nat dusk"]
    assert texts(read("id,subreddit,title,body\nk2,b,Owls,a comment\n", "a.csv")) == ["a comment"]
    with pytest.raises(UserError, match="damaged"):
        read(packed[:-5], "RS_2024-01.zst")


def test_a_named_id_column_must_be_in_some_record():
    assert [post.source_id for post in read_case("32", id_column="tweet_id")] == ["1400000000000000001", None]
    for number in ("32", "34", "47"):
        with pytest.raises(UserError, match="no column “nope”"):
            read_case(number, id_column="nope")


def test_zeeschuimer_gives_whole_texts_and_ties():
    first, reply, long = read_case("34")
    assert (first.text, first.source_id) == ("owls & bats share the barn", "1800000000000000001")
    assert reply.ties == {"reply": first.source_id, "thread": first.source_id}
    assert (long.text, long.is_cut) == ("a long story about a heron that would not leave", False)
    original = {"rest_id": ID, "legacy": {"full_text": "all of it"}}
    legacy = {"full_text": "RT @wren: all…", "retweeted_status_result": {"result": {"tweet": original}}}
    hidden = original | {"core": {"user_results": {"result": {"privacy": {"protected": True}}}}}
    (retweet,) = read([{"data": {"rest_id": OTHER, "legacy": legacy}}, {"data": hidden}], "a.json")
    assert (retweet.text, retweet.ties) == ("RT @wren: all of it", {"retweet": ID})


def test_snscrape_gives_the_same_as_json_and_as_a_table():
    original = {"id": int(ID), "rawContent": "a &amp; @b", "mentionedUsers": [{"username": "b"}]}
    tweet = {"id": int(OTHER), "rawContent": "RT @wren: a…", "conversationId": int(OTHER), "retweetedTweet": original}
    table = (
        "id,rawContent,retweetedTweet,mentionedUsers\n"
        f"{OTHER},RT @wren: a &amp; @b,https://twitter.com/wren/status/{ID},[User(username='b')]"
    )
    for (post,) in (read(tweet, "a.jsonl"), read(table, "a.csv")):
        assert (post.text, post.source_id, post.ties) == ("RT @wren: a & @b", OTHER, {"retweet": ID})
        assert post.marked == ("@b",)


def test_an_archive_gives_its_long_posts_whole(team):
    team.load(case("38"))
    whole = "The heron came back this morning and stood on the shed roof for an hour."
    assert [(tweet.source_id, tweet.text) for tweet in team.tweets] == [("1650000000000000001", whole)]


def test_an_archive_hides_what_is_private_and_nothing_else():
    def listed(kind, *items):
        return f"window.YTD.{kind}.part0 = {json.dumps(items)}"

    when = "Mon May 01 10:00:00 +0000 2023"
    reply = {"tweet": {"id_str": ID, "created_at": when, "full_text": "@wren it was a…"}}
    circle = {"tweet": {"id_str": OTHER, "created_at": when, "full_text": "for friends"}}
    notes = [
        {"noteTweet": {"createdAt": "2023-05-01T10:00:00.000Z", "core": {"text": text}}}
        for text in ("no", "it was a heron")
    ]
    files = {
        "data/tweets.js": listed("tweets", reply, circle),
        "data/note-tweet.js": listed("note_tweet", *notes),
        "data/twitter-circle-tweet.js": listed("twitter_circle_tweet", circle),
        "data/direct-messages.js": listed("direct_messages", {"text": "secret"}),
        "assets/fonts/terms.txt": "no post",
        "more.csv": "text\nowls",
    }
    assert texts(read(zipped(files), "a.zip")) == ["@wren it was a heron", "owls"]
    mastodon = {
        "outbox.json": case("49").read_text(),
        "actor.json": json.dumps({"type": "Person", "inbox": "a", "outbox": "b", "summary": "a birder"}),
        "likes.json": json.dumps({"orderedItems": ["https://example.org/users/tern/statuses/5"]}),
    }
    assert texts(read(zipped(mastodon), "a.zip")) == ["swifts are back\nsummer at last"]


def test_truncated_posts_are_left_out_and_named(team):
    retweet = f"RT @wren: {'owls hoot ' * 13}"[:139] + "…"
    link = "https://t.co/Ab3dE9xQz1"
    own_link = {"urls": [{"url": link, "expanded_url": "https://example.org"}]}
    rows = [
        {"id_str": ID, "text": "the start…", "truncated": True},
        {"id_str": OTHER, "full_text": f"a long one… {link}"},
        {"text": retweet},
        {"id_str": "1500000000000000004", "full_text": f"well… {link}", "entities": own_link},
    ]
    report = team.load([*map(json.dumps, rows)])
    assert (stored(team), +report.passed_over) == (["well… URL"], {"truncated posts": 3})
    assert report.notes[0].endswith(f"line 1, id {ID}: left out as truncated.")
    assert team.load([*map(json.dumps, rows)], keep_truncated=True).new == 3


IPHONE = """[04.03.24, 19:02:11] Bird club: \u200eMessages and calls are end-to-end encrypted.
[04.03.24, 19:05:00] Wren: are we still on
for tonight?
\u200e[04.03.24, 19:06:00] Tern: \u200eimage omitted
[04.03.24, 19:07:00] ~\u202fTern: yes see you there \u200e<This message was edited>
"""
ANDROID = """04/03/2024, 7:02\u202fp. m. - Wren changed the subject to "Birds: all"
04/03/2024, 7:05\u202fp. m. - +44 20 7946 0958: IMG-20240304-WA0001.jpg (file attached)
are we still on
for tonight?
04/03/2024, 7:06\u202fp. m. - Tern: This message was deleted
04/03/2024, 7:06\u202fp. m. - Tern: <Multimedia omitido>
04/03/2024, 7:07\u202fp. m. - Tern: yes see you there
"""


@pytest.mark.parametrize("chat", [case("39").read_text(), IPHONE, ANDROID], ids=["plain", "iphone", "android"])
def test_whatsapp_gives_only_what_people_wrote(chat):
    assert texts(read(chat, "_chat.txt")) == ["are we still on\nfor tonight?", "yes see you there"]


def test_mentions_in_chats_get_pseudonyms(team):
    team.load("3/4/24, 19:05 - Wren: ask @\u2068Tern Grey\u2069 or @447911123456 <3\n", "a.txt")
    parts = [{"type": "mention_name", "text": "Tern Grey", "user_id": 5}, " see ", {"type": "link", "text": "wren.it"}]
    chat = {"type": "public_channel", "id": 77, "messages": [{"id": 1, "type": "message", "text": parts}]}
    team.load(json.dumps(chat), "result.json")
    assert stored(team) == ["ask @USER or @USER <3", "@USER see URL"]


def test_telegram_links_replies_and_leaves_out_private_chats():
    first, second = read_case("40")
    assert texts([first, second]) == ["swifts are back", "saw them yesterday too"]
    assert second.ties == {"reply": first.source_id}
    assert "1234567890" not in first.source_id
    chat = json.loads(case("40").read_text())
    closed, direct = chat | {"type": "private_group", "id": 5}, chat | {"type": "personal_chat"}
    assert read(closed, "a.json")[0].source_id != first.source_id
    assert read(direct, "a.json") == []
    assert read({"chats": {"list": [closed, direct, chat]}}, "a.json") == [first, second]


def test_conllu_plus_comes_back_as_it_was(team, tmp_path):
    written = case("33").read_text()
    second = written.partition("\n")[2].replace("p1", "p2").replace("owls", "bats").replace("\t*", "\ta|b %")
    (path := tmp_path / "a.conllup").write_text(written + second)
    assert run("import", "birds", path) == "2 new, 0 already there, 0 conflicts\n"
    assert run("export", "birds") == written + second
    run("export", "birds", "--out", tmp_path)
    assert path.read_text() == written + second
    assert conllu.read_file(path)[0].words[1].misc == "Column:PARSEME:MWE=1:VPC.full"
    with pytest.raises(UserError, match=r"Line 5 has 10 columns, but global\.columns names 11"):
        read(written.replace("\t*", ""), "a.txt")


def test_conllu_plus_gains_the_usual_columns_that_it_lacked(team):
    team.load("# global.columns = ID FORM NE\n1\towls\tO\n\n", "a.conllup")
    header, *_, line = run("export", "birds", "--drafts").strip().split("\n")
    assert header == "# global.columns = ID FORM NE LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
    assert line == "1\towls\tO" + "\t_" * 8


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            "text\nowls\nmind, body, soul\ncall, text, write\n",
            ["owls", "mind, body, soul", "call, text, write"],
        ),
        ("a.csv", "Post;March 2024\nnr;tweet\n1;text\n2;owls\n", ["text", "owls"]),
        ("a.csv", f"id,text,reply_to\n{ID},owls\n{OTHER}\n", ["owls"]),
        ("a.csv", "text,id\nowls\nbats,7\n", ["owls", "bats"]),
        (PASTED, f"My tweets\n\nid\ttext\n{ID}\towls\n", ["owls"]),
        (PASTED, f"My tweets\t\nid\ttext\n{ID}\towls\n", ["owls"]),
        (PASTED, 'Text\n"owls\nhoot"\nbats, mice\n', ["owls\nhoot", "bats, mice"]),
        (PASTED, "owls\nmind, body, soul\ntext\n", ["owls", "mind, body, soul", "text"]),
        ("a.jsonl", '{"text": null}\n{"full_text": null, "text": "owls"}', ["owls"]),
    ],
)
def test_the_header_is_told_from_titles_and_posts(name, content, expected):
    assert texts(read(content, name)) == expected


def test_posts_that_hold_a_columns_name_keep_their_ids():
    assert [post.source_id for post in read_case("47")] == [f"150000000000000000{n}" for n in range(1, 5)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"id,text,lang\n{ID},owls\nhoot,en\n", "line 3: expected 3 cells"),
        ("a.csv", "1,owls\n2,mind, body, soul\n3,bats\n", "No column is called"),
        (PASTED, "nr\tBeitrag\n1\tEulen\n", "No column is called"),
        ("a.csv", "id,text\n1500000000123450000,owls\n", "rounded to zeros"),
        ("a.csv", f"id,text\n{ID},a\n" + "".join(f"15000000001234{n}0000,b\n" for n in range(4)), "From line 3 on"),
        ("a.csv", "id,text\n1,#NAME?\n", "formula"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content, name)


def test_one_id_may_end_in_zeros_by_chance():
    assert len(read(f"id,text\n1500000000123450000,owls\n{ID},bats\n", "a.csv")) == 2


def test_a_formula_gives_its_saved_value():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["text", "length"], ["bats", "=LEN(A2)"], ['=LOWER("OWLS")']):
        book.active.append(row)
    book.save(file)
    with pytest.raises(UserError, match="line 3: a cell holds a formula"):
        read(file.getvalue(), "a.xlsx")
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(r'r="A3">(<f>.*?</f>)<v ?(?:/>|></v>)', r'r="A3" t="str">\1<v>owls</v>', parts[sheet])
    assert texts(read(zipped(parts), "a.xlsx")) == ["bats", "owls"]


def test_an_encoding_is_named_and_never_guessed(team):
    for encoding in ("windows-1252", "UTF-16"):
        content = "id\ttext\r\n1\tcafé – owls\r\n".encode(encoding)
        with pytest.raises(UserError, match=r"not UTF-8 text.*--encoding.*cp1252"):
            team.load(content, "a.txt")
        team.load(content, "a.txt", encoding=encoding)
        assert stored(team) == ["café – owls"]
    assert texts(read("café", PASTED, encoding="cp1252")) == ["café"]
    with pytest.raises(UserError, match="not UTF-16 text"):
        team.load(b"owl", "a.txt", encoding="utf-16")
    with pytest.raises(ValueError, match="no encoding “rot13”"):
        team.load(b"owl", "a.txt", encoding="rot13")


@pytest.mark.parametrize(
    ("text", "label", "wanted", "other"),
    [
        ("ok", "English", "en", None),
        ("ok", "en_GB", "en", None),
        ("ok", "eng", "en", None),
        ("ok", " EN.", "en", None),
        ("ja", "nb", "no", None),
        ("ya", "in", "id", None),
        ("#owls", "qht", "en", None),
        ("lol omg 😂", None, "en", None),
        ("ok", "Italian", "en", "it"),
        ("il gatto della biblioteca ha una sciarpa nuova", "und", "en", "it"),
        ("tá an aimsir go hálainn inniu agus táimid ag dul go dtí an trá", "en", "ga", None),
        ("a language that the identifier does not know", None, "myv", None),
    ],
)
def test_only_what_is_clearly_another_language_is_dropped(text, label, wanted, other):
    assert languages.other_language(Post(1, text, language=label), wanted) == other


def test_the_report_says_which_posts_were_dropped(team):
    table = f"id,text\n{ID},the library cat has a new scarf\n{OTHER},il gatto della biblioteca ha una sciarpa nuova\n"
    report = team.load(table, "a.csv", language="English")
    assert (report.new, report.notes) == (1, [f"a.csv, line 3, id {OTHER}: left out as Italian."])


def test_agreement_takes_the_same_trees_under_other_ids(tmp_path):
    block = "# sent_id = {}\n1\t{}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
    for name, first in (("a", 0), ("b", 1)):
        (tmp_path / name).write_text(block.format(first, "owls") + block.format(first + 1, "bats"))
    assert json.loads(run("agreement", tmp_path / "a", tmp_path / "b", "--json"))["las"] == 100
