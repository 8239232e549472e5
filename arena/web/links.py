"""Where the pages are. Every address is relative, so the site works under any path and from a folder."""

from collections.abc import Container
from urllib.parse import quote, urlencode

from arena.bots.names import name_key, tidy_name


class Links:
    """The addresses of the live site, as seen from a page that is `depth` folders down."""

    is_live = True

    def __init__(self, depth: int, *, has_play: bool = False) -> None:
        self.has_play = has_play
        self.root = "../" * depth or "./"

    def asset(self, name: str) -> str:
        return f"{self.root}static/{name}"

    def home(self) -> str:
        return self.root

    def page(self, name: str) -> str:
        return f"{self.root}{name}"

    def rules(self, game: str) -> str:
        return f"{self.root}rules?game={quote(game, safe=':')}"

    def menu(self) -> list[tuple[str, str]]:
        play = [("Play", self.play())] if self.has_play else []
        return [("Tournaments", self.root), *play, *self._guides(), ("My bots", self.page("me"))]

    def _guides(self) -> list[tuple[str, str]]:
        return [(label, self.page(label.lower())) for label in ("Rules", "Protocol", "Enter")]

    def play(self, **choices: object) -> str:
        return f"{self.root}play?{urlencode(choices)}".removesuffix("?")

    def kit(self, language: str, game: str = "") -> str:
        return self.root + quote(kit_file(language, game))

    def viewer(self, game_key: str) -> str:
        return self.root + quote(viewer_file(game_key))

    def tournament(self, name: str) -> str:
        return f"{self.root}tournaments/{quote(name)}"

    def board(self, tournament: str, board: str) -> str:
        return f"{self.tournament(tournament)}#{quote(board)}"

    def data(self, tournament: str) -> str:
        return f"{self.root}api/tournaments/{quote(tournament)}/leaderboard"

    def bot(self, tournament: str, name: str) -> str:
        return f"{self.tournament(tournament)}/bots/{quote(name)}"

    def meetings(self, tournament: str, name: str, other: str) -> str:
        """Return the address of the list of the matches between two bots."""
        return f"{self.bot(tournament, name)}?against={quote(other)}#matches"

    def match(self, match_id: int) -> str | None:
        """Return the address of the match's page, or None if it has no page."""
        return f"{self.root}matches/{match_id}"


class FolderLinks(Links):
    """The addresses in a report, which has one tournament and only some of its matches."""

    is_live = False

    def __init__(self, depth: int, replays: Container[int]) -> None:
        super().__init__(depth)
        self._replays = replays

    def home(self) -> str:
        return f"{self.root}index.html"

    def menu(self) -> list[tuple[str, str]]:
        return [("Leaderboard", self.home()), *self._guides()]

    def page(self, name: str) -> str:
        return f"{self.root}{name}.html"

    def rules(self, game: str) -> str:
        return f"{self.page('rules')}#{quote(game, safe=':')}"

    def tournament(self, name: str) -> str:
        return self.home()

    def data(self, tournament: str) -> str:
        return f"{self.root}leaderboard.json"

    def bot(self, tournament: str, name: str) -> str:
        return f"{self.root}{quote(bot_file(name))}"

    def match(self, match_id: int) -> str | None:
        return f"{self.root}matches/{match_id}.html" if match_id in self._replays else None


def bot_file(name: str) -> str:
    return f"bots/{name_key(name).replace(':', '=')}.html"


def kit_file(language: str, game: str = "") -> str:
    """Return the path of a game's kit, or without a game, of the kit for the card games."""
    return f"kits/{tidy_name(game)}/{language}.zip" if game else f"kits/{language}.zip"


def viewer_file(game_key: str) -> str:
    return f"viewers/{game_key}.html"
