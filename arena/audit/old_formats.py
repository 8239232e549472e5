"""Reading the header of an audit file of format 1 or 2. No other code knows these formats."""

from typing import Any

import msgspec

from arena.audit.file import Header


def upgraded(old: Any) -> Header:
    """Return the header in the present format. Raises ValueError if it has the wrong shape."""
    try:
        seeded = old.get("knockout") or {}
        deals = iter(seeded.get("deals", ()))
        header = {
            "title": "",
            "method": "batch",
            "voids": [],
            **old,
            "kind": "duel" if old.get("stops_early") else old["kind"],
            "tournament_format": "round-robin" if old["kind"] == "duel" else old["kind"],
            "format_keys": {},
            "entrants": [{"seats": None, "opponent": False, **entrant} for entrant in old["entrants"]],
            "divisions": [
                {
                    **division,
                    "deals": next(deals, 0),
                    "tables": [{"disqualified": [], **table} for table in division["tables"]],
                }
                for division in old["divisions"]
            ],
            "seeds": seeded.get("seeds", []),
            "kept_ties": seeded.get("kept", []),
            "champion": seeded.get("champion"),
        }
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"a key is missing or has the wrong type: {error}") from None
    return msgspec.convert(header, Header)
