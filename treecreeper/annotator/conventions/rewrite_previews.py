"""What a rewrite would do or has done, for people to read."""

from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.conventions import checking, rewrites
from treecreeper.annotator.conventions.rewrites import HARMFUL, Fate
from treecreeper.annotator.store.tables import Project, Rewrite, RewriteItem
from treecreeper.annotator.treebank import layers
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import describe
from treecreeper.ud.tree import Tree

PAGE = 100
_CARRIED_OUT = (Fate.APPLIED, Fate.UNDONE, Fate.KEPT)


@dataclass(frozen=True)
class Row:
    id: int
    tweet: int
    layer_key: str
    layer: str
    fate: str
    text: str
    changes: list[str]
    warnings: list[str]


@dataclass
class Harm:
    """Numbers of trees."""

    trees: int = 0
    unfinished: int = 0
    by_rule: Counter[str] = field(default_factory=Counter)

    def lines(self) -> list[str]:
        errors = [f"Trees with a new error {rule}: {count:,}" for rule, count in self.by_rule.most_common()]
        if self.unfinished:
            return [*errors, f"Trees that stop being finished, and leave exports and releases: {self.unfinished:,}"]
        return errors


def harm(db: Session, rewrite: Rewrite) -> Harm:
    """To the trees that are ticked, or have been changed."""
    kinds = RewriteItem.new_errors, RewriteItem.unfinishes
    query = select(*kinds, func.count()).filter_by(rewrite_id=rewrite.id).group_by(*kinds)
    found = Harm()
    for rules, unfinishes, count in db.execute(
        query.where(HARMFUL, RewriteItem.state.in_([Fate.TICKED, Fate.APPLIED]))
    ):
        found.trees += count
        found.unfinished += count if unfinishes else 0
        found.by_rule.update(dict.fromkeys(rules.split(), count))
    return found


def rows(db: Session, rewrite: Rewrite, fate: str | None = None, after: int = 0, *, harmful: bool = False) -> list[Row]:
    """One page, from the row that follows `after`."""
    conditions = [RewriteItem.id > after]
    if fate:
        conditions.append(RewriteItem.state == fate)
    if harmful:
        conditions.append(HARMFUL)
    if not (items := rewrites.items(db, rewrite, PAGE, *conditions)):
        return []
    results = rewrites.results_on(db, rewrite, [revision for *_, revision in items])
    changes: dict[int, tuple[Tree, Tree | UserError]] = {}
    erring: dict[int, tuple[Tree, Tree]] = {}
    for index, (item, annotation, revision) in enumerate(items):
        before = conllu.read_tree(revision.conllu)
        result = results.get(index, before)
        if item.state in _CARRIED_OUT:
            result = conllu.read_tree(layers.revision(db, annotation, item.seen + 1).conllu)
        changes[item.id] = before, result
        if item.new_errors and isinstance(result, Tree):
            erring[annotation.id] = before, result
    errors = checking.added_errors(db, db.get_one(Project, rewrite.project_id), erring)
    found = []
    for item, annotation, _ in items:
        before, result = changes[item.id]
        lines = describe(before, result) if isinstance(result, Tree) else [str(result)]
        warnings = [f"New error: {flag.message}" for flag in errors.get(annotation.id, [])]
        if item.unfinishes:
            warnings.append("The tree stops being finished.")
        layer = annotation.layer, layers.layer_title(db, annotation.layer)
        found.append(Row(item.id, annotation.tweet_id, *layer, item.state, before.text, lines, warnings))
    return found
