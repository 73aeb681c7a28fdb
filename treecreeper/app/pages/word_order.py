"""The orders of subject, object and verb in the project and in its training data."""

from flask import Blueprint, render_template

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.reports import word_orders
from treecreeper.app.guard import PROJECT, actor, allow, db
from treecreeper.app.inputs import query, uploads
from treecreeper.app.selections import Trees, choices
from treecreeper.ud import conllu
from treecreeper.ud.analysis.word_order import ORDERS, count_orders, shares
from treecreeper.ud.text import decode_lines

blueprint = Blueprint("word_order", __name__, url_prefix=f"{PROJECT}/conventions/word-order")


@blueprint.route("", methods=["GET", "POST"])
@allow(Right.OVERSEE, uploads=True)
def page() -> str:
    """Treebanks that are posted are counted beside the project, and not kept."""
    labels, selection = actor.project.scheme.clauses, query(Trees).selection()
    columns = {
        name: count_orders(conllu.read(decode_lines(stream, name), name), labels)
        for name, stream in uploads("treebanks")
    } | word_orders.compare(db, actor.project, selection)
    series = {name: shares(counts) for name, counts in columns.items()}
    return render_template("word_order.html", **choices(selection), orders=ORDERS, columns=columns, series=series)
