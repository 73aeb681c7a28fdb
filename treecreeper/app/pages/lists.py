"""Work lists: making one of what a page shows, and saving, assigning and downloading it."""

from typing import Literal

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue

from treecreeper.annotator.auth.access import Right, Role
from treecreeper.annotator.reports import list_contents, list_sources
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.team import people, tweet_list, work_lists
from treecreeper.annotator.team.work_lists import Found
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import Paging, done, download_text, form, query
from treecreeper.app.pages.agreement import MatrixCell
from treecreeper.app.pages.conventions import Sweep
from treecreeper.app.pages.search import Search
from treecreeper.settings import Settings
from treecreeper.ud.patterns.queries import parse_query

blueprint = Blueprint("lists", __name__, url_prefix=f"{PROJECT}/lists")
_PAGE = 50


class NewList(Settings):
    """The address has the query of the page that the list is made of."""

    source: Literal["search", "sweep", "review", "confusion", "tweets"]
    then: Literal["work", "show"] = "show"

    def find(self) -> Found:
        match self.source:
            case "search":
                search = query(Search)
                return list_sources.search(db, actor, search.selection(), parse_query(search.pattern))
            case "sweep":
                sweep = query(Sweep)
                validator = sweep.validator is not False
                return list_sources.sweep(db, actor, sweep.selection(), sweep.rule, validator=validator)
            case "review":
                return list_sources.review(db, actor)
            case "confusion":
                cell = query(MatrixCell)
                return list_sources.confusion(db, actor, query(Scope), cell.aspect, (cell.one, cell.other))
            case "tweets":
                return tweet_list.as_list(db, actor, query(tweet_list.Filter))


class Saving(Settings):
    name: str = ""
    # Only those who may assign send it. 0 is nobody.
    assignee: Number | None = None


@blueprint.get("")
@allow(Right.BROWSE)
def index() -> str:
    names = people.names(db, actor.project)
    return render_template("lists.html", standings=work_lists.standings(db, actor), names=names)


@blueprint.post("")
@allow(Right.BROWSE)
def create() -> ResponseReturnValue:
    given = form(NewList)
    work = work_lists.create(db, actor, given.find())
    if given.then == "work" and (item := work_lists.first_to_do(db, actor, work)):
        return done(None, "tweets.editor", tweet_id=item.tweet_id, layer=item.layer, list=work.id)
    return done(None, ".page", list_id=work.id)


@blueprint.get("/<int:list_id>")
@allow(Right.BROWSE)
def page(list_id: int) -> str:
    work, start = work_lists.get(db, actor, list_id), query(Paging).start
    items = work_lists.items(db, actor, work, start, _PAGE)
    takers = [each.user for each in people.members(db, actor.project) if each.active and each.role != Role.VIEWER]
    return render_template(
        "list.html",
        work=work,
        standing=work_lists.standing(db, actor, work),
        entries=list(list_contents.entries(db, actor, items)),
        start=start,
        may_change=work_lists.may_change(actor, work),
        takers=takers,
        names=people.names(db, actor.project),
    )


@blueprint.post("/<int:list_id>")
@allow(Right.BROWSE)
def save(list_id: int) -> ResponseReturnValue:
    work, given = work_lists.get(db, actor, list_id), form(Saving)
    if given.assignee is not None:
        work_lists.assign(db, actor, work, given.assignee or None)
    work_lists.save(db, actor, work, given.name)
    return done("The list is saved.", ".page", list_id=list_id)


@blueprint.post("/<int:list_id>/delete")
@allow(Right.BROWSE)
def remove(list_id: int) -> ResponseReturnValue:
    work_lists.remove(db, actor, work_lists.get(db, actor, list_id))
    return done("The list is deleted. Its trees are as they were.", ".index")


@blueprint.get("/<int:list_id>/list.conllu")
@allow(Right.BROWSE)
def download_conllu(list_id: int) -> Response:
    trees = list_contents.as_conllu(db, actor, work_lists.get(db, actor, list_id))
    return download_text(trees, f"list-{list_id}.conllu")


@blueprint.get("/<int:list_id>/list.csv")
@allow(Right.BROWSE)
def download_csv(list_id: int) -> Response:
    table = list_contents.as_csv(db, actor, work_lists.get(db, actor, list_id))
    return download_text(table, f"list-{list_id}.csv", "text/csv")
