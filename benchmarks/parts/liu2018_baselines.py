"""The rival tokenizers of Liu et al. 2018 that pip installs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import twokenize
from ufal import udpipe

from treecreeper.parser.optimization.checkpoints import cache_key, made_once
from treecreeper.parser.progress import ignore
from treecreeper.ud import conllu
from treecreeper.ud.text import one_line
from treecreeper.ud.tree import BLANK, NO_SPACE, Tree, Word

Tokenize = Callable[[Sequence[str]], list[Tree]]


def _tree(text: str, forms: Sequence[str]) -> Tree:
    words, end = [], 0
    for form in forms:
        end = text.index(form, end) + len(form)
        words.append(Word(form, misc=NO_SPACE if text[end : end + 1].strip() else BLANK))
    return Tree(words)


def twokenizer(texts: Sequence[str]) -> list[Tree]:
    return [_tree(text, twokenize.tokenize(text)) for text in texts]


def _sentences(reader: udpipe.InputFormat, text: str) -> list[udpipe.Sentence]:
    reader.setText(text)
    sentences, error = [], udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    if error.occurred():
        raise RuntimeError(error.message)
    return sentences


def udpipe_tokenizer(trees: Sequence[Tree], epochs: int, folder: Path) -> Tokenize:
    """UDPipe's GRU tokenizer, trained on the trees."""
    text = "".join(conllu.write(_tree(one_line(tree.text), [word.form for word in tree.words])) for tree in trees)

    def train() -> bytes:
        sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
        for sentence in _sentences(udpipe.InputFormat.newConlluInputFormat(), text):
            sentences.append(sentence)
        parts = f"epochs={epochs}", udpipe.Trainer.NONE, udpipe.Trainer.NONE
        trained: bytes = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *parts, error)
        if error.occurred():
            raise RuntimeError(error.message)
        return trained

    made_once(path := folder / f"{cache_key(text, epochs)}.udpipe", train, ignore)
    model = udpipe.Model.load(str(path))

    def forms(post: str) -> list[str]:
        found = _sentences(model.newTokenizer(udpipe.Model.TOKENIZER_PRESEGMENTED), post)
        # The first word of a sentence is its root.
        return [word.form for sentence in found for word in list(sentence.words)[1:]]

    return lambda texts: [_tree(post, forms(post)) for post in texts]
