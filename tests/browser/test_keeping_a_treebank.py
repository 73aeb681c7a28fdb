"""A year in the life of a treebank that is kept in git, all in the browser."""

import re
from collections import Counter
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from testkit.git_servers import Repository, git, served
from testkit.owl_treebank import README
from testkit.served import glance, saved, sign_in
from testkit.support import PASSWORD, Team, corpus, tree_of
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.store.tables import now
from treecreeper.ud import conllu

TOKEN = "token-that-nobody-may-see"
OBLIQUES_OF_NOMINALS = """
pattern {
  G -[re"(nsubj|obj|iobj|obl|vocative|dislocated|expl|nmod)(:.*)?"]-> H;
  H [upos=NOUN|PROPN|PRON];
  H -[re"obl(:.*)?"]-> X
}
without { H -[re"(cop|nsubj|csubj)(:.*)?"]-> C }
commands { X.deprel = nmod }
"""
BIRDS = ("gufi", "merli", "corvi", "falchi", "aironi", "picchi", "passeri", "tordi", "cigni", "gabbiani")
NEW_TREES = [f"{bird}/NOUN/2/nsubj cantano/VERB/0/root" for bird in BIRDS]


@dataclass
class Treebank:
    files: dict[str, str]
    # How many errors of either kind it has, and the number in its last id.
    obliques: int
    second_objects: int
    last_id: int

    def name_of(self, split):
        return next(name for name in self.files if name.endswith(f"-{split}.conllu"))


def block(name, spec):
    tree = tree_of(spec)
    tree.set_comment("sent_id", name, first=True)
    return conllu.write(tree)


def invented():
    oblique = "vedo/VERB/0/root {}/NOUN/1/obj di/ADP/4/case Roma/PROPN/2/obl"
    two_objects = "lo/PRON/2/obj {}/VERB/0/root tutto/PRON/2/obj"
    train = [oblique.format("case"), two_objects.format("mangio"), "piove/VERB/0/root", oblique.format("ponti")]
    dev = ["domani/ADV/2/advmod nevica/VERB/0/root", two_objects.format("bevo")]
    files = {
        f"it_prova-ud-{split}.conllu": "".join(block(f"{split}_{n}", spec) for n, spec in enumerate(specs, 1))
        for split, specs in (("train", train), ("dev", dev))
    }
    return Treebank(files | {"README.md": README, "CONTRIBUTING.md": "Ask first.\n", "LICENSE.txt": "Ours.\n"}, 2, 2, 4)


def twittiro():
    files = {path.name: path.read_bytes().decode() for path in corpus("twittiro").iterdir()}
    return Treebank(files, 21, 4, 1138)


def click(page, button, outcome):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator("p.notice", has_text=outcome)).to_be_visible(timeout=200_000)


def fix_in_bulk(page, project):
    page.goto(f"{project}/rewrites")
    page.get_by_label("A pattern").fill(OBLIQUES_OF_NOMINALS)
    page.get_by_role("button", name="Preview").click()
    click(page, "Apply to the ticked trees", "The rewrite is applied.")


def fix_one_by_one(page, project, team, count):
    page.goto(f"{project}/conventions/sweep")
    expect(page.get_by_role("link", name="ud:obl-should-be-nmod")).to_have_count(0)
    page.get_by_role("link", name="ud:too-many-objects").click()
    page.get_by_role("button", name="Work through these").click()
    by_id = {tweet.id: tweet for tweet in team.tweets}
    for place in range(1, count + 1):
        expect(page.locator("#list-place")).to_have_text(f"{place} of {count}")
        glance(page)
        tree = team.tree(team.lead, by_id[int(re.search(r"/tweets/(\d+)", page.url)[1])], "gold")
        verb = int(page.locator("#drawing [data-word].current").get_attribute("data-word"))
        last_object = max(n for n, word in enumerate(tree.words, 1) if (word.head, word.deprel) == (verb, "obj"))
        page.locator(f'#drawing [data-word="{last_object}"] .form').click()
        page.keyboard.type("/dislocated\n")
        saved(page)
        page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_contain_text(f"{count} of {count} are done")


