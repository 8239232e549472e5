"""The rules of the games, with no I/O, no clock and no bots. It needs only the standard library."""

from arena.games.catalogue import game_names, get_game
from arena.games.game import Event, Game, Move, Option, Rules, State, View
from arena.games.keys import shuffled

__all__ = ["Event", "Game", "Move", "Option", "Rules", "State", "View", "game_names", "get_game", "shuffled"]
