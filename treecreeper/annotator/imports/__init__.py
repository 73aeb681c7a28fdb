"""Bringing tweets in, changing their text, and taking them out again."""
