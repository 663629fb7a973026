"""Rowcast beside its peers, on one machine. The method is in docs/benchmarks.md."""
