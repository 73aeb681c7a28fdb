"""Converts a project's gold trees into a linked project, so that both versions can be corrected and released."""

import io
from collections import defaultdict

from sqlalchemy import select, update

from treecreeper.annotator.auth.access import Actor, Right, enter
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions, ImportReport
from treecreeper.annotator.store.fields import fold
from treecreeper.annotator.store.tables import Annotation, Project, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import exporting, projects, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.conversion import conversion_between
from treecreeper.ud.conventions.scheme import parse_scheme
from treecreeper.ud.tree import squeeze

# Always the same, so that converting again is an import of a changed file.
_FILE = "converted.conllu"


def _linked(db: CommittingSession, actor: Actor, name: str, scheme_source: str) -> Actor:
    origin = actor.project
    if not (project := db.scalar(select(Project).filter_by(folded_name=fold(name)))):
        project = projects.create_project(db, name, scheme_source, origin.language, actor.user)
        project.origin_id, project.description = origin.id, f"Converted from {origin.name}."
        commit(db)
    elif project.origin_id != origin.id:
        raise UserError(f"The project {project.name} exists, and is not linked to {origin.name}. Choose a new name.")
    elif project.scheme.name != parse_scheme(scheme_source).name:
        raise UserError(f"The project {project.name} has the scheme {project.scheme.name}. Choose a new name.")
    linked = enter(db, actor.user, project.id) if actor.user else Actor(project)
    linked.require(Right.MANAGE)
    return linked


def _copy_splits(db: CommittingSession, origin: Project, linked: Project) -> None:
    places = defaultdict(list)
    gold = select(Annotation.conllu, Tweet.split, Tweet.held_back).select_from(Tweet).join(Annotation)
    for block, split, held_back in db.execute(gold.where(*Selection().conditions(origin)).order_by(Tweet.position)):
        tree = conllu.read_tree(block)
        places[tree.source_id, squeeze(tree.text)].append({"split": split, "held_back": held_back})
    for ids in tweets.id_chunks(db, tweets.visible(linked)):
        query = select(Tweet.id, Tweet.source_id, Tweet.text).where(Tweet.id.in_(ids)).order_by(Tweet.position)
        changes = []
        for tweet_id, source_id, text in db.execute(query):
            if originals := places[source_id, squeeze(text)]:
                changes.append({"id": tweet_id} | originals.pop(0))
        if changes:
            db.execute(update(Tweet), changes)
        commit(db)


def convert_into(db: CommittingSession, actor: Actor, name: str, scheme_source: str) -> tuple[Project, ImportReport]:
    """Run again, it brings over what has changed, and keeps what people have corrected there."""
    origin, target = actor.project, parse_scheme(scheme_source)
    conversion_between(origin.scheme, target)
    if not (converted := "".join(exporting.export(db, origin, Selection(convert_to=target)))):
        raise UserError(f"{origin.name} has no gold trees to convert.")
    linked = _linked(db, actor, name, scheme_source)
    # Until a tweet has its own split, it is where nothing trains on it.
    options = ImportOptions(split="test", batch_name="converted")
    report = importing.import_files(db, linked, [(_FILE, io.BytesIO(converted.encode()))], options, any_size=True)
    _copy_splits(db, origin, linked.project)
    projects.log(db, actor, f"Converted the gold trees to {target.name}, into {linked.project.name}")
    return linked.project, report
