"""Fingerprints of source code that renaming, reordering and comments do not change.

A real lexer can take hours over a stranger's file. These patterns read each character once.
"""

import keyword
import re
from collections.abc import Mapping
from pathlib import Path

from arena.bots.project import SUFFIXES, Project, suffix_of

_RUN = 10
"""How many tokens in a row make one fingerprint."""
_MOST_CHARACTERS = 200_000
_KEYWORDS = {*keyword.kwlist, "case", "const", "do", "fn", "func", "function", "let", "new", "switch", "var"}
_STRING = r"""(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?"""
_TOKEN = rf"|(?P<name>[^\W\d]\w*+)|{_STRING}|(?P<other>\d[\w.]*+|[^\s;])"
_IN_SCRIPTS = re.compile(r"#.*|(?P<long>\"{3}|'{3})(?s:.*?)(?:(?P=long)|\Z)" + _TOKEN)
_IN_OTHERS = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)" + _TOKEN)


def fingerprints(files: Mapping[str, Path]) -> frozenset[int]:
    """Return the fingerprints of a bot's own code. They can be compared only within one process."""
    project, left = Project(files), _MOST_CHARACTERS
    found: set[int] = set()
    for path in sorted(project.code(*SUFFIXES), key=lambda path: files[path].stat().st_size):
        text = project.text(path)[:left]
        pattern = _IN_SCRIPTS if suffix_of(path) in (".py", ".rb", ".pl", ".sh") else _IN_OTHERS
        tokens = [*filter(None, map(_token, pattern.finditer(text)))]
        found |= {hash(tuple(tokens[start : start + _RUN])) for start in range(len(tokens) - _RUN + 1)}
        if not (left := left - len(text)):
            break
    return frozenset(found)


def _token(found: re.Match[str]) -> str | None:
    if name := found["name"]:
        return name if name in _KEYWORDS else "name"
    return found["text"] or found["other"]
