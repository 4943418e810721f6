"""Builders and helpers for the tests, the benchmarks and the demo. Standard library only."""
