"""The Redis store, and processes that share it."""
