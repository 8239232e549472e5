"""Comparing a version with the previous version, against the opponent versions that both have met."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from arena.model.parts import Entrant, StoredDivision
from arena.model.tournament import Tournament
from arena.rating.pairs import shares_of
from arena.rating.score import Z95, Shares


class Gain(NamedTuple):
    """The change, in percentage points, in how often a version finishes ahead of an opponent."""

    points: float
    reach: float
    """Half the width of the 95% interval."""
    opponents: int

    @property
    def verdict(self) -> Literal["better", "worse", "too close to call"]:
        if abs(self.points) <= self.reach:
            return "too close to call"
        return "better" if self.points > 0 else "worse"


class Version(NamedTuple):
    entrant: Entrant
    matches: int
    """The number of its matches, against every version of every opponent."""
    before: Entrant | None
    gains: dict[str, Gain | None]
    """The gain in each division, or None where the two versions have no opponent in common."""


def compare_versions(tournament: Tournament, own: Sequence[Entrant]) -> Iterator[Version]:
    """Compare each version with the latest earlier version that has played. `own` has the latest first."""
    ids = [entrant.id for entrant in own]
    by_division = {
        division.terms.name: _by_company(division, ids) for division in tournament.current_divisions
    }
    played = dict.fromkeys(ids, 0)
    for by_entrant in by_division.values():
        for entrant_id, by_company in by_entrant.items():
            played[entrant_id] += sum(shares.matches for shares in by_company.values())
    for number, entrant in enumerate(own):
        before = next((earlier for earlier in own[number + 1 :] if played[earlier.id]), None)
        gains = {}
        if before is not None:
            for name, by_entrant in by_division.items():
                gains[name] = _gain(by_entrant[entrant.id], by_entrant[before.id])
        yield Version(entrant, played[entrant.id], before, gains)


def _by_company(division: StoredDivision, ids: Sequence[int]) -> dict[int, dict[frozenset[int], Shares]]:
    """Return each entrant's results at each of its tables, by the others who sat there."""
    found: dict[int, dict[frozenset[int], Shares]] = {entrant_id: {} for entrant_id in ids}
    for table in division.tables:
        for entrant_id in table.entrants:
            if entrant_id in found and table.tally.deals:
                company = frozenset(table.entrants) - {entrant_id}
                found[entrant_id][company] = shares_of(table.entrants.index(entrant_id), table.tally)
    return found


def _gain(new: Mapping[frozenset[int], Shares], old: Mapping[frozenset[int], Shares]) -> Gain | None:
    common = new.keys() & old.keys()
    if not common:
        return None
    total = gained = variance = 0.0
    for company in common:
        after, before = new[company], old[company]
        weight = after.deals * before.deals / (after.deals + before.deals)
        total += weight
        gained += weight * (after.mean - before.mean)
        variance += weight**2 * sum(shares.padded(1)[1] / shares.deals for shares in (after, before))
    return Gain(
        points=100 * gained / total,
        reach=100 * Z95 * math.sqrt(variance) / total,
        opponents=len(frozenset().union(*common)),
    )
