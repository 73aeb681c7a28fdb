"""Carries out one change on a draft: what the person asked for is locked, and the model mends the rest."""

from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor import typed_text, typos
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.sources.posts import MOST_WORDS
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.treebank import decisions, disputes
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.suggestions.analyses import MORPHOLOGY
from treecreeper.parser.suggestions.guidance import Guide
from treecreeper.ud.attributes import Span, attribute_named
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.flags import UNFINISHED, apply_fix
from treecreeper.ud.conventions.follow_ups import follow_up
from treecreeper.ud.conventions.grammar import external_tag
from treecreeper.ud.editing import attribute_spans, edits, token_edits
from treecreeper.ud.editing.changes import Cell, changed_cells
from treecreeper.ud.kinds import kinds, non_syntactic, set_syntactic
from treecreeper.ud.line_breaks import breaks_in_text, breaks_in_tree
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

    def apply(self, change: ops.Change, *, force: bool = False) -> None:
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
            case ops.AdoptTokens(annotation=None):
                pass
            case ops.AtWord(type="multiword"):
                number = self.number(change.word)
                token_edits.make_multiword(self.tree, number, number + 1)
                self._follow_anchors()
            case ops.AtWord(type="dissolve"):
                token_edits.dissolve_multiword(self.tree, self.number(change.word))
                self._follow_anchors()
            case ops.Split() | ops.AtWord() | ops.AdoptTokens():
                self._retokenize(change)
                self._suggest_for_new_words()
            case ops.Fix():
                self._fix(self.number(change.word), change.rule, change.choice)
            case ops.Respell():
                typos.respell(self.space, self.draft, self.number(change.word), change.form)
            case ops.Waive(reason=None):
                self.draft.waivers.pop((change.word, change.rule), None)
            case ops.Waive():
                if change.rule in UNFINISHED:
                    raise UserError("A missing head, relation or tag cannot be waived.")
                self.number(change.word)
                self.draft.waivers[change.word, change.rule] = clean_note(change.reason or "", "The reason")
            case ops.Classify():
                self._classify(self.number(change.word), syntactic=change.syntactic)
            case ops.Mark():
                self._mark(change)
            case ops.Replace():
                self._replace(change, force=force)
            case _:
                if not (guide := self.space.guide(self.draft)):
                    raise UserError("No model has suggestions for this tweet, so there is nothing to fill in from.")
                self._open_blanks()
                guide.decode()
        # Typed CoNLL-U is taken as it stands.
        if not isinstance(change, ops.Replace):
            self._follow_up()
        # Imported trees may disagree with their own `# text`, so what the tokens spelled before counts too.
        text = self.space.tweet.text
        keeps_breaks = breaks_in_tree(self.tree) in (breaks_in_tree(self.before), breaks_in_text(text))
        if self.tree.spelling().split() not in (self.before.spelling().split(), text.split()) or not keeps_breaks:
            raise UserError("That would change the tweet's text or its spacing. Only the lead can correct the text.")
        if len(self.tree.words) > max(MOST_WORDS, len(self.before.words)):
            raise UserError(f"A tree can have {MOST_WORDS:,} words at most.")

    def _follow_up(self) -> None:
        space = self.space
        if len(space.rivals) > 1:
            # No guideline may overrule the annotators' answers.
            decisions.follow_decision(self.draft, self.before, space.rival_trees, space.scheme.attributes)
        else:
            phrase_heads = [word for word in self.tree.words if external_tag(word) != word.upos]
            follow_up(self.before, self.tree, Conventions(space.scheme, space.project.language))
            # A word that no longer heads a fixed expression has only its own tag to suit its relation.
            if any(external_tag(word) == word.upos for word in phrase_heads):
                self._mend()
            typos.analyse_split_words(space, self.draft, self.before)

    def _fix(self, number: int, rule: str, choice: str | None) -> None:
        flags = checking.flags_of(self.space.project, self.tree)
        flag = next((each for each in flags if (each.word, each.rule) == (number, rule)), None)
        if not flag:
            raise UserError("That flag is gone, so there is nothing to fix.")
        apply_fix(self.tree, flag, choice)
        attribute_spans.follow_tokens(self.space.scheme.attributes, self.before, self.tree)
        self._lock(changed_cells(self.before, self.tree))

    def _classify(self, number: int, *, syntactic: bool) -> None:
        """The choice is written only where the context would give the other class."""
        word = self.tree.words[number - 1]
        set_syntactic(word, None)
        if non_syntactic(self.tree, kinds(self.tree))[number - 1] == syntactic:
            set_syntactic(word, syntactic)

    def _mark(self, change: ops.Mark) -> None:
        attribute = attribute_named(self.space.scheme.attributes, change.attribute)
        first, last = self.number(change.word), self.number(change.last)
        # What an annotator has is taken as it stands, like their whole tree.
        offered = {span.label for rival in self.space.rival_trees for span in attribute.spans(rival)}
        spans = [
            Span(self.number(start), self.number(end), label if label in offered else attribute.checked(label))
            for start, end, label in change.spans
        ]
        attribute.replace(self.tree, first, last, spans)
        self._lock(disputes.attribute_cells(self.tree, attribute, first, last))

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
        # The model chooses a relation to suit the tag, and a new head changes DEPS. So the tag goes first.
        if "upos" in cells:
            self._set_tag(number, edits.clean_cell("upos", cells.pop("upos")))
        self._set_cells(number, {column: cells.pop(column) for column in ("lemma", "feats") if column in cells})
        self._lock({Cell(change.word, column) for column in change.cells})
        # Whoever gives a word its lemma or features has accepted its tag.
        if change.cells.keys() & MORPHOLOGY:
            self._lock({Cell(change.word, "upos")})
        if change.head is not None:
            self._move(change.word, 0 if change.head == "root" else self.number(change.head), deprel)
        elif deprel is not None:
            edits.write_arc(self.tree, number, word.head, deprel)
            # Whoever labels an arc has accepted it.
            if word.head is not None:
                self._lock({Cell(change.word, "head")})
        self._set_cells(number, cells)
        self._mend_around_labels(number)

    def _set_tag(self, number: int, upos: str) -> None:
        if analyser := self.space.analyser(self.tree, self.draft.free_words()["upos"]):
            analyser.retag(number, upos)
        self.tree.words[number - 1].upos = upos

    def _mend_around_labels(self, number: int) -> None:
        """A new head has been decoded around already. A new relation or tag can break a rule too."""
        old, new = self.before.words[number - 1], self.tree.words[number - 1]
        if old.head == new.head and (old.deprel, old.upos) != (new.deprel, new.upos):
            self._mend()

    def _mend(self) -> None:
        is_whole = self.tree.is_complete and all(word.upos != BLANK for word in self.tree.words)
        may_mend = is_whole and self.decode and len(self.space.rivals) < 2
        if may_mend and (guide := self.space.guide(self.draft)):
            guide.decode()

    def _set_cells(self, number: int, cells: dict[ops.Column, str]) -> None:
        word, attributes = self.tree.words[number - 1], self.space.scheme.attributes
        for column, value in cells.items():
            if decisions.is_offered(self.tree, self.space.rival_trees, attributes, number, column, value):
                setattr(word, column, value)
            else:
                edits.set_cell(self.tree, word, column, value)

    def _relation_after_move(self, anchor: Anchor, head: int, guide: Guide | None) -> str:
        """A relation that a person has set stays, unless the word becomes or stops being a root."""
        number, root_relation = self.number(anchor), self.space.scheme.root_relation
        word = self.tree.words[number - 1]
        if head == 0:
            return root_relation
        kept = BLANK if word.deprel == root_relation else word.deprel
        is_set = kept != BLANK and Cell(anchor, "deprel") not in self.draft.unlocked
        if is_set or not guide or head in (word.head, number):
            return kept
        self.draft.unlocked.add(Cell(anchor, "deprel"))
        return guide.best_labels(number, head)[0]

    def _move(self, anchor: Anchor, head: int, deprel: str | None) -> None:
        number = self.number(anchor)
        self._lock({Cell(anchor, "head")})
        guide = self.space.guide(self.draft)
        if deprel is None:
            deprel = self._relation_after_move(anchor, head, guide)
        if not guide or not self.decode or head == self.tree.words[number - 1].head:
            edits.attach(self.tree, number, head, deprel)
            return
        path = list(self.tree.ancestors(head))
        cycle = path[: path.index(number)] if number in path else []
        # The arcs on the cycle that no person has set give way.
        for above in cycle:
            if above in guide.free["head"]:
                edits.write_arc(self.tree, above, None, self.tree.words[above - 1].deprel)
        edits.attach(self.tree, number, head, deprel)
        self._open_blanks()
        if guide := self.space.guide(self.draft):
            guide.decode()

    def _retokenize(self, change: ops.Split | ops.AtWord | ops.AdoptTokens) -> None:
        tree, attributes = self.tree, self.space.scheme.attributes
        if isinstance(change, ops.AdoptTokens):
            source = next((rival for each, rival in self.space.rivals if each.id == change.annotation), None)
            if not source:
                raise ConflictError("That annotation is no longer submitted.")
            if disputes.reading(source, change.start, change.end) != disputes.reading(tree, change.start, change.end):
                token_edits.adopt_tokens(tree, source, change.start, change.end)
                attribute_spans.mend(attributes, tree)
            return
        number = self.number(change.word)
        if isinstance(change, ops.Split):
            token_edits.split(tree, number, change.cuts)
            if change.multiword:
                token_edits.make_multiword(tree, number, number + len(set(change.cuts)))
        else:
            token_edits.merge(tree, number, number + 1)
        attribute_spans.follow_tokens(attributes, self.before, tree)

    def _follow_anchors(self) -> None:
        """The words are the same, but in other tokens. Their locks and waivers go with them."""
        new = dict(zip(self.before.anchors(), self.tree.anchors(), strict=True))
        self.draft.unlocked = {
            cell if cell.column == disputes.TOKENS else Cell(new.get(cell.word, cell.word), cell.column)
            for cell in self.draft.unlocked
        }
        self.draft.waivers = {(new.get(word, word), rule): why for (word, rule), why in self.draft.waivers.items()}

    def _sources(self) -> dict[Anchor, list[Anchor]]:
        """For each new word, the words that it came from."""
        old, anchors = self.before.anchors(), self.tree.anchors()
        if len(old) == len(anchors):
            return {new: [was] for new, was in zip(anchors, old, strict=True) if new != was}
        same = {(anchor, word.form) for anchor, word in zip(old, self.before.words, strict=True)}
        return {
            new: [was for was in old if was.start < new.end and new.start < was.end]
            for new, word in zip(anchors, self.tree.words, strict=True)
            if (new, word.form) not in same
        }

    def _pass_on_locks(self, sources: dict[Anchor, list[Anchor]]) -> None:
        """A new word is as open as the words that it came from."""
        unlocked = self.draft.unlocked
        inherited = {
            Cell(new, column)
            for new, old in sources.items()
            for column in GUIDED_COLUMNS
            if all(Cell(each, column) in unlocked for each in old)
        }
        kept = set(self.tree.anchors()) - set(sources)
        self.draft.unlocked = {cell for cell in unlocked if cell.word in kept or cell.column == disputes.TOKENS}
        self.draft.unlocked |= inherited
        self._open_blanks()

    def _suggest_for_new_words(self) -> None:
        """Only the new words are labelled anew. Another word changes only where its head moves."""
        sources = self._sources()
        self._pass_on_locks(sources)
        adjudicating = len(self.space.rivals) > 1
        if adjudicating:
            disputed = disputes.disputed_cells(self.tree, self.space.rival_trees, self.space.scheme.attributes)
            self.draft.unlocked |= {cell for cell in disputed if cell.word in sources}
        elif reading := self.space.model_reading(self.tree):
            for anchor, word, guess in zip(self.tree.anchors(), self.tree.words, reading[0].words, strict=True):
                if anchor in sources and Cell(anchor, "upos") in self.draft.unlocked:
                    for column in self.space.scheme.columns:
                        setattr(word, column, getattr(guess, column))
        # Without decoding again, only the new words are the model's to place.
        new_cells = {cell for cell in self.draft.unlocked if cell.word in sources}
        if not (guide := self.space.guide(self.draft if self.decode else Draft(self.tree, new_cells))):
            return
        guide.decode()
        if not adjudicating:
            for number in map(self.number, sources):
                guide.relabel(number, self.tree.words[number - 1].head or 0)

    def _replace(self, change: ops.Replace, *, force: bool) -> None:
        tree = typed_text.read(change.conllu)
        if change.base is not None:
            tree = typed_text.merge(typed_text.read(change.base), tree, self.before, force=force)
        # Comments can hold source ids, so only leads see and edit them.
        if not self.space.actor.sees_sources:
            tree.comments = self.before.comments
        elif tree.comment("text") != self.before.comment("text"):
            raise UserError("To change `# text`, use “Correct the text”, so that every layer follows.")
        self.draft.tree = tree
        self._lock(changed_cells(self.before, tree))
