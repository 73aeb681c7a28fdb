"""What the tests and the benchmarks share. An editable install puts it on the path."""
