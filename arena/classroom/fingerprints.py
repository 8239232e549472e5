"""Fingerprints of source code that renaming, reordering and comments do not change."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, String, is_token_subtype

from arena.bots.project import SUFFIXES, Project, suffix_of

_RUN = 10
"""How many tokens in a row make one fingerprint."""
_MOST_CHARACTERS = 200_000
_LIKE = {".cjs": ".js", ".mjs": ".js", ".mts": ".ts", ".pl": ".pm"}


def fingerprints(files: Mapping[str, Path]) -> frozenset[int]:
    """Return the fingerprints of a bot's own code. They can be compared only within one process."""
    project, left = Project(files), _MOST_CHARACTERS
    found: set[int] = set()
    for path in sorted(project.code(*SUFFIXES), key=lambda path: files[path].stat().st_size):
        text = project.text(path)[:left]
        found |= _of_text(suffix_of(path), text)
        if not (left := left - len(text)):
            break
    return frozenset(found)


@cache
def _lexer(suffix: str) -> Lexer:
    return get_lexer_for_filename(f"bot{_LIKE.get(suffix, suffix)}")


# Most of a class's files are a kit's, unchanged.
@lru_cache(maxsize=64)
def _of_text(suffix: str, text: str) -> frozenset[int]:
    tokens = [
        "name" if is_token_subtype(kind, Name) or is_token_subtype(kind, Keyword.Type) else value.strip()
        for kind, value in _lexer(suffix).get_tokens(text)
        if value.strip(" \t\r\n\"';")
        and not any(is_token_subtype(kind, each) for each in (Comment, String.Doc))
    ]
    return frozenset(hash(tuple(tokens[start : start + _RUN])) for start in range(len(tokens) - _RUN + 1))
