"""The addresses in an import: replaces them, and tells the lead of those that are left."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from treecreeper.annotator.imports.import_reports import ImportOptions, ImportReport
from treecreeper.annotator.sources import first_release, pseudonyms
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.pseudonyms import Pseudonyms
from treecreeper.annotator.store.tables import Annotation, Batch, Project, Revision, SourceFile, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import removals, tweets
from treecreeper.ud import conllu
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.text import in_lines
from treecreeper.ud.tree import squeeze

_DOUBTFUL_LISTED = 50
# A name that is mentioned comes with or without these, as the tool that read the platform's file saw fit.
_MENTION_SIGNS = re.compile(r"[@\u2068\u2069]")


@dataclass(slots=True)
class Candidate:
    """A post as it would be stored."""

    post: Post
    # How many of its addresses were replaced, and how many real ones its tree still holds.
    replaced: int = 0
    exposed: int = 0
    # As version 0.1.0 would have stored it, where that differs.
    old_forms: list[Post] = field(default_factory=list)
    original_key: int | None = None


def _has_old_imports(db: Session, project: Project) -> bool:
    return bool(db.scalar(select(Batch.id).filter_by(project_id=project.id, by_first_release=True).limit(1)))


def pseudonyms_of(db: Session, project: Project) -> Pseudonyms:
    return Pseudonyms(project.secret, by_server=_has_old_imports(db, project))


class Hiding:
    def __init__(self, db: Session, project: Project, options: ImportOptions) -> None:
        self.db, self.project, self.options = db, project, options
        self.has_old_imports = _has_old_imports(db, project)
        self.pseudonyms = pseudonyms_of(db, project)

    def of_tree(self, post: Post, *, replacing: bool) -> Candidate:
        assert post.tree
        count = pseudonyms.count_in_tree(post.tree, post.text)
        if not (count and replacing):
            return Candidate(post, exposed=count)
        tree = self.pseudonyms.in_tree(post.tree)
        text = in_lines(text_with_breaks(tree))
        return Candidate(replace(post, text=text, source_id=tree.source_id, tree=tree), replaced=count)

    def original_key(self, text: str) -> int:
        """A fingerprint of a text with its real addresses. Without the project's secret it tells nothing of them."""
        return tweets.key_of(self.project.secret + normalize("NFC", _MENTION_SIGNS.sub("", squeeze(text))))

    def of_post(self, post: Post) -> Candidate:
        name = None if self.options.keep_handles else self.pseudonyms.name
        old_texts = sorted(first_release.stored_texts(post, name)) if self.has_old_imports else []
        found = pseudonyms.real_addresses(post.text, post.marked) if name else []
        original_key = self.original_key(post.text) if post.marked else None
        post.text = pseudonyms.replaced(post.text, found, self.pseudonyms.name)
        old_forms = [replace(post, text=text, source_id=post.written_id or post.source_id) for text in old_texts]
        old_forms = [form for form in old_forms if form != post]
        return Candidate(post, replaced=len(found), old_forms=old_forms, original_key=original_key)

    def as_known(self, candidates: Sequence[Candidate]) -> list[Post]:
        """Each post in the form that the project has it in, if it has it."""
        keys = {tweets.key_of(squeeze(form.text)) for each in candidates for form in each.old_forms}
        if not keys:
            return [each.post for each in candidates]
        query = select(Tweet.text_key).where(Tweet.project_id == self.project.id, Tweet.text_key.in_(keys))
        stored = set(self.db.scalars(query))
        return [
            next((form for form in each.old_forms if tweets.key_of(squeeze(form.text)) in stored), each.post)
            for each in candidates
        ]

    def are_removed(self, candidates: Sequence[Candidate]) -> list[bool]:
        forms = [(place, form) for place, each in enumerate(candidates) for form in (each.post, *each.old_forms)]
        verdicts = removals.are_removed(self.db, self.project, [form for _, form in forms])
        removed = {place for (place, _), is_removed in zip(forms, verdicts, strict=True) if is_removed}
        return [place in removed for place in range(len(candidates))]

    def account_for(self, candidate: Candidate, tweet_id: int, report: ImportReport) -> None:
        """Of a post that has become a tweet. The report keeps no text, as a takedown could not reach it there."""
        report.addresses_replaced += candidate.replaced
        report.addresses_in_trees += candidate.exposed
        if not (candidate.post.tree or self.options.keep_handles) and pseudonyms.lookalikes(candidate.post.text):
            report.doubtful += 1
            if report.doubtful <= _DOUBTFUL_LISTED:
                report.first_doubtful.append(tweet_id)


def doubtful(db: Session, report: ImportReport) -> list[tuple[Tweet, list[str]]]:
    """The first tweets that still have something like an address, each with those words."""
    found = db.scalars(select(Tweet).where(Tweet.id.in_(report.first_doubtful)).order_by(Tweet.position))
    return [(tweet, pseudonyms.lookalikes(tweet.text)) for tweet in found]


def lines(db: Session, report: ImportReport) -> Iterator[str]:
    """What a command says of the addresses."""
    if report.addresses_replaced:
        yield f"Addresses replaced by pseudonyms: {report.addresses_replaced:,}."
    if report.addresses_in_trees:
        yield f"Real addresses in the CoNLL-U, which is kept as it is: {report.addresses_in_trees:,}."
        yield "To keep them out, take any such import back, and import with --replace-addresses."
    if report.doubtful:
        yield f"Tweets with words that look like addresses and were kept: {report.doubtful:,}."
        yield from (f"  Tweet {tweet.id}: {', '.join(words)}" for tweet, words in doubtful(db, report))


def marked_parts(text: str) -> Iterator[tuple[str, bool]]:
    """The text in parts, each with whether it is a pseudonym."""
    end = 0
    for match in pseudonyms.PSEUDONYM.finditer(text):
        yield text[end : match.start()], False
        yield match[0], True
        end = match.end()
    yield text[end:], False


def _replace_in_tweet(db: Session, names: Pseudonyms, tweet: Tweet) -> None:
    def hidden(block: str) -> str:
        return conllu.write(names.in_tree(conllu.read_tree(block)))

    assert tweet.given
    given = conllu.read_tree(tweet.given)
    if not pseudonyms.count_in_tree(given, tweet.text):
        return
    given = names.in_tree(given)
    text = in_lines(text_with_breaks(given))
    columns = {"text": text, "given": conllu.write(given), "source_id": given.source_id, **tweets.text_keys(text)}
    db.execute(update(Tweet).filter_by(id=tweet.id).values(columns))
    for annotation in db.scalars(select(Annotation).filter_by(tweet_id=tweet.id)).all():
        annotation.conllu = hidden(annotation.conllu)
        for revision in db.scalars(select(Revision).filter_by(annotation_id=annotation.id)).all():
            revision.conllu = hidden(revision.conllu)


def replace_in_trees(db: CommittingSession, project: Project, batch: Batch) -> None:
    """In the new trees of a waiting batch."""
    names = pseudonyms_of(db, project)
    for ids in tweets.id_chunks(db, Tweet.batch_id == batch.id, Tweet.given.is_not(None), size=100):
        for tweet in db.scalars(select(Tweet).where(Tweet.id.in_(ids)).options(undefer(Tweet.given))).all():
            _replace_in_tweet(db, names, tweet)
        commit(db)
    with_trees = SourceFile.batch_id == batch.id, SourceFile.layer.is_not(None)
    db.execute(update(SourceFile).where(*with_trees).values(pseudonymised=True))
