"""Times as the store writes them."""

from datetime import UTC, datetime, timedelta


def timestamp(time: datetime | None = None) -> str:
    """Return a time, by default the present one, as text that sorts by time."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def microseconds(stamp: str) -> int:
    """Return a timestamp as microseconds since 1970. Matches store this form, since it is much smaller."""
    return (datetime.fromisoformat(stamp) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def to_the_minute(stamp: str) -> str:
    """Return a timestamp in a form for people."""
    return stamp[:16].replace("T", " ")
