"""Parsers that are not ours: a server that speaks UDPipe's REST protocol, and Stanza and spaCy pipelines."""

import json
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import accumulate
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

import regex
from more_itertools import constrained_batches
from pydantic import Field, model_validator

from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.editing.gathering import Piece, as_post, pieces
from treecreeper.ud.editing.text_edits import reword
from treecreeper.ud.tree import BLANK, ROOT, Tree, Word, squeeze

Kind = Literal["udpipe", "stanza", "spacy"]
# Small requests, as UDPipe 2 is slow without a GPU.
_CHARACTERS_A_REQUEST, LONGEST_WAIT_SECONDS = 15_000, 180
_CONNECTING_SECONDS, _LARGEST_ANSWER, _LONGEST_COMPLAINT = 10, 32 * 2**20, 200
# How many pieces may have to be passed over after a post that came back changed.
_SEARCHED_PIECES = 200


class Description(Settings):
    kind: Kind
    # A server's address, a spaCy pipeline's package or folder, or Stanza's folder of models if it is not the usual.
    place: str = Field("", max_length=1000, pattern=r"^[^\x00-\x1f]*$")
    # A server's model, or Stanza's package.
    model: str = Field("", max_length=200, pattern=r"^[^\x00-\x1f]*$")
    language: str

    @model_validator(mode="after")
    def _names_a_place(self) -> "Description":
        url = urlsplit(self.place)
        if self.kind == "udpipe" and not (url.scheme in ("http", "https") and url.hostname):
            raise ValueError("a server's address begins with https:// or http://")
        if self.kind == "udpipe" and (url.username or url.query or url.fragment):
            raise ValueError("a server's address has no user name, password or query")
        if self.kind == "spacy" and not self.place:
            raise ValueError("name the spaCy pipeline's package or folder")
        return self

    @property
    def host(self) -> str | None:
        """Where the posts are sent. None for a pipeline, which runs on our own machine."""
        return urlsplit(self.place).netloc if self.kind == "udpipe" else None

    @property
    def title(self) -> str:
        """Without a folder's place on the server."""
        if self.kind == "udpipe":
            return f"UDPipe at {self.host}" + (f", {self.model}" if self.model else "")
        name = self.place.replace("\\", "/").rstrip("/").rpartition("/")[2]
        return f"spaCy, {name}" if self.kind == "spacy" else f"Stanza, {self.model or self.language}"


class _Engine(Protocol):
    def of_texts(self, texts: Sequence[str]) -> Iterable[Tree]:
        """The sentences of all the texts, in order."""

    def of_words(self, sentences: Sequence[Sequence[str]]) -> Iterable[Tree]: ...


