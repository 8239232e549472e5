"""Noticing a game that was edited without a new revision, before its matches are mixed with the old ones."""

from time import monotonic

from arena.base.errors import GameFailed
from arena.bots.names import name_key
from arena.games.stepping import SteppedMatch
from arena.match.record import Division, Record
from arena.match.retell import WrongRecord, not_repeated, play_again
from arena.model.parts import DivisionInfo, StoredDivision
from arena.model.tournament import Tournament
from arena.store import matches, tournaments
from arena.store.home import Home
from arena.store.loading import load
from arena.tournament.plan import Plan
from arena.workers.tasks import Leg, LegResult

_SAMPLE = 60
_FEWEST = 6
_SAMPLE_SECONDS = 0.5
# After replaying a new match, a run rests this many times as long before it replays another.
_REST = 100

_found_unchanged: set[tuple[str, int]] = set()
"""The divisions that this process has sampled. It loads a game only once, and a ladder starts many runs."""


def require_same_games(home: Home, plan: Plan) -> None:
    """Replay a sample of each division's stored matches. Raises GameFailed if one no longer follows."""
    stored = tournaments.find(home, plan.name)
    if stored is None:
        return
    # A program's hash shows an edit.
    planned = {name_key(division.terms.name) for division in plan.divisions if not division.terms.referee}
    unseen = {
        division.id
        for division in tournaments.divisions(home, stored)
        if name_key(division.terms.name) in planned
        and (stored.fingerprint, division.id) not in _found_unchanged
    }
    if not unseen:
        return
    tournament = load(home, stored, each_deal=False)
    for division in tournament.divisions:
        if division.id in unseen:
            _replay_sample(home, tournament, division)
            _found_unchanged.add((stored.fingerprint, division.id))


def _replay_sample(home: Home, tournament: Tournament, division: StoredDivision) -> None:
    deadline = monotonic() + _SAMPLE_SECONDS
    for count, match in enumerate(matches.sample(home, tournament, division, _SAMPLE), 1):
        _require_same(division.terms, match.deal, match.record, f"match {match.id}")
        if count >= _FEWEST and monotonic() > deadline:
            return


class SpotChecks:
    """Replays a few of the workers' matches. A worker loads the game anew, and may be on another machine."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._next: dict[int, float] = {}
        """By division, when it is due."""
        self._have_chance: set[int] = set()

    def look_at(self, division: DivisionInfo, leg: Leg, result: LegResult) -> bool:
        """Raise GameFailed if the leg's first match does not repeat. Return whether the store has changed."""
        began = monotonic()
        if not result.matches or began < self._next.get(division.id, 0):
            return False
        record = result.matches[0].bare_record()
        match = _require_same(leg.division, leg.deals[0][1], record, "a match that a worker has just played")
        self._next[division.id] = monotonic() + _REST * (monotonic() - began)
        return bool(leg.division.referee) and self._try_referee(division, match)

    def _try_referee(self, division: DivisionInfo, match: SteppedMatch) -> bool:
        from arena.referees import trial
        from arena.referees.match import RefereedMatch

        game = division.terms.load_program()
        assert game
        assert isinstance(match, RefereedMatch)
        if not tournaments.has_rated_match(self._home, game.referee.hash):
            trial.require_repeatable(game, match.dialogue.sent, seconds=_SAMPLE_SECONDS)
        is_known = division.terms.deal_matters or division.id in self._have_chance
        if is_known or not trial.seed_matters(game, match.dialogue.sent, seconds=_SAMPLE_SECONDS):
            return False
        self._have_chance.add(division.id)
        tournaments.note_chance(self._home, division)
        return True


def _require_same(terms: Division, deal: bytes, record: Record, which: str) -> SteppedMatch:
    try:
        return play_again(terms, deal, record)
    except WrongRecord as error:
        if terms.referee:
            raise not_repeated(terms, which, error) from None
        raise GameFailed(
            f"the game has changed: {terms.game} does not repeat {which} ({error}). Undo the edit, or raise "
            "the game's revision and start a new tournament with --name. If it was not edited, it draws "
            "chance from something other than the deal: test it with check_game."
        ) from None
