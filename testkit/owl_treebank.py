"""A small repository in UD's layout."""

from testkit.support import tree_of
from treecreeper.annotator.store.tables import now
from treecreeper.ud import conllu

TRAIN, TEST = "en_owls-ud-train.conllu", "en_owls-ud-test.conllu"
README = """# Summary

Posts about owls, annotated in Universal Dependencies for the tests.

Contact: the prose has a line like this too.

# Changelog

* 2019-11-15 v2.5
  * Initial release.

=== Machine-readable metadata (DO NOT REMOVE!) ================================
Data available since: UD v2.5
License: CC BY 4.0
Includes text: yes
Genre: social
Lemmas: manual native
UPOS: converted from manual
XPOS: not available
Features: not available
Relations: converted from manual
Contributors: The owl team
Contributing: here
Contact: owls@example.org
===============================================================================
"""


def block(name, subject, verb="hoot"):
    tree = tree_of(f"{subject}/NOUN/2/nsubj {verb}/VERB/0/root")
    tree.comments = [f"# sent_id = {name}", f"# text = {subject} {verb}"]
    return conllu.write(tree)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_entry(version, *notes):
    entry = "\n".join([f"* {now().date()} v{version}", *(f"  * {note}" for note in notes)])
    return README.replace("* 2019", f"{entry}\n\n* 2019")


def make_clone(folder, line_end="\n"):
    texts = {
        "README.md": README,
        "LICENSE.txt": "As its authors wrote it.\n",
        "CONTRIBUTING.md": "Ask first.\n",
        TRAIN: block("train_2", "owls") + block("train_1", "tawnies"),
        TEST: block("test_1", "owlets"),
    }
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_bytes(text.replace("\n", line_end).encode())
    return folder


def add_post(team, spec, split):
    tree = tree_of(spec)
    team.load([tree.text], f"{tree.words[0].form}.txt", split=split)
    team.hand_in(team.lead, team.tweets[-1], tree, "gold")
