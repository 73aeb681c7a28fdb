"""Keeping a project's trees to its conventions: flags, bulk rewrites and the search for errors."""
