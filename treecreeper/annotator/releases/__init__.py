"""Validated releases of a project's gold trees."""
