"""Fixtures that run one generated capture."""
import pytest

from support.program import Program


@pytest.fixture
def decode(agenttap, tmp_path):
    """What `decode` prints for a Capture."""
    return lambda capture, **options: agenttap.decode(capture.write(tmp_path / "a.pcap", **options))


@pytest.fixture
def names(decode):
    return lambda capture, **options: [(r["protocol"], r["name"])
                                       for r in decode(capture, **options)]


@pytest.fixture
def observe(tools_dir, tmp_path):
    """What a hunt observes in a Capture or a file. The last record has the counts."""
    def run(capture, config="version: 1", threads=1, **options):
        (tmp_path / "config.yaml").write_text(config)
        path = capture.write(tmp_path / "a.pcap", **options) if hasattr(capture,
                                                                        "write") else capture
        return Program(tools_dir / "observe").run(tmp_path / "config.yaml", threads, path)
    return run
