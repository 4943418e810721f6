"""Builders and helpers for the tests, the benchmarks and the demo. What the demo imports may use
only the standard library."""
