"""How the bot plays. This is the file to edit."""

from turn import Turn


def choose(turn: Turn) -> object:
    """Return a move. The position is in turn.view, and the game's rules say what that holds."""
    if not turn.legal:
        # This game does not list its moves. Return one as its rules spell it: a list or a dict, perhaps.
        return None
    return turn.random.choice(turn.legal)
