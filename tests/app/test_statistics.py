import csv
import io
import itertools
import zipfile

import pytest

from testkit.support import run, tree_of
from treecreeper.ud import conllu
from treecreeper.ud.analysis.description import non_projective_words
from treecreeper.ud.tree import Multiword, Tree, Word, find_cycle

CROSSING = "owl/NOUN/2/nsubj came/VERB/0/root today/NOUN/2/obl hooting/VERB/1/acl Owl/NOUN/0/root"
PLAIN = "owl/NOUN/4/nsubj does/AUX/4/aux n't/PART/4/advmod sing/VERB/0/root at/ADP/6/case noon/=1+1/4/obl"


@pytest.fixture
def files(tmp_path):
    train, dev = tree_of(CROSSING), tree_of(PLAIN)
    train.words[0].feats, train.words[0].lemma = "Case=Nom|Number=Sing", "owl"
    dev.words[0].feats = "Number=Sing"
    dev.multiwords.append(Multiword(2, 3, Word("doesn't")))
    paths = [tmp_path / "en_birds-ud-train.conllu", tmp_path / "en_birds-ud-dev.conllu"]
    for path, tree in zip(paths, (train, dev), strict=True):
        tree.comments = []
        path.write_text(conllu.write(tree), encoding="utf-8")
    return paths


def rows_of(data):
    return {name: cells for name, *cells in csv.reader(io.StringIO(data.decode("utf-8-sig")))}


def test_a_tree_has_a_non_projective_arc_just_when_two_arcs_cross():
    for heads in itertools.product(range(6), repeat=5):
        if heads.count(0) == 1 and not find_cycle(list(heads)):
            arcs = [sorted(arc) for arc in enumerate(heads, 1)]
            crosses = any(a < c < b < d for (a, b), (c, d) in itertools.permutations(arcs, 2))
            assert bool(non_projective_words(Tree([Word("x", head=head) for head in heads]))) == crosses, heads


def test_another_sentence_in_between_makes_no_arc_non_projective():
    assert non_projective_words(tree_of("owls/NOUN/3/nsubj lol/INTJ/0/root hoot/VERB/0/root")) == []


def test_the_command_counts_each_split(files, tmp_path):
    printed = run("statistics", *files, "--out", tmp_path / "paper")
    assert printed.startswith("2 tweets, 3 sentences, 11 words\n")
    assert ["NOUN", "3", "1", "4", "36.36"] in map(str.split, printed.splitlines())
    tables = {path.stem: rows_of(path.read_bytes()) for path in (tmp_path / "paper").glob("*.csv")}
    assert tables["size"]["Measure"] == ["train", "dev", "all"]
    assert tables["size"]["Tokens"] == ["5", "5", "10"]
    assert tables["size"]["Words per sentence"] == ["2.5", "6.0", "3.67"]
    assert tables["types"]["Word types"] == ["5", "6", "10"]
    assert tables["types"]["Word types, case ignored"] == ["4", "6", "9"]
    assert tables["types"]["Word types seen once"] == ["5", "6", "9"]
    assert tables["types"]["% of words not in train"] == ["0.0", "83.33", "45.45"]
    assert tables["tags"]["'=1+1"] == ["0", "1", "1", "9.09"]
    assert list(tables["relations"])[:4] == ["Relation", "root", "nsubj", "obl"]
    assert tables["features"]["Number=Sing"] == ["1", "1", "2", "18.18"]
    assert tables["lengths"] == {
        "Words": ["train", "dev", "all", "% of sentences"],
        "1 to 5": ["2", "0", "2", "66.67"],
        "6 to 10": ["0", "1", "1", "33.33"],
    }
    assert tables["projectivity"]["Arcs"] == ["1", "0", "1"]
    assert tables["projectivity"]["% of sentences"] == ["50.0", "0.0", "33.33"]
    assert (tmp_path / "paper" / "tags.pdf").read_bytes().startswith(b"%PDF")


def test_the_page_gives_the_files_that_the_command_writes(team, client_of, files, tmp_path):
    for file in files:
        team.load(file)
    run("statistics", *files, "--out", tmp_path / "paper")
    client, address = client_of(team.lead.user), f"/projects/{team.project.id}/statistics"
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{address}/all.zip").data))
    assert set(archive.namelist()) == {path.name for path in (tmp_path / "paper").iterdir()}
    for kind in ("csv", "tex"):
        written = (tmp_path / "paper" / f"types.{kind}").read_bytes()
        assert client.get(f"{address}/table.{kind}?table=types").data == archive.read(f"types.{kind}") == written
    assert rows_of(client.get(f"{address}/table.csv?split=dev").data)["Words"] == ["6"]
    assert client.get(address).text.count('class="chart"') == 7
    assert "Tables: kinds, size" in client.get(f"{address}/table.csv?table=birds").text


def test_a_blind_annotator_counts_only_their_own_trees(team, client_of, files):
    team.load(files[0])
    client, address = client_of(team.member("ann").user), f"/projects/{team.project.id}/statistics"
    assert rows_of(client.get(f"{address}/table.csv").data)["Words"] == ["0"]
    assert client.get(address).status_code == 200
    assert client.get(f"{address}/all.zip?layer=gold").status_code == 403
