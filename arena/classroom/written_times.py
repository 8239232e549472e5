"""Times that a course site has written out for people, in the teacher's language."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache

from arena.base.timestamps import real_time

_TIME = re.compile(r"(.*)(\d{4})\D+(\d\d?)\D{0,3}(\d\d)\s*(?:([ap])\.?\s?m\.?)?", re.IGNORECASE)


def read_written_time(text: str) -> datetime | None:
    """Return a time such as "Mar 4, 2027 915 PM", without an offset, or None if it is not certain."""
    found = _TIME.fullmatch(text)
    if not found:
        return None
    date, year, hour, minute, half = found.groups()
    hours = int(hour)
    if half:
        hours = hours % 12 + (12 if half.lower() == "p" else 0)
    # In a date of numbers alone, nothing says which is the day and which the month.
    if not re.search(r"[^\W\d]{3}", date):
        return None
    day = _day(f"{date} {year}")
    with suppress(ValueError, OverflowError):
        return real_time(day.replace(hour=hours, minute=int(minute))) if day else None
    return None


@cache
def _day(text: str) -> datetime | None:
    """Read a date whose month is written in the teacher's language."""
    import dateparser

    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
