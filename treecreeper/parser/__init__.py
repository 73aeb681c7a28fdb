"""Text to trees: tokenizer, encoders, heads, decoding and training. Nothing here knows of a database or the web."""

import os

# Huge pages spare torch a page fault for every 4 kB of each new tensor: a fifth of a training step.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
# oneDNN keeps a kernel for every batch shape that it has seen, which otherwise grows to gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