def add_tweets(page, project, team):
    trees = [tree_of(spec) for spec in NEW_TREES]
    page.goto(f"{project}/import")
    page.get_by_label("Or paste posts").fill("\n".join(tree.text for tree in trees))
    page.locator("select[name=split]").select_option("train")
    page.get_by_role("button", name="Preview the import").click()
    click(page, "Import", "10 new")
    for tweet, tree in zip(team.tweets[-len(trees) :], trees, strict=True):
        team.hand_in(team.lead, tweet, tree, "gold")


def changed_cells(old, new):
    """Of two texts with the same lines: each cell that differs, as its column and its two values."""
    found = Counter()
    for lines in zip(old.split("\n"), new.split("\n"), strict=True):
        cells = zip(*(line.split("\t") for line in lines), strict=True)
        found.update((conllu.COLUMNS[place], a.partition(":")[0], b) for place, (a, b) in enumerate(cells) if a != b)
    return found


@pytest.mark.parametrize("make", [invented, twittiro])
def test_a_treebank_is_pulled_fixed_extended_pushed_and_released_in_place(make, db, server, new_page, tmp_path):
    treebank, team = make(), Team(db, "tweets", "ud", "it")
    train, dev = treebank.name_of("train"), treebank.name_of("dev")
    repository = Repository(tmp_path, treebank.files)
    accounts.set_password(team.lead.user, PASSWORD)
    team.lead.user.is_admin = True
    db.commit()
    page, project = sign_in(new_page(), server, "lead"), f"{server.address}/projects/{team.project.id}"
    with served(repository, TOKEN) as address:
        page.goto(f"{project}/export")
        page.get_by_role("link", name="Git", exact=True).click()
        page.get_by_label("Address").fill(address)
        page.get_by_label("Token").fill(TOKEN)
        click(page, "Tie", "The project is tied")
        assert TOKEN not in page.content()
        click(page, "Pull", " new, 0 already there, 0 conflicts")

        theirs = re.sub(r"^(1\t[^\t]+\t)[^\t]+", r"\1altro", treebank.files[dev], count=1, flags=re.MULTILINE)
        repository.commit({dev: theirs})
        start = repository.head
        click(page, "Pull", "1 updated from their file")

        fix_in_bulk(page, project)
        fix_one_by_one(page, project, team, treebank.second_objects)
        add_tweets(page, project, team)

        page.goto(f"{project}/git")
        page.get_by_label("Pattern for their sent_id").fill("{split}_{n}")
        click(page, "Set", "The pattern is set.")
        click(page, "Show what to push", "trees changed, 10 added")
        expect(page.get_by_role("row", name=f"train_{treebank.last_id + 10}")).to_contain_text("gabbiani cantano")
        assert repository.head == start
        click(page, "Commit and push", "Pushed")
        assert f"added train_{treebank.last_id + 1} (lead)" in repository.message

        page.get_by_role("link", name="Releases").click()
        page.get_by_label("Version").fill("2.20")
        page.get_by_role("button", name="Make the release").click()
        expect(page.locator("h1")).to_contain_text("done", timeout=200_000)
        expect(page.locator(".job-text")).to_contain_text("Pushed")

    assert git(repository.bare, "rev-list", "--count", f"{start}..dev") == "2\n"
    assert git(repository.bare, "diff", "--name-only", start, "dev").split() == ["README.md", dev, train]
    added = "".join(block(f"train_{treebank.last_id + n}", spec) for n, spec in enumerate(NEW_TREES, 1))
    assert repository.read(train).endswith(added)
    fixes = changed_cells(
        treebank.files[train] + theirs, repository.read(train).removesuffix(added) + repository.read(dev)
    )
    assert fixes == {
        ("DEPREL", "obl", "nmod"): treebank.obliques,
        ("DEPREL", "obj", "dislocated"): treebank.second_objects,
    }
    entry = rf"\* {now().date()} v2.20\n  \* Trees: 10 added, \d+ changed.\n\n"
    assert re.subn(entry, "", repository.read("README.md")) == (treebank.files["README.md"], 1)
