"""All that the editor shows of one tree, as plain data. What the actor may not see is left out here."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import GOLD, MODEL, State
from treecreeper.annotator.team import discussion, people
from treecreeper.annotator.treebank import disputes, layers, tweets
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.parser.suggestions.guidance import Choice, Guide
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import UNFINISHED, is_fixable
from treecreeper.ud.editing.changes import WORD_COLUMNS, Cell, changed_cells, describe
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import BLANK, Tree, Word

Data = dict[str, Any]
CHOICES_SHOWN = 9
_DOUBTFUL_ABOVE = 0.3


def _cells(word: Word) -> Data:
    return {column: getattr(word, column) for column in WORD_COLUMNS}


def drawable(tree: Tree) -> Data:
    """What it takes to draw a tree."""
    found, tops = kinds(tree), tree.sentence_roots()
    rows = zip(tree.words, tree.anchors(), found, non_syntactic(tree, found), tops, strict=True)
    return {
        "words": [
            _cells(word) | {"anchor": anchor, "kind": kind, "outside": outside, "sentence": top}
            for word, anchor, kind, outside, top in rows
        ],
        "multiwords": [{"first": token.first, "last": token.last, **_cells(token.cells)} for token in tree.multiwords],
        "emptyNodes": [{"id": name, **_cells(node)} for name, node in nodes(tree) if "." in name],
        "enhanced": [[name, *arc] for name, node in nodes(tree) for arc in enhanced_arcs(node)],
    }


def _help(guide: Guide, words: list[Data]) -> list[Choice]:
    """Add each word's alternatives, and give the likeliest corrections of the whole tweet."""
    doubt, suggestions = guide.probabilities, []
    ranked = guide.choices(CHOICES_SHOWN + 1), np.argsort(-doubt.tags).tolist(), guide.ranked_relations()
    for number, (word, data, choices, tags, relations) in enumerate(
        zip(guide.tree.words, words, *ranked, strict=True), 1
    ):
        others = [
            choice
            for choice in choices
            if (choice.head, choice.deprel, choice.upos) != (word.head, word.deprel, word.upos)
        ]
        settled = [c for c in GUIDED_COLUMNS if number not in guide.free[c] and getattr(word, c) not in (None, BLANK)]
        data["choices"] = others[:CHOICES_SHOWN]
        data["doubtful"] = "head" not in settled and sum(choice.probability for choice in others) > _DOUBTFUL_ABOVE
        data["likelyTags"] = [doubt.tag_names[i] for i in tags]
        data["likelyRelations"] = relations
        # What a person has set is not questioned.
        suggestions += [
            each
            for each in data["choices"]
            if not settled or all(getattr(each, c) == getattr(word, c) for c in settled)
        ]
    suggestions.sort(key=lambda choice: -choice.probability)
    return suggestions[:CHOICES_SHOWN]


def _news(space: Workspace, draft: Draft) -> set[Cell]:
    """The cells that annotators have changed since the gold tree was finished."""
    found = set()
    if space.annotation and space.annotation.state == State.SUBMITTED:
        for annotation, tree in space.rivals:
            if annotation.revision != annotation.reviewed_revision:
                seen = annotation.reviewed_revision
                old = Draft.of(layers.revision(space.db, annotation, seen)).tree if seen else draft.tree
                found |= changed_cells(old, tree) & changed_cells(draft.tree, tree)
    return found


def _disputes(space: Workspace, draft: Draft) -> list[Data]:
    """Token disputes first. Each option lists the annotators who hold it, by their place among the rivals."""
    tree, rivals, news = draft.tree, space.rival_trees, {cell.word for cell in _news(space, draft)}
    found: list[Data] = []
    for dispute in disputes.token_disputes([*rivals, tree] if len(rivals) == 1 and news else rivals):
        current, readings = disputes.reading(tree, dispute.start, dispute.end), dispute.readings[: len(rivals)]
        options = [
            {"forms": each, "rivals": [i for i, r in enumerate(readings) if r == each], "current": each == current}
            for each in dict.fromkeys(readings)
        ]
        is_open = dispute.cell in draft.unlocked or any(dispute.start <= anchor.start < dispute.end for anchor in news)
        found.append({"start": dispute.start, "end": dispute.end, "open": is_open, "options": options})
    rows = zip(tree.words, tree.anchors(), disputes.opinions_by_word(tree, rivals), strict=True)
    for number, (word, anchor, row) in enumerate(rows, 1):
        held = [opinion for opinion in dict.fromkeys(row) if opinion]
        if len(held) > 1 or (held and anchor in news):
            options = [
                {
                    **opinion._asdict(),
                    "rivals": [i for i, other in enumerate(row) if other == opinion],
                    "current": all(getattr(word, column) == value for column, value in opinion._asdict().items()),
                }
                for opinion in held
            ]
            earlier = [asdict(each) for each in adjudication.precedents(space.db, space.tweet, tree, number)]
            is_open = Cell(anchor, "head") in draft.unlocked or anchor in news
            found.append({"word": number, "open": is_open, "options": options, "precedents": earlier})
    return found


