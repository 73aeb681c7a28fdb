import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.support import case, case_text, forms, run, tree_of
from treecreeper.annotator.imports import hiding
from treecreeper.annotator.sources import first_release
from treecreeper.annotator.sources.posts import plain_id
from treecreeper.annotator.sources.pseudonyms import Pseudonyms, lookalikes, real_addresses
from treecreeper.annotator.store.tables import Batch
from treecreeper.ud import conllu
from treecreeper.ud.plain_tokens import plain_tree

NAMES = Pseudonyms("key")
ID = "1500000000000000001"


def unnumbered(text):
    return re.sub(r"(USER|URL|PHONE|user)\d+", r"\1", text)


def stored(team):
    return [unnumbered(tweet.text) for tweet in team.tweets]


def test_only_the_link_is_replaced_and_the_tokenizers_cut_at_its_edges(bundled):
    lines = case_text("29").splitlines()
    for line, tree in zip(lines, bundled.parse(lines), strict=True):
        link = re.search(r"https://t.co/Ab3dE9xQz1|https\S+\(bird\)", line)[0]
        assert unnumbered(NAMES.in_text(line)) == line.replace(link, "URL")
        assert link in forms(tree)
        assert link in forms(plain_tree(line))


def test_addresses_of_many_shapes_go_and_all_other_words_stay(team):
    team.load(case("45"))
    team.load(case("46"))
    assert stored(team) == [
        "the counter overflowed at 2147483647 views",
        "meet me @5pm by the pier",
        "appelle le PHONE",
        "all my links are at URL",
        "buy it at URL or on URL today",
        "look...URL",
        "見てURL",
        "thanks @USER and @USER",
        "what a celebration@USER that was",
        "ask @USER about it",
        "write to user@example.org",
        "call PHONE or PHONE",
        "phone:PHONE,PHONE",
        "whatsapp me on PHONE",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(https://a.com/x)and a.com/wren's wrenshop.com.It", "(URL)and URL's URL.It"),
        ("https://a.com/maps/@51.5,-0.1,17z https://a.com/?q=a,b&c=d #tagpic.twitter.com/Ab1", "URL URL #tagURL"),
        ("@wren.Thanks wren@gmail.com.Thanks RT@bbc @a@b", "@USER.Thanks user@example.org.Thanks RT@USER @USER@USER"),
        ("020 7946 0958 24 hours, 24/7 415 555 0171 (415-555-0171)", "PHONE 24 hours, 24/7 PHONE (PHONE)"),
        ("415 555 0171 415 555 0172 and 06.12.34.56.78 9AM", "PHONE PHONE and PHONE 9AM"),
        ("amig@s f@ck @_@ and/or done.it was guys.You script.py p.zza @10:30", None),
        ("2015 2016 2017, 4 8 15 16 23 42, 1 000 000 000, 01.02.2024 10:30, 0.123456789", None),
    ],
)
def test_where_an_address_ends(text, expected):
    assert unnumbered(NAMES.in_text(text)) == (expected or text)


PIECES = ["wren", "@", ".", "com", "/", "https://", "t.co/", "u/", " ", "-", "(", ")", "415", "5550171", "+", "見", ","]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_addresses_are_in_order_and_never_overlap(text):
    found = real_addresses(text)
    edges = [edge for address in found for edge in (address.start, address.end)]
    assert edges == sorted(edges)
    assert all(address.text == text[address.start : address.end] != "" for address in found)


def test_one_handle_has_one_pseudonym_from_any_source(team):
    facets = [{"index": {"byteStart": 2, "byteEnd": 17}, "features": [{"did": "did:plc:x"}]}]
    records = [
        {"$type": "app.bsky.feed.post", "text": "a @wren.bsky.team", "facets": facets},
        {"text": "b @Wren.bsky.team"},
        {"content": "<p>c @tern.seven</p>", "visibility": "public", "mentions": [{"username": "tern.seven"}]},
        {"text": "d @tern.seven@mas.to"},
        {"id_str": ID, "text": "e @5pm", "entities": {"user_mentions": [{"screen_name": "5pm"}]}},
        {"text": "f u/skua"},
        {"text": "g ＠Skua"},
    ]
    team.load(json.dumps(records), "a.json")
    a, b, c, d, e, f, g = (re.fullmatch(r"\w (@USER\d+)", tweet.text)[1] for tweet in team.tweets)
    assert (a, c, f) == (b, d, g)
    assert len({a, c, e, f}) == 4


def test_twitters_entities_say_where_a_link_ends(team):
    entities = {"urls": [{"url": "https://t.co/Ab3dE9xQz1"}], "user_mentions": [{"screen_name": "wren"}]}
    team.load(
        json.dumps({"id_str": ID, "text": "https://t.co/Ab3dE9xQz1read @wren.love @wrenna", "entities": entities})
    )
    assert stored(team) == ["URLread @USER.love @USER"]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (f"https://x.com/wren/status/{ID}?s=20", ID),
        (f"twitter.com/wren/status/{ID}/photo/1", ID),
        (f"https://mas.to/@wren/{ID}", ID),
        ("https://bsky.app/profile/wren.bsky.social/post/3k2", "post://[0-9a-f]{20}"),
        ("at://wren.bsky.social/app.bsky.feed.post/3k2", "post://[0-9a-f]{20}"),
        ("at://did:plc:abc/app.bsky.feed.post/3k2", "at://did:plc:abc/app.bsky.feed.post/3k2"),
    ],
)
def test_an_id_does_not_show_its_author(team, address, expected):
    team.load(f"id,text,reply_to\n{address},owls hoot,\n2,they do,{address}\n", "a.csv")
    first, second = team.tweets
    assert re.fullmatch(expected, first.source_id)
    assert plain_id(first.source_id) == first.source_id
    assert second.group_id == first.id


