"""Runs `decode --events` on records and compares the result with what a test expects."""
from collections.abc import Sequence
from typing import Any

from support.program import Json, Program, Result
from support.tool_records import lines


def decode_bytes(agenttap: Program, data: bytes, host: str = "", status: int | None = 0) -> Result:
    return agenttap.run("decode", "--events", f"{host}=-" if host else "-", stdin=data,
                        status=status)


def lookup(event: Any, path: str) -> Any:
    """The value at a path such as "ancestors.0.pid", or None."""
    for step in path.split("."):
        if isinstance(event, list):
            event = event[int(step)] if int(step) < len(event) else None
        elif event is not None:
            event = event.get(step)
    return event


def check(agenttap: Program, records: Json | Sequence[Json | str],
          expected: Json | list[Json] | str, host: str = "") -> None:
    """`expected` gives some fields of each event by path, or words of why there is no event."""
    text = lines([records] if isinstance(records, dict) else records)
    result = decode_bytes(agenttap, text.encode(), host)
    events = result.of_type("event")
    if isinstance(expected, str):
        assert events == []
        [reason] = result.coverage["inputs"][0]["reasons"]
        assert expected in reason
        return
    wanted = [expected] if isinstance(expected, dict) else expected
    assert len(events) == len(wanted), events
    found = [{path: lookup(event, path) for path in fields}
             for event, fields in zip(events, wanted)]
    assert found == wanted, found
