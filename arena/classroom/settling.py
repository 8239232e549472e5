"""How many deals each mark needs.

A score is looked at after `deals`, and again each time that number has doubled, up to `max_deals`. Every look
is a chance for luck to pass an equal bot, so the looks share one allowance of 5%.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.boards.against import shares_against_one
from arena.boards.results import of_tournament
from arena.bots.names import name_and_hash, name_key
from arena.classroom.marks import Evidence, is_decided
from arena.classroom.scheme import Scheme, opponent_named
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Tournament
from arena.rating.score import Z95, Score
from arena.store import roster
from arena.store.home import Home

FALSE_PASSES = 0.05


def looks_between(least: int, most: int) -> list[int]:
    """Return the numbers of deals at which a score is looked at."""
    found = [least]
    while found[-1] < most:
        found.append(min(2 * found[-1], most))
    return found


def reach_for(looks: int) -> float:
    """Return how many standard errors an interval reaches to each side, if there are this many looks."""
    return max(Z95, NormalDist().inv_cdf(1 - FALSE_PASSES / looks))


class _Progress(NamedTuple):
    look: int
    """The look that a bot's tables against one opponent have reached, or are on their way to."""
    is_complete: bool


class Scores:
    """Each bot's score against the teacher's bots, and how far it has been played."""

    def __init__(self, home: Home, tournament: Tournament, scheme: Scheme | None) -> None:
        self._tournament, self._scheme = tournament, scheme
        self._strangers = {bot.id for bot in roster.every(home) if bot.is_sent_in}
        results, _ = of_tournament(tournament)
        self._shares = cache(lambda name, version: shares_against_one(results, (name_key(name), version)))
        most = scheme.max_deals if scheme else {}
        self._looks: dict[int, list[int]] = {}
        for division in tournament.current_divisions:
            most_deals = most.get(name_key(division.terms.name), division.deals)
            self._looks[division.id] = looks_between(division.deals, most_deals)
        self._count = max(map(len, self._looks.values()))
        self._tables: dict[int, list[tuple[StoredDivision, Table]]] = defaultdict(list)
        for division in tournament.current_divisions:
            for table in tournament.tables_in_play(division):
                for entrant in set(table.entrants):
                    self._tables[entrant].append((division, table))

    def opponent(self, given: str) -> Entrant:
        entrants = self._tournament.current_entrants
        name, version = name_and_hash(given)
        possible = [entrant for entrant in entrants if entrant.is_opponent]
        if not possible:
            possible = entrants if version else self._without_strangers(entrants, name)
        by_name = {
            entrant.name: entrant for entrant in possible if entrant.version.startswith(version.lower())
        }
        return by_name[opponent_named(name, by_name)]

    def _without_strangers(self, entrants: Sequence[Entrant], name: str) -> list[Entrant]:
        """Return the entrants that are not hand-ins or uploads. Raises BadInput if `name` means only those.

        Students choose their bots' names, so a name alone never means a hand-in or an upload.
        """
        named = [entrant for entrant in entrants if name_key(entrant.name) == name_key(name)]
        if named and all(entrant.bot_id in self._strangers for entrant in named):
            raise BadInput(
                f"{named[0].name} is a hand-in or an upload. If you mean it, name its version: "
                f"{named[0].name}@{named[0].version[:7]}."
            )
        return [entrant for entrant in entrants if entrant.bot_id not in self._strangers]

    def score(self, entrant: Entrant, opponent: Entrant) -> Score | None:
        shares = self._shares(opponent.name, opponent.version).get((name_key(entrant.name), entrant.version))
        return shares.score(reach_for(self._count)) if shares else None

    def evidence(self, entrant: Entrant, opponent: Entrant) -> Evidence:
        look, is_complete = self._progress(entrant, opponent)
        has_most = bool(self._scheme and self._scheme.max_deals)
        can_go_on = look != self._count - 1 and self._shared_tables(entrant, opponent)
        is_last = has_most and is_complete and not can_go_on
        return Evidence(self.score(entrant, opponent), is_complete, is_last)

    def _shared_tables(self, entrant: Entrant, opponent: Entrant) -> list[tuple[StoredDivision, Table]]:
        own = self._tables[entrant.id] if entrant != opponent else []
        return [(division, table) for division, table in own if opponent.id in table.entrants]

    def _deals_at(self, look: int, division: StoredDivision) -> int:
        looks = self._looks[division.id]
        return looks[min(look, len(looks) - 1)]

    def _progress(self, entrant: Entrant, opponent: Entrant) -> _Progress:
        tables = self._shared_tables(entrant, opponent)
        if self._count == 1:
            return _Progress(0, not any(table.missing for _, table in tables))
        look = 0
        while look < self._count - 1:
            if all(table.deals_begun <= self._deals_at(look, division) for division, table in tables):
                break
            look += 1
        is_complete = all(
            table.complete_deals >= self._deals_at(look, division) for division, table in tables
        )
        return _Progress(look, is_complete)

    def further_deals(self, bot_ids: Collection[int]) -> Mapping[int, int]:
        """Return, by table, how many deals the marks of these bots need next."""
        scheme = self._scheme
        wanted: dict[int, int] = defaultdict(int)
        if scheme is None or self._count == 1:
            return wanted
        entrants = [entrant for entrant in self._tournament.current_entrants if entrant.bot_id in bot_ids]
        for given in scheme.opponents:
            opponent = self.opponent(given)
            for entrant in entrants:
                look, is_complete = self._progress(entrant, opponent)
                if is_complete and not is_decided(scheme, given, self.score(entrant, opponent)):
                    look += 1
                for division, table in self._shared_tables(entrant, opponent):
                    wanted[table.id] = max(wanted[table.id], self._deals_at(look, division))
        return wanted
