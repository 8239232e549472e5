"""The named numbers that a reply may carry, such as the depth of a search."""

from contextlib import suppress

import msgspec

MOST_METRICS = 8
_NAME_LIMIT = 32
_LARGEST = 1e15

_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_number = msgspec.json.Decoder(int | float).decode


def read_metrics(text: msgspec.Raw) -> dict[str, float]:
    """Return the first metrics that are within the limits. Anything else is dropped, and is never a fault."""
    found: dict[str, float] = {}
    with suppress(msgspec.DecodeError, ValueError):
        for name, given in list(_decode_fields(text).items())[: 4 * MOST_METRICS]:
            with suppress(msgspec.DecodeError):
                value = _decode_number(given)
                if len(found) < MOST_METRICS and 0 < len(name) <= _NAME_LIMIT and abs(value) <= _LARGEST:
                    found[name] = value
    return found
