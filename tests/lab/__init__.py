"""Runs real agents against a mock provider in a closed network. See docs/developer/lab.md."""
