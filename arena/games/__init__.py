"""The rules of the games, with no I/O, no clock and no bots. It needs only the standard library."""

from arena.games.catalogue import game_names, get_game
from arena.games.evaluator import Evaluator, Position
from arena.games.game import (
    Encoding,
    Event,
    Game,
    Message,
    Move,
    Option,
    Played,
    Rules,
    Scene,
    Seen,
    State,
    View,
)
from arena.games.keys import shuffled
from arena.games.observer import Observer
from arena.games.picture import CardPicture, DialPicture, GridPicture, Picture, PiecePicture, SeatPicture
from arena.games.simulation import Outcome, new_match, simulate

__all__ = [
    "CardPicture",
    "DialPicture",
    "Encoding",
    "Evaluator",
    "Event",
    "Game",
    "GridPicture",
    "Message",
    "Move",
    "Observer",
    "Option",
    "Outcome",
    "Picture",
    "PiecePicture",
    "Played",
    "Position",
    "Rules",
    "Scene",
    "SeatPicture",
    "Seen",
    "State",
    "View",
    "game_names",
    "get_game",
    "new_match",
    "shuffled",
    "simulate",
]