def _feedback(space: Workspace, tree: Tree) -> Data | None:
    annotation, gold = space.annotation, space.annotations.get(GOLD)
    if not (space.tweet.practice and gold and annotation and annotation.user_id and annotation.submitted_at):
        return None
    right = conllu.read_tree(gold.conllu)
    return {
        "scores": score([right], [tree]).percentages(),
        "differences": describe(tree, right),
        "gold": drawable(right),
    }


def _flags(space: Workspace, draft: Draft) -> list[Data]:
    return [
        flag.as_data()
        | {
            "fixable": is_fixable(draft.tree, flag),
            "waivable": flag.rule not in UNFINISHED,
            "waived": draft.waiver(flag),
        }
        for flag in checking.flags_of(space.project, draft.tree)
    ]


def _threads(space: Workspace) -> list[Data]:
    return [
        {
            "id": thread.id,
            "word": thread.word,
            "needsRuling": thread.needs_ruling,
            "resolved": thread.resolved,
            "comments": [
                {"author": c.author.name, "at": f"{c.created_at.isoformat()}Z", "body": c.body} for c in thread.comments
            ],
        }
        for thread in discussion.threads(space.db, space.actor, space.tweet)
    ]


def _layers(space: Workspace, names: dict[int, str]) -> list[Data]:
    actor = space.actor
    editable = [layer for layer in (actor.own_layer, GOLD) if actor.may_edit(layer)]
    shown = [layer for layer in space.annotations if actor.may_see(space.tweet, layer, practised=space.practised)]
    return [
        {
            "layer": layer,
            "title": names.get(layers.owner_id(layer) or 0, layer)
            if layer != actor.own_layer or layer == GOLD
            else "mine",
            "state": space.annotations[layer].state if layer in space.annotations and layer != MODEL else None,
        }
        for layer in dict.fromkeys([*editable, *shown])
    ]


def present(space: Workspace) -> Data:
    db, actor, tweet, annotation, draft = space.db, space.actor, space.tweet, space.annotation, space.draft()
    tree, editable = draft.tree, actor.may_edit(space.layer)
    names = people.names(db, space.project) if actor.may(Right.OVERSEE) else {}
    data = drawable(tree)
    first = Draft.of(layers.revision(db, annotation, 1)).tree if annotation and annotation.revision > 1 else tree
    changed = changed_cells(first, tree) if first is not tree else set()
    for word in data["words"]:
        word["pieces"] = [word["form"][a:b] for a, b in pairwise([0, *cut_points(word["form"]), len(word["form"])])]
        word["changed"] = [column for column in WORD_COLUMNS if (word["anchor"], column) in changed]
        word["free"] = [column for column in GUIDED_COLUMNS if (word["anchor"], column) in draft.unlocked]
    guide = space.guide(draft) if editable or space.layer == MODEL else None
    context, lead, block = tweets.context_of(db, space.project, tweet), actor.may(Right.MANAGE), conllu.write(tree)
    return data | {
        "tweet": {
            "id": tweet.id,
            "text": tweet.text,
            "split": tweet.split,
            "status": tweet.status,
            "practice": tweet.practice,
            "unaided": tweet.from_scratch,
            "imported": lead and tweet.given is not None,
            "sourceId": tweet.source_id if lead else None,
            "context": [{"kind": kind, "text": text} for kind, text in context],
        },
        "layer": space.layer,
        "layers": _layers(space, names),
        "editable": editable,
        "state": annotation.state if annotation else None,
        "note": annotation.note if annotation else "",
        "revision": annotation.revision if annotation else 0,
        "start": "" if annotation else space.start_digest,
        "canUndo": bool(space.revision and space.revision.undo_to),
        "canRedo": bool(space.revision and space.revision.redo_to),
        "conllu": block if lead else disputes.word_lines(block),
        "flags": _flags(space, draft),
        "guided": bool(guide),
        "suggestions": _help(guide, data["words"]) if guide else [],
        "rivals": [
            {"id": each.id, "revision": each.revision, "name": names.get(each.user_id or 0)} for each, _ in space.rivals
        ],
        "disputes": _disputes(space, draft) if space.rivals else [],
        "feedback": _feedback(space, tree),
        "threads": _threads(space),
    }


def history(space: Workspace) -> list[Data]:
    """Newest first: who changed which words, and when."""
    rows = layers.revisions(space.db, space.annotation) if space.annotation else []
    trees, names = [conllu.read_tree(row.conllu) for row in rows], layers.author_names(space.db, rows)
    return [
        {
            "number": row.number,
            "action": row.action,
            "author": names.get(row.author_id or 0, "the model" if space.layer == MODEL else "the server"),
            "at": f"{row.created_at.isoformat()}Z",
            "changes": describe(trees[index - 1], trees[index]) if index else [],
        }
        for index, row in reversed(list(enumerate(rows)))
    ]
