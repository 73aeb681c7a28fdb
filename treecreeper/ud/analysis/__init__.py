"""What a whole treebank shows: its sizes, its word orders and its inconsistencies."""
