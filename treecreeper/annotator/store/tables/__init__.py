"""The database tables. A change here needs a migration; a test compares the two."""

from treecreeper.annotator.store.tables.base import Base, new_key, now
from treecreeper.annotator.store.tables.conventions import Rewrite, RewriteItem, Suspect
from treecreeper.annotator.store.tables.discussion import Comment, Thread
from treecreeper.annotator.store.tables.jobs import Backup, Job, ModelVersion
from treecreeper.annotator.store.tables.people import ApiToken, Link, Member, User
from treecreeper.annotator.store.tables.projects import Event, Project
from treecreeper.annotator.store.tables.releases import Release, Removal
from treecreeper.annotator.store.tables.settled import SettledForm
from treecreeper.annotator.store.tables.trees import (
    GOLD,
    MODEL,
    UPSTREAM,
    Annotation,
    Assignment,
    Revision,
    Ruling,
    State,
    StoredProbabilities,
    user_layer,
)
from treecreeper.annotator.store.tables.tweets import SCRAMBLED_ABOVE, SPLITS, Batch, SourceFile, Status, Tie, Tweet
from treecreeper.annotator.store.tables.work import Activity, WorkItem, WorkList

__all__ = [
    "GOLD",
    "MODEL",
    "SCRAMBLED_ABOVE",
    "SPLITS",
    "UPSTREAM",
    "Activity",
    "Annotation",
    "ApiToken",
    "Assignment",
    "Backup",
    "Base",
    "Batch",
    "Comment",
    "Event",
    "Job",
    "Link",
    "Member",
    "ModelVersion",
    "Project",
    "Release",
    "Removal",
    "Revision",
    "Rewrite",
    "RewriteItem",
    "Ruling",
    "SettledForm",
    "SourceFile",
    "State",
    "Status",
    "StoredProbabilities",
    "Suspect",
    "Thread",
    "Tie",
    "Tweet",
    "User",
    "WorkItem",
    "WorkList",
    "new_key",
    "now",
    "user_layer",
]
