"""What a takedown or a redaction will touch and what it cannot, and the steps that the two share."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from more_itertools import chunked
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.models import retraining
from treecreeper.annotator.privacy import erasure, mentions, reach, training_files
from treecreeper.annotator.privacy.mentions import Mention
from treecreeper.annotator.privacy.reach import Found
from treecreeper.annotator.privacy.wording import Words
from treecreeper.annotator.releases import releases
from treecreeper.annotator.releases.releases import Stage
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.tables import Backup, Batch, Project, Release, Status, Tweet
from treecreeper.annotator.store.tables.projects import Remote
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import ConflictError

_CHANGED = "It would now touch more than the preview showed, or a tweet has changed since. Preview it again."


@dataclass
class Plan:
    # The actor's comes first.
    projects: list[Project]
    tweets: list[Found]
    # The wordings that must go.
    texts: set[str]
    words: Words
    releases: list[Release]
    mentioned: Words
    mentions: list[Mention]
    uploads: list[Path]
    upgrade_copies: list[Path]
    # Other things that follow, in words.
    consequences: list[str] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        """One for each thing that would be changed for good. A confirmation sends back those that it was shown."""
        return [
            *(each.key for each in self.tweets),
            *(f"release{each.id}" for each in self.releases),
            *(each.key for each in self.mentions),
        ]

    def require_shown(self, shown: Collection[str] | None) -> None:
        if shown is not None and not set(self.keys) <= set(shown):
            raise ConflictError(_CHANGED)

    def of_project(self, project_id: int) -> str:
        """Says where something is, unless it is in the actor's own project."""
        return "".join(f" of {each.name}" for each in self.projects[1:] if each.id == project_id)

    @property
    def versions(self) -> list[str]:
        return [f"{each.version}{self.of_project(each.project_id)}" for each in self.releases]

    def side_effects(self) -> list[str]:
        """All that goes besides the tweets, without any of their words."""
        named = {
            "Releases withdrawn, and their files deleted": self.versions,
            "Files kept for training that lose these posts": [path.name for path in self.uploads],
            "Copies of the database from before an upgrade, deleted": [path.name for path in self.upgrade_copies],
        }
        return [*listed(named), *self.consequences]

    def mention_line(self, mention: Mention) -> str:
        words = self.mentioned.found_in(mention.text) | self.mentioned.in_hashtags(mention.text)
        return f"{mention.title} ({mention.key}) loses: {', '.join(sorted(words))}."


def listed(named: dict[str, list[str]]) -> list[str]:
    return [f"{what}: {', '.join(items)}." for what, items in named.items() if items]


def releases_holding(db: Session, projects: Sequence[Project], found: Collection[Found]) -> list[Release]:
    ids = [each.tweet.id for each in found]
    return [release for project in projects for release in releases.holding(db, project, ids)]


def make(db: Session, projects: list[Project], found: list[Found], texts: set[str], words: Words) -> Plan:
    mentioned, where = mentions.find(db, projects, words, {each.tweet.id for each in found})
    uploads = [path for project in projects for path in training_files.uploads_holding(db, project, texts)]
    copies = erasure.upgrade_copies(home_of(db)) if found else []
    plan = Plan(projects, found, texts, words, releases_holding(db, projects, found), mentioned, where, uploads, copies)
    building = [
        f"{release.version}{plan.of_project(project.id)}"
        for project in _holders(plan)
        for release in releases.listed(db, project)
        if release.state == Stage.BUILDING
    ]
    training = [p.name for p in _holders(plan) if any(job.kind == jobs.TRAIN for job in jobs.active(db, p))]
    plan.consequences += listed(
        {
            "Releases being made, which are stopped and must be made again": building,
            "Projects whose training under way starts again": training,
        }
    )
    return plan


def _holders(plan: Plan) -> list[Project]:
    ids = {each.tweet.project_id for each in plan.tweets}
    return [project for project in plan.projects if project.id in ids]


def _other_projects(db: Session, actor: Actor, plan: Plan) -> list[str]:
    """Those that are linked, or that the actor leads. What any other holds is not theirs to know."""
    linked = {each.id for each in reach.linked_projects(db, actor.project)}
    others = db.scalars(select(Project).where(Project.id.not_in([each.id for each in plan.projects]))).all()
    known = [each for each in others if each.id in linked or reach.leads(db, actor, each)]

    def holds_the_words(project: Project) -> bool:
        copies = reach.copies(db, project, plan.tweets)
        return any(not plan.words or plan.words.found_in(tweet.text) for tweet in copies)

    return [project.name for project in known if holds_the_words(project)]


