"""Greedy transition parsers, their ensembles and their distillation (Liu et al. 2018, section 3.3)."""
