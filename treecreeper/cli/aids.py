"""The commands that train and use the aids: the model of Romanised text, and the scrambling detector."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treecreeper.cli.common import (
    FILE,
    in_project,
    named_scheme,
    progress_bars,
    scheme_of_labels,
    seed_option,
    tell,
    texts_option,
)
from treecreeper.errors import UserError

if TYPE_CHECKING:
    from treecreeper.parser.aids.aid_files import Kind

Files = tuple[Path, ...]
_out_option = click.option("--out", required=True, type=click.Path(path_type=Path), help="The new aid's file.")
_pretrained_option = click.option(
    "--pretrained",
    metavar="NAME",
    help="A Hugging Face model or its folder, such as FacebookAI/xlm-roberta-base. More accurate, and much slower.",
)


def _prepare_out(out: Path) -> None:
    if out.exists():
        raise UserError(f"{out} exists. Name a new file with --out.")
    out.parent.mkdir(parents=True, exist_ok=True)


@click.group()
def aid() -> None:
    """Train the aids for Romanised and scrambled text, and give them to projects."""


@aid.command("train-romanised")
@click.option("--language", required=True, help="The tag of the language to transliterate, such as hi.")
@click.option("--pairs", multiple=True, type=FILE, help="Lines of a typed word, its spelling and perhaps a count.")
@click.option("--tagged", multiple=True, type=FILE, help="CoNLL-U with Lid= and Norm=, or lines of word and language.")
@texts_option
@click.option("--counts", multiple=True, type=FILE, help="Lines of a word in standard spelling and its count.")
@_pretrained_option
@seed_option
@_out_option
def train_romanised(
    language: str,
    pairs: Files,
    tagged: Files,
    texts: Files,
    counts: Files,
    pretrained: str | None,
    seed: int,
    out: Path,
) -> None:
    """Learn to identify each word's language, and to spell it in the standard way."""
    from treecreeper.parser.romanised import training

    _prepare_out(out)
    with progress_bars() as report:
        training.train_romanised(language, pairs, tagged, texts, counts, seed, report, pretrained).save(out)
    click.echo(out)


@aid.command("train-detector")
@click.argument("files", nargs=-1, required=True, type=FILE)
@scheme_of_labels
@texts_option
@_pretrained_option
@seed_option
@_out_option
def train_detector(
    files: Files, scheme: str | None, texts: Files, pretrained: str | None, seed: int, out: Path
) -> None:
    """Learn to tell the sentences of treebanks from their scrambled variants."""
    from treecreeper.parser.aids.texts import read_sentences
    from treecreeper.parser.scrambling import detector_training
    from treecreeper.parser.scrambling.variants import Scrambling
    from treecreeper.ud.conllu import read_file

    _prepare_out(out)
    trees = [tree for file in files for tree in read_file(file)]
    settings = Scrambling(labels=named_scheme(scheme).clauses)
    more = [tree for path in texts for tree in read_sentences(path)]
    with progress_bars() as report:
        detector_training.train_detector(trees, settings, more, seed, report, pretrained).save(out)
    click.echo(out)


@aid.command()
@click.argument("project")
@click.argument("file", type=FILE)
def add(project: str, file: Path) -> None:
    """Give a project an aid, in place of the one of that kind."""
    from treecreeper.annotator.models import aid_changes

    with in_project(project) as (db, actor), file.open("rb") as stream:
        kind = aid_changes.add(db, actor, file.name, stream)
        click.echo(aid_changes.refresh(db, actor.project, kind))


@aid.command()
@click.argument("project")
@click.argument("kind", type=click.Choice(["romanised", "detector"]))
def remove(project: str, kind: "Kind") -> None:
    """Take an aid away from a project."""
    from treecreeper.annotator.models import aid_changes

    with in_project(project) as (db, actor):
        aid_changes.remove(db, actor, kind)
        click.echo(aid_changes.refresh(db, actor.project, kind))


@click.command()
@click.argument("file", type=FILE)
@click.option("--romanised", required=True, type=FILE, help="A model of Romanised text.")
def transliterate(file: Path, romanised: Path) -> None:
    """Print posts or trees as CoNLL-U, with each word's language and standard spelling in MISC."""
    from treecreeper.parser.aids.texts import read_sentences
    from treecreeper.parser.romanised.model import Romanised
    from treecreeper.ud import conllu

    trees = read_sentences(file)
    Romanised.load(romanised).fill(trees)
    sys.stdout.writelines(map(conllu.write, trees))


@click.command()
@click.argument("file", type=FILE)
@click.option("--detector", required=True, type=FILE, help="A scrambling detector.")
@click.option("--romanised", type=FILE, help="A model of Romanised text, to run first.")
@click.option("--above", type=click.FloatRange(0, 1), default=0, help="Leave out posts up to this probability.")
def detect(file: Path, detector: Path, romanised: Path | None, above: float) -> None:
    """Print each post or tree's text after the probability that it is scrambled."""
    from treecreeper.parser.aids.texts import read_sentences
    from treecreeper.parser.romanised.model import Romanised
    from treecreeper.parser.scrambling.detector import Detector

    trees = read_sentences(file)
    if romanised:
        Romanised.load(romanised).fill(trees, revise=False)
    rated = zip(Detector.load(detector).rate(trees), trees, strict=True)
    lines = [f"{rating:.3f}\t{tree.text}\n" for rating, tree in rated if rating > above or not above]
    sys.stdout.writelines(lines)
    tell(f"{len(lines):,} of {len(trees):,}.")


COMMANDS = (aid, transliterate, detect)
