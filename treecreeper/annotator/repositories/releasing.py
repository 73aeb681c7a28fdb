"""The next release of the repository that the trees came from. Only changed trees and the README's record change."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from more_itertools import chunked, flatten
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import upstream
from treecreeper.annotator.releases import (
    readme_editing,
    release_building,
    release_notes,
    releases,
    repository,
    repository_checks,
    repository_updates,
)
from treecreeper.annotator.releases.gate import HELD_BACK, REPOSITORY, UNFINISHED, Gate, GoldRow, conclude
from treecreeper.annotator.releases.releases import ReleaseOptions, Stage
from treecreeper.annotator.releases.repository import Repository
from treecreeper.annotator.releases.repository_checks import SPLIT_FILE
from treecreeper.annotator.releases.split_sizes import Sizes
from treecreeper.annotator.repositories import changes, patching
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.packing import pack, unpack
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import GOLD, SPLITS, Annotation, Project, Release, Revision, Tweet, User
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import source_files
from treecreeper.annotator.treebank.layers import IMPORT
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import UserError
from treecreeper.parser.progress import Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.tree import Tree

KEPT = "kept"
_STAYS = "It stays as the repository has it."


class _Gate(Gate):
    """Judges a tree that the repository has as it stands, since nothing repairs it on the way."""

    def __init__(self, db: Session, project: Project, options: ReleaseOptions, origin: Repository) -> None:
        super().__init__(db, project, options)
        files = repository.imported_files(db, project, origin)
        self.file_names = sorted(files)
        # An import from a zip file has a folder in its names.
        self.imported_names = [file.name for file in files.values()]
        self.own = {int(tweet) for file in files.values() for tweet in unpack(file.tweet_ids)}
        layout = source_files.layout(db, project, GOLD)
        self.deleted = {int(tweet) for name, (_, rest) in layout.items() if ".deleted." in name for tweet in rest}
        # How many trees of the repository's files the project no longer holds.
        self.taken_down = 0

    def add(self, rows: Sequence[GoldRow]) -> None:
        if present := [row for row in rows if row.id not in self.deleted]:
            super().add(present)

    def sentences(self, row: GoldRow, tree: Tree) -> list[Tree]:
        if row.id not in self.own:
            tree = repaired(tree)
            tree.set_comment("sent_id", f"new-tweet-{row.id}", first=True)
        return in_form(tree, "join")

    def accept(self, passed: Sequence[tuple[GoldRow, list[Tree]]]) -> None:
        """The trees are written once all have been judged."""


def _note_revisions(db: Session, gate: _Gate, patch: patching.Patch) -> None:
    """A new tree has gained a revision with its id. Any other change since the gate has not been judged."""
    judged = dict(zip(gate.contents[::3], gate.contents[1::3], strict=True))
    added = {change.tweet_id for change in patch.changes if change.kind == "added"}
    written = added | {change.tweet_id for change in patch.changes if change.kind == "changed"}
    query = select(Annotation.tweet_id, Annotation.revision).filter_by(project_id=gate.project.id, layer=GOLD)
    latest = {tweet: number for tweet, number in db.execute(query) if tweet in written}
    for tweet, number in latest.items():
        if tweet not in judged:
            raise UserError(f"The gold tree of tweet {tweet} has not passed the gate. Finish it, and try again.")
        if number > (judged[tweet] + 1 if tweet in added else judged[tweet]):
            raise UserError(f"Tweet {tweet} was changed while the release was being made. Try again.")
    gate.contents[1::3] = (judged | latest).values()


def _as_imported(db: Session, tweet_ids: Collection[int], *, first: bool = False) -> Iterator[tuple[int, int, int]]:
    """As a release's contents: the revision that each tweet's last import, or its first, gave its gold tree."""
    number = func.min(Revision.number) if first else func.max(Revision.number)
    imports = select(number).where(Revision.annotation_id == Annotation.id, Revision.action == IMPORT)
    query = select(Tweet.id, func.coalesce(imports.scalar_subquery(), 1), Tweet.split).join(Annotation)
    for ids in chunked(sorted(tweet_ids), CHUNK):
        for tweet, revision, split in db.execute(query.where(Tweet.id.in_(ids), Annotation.layer == GOLD)):
            yield tweet, revision, SPLITS.index(split)


def _last_in_place(db: Session, project: Project) -> Release | None:
    done = (each for each in releases.listed(db, project) if each.state in (Stage.DONE, Stage.WITHDRAWN))
    return next((each for each in done if each.options.get("in_place")), None)


def _note_contents(db: Session, gate: _Gate, patch: patching.Patch) -> None:
    """Just what the files hold. That includes trees that stay as they were, where a takedown must find them."""
    in_files = {tweet for lines in patch.tweets_at.values() for tweet in lines.values()}
    in_files -= {change.tweet_id for change in patch.changes if change.kind == "removed"}
    in_files |= {change.tweet_id for change in patch.changes if change.kind == "added" and change.tweet_id}
    reasons = {held.tweet_id: f"{held.reason} {_STAYS}" for held in patch.held}
    current = [row for row in chunked(gate.contents, 3) if row[0] in in_files and row[0] not in reasons]
    staying = in_files - {row[0] for row in current}
    # The last release may have written a later version than the last import read.
    previous = _last_in_place(db, gate.project)
    released = dict(unpack(previous.contents).reshape(-1, 3)[:, :2].tolist()) if previous else {}
    kept = ((tweet, max(number, released.get(tweet, 0)), split) for tweet, number, split in _as_imported(db, staying))
    gate.contents = [*flatten(current), *flatten(kept)]
    gate.findings = [each for each in gate.findings if not (each[0] in staying and each[1] in (HELD_BACK, UNFINISHED))]
    gate.findings += [(tweet, KEPT, reasons.get(tweet, _STAYS)) for tweet in sorted(staying)]


def _counted_changes(db: Session, gate: _Gate) -> str:
    """Since the last release in place, or else since the repository was first imported."""
    previous, counts = _last_in_place(db, gate.project), Counter[str]()
    if not previous:
        counts["removed"] = gate.taken_down
        query = select(Tweet.id).where(Tweet.project_id == gate.project.id, Tweet.given.is_not(None))
        imported = (gate.own | gate.deleted).intersection(db.scalars(query))
        previous = Release(contents=pack([*flatten(_as_imported(db, imported, first=True))]))
    counts.update(each.kind for each in releases.differences(db, previous, Release(contents=pack(gate.contents))))
    parts = [f"{counts[kind]:,} {kind}" for kind in ("added", "changed", "removed") if counts[kind]]
    return f"Trees: {', '.join(parts)}." if parts else "No tree has changed."


def _without_unknown(sizes: Sizes, origin: Repository, known: Collection[str]) -> Sizes:
    unknown = {found["split"] for name in origin.names if name not in known and (found := SPLIT_FILE.fullmatch(name))}
    return Sizes(sizes.sentences, {split: count for split, count in sizes.words.items() if split not in unknown})


def _measure(files: Path, names: Collection[str]) -> Sizes:
    sentences, words = 0, dict.fromkeys(SPLITS, 0)
    for name in names:
        split = source_files.split_in_name(name)
        for tree in conllu.stream_file(files / name):
            sentences += 1
            if split:
                words[split] += len(tree.words)
    return Sizes(sentences, words)


def _known_trees(patch: patching.Patch) -> int:
    """In the files once they are changed."""
    kinds = Counter(change.kind for change in patch.changes if change.tweet_id)
    return sum(map(len, patch.tweets_at.values())) + kinds["added"] - kinds["removed"]


def _write_trees(
    db: CommittingSession, actor: Actor, gate: _Gate, origin: Repository, base: Path, files: Path
) -> Sizes:
    """A file of which the project knows no tree is no part of the release, and is never changed."""
    # An earlier release may have made a split's file, which nobody has imported since.
    split_files = (name for name in origin.names if SPLIT_FILE.fullmatch(name) and (base / name).is_file())
    read = sorted({*gate.file_names, *split_files})
    held = gate.failed | {tweet for tweet, kind, _ in gate.findings if kind == HELD_BACK}
    patch = patching.plan(db, actor, base, read, former_names=gate.imported_names, hold=held)
    own = {name for name in read if name in gate.file_names or patch.tweets_at[name]}
    if strangers := [name for name in patch.files if name in origin.names and name not in own]:
        raise UserError(f"The release would change {strangers[0]}, which has not been imported. Import it first.")
    changes.write(patch.changes, base, read, files)
    gate.taken_down = sum(not change.tweet_id for change in patch.changes if change.kind == "removed")
    for name in own - set(patch.files):
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(base / name, files / name)
    _note_revisions(db, gate, patch)
    _note_contents(db, gate, patch)
    written = own | set(patch.files)
    sizes = _measure(files, written)
    if sizes.sentences > _known_trees(patch):
        raise UserError("The repository has trees that the project has not seen. Import it again first.")
    return _without_unknown(sizes, origin, written)


def _assemble(
    db: CommittingSession, actor: Actor, gate: _Gate, origin: Repository, base: Path, files: Path
) -> Repository:
    """Write the release's files, and return the repository as it will be."""
    sizes = _write_trees(db, actor, gate, origin, base, files)
    names = repository_updates.files_in(files).keys()
    entry = release_notes.changelog_entry(gate.options, _counted_changes(db, gate))
    revised = repository_updates.with_metadata(origin, gate.options, gate.filled)
    revised = replace(
        revised, readme=readme_editing.with_entry(revised.readme, entry), names=sorted({*revised.names, *names})
    )
    problems = repository_checks.problems(gate.project, gate.options, revised.names, revised.readme, sizes)
    gate.findings += [(0, REPOSITORY, problem) for problem in problems]
    return repository_updates.write_notes(revised, files)


