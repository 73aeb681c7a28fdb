"""A treebank that lives in a git repository: pulling it, and writing the changed trees back."""
