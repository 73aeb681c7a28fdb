"""Removing people's words from all that the product holds."""
