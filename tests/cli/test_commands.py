import json
import re
import socket
import subprocess
import sys

import click
import pytest

from testkit.support import CHECKOUT, PASSWORD, SAMPLE_POSTS, TINY_RECIPE, case, case_text, forms, run
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.store.policy import Policy
from treecreeper.cli import main
from treecreeper.ud import conllu


def test_from_posts_to_a_trained_model(tmp_path):
    (tmp_path / "posts.txt").write_text("\n".join(SAMPLE_POSTS[:10]), encoding="utf-8")
    run("project", "create", "birds")
    assert run("import", "birds", tmp_path / "posts.txt") == "10 new, 0 already there, 0 conflicts\n"
    assert run("preannotate", "birds") == "Pre-annotated 10 tweets.\n"
    assert run("export", "birds") == ""
    (tmp_path / "trees.conllu").write_text(run("export", "birds", "--layer", "model"), encoding="utf-8")
    for layer in ("gold", "a", "b"):
        run("import", "birds", tmp_path / "trees.conllu", "--layer", layer)
    assert json.loads(run("agreement", "--project", "birds", "--json"))["las"] == 100
    train, dev, test = run("export", "birds", "--out", tmp_path / "out", "--by-split").splitlines()
    assert "las" in run(
        "train", "--train", train, test, "--dev", dev, "--recipe", TINY_RECIPE, "--out", tmp_path / "model"
    )
    assert "not empty" in run("train", "--train", train, "--out", tmp_path / "model", status=1)
    assert forms(conllu.read_tree(run("parse", "--model", tmp_path / "model", input="my cat\n"))) == ["my", "cat"]
    assert run("preannotate", "birds", "--model", tmp_path / "model") == "Pre-annotated 0 tweets.\n"
    assert "Version 3 has LAS" in run("train", "--project", "birds", "--base", "2")
    run("model", "promote", "birds", 3)
    run("model", "rollback", "birds")
    assert "2 uploaded (in use)" in run("model", "list", "birds")


def test_agreement_and_scores_of_files():
    files = case("21_agreement_a"), case("21_agreement_b")
    for command in ("agreement", "evaluate"):
        found = json.loads(run(command, *files, "--json"))
        assert [found[metric] for metric in ("tokens", "upos", "uas", "las")] == [72.73, 54.55, 36.36, 18.18]
    assert re.search(r"LAS with subtypes +18.18", run("evaluate", *files))
    assert json.loads(run("agreement", case("02"), case("22"), "--json"))["las"] is None


def test_parsing_tokenized_input_keeps_the_tokens_and_reads_no_label():
    given = case_text("07_three_part_mwt.expected")
    parsed = run("parse", "--tokenized", input=given)
    assert conllu.read_tree(parsed).without_annotation() == conllu.read_tree(given).without_annotation()
    assert run("parse", "--tokenized", input=given.replace("AUX", "X").replace("aux", "dep")) == parsed


def test_a_user_is_added_with_a_password_from_standard_input(db):
    run("user", "add", "boss", "--admin", "--password-stdin", input=f"{PASSWORD}\r\n")
    assert accounts.authenticate(db, "boss", PASSWORD).is_admin


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "nothing"], "There is no project 'nothing'"),
        (["project", "create", "x", "--scheme", "odd"], "There is no scheme 'odd'"),
        (["project", "create", "x", "--language", "English"], "ISO 639"),
        (["evaluate", case("17"), case("02")], "line 13"),
        (["train"], "Name the training data"),
        (["train", "--train", case("02"), "--recipe", case("02")], "is not TOML"),
    ],
)
def test_a_mistake_gives_one_message(arguments, cause):
    assert cause in run(*arguments, status=1)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in run("serve", "--port", taken.getsockname()[1], status=1)


def test_neither_help_nor_the_pages_load_torch():
    code = "import sys, treecreeper.cli; assert 'sqlalchemy' not in sys.modules; "
    code += "import treecreeper.app; assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT).returncode == 0


def commands(group, path="treecreeper"):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{path} {name}") if isinstance(command, click.Group) else [(f"{path} {name}", command)]
        )


def test_every_command_option_and_setting_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in (CHECKOUT / "docs").glob("*.md"))
    for name, command in commands(main):
        options = [option for option in command.params if isinstance(option, click.Option) and not option.hidden]
        for term in [name, *((option.secondary_opts or option.opts)[0] for option in options)]:
            assert term in manual
    assert [name for name in Policy.model_fields if f"`{name}`" not in manual] == []
