"""How well the schemes' rules flag and fix, what the review queue finds, and how fast searches are."""

import random
from collections import Counter
from functools import partial

from benchmarks.parts.harness import TODAYS_EWT_DEV, TWEEBANK_DEV, TWEEBANK_TRAIN, Figures, arguments, corpus, seconds
from benchmarks.parts.sample_projects import fresh_team, write_trees
from benchmarks.parts.settled_forms import settled_forms
from benchmarks.parts.social_scheme import social_scheme
from benchmarks.parts.violations import VIOLATIONS, Injector
from testkit.support import signed_in_client
from treecreeper.annotator.conventions import auditing, review_queue
from treecreeper.annotator.store.home import home_of
from treecreeper.app import create_app
from treecreeper.ud.conllu import read_file
from treecreeper.ud.conventions.flags import apply_fix, check, is_fixable
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.tree import Tree

SCHEME = parse_scheme(scheme_source("tweebank"))
QUERIES = ["love", "pattern { H -[obj]-> X }", "pattern { V [lemma=go]; V -[advmod]-> A } without { V -[nsubj]-> * }"]
_CORRUPTED = 0.02


def false_alarms(figures: Figures, trees: list[Tree]) -> None:
    broken = [{flag.rule for flag in flags if flag.severity == "error"} for flags in check(trees, SCHEME)]
    figures.add("Tweebank tweets with an error, %", 100 * sum(map(bool, broken)) / len(trees), most=3)
    for rule, count in Counter(rule for rules in broken for rule in rules).most_common():
        figures.add(f"  {rule}", count)


def is_mended(tree: Tree) -> bool:
    """Whether taking the offered fixes, one after another, ends in a tree without flags."""
    for _ in range(len(tree.words)):
        flags = check([tree], SCHEME)[0]
        if not flags:
            return True
        if not is_fixable(tree, flags[0]):
            return False
        apply_fix(tree, flags[0])
    return False


def inject(rule: str, sound: list[Tree], chance: random.Random) -> tuple[int, list[Tree]]:
    """Gives the number of trees in which the rule could be broken, and those where it flags a word that is wrong."""
    broken, wrong_words = [], []
    for tree in map(Tree.copy, sound):
        if wrong := VIOLATIONS[rule](Injector(tree, chance)):
            broken.append(tree)
            wrong_words.append(wrong)
    caught = [
        tree
        for tree, wrong, flags in zip(broken, wrong_words, check(broken, SCHEME), strict=True)
        if any(flag.rule == rule and flag.word in wrong for flag in flags)
    ]
    return len(broken), caught


def injected(figures: Figures, dev: list[Tree]) -> None:
    assert VIOLATIONS.keys() == {rule.id for rule in SCHEME.rules}
    sound = [tree for tree, flags in zip(dev, check(dev, SCHEME), strict=True) if not flags]
    chance = random.Random(1)
    made = flagged = mended = 0
    for rule in VIOLATIONS:
        broken, caught = inject(rule, sound, chance)
        figures.add(f"  {rule}: flagged of {broken}", len(caught))
        made += broken
        flagged += len(caught)
        mended += sum(map(is_mended, caught))
    figures.add(f"injected violations flagged by their own rule, % of {made}", 100 * flagged / made, least=95)
    figures.add("flagged trees that pass after the fixes, %", 100 * mended / flagged, least=100)


def planted_errors(figures: Figures, dev: list[Tree]) -> None:
    trees = [tree.copy() for tree in dev]
    chance = random.Random(1)
    planted = set()
    for tweet_id, tree in enumerate(trees, 1):
        for number, word in enumerate(tree.words, 1):
            heads = [n for n in range(1, len(tree.words) + 1) if n != word.head and number not in tree.ancestors(n)]
            if word.head and heads and chance.random() < _CORRUPTED:
                word.head = chance.choice(heads)
                planted.add((tweet_id, number))
    with fresh_team() as (team, _):
        team.load(trees)
        auditing.audit(team.db, team.project)
        top = review_queue.queue(team.db, team.project, limit=100)
    found = sum((case.tweet, case.word) in planted for case in top)
    figures.add(f"planted errors (of {len(planted)}) in the review queue's top 100", found)


def speed(figures: Figures, size: int) -> None:
    with fresh_team() as (team, folder):
        team.load(write_trees(folder / "trees.conllu", size))
        client = signed_in_client(create_app(home_of(team.db)), team.lead.user)

        def show(page: str, **query: str) -> None:
            assert "data-tree" in client.get(f"/projects/1/{page}", query_string=query).text, f"{page} found no tree"

        for query in QUERIES:
            taken = seconds(partial(show, "search", q=query))
            figures.add(f"search {size:,} tweets for {query[:36]}, s", taken, most=1)
        taken = seconds(partial(show, "conventions/sweep", validator="false"))
        figures.add("sweep with the scheme's rules, tweets a second", size / taken, least=5000)
        taken = seconds(partial(show, "conventions/sweep", validator="true"))
        figures.add("sweep with UD's validator too, tweets a second", size / taken)


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    figures = Figures()
    dev = read_file(corpus(TWEEBANK_DEV))
    false_alarms(figures, read_file(corpus(TWEEBANK_TRAIN)) + dev)
    injected(figures, dev)
    social_scheme(figures, quick=quick)
    planted_errors(figures, dev)
    if not quick:
        settled_forms(figures, "Tweebank dev", "tweebank", dev, ["form", "upos"])
    ewt = read_file(corpus(TODAYS_EWT_DEV))[: 500 if quick else None]
    settled_forms(figures, "EWT 2.16 dev", "ud", ewt, ["form", "upos", "lemma", "feats"])
    speed(figures, 10_000 if quick else 100_000)
    figures.exit()


if __name__ == "__main__":
    main()
