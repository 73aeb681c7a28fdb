"""The pages that bring posts and trees in, and take them out."""
