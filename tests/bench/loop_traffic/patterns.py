"""What each kind of host does. The sizes and times are assumptions, not measurements."""
import asyncio
import math
from collections.abc import Awaitable, Callable
from random import Random
from typing import NamedTuple

from loop_traffic.client import Client
from loop_traffic.provider import Reply


def around(rng: Random, median: float, spread: float, low: float, high: float) -> float:
    return min(max(rng.lognormvariate(math.log(median), spread), low), high)


def generation(rng: Random, streams: bool, seconds: float) -> Reply:
    wait, writing = around(rng, 1.2, 0.6, 0.3, 8), around(rng, seconds, 0.8, 0.3, 20)
    if streams:
        return Reply(wait, writing, int(800 + writing * 1500))
    return Reply(wait + writing, 0, int(500 + writing * 250))


def tool_time(rng: Random) -> float:
    """Reading a file, a command, a build or test run, or waiting for the person."""
    low, high = rng.choices([(0.02, 0.3), (0.3, 5), (5, 40), (10, 60)], [45, 35, 12, 8])[0]
    return rng.uniform(low, high)


def tool_output(rng: Random) -> int:
    return int(around(rng, 2000, 1.2, 300, 60_000))


async def sub_agent(client: Client, rng: Random, streams: bool) -> None:
    await asyncio.sleep(rng.uniform(0, 1))
    size = rng.randint(10_000, 40_000)
    for _ in range(rng.randint(3, 6)):
        await client.post(size, generation(rng, streams, 2))
        await asyncio.sleep(tool_time(rng))
        size += tool_output(rng)


async def side_request(client: Client, rng: Random) -> None:
    """A title, a safety check or, now and then, a page to summarise."""
    await asyncio.sleep(rng.uniform(0, 4))
    size = rng.randint(10_000, 60_000) if rng.random() < 0.1 else rng.randint(400, 5000)
    await client.post(size, generation(rng, True, 0.5), is_turn=False)


async def agent(client: Client, rng: Random) -> None:
    size = prompt = int(around(rng, 35_000, 0.7, 5000, 120_000))
    streams, side_share = rng.random() < 0.85, rng.choice([0, 0, 0.4])
    compacts_at, delegates_at = (rng.randint(3, 12) if rng.random() < 0.25 else 0 for _ in "12")
    sides = []
    for turn in range(1, 17):
        if rng.random() < side_share:
            sides.append(asyncio.create_task(side_request(client, Random(rng.random()))))
        await client.post(size, generation(rng, streams, 3))
        if turn == delegates_at:
            await asyncio.gather(*(sub_agent(client, Random(rng.random()), streams)
                                   for _ in range(rng.randint(2, 3))))
        else:
            await asyncio.sleep(tool_time(rng))
        size = (prompt if turn == compacts_at else size) + tool_output(rng)
    await asyncio.gather(*sides)


async def chat(client: Client, rng: Random) -> None:
    """A person. The history is resent too, and half of them have attached files."""
    size = rng.choice([rng.randint(500, 3000), rng.randint(8000, 50_000)])
    for turn in range(10):
        await asyncio.sleep(around(rng, 30, 0.8, 3, 90) if turn else 0)
        await client.post(size, generation(rng, True, 5))
        size += int(around(rng, 2000, 0.7, 300, 15_000))


async def work_through(client: Client, rng: Random, jobs: list[tuple[int, Reply]],
                       workers: int) -> None:
    """Flat out, or with a steady or a random wait to stay under a rate limit."""
    low, high = rng.choice([(0, 0.02), (0, 0.02), (1, 1), (0.2, 4)])

    async def worker() -> None:
        while jobs:
            await client.post(*jobs.pop(0))
            await asyncio.sleep(rng.uniform(low, high))

    await asyncio.gather(*(worker() for _ in range(workers)))


def documents(rng: Random, count: int) -> list[tuple[int, Reply]]:
    template, typical = rng.randint(500, 15_000), rng.randint(1000, 25_000)
    spread, streams = rng.uniform(0.1, 1), rng.random() < 0.4
    return [(template + int(around(rng, typical, spread, 100, 150_000)),
             generation(rng, streams, 1.5)) for _ in range(count)]


async def batch(client: Client, rng: Random) -> None:
    await work_through(client, rng, documents(rng, 50), rng.choice([1, 1, 4]))


async def sorted_batch(client: Client, rng: Random) -> None:
    await work_through(client, rng, sorted(documents(rng, 30)), 1)


async def embedding(client: Client, rng: Random) -> None:
    typical, spread = rng.randint(4000, 30_000), rng.uniform(0.05, 0.8)
    sizes = [int(around(rng, typical, spread, 200, 100_000)) for _ in range(40)]
    jobs = [(size, Reply(around(rng, 0.3, 0.5, 0.08, 2), 0, 2000 + size // 2)) for size in sizes]
    await work_through(client, rng, jobs, rng.choice([1, 1, 4]))


async def autocomplete(client: Client, rng: Random) -> None:
    """The text around the cursor grows as it is typed, and changes with a paste or a new file."""
    size = rng.randint(3000, 24_000)
    for _ in range(60):
        await client.post(size, Reply(around(rng, 0.25, 0.5, 0.08, 1.5), rng.uniform(0, 0.4), 700))
        await asyncio.sleep(around(rng, 1.5, 1.1, 0.1, 30))
        size = rng.choices([size + rng.randint(-20, 80), size + rng.randint(100, 1500),
                            rng.randint(3000, 24_000)], [85, 7, 8])[0]


async def upload(client: Client, rng: Random) -> None:
    jobs = [(int(around(rng, 50_000, 1.1, 2000, 600_000)),
             Reply(around(rng, 0.4, 0.5, 0.1, 3), 0, 300)) for _ in range(12)]
    await work_through(client, rng, jobs, rng.choice([1, 1, 3]))


class Pattern(NamedTuple):
    name: str
    act: Callable[[Client, Random], Awaitable[None]]
    hosts: int
    start_within: float  # seconds; spreads the load


AGENT = Pattern("agent", agent, 300, 300)
OTHERS = [Pattern("chat", chat, 200, 60), Pattern("batch", batch, 100, 300),
          Pattern("embedding", embedding, 100, 480),
          Pattern("autocomplete", autocomplete, 100, 360), Pattern("upload", upload, 100, 500)]
# Made to have a loop's shape, so that the known limit has a figure too.
LOOKALIKE = Pattern("sorted batch", sorted_batch, 40, 400)
PATTERNS = [AGENT, *OTHERS, LOOKALIKE]
