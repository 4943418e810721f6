"""Moves the wall clock of other processes, through libfaketime."""
import sys
import time
from pathlib import Path


class FakeClock:
    """The wall clock of the processes that are given `env`. Their steady clock stays real."""

    def __init__(self, folder: Path) -> None:
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if not library:
            sys.exit("install libfaketime")
        self.path = folder / "clock"
        self.env = {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(self.path),
                    "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        self.set(time.time())

    @property
    def now(self) -> float:
        return time.time() + self._offset

    def set(self, now: float) -> None:
        self._offset = round(now - time.time())
        self.path.with_suffix(".new").write_text(f"{self._offset:+}\n")
        self.path.with_suffix(".new").replace(self.path)
