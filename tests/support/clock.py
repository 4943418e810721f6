"""Scenario time. Builders take `at`, in seconds after their epoch, which is EPOCH unless given."""
from datetime import datetime, timezone

EPOCH = datetime(2026, 10, 5, 9, tzinfo=timezone.utc).timestamp()  # a Monday
MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def rfc3339(at: float, epoch: float = EPOCH) -> str:
    return datetime.fromtimestamp(epoch + at, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def offset(time: str, epoch: float = EPOCH) -> float:
    """The inverse of rfc3339(), to the microsecond."""
    return round(datetime.fromisoformat(time.replace("Z", "+00:00")).timestamp() - epoch, 6)
