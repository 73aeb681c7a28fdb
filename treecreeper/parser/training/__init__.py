"""From treebanks and a recipe to a scored model."""
