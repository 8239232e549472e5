"""The starter kits."""

import io
import shutil
import zipfile
from pathlib import Path

from arena.base.bundled import DATA
from arena.base.errors import BadInput
from arena.bots.files import is_vacant

KITS = ("python", "javascript", "cpp", "java", "rust", "go", "typescript", "csharp")


def copy_kit(language: str, folder: Path) -> list[str]:
    """Fill a new or empty folder with a working bot, and return the names of its files."""
    files = kit_files(language)
    if not is_vacant(folder):
        raise BadInput(f"{folder} exists already, and nothing was overwritten. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return [file.name for file in files]


def packed_kit(language: str) -> bytes:
    """Return a starter kit as a zip archive of one folder. It can be uploaded as it is."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in kit_files(language):
            entry = zipfile.ZipInfo(f"my-{language}-bot/{file.name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def kit_files(language: str) -> list[Path]:
    return sorted(path for path in (DATA / "bots" / "starters" / language).iterdir() if path.is_file())
