"""Which tournaments are public."""

from arena.model.tournament import TournamentInfo
from arena.store import roster, tournaments
from arena.store.home import Home


def why_hidden(home: Home, tournament: TournamentInfo) -> str:
    """Return why a tournament is on no page, or "" if it is public."""
    if not tournament.is_rated:
        return "it is practice"
    if tournament.private_by:
        return "it is private"
    if tournament.says_public:
        return ""
    # A source is older than what is taken from it, so this recursion ends.
    if tournament.source_id and tournament.source_id < tournament.id:
        source = tournaments.by_id(home, tournament.source_id)
        if source.is_frozen or why_hidden(home, source):
            return f"it is from {source.name}, which is {'frozen' if source.is_frozen else 'not public'}"
    if tournament.is_from_file:
        return ""
    if roster.has_tokens_or_hand_ins(home) or tournaments.any_is_frozen(home):
        return "it was not run from a file, and this home has a token, a hand-in or a frozen tournament"
    return ""


def public_tournaments(home: Home) -> list[TournamentInfo]:
    """Return the public tournaments, the most recently run first."""
    return [
        tournament for tournament in reversed(tournaments.every(home)) if not why_hidden(home, tournament)
    ]


def keep_hidden_without(home: Home, source: TournamentInfo) -> None:
    """Mark hidden tournaments that come from `source` as private. Call this before removing `source`.

    Otherwise they could become public once it is gone.
    """
    for tournament in tournaments.every(home):
        if tournament.source_id == source.id and not tournament.private_by and why_hidden(home, tournament):
            tournaments.make_private(home, tournament)