def _as_in_file(tree: upstream.Present) -> str:
    if tree.base and tree.base.was_pushed:
        return upstream.joined(tree.base.conllu)
    return (tree.base or tree).conllu


def _write_last_import(db: Session, project: Project, origin: Repository, folder: Path) -> None:
    """The repository's CoNLL-U files as the project last read them."""
    for name, source in repository.imported_files(db, project, origin).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", encoding="utf-8", newline="\r\n" if name in origin.with_crlf else "\n") as file:
            for ids in chunked(map(int, unpack(source.tweet_ids)), CHUNK):
                found = upstream.present(db, ids, GOLD)
                file.writelines(_as_in_file(found[each]) for each in ids if each in found)


def release_into(
    db: CommittingSession, actor: Actor, release_id: int, clone: Path | None, report: Report = ignore
) -> str:
    """Build a release that was started in place, and write it into the clone, if there is one."""
    project, release = actor.project, releases.get_release(db, actor.project, id=release_id)
    if release.state != Stage.BUILDING:
        return f"The release {release.version} is {release.state}."
    found = repository.in_folder(clone) if clone else repository.remembered(db, project)
    origin = repository.require_origin(db, project, found)
    gate = _Gate(db, project, ReleaseOptions.model_validate(release.options), origin)
    gate.run(report)
    with scratch_folder(home_of(db)) as scratch:
        files, revised = scratch / "release", origin
        if gate.is_open:
            files.mkdir()
            if not clone:
                _write_last_import(db, project, origin, scratch / "base")
            revised = _assemble(db, actor, gate, origin, clone or scratch / "base", files)
        conclude(db, release, gate, files)
        repository.remember(db, project, revised)
        commit(db)
        if clone:
            repository_updates.copy_changes(
                files, clone, [name for name, text in origin.texts.items() if revised.texts[name] == text]
            )
    kept = {tweet for tweet, kind, _ in gate.findings if kind == KEPT}
    left_out = {tweet for tweet, kind, _ in gate.findings if kind in (HELD_BACK, UNFINISHED)} | gate.failed
    return (
        f"Released {release.version} in place: {release.trees:,} tweets, "
        f"{len(kept):,} kept as the repository has them, {len(left_out - kept):,} left out."
    )


