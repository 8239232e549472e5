"""Whose cards may be shown. A replay, a log and a fault's message can all give cards away."""

from dataclasses import replace

from arena.model.match import Match
from arena.model.parts import Disqualification
from arena.model.tournament import Tournament, TournamentInfo
from arena.store import matches
from arena.store.home import Home


def hides_all_cards(tournament: TournamentInfo) -> bool:
    """Return whether any of its matches would show cards that other entrants may still be dealt."""
    return tournament.format.shares_deals and tournament.closed_at is None


def why_cards_hidden(home: Home, match: Match) -> str:
    """Return until when a match's cards stay hidden, or "" if nobody will play its deal again."""
    if hides_all_cards(match.tournament):
        return "until the tournament is closed, since every challenger gets the same cards"
    if match.tournament.closed_at or matches.is_deal_over(home, match):
        return ""
    return "until its deal has been played in every rotation"


def without_hidden_faults(home: Home, tournament: Tournament) -> Tournament:
    """Return the tournament with no disqualification citing a match whose cards are hidden."""

    def shown(why: Disqualification) -> Disqualification:
        if why.match_id and why_cards_hidden(home, matches.get(home, why.match_id)):
            return why._replace(match_id=None, fault="")
        return why

    divisions = []
    for division in tournament.divisions:
        disqualified = {entrant: shown(why) for entrant, why in division.disqualified.items()}
        divisions.append(replace(division, disqualified=disqualified))
    return replace(tournament, divisions=divisions)
