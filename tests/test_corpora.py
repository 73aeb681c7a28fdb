"""The product on the public corpora. These tests skip where the corpora are missing."""

import subprocess
import sys
from pathlib import Path

import pytest
from udapi import Document

from testkit.support import TINY_RECIPE, Team, corpus, run
from treecreeper.ud import conllu

FOLDERS = ["tweebank", "ewt", "postwita", "hindi-english", "hindi-hdtb", "hindi-pud", "ud-validator/valid"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_corpora_round_trip(db, folder):
    for path in sorted(corpus(folder).iterdir()):
        team = Team(db, path.name)
        team.load(path)
        assert team.export().encode() == path.read_bytes(), path.name


def test_tweebank_is_released_whole_and_valid(tmp_path):
    sources = [corpus(f"tweebank/en-ud-tweet-{split}.conllu") for split in ("train", "dev")]
    run("project", "create", "tweebank")
    run("import", "tweebank", *sources)
    for roots in ("split", "join"):
        outcome = run("release", "tweebank", "--version", roots, "--roots", roots, "--out", tmp_path / roots)
        assert "2,349 tweets, 0 left out" in outcome
        files = [tmp_path / roots / f"en_tweebank-ud-{split}.conllu" for split in ("train", "dev")]
        validator = Path(sys.executable).with_name("udvalidate")
        subprocess.run([validator, "--lang", "en", "--level", "2", "--quiet", *files], check=True)
        for source, file in zip(sources, files, strict=True):
            assert len(list(Document(str(file)).nodes)) == sum(len(tree.words) for tree in conllu.read_file(source))
    assert "las" in run(
        "train", "--train", files[0], "--dev", files[1], "--recipe", TINY_RECIPE, "--out", tmp_path / "m"
    )


@pytest.mark.parametrize(
    ("name", "count", "whole"),
    [
        (
            "twitter-v1-list.json",
            3,
            "“carbon capture & utilization” (CCU). CO2 captured from waste gases or the ambient air can be used to",
        ),
        ("twitter-v1-full-text.json", 1, "more expressive! URL"),
        ("twitter-v2-page.jsonl", 8, "Venezuela mediante Colombia."),
        ("twitter-v2-flat.jsonl", 8, "Venezuela mediante Colombia."),
        ("tweet.js", 2, "transferring between them."),
        ("mastodon-timeline.json", 8, "you can't say that on television"),
    ],
)
def test_the_platforms_own_payloads(team, name, count, whole):
    assert team.load(corpus(f"social-json/{name}")).new == count
    assert any(whole in tweet.text for tweet in team.tweets)
