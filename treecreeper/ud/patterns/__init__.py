"""Tree patterns in a subset of Grew's request syntax (Guillaume 2021). They are parsed into data and never run."""
