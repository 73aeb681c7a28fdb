"""Taggers that run before the parser, whose tags it reads (Liu et al. 2018, section 3.2)."""
