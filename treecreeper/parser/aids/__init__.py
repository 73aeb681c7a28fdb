"""What the models beside the parser share: those in `romanised` and `scrambling`."""
