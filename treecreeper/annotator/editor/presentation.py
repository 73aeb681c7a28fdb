"""All that the editor shows of one tree, as plain data. What the actor may not see is left out here."""

from itertools import pairwise
from typing import Any

import numpy as np

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import adjudication, settled_splits
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Revision, State
from treecreeper.annotator.team import discussion, people
from treecreeper.annotator.treebank import disputes, layers, sent_ids, tweets
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.parser.suggestions.guidance import Choice, Guide
from treecreeper.parser.suggestions.offers import Offers, likeliest_corrections
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import UNFINISHED, is_fixable
from treecreeper.ud.conventions.inventory import foreign_features
from treecreeper.ud.drawing import drawable
from treecreeper.ud.editing.changes import WORD_COLUMNS, changed_cells, describe
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import Tree

Data = dict[str, Any]


def _help(guide: Guide, words: list[Data]) -> list[Choice]:
    """Add each word's alternatives, and give the likeliest corrections of the whole tweet."""
    offers = Offers(guide).by_word()
    tags = np.argsort(-guide.probabilities.tags).tolist()
    for data, offered, likely_tags, relations in zip(words, offers, tags, guide.ranked_relations(), strict=True):
        data["choices"], data["analyses"] = offered.choices, offered.analyses
        data["doubtful"] = "head" in offered.doubts
        data["doubtedCells"] = [column for column in offered.doubts if column != "head"]
        data["likelyTags"] = [guide.probabilities.tag_names[tag] for tag in likely_tags]
        data["likelyRelations"] = relations
    return likeliest_corrections(offers)


def _feedback(space: Workspace, tree: Tree) -> Data | None:
    annotation, gold = space.annotation, space.annotations.get(GOLD)
    if not (space.tweet.practice and gold and annotation and annotation.user_id and annotation.submitted_at):
        return None
    right = conllu.read_tree(gold.conllu)
    return {
        "scores": score([right], [tree]).percentages(),
        "differences": describe(tree, right),
        "gold": drawable(right, space.scheme.attributes),
    }


def _flags(space: Workspace, draft: Draft) -> list[Data]:
    return [
        flag.as_data()
        | {
            "fixable": is_fixable(draft.tree, flag),
            "choices": list(flag.choices),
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


def _has_lapsed(annotation: Annotation, first: Revision) -> bool:
    """Whether an edit has made a draft of a finished tree. A returned tree has a note that says why it is one."""
    was_finished = bool(annotation.submitted_at) or first.state == State.SUBMITTED
    return was_finished and annotation.state == State.DRAFT and not annotation.note


def _mark_words(words: list[Data], draft: Draft, start: Tree) -> None:
    """Add where each word can be cut, what has changed in it since the start, and what the model may still change."""
    changed = changed_cells(start, draft.tree) if start != draft.tree else set()
    for word in words:
        form, anchor = word["form"], word["anchor"]
        word["pieces"] = [form[a:b] for a, b in pairwise([0, *cut_points(form), len(form)])]
        word["changed"] = [column for column in WORD_COLUMNS if (anchor, column) in changed]
        word["free"] = [column for column in GUIDED_COLUMNS if (anchor, column) in draft.unlocked]


def _tweet(space: Workspace) -> Data:
    actor, tweet = space.actor, space.tweet
    return {
        "id": tweet.id,
        "sentId": sent_ids.of_tweet(actor, tweet),
        "text": tweet.text,
        "split": tweet.split,
        "status": tweet.status,
        "practice": tweet.practice,
        "unaided": tweet.from_scratch,
        "imported": actor.may(Right.MANAGE) and tweet.given is not None,
        "sourceId": tweet.source_id if actor.sees_sources else None,
        "context": [{"kind": kind, "text": text} for kind, text in tweets.context_of(space.db, space.project, tweet)],
    }


def present(space: Workspace, *, after_edit: bool = False) -> Data:
    """After an edit, `settledSplits` is None: they are looked up only when a tree is opened."""
    actor, annotation, draft = space.actor, space.annotation, space.draft()
    editable = actor.may_edit(space.layer)
    names = people.names(space.db, space.project) if actor.may(Right.OVERSEE) else {}
    first = layers.revision(space.db, annotation, 1) if annotation and annotation.revision > 1 else None
    data = drawable(draft.tree, space.scheme.attributes)
    _mark_words(data["words"], draft, conllu.read_tree(first.conllu) if first else draft.tree)
    for shown, word in zip(data["words"], draft.tree.words, strict=True):
        if features := foreign_features(space.scheme, space.project.language, word):
            shown["foreignFeatures"] = features
    guide = space.guide(draft) if editable or space.layer == MODEL else None
    block = conllu.write(draft.tree)
    return data | {
        "tweet": _tweet(space),
        "layer": space.layer,
        "layers": _layers(space, names),
        "editable": editable,
        "state": annotation.state if annotation else None,
        "lapsed": bool(annotation and first and _has_lapsed(annotation, first)),
        "note": annotation.note if annotation else "",
        "revision": annotation.revision if annotation else 0,
        "start": "" if annotation else space.start_digest,
        "canUndo": bool(space.revision and space.revision.undo_to),
        "canRedo": bool(space.revision and space.revision.redo_to),
        "conllu": block if actor.sees_sources else disputes.word_lines(block),
        "flags": _flags(space, draft),
        "guided": bool(guide),
        "suggestions": _help(guide, data["words"]) if guide else [],
        "settledSplits": None if after_edit else settled_splits.offers(space, draft.tree) if editable else [],
        "rivals": [
            {"id": each.id, "revision": each.revision, "name": names.get(each.user_id or 0)} for each, _ in space.rivals
        ],
        "disputes": adjudication.shown_disputes(space, draft),
        "replacedGold": adjudication.replaced_gold(space),
        "feedback": _feedback(space, draft.tree),
        "threads": _threads(space),
    }


def _waiver_changes(before: Draft, after: Draft) -> list[str]:
    forms = dict(zip(after.tree.anchors(), (word.form for word in after.tree.words), strict=True))
    known = set(before.tree.anchors())
    lines = []
    for anchor, rule in sorted(before.waivers.keys() | after.waivers.keys()):
        old, new = before.waivers.get((anchor, rule)), after.waivers.get((anchor, rule))
        if old != new and anchor in forms and anchor in known:
            lines.append(f"{forms[anchor]}: waived {rule}: {new}" if new else f"{forms[anchor]}: {rule} is not waived")
    return lines


def history(space: Workspace) -> list[Data]:
    """Newest first: who changed which words, when, and for what reason."""
    rows = layers.revisions(space.db, space.annotation) if space.annotation else []
    names = layers.author_names(space.db, rows)
    nobody = "the model" if space.layer == MODEL else "the server"
    drafts = [Draft.of(row) for row in rows]
    changes = [[], *([*describe(old.tree, new.tree), *_waiver_changes(old, new)] for old, new in pairwise(drafts))]
    entries = [
        {
            "number": row.number,
            "action": row.action,
            "author": names.get(row.author_id or 0, nobody),
            "at": f"{row.created_at.isoformat()}Z",
            "changes": changes[index],
            "note": row.note,
        }
        for index, row in enumerate(rows)
    ]
    return entries[::-1]
