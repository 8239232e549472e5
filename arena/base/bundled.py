"""Where the files that ship with the arena are: bots, starter kits, tournament files and the protocol."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries them under arena/data; a checkout has them beside the package.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent
