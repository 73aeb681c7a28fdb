import pytest
from sqlalchemy import select

from testkit.support import Team, run, tree_of
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.imports import linking
from treecreeper.annotator.privacy import redaction, takedown
from treecreeper.annotator.store.tables import Tweet
from treecreeper.annotator.treebank import splits
from treecreeper.errors import NotFoundError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.flags import apply_fix, check
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source

UD1, UD, ANNCORRA = (parse_scheme(scheme_source(name)) for name in ("ud1", "ud", "anncorra"))


def cells(tree):
    return " ".join(f"{word.form}/{word.upos}/{word.head}/{word.deprel}" for word in tree.words)


@pytest.mark.parametrize(
    ("scheme", "before", "after"),
    [
        (
            UD1,
            "owls/NOUN/6/nsubj ,/PUNCT/1/punct jays/NOUN/1/conj and/CONJ/1/cc tits/NOUN/1/conj eat/VERB/0/root "
            "seeds/NOUN/6/dobj in/ADP/9/case May/PROPN/6/nmod",
            "owls/NOUN/6/nsubj ,/PUNCT/3/punct jays/NOUN/1/conj and/CCONJ/5/cc tits/NOUN/1/conj eat/VERB/0/root "
            "seeds/NOUN/6/obj in/ADP/9/case May/PROPN/6/obl",
        ),
        (
            UD1,
            "no/DET/2/neg egg/NOUN/4/nsubjpass was/AUX/4/auxpass laid/VERB/0/root today/NOUN/4/nmod:tmod",
            "no/DET/2/det egg/NOUN/4/nsubj:pass was/AUX/4/aux:pass laid/VERB/0/root today/NOUN/4/obl:tmod",
        ),
        (
            ANNCORRA,
            "ullu/NN/2/ccof aur/CC/6/k1 mor/NN/4/ccof ya/CC/2/ccof tota/NN/4/ccof so/VM/0/main "
            "rahe/VAUX/6/lwg__vaux the/VAUX/7/lwg__vaux_cont",
            "ullu/NOUN/6/nsubj aur/CCONJ/3/cc mor/NOUN/1/conj ya/CCONJ/5/cc tota/NOUN/3/conj so/VERB/0/root "
            "rahe/AUX/6/aux the/AUX/6/aux",
        ),
        (
            ANNCORRA,
            "Ram/NNP/2/k1 bola/VM/0/main ki/CC/2/k2 mor/NN/5/k1 naca/VM/3/ccof ./SYM/2/rsym",
            "Ram/PROPN/2/nsubj bola/VERB/0/root ki/SCONJ/5/mark mor/NOUN/5/nsubj naca/VERB/2/ccomp ./PUNCT/2/punct",
        ),
        (ANNCORRA, "aao/VM/2/ccof aur/CC/0/main jao/VM/2/ccof", "aao/VERB/0/root aur/CCONJ/3/cc jao/VERB/1/conj"),
        (ANNCORRA, "mor/NN/3/k1 nila/JJ/3/k1s hai/VM/0/main", "mor/NOUN/2/nsubj nila/ADJ/0/root hai/AUX/2/cop"),
    ],
)
def test_labels_are_mapped_and_heads_moved(scheme, before, after):
    tree = tree_of(before)
    for word in tree.words:
        word.lemma = word.form
    (converted,) = convert([tree], scheme, UD)
    assert cells(converted) == after
    assert check([converted], UD) == [[]]


def test_the_table_covers_the_whole_scheme():
    tables = ANNCORRA.conversions["ud"]
    assert set(tables.tags) == set(ANNCORRA.tags)
    assert set(tables.relations) == set(ANNCORRA.relations)
    assert all(tag in UD.tags for choices in tables.tags.values() for tag in choices.split("|"))
    assert all(UD.allows_relation(each) for choices in tables.relations.values() for each in choices.split("|"))


def test_what_cannot_be_decided_is_flagged_until_a_person_settles_it():
    (tree,) = convert([tree_of("kaun/WQ/3/k1 yun/RB/3/k99 gaya/VM/0/main")], ANNCORRA, UD)
    assert [word.misc for word in tree.words] == ["Undecided=WQ>PRON/DET/ADV", "Undecided=k99>dep", "_"]
    (flags,) = check([tree], UD)
    assert [(flag.word, flag.rule, flag.severity) for flag in flags] == [(n, "undecided", "error") for n in (1, 2)]
    apply_fix(tree, flags[0])
    assert tree.words[0].misc == "_"


@pytest.fixture
def old(db):
    team = Team(db, "old", "ud1")
    for bird, split in (("owls", "train"), ("jays", "dev"), ("tits", "test")):
        tree = tree_of(f"{bird}/NOUN/2/nsubj eat/VERB/0/root seeds/NOUN/2/dobj")
        tree.set_comment("sent_id", bird, first=True)
        team.load([tree], f"{bird}.conllu", split=split)
    return team


def tweets_of(db, project):
    query = select(Tweet).filter_by(project_id=project.id).order_by(Tweet.position)
    return db.scalars(query, execution_options={"populate_existing": True}).all()


def test_a_linked_project_follows_its_origin_and_keeps_its_own_corrections(db, old):
    before = old.export()
    linked, report = linking.convert_into(db, old.lead, "new", scheme_source("ud"))
    assert (report.new, old.export()) == (3, before)
    owls, jays, _ = tweets_of(db, linked)
    assert [tweet.split for tweet in tweets_of(db, linked)] == ["train", "dev", "test"]
    lead = Actor(linked, old.lead.user)
    for actor, tweet, lemma in ((lead, owls, "here"), (old.lead, old.tweets[1], "there")):
        tree = old.tree(actor, tweet, "gold")
        tree.words[0].lemma = lemma
        old.edit(actor, tweet, "replace", "gold", conllu=conllu.write(tree))
        old.edit(actor, tweet, "submit", "gold")
    splits.move(db, old.lead, old.tweets[2], "train")
    assert linking.convert_into(db, old.lead, "new", scheme_source("ud"))[1].updated == 1
    assert [old.tree(lead, tweet, "gold").words[0].lemma for tweet in (owls, jays)] == ["here", "there"]
    assert tweets_of(db, linked)[2].split == "train"
    takedown.take_down(db, old.lead, ["jays"])
    assert [tweet.source_id for tweet in tweets_of(db, linked)] == ["owls", "tits"]


def test_both_versions_are_released(old, tmp_path):
    assert run("convert", "--project", "old", "--to", "ud", "--into", "new").startswith("3 new")
    for project, label in (("old", "\tdobj\t"), ("new", "\tobj\t")):
        run("release", project, "--version", "1.0", "--out", tmp_path / project)
        assert label in next((tmp_path / project).rglob("*train.conllu")).read_text()


def test_no_other_project_is_written_to(db, old, team):
    with pytest.raises(UserError, match="not linked"):
        linking.convert_into(db, old.lead, team.project.name, scheme_source("ud"))
    linking.convert_into(db, old.lead, "new", scheme_source("ud"))
    with pytest.raises(NotFoundError):
        linking.convert_into(db, old.member("second", Role.LEAD), "new", scheme_source("ud"))


def test_a_redaction_reaches_the_linked_project(db, old):
    linking.convert_into(db, old.lead, "new", scheme_source("ud"))
    tweet = old.tweets[0]
    redaction.redact(db, old.lead, tweet, tweet.text, text := f"NAME {tweet.text.split(' ', 1)[1]}")
    db.commit()
    assert f"# text = {text}\n" in run("export", "new")
