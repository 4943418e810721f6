"""Fixtures and markers for all Python tests."""
import os
import shutil

import pytest

from support.program import Program, binary_under_test


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_root") and os.geteuid() != 0:
        pytest.skip("needs root, to make network namespaces or capture packets")
    for marker in item.iter_markers("needs_program"):
        for name in marker.args:
            if not shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin:/sbin"):
                pytest.skip(f"needs {name}, which is not installed")


@pytest.fixture(scope="session")
def agenttap():
    """The binary named by $AGENTTAP, by default build/agenttap."""
    path = binary_under_test()
    if not path.is_file():
        pytest.fail(f"{path} does not exist; build it, or name another in $AGENTTAP", pytrace=False)
    return Program(path)


@pytest.fixture(scope="session")
def tools_dir():
    """Where the programs of tests/tools were built, in the same build as `agenttap`."""
    return binary_under_test().parent / "tests"
