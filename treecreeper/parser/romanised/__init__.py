"""Text typed in Roman script: the language of each word, and its standard spelling."""
