"""The searches and reports that a work list can be made of. The tweet list's filters are in `tweet_list`."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.conventions import checking, review_queue
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.tables import GOLD
from treecreeper.annotator.team.work_lists import ALL_LAYERS, LONGEST, Found, Place
from treecreeper.annotator.treebank import corpus
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.ud.patterns.request import Request
from treecreeper.ud.tree import Anchor, Tree


def _anchors(tree: Tree, numbers: Iterable[int]) -> list[Anchor]:
    anchors = tree.anchors()
    return [anchors[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(anchors)]


def _by_tweet(words: Iterable[tuple[int, list[Anchor]]]) -> list[Place]:
    """A tweet comes once, at its first word's turn, with all its words."""
    found = defaultdict[int, list[Anchor]](list)
    for tweet_id, anchors in words:
        found[tweet_id] += [anchor for anchor in anchors if anchor not in found[tweet_id]]
    return [Place(tweet_id, GOLD, anchors) for tweet_id, anchors in found.items()]


def search(db: Session, actor: Actor, selection: Selection, request: Request) -> Found:
    hits = corpus.search_layer(db, actor, selection, request, {}, range(LONGEST + 1)).hits
    places = [Place(hit.key.tweet, selection.layer, _anchors(hit.tree, sorted(hit.words))) for hit in hits]
    return Found("Search", selection.layer, places)


def sweep(db: Session, actor: Actor, selection: Selection, rule: str | None, *, validator: bool) -> Found:
    project = actor.project
    findings = checking.sweep(db, project, selection, project.scheme, validator=validator)
    shown = checking.summarise(findings, rule, range(LONGEST + 1)).shown
    places = [Place(each.tweet, selection.layer, _anchors(each.tree, (f.word for f in each.flags))) for each in shown]
    return Found(f"Sweep: {rule}" if rule else "Sweep", selection.layer, places)


def review(db: Session, actor: Actor) -> Found:
    actor.require(Right.ADJUDICATE)
    cases = review_queue.queue(db, actor.project, limit=LONGEST)
    return Found("Review queue", GOLD, _by_tweet((case.tweet, _anchors(case.tree, [case.word])) for case in cases))


def confusion(db: Session, actor: Actor, scope: Scope, aspect: str, labels: tuple[str, str]) -> Found:
    actor.require(Right.OVERSEE)
    _, examples = agreement_report.examples(db, actor.project, scope, aspect, labels, slice(None))
    return Found(" and ".join(labels), ALL_LAYERS, _by_tweet((each.tweet, [each.anchor]) for each in examples))
