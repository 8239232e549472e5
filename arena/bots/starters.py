"""The starter kits. A kit is its files' contents, by their paths."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from string import Template

from arena.base.bundled import DATA
from arena.base.errors import BadInput
from arena.base.text import decode_text
from arena.base.toml import parse_toml
from arena.bots.files import is_vacant

KITS = ("python", "javascript", "cpp", "java", "rust", "go", "typescript", "csharp")

Kit = dict[str, bytes]

_STARTERS = DATA / "bots" / "starters"


def kit_files(language: str) -> list[Path]:
    """Return the files of the kit for the card games."""
    return sorted(path for path in (_STARTERS / language).iterdir() if path.is_file())


def card_kit(language: str) -> Kit:
    return {file.name: file.read_bytes() for file in kit_files(language)}


def neutral_kit(language: str, game: str) -> Kit:
    """Return a kit that plays any legal move, and says nothing of cards."""
    kit = card_kit(language) | {file.name: file.read_bytes() for file in kit_files(f"any-game/{language}")}
    readme = Template((_STARTERS / "any-game" / "README.md").read_text(encoding="utf-8"))
    return kit | {"README.md": readme.substitute(game=game, strategy=strategy_of(kit)).encode()}


def finished_kit(language: str, game: str, rules: str) -> Kit:
    """Return a kit with a strategy for one of OpenSpiel's finished games, and with its rules."""
    kit = neutral_kit(language, game)
    for file in kit_files(f"openspiel/{language}"):
        template = _lines_for(game, file.read_text(encoding="utf-8"))
        kit[file.stem] = template.replace("$game", game).encode()
    return kit | {"README.md": kit["README.md"] + f"\n{rules}".encode()}


def _lines_for(game: str, template: str) -> str:
    """Return the template without the sections that are for other games."""
    labels = {"all", "poker" if game.endswith("poker") else "boards", game.rpartition(":")[2]}
    lines, is_wanted = [], True
    for line in template.splitlines(keepends=True):
        if line.startswith("@"):
            is_wanted = not labels.isdisjoint(line.split())
        elif is_wanted:
            lines.append(line)
    return "".join(lines)


def strategy_of(kit: Kit) -> str:
    """Return the path of the file to edit, or "" in a game's own kit that has no file of that name."""
    return next((path for path in kit if path.lower().startswith("strategy")), "")


def declaring(kit: Kit, game: str) -> Kit:
    """Return the kit with the game named in its bot.toml, unless that names its games already."""
    manifest = kit.get("bot.toml", b"")
    if "games" in parse_toml(manifest, shown_as=f"the bot.toml of a kit of {game}"):
        return kit
    line = f"games = [{json.dumps(game, ensure_ascii=False)}]\n"
    return kit | {"bot.toml": (line + decode_text(manifest)).encode()}


def copy_kit(kit: Kit, folder: Path) -> None:
    """Fill a new or empty folder with the kit."""
    if not is_vacant(folder):
        raise BadInput(f"{folder} exists already, and nothing was overwritten. Name a new or empty folder.")
    for path, content in kit.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def zipped(files: Mapping[str, bytes], folder: str) -> bytes:
    """Return the files as a zip archive of one folder. That of a kit can be uploaded as it is."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(f"{folder}/{path}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
