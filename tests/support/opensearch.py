"""A real single-node OpenSearch on loopback, from a conda-forge installation."""
import http.client
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from support.program import Json
from support.waiting import free_port, wait_until

NOBODY = 65534  # OpenSearch refuses to run as root


class OpenSearch:
    def __init__(self, prefix: Path) -> None:
        home = prefix / "libexec/opensearch"
        (home / "plugins").mkdir(exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._folder = Path(tempfile.mkdtemp(prefix="agenttap-opensearch-"))
        config = shutil.copytree(home / "config", self._folder / "config")
        (config / "opensearch.yml").write_text(json.dumps({
            "discovery.type": "single-node", "network.host": "127.0.0.1", "http.port": self.port,
            "transport.port": free_port(), "path.data": f"{self._folder}/data",
            "path.logs": f"{self._folder}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": False}))
        # The stock options write logs below the installation, which may be read-only.
        options = (config / "jvm.options").read_text().splitlines(keepends=True)
        (config / "jvm.options").write_text("".join(o for o in options if "logs/" not in o))
        account: dict[str, Any] = {}
        if os.geteuid() == 0:
            account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in [self._folder, *self._folder.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
        with (self._folder / "output").open("wb") as output:
            self._process = subprocess.Popen(
                ["nice", home / "bin/opensearch"], stdin=subprocess.DEVNULL, stdout=output,
                stderr=output, start_new_session=True, **account, env={
                    "PATH": "/usr/bin:/bin", "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
                    "OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": str(self._folder),
                    "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"})

    def wait_until_ready(self) -> None:
        def ready() -> bool:
            assert self._process.poll() is None, (self._folder / "output").read_text()
            try:
                return self.request("GET", "/_cluster/health")[0] == 200
            except OSError:
                return False

        wait_until(ready, "OpenSearch", timeout=600)

    def close(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        shutil.rmtree(self._folder)

    def request(self, method: str, path: str, body: Json | None = None) -> tuple[int, Json]:
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            link.request(method, path, None if body is None else json.dumps(body),
                         {"Content-Type": "application/json"})
            reply = link.getresponse()
            return reply.status, json.loads(reply.read())
        finally:
            link.close()

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        status, reply = self.request(method, path, body)
        assert status // 100 == 2, reply
        return reply

    def search(self, index: str, query: str = "*") -> list[Json]:
        """The documents that match a query as an analyst would type it."""
        self.call("POST", f"/{index}/_refresh")
        reply = self.call("POST", f"/{index}/_search",
                          {"size": 1000, "query": {"query_string": {"query": query}}})
        return [hit["_source"] for hit in reply["hits"]["hits"]]
