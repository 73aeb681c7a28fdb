"""The API's calls about whole projects. Those about one tree are in `tree_calls`."""

from typing import Annotated

from flask import Blueprint, Response, current_app
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor.presentation import Data
from treecreeper.annotator.imports import hiding, importing, taking_back
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.releases import releases
from treecreeper.annotator.reports import agreement_report, performance, report_formats
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Job, Release
from treecreeper.annotator.team import tweet_list
from treecreeper.annotator.treebank import projects
from treecreeper.annotator.workers import bulk_changes
from treecreeper.app.api import openapi
from treecreeper.app.api.openapi import FORM, JSON, QUERY, gives, takes
from treecreeper.app.guard import API, PROJECT, Who, actor, allow, db, signed_in
from treecreeper.app.pages import parsing
from treecreeper.app.pages.search import Search
from treecreeper.app.pages.transfer import exports, imports
from treecreeper.app.pages.transfer import releases as release_pages
from treecreeper.settings import Settings
from treecreeper.ud import conllu

blueprint = Blueprint("api", __name__, url_prefix=API)
_JOBS_LISTED = 100


class Texts(Settings):
    texts: Annotated[list[parsing.PostText], Field(max_length=1000)]


@blueprint.get("/openapi.json")
@allow(Who.ANYONE)
def description() -> Data:
    """This description."""
    return openapi.describe(current_app)


@blueprint.post("/parse")
@allow(Who.SIGNED_IN)
@takes(JSON, Texts)
def parse(given: Texts) -> Data:
    """Parse posts with the bundled English model.

    Gives a CoNLL-U block for each text that is not blank. Its `sent_id` is the text's place, from 1.
    """
    return {"trees": [conllu.write(tree) for tree in parsing.parse(given.texts)]}


@blueprint.get("/projects")
@allow(Who.SIGNED_IN)
def list_projects() -> Data:
    """Your projects."""
    found = projects.projects_of(db, signed_in())
    return {"projects": [{"id": p.id, "name": p.name, "language": p.language, "scheme": p.scheme.name} for p in found]}


@blueprint.post(f"{PROJECT}/imports")
@allow(Right.MANAGE, uploads=True)
@takes(FORM, ImportOptions)
def preview_import(given: ImportOptions) -> Data:
    """Preview an import of `files` or of `pasted` text.

    Nothing shows in the project until the batch is confirmed. A later preview replaces this one.
    """
    batch = importing.preview(db, actor, imports.given_sources(), given)
    report = importing.report_of(batch)
    lookalikes = {tweet.id: words for tweet, words in hiding.doubtful(db, report)}
    return {"batch": batch.id, **report.model_dump(), "lookalikes": lookalikes}


@blueprint.post(f"{PROJECT}/imports/<int:batch_id>")
@allow(Right.MANAGE)
def confirm_import(batch_id: int) -> Data:
    """Carry out a previewed import, and start pre-annotation."""
    importing.preannotate_new(db, actor.project, report := importing.publish(db, actor, batch_id))
    return report.model_dump()


@blueprint.get(f"{PROJECT}/imports/<int:batch_id>/take-back")
@allow(Right.MANAGE)
def preview_take_back(batch_id: int) -> Data:
    """What taking an import back would delete."""
    plan = taking_back.plan(db, actor, batch_id)
    return {"obstacle": plan.obstacle, "tweets": plan.tweets, "trees": plan.trees, "kept": plan.kept}


@blueprint.post(f"{PROJECT}/imports/<int:batch_id>/take-back")
@allow(Right.MANAGE)
def take_back(batch_id: int) -> Data:
    """Start a job that takes an import back."""
    taking_back.plan(db, actor, batch_id).require_possible()
    return _job(bulk_changes.submit(db, actor, bulk_changes.TakingBack(batch=batch_id)))


