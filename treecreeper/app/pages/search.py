"""The search page: highlighted trees, groups, the relation table and the lexicon."""

from collections import Counter
from typing import Annotated

from flask import Blueprint, Response, render_template
from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.treebank import corpus, sent_ids
from treecreeper.annotator.treebank.corpus import Entry
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import download_text, query
from treecreeper.app.selections import PagedTrees, choices
from treecreeper.errors import UserError
from treecreeper.ud.patterns.attribute_names import qualified, with_attributes
from treecreeper.ud.patterns.grammar import quote
from treecreeper.ud.patterns.queries import Keys, narrowed, parse_query, read_keys
from treecreeper.ud.patterns.search import Group, Results
from treecreeper.ud.patterns.syntax import LONGEST_PATTERN
from treecreeper.ud.tree import BLANK

blueprint = Blueprint("search", __name__, url_prefix=f"{PROJECT}/search")
_GROUPS_SHOWN = 200
_WIDEST_TABLE = 24


class Search(PagedTrees):
    q: Annotated[str, Field(max_length=LONGEST_PATTERN)] = ""
    # Such as "X.upos, Y.lemma".
    group: Annotated[str, Field(max_length=200)] = ""

    @property
    def pattern(self) -> str:
        return with_attributes(self.q, actor.project.scheme.attributes)

    def run(self) -> tuple[Results[Entry], Keys]:
        selection, request = self.selection(), parse_query(self.pattern)
        keys = read_keys(qualified(self.group, actor.project.scheme.attributes), request)
        return corpus.search_layer(db, actor, selection, request, keys, self.shown), keys


def _axes(groups: Counter[Group]) -> list[list[str | None]] | None:
    """The rows and columns of a table, where two features have few enough values for one."""
    if not groups or len(next(iter(groups))) != 2:
        return None
    totals = [Counter[str | None](), Counter[str | None]()]
    for group, count in groups.items():
        for total, value in zip(totals, group, strict=True):
            total[value] += count
    return (
        [[value for value, _ in total.most_common()] for total in totals]
        if max(map(len, totals)) <= _WIDEST_TABLE
        else None
    )


@blueprint.get("")
@allow(Right.BROWSE)
def page() -> tuple[str, int]:
    given = query(Search)
    shown = choices(given.selection()) | {"given": given, "quote": quote, "results": None, "problem": None}
    shown["named"] = sent_ids.named(db, actor, given.q)
    if given.q.strip():
        try:
            results, keys = given.run()
        except UserError as error:
            return render_template("search.html", **shown | {"problem": str(error)}), 400
        shown |= {
            "results": results,
            "fields": list(keys),
            "axes": _axes(results.groups),
            "groups": results.groups.most_common(_GROUPS_SHOWN),
            "narrowed": lambda group: narrowed(given.pattern, keys, group),
        }
    return render_template("search.html", **shown), 200


@blueprint.get("/groups.csv")
@allow(Right.BROWSE)
def download_groups() -> Response:
    """All the groups of a search, such as the lexicon or a relation's table."""
    results, keys = query(Search).run()
    if not keys:
        raise UserError("Fill in “Group by” to get a table.")
    rows = ([*(value or BLANK for value in group), count] for group, count in results.groups.most_common())
    return download_text(csv_table([*keys, "matches"], rows), "groups.csv", "text/csv")
