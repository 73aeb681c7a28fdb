"""The parts of the benchmarks. The scripts that run them are one folder up."""
