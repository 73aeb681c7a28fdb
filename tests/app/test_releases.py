import io
import shutil
import zipfile

import pytest

from testkit.owl_treebank import TRAIN, add_post, block, contents, make_clone, with_entry
from testkit.support import case, run, run_jobs, tree_of
from treecreeper.annotator.releases import releases, split_sizes

PAGE = "/projects/1/releases"


def test_page_api_and_command_inherit_the_last_releases_details_alike(team, client_of, tmp_path):
    team.load(case("22"))
    run("release", "birds", "--version", "1", "--licence", "CC BY 4.0", "--summary", "Herons", "--out", tmp_path / "1")
    client, path = client_of(team.lead.user), f"/projects/{team.project.id}/releases"
    run("release", "birds", "--version", "2", "--out", tmp_path / "2")
    client.post(f"/api{path}", json={"version": "3"})
    client.post(path, data={"version": "4"})
    client.post(path, data={"version": "5", "summary": ""})
    found = [(each.options["licence"], each.options["summary"]) for each in releases.listed(team.db, team.project)]
    assert found == [("CC BY 4.0", ""), *[("CC BY 4.0", "Herons")] * 4]


def test_the_page_continues_the_repository_that_it_was_given(team, home, client_of, tmp_path):
    run("import", "birds", clone := make_clone(tmp_path / "UD_English-Owls"))
    client = client_of(team.lead.user)
    shutil.make_archive(tmp_path / "download", "zip", tmp_path, clone.name)
    with (tmp_path / "download.zip").open("rb") as packed:
        assert client.post(f"{PAGE}/repository", data={"repository": packed}).status_code == 303
    assert 'value="The owl team"' in client.get(PAGE).text
    assert client.post(f"{PAGE}/repository", data={"repository": (io.BytesIO(b"no"), "a.zip")}).status_code == 400
    typed = {"in_place": "true", "version": "2.6", "genre": "owls", "id_pattern": "new-{n:03}"}
    assert "“Genre” must be" in client.post(PAGE, data=typed | {"check": "true"}).text
    assert not releases.listed(team.db, team.project)
    add_post(team, "bats/NOUN/2/nsubj flit/VERB/0/root", "train")
    client.post(PAGE, data=typed | {"genre": "web"})
    run_jobs(home)
    files = zipfile.ZipFile(io.BytesIO(client.get(f"{PAGE}/1.zip").data))
    expected = contents(clone)
    expected[TRAIN] += block("new-001", "bats", "flit").encode()
    expected["README.md"] = with_entry("2.6", "Trees: 1 added.").replace("Genre: social", "Genre: web").encode()
    assert {name: files.read(name) for name in files.namelist()} == expected


@pytest.mark.on_servers
def test_a_small_test_split_is_shown_before_any_tweet_is_annotated(team, client_of):
    team.load([f"post{number} " + "owls hoot " * 15 for number in range(400)], split="train")
    team.load([tree_of(f"owl{number}/NOUN/0/root") for number in range(100)], split="test")
    sizes = split_sizes.progress(team.db, team.project, split_sizes.finished(team.db, team.project))
    assert (sizes["train"], sizes["test"], sizes["test"].lacking) == ((0, 12_400, 0), (100, 100, 10_000), 9900)
    assert "9,900" in client_of(team.lead.user).get("/projects/1/releases").text
    assert "test lacks about 9,900 words" in " ".join(client_of(team.lead.user).get("/projects/1").text.split())
    assert "lacks" not in client_of(team.member("first").user).get("/projects/1").text