def build(db: CommittingSession, project: Project, release_id: int, report: Report = ignore) -> str:
    """The zip file of any release."""
    release = releases.get_release(db, project, id=release_id)
    if not release.options.get("in_place"):
        return release_building.build(db, project, release_id, report)
    author = db.get(User, release.author_id) if release.author_id else None
    return release_into(db, Actor(project, author), release_id, None, report)


def foreseen_problems(
    db: Session, project: Project, options: ReleaseOptions, found: Repository | None, sizes: Sizes
) -> list[str]:
    """What UD's repository checks would say of a release with these options, of this repository if it is in place."""
    if not options.in_place:
        return release_building.problems(project, releases.completed(db, project, options), sizes)
    origin = repository.require_origin(db, project, found)
    revised = repository_updates.with_metadata(origin, releases.with_changes_only(options, origin.readme))
    sizes = _without_unknown(sizes, origin, repository.imported_files(db, project, origin))
    # A split that has trees and no file gets one.
    treebank = next((match["treebank"] for match in map(SPLIT_FILE.fullmatch, origin.names) if match), None)
    coming = [f"{treebank}-ud-{split}.conllu" for split, count in sizes.words.items() if count and treebank]
    return repository_checks.problems(project, options, [*revised.names, *coming], revised.readme, sizes)
