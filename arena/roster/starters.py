"""The starter kits."""

import shutil
from pathlib import Path

from arena.bundled import DATA
from arena.errors import BadInput
from arena.roster.files import is_vacant

KITS = ("python", "javascript", "cpp", "java", "rust", "go", "typescript", "csharp")


def copy_kit(language: str, folder: Path) -> list[str]:
    """Fill a new or empty folder with a working bot, and return the names of its files."""
    files = sorted(path for path in (DATA / "bots" / "starters" / language).iterdir() if path.is_file())
    if not is_vacant(folder):
        raise BadInput(f"{folder} exists already, and nothing was overwritten. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return [file.name for file in files]
