"""A parser that is not ours, as a version of a project's model: adding it, its trees, and its scores."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.tables import ModelVersion, Project, Tweet
from treecreeper.annotator.treebank import layers
from treecreeper.errors import ForbiddenError, UserError
from treecreeper.parser.outside import Description
from treecreeper.ud import conllu
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import BLANK, Tree

_TRIAL = "This is a test."
_IDS_SHOWN = 5


def try_out(actor: Actor, description: Description) -> None:
    """A pipeline is code that our server runs, and a server's address could be one that only ours can reach."""
    if actor.user and not actor.user.is_admin:
        raise ForbiddenError("Only an administrator can name a server or a pipeline.")
    (tree,) = model_store.outside_parser(description).parse([_TRIAL])
    if not tree or not tree.is_complete:
        raise UserError(f"The parser ({description.title}) gave no tree for the sentence “{_TRIAL}”")


def _under(scheme: Scheme, tree: Tree, given: Tree | None) -> Tree:
    """With the scheme's roots, and without guesses in the columns that it does not use."""
    for index, word in enumerate(tree.words):
        if word.head == 0 and not (given and given.roots):
            word.deprel = scheme.root_relation
        for column in {"lemma", "xpos", "feats"}.difference(scheme.columns):
            setattr(word, column, getattr(given.words[index], column) if given else BLANK)
    return in_form(tree, "join")[0] if scheme.single_root and not (given and given.roots) else tree


def annotate(db: Session, project: Project, version: ModelVersion, tweets: Sequence[Tweet]) -> list[Tree | None]:
    """None for a tweet whose text the parser has changed."""
    parser = model_store.outside_parser(model_store.description_of(db, version))
    given = {tweet.id: conllu.read_tree(tweet.given) for tweet in tweets if tweet.given}
    raw = [tweet for tweet in tweets if not tweet.given]
    trees = dict(zip(given, parser.annotate(given.values()), strict=True))
    for tweet, tree in zip(raw, parser.parse(tweet.text for tweet in raw), strict=True):
        trees[tweet.id] = tree and layers.label(tree, tweet)
    return [(tree := trees[tweet.id]) and _under(project.scheme, tree, given.get(tweet.id)) for tweet in tweets]


def changed_texts(tweet_ids: Sequence[int], done: int) -> UserError:
    shown = ", ".join(map(str, sorted(tweet_ids)[:_IDS_SHOWN])) + (", …" if len(tweet_ids) > _IDS_SHOWN else "")
    return UserError(
        f"The parser changed the text of {len(tweet_ids):,} tweets ({shown}), which are left as they were. "
        f"{done:,} others got its tree."
    )


def evaluate(db: Session, project: Project, version: ModelVersion, gold: Sequence[Tree]) -> dict[str, object]:
    """From raw text. A post that comes back changed has every cell wrong."""
    parser = model_store.outside_parser(model_store.description_of(db, version))
    parsed = zip(parser.parse(tree.text for tree in gold), gold, strict=True)
    trees = [_under(project.scheme, tree, None) if tree else right.without_annotation() for tree, right in parsed]
    return {"raw text": score(gold, trees).percentages()}
