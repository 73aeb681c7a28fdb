import io
import re

from testkit.support import everything_stored, run_jobs, tree_of
from treecreeper.ud import conllu


def upload(team, client, name, text, **fields):
    files = {"files": (io.BytesIO(text.encode()), name)}
    return client.post(f"/projects/{team.project.id}/import", data=files | fields).location


def test_the_preview_marks_pseudonyms_and_lists_what_might_be_an_address(team, client_of):
    client = client_of(team.lead.user)
    page = client.get(upload(team, client, "a.txt", "<b>@wren</b> likes repubblica.it")).text
    assert re.search(r"&lt;b&gt;<mark>@USER\d+</mark>&lt;/b&gt; likes", page)
    assert "<strong><bdi>repubblica.it</bdi></strong>" in page


def test_the_preview_of_trees_counts_their_addresses_and_replaces_them_if_asked(team, client_of):
    client, block = (
        client_of(team.lead.user),
        conllu.write(tree_of("@wren/X/2/vocative look/VERB/0/root a.com/X/2/obj")),
    )
    preview = upload(team, client, "a.conllu", block)
    assert re.search(r"in the CoNLL-U:\s+<strong>2</strong>", client.get(preview).text)
    assert "in the CoNLL-U" not in client.post(f"{preview}/replace-addresses", follow_redirects=True).text
    client.post(preview)
    assert re.fullmatch(r"@USER\d+ look URL\d+", conllu.read_tree(team.export()).text)
    assert team.load(block, "a.conllu").summary() == "0 new, 1 already there, 0 conflicts"
    assert "wren" not in everything_stored(team.db)


def test_taking_back_shows_what_it_deletes_first(team, home, client_of):
    team.load(["owls hoot", "bats flit"], "a.txt")
    team.load(["bats flit"], "b.txt")
    client, address = (
        client_of(team.lead.user),
        f"/projects/{team.project.id}/import/{team.tweets[0].batch_id}/take-back",
    )
    page = client.get(address).text
    assert ("owls hoot" in page, "bats flit" in page, "b.txt holds them too: 1" in page) == (True, False, True)
    for shown, left in ((["0", "0"], 2), (re.findall(r'name="shown" value="(\d+)"', page), 1)):
        client.post(address, data={"shown": shown})
        run_jobs(home)
        assert len(team.tweets) == left


def test_the_preview_of_predictions_counts_the_preannotations_that_they_replace(team, client_of):
    team.load(["owls hoot"])
    team.load([tree_of("owls/X/0/root hoot/X/1/dep")], "first.conllu", layer="model")
    client, better = client_of(team.lead.user), conllu.write(tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root"))
    assert "pre-annotations replaced" in client.get(upload(team, client, "second.conllu", better, layer="model")).text
