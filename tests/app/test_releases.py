from testkit.support import case, run
from treecreeper.annotator.releases import releases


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
