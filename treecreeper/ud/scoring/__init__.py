"""How alike two or more analyses of one text are."""
