"""The Models page of a project in a language that has no model."""

import io

import pytest

from testkit.forms import form_on, send
from testkit.git_servers import Repository
from testkit.support import Team, run_jobs, tree_of
from testkit.tiny_bert import tiny_bert
from testkit.tiny_choices import choose_among_tiny
from treecreeper.annotator.models import model_store, retraining
from treecreeper.annotator.store import jobs
from treecreeper.parser.training import automatic
from treecreeper.parser.vocabulary import fingerprint
from treecreeper.ud import conllu

PAGE = "/projects/1/models"


def sleepers(*nouns):
    return [tree_of(f"il/DET/2/det {noun}/NOUN/3/nsubj dorme/VERB/0/root") for noun in nouns]


def file_of(*nouns):
    return "".join(map(conllu.write, sleepers(*nouns)))


@pytest.fixture
def team(db, monkeypatch, tmp_path):
    choose_among_tiny(monkeypatch, tmp_path / "no-hub")
    team = Team(db, language="it", scheme="postwita")
    team.load(["il cane dorme"], split="train")
    db.commit()
    return team


@pytest.fixture
def client(team, client_of):
    return client_of(team.lead.user)


def finished(team, home):
    """The last training, and the card of the newest version."""
    team.db.commit()
    run_jobs(home)
    team.db.expire_all()
    (job,) = jobs.recent(team.db, team.project, 1, jobs.TRAIN)
    versions = model_store.versions(team.db, team.project)
    return job, model_store.card_of(team.db, versions[-1]) if versions else None


def fetch(client, address):
    return send(client, form_on(client, PAGE, "Fetch and train", repository=str(address)))


def test_the_button_starts_anew_while_the_model_knows_only_the_projects_trees(team, home, client):
    pytest.importorskip("transformers")
    assert "So far you have 0" in client.get(PAGE).text
    team.load(sleepers("gatto", "lupo", "topo"), split="train")
    team.db.commit()
    assert "Training takes about" in send(client, form_on(client, PAGE, "Train"), follow_redirects=True).text
    job, card = finished(team, home)
    assert (card.recipe.name, team.project.model_number) == ("fast", 1)
    assert job.message.startswith("Version 1 is trained. It is now in use. The pretrained encoder could not be")
    assert "treebank" not in job.message
    assert "A new model is trained" in client.get(PAGE).text
    assert retraining.with_base(team.db, team.project, retraining.Request(folder="x")).base is None


def test_a_repository_teaches_its_train_files_only_and_the_button_builds_on_that(team, home, client, tmp_path):
    files = {
        "it_x-ud-train-a.conllu": file_of("gatto", "lupo"),
        "it_x-ud-train-b.conllu": file_of("topo", "ghiro"),
        "it_x-ud-dev.conllu": file_of("riccio"),
        "it_x-ud-test.conllu": file_of("orso"),
        "all.conllu": file_of("orso"),
        "not-to-release/train.conllu": file_of("orso"),
        "README.md": "=== Machine-readable metadata (DO NOT REMOVE!) ====\nLicense: CC BY 4.0\n=======\n",
    }
    team.load(["il ghiro dorme"], "held.txt", split="test")
    team.lead.user.is_admin = True
    team.db.commit()
    fetch(client, Repository(tmp_path, files).bare)
    job, card = finished(team, home)
    assert job.state == "done", job.message
    vocabulary = model_store.model_of(team.db, model_store.get_version(team.db, team.project, 1)).vocabulary
    assert vocabulary.trained_on == sorted(fingerprint(tree.text) for tree in sleepers("gatto", "lupo", "topo"))
    assert card.dev == "it_x-ud-dev.conllu"
    assert card.credits[0].endswith("licence CC BY 4.0")
    assert not [*home.uploads.glob("*"), *home.folder.glob("scratch/*")]

    team.load(sleepers("gufo", "falco", "cervo"), "own.conllu", split="train")
    team.db.commit()
    assert "Version 1 is fine-tuned" in client.get(PAGE).text
    send(client, form_on(client, PAGE, "Train"))
    assert finished(team, home)[1].base == card


def test_a_repository_with_only_a_test_file_is_refused(team, home, client, tmp_path):
    team.lead.user.is_admin = True
    team.db.commit()
    fetch(client, Repository(tmp_path, {"it_pud-ud-test.conllu": file_of("orso")}).bare)
    job, card = finished(team, home)
    assert (job.state, card) == ("failed", None)
    assert "no train file" in job.message


def test_only_an_administrator_names_a_path_or_a_new_host(team, client, tmp_path):
    for address in (tmp_path, "https://git.invalid/UD_Italian-X.git"):
        assert fetch(client, address).status_code == 403
    assert not jobs.recent(team.db, team.project, 1, jobs.TRAIN)


def upload(client, nouns_by_file):
    form = form_on(client, PAGE, "Upload and train")
    files = [(io.BytesIO(file_of(noun).encode()), name) for name, noun in nouns_by_file.items()]
    return client.post(form.action, data=form.fields | {"ud_treebank": files}, follow_redirects=True)


def test_an_uploaded_treebank_teaches_neither_its_dev_nor_its_test_file(team, home, client):
    pytest.importorskip("transformers")
    files = {"lupi.conllu": "lupo", "it_x-ud-dev.conllu": "riccio", "it_x-ud-test.conllu": "orso"}
    page = upload(client, files).text
    assert "Scoring on it_x-ud-dev.conllu: 1 tree." in page
    assert "it_x-ud-test.conllu is left out" in page
    assert "fewer than 20 trees say little" in page
    assert "Get a first model" not in page
    job, card = finished(team, home)
    assert ([source.name for source in card.data], card.dev) == (["lupi.conllu"], "it_x-ud-dev.conllu")
    assert team.project.model_number == 1
    assert "Give the treebank again" in job.message


def test_an_upload_of_only_a_test_file_is_refused(team, home, client):
    assert "never trained on" in upload(client, {"it_pud-ud-test.conllu": "orso", "it_x-ud-dev.conllu": "gufo"}).text
    assert not [*jobs.recent(team.db, team.project, 1, jobs.TRAIN), *home.uploads.glob("*")]


def test_a_run_resumes_though_more_trees_were_finished_meanwhile(team):
    team.load(sleepers("gatto", "lupo", "topo"), split="train")
    request, steps = retraining.Request(folder="run"), []

    def interrupt(progress):
        if (progress.stage, progress.done) == ("parser", 5):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        retraining.run(team.db, team.project, request, interrupt)
    team.load(sleepers("gufo", "falco", "cervo"), "more.conllu", split="train")
    retraining.run(team.db, team.project, request, steps.append)
    assert next(step.done for step in steps if step.stage == "parser") == 6


def test_a_model_of_few_trees_learns_from_unannotated_train_tweets_too(team, home, monkeypatch, tmp_path):
    choose_among_tiny(monkeypatch, tiny_bert(tmp_path / "bert", "abcdefghijklmnopqrstuvwxyz"))
    monkeypatch.setattr(automatic, "_FEWEST_POSTS", 1)
    team.load(sleepers("gatto", "lupo", "topo"), split="train")
    team.load(["una volpe corre"], "held.txt", split="test")
    retraining.start(team.db, team.project, retraining.Request(folder="run"))
    job, card = finished(team, home)
    assert "self-training" in {point["stage"] for point in job.curve}
    assert [source.trees for source in card.data if source.role == "unlabelled"] == [1]
    assert retraining.with_base(team.db, team.project, retraining.Request(folder="x")).base is None
