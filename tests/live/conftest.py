"""Fixtures for tests of running processes. Each ends what it started."""
import contextlib

import pytest

from support.certificates import make_certificate
from support.network import Network
from support.sensor import Sensors


@pytest.fixture
def sensors(agenttap, tmp_path):
    with contextlib.closing(Sensors(agenttap, tmp_path)) as made:
        yield made


@pytest.fixture
def closing():
    """closing(server) returns the server, and closes it after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda thing: stack.enter_context(contextlib.closing(thing))


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """For 127.0.0.1."""
    return make_certificate(tmp_path_factory.mktemp("tls"), "receiver")


@pytest.fixture
def network():
    with contextlib.ExitStack() as stack:
        try:
            made = stack.enter_context(Network())
        except PermissionError:
            pytest.skip("needs root with the right to make network namespaces")
        yield made
