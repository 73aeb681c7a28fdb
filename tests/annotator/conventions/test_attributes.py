import pytest

from testkit.forms import form_on, send
from testkit.support import run, signed_in_client, tree_of
from treecreeper.annotator.conventions import attributes, checking
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.app import create_app
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.conventions.bulk_edits import read_edit
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.declaring import with_declaration
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source, shipped_schemes
from treecreeper.ud.patterns.attribute_names import with_attributes
from treecreeper.ud.patterns.table import WordTable

NER = Attribute(name="ner", kind="spans", values=["PER", "LOC"])
MISC = ["Gloss=she|Lang=en|ner=B-PER", "Lang=en|ner=O", "Lang=fr|ner=B-LOC", "Lang=en|ner=I-LOC"]


def marked(cells=MISC):
    tree = tree_of("Ann/PROPN/2/nsubj saw/VERB/0/root Le/PROPN/4/compound Havre/PROPN/2/obj")
    for word, cell in zip(tree.words, cells, strict=False):
        word.misc = cell
    return tree


def declare_ner(team):
    return attributes.declare(team.db, team.lead, "ner", "spans", "PER, LOC", None)


def test_what_the_gold_trees_have_is_declared_with_one_click(team, home):
    team.load([marked()])
    found = {each.attribute.name: each.attribute for each in attributes.proposals(team.db, team.project)}
    assert [found["ner"], found["Lang"].values, found["Gloss"].kind] == [NER, ["en", "fr"], "text"]
    client, address = signed_in_client(create_app(home), team.lead.user), "/projects/1/attributes"
    form = form_on(client, address, "Declare ner")
    assert "Stop annotating it" in send(client, form, follow_redirects=True).text
    team.db.refresh(team.project)
    assert team.project.scheme.attributes == [NER]
    refused = send(client, form.filled(name="my ner", listed="ORG"))
    assert (refused.status_code, 'value="ORG"' in refused.text) == (400, True)


def test_the_command_declares_changes_and_removes(team):
    team.load([marked()])
    source = team.project.scheme_source
    for options, values in ([], ["PER", "LOC"]), (["--values", "PER,ORG"], ["PER", "ORG"]):
        run("project", "attribute", "birds", "ner", *options)
        team.db.refresh(team.project)
        assert team.project.scheme.attributes == [Attribute(name="ner", kind="spans", values=values)]
    assert run("search", "--project", "birds", "ner=PER", "--group", "X.form, X.ner") == "1\tAnn\tB-PER\n"
    assert "needs values" in run("project", "attribute", "birds", "Zone", status=1)
    run("project", "attribute", "birds", "ner", "--remove")
    team.db.refresh(team.project)
    assert (team.project.scheme_source.strip(), team.export()) == (source.strip(), conllu.write(marked()))


@pytest.mark.parametrize("name", shipped_schemes())
def test_declaring_changes_nothing_else_in_a_scheme(name):
    before = parse_scheme(source := scheme_source(name))
    source = with_declaration(
        with_declaration(source, "ner", Attribute(name="ner", values=["x"], guideline="g")), "ner", NER
    )
    assert (
        parse_scheme(source).model_dump()
        == before.model_copy(update={"attributes": [*before.attributes, NER]}).model_dump()
    )


def test_withdrawing_what_is_not_declared_is_refused(team):
    with pytest.raises(UserError, match="declares no attribute"):
        attributes.withdraw(team.db, team.lead, "ner")


@pytest.mark.parametrize("declared_first", [True, False])
def test_imported_values_do_not_reach_a_blind_annotator_through_the_model(team, declared_first):
    if declared_first:
        declare_ner(team)
    team.load([marked()])
    preannotate(team.db, team.project)
    if not declared_first:
        declare_ner(team)
    (tweet,) = team.tweets
    assert "ner=" not in tweet.given + team.export("model") + conllu.write(team.tree(team.member("ann"), tweet))
    assert ("Lang=fr" in team.export("model"), team.export()) == (True, conllu.write(marked()))


def test_the_values_of_a_partly_annotated_import_are_started_from(team):
    team.load([marked().without_annotation()])
    declare_ner(team)
    preannotate(team.db, team.project)
    assert "ner=B-PER" in team.export("model")


def test_unknown_values_and_headless_spans_are_flagged_and_the_second_fixed(team):
    declare_ner(team)
    team.load([marked(["ner=B-ORG", "_", "ner=I-LOC", "ner=I-LOC"])])
    flags = checking.flags_of(team.project, team.tree(team.lead, team.tweets[0], "gold"))
    assert [(flag.word, flag.rule) for flag in flags if ":ner" in flag.rule] == [
        (1, "unknown-value:ner"),
        (3, "span-start:ner"),
    ]
    fixed = team.edit(team.lead, team.tweets[0], "fix", "gold", word=3, rule="span-start:ner")
    assert [word.misc for word in fixed.words[2:]] == ["ner=B-LOC", "ner=I-LOC"]


@pytest.mark.parametrize(
    ("query", "group", "rows"),
    [
        ("ner=LOC", "X.form", ["Le,1"]),
        ("ner=*", "X.ner", ["B-LOC,1", "B-PER,1"]),
        ('pattern { H -> X; X [upos=PROPN, ner="I-LOC"]; H.ner = O }', "X.form, H.ner", ["Havre,O,1"]),
    ],
)
def test_a_search_names_attributes_as_the_scheme_does(team, home, query, group, rows):
    declare_ner(team)
    team.load([marked()])
    client, asked = signed_in_client(create_app(home), team.lead.user), {"q": query, "group": group}
    assert sorted(client.get("/projects/1/search/groups.csv", query_string=asked).text.split()[1:]) == rows
    assert client.get("/projects/1/search", query_string=asked).status_code == 200


def test_an_attributes_name_is_left_alone_where_it_is_no_feature():
    for query in (
        'pattern { X [form="a, ner"]; H -[ner]-> X; meta.ner = "x" }',
        "pattern { X [form=/a.ner/] }",
        "oh, ner",
    ):
        assert with_attributes(query, [NER]) == query


@pytest.mark.parametrize(
    ("rewrite", "values"),
    [
        ('pattern { X [form=Ann] } commands { split X before re"n+" as Y }', "B-PER I-PER O B-LOC I-LOC"),
        ("pattern { X [form=saw]; Y [form=Le] } commands { merge X Y }", "B-PER B-LOC I-LOC"),
        ('pattern { X [ner="B-PER"] } commands { X.ner = "B-LOC" }', "B-LOC O B-LOC I-LOC"),
    ],
)
def test_a_rewrite_can_set_spans_and_keeps_them_whole_over_new_tokens(rewrite, values):
    scheme = parse_scheme(with_declaration(scheme_source("ud"), "ner", NER))
    (tree,) = read_edit(rewrite, Conventions(scheme, "en")).results(WordTable.of([marked()])).values()
    assert [word.misc_value("ner") for word in tree.words] == values.split()
