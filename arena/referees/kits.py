"""Which starter kits a game has: its own, or else the arena's."""

from arena.base.errors import BadInput
from arena.base.text import listed, quoted
from arena.bots.names import KAGGLE
from arena.bots.starters import KITS, Kit, card_kit, declaring, finished_kit, neutral_kit
from arena.games import Game, openspiel
from arena.games.catalogue import BUILT_IN
from arena.referees.game import KITS as FOLDER
from arena.referees.game import ProgramGame


def kit_languages(game: Game) -> list[str]:
    """Return the languages in which the game has a kit. The first is the default."""
    if not isinstance(game, ProgramGame):
        return list(KITS)
    own = sorted(game.kits, key=lambda language: language != "python")
    # A wrapper would take a kit whose bot.toml has no `run` for a function.
    ours = [language for language in KITS if not game.manifest.wrapper or "bot.toml" in card_kit(language)]
    return list(dict.fromkeys([*own, *ours]))


def kit_for(game: Game, language: str) -> Kit:
    """Return a bot that plays this game, and declares that it does."""
    if language not in kit_languages(game):
        choices = listed(kit_languages(game), "or")
        raise BadInput(f"{game.name} has no kit in {quoted(language)}. Choose {choices}.")
    if isinstance(game, ProgramGame) and language in game.kits:
        start = f"{FOLDER}/{language}/"
        own = {path: place for path, place in game.extras.items() if path.startswith(start)}
        kit = {path.removeprefix(start): place.read_bytes() for path, place in own.items()}
    elif game.name in openspiel.FINISHED_NAMES:
        kit = finished_kit(language, game.name, game.rules_text)
    elif game in BUILT_IN:
        kit = card_kit(language)
    else:
        kit = neutral_kit(language, game.name)
    return declaring(kit, name_in_manifest(game))


def name_in_manifest(game: Game) -> str:
    """Return the game as a bot.toml names it. "./" sets a folder apart from a mistyped installed game."""
    is_folder = isinstance(game, ProgramGame) and not game.name.startswith(KAGGLE)
    return f"./{game.name}" if is_folder else game.name
