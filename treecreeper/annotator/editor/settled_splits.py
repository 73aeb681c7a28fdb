"""Splits that gold has settled since a tweet was begun. They are offered, as a begun tree is never changed unasked."""

from itertools import accumulate
from typing import Any

from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import MODEL
from treecreeper.annotator.treebank import settled
from treecreeper.parser.suggestions.settling import settled_tokens
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import Tree


def offers(space: Workspace, tree: Tree) -> list[dict[str, Any]]:
    """For each token that gold has in parts: its anchor and form, the parts, and the `split` that makes them."""
    is_begun = any(layer != MODEL for layer in space.annotations)
    if not is_begun or not space.has_model_help or space.tweet.given or len(space.rivals) > 1:
        return []
    whole = [token for token in tree.tokens() if token.first == token.last]
    precedents = settled.precedents(space.db, space.tweet, [token.cells.form for token in whole])
    found = []
    for token in (token for token in whole if token.cells.form in precedents):
        form = token.cells.form
        tokens = settled_tokens(precedents[form], ((form,),))
        parts = [word for own, *words in tokens for word in words or [own]]
        cuts = list(accumulate(map(len, parts[:-1])))
        # The words of a multiword token need not spell it, and then no split makes them.
        if cuts and "".join(parts) == form and set(cuts) <= set(cut_points(form)):
            change = {"type": "split", "word": (token.start, token.end, 0), "cuts": cuts, "multiword": len(tokens) == 1}
            found.append({"form": form, "parts": parts, "change": change})
    return found
