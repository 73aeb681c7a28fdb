"""A project's tweets and the layers of trees on them, which every other feature reads and writes."""
