from click.testing import CliRunner

from testkit.support import run
from treecreeper.cli import main


def said_by_import(project, path, *options):
    return CliRunner().invoke(main, ["import", project, str(path), *options], catch_exceptions=False).stderr


def test_import_says_how_its_new_tweets_get_trees(home, tmp_path):
    posts = tmp_path / "posts.txt"
    posts.write_text("owls hoot\n", encoding="utf-8")
    run("project", "create", "night birds")
    run("project", "create", "gufi", "--language", "it")
    assert "treecreeper preannotate 'night birds'" in said_by_import("night birds", posts)
    assert "annotate" not in said_by_import("night birds", posts)
    assert "has no model" in said_by_import("gufi", posts)
