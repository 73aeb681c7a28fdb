"""Text to trees: tokenizer, encoders, heads, decoding and training. Nothing here knows of a database or the web."""
