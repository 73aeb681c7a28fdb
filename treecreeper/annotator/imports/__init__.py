"""Bringing tweets in, changing their text, and taking an import back."""
