"""The training loop that every network shares, and its checkpoints."""