def beyond_reach(db: Session, actor: Actor, plan: Plan) -> list[str]:
    """What may still hold the words afterwards, and is someone's to deal with."""
    if not plan.texts:
        return []
    batches = {each.tweet.batch_id for each in plan.tweets}
    since = db.execute(select(func.min(Batch.created_at)).where(Batch.id.in_(batches))).scalar_one()
    backups = db.scalars(select(Backup.name).where(Backup.created_at >= since).order_by(Backup.id))
    versions, aids = list[str](), list[str]()
    for project in _holders(plan):
        place = plan.of_project(project.id)
        versions += [f"{n}{place}" for n in training_files.versions_concerned(db, project, plan.texts, since)]
        aids += [f"{kind}{place}" for kind in project.aids]
    remotes = db.scalars(select(Remote.address).where(Remote.project_id.in_([each.id for each in _holders(plan)])))
    quoting = {mention.row_id for mention in plan.mentions if mention.column is Release.options}
    staying = quoting - {release.id for release in plan.releases}
    readmes = db.scalars(select(Release.version).where(Release.id.in_(staying), Release.state == Stage.DONE))
    schemes = [project.name for project in plan.projects if plan.mentioned.found_in(project.scheme_source)]
    return listed(
        {
            "Backups that still hold the words, and are yours to delete": list(dict.fromkeys(backups)),
            "Model versions that have learned from them, which you can remove under Models": versions,
            "Aids, which may hold them if you trained one on them": aids,
            "Projects whose scheme uses words of theirs, which you can edit": schemes,
            "Releases without the tweet whose README uses words of theirs": list(readmes),
            "Git repositories, whose files lose the words at the next push, and whose history does not": list(remotes),
            "Other projects that hold them too, and need a takedown of their own": _other_projects(db, actor, plan),
        }
    )


@contextmanager
def without_imports(db: CommittingSession, projects: Sequence[Project]) -> Iterator[None]:
    """An import that has read the marks before ours are there would bring the words back."""
    with ExitStack() as held:
        for project in sorted(projects, key=lambda each: each.id):
            held.enter_context(importing.one_at_a_time(db, project))
            importing.discard_abandoned(db, project)
        yield


def clean_uploads(plan: Plan) -> None:
    """Before the tables, so that a removal that is cut short here can be run again."""
    for path in plan.uploads:
        training_files.clean(path, plan.texts)


def hold(db: Session, plan: Plan, found: Sequence[Found]) -> None:
    """Projects and then tweets, in the order in which every writer locks. An edit waits here, and is then refused."""
    for project in sorted(plan.projects, key=lambda each: each.id):
        lock(db, project)
    for chunk in chunked(sorted(found, key=lambda each: each.tweet.id), CHUNK):
        query = select(Tweet.id, Tweet.text, Tweet.status).where(Tweet.id.in_([each.tweet.id for each in chunk]))
        rows = db.execute(query.order_by(Tweet.id).with_for_update())
        current = [(tweet_id, text, status == Status.RETIRED) for tweet_id, text, status in rows]
        if current != [(each.tweet.id, each.text, each.is_retired) for each in chunk]:
            raise ConflictError(_CHANGED)


def clear_around(db: Session, actor: Actor, plan: Plan, found: Sequence[Found], withdrawn: Sequence[Release]) -> None:
    """All that holds these tweets' words besides their own rows. `withdrawn` is worked out under `hold`."""
    if not {each.id for each in withdrawn} <= {each.id for each in plan.releases}:
        raise ConflictError(_CHANGED)
    for project in _holders(plan):
        theirs = [release for release in withdrawn if release.project_id == project.id]
        releases.withdraw(db, Actor(project, actor.user), theirs, {each.tweet.id for each in found})
        retraining.forget_texts(db, project)
    mentions.scrub(db, plan.mentioned, plan.mentions)
    erasure.begin(db)


def finish(db: CommittingSession, plan: Plan) -> list[str]:
    """Commits and erases. Returns what to tell of it."""
    commit(db)
    scrubbed = listed({"The words were also taken out of": [each.title for each in plan.mentions]})
    unfinished = [] if erasure.finish(home_of(db)) else [erasure.UNFINISHED]
    return [*plan.side_effects(), *scrubbed, *unfinished]
