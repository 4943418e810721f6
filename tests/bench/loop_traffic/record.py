"""Runs every host at once, in real time. Start it in a new, empty network namespace."""
import asyncio
import json
import multiprocessing
import ssl
import sys
import time
from pathlib import Path
from random import Random
from typing import Any

from loop_traffic import link, provider
from loop_traffic.client import Http1Client, Http2Client
from loop_traffic.patterns import PATTERNS, Pattern

CLIENTS = {"http/1.1": Http1Client, "h2": Http2Client}
LONGEST_RUN = 1800  # seconds


async def note_delays(delays: list[float]) -> None:
    """On a busy machine every host stalls, which the recording then shows too."""
    while True:
        due = time.monotonic() + 0.1
        await asyncio.sleep(0.1)
        delays.append(time.monotonic() - due)


async def run_hosts(certificate: Path, seed: int) -> dict[str, Any]:
    contexts = {name: ssl.create_default_context(cafile=certificate) for name in CLIENTS}
    for name, context in contexts.items():
        context.set_alpn_protocols([name])

    async def host(number: int, pattern: Pattern) -> dict[str, Any]:
        rng, protocol = Random(f"{seed} {number}"), list(CLIENTS)[number % 2]
        client = CLIENTS[protocol](number, contexts[protocol], keeps_alive=rng.random() < 0.75)
        await asyncio.sleep(rng.uniform(0, pattern.start_within))
        await pattern.act(client, rng)
        client.close()
        return {"address": client.address, "pattern": pattern.name, "protocol": protocol,
                "turn_starts": client.turn_starts}

    everyone = [pattern for pattern in PATTERNS for _ in range(pattern.hosts)]
    hosts = asyncio.gather(*(host(number, pattern) for number, pattern in enumerate(everyone)))
    delays: list[float] = []
    watching = asyncio.create_task(note_delays(delays))
    results = await asyncio.wait_for(hosts, LONGEST_RUN)
    watching.cancel()
    return {"seed": seed, "hosts": results, "delay": sorted(delays)[len(delays) * 99 // 100]}


def main(folder: Path, seed: int) -> None:
    if Path("/proc/net/route").read_text().count("\n") > 1:
        sys.exit("this network namespace has routes; run tests/bench/agent-loop instead")
    certificate = provider.make_certificate(folder)
    processes = multiprocessing.get_context("fork")
    ready, stop = processes.Event(), processes.Event()
    wire = processes.Process(target=link.carry, daemon=True,
                             args=(link.open_device(), folder / "span.pcap", seed, stop))
    wire.start()
    processes.Process(target=provider.serve, args=(certificate, ready), daemon=True).start()
    if not ready.wait(60):
        sys.exit("the mock provider did not start")
    recording = asyncio.run(run_hosts(certificate, seed))
    stop.set()
    wire.join()
    (folder / "hosts.json").write_text(json.dumps(recording))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
