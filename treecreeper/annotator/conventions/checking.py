"""A project's conventions at work: the flags on a tree, the sweep over a layer, and changing the rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import MODEL, Annotation, Project, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import corpus, given_attributes, layers, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.fixes import with_fixes
from treecreeper.ud.conventions.flags import Flag, check, check_scheme, check_table, with_findings
from treecreeper.ud.conventions.localization import parse_scheme_in
from treecreeper.ud.conventions.scheme import Scheme, parse_scheme
from treecreeper.ud.conventions.validation import Validation, validate
from treecreeper.ud.editing.numbering import has_enhanced_arcs
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree


@dataclass(frozen=True)
class Finding:
    tweet: int
    tree: Tree
    flags: list[Flag]


@dataclass
class Summary:
    # The number of trees for each rule and severity.
    rules: Counter[tuple[str, str]] = field(default_factory=Counter)
    trees: int = 0
    shown: list[Finding] = field(default_factory=list)


def summarise(found: Iterable[Finding], rule: str | None, shown: range) -> Summary:
    """Count all, and keep one page of the trees, or of those that break this rule."""
    summary = Summary()
    for each in found:
        summary.rules.update({(flag.rule, flag.severity) for flag in each.flags})
        if flags := [flag for flag in each.flags if rule in (None, flag.rule)]:
            if summary.trees in shown:
                summary.shown.append(Finding(each.tweet, each.tree, flags))
            summary.trees += 1
    return summary


def validator_level(project: Project) -> int:
    chosen = project.policy.validator_level
    return project.scheme.validator_level if chosen is None else chosen


@lru_cache(maxsize=512)
def _validated(block: str, language: str, level: int) -> Sequence[Flag]:
    return validate(conllu.read_tree(block), language, level)


def flags_of(project: Project, tree: Tree) -> list[Flag]:
    """The scheme's flags and the validator's findings, waived ones too, with their fixes."""
    block = conllu.write(tree)
    findings = _validated(block, project.language, validator_level(project))
    flags = with_findings(layers.scheme_flags(block, project.scheme_source, project.language), findings)
    return with_fixes(flags, tree, Conventions(project.scheme, project.language))


def unwaived(db: Session, annotation_ids: Sequence[int], table: WordTable, found: list[list[Flag]]) -> list[list[Flag]]:
    """What is left of each tree's flags."""
    waivers = layers.waivers_of(db, [each for each, flags in zip(annotation_ids, found, strict=True) if flags])
    return [
        [flag for flag in flags if not Draft(tree, set(), waivers[each]).waiver(flag)] if each in waivers else flags
        for each, tree, flags in zip(annotation_ids, table.trees, found, strict=True)
    ]


def sweep_level(project: Project, scheme: Scheme) -> int:
    """A project may spare its annotators the validator, but a release must pass the scheme's level."""
    return max(scheme.validator_level, project.policy.validator_level or 0)


def added_errors(db: Session, project: Project, changes: Mapping[int, tuple[Tree, Tree]]) -> dict[int, list[Flag]]:
    """For annotations, each with its tree before and after a change: the unwaived errors that only the second has."""
    waivers, level = layers.waivers_of(db, changes), sweep_level(project, project.scheme)

    def errors(trees: Mapping[int, Tree]) -> Iterator[tuple[int, list[Flag]]]:
        for (each, tree), flags in zip(trees.items(), check(list(trees.values()), project.scheme), strict=True):
            found = with_findings(flags, validate(tree, project.language, level))
            yield each, Draft(tree, set(), waivers.get(each, {})).errors(found)

    added = {each: flags for each, flags in errors({each: after for each, (_, after) in changes.items()}) if flags}
    for each, old_flags in list(errors({each: changes[each][0] for each in added})):
        before, after = (tree.anchors() for tree in changes[each])
        known = {(before[flag.word - 1], flag.rule) for flag in old_flags}
        added[each] = [flag for flag in added[each] if (after[flag.word - 1], flag.rule) not in known]
    return added


def sweep(
    db: Session, project: Project, selection: Selection, scheme: Scheme, *, validator: bool = True
) -> Iterator[Finding]:
    """The trees with flags that are not waived: the scheme's, and unless it is left out, those of UD's validator."""
    validation, telling = None, None
    if validator:
        has_features = corpus.has_features(db, project, selection.layer)
        validation = Validation(project.language, sweep_level(project, scheme), has_features=has_features)
    for entries, table in corpus.word_tables(db, project, selection):
        found = check_table(table, scheme)
        if validation:
            pairs = zip(table.trees, found, strict=True)
            found = [with_findings(flags, validation.check_tweet(tree)) for tree, flags in pairs]
        left = unwaived(db, [entry.annotation for entry in entries], table, found)
        for entry, tree, flags in zip(entries, table.trees, left, strict=True):
            if flags:
                yield Finding(entry.tweet, tree, flags)
            if validation and (not telling or has_enhanced_arcs(tree)):
                telling = Finding(entry.tweet, tree, [])
    if validation and telling and (overall := validation.finish()):
        yield replace(telling, flags=overall)


def newly_broken(db: Session, project: Project, source: str) -> Iterator[Finding]:
    """The finished gold trees that this scheme flags where the present one does not."""
    check_scheme(parse_scheme(source))
    scheme = parse_scheme_in(source, project.language)
    is_stricter = sweep_level(project, scheme) > sweep_level(project, project.scheme)
    before = {
        (each.tweet, flag.word, flag.rule, flag.severity)
        for each in sweep(db, project, Selection(), project.scheme, validator=is_stricter)
        for flag in each.flags
    }
    for each in sweep(db, project, Selection(), scheme, validator=is_stricter):
        if new := [flag for flag in each.flags if (each.tweet, flag.word, flag.rule, flag.severity) not in before]:
            yield Finding(each.tweet, each.tree, new)


def change_scheme(db: CommittingSession, actor: Actor, source: str, seen: int) -> None:
    """`seen` is the digest of the scheme that the lead began from."""
    check_scheme(parse_scheme(source))
    project = lock(db, actor.project)
    if tweets.key_of(project.scheme_source) != seen:
        raise ConflictError("Someone else has changed the scheme since you opened it. Saving again replaces theirs.")
    project.scheme_source = source
    log(db, actor, "Changed the scheme")
    commit(db)
    given_attributes.withhold(db, project)
    for ids in tweets.id_chunks(db, Tweet.project_id == project.id):
        query = select(Annotation.id, Annotation.revision, Annotation.flagged, Annotation.conllu)
        if rows := db.execute(query.where(Annotation.tweet_id.in_(ids), Annotation.layer != MODEL)).all():
            table = WordTable([row.conllu for row in rows])
            found = unwaived(db, [row.id for row in rows], table, check_table(table, project.scheme))
            for row, flags in zip(rows, found, strict=True):
                if (flagged := any(flag.severity == "error" for flag in flags)) != row.flagged:
                    db.execute(update(Annotation).filter_by(id=row.id, revision=row.revision).values(flagged=flagged))
        commit(db)
