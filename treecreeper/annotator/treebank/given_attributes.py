"""An imported tree's MISC is copied to what the model and blind annotators start from. Its annotation must not be."""

from sqlalchemy import exists, or_, select
from sqlalchemy.orm import undefer

from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Project, State, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.ud import conllu


def _without(block: str, names: list[str]) -> str:
    tree = conllu.read_tree(block)
    for word in tree.words:
        for name in names:
            word.set_misc(name, None)
    return conllu.write(tree)


def withhold(db: CommittingSession, project: Project) -> None:
    """For attributes that were declared after an import. A partly annotated import is meant to be started from."""
    if not (names := [attribute.name for attribute in project.scheme.attributes]):
        return
    is_partial = exists().where(
        Annotation.tweet_id == Tweet.id, Annotation.layer == GOLD, Annotation.imported, Annotation.state == State.DRAFT
    )
    has_any = or_(*(Tweet.given.contains(f"{name}=", autoescape=True) for name in names))
    for ids in tweets.id_chunks(db, Tweet.project_id == project.id, has_any, ~is_partial):
        query = select(Tweet).where(Tweet.id.in_(ids)).options(undefer(Tweet.given)).with_for_update()
        for tweet in db.scalars(query, execution_options={"populate_existing": True}).all():
            given = tweet.given or ""
            copied = [name for name in names if f"{name}=" in given]
            if not copied or (withheld := _without(given, copied)) == given:
                continue
            tweet.given, guess = withheld, layers.find(db, tweet, MODEL)
            if guess and guess.model_number:
                guess.conllu, guess.revision = _without(guess.conllu, copied), guess.revision + 1
                db.flush()
                layers.record_many(db, [guess.id], "attributes", None)
        commit(db)
