"""Has a release write a sample of what users store: freeze_samples.py BINARY FOLDER

Run it from tests/ with `python3 -m tools.freeze_samples`, and copy only the samples of new formats
to unit/stored. The release runs on a clock set back to the samples' day, which takes libfaketime.
"""
import base64
import json
import shutil
import sys
import tempfile
from pathlib import Path

from support.clock import EPOCH
from support.fake_clock import FakeClock
from support.feed import Feed
from support.program import Program
from support.redis_server import RedisServer
from support.sensor import Sensors
from support.waiting import free_port

KEEP = ["--set", "lookback_days=3650"]


def freeze_redis(program: Program, work: Path, clock: dict[str, str]) -> str:
    """Each key with what DUMP gives for it."""
    with RedisServer(work) as redis:
        def run(*words: str) -> str:
            return program.run(*words, "--redis", redis.url, *KEEP, cwd=work, env=clock).stdout

        run("ingest", "feed.jsonl")
        session = json.loads(run("sessions", "--format", "json"))["id"]
        run("allow", "add", "--agent", "codex", "--reason", "SEC-7", "--expires", "never")
        run("close", session, "--as", "inconclusive", "--note", "first look")
        dumps = {key: redis.call("DUMP", key).encode(errors="surrogateescape")
                 for key in sorted(redis.call("KEYS", "*"))}
    return json.dumps({key: base64.b64encode(dump).decode() for key, dump in dumps.items()},
                      indent=1) + "\n"


def freeze_state(program: Program, work: Path, clock: dict[str, str]) -> Path:
    """Nothing listens at the webhook, so its alerts stay in the spool."""
    sensors = Sensors(program, work)
    sink = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}/"}
    sensor = sensors.watch("--feed", "feed.jsonl", *KEEP, env=clock,
                           config={"sensor": "sample", "sinks": [sink]})
    sensor.wait_for("alert", stage="active")
    sensor.stop()
    sensors.close()
    return work / "sensor-state/watch"


def main(program: Program, out: Path) -> None:
    feed = Feed()
    agent = feed.host("dev-01", "10.20.1.11").start(0, "claude")
    agent.start(1, "bash").writes(2, "src/cart.py")
    agent.looks_up(3, "api.anthropic.com")
    out.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        clock = FakeClock(work)
        clock.set(EPOCH + 60)
        shutil.copy(feed.write(work / "feed.jsonl"), out)
        (out / "records.jsonl").write_text(program.hunt("feed.jsonl", cwd=work).stdout)
        (out / "redis.json").write_text(freeze_redis(program, work, clock.env))
        shutil.copytree(freeze_state(program, work, clock.env), out / "watch")


if __name__ == "__main__":
    main(Program(Path(sys.argv[1]).resolve()), Path(sys.argv[2]))
