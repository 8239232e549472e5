"""A bot's files, and which of them are its own code."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from arena.base.errors import BadInput
from arena.base.text import decode_text, one_line
from arena.process.languages import SUFFIXES as SUFFIXES

# Text files do not count as documents, since a bot may read them.
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp", ".mp4", ".mov")
_TEXT_LIMIT = 1024 * 1024
_TESTS = re.compile(
    r"(^|/)([Tt]ests?|__tests__|\w+\.Tests?)/|^(spec|examples?|benches|benchmarks?|docs?)/"
    r"|(^|/)(unit)?tests?[_.-][^/]*$|[_.-](tests?|spec)\.\w+$|[a-z0-9]Tests?\.\w+$"
)
_DEPENDENCIES = re.compile(r"(^|/)(node_modules|_?vendor|third[_-]?party|external|site-packages|\.\w+)/")
_CONFIGURATION = re.compile(
    r"(^|/)(\.[^/]+|[^/]+\.(config|conf|d)\.\w+|(setup|conftest|noxfile|conanfile|__init__)\.py|build\.rs"
    r"|(gulp|grunt)file\.\w+|extconf\.rb|Makefile\.PL"
    r"|(build|compile|make|install|setup|configure|clean|package|zip)(\.py|\.js|([_-]\w+)?\.sh)"
    r"|(run|start|submit)([_-]\w+)?\.sh)$",
    re.IGNORECASE,
)


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def is_source(path: str) -> bool:
    return suffix_of(path) in SUFFIXES


def without_txt(path: str) -> str:
    """Return a source file's path without a stray final space, or the ".txt" that Notepad adds."""
    if is_source(path.rstrip(" ")):
        return path.rstrip(" ")
    if suffix_of(path) == ".txt" and is_source(path[:-4]):
        return path[:-4]
    return path


def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))


def is_dependency(path: str) -> bool:
    return bool(_DEPENDENCIES.search(path))


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.search(path))


class Project:
    """The files of one version, by their relative paths."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self.files = files

    def __contains__(self, path: object) -> bool:
        return path in self.files

    def ending_in(self, *suffixes: str) -> list[str]:
        return [path for path in self.files if suffix_of(path) in suffixes]

    def code(self, *suffixes: str) -> list[str]:
        """Return the paths with these endings that are not tests, dependencies or configuration."""
        return [
            path
            for path in self.ending_in(*suffixes)
            if not (is_test(path) or is_dependency(path) or is_configuration(path))
        ]

    def first_of(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.files), None)

    def head(self, path: str, size: int) -> bytes:
        with self.files[path].open("rb") as file:
            return file.read(size)

    def text(self, path: str) -> str:
        """Return the start of a file as text, or "" if there is no such file."""
        return decode_text(self.head(path, _TEXT_LIMIT)).replace("\r\n", "\n") if path in self else ""

    def tables(self, path: str) -> "Tables":
        """Parse a TOML or JSON file. Raises Unclear if it cannot be parsed."""
        text = self.text(path).rstrip("\x1a")
        if not text.strip():
            return Tables({})
        try:
            return Tables(json.loads(text) if path.endswith(".json") else tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            cause = one_line(str(error)[:100])
            raise Unclear(f"its {one_line(path)} cannot be read ({cause}). Mend it, or remove it.") from None


class Tables:
    """Nested settings from a bot's files. A value that is missing or has the wrong type reads as empty."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __getitem__(self, key: str) -> "Tables":
        return Tables(self._value.get(key) if isinstance(self._value, dict) else None)

    def __bool__(self) -> bool:
        return self._value is not None

    def text(self) -> str:
        return self._value if isinstance(self._value, str) else ""

    def names(self) -> list[str]:
        return list(self._value) if isinstance(self._value, dict) else []

    def items(self) -> list["Tables"]:
        return [*map(Tables, self._value)] if isinstance(self._value, list) else []


class Unclear(BadInput):
    """The files do not say what to play. In a class, such a hand-in waits for the teacher."""