@blueprint.get(f"{PROJECT}/tweets")
@allow(Right.BROWSE)
@takes(QUERY, tweet_list.Filter)
def list_tweets(given: tweet_list.Filter) -> Data:
    """Fifty tweets, with the state of each tree that you may see.

    For the next fifty, pass `next` as `after`, or with `order=recent` as `start`.
    """
    page = tweet_list.page(db, actor, given)
    rows = [
        {
            "id": t.id,
            "sentId": page.sent_ids[t.id],
            "text": t.text,
            "split": t.split,
            "status": t.status,
            "trees": {a.layer: a.state for a in trees},
        }
        for t, trees in page.rows
    ]
    if not (page.has_later and rows):
        return {"tweets": rows, "next": None}
    return {"tweets": rows, "next": given.start + len(rows) if given.order == "recent" else page.rows[-1][0].position}


@blueprint.get(f"{PROJECT}/trees")
@allow(Right.OVERSEE)
@takes(QUERY, exports.ExportRequest)
@gives("text/plain")
def export_trees(given: exports.ExportRequest) -> Response:
    """A layer's trees as CoNLL-U."""
    return exports.as_one_file(given.in_form())


@blueprint.get(f"{PROJECT}/search")
@allow(Right.BROWSE)
@takes(QUERY, Search)
def search(given: Search) -> Data:
    """Count the matches of a pattern or of plain words, and give twenty trees from `start`."""
    results, _ = given.run()
    return {
        "trees": results.trees,
        "matches": results.matches,
        "hints": results.hints,
        "groups": [{"values": group, "matches": count} for group, count in results.groups.most_common()],
        "hits": [
            {"tweet": hit.key.tweet, "words": [word.form for word in hit.tree.words], "matches": hit.matches}
            for hit in results.hits
        ],
    }


@blueprint.get(f"{PROJECT}/agreement")
@allow(Right.OVERSEE)
@takes(QUERY, agreement_report.Scope)
def agreement(given: agreement_report.Scope) -> Data:
    """The agreement report."""
    report = agreement_report.project_report(db, actor.project, given)
    return report_formats.as_json(report, performance.performances(db, actor.project, given))


def _job(job: Job) -> Data:
    fields = {name: getattr(job, name) for name in ("id", "kind", "state", "stage", "done", "total")}
    return fields | {"message": job.message if actor.may_read_outcome(job) else "", "points": len(job.curve)}


@blueprint.get(f"{PROJECT}/jobs")
@allow(Right.BROWSE)
def list_jobs() -> Data:
    """The latest jobs."""
    return {"jobs": [_job(each) for each in jobs.recent(db, actor.project, _JOBS_LISTED)]}


@blueprint.get(f"{PROJECT}/jobs/<int:job_id>")
@allow(Right.BROWSE)
def job(job_id: int) -> Data:
    """How far a job is."""
    return _job(jobs.get_job(db, actor.project, job_id))


@blueprint.post(f"{PROJECT}/jobs/<int:job_id>/cancel")
@allow(Right.MANAGE)
def cancel_job(job_id: int) -> Data:
    """Cancel a job."""
    jobs.cancel(db, found := jobs.get_job(db, actor.project, job_id))
    return _job(found)


def _release(release: Release) -> Data:
    return {name: getattr(release, name) for name in ("id", "version", "state", "trees", "checksum", "job_id")}


@blueprint.get(f"{PROJECT}/releases")
@allow(Right.MANAGE)
def list_releases() -> Data:
    """The releases, newest first."""
    return {"releases": [_release(each) for each in releases.listed(db, actor.project)]}


@blueprint.post(f"{PROJECT}/releases")
@allow(Right.MANAGE)
@takes(JSON, releases.ReleaseOptions)
def make_release(given: releases.ReleaseOptions) -> Data:
    """Start a job that builds a release."""
    return _release(releases.submit(db, actor, given))


@blueprint.get(f"{PROJECT}/releases/<int:release_id>")
@allow(Right.MANAGE)
def release(release_id: int) -> Data:
    """A release, with what the gate found."""
    found = releases.get_release(db, actor.project, id=release_id)
    keys = "tweet", "kind", "message"
    return _release(found) | {"findings": [dict(zip(keys, each, strict=True)) for each in found.findings]}


@blueprint.get(f"{PROJECT}/releases/<int:release_id>/zip")
@allow(Right.MANAGE)
@gives("application/zip")
def download_release(release_id: int) -> Response:
    """A finished release's files."""
    return release_pages.archive(release_id)
