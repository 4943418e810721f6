"""Tests of reading captures and of the names on the wire."""