def test_a_platforms_table_reads_as_its_json_does(team):
    team.load(case("28"))
    team.load(case("31"))
    ferry = "the ferry is late again and nobody can tell us why"
    assert stored(team) == [
        "Thanks for coming\n@USER took the photos\n\nURL\nSee you next week",
        "salt & vinegar is the best\nfight me",
        ferry,
        f"RT @USER: {ferry}",
        "fish & chips by the pier <3",
        "@USER save me\nsome",
    ]


STATUSES = [
    {"id": "111111111", "content": "<p>swifts are back</p><p>summer at last</p>", "visibility": "public"},
    {"id": "111111112", "content": "<p>a private word</p>", "visibility": "direct"},
]
TABLE = "id,content,visibility\n" + "".join(",".join(status.values()) + "\n" for status in STATUSES)


@pytest.mark.parametrize(
    ("content", "name", "columns"),
    [
        (case_text("49"), "outbox.json", (None, "content")),
        (json.dumps(STATUSES), "a.json", (None, "content", "text")),
        (TABLE, "a.csv", (None, "Content", "2")),
    ],
    ids=["outbox", "statuses", "table"],
)
def test_private_posts_stay_out_whatever_column_is_named(team, content, name, columns):
    for column in columns:
        assert team.load(content, name, text_column=column).passed_over["private posts"] == 1
        assert stored(team) == ["swifts are back\nsummer at last"]


def test_another_named_key_is_read_but_never_of_a_private_post(team):
    team.load(json.dumps([each | {"gloss": each["visibility"]} for each in STATUSES]), "a.json", text_column="gloss")
    assert stored(team) == ["public"]


def test_what_might_be_an_address_is_listed(team, tmp_path):
    assert lookalikes("@USER1 on 01.02.2024 see URL2 or user3@example.org, done.Now") == []
    (tmp_path / "a.txt").write_text("see repubblica.it\nask @tern.eight or 32 12 34 56\nplain", encoding="utf-8")
    report = team.load(tmp_path / "a.txt")
    listed = [[*map(unnumbered, words)] for _, words in hiding.doubtful(team.db, report)]
    assert listed == [["repubblica.it"], ["@USER.eight", "32 12 34 56"]]
    assert "repubblica" not in report.model_dump_json()


def test_a_tree_keeps_its_shape_when_its_addresses_are_replaced(team, tmp_path):
    tree = tree_of("@wren/X/2/vocative call/VERB/0/root 020/NUM/2/obj 79460958/NUM/3/flat")
    tree.words[0].lemma, tree.words[1].misc = "wren", "Source=wrenshop.com"
    tree.comments = [f"# sent_id = https://x.com/wren/status/{ID}", "# text = @wren call 020 79460958", "# by = @wren"]
    (path := tmp_path / "a.conllu").write_text(conllu.write(tree), encoding="utf-8")
    run("import", "birds", path, "--replace-addresses")
    hidden = conllu.read_tree(team.export())
    assert not re.search("wren|79460958", team.export())
    assert (unnumbered(team.tweets[0].text), hidden.source_id) == ("@USER call PHONE PHONE", ID)
    assert hidden.comment("text") == team.tweets[0].text
    assert [(word.head, word.deprel) for word in hidden.words] == [(word.head, word.deprel) for word in tree.words]
    assert run("import", "birds", path) == "0 new, 1 already there, 0 conflicts\n"


def test_the_pseudonyms_of_the_first_release_stay_the_same():
    text = "@Wren https://t.co/Ab3dE9xQz1 wren@gmail.com +44 20 7946 0958 @wren@mas.to @wren.bsky.social"
    released = "@USER20519843 URL74568953 user23225711@example.org PHONE38455351 @USER40179420 @USER58593567"
    assert Pseudonyms("key", by_server=True).in_text(text) == released
    assert first_release.replaced(text, (), Pseudonyms("key", by_server=True).name) == released


def test_posts_that_the_first_release_stored_are_still_known(team):
    """Its texts were cut by other rules, and its ids could be web addresses."""
    rows = {
        f"https://x.com/wren/status/{ID}": "fish &amp; chips at wrenshop.com",
        "": "見てhttps://t.co/Ab3dE9xQz1。雨です",
    }
    name = Pseudonyms(team.project.secret).name
    team.load(
        [json.dumps({"text": first_release.replaced(text, (), name)}) for text in rows.values()], keep_handles=True
    )
    team.tweets[0].source_id = next(iter(rows))
    team.db.get(Batch, team.tweets[0].batch_id).by_first_release = True
    team.db.commit()
    table = "id,text,is_retweet\n" + "".join(f"{key},{text},no\n" for key, text in rows.items())
    assert team.load(f"{table},see linktr.ee/wren,no", "a.csv").summary() == "1 new, 2 already there, 0 conflicts"
    assert stored(team) == ["fish &amp; chips at wrenshop.com", "見てURL", "see URL"]
