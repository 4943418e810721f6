"""Tests with servers, network namespaces or a browser, all on this machine."""
