"""Declares a project's MISC attributes, so that its lead need not write TOML."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.store.tables import GOLD, Annotation, Project, Tweet
from treecreeper.annotator.store.transactions import CommittingSession
from treecreeper.annotator.treebank import tweets
from treecreeper.settings import validated
from treecreeper.ud import conllu
from treecreeper.ud.attributes import Attribute, Kind, attribute_named
from treecreeper.ud.conventions.declaring import Proposal, propose, with_declaration

TREES_READ = 1200


def proposals(db: Session, project: Project) -> list[Proposal]:
    """From the first gold trees."""
    query = select(Annotation.conllu).join(Tweet).where(tweets.visible(project), Annotation.layer == GOLD)
    query = query.where(Annotation.project_id == project.id).order_by(Annotation.tweet_id).limit(TREES_READ)
    return propose(map(conllu.read_tree, db.scalars(query)))


def _save(db: CommittingSession, actor: Actor, name: str, attribute: Attribute | None) -> None:
    source = actor.project.scheme_source
    checking.change_scheme(db, actor, with_declaration(source, name, attribute), tweets.key_of(source))


def declare(
    db: CommittingSession, actor: Actor, name: str, kind: Kind | None, values: str, guideline: str | None
) -> Attribute:
    """Add or change one. What is not given stays as declared, or else comes from the gold trees.

    `values` are parted by commas or spaces.
    """
    name, project = name.strip(), actor.project
    listed = list(dict.fromkeys(re.findall(r"[^\s,]+", values)))
    known = [*project.scheme.attributes]
    known += [] if kind and (listed or kind == "text") else [each.attribute for each in proposals(db, project)]
    fields = next((each.model_dump() for each in known if each.name == name), {"name": name})
    fields |= {"kind": kind} if kind else {}
    fields |= {"values": listed} if listed or kind == "text" else {}
    fields |= {} if guideline is None else {"guideline": guideline.strip()}
    attribute = validated(Attribute, fields, "The attribute")
    _save(db, actor, name, attribute)
    return attribute


def withdraw(db: CommittingSession, actor: Actor, name: str) -> None:
    """The trees keep their values."""
    _save(db, actor, attribute_named(actor.project.scheme.attributes, name).name, None)
