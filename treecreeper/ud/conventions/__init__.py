"""Schemes, and checking and converting trees by them."""
