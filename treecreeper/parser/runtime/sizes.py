"""Which models the shipped graphs suit. A graph fixes the sizes of the layers, but not the number of labels."""

from pathlib import Path

from treecreeper.parser.recipe import HashedSettings, Recipe

GRAPHS = Path(__file__).parent / "graphs"


def graphs_of(recipe: Recipe) -> Path | None:
    """Where the graphs for the recipe's sizes belong, if it is of a kind that can have any."""
    tokenizer, encoder, heads = recipe.tokenizer, recipe.encoder, recipe.heads
    if not isinstance(encoder, HashedSettings) or not heads or recipe.partner:
        return None
    sizes = (
        (tokenizer.embedding, tokenizer.hidden),
        (encoder.embedding, encoder.hidden, encoder.layers),
        (heads.arc, heads.relation, heads.tag),
    )
    return GRAPHS / "_".join("-".join(map(str, part)) for part in sizes)


def has_graphs(recipe: Recipe) -> bool:
    folder = graphs_of(recipe)
    return folder is not None and folder.is_dir()
