"""Changes to one tree that keep it whole."""
