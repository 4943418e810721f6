"""Simulated traffic to a model provider, for tests/bench/agent-loop."""
