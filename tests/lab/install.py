"""Installs the agents, and what the lab's own scripts need, from npm."""
import fcntl
import json
import subprocess
from collections.abc import Iterable
from pathlib import Path

from lab.agents import Agent

HELPERS = {"node": "22.23.3", "ws": "8.23.4", "undici": "7.30.4", "openai": "6.49.0",
           "@anthropic-ai/sdk": "1.25.0", "@modelcontextprotocol/server-filesystem": "2026.8.31"}


def installed_version(modules: Path, package: str) -> str | None:
    manifest = modules / package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def install(cache: Path, agents: Iterable[Agent], latest: bool) -> Path:
    """Returns the folder of modules. Nothing is installed for the machine as a whole."""
    prefix = cache / ("agents-latest" if latest else "agents-pinned")
    prefix.mkdir(parents=True, exist_ok=True)
    modules = prefix / "node_modules"
    wanted = HELPERS | {agent.package: "latest" if latest else agent.version for agent in agents}
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        missing = [f"{package}@{version}" for package, version in wanted.items()
                   if installed_version(modules, package) != version]
        if missing:
            subprocess.run(["npm", "install", "--prefix", prefix, "--save-exact", "--no-audit",
                            "--no-fund", "--no-package-lock", "--loglevel", "error", *missing],
                           check=True)
    return modules
