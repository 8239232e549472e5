"""The names in a zip. Windows writes them in the machine's code page, and does not say which that is."""

import zipfile
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath

from arena.base.text import decode_text
from arena.bots.project import is_source

# Where nothing speaks for another, the first is the format's own.
_CODE_PAGES: tuple[str, ...] = (
    "cp437",
    "cp850",
    "cp852",
    "cp857",
    "cp866",
    "cp737",
    "cp775",
    "cp862",
    "cp720",
    "cp874",
)
_CODE_PAGES += ("cp932", "cp936", "cp949", "cp950")
_MOST_SOURCES, _MOST_BYTES = 50, 64 * 1024


def names_in(archive: zipfile.ZipFile) -> list[str]:
    """Return each member's name, in the code page in which the bot's own code finds most of its files."""
    entries = archive.infolist()
    names = [each.filename for each in entries]
    unclear = {}
    for index, entry in enumerate(entries):
        # zipfile has changed the name if the archive also holds it in Unicode.
        is_known = entry.flag_bits & 0x800 or entry.filename != entry.orig_filename
        if not (is_known or entry.filename.isascii()):
            written = entry.filename.encode("cp437")
            try:
                # macOS writes UTF-8 names without saying so.
                names[index] = written.decode()
            except UnicodeError:
                unclear[index] = written
    if not unclear:
        return names
    code, readings = _code_in(archive), []
    for page in _CODE_PAGES:
        with suppress(UnicodeError):
            readings.append({index: written.decode(page) for index, written in unclear.items()})

    def mentions(reading: dict[int, str]) -> int:
        parts = (part for name in reading.values() for part in name.split("/") if not part.isascii())
        words = {PurePosixPath(part).stem for part in islice(parts, _MOST_SOURCES)}
        return sum(word in code for word in words if not word.isascii())

    best = max(readings, key=mentions)
    return [best.get(index, name) for index, name in enumerate(names)]


def _code_in(archive: zipfile.ZipFile) -> str:
    sources = [
        each for each in archive.infolist() if is_source(each.filename) or each.filename.endswith(".toml")
    ]
    texts = []
    for entry in sources[:_MOST_SOURCES]:
        # A damaged or locked member is reported when it is unpacked.
        if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with suppress(Exception), archive.open(entry) as file:
                texts.append(decode_text(file.read(_MOST_BYTES)))
    return "\n".join(texts)
