"""A game's folder as a `Game`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

from arena.base.errors import BadInput, located
from arena.base.text import decode_text, one_line
from arena.bots.bot import Bot, Recipe
from arena.bots.files import SizeLimits, bot_files
from arena.bots.source_store import hash_of
from arena.bots.spelling import respelled
from arena.build.builder import WRAPPER
from arena.games import Event, Game, Option
from arena.referees.manifest import MANIFEST, GameManifest, read_manifest
from arena.referees.terms import Referee, key_of

RULES, VIEWER, KITS, BOTS = "rules.md", "viewer.html", "kits", "bots"
EXTRAS = (RULES, VIEWER, KITS, BOTS)
"""The parts of a game that may change at any time."""

_SIZE = SizeLimits(1000, 20_000, "List what the referee does not need under ignore in game.toml.")
_LARGEST_OPTION = 9_999_999_999


@dataclass(frozen=True, kw_only=True)
class ProgramGame(Game):
    referee: Referee
    manifest: GameManifest = field(hash=False)
    files: Mapping[str, Path] = field(hash=False)
    """Where each file of the hash is on the disk, by its path in the game."""
    extras: Mapping[str, Path] = field(hash=False)
    """The same for its other files."""
    folder: Path
    """Where the `extras` are."""

    @property
    def key(self) -> str:
        return key_of(self.name, self.referee.hash)

    @property
    def program(self) -> Bot:
        """The referee, as something that the builder can build."""
        run, build = (respelled(command, self.files) for command in (self.manifest.run, self.manifest.build))
        return Bot(self.name, "", self.referee.hash, Recipe(run, build, title="a game.toml"))

    @property
    def viewer(self) -> Path | None:
        return self.extras.get(VIEWER)

    @property
    def bots(self) -> list[Path]:
        """Its sparring partners, each a file or a folder. One that is called random comes first."""
        found = [self.folder / BOTS / name for name in self._names_in(BOTS)]
        partners = [path for path in found if path.suffix.lower() not in (".md", ".txt")]
        return sorted(partners, key=lambda path: path.stem != "random")

    @property
    def kits(self) -> dict[str, Path]:
        """Its own starter kits' folders, by language."""
        found = [self.folder / KITS / name for name in self._names_in(KITS)]
        return {path.name: path for path in found if path.is_dir()}

    def _names_in(self, folder: str) -> list[str]:
        names = {path.split("/")[1] for path in self.extras if path.startswith(f"{folder}/")}
        return sorted(name for name in names if not name.startswith("."))

    def wrapped(self, bot: Bot) -> Bot:
        """Return the bot as this game runs it: by its wrapper, unless the bot has a `run` of its own."""
        recipe = bot.recipe
        start = recipe.rename[1] if recipe.rename else recipe.start or recipe.entry
        entry = recipe.script or start
        if not (self.manifest.wrapper and entry):
            return bot
        # "./" keeps a file's name from being read as a flag.
        command = [
            word.replace("{wrapper}", f"./{WRAPPER}").replace("{entry}", f"./{entry}")
            for word in self.manifest.wrapper
        ]
        by_wrapper = replace(
            recipe,
            run=tuple(command),
            build=(),
            kind="",
            languages=(),
            entry=entry,
            title=f"a bot for the wrapper of {self.name}",
            wrapper=self.referee.hash,
        )
        return replace(bot, recipe=by_wrapper)


def read_folder(folder: Path, name: str, *, shown_as: str, home: Path) -> ProgramGame:
    """Return the game in an author's folder. Nothing is copied. `home` is never a part of it."""
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise BadInput(f"{one_line(shown_as)} is not a game: {cause}. Give the folder that holds {MANIFEST}.")
    manifest = read_manifest(folder, shown_as)
    with located(shown_as):
        paths = bot_files(folder, [*manifest.ignore, f"!/{MANIFEST}"], _SIZE, home=home)
    found = {path: folder.absolute() / path for path in paths}
    extras = {path: place for path, place in found.items() if path.split("/")[0] in EXTRAS}
    files = {path: place for path, place in found.items() if path not in extras}
    return make_game(name, hash_of(files), manifest, files, extras, Path(os.path.abspath(folder)))


def make_game(
    name: str,
    source_hash: str,
    manifest: GameManifest,
    files: Mapping[str, Path],
    extras: Mapping[str, Path],
    folder: Path,
) -> ProgramGame:
    def start(*_: object) -> NoReturn:
        raise BadInput(
            f"{name} is a program, so it has no state in Python. Play it with the arena's commands."
        )

    options = [
        Option(key, default, "", minimum=-_LARGEST_OPTION, maximum=_LARGEST_OPTION)
        for key, default in manifest.rules.items()
    ]
    return ProgramGame(
        name=name,
        summary=manifest.summary,
        start=start,
        conceal=_shown_to_nobody,
        options=tuple(options),
        min_seats=min(manifest.seats),
        max_seats=max(manifest.seats),
        table_sizes=tuple(dict.fromkeys(manifest.seats)),
        limits=manifest.limits.model_dump(exclude_none=True),
        has_secrets=manifest.has_secrets,
        round_event="",
        hand_key="",
        rules_text=decode_text(extras[RULES].read_bytes()) if RULES in extras else "",
        referee=Referee(source_hash, manifest.version),
        manifest=manifest,
        files=files,
        extras=extras,
        folder=folder,
    )


def _shown_to_nobody(events: Sequence[Event], seat: int) -> list[Event]:
    """A referee gives each seat its own events, so no seat is shown the arena's."""
    return []
