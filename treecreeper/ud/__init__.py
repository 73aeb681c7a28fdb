"""Trees and CoNLL-U. Nothing here knows of a database, the web or torch."""
