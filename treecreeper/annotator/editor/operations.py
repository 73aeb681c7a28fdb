"""What the editor can ask for. Words are named by anchor, so that renumbering cannot misdirect a request."""

from typing import Annotated, Literal

from pydantic import Field

from treecreeper.annotator.sources.posts import MOST_WORDS
from treecreeper.annotator.store.fields import Key, Number
from treecreeper.settings import Settings
from treecreeper.ud.tree import Anchor

Text = Annotated[str, Field(max_length=5000)]
Block = Annotated[str, Field(max_length=1_000_000)]
Column = Literal["form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc"]


class SetWord(Settings):
    """With a head and no relation, the model chooses the relation."""

    type: Literal["set"]
    word: Anchor
    head: Anchor | Literal["root"] | None = None
    cells: dict[Column, Text] = {}


class SetNode(Settings):
    """The cells of the empty node number `index` after a word, or with index 0 of the word's multiword token."""

    type: Literal["set_node"]
    word: Anchor | None
    index: Number
    cells: dict[Column, Text]


class EmptyNode(Settings):
    type: Literal["add_empty_node", "remove_empty_node"]
    word: Anchor | None
    index: Number = 0


class Split(Settings):
    type: Literal["split"]
    word: Anchor
    cuts: list[Number]
    multiword: bool = False


class AtWord(Settings):
    """`merge` and `multiword` take in the next word."""

    type: Literal["merge", "multiword", "dissolve", "start_sentence", "join_sentence"]
    word: Anchor


class AdoptTokens(Settings):
    """Settle a token dispute with the tokens of one annotation."""

    type: Literal["adopt_tokens"]
    start: Number
    end: Number
    # None keeps the tokens that the gold tree has.
    annotation: Number | None


class Fix(Settings):
    """Apply the fix of the flag that this rule raises on the word."""

    type: Literal["fix"]
    word: Anchor
    rule: Text
    # One of the flag's choices, where it has several fixes.
    choice: Text | None = None


class Respell(Settings):
    """Give a typo its correct form. The word's own form says that it is no typo."""

    type: Literal["respell"]
    word: Anchor
    form: Annotated[str, Field(max_length=200, pattern=r"\S")]


class Waive(Settings):
    """Without a reason, withdraw the waiver."""

    type: Literal["waive"]
    word: Anchor
    rule: Annotated[str, Field(pattern=r"^[\w:-]{1,80}$")]
    reason: Text | None


class Classify(Settings):
    """Say whether the token plays a part in the sentence, whatever its context suggests."""

    type: Literal["classify"]
    word: Anchor
    syntactic: bool


class Mark(Settings):
    """Put these spans of a MISC attribute on the words from `word` to `last`, in the place of what is there."""

    type: Literal["mark"]
    attribute: Text
    word: Anchor
    last: Anchor
    # Each one's first word, last word and label.
    spans: Annotated[list[tuple[Anchor, Anchor, Text]], Field(max_length=MOST_WORDS)] = []


class Replace(Settings):
    type: Literal["replace"]
    conllu: Block
    # The text that typing began from. With it, only what differs from that is changed.
    base: Block | None = None


class Plain(Settings):
    type: Literal["fill", "undo", "redo"]


class Restore(Settings):
    type: Literal["restore"]
    revision: Annotated[Number, Field(ge=1)]


class Submit(Settings):
    type: Literal["submit"]
    # For gold: the revision of each annotation that was on screen.
    reviewed: dict[Number, Number] = {}
    # FORM to MISC of the words, multiword tokens and empty nodes on screen. No other tree is then submitted.
    shown: list[list[str | int | None]] | None = None


class Skip(Settings):
    type: Literal["skip"]
    reason: Text


WordChange = SetWord | SetNode | EmptyNode | Split | AtWord | AdoptTokens | Fix | Respell | Waive | Classify | Mark
Change = WordChange | Replace | Plain | Restore | Submit | Skip


class Operation(Settings):
    # Unique, so that sending it again does nothing.
    id: Key
    tab: Key
    # The revision that the user saw; 0, with the digest of the tree, before the first edit.
    seen: Number
    start: str = ""
    # Apply it although someone else has changed the same cells.
    force: bool = False
    decode: bool = True
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    # For gold: the revision of each annotation that was on screen.
    reviewed: dict[Number, Number] | None = None
    change: Annotated[Change, Field(discriminator="type")]
