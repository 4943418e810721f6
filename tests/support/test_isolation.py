"""What the tests start takes nothing from the machine that could lead it to a real service."""
import contextlib
import os
import socket
from pathlib import Path

import pytest

from support import network, program
from support.program import Program
from support.receivers import Receiver
from support.sensor import Sensors, agent_on


def test_a_proxy_in_the_environment_gets_nothing(agenttap: Program, tmp_path: Path,
                                                 monkeypatch: pytest.MonkeyPatch) -> None:
    with (contextlib.closing(Receiver()) as proxy, contextlib.closing(Receiver()) as hook,
          contextlib.closing(Sensors(agenttap, tmp_path)) as sensors):
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        config = {"sinks": [{"type": "webhook", "url": hook.url, "records": ["alert"]}]}
        agenttap.hunt("-c", sensors.configure(config), "--send", "-", stdin=agent_on("a"))
        sensor = sensors.watch("--listen", 0, config=config)
        sensor.post(agent_on("b"))
        sensor.stop()
        assert not proxy.requests and [alert["host"] for alert in hook.stored] == ["a", "b"]


def test_the_developers_configuration_is_not_read(agenttap: Program, tmp_path: Path,
                                                  monkeypatch: pytest.MonkeyPatch) -> None:
    theirs = tmp_path / "agenttap.yaml"
    theirs.write_text("harness_keywords: [corp-agent]")
    monkeypatch.setenv("AGENTTAP_CONFIG", str(theirs))
    assert not agenttap.hunt("-", stdin=agent_on("a", command="corp-agent")).sessions


def test_an_installed_configuration_is_outranked(agenttap: Program, tmp_path: Path,
                                                 monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(program, "INSTALLED_CONFIG", tmp_path)
    assert program.environment()["AGENTTAP_CONFIG"] == os.devnull
    agenttap.run("check")


@pytest.mark.needs_root
def test_a_test_host_cannot_ask_the_machines_resolver(tmp_path: Path,
                                                      monkeypatch: pytest.MonkeyPatch) -> None:
    path = tmp_path / "s"
    monkeypatch.chdir(tmp_path)  # a socket's whole path may be too long
    monkeypatch.setattr(network, "RESOLVER_SOCKETS", [path])
    with socket.socket(socket.AF_UNIX) as resolver, contextlib.ExitStack() as cleanup:
        resolver.bind(path.name)
        try:
            host = network.TestHost(cleanup)
        except PermissionError:
            pytest.skip("needs root with the right to make network namespaces")
        host.run("test", "!", "-S", path)
        assert path.is_socket()
