"""The rival tokenizers that pip installs: Twokenizer and UDPipe 1."""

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


def _only_tokens(tree: Tree) -> Tree:
    """UDPipe learns the spaces from MISC, where Tweebank has other things."""
    bare = Tree([Word(word.form) for word in tree.words], multiwords=tree.copy().multiwords)
    spaced = _tree(one_line(tree.text), [token.cells.form for token in tree.tokens()])
    for token, word in zip(bare.tokens(), spaced.words, strict=True):
        token.cells.misc = word.misc
    return bare


def udpipe_tokenizer(trees: Sequence[Tree], epochs: int, folder: Path) -> Tokenize:
    """UDPipe's GRU tokenizer and its splitter of multiword tokens, trained on the trees."""
    text = "".join(conllu.write(_only_tokens(tree)) for tree in trees)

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

    def tokenize(post: str) -> Tree:
        [sentence] = _sentences(model.newTokenizer(udpipe.Model.TOKENIZER_PRESEGMENTED), post)
        return conllu.read_tree(udpipe.OutputFormat.newConlluOutputFormat().writeSentence(sentence))

    return lambda texts: [tokenize(post) for post in texts]
