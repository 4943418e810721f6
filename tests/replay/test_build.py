"""The layers of the source, and the hardening of the binary."""
import subprocess
import sys

import pytest

from support.program import PROJECT


@pytest.mark.parametrize("source, included, allowed", [
    ("sensor/engine", "store", True), ("sensor/store", "engine", False),
    ("sensor/endpoint", "network", False), ("parsers/wire", "base", False),
    ("sensor/misc", "base", False)])
def test_an_include_may_only_point_down(tmp_path, source, included, allowed):
    (tmp_path / source).mkdir(parents=True)
    (tmp_path / source / "a.c").write_text(f'#include "sensor/{included}/b.h"\n')
    run = subprocess.run([sys.executable, PROJECT / "tests/layers", tmp_path], capture_output=True)
    assert (run.returncode == 0) == allowed


@pytest.mark.needs_program("readelf")
def test_the_binary_is_hardened(agenttap):
    elf = subprocess.check_output(["readelf", "-W", "-ld", "--dyn-syms", agenttap.path], text=True)
    assert "GNU_RELRO" in elf and "NOW" in elf and "PIE" in elf
    assert "__stack_chk_fail" in elf
    assert agenttap.sanitized or "printf_chk" in elf
