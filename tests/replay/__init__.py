"""Tests that read files and need no server."""
