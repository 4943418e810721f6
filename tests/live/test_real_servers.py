"""The logs of a real Squid and a real PostgreSQL, each in a network namespace of its own."""
import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from support.certificates import make_certificate
from support.feed import Feed
from support.network import CLIENT, SERVER
from support.packets import Endpoint
from support.story import ANTHROPIC, evidence
from support.waiting import wait_until

pytestmark = pytest.mark.needs_root

POSTGRES = next(Path("/usr/lib/postgresql").glob("*/bin"), None)
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
WITH_UPLOADS = "%ts.%03tu %6tr %>a %Ss/%03>Hs %<st %rm %ru %[un %Sh/%<a %mt %>st"


@pytest.fixture
def folder(network):
    """One that a server can write to once it has left root."""
    network.assign_addresses()
    with tempfile.TemporaryDirectory() as name:
        shutil.chown(name, "nobody")
        os.chmod(name, 0o755)
        yield Path(name)


def wait_for_port(network, port):
    wait_until(lambda: f"{SERVER}:{port}" in network.server.run("ss", "-Hltn"), f"port {port}")


@pytest.mark.needs_program("squid", "nghttpd", "curl")
def test_squid(agenttap, network, folder, tmp_path):
    made = make_certificate(tmp_path, "stand-in", [f"DNS:{ANTHROPIC}"])
    (folder / "hosts").write_text(f"{SERVER} {ANTHROPIC}\n")
    logs = {name: folder / f"{name}.log" for name in ("squid", "common", "combined", "uploads")}
    (folder / "squid.conf").write_text("\n".join([
        f"http_port {SERVER}:3128", f"hosts_file {folder}/hosts", f"dns_nameservers {SERVER}",
        "pid_filename none", f"cache_log {folder}/cache.log", "cache deny all", "pinger_enable off",
        "visible_hostname proxy", "cache_effective_user nobody",
        f"logformat uploads {WITH_UPLOADS}",
        "auth_param basic program /usr/lib/squid/basic_fake_auth", "acl people proxy_auth REQUIRED",
        "http_access allow people",
        *(f"access_log stdio:{path} {name}" for name, path in logs.items()),
        ""]))
    network.server.start("nghttpd", "-a", SERVER, "-d", tmp_path, "443", made.key, made.cert)
    network.server.start("squid", "-N", "-n", f"test{os.getpid()}", "-f", folder / "squid.conf")
    wait_for_port(network, 443)
    wait_for_port(network, 3128)
    (tmp_path / "prompt").write_bytes(bytes(50000))
    network.client.run("curl", "-sS", "--cacert", made.cert, "--proxy", f"ana:Zq8@{SERVER}:3128",
                       "--data-binary", f"@{tmp_path}/prompt", f"https://{ANTHROPIC}/v1/messages")
    for name, path in logs.items():
        wait_until(path.read_text, "the log")
        session = agenttap.hunt(path).session()
        assert (session["host"], session["user"], session["providers"]) == (CLIENT, "ana",
                                                                            ["anthropic"])
        assert session["bytes_in"] > 500 and (session["bytes_out"] > 50000) == (name == "uploads")


@pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL")
@pytest.mark.parametrize("suffix", ["log", "csv", "json"])
def test_postgresql(agenttap, network, folder, tmp_path, suffix):
    data = folder / "data"
    network.server.run(*AS_NOBODY, POSTGRES / "initdb", "--no-sync", "-U", "ana", "-D", data)
    (data / "pg_hba.conf").write_text("host all all all trust\n")
    settings = {"listen_addresses": SERVER, "unix_socket_directories": "",
                "logging_collector": "on",
                "log_destination": {"log": "stderr"}.get(suffix, f"{suffix}log"),
                "log_filename": "db.log",
                "log_min_duration_statement": 0, "log_line_prefix": "%m [%p] %q%r %u@%d ",
                "fsync": "off",
                "shared_memory_type": "mmap", "dynamic_shared_memory_type": "mmap"}
    network.server.start(*AS_NOBODY, POSTGRES / "postgres", "-D", data,
                         *(f"--{key}={value}" for key, value in settings.items()))
    wait_for_port(network, 5432)
    psql = f"{POSTGRES}/psql -h {SERVER} -U ana -Atq postgres"
    wait_until(lambda: "1" in network.client.run("sh", "-c", f"{psql} -c 'SELECT 1' || true"),
               "a login")
    feed = Feed(epoch=time.time())
    script = b"""SELECT inet_client_port(); CREATE TABLE orders (note text);
        INSERT INTO orders VALUES ('Zq8'); DROP TABLE orders; TRUNCATE invoices;"""
    port = int(network.client.run("sh", "-c", psql, stdin=script))
    client = feed.host("dev-01", CLIENT).start(-5, "claude").start(-1, "python3 migrate.py")
    client.connects(0, Endpoint(CLIENT, port), Endpoint(SERVER, 5432))
    log = data / f"log/db.{suffix}"
    wait_until(lambda: "TRUNCATE invoices" in log.read_text(), "the log")
    result = agenttap.hunt("--set", f'protected=[{{"name": "db", "match": ["{SERVER}"]}}]', log,
                           feed.write(tmp_path / "feed.jsonl"))
    assert [(item["object"], item["result"])
            for item in evidence(result.session(), "destructive")] == [
        ("orders", "succeeded"), ("invoices", "failed")]
    assert "ran DROP TABLE orders" in result.session()["summary"] and "Zq8" not in result.stdout
