"""A sample project. Its tweets are invented, and every tree in it is model-labelled.

The two sample annotators are scripts. They accept the model's tree or take one of its runner-up analyses,
so that they disagree where the model has doubts.
"""

import random
from datetime import timedelta
from pathlib import Path
from typing import Literal

from sqlalchemy import select

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor import saving
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.reports import list_sources
from treecreeper.annotator.store.tables import GOLD, Tweet, User, new_key, now
from treecreeper.annotator.store.transactions import CommittingSession
from treecreeper.annotator.team import discussion, people, work_lists
from treecreeper.annotator.treebank import projects
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.ud.conventions.flags import is_fixable
from treecreeper.ud.conventions.scheme import DEFAULT, scheme_source
from treecreeper.ud.patterns.queries import parse_query
from treecreeper.ud.tree import Anchor

LEAD = "demo"
_TWEETS = Path(__file__).with_name("demo_tweets.txt")
_SUBJECTS = "pattern { X [deprel=nsubj] }"
_DESCRIPTION = (
    "Invented tweets with model-labelled trees. The two sample annotators are scripts that pick among the model's "
    "analyses, and their times are made up."
)
_ANNOTATED, _ADJUDICATED, _PER_DAY = 28, 10, 5


def _apply(space: Workspace, change: ops.Change, seconds: float = 0) -> Workspace:
    seen = space.annotation.revision if space.annotation else 0
    operation = ops.Operation(id=new_key(), tab="demo", seen=seen, force=True, seconds=seconds, change=change)
    return saving.apply(space.db, space.actor, space.tweet, space.layer, operation).reopened()


def _settled(space: Workspace) -> Workspace:
    """Each error is fixed once where it has a fix, and waived otherwise."""
    tried = set[tuple[int, str]]()
    while errors := (draft := space.draft()).errors(checking.flags_of(space.project, draft.tree)):
        flag, word = errors[0], draft.tree.anchors()[errors[0].word - 1]
        if is_fixable(draft.tree, flag) and (flag.word, flag.rule) not in tried:
            tried.add((flag.word, flag.rule))
            space = _apply(space, ops.Fix(type="fix", word=word, rule=flag.rule))
        else:
            space = _apply(
                space, ops.Waive(type="waive", word=word, rule=flag.rule, reason="A script's sample waiver.")
            )
    return space


def _annotate(space: Workspace, chance: random.Random, day: int) -> None:
    draft = space.draft()
    guide, anchors = space.guide(draft), draft.tree.anchors()
    assert guide
    runners_up = sorted((each[1] for each in guide.choices(2)), key=lambda c: -c.probability)
    for choice in runners_up[:2]:
        if chance.random() < 0.35 + choice.probability and choice.word not in space.draft().tree.ancestors(choice.head):
            cells: dict[ops.Column, str] = {"deprel": choice.deprel, "upos": choice.upos}
            head: Anchor | Literal["root"] = anchors[choice.head - 1] if choice.head else "root"
            space = _apply(space, ops.SetWord(type="set", word=anchors[choice.word - 1], head=head, cells=cells))
    space = _apply(_settled(space), ops.Submit(type="submit"), chance.uniform(15, 50))
    assert space.annotation
    space.annotation.submitted_at = now() - timedelta(days=_ANNOTATED // _PER_DAY - day)


def _adjudicate(space: Workspace) -> None:
    """By taking the merged tree as it is."""
    draft = space.draft()
    for cell in sorted(cell for cell in draft.unlocked if cell.column == "head"):
        word = draft.tree.words[draft.tree.anchors().index(cell.word)]
        space = _apply(space, ops.SetWord(type="set", word=cell.word, cells={"deprel": word.deprel}))
    _apply(_settled(space), ops.Submit(type="submit", reviewed={each.id: each.revision for each, _ in space.rivals}))


def _colleague(db: CommittingSession, lead: Actor) -> Actor:
    user = accounts.add_user(db, "sample-c", None)
    people.enrol(db, lead.project, user, Role.ADJUDICATOR)
    return Actor(lead.project, user, Role.ADJUDICATOR)


def _leave_work(db: CommittingSession, lead: Actor, annotator: Actor, tweet: Tweet) -> None:
    """A question, an answer and a work list wait for the lead."""
    question = discussion.Remark(id=new_key(), body="Sample question: is this one sentence or two?", needs_ruling=True)
    discussion.remark(db, annotator, tweet, question, annotator.own_layer)
    discussion.remark(db, lead, tweet, discussion.Remark(id=new_key(), body="Sample comment: does this need a rule?"))
    answer = discussion.Remark(
        id=new_key(), thread=discussion.threads(db, lead, tweet)[-1].id, body="Sample answer: no."
    )
    discussion.remark(db, _colleague(db, lead), tweet, answer)
    subjects = work_lists.create(db, lead, list_sources.search(db, lead, Selection(), parse_query(_SUBJECTS)))
    work_lists.save(db, lead, subjects, "Sample list: subjects in gold")
    work_lists.assign(db, lead, subjects, lead.user_id)


def ensure_demo(db: CommittingSession) -> User:
    """Make the sample project unless it is there, and give its lead. Work done in it is kept."""
    lead = accounts.find_user(db, LEAD) or accounts.add_user(db, LEAD, None, admin=True)
    if projects.projects_of(db, lead):
        return lead
    project = projects.create_project(db, "Sample tweets", scheme_source(DEFAULT), "en", lead)
    project.description = _DESCRIPTION
    boss = Actor(project, lead)
    with _TWEETS.open("rb") as stream:
        importing.import_files(db, boss, [("invented tweets", stream)], ImportOptions())
    preannotate(db, project)
    users = [accounts.add_user(db, name, None) for name in ("sample-a", "sample-b")]
    annotators = [
        Actor(project, people.enrol(db, project, user, Role.ANNOTATOR).user, Role.ANNOTATOR) for user in users
    ]
    chance = random.Random(0)
    done = db.scalars(select(Tweet).filter_by(project_id=project.id).order_by(Tweet.position).limit(_ANNOTATED)).all()
    for index, tweet in enumerate(done):
        tweet.split = {2: "dev", 5: "test"}.get(index % _ADJUDICATED, "train")
        for actor in annotators:
            _annotate(Workspace(db, actor, tweet, actor.own_layer), chance, index // _PER_DAY)
        if index < _ADJUDICATED:
            _adjudicate(Workspace(db, boss, tweet, GOLD))
    _leave_work(db, boss, annotators[0], done[14])
    return lead
