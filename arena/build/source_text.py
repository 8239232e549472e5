"""Making source files that were saved on Windows fit for a Unix toolchain. Only a build's copy changes."""

import codecs
import re
from pathlib import Path

from arena.base.text import decode_text
from arena.bots.project import SUFFIXES

_SIZE_LIMIT = 4 * 1024 * 1024
_ALSO_TEXT = (".h", ".hpp", ".cjs", ".mod", ".pm")
_BUILD_FILES = ("makefile", "package.json", "cmakelists.txt", "cargo.toml", "tsconfig.json")
# Python and Ruby obey a comment in the first two lines that names the file's encoding.
_DECLARATION = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=]")


def normalise(path: Path) -> None:
    """Rewrite a source file or a script as UTF-8 with Unix line ends and no byte-order mark."""
    if path.stat().st_size > _SIZE_LIMIT:
        return
    data = path.read_bytes()
    text = decode_text(data)
    is_source = path.suffix.lower() in (*SUFFIXES, *_ALSO_TEXT) or path.name.lower() in _BUILD_FILES
    # A script with an archive at its end, such as a zipapp, is not text.
    if not (is_source or text.startswith("#!")) or "\0" in text:
        return
    try:
        normalised = text.encode()
    except UnicodeEncodeError:
        unmarked = data.removeprefix(codecs.BOM_UTF8)
        is_declared = path.suffix.lower() in (".py", ".rb") and _DECLARATION.match(unmarked)
        normalised = unmarked if is_declared else unmarked.decode("cp1252", "replace").encode()
    normalised = normalised.replace(b"\r\n", b"\n").rstrip(b"\x1a")
    if normalised != data:
        path.write_bytes(normalised)
