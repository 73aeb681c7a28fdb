import io
import json
import random
import subprocess
import sys

import pytest
from udtools import udeval

from testkit.support import case_tree, corpus, tree_of
from treecreeper.errors import UserError
from treecreeper.parser.training.evaluation import own_tokens
from treecreeper.ud import conllu
from treecreeper.ud.scoring.scores import score, score_streams


def test_different_tokens():
    found = score([case_tree("21_agreement_a")], [case_tree("21_agreement_b")]).percentages()
    assert [found[metric] for metric in ("tokens", "upos", "uas", "las")] == [72.73, 54.55, 36.36, 18.18]


def test_streams_score_as_whole_files_do_however_they_are_cut(monkeypatch):
    monkeypatch.setattr("treecreeper.ud.scoring.scores._PART_CHARACTERS", 1)
    first, second = case_tree("21_agreement_a"), case_tree("21_agreement_b")
    whole, halves = tree_of("a/X/0/root b/X/1/dep"), [tree_of("a/X/0/root"), tree_of("b/X/0/root")]
    gold, system = [first, whole, *halves, first], [second, *halves, whole, first]
    assert score_streams(iter(gold), iter(system)) == score(gold, system)
    with pytest.raises(UserError, match="same text"):
        score_streams(iter(gold), iter(system[:-1]))
    with pytest.raises(UserError, match="line 1"):
        score_streams(iter(gold), conllu.read(["1\tbroken", "", *conllu.write(whole).split("\n") * 40]))


def test_subtypes_count_in_one_figure_and_not_in_the_other():
    found = score([tree_of("my/PRON/2/nmod:poss hat/NOUN/0/root")], [tree_of("my/PRON/2/nmod hat/NOUN/0/root")])
    assert (found.percentages()["las"], found.percentages()["las_universal"]) == (50, 100)


def test_empty_nodes_do_not_count():
    assert score([case_tree("06")], [case_tree("06")]).counts["las"].gold == 6


def test_two_blank_heads_are_no_match():
    assert score([case_tree("16")], [case_tree("16")]).percentages()["uas"] == 0


def test_different_texts_are_refused():
    with pytest.raises(UserError, match=r"same text.*tramlate.*ferryearly"):
        score([case_tree("03", 0)], [case_tree("03", 1)])


def test_the_official_figures():
    folder = corpus("ud-validator/eval")
    rows = [line.split("|") for line in (folder / "eval.txt").read_text().splitlines()[2:]]
    official = {row[0].strip().lower(): float(row[3]) for row in rows}
    found = score(*map(conllu.read_file, sorted(folder.glob("*.conllu")))).percentages()
    found["las"] = found.pop("las_universal")
    assert found == {metric: official[metric] for metric in found}


def test_the_reference_scorer_on_tweebank(bundled, tmp_path):
    path, scorer = corpus("tweebank/en-ud-tweet-dev.conllu"), corpus("../tools/score.py")
    gold = conllu.read_file(path)
    system = bundled.annotate(own_tokens(bundled, gold))
    (tmp_path / "system").write_text("".join(map(conllu.write, system)), encoding="utf-8")
    reference = json.loads(subprocess.check_output([sys.executable, scorer, path, tmp_path / "system"]))
    assert reference.items() <= score(gold, system).percentages().items()
    assert reference["tokens"] >= 98
    assert reference["upos"] >= 90
    assert reference["las"] >= 70


def test_morphology_is_scored_as_by_the_official_scorer():
    chance = random.Random(1)

    def analysis():
        tree = tree_of("the/DET/3/det old/ADJ/3/amod owl/NOUN/5/nsubj has/AUX/5/aux flown/VERB/0/root ./PUNCT/5/punct")
        changes = {"lemma": ["x", "_"], "upos": ["X"], "xpos": ["N"], "feats": ["Case=Nom", "Typo=Yes"]}
        for word in tree.words:
            word.lemma = word.form
            for column, values in (
                changes | ({"deprel": ["obl:agent", "case"], "head": [5]} if word.head else {})
            ).items():
                if chance.random() < 0.08:
                    setattr(word, column, chance.choice(values))
        return tree

    gold, system = ([analysis() for _ in range(80)] for _ in range(2))
    files = (io.StringIO("".join(map(conllu.write, trees))) for trees in (gold, system))
    official = udeval.evaluate(*(udeval.load_conllu(file, "", {}) for file in files))
    found = score(gold, system).percentages()
    for name in ("XPOS", "UFeats", "Lemmas", "MLAS", "BLEX"):
        assert 0 < found[name.lower()] == round(100 * official[name].f1, 2) < 100
