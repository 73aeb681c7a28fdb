"""Other people's parsers, trained on a few invented sentences, and UDPipe's REST protocol on loopback."""

import json
import threading
import unicodedata
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from ufal import udpipe
from werkzeug import Request, Response
from werkzeug.serving import make_server

from testkit.support import tree_of
from treecreeper.ud import conllu


def treebank():
    trees = []
    for bird, verb, how in product(("owls", "wrens", "bats"), ("hoot", "sing", "flap"), ("", "loudly", "now")):
        tree = tree_of(f"{bird}/NOUN/2/nsubj {verb}/VERB/0/root {how and how + '/ADV/2/advmod'} ./PUNCT/2/punct")
        tree.words[-2].misc = "SpaceAfter=No"
        for word in tree.words:
            word.lemma, word.xpos = word.form.removesuffix("s"), word.upos
        tree.set_comment("text", tree.spelling())
        trees.append(tree)
    return trees


@cache
def udpipe_model():
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(map(conllu.write, treebank())))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = "epochs=2;dimension=16;batch_size=2", "iterations=2", "iterations=30;hidden_layer=20"
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        path.write_bytes(udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options))
        return udpipe.Model.load(str(path))


class UDPipeServer:
    """`trouble` sees each request, and may answer it. `change` is done to the text that the model reads."""

    def __init__(self):
        self.received, self.trouble, self.change = [], lambda request: None, str

    @Request.application
    def answer(self, request):
        form = request.form
        self.received.append(form["data"])
        if reply := self.trouble(request):
            return reply
        if form.get("model", "birds") != "birds":
            return Response(f"The requested model '{form['model']}' does not exist.", 400)
        source = "tokenize" if "tokenizer" in form else form.get("input", "conllu")
        steps = (udpipe.Pipeline.DEFAULT if step in form else udpipe.Pipeline.NONE for step in ("tagger", "parser"))
        pipeline = udpipe.Pipeline(udpipe_model(), source, *steps, "conllu")
        result = pipeline.process(self.change(unicodedata.normalize("NFC", form["data"])))
        return Response(json.dumps({"model": "birds", "acknowledgements": [], "result": result}))


@contextmanager
def udpipe_server():
    parser = UDPipeServer()
    server = make_server("127.0.0.1", 0, parser.answer, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    parser.address = f"http://127.0.0.1:{server.port}/api"
    try:
        yield parser
    finally:
        server.shutdown()
        server.server_close()


def train_spacy(folder):
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(1)
    pipeline, examples = spacy.blank("en"), []
    pipeline.add_pipe("morphologizer")
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    for tree in treebank():
        words = tree.words
        gold = {
            "pos": [word.upos for word in words],
            "heads": [word.head - 1 if word.head else index for index, word in enumerate(words)],
            "deps": [word.deprel if word.head else "ROOT" for word in words],
        }
        tokens = Doc(pipeline.vocab, [word.form for word in words], [word.space_after for word in words])
        examples.append(Example.from_dict(tokens, gold))
    optimizer = pipeline.initialize(lambda: examples)
    for _ in range(12):
        pipeline.update(examples, sgd=optimizer)
    pipeline.to_disk(folder)
    return folder


def train_stanza(folder):
    """In the layout that `stanza.download` leaves. Two steps teach it nothing, but it is a whole pipeline."""
    from stanza.models import lemmatizer, parser, tagger, tokenizer

    trees, data = treebank(), folder / "birds.conllu"
    data.write_text("".join(map(conllu.write, trees)), encoding="utf-8")
    (folder / "text").write_text(" ".join(tree.text for tree in trees), encoding="utf-8")
    ends = ["".join("0" * (len(word.form) - 1) + "1" + "0" * word.space_after for word in t.words) for t in trees]
    (folder / "ends").write_text("0".join(each[:-2] + "2" for each in ends), encoding="utf-8")
    (folder / "mwt.json").write_text("[]")
    files = {"txt_file": "text", "label_file": "ends", "mwt_json_file": "mwt.json", "conll_file": "out"}
    files |= {"dev_txt_file": "text", "dev_label_file": "ends", "dev_conll_gold": data}
    trees_in = f"--train_file {data} --eval_file {data} --output_file {folder / 'out'}"
    small = "--no_pretrain --no_char --hidden_dim 16 --max_steps 2 --eval_interval 1"
    stages = {
        "tokenize": (
            tokenizer,
            " ".join(f"--{k} {folder / v}" for k, v in files.items()) + " --lang en --steps 2 --eval_steps 1",
        ),
        "pos": (tagger, f"{trees_in} {small}"),
        "lemma": (lemmatizer, f"{trees_in} --dict_only"),
        "depparse": (parser, f"{trees_in} {small}"),
    }
    for name, (module, options) in stages.items():
        module.main(f"{options} --shorthand en_birds --save_dir {folder / 'en' / name} --save_name birds.pt".split())
    listing = {name: {"birds": {}} for name in stages} | {"packages": {"default": dict.fromkeys(stages, "birds")}}
    (folder / "resources.json").write_text(json.dumps({"en": listing | {"lang_name": "English"}}))
    return folder
