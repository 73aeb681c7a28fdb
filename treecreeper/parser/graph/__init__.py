"""The tagger, lemmatizer and biaffine parser of the recipes `fast` and `accurate`."""