class _Server:
    def __init__(self, description: Description) -> None:
        self.description = description

    def _answer(self, fields: dict[str, str]) -> tuple[int, bytes]:
        import urllib3

        address = self.description.place.rstrip("/").removesuffix("/process") + "/process"
        timeout = urllib3.Timeout(connect=_CONNECTING_SECONDS, read=LONGEST_WAIT_SECONDS)
        deadline, body = time.monotonic() + LONGEST_WAIT_SECONDS, bytearray()
        too_slow = UserError(f"it did not answer in {LONGEST_WAIT_SECONDS} seconds")
        try:
            # Without retries no redirect is followed, which could send the posts to a host that nobody has named.
            with urllib3.PoolManager(timeout=timeout, retries=False) as pool:
                reply = pool.request("POST", address, fields=fields, encode_multipart=False, preload_content=False)
                while part := reply.read1(2**16):
                    body += part
                    if time.monotonic() > deadline:
                        raise too_slow
                    if len(body) > _LARGEST_ANSWER:
                        raise UserError("its answer is far too long")
        except urllib3.exceptions.ReadTimeoutError:
            raise too_slow from None
        except urllib3.exceptions.SSLError:
            raise UserError("its certificate is not trusted, or it does not speak https") from None
        except urllib3.exceptions.HTTPError:
            raise UserError("it cannot be reached, or broke off") from None
        return reply.status, bytes(body)

    def _process(self, data: str, **how: str) -> list[Tree]:
        named = {"model": self.description.model} if self.description.model else {}
        status, body = self._answer({"data": data, "tagger": "", "parser": "", **named, **how})
        if status != 200:
            complaint = body.decode(errors="replace").strip().partition("\n")[0][:_LONGEST_COMPLAINT]
            # A complaint about the data may quote a post, and no takedown could reach it in a job's message.
            raise UserError(f"it answered with status {status}" + (f": {complaint}" if "model" in complaint else ""))
        try:
            return list(conllu.read(json.loads(body)["result"].split("\n")))
        except (ValueError, LookupError, TypeError, AttributeError, UserError):
            raise UserError("its answer is not CoNLL-U in UDPipe's JSON") from None

    def of_texts(self, texts: Sequence[str]) -> list[Tree]:
        return self._process("\n\n".join(texts) + "\n", tokenizer="")

    def of_words(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        blocks = (conllu.write(Tree([*map(Word, forms)])) for forms in sentences)
        return self._process("".join(blocks), input="conllu")


def _extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise UserError(f"it needs the extra `{name}`: pip install '.[{name}]'") from None


class _Stanza:
    def __init__(self, description: Description) -> None:
        self.description = description

    def _pipeline(self, **options: bool) -> Any:
        named = {"dir": self.description.place, "package": self.description.model}
        return _extra("stanza").Pipeline(
            self.description.language,
            processors="tokenize,pos,lemma,depparse",
            download_method=None,
            logging_level="ERROR",
            **{key: value for key, value in named.items() if value},
            **options,
        )

    @cached_property
    def _for_texts(self) -> Any:
        return self._pipeline()

    @cached_property
    def _for_words(self) -> Any:
        return self._pipeline(tokenize_pretokenized=True)

    def of_texts(self, texts: Sequence[str]) -> Iterator[Tree]:
        for document in self._for_texts.bulk_process(texts):
            yield from conllu.read(f"{document:c}".split("\n"))

    def of_words(self, sentences: Sequence[Sequence[str]]) -> Iterator[Tree]:
        return conllu.read(f"{self._for_words([*map(list, sentences)]):c}".split("\n"))


class _Spacy:
    def __init__(self, description: Description) -> None:
        self.pipeline = _extra("spacy").load(description.place)

    @staticmethod
    def _tree(document: Any) -> Tree:
        if not document.has_annotation("DEP"):
            raise UserError("it has no parser")
        words = [
            Word(
                token.text,
                token.lemma_ or BLANK,
                token.pos_ or BLANK,
                token.tag_ or BLANK,
                str(token.morph) or BLANK,
                0 if token.head == token else token.head.i + 1,
                ROOT if token.head == token else token.dep_,
            )
            for token in document
        ]
        return Tree(words)

    def of_texts(self, texts: Sequence[str]) -> Iterator[Tree]:
        return map(self._tree, self.pipeline.pipe(texts))

    def of_words(self, sentences: Sequence[Sequence[str]]) -> Iterator[Tree]:
        new_document = _extra("spacy.tokens").Doc
        return map(self._tree, self.pipeline.pipe(new_document(self.pipeline.vocab, forms) for forms in sentences))


def _as_sent(text: str) -> str:
    """UDPipe 2 answers in composed letters whatever it is sent, and spaCy makes a token of any odd space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _run_from(found: Sequence[Piece], start: int, wanted: str) -> int | None:
    """Where the pieces that spell `wanted` end."""
    for end in range(start, len(found)):
        if not wanted.startswith(spelled := squeeze(found[end].text)):
            return None
        if not (wanted := wanted[len(spelled) :]):
            return end + 1
    return None


def _as_typed(tree: Tree, text: str) -> Tree:
    """With the post's own letters and line breaks in the place of those that were sent."""
    letters = regex.findall(r"\X", " ".join(text.split()))
    sent_ends = accumulate((len(squeeze(_as_sent(letter))) for letter in letters), initial=0)
    places = {end: place for place, end in enumerate(sent_ends)}
    for token in [*tree.tokens()] if _as_sent(text) != "".join(letters) else []:
        if token.start in places and token.end in places:
            token.cells.form = "".join(letters[places[token.start] : places[token.end]]).strip()
    return reword(tree, text)


def _posts_in(sentences: Iterable[Tree], texts: Sequence[str]) -> Iterator[Tree | None]:
    found, done = [piece for sentence in sentences for piece in pieces(sentence)], 0
    for text in texts:
        wanted = squeeze(_as_sent(text))
        runs = ((start, _run_from(found, start, wanted)) for start in range(done, done + _SEARCHED_PIECES))
        start, end = next((run for run in runs if run[1]), (done, None))
        yield _as_typed(as_post(found[start:end], _as_sent(text)), text) if end else None
        done = end or done


def _filled(given: Tree, parsed: Tree) -> Tree | None:
    """Given cells stay. Arcs from two sources could make a cycle, so a tree with any head keeps its own."""
    if [_as_sent(word.form) for word in given.words] != [word.form for word in parsed.words]:
        return None
    tree = given.copy()
    has_arcs = any(word.head is not None for word in tree.words)
    for word, guess in zip(tree.words, parsed.words, strict=True):
        for column in ("lemma", "upos", "xpos", "feats"):
            if getattr(word, column) == BLANK:
                setattr(word, column, getattr(guess, column))
        if not has_arcs:
            word.head, word.deprel = guess.head, guess.deprel
    return tree


class OutsideParser:
    """Gives None for a post whose text it has changed."""

    def __init__(self, description: Description) -> None:
        self.description = description

    @cached_property
    def _engine(self) -> _Engine:
        match self.description.kind:
            case "udpipe":
                return _Server(self.description)
            case "stanza":
                return _Stanza(self.description)
            case "spacy":
                return _Spacy(self.description)

    def _ask(self, method: str, inputs: Sequence[object]) -> list[Tree]:
        try:
            return list(getattr(self._engine, method)(inputs))
        # A pipeline is someone else's code, and may raise anything.
        except Exception as error:
            cause = str(error).partition("\n")[0][:_LONGEST_COMPLAINT].rstrip(".")
            raise UserError(f"The parser ({self.description.title}) failed: {cause}.") from None

    def parse(self, texts: Iterable[str]) -> Iterator[Tree | None]:
        for batch in constrained_batches(texts, _CHARACTERS_A_REQUEST, strict=False):
            yield from _posts_in(self._ask("of_texts", [*map(_as_sent, batch)]), batch)

    def annotate(self, trees: Iterable[Tree]) -> Iterator[Tree | None]:
        """Copies of trees whose tokens are given, with their blank cells filled."""
        for batch in constrained_batches(trees, _CHARACTERS_A_REQUEST, get_len=lambda t: len(t.text), strict=False):
            parsed = self._ask("of_words", [[_as_sent(word.form) for word in tree.words] for tree in batch])
            yield from map(_filled, batch, parsed) if len(parsed) == len(batch) else [None] * len(batch)
