"""What an upload leaves out: the files that its author keeps out of git, such as a .env that holds a key."""

from collections.abc import Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from arena.base.errors import BadInput
from arena.base.text import decode_text
from arena.bots.files import ignore_rules
from arena.bots.manifest import is_manifest

# A build has no network, so it needs these although git does not.
_DEPENDENCIES = ignore_rules(["node_modules/", "vendor/", "**/lib/*.jar", "**/lib/*.dll", "!.env*"])


class GitIgnored:
    """Says which paths of a bot's folder to leave out, and adds them to `left_out`."""

    def __init__(self, folder: Path, manifests_patterns: Sequence[str], left_out: list[str]) -> None:
        self._left_out = left_out
        self._folder = folder.resolve()
        self._top = _top_of(self._folder)
        self._wanted = ignore_rules([pattern[1:] for pattern in manifests_patterns if pattern[:1] == "!"])
        self._opened: list[str] = []
        """Ignored folders that are looked into, only for what the manifest may want from them."""
        self._rules: dict[tuple[Path, bool], GitIgnoreSpec] = {}

    def leaves_out(self, path: str) -> bool:
        if is_manifest(path) or self._wanted.match_file(path):
            return False
        is_in_ignored = path.startswith(tuple(self._opened))
        if not is_in_ignored and (_DEPENDENCIES.match_file(path) or not self._is_listed(path)):
            return False
        if path.endswith("/") and not (self._folder / path).is_symlink():
            if Path(path).name == "lib" and not is_in_ignored:
                return False
            if self._wanted.patterns:
                if not is_in_ignored:
                    self._opened.append(path)
                return False
        self._left_out.append(path)
        return True

    def _is_listed(self, path: str) -> bool:
        """Return whether git ignores the path. The nearest .gitignore that speaks of it decides."""
        place = self._folder / path
        is_folder = path.endswith("/")
        for folder in place.parents:
            relative = place.relative_to(folder).as_posix() + ("/" if is_folder else "")
            verdict = _verdict(self._rules_of(folder, is_for_folders=is_folder), relative)
            if verdict is not None or folder == self._top:
                return bool(verdict)
        return False

    def _rules_of(self, folder: Path, *, is_for_folders: bool) -> GitIgnoreSpec:
        key = folder, is_for_folders
        if key not in self._rules:
            patterns = self._patterns_in(folder)
            if not is_for_folders:
                # A file's folders have been asked about. With pathspec, "!*/" would bring back every file.
                patterns = [pattern for pattern in patterns if not pattern.endswith("/")]
            self._rules[key] = ignore_rules(patterns)
        return self._rules[key]

    def _patterns_in(self, folder: Path) -> list[str]:
        patterns: list[str] = []
        for file in (folder / ".git/info/exclude", folder / ".gitignore"):
            if file.is_file():
                patterns += filter(_is_valid, decode_text(file.read_bytes()).splitlines())
        if folder in self._folder.parents:
            own = f"{self._folder.relative_to(folder)}/"
            if _verdict(ignore_rules(patterns), own):
                # The repository ignores the bot's whole folder. That says nothing about the files in it.
                return [pattern for pattern in patterns if not ignore_rules([pattern]).match_file(own)]
        return patterns


def _verdict(rules: GitIgnoreSpec, path: str) -> bool | None:
    """Return whether the last pattern that matches ignores the path, or None if none matches."""
    for pattern in reversed(rules.patterns):
        if pattern.match_file(path):
            return pattern.include
    return None


def _top_of(folder: Path) -> Path:
    """Return the top of the folder's repository, or else the outermost folder that only wraps it."""
    for place in (folder, *folder.parents):
        if (place / ".git").exists():
            return place
    while (folder.parent / ".gitignore").is_file() and sum(map(Path.is_dir, folder.parent.iterdir())) == 1:
        folder = folder.parent
    return folder


def _is_valid(pattern: str) -> bool:
    """Return whether a pattern can be used. To git, one that cannot matches nothing."""
    try:
        ignore_rules([pattern])
    except BadInput:
        return False
    return True
