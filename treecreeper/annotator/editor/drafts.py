"""Carries out one change on a draft: what the person asked for is locked, and the model mends the rest."""

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.sources.posts import MOST_WORDS
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.treebank import disputes
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import UNFINISHED, apply_fix
from treecreeper.ud.editing import edits, token_edits
from treecreeper.ud.editing.changes import Cell, changed_cells
from treecreeper.ud.kinds import kinds, non_syntactic, set_syntactic
from treecreeper.ud.text import is_storable
from treecreeper.ud.tree import BLANK, Anchor, Tree, Word


class Correction:
    def __init__(self, space: Workspace, draft: Draft, *, decode: bool) -> None:
        self.space, self.draft, self.decode = space, draft, decode
        self.before = draft.tree.copy()

    @property
    def tree(self) -> Tree:
        return self.draft.tree

    def number(self, anchor: Anchor | None) -> int:
        if anchor is None:
            return 0
        if anchor not in (anchors := self.tree.anchors()):
            raise ConflictError("That word has been split or merged since you saw it.")
        return anchors.index(anchor) + 1

    def apply(self, change: ops.Change) -> None:
        match change:
            case ops.SetWord():
                self._set_word(change)
            case ops.SetNode():
                node = self._node(self.number(change.word), change.index)
                for column, value in change.cells.items():
                    if column == "deprel" or (not change.index and column not in ("misc", "feats")):
                        raise UserError(f"{column.upper()} cannot be set on this line.")
                    edits.set_cell(self.tree, node, column, value)
            case ops.EmptyNode(type="add_empty_node"):
                edits.add_empty_node(self.tree, self.number(change.word))
            case ops.EmptyNode():
                self._node(self.number(change.word), change.index or -1)
                edits.remove_empty_node(self.tree, self.number(change.word), change.index)
            case ops.AtWord(type="start_sentence"):
                edits.start_sentence(self.tree, self.number(change.word), self.space.scheme.root_relation)
                self._lock({cell for cell in changed_cells(self.before, self.tree) if self._is_root(cell.word)})
            case ops.AtWord(type="join_sentence"):
                edits.join_sentence(self.tree, self.number(change.word))
                self._lock(changed_cells(self.before, self.tree))
            case ops.Split() | ops.AtWord() | ops.AdoptTokens():
                self._retokenize(change)
                self._suggest_for_new_words()
            case ops.Fix():
                self._fix(self.number(change.word), change.rule)
            case ops.Waive(reason=None):
                self.draft.waivers.pop((change.word, change.rule), None)
            case ops.Waive():
                if change.rule in UNFINISHED:
                    raise UserError("A missing head, relation or tag cannot be waived.")
                self.number(change.word)
                self.draft.waivers[change.word, change.rule] = clean_note(change.reason or "", "The reason")
            case ops.Classify():
                self._classify(self.number(change.word), syntactic=change.syntactic)
            case ops.Replace():
                self._replace(change.conllu)
            case _:
                if not (guide := self.space.guide(self.draft)):
                    raise UserError("No model has suggestions for this tweet, so there is nothing to fill in from.")
                self._open_blanks()
                guide.decode()
        # Imported trees may disagree with their own `# text`, so what the tokens spelled before counts too.
        if self.tree.spelling().split() not in (self.before.spelling().split(), self.space.tweet.text.split()):
            raise UserError("That would change the tweet's text or its spacing. Only the lead can correct the text.")
        if len(self.tree.words) > max(MOST_WORDS, len(self.before.words)):
            raise UserError(f"A tree can have {MOST_WORDS:,} words at most.")

    def _fix(self, number: int, rule: str) -> None:
        flags = checking.flags_of(self.space.project, self.tree)
        if not (flag := next((flag for flag in flags if (flag.word, flag.rule) == (number, rule)), None)):
            raise UserError("That flag is gone, so there is nothing to fix.")
        apply_fix(self.tree, flag)
        self._lock(changed_cells(self.before, self.tree))

    def _classify(self, number: int, *, syntactic: bool) -> None:
        """The choice is written only where the context would give the other class."""
        word = self.tree.words[number - 1]
        set_syntactic(word, None)
        if non_syntactic(self.tree, kinds(self.tree))[number - 1] == syntactic:
            set_syntactic(word, syntactic)

    def _is_root(self, anchor: Anchor) -> bool:
        return self.tree.words[self.number(anchor) - 1].head == 0

    def _lock(self, cells: set[Cell]) -> None:
        self.draft.unlocked -= cells

    def _open_blanks(self) -> None:
        """What the model fills in stays open to it."""
        for anchor, word in zip(self.tree.anchors(), self.tree.words, strict=True):
            self.draft.unlocked |= {Cell(anchor, c) for c in GUIDED_COLUMNS if getattr(word, c) in (None, BLANK)}

    def _node(self, number: int, index: int) -> Word:
        group = self.tree.empty_nodes.get(number, [])
        if 0 < index <= len(group):
            return group[index - 1]
        if not index and (token := token_edits.multiword_at(self.tree, number)):
            return token.cells
        raise ConflictError("That line is no longer in the tree.")

    def _set_word(self, change: ops.SetWord) -> None:
        number, cells = self.number(change.word), dict(change.cells)
        word = self.tree.words[number - 1]
        deprel = edits.clean_cell("deprel", cells.pop("deprel")) if "deprel" in cells else None
        self._lock({Cell(change.word, column) for column in change.cells})
        if "upos" in cells:
            edits.set_cell(self.tree, word, "upos", cells.pop("upos"))
        if change.head is not None:
            self._move(change.word, 0 if change.head == "root" else self.number(change.head), deprel)
        elif deprel is not None:
            edits.write_arc(self.tree, number, word.head, deprel)
            # Whoever labels an arc has accepted it.
            self._lock({Cell(change.word, "head")} if word.head is not None else set())
        for column, value in cells.items():
            edits.set_cell(self.tree, word, column, value)

    def _move(self, anchor: Anchor, head: int, deprel: str | None) -> None:
        number = self.number(anchor)
        word, root_relation = self.tree.words[number - 1], self.space.scheme.root_relation
        moved = head != word.head
        self._lock({Cell(anchor, "head")})
        guide = self.space.guide(self.draft)
        if deprel is None:
            if guide and moved and head != number:
                deprel = guide.best_labels(number, head)[0]
                self.draft.unlocked.add(Cell(anchor, "deprel"))
            else:
                deprel = root_relation if head == 0 else BLANK if word.deprel == root_relation else word.deprel
        if guide and self.decode and moved and number in (path := [*self.tree.ancestors(head)]):
            # The arcs on the cycle that no person has set give way.
            for above in path[: path.index(number)]:
                if above in guide.free["head"]:
                    edits.write_arc(self.tree, above, None, self.tree.words[above - 1].deprel)
        edits.attach(self.tree, number, head, deprel)
        if guide and self.decode and moved:
            self._open_blanks()
            if fresh := self.space.guide(self.draft):
                fresh.decode()

    def _retokenize(self, change: ops.Split | ops.AtWord | ops.AdoptTokens) -> None:
        tree = self.tree
        if isinstance(change, ops.AdoptTokens):
            source = next((rival for each, rival in self.space.rivals if each.id == change.annotation), None)
            if not source:
                raise ConflictError("That annotation is no longer submitted.")
            if disputes.reading(source, change.start, change.end) != disputes.reading(tree, change.start, change.end):
                token_edits.adopt_tokens(tree, source, change.start, change.end)
            self._lock({Cell(Anchor(change.start, change.end, 0), disputes.TOKENS)})
            return
        number = self.number(change.word)
        if isinstance(change, ops.Split):
            token_edits.split(tree, number, change.cuts)
            if change.multiword:
                token_edits.make_multiword(tree, number, number + len(set(change.cuts)))
        elif change.type == "merge":
            token_edits.merge(tree, number, number + 1)
        elif change.type == "multiword":
            token_edits.make_multiword(tree, number, number + 1)
        else:
            token_edits.dissolve_multiword(tree, number)

    def _suggest_for_new_words(self) -> None:
        """A new word is as open as the words that it came from."""
        old, anchors, unlocked = self.before.anchors(), self.tree.anchors(), self.draft.unlocked
        if len(old) == len(anchors):
            sources = {new: [was] for new, was in zip(anchors, old, strict=True) if new != was}
        else:
            same = set(zip(old, (word.form for word in self.before.words), strict=True))
            fresh = [a for a, word in zip(anchors, self.tree.words, strict=True) if (a, word.form) not in same]
            sources = {new: [was for was in old if was.start < new.end and new.start < was.end] for new in fresh}
        inherited = {
            Cell(new, column)
            for new, was in sources.items()
            for column in GUIDED_COLUMNS
            if all(Cell(each, column) in unlocked for each in was)
        }
        kept = set(anchors) - set(sources)
        self.draft.unlocked = {
            cell for cell in unlocked if cell.word in kept or cell.column == disputes.TOKENS
        } | inherited
        self._open_blanks()
        adjudicating = len(self.space.rivals) > 1
        if adjudicating:
            self.draft.unlocked |= {
                c for c in disputes.disputed_cells(self.tree, self.space.rival_trees) if c.word in sources
            }
        elif reading := self.space.model_reading(self.tree):
            for anchor, word, guess in zip(anchors, self.tree.words, reading[0].words, strict=True):
                if anchor in sources and Cell(anchor, "upos") in self.draft.unlocked:
                    for column in self.space.scheme.columns:
                        setattr(word, column, getattr(guess, column))
        # Without decoding again, only the new words are the model's to place.
        scope = self.draft if self.decode else Draft(self.tree, {c for c in self.draft.unlocked if c.word in sources})
        if guide := self.space.guide(scope):
            guide.decode(relabel_all=not adjudicating)

    def _replace(self, text: str) -> None:
        if not is_storable(text):
            raise UserError("The text holds a character that cannot be stored.")
        tree = conllu.read_tree(text.replace("\r\n", "\n"))
        # Comments can hold source ids, so only leads see and edit them.
        if not self.space.actor.may(Right.MANAGE):
            tree.comments = self.before.comments
        elif tree.comment("text") != self.before.comment("text"):
            raise UserError("To change `# text`, use “Correct the text”, so that every layer follows.")
        self.draft.tree = tree
        self._lock(changed_cells(self.before, tree))
