"""The one rule that says which of a folder's programs plays. What it cannot settle is refused."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from arena.base.text import one_line, quoted, some_of
from arena.bots.project import Project, Unclear, is_test
from arena.process.languages import SUFFIXES, TOOLCHAINS, Language, language_of_file

# Each file is read to see whether it can start. A folder with more sources than this must name its program.
_MOST_SOURCES = 2000


class SeveralPrograms(Unclear):
    """Any of these files could be the bot."""

    def __init__(self, candidates: Iterable[str], lines: Mapping[str, str] = {}) -> None:
        """`lines` are the keys of a bot.toml that would play the first candidate, if `entry` would not."""
        self.candidates = sorted(candidates)
        names = some_of([one_line(path) for path in self.candidates], 6)
        remedy = "Add a bot.toml" if lines else "Name the file with `arena submit --entry`, or add a bot.toml"
        message = f"it is unclear which program plays: it holds {names}. {remedy} like this:"
        for key, value in (lines or {"entry": self.candidates[0]}).items():
            message += f"\n  {key} = {one_line(json.dumps(value, ensure_ascii=False))}"
        super().__init__(message)


def is_named_as_bot(path: str) -> bool:
    return PurePosixPath(path).stem.lower() in ("main", "bot", "__main__")


def named_program(programs: Mapping[str, str], entry: str, *preferred: str) -> str | None:
    """Return which of a project's programs plays, or None if it has none or `entry` is not among them.

    `programs` gives each one's source file by its name. `preferred` are the names that the project's own file
    gives, the strongest first. Raises SeveralPrograms.
    """
    if entry:
        return next((name for name, file in programs.items() if file == entry), None)
    declared = [name for name in preferred if name in programs]
    called_bot = [name for name in programs if re.search(r"(?i)(^|[/.])(main|bot)(kt|\.csproj)?$", name)]
    for found in (declared[:1], list(programs), called_bot):
        if len(found) == 1:
            return found[0]
    if programs:
        raise SeveralPrograms(programs.values())
    return None


def not_there(name: str) -> Unclear:
    """Return the error for a project that names a program which it does not have. No other may stand in."""
    return Unclear(
        f"its project names {quoted(name)}, and it has no such program. Correct that, or name the file that "
        'plays with `arena submit --entry`, or with entry = "…" in a bot.toml.'
    )


def plain_program(project: Project, sources: Sequence[str]) -> str:
    """Return the only source, the only bot.* or main.*, or the only one that can start.

    Raises SeveralPrograms.
    """
    # A main.py in a folder below the author's own files is as likely to be an example that she was given.
    top = min(map(_depth, sources))
    called_bot = [path for path in sources if is_named_as_bot(path) and _depth(path) == top]
    for found in (sources, called_bot):
        if len(found) == 1:
            return found[0]
    if len(sources) > _MOST_SOURCES:
        raise SeveralPrograms(called_bot or sources)
    further_down = [path for path in sources if is_named_as_bot(path) and _depth(path) > top]
    starts = sorted({*_able_to_start(project, sources), *further_down})
    if len(starts) == 1:
        return starts[0]
    raise SeveralPrograms(starts or sources)


def has_main(project: Project, path: str) -> bool:
    pattern = _language(path).main
    return bool(pattern and re.search(pattern, project.text(path), re.MULTILINE))


def with_imports(project: Project, entry: str) -> list[str]:
    """Return `entry` and the files that it imports, directly or not, each after those that it needs."""
    by_name = _by_import_name(project.ending_in(*_language(entry).suffixes))
    ordered: dict[str, None] = {}
    waiting, seen = [entry], set()
    while waiting:
        path = waiting[-1]
        if path in seen:
            ordered[waiting.pop()] = None
        else:
            seen.add(path)
            waiting += [other for other in _imported(project, path, by_name) if other not in seen]
    return list(ordered)


def _able_to_start(project: Project, sources: Sequence[str]) -> list[str]:
    by_name = _by_import_name(sources)
    # A package's own file may be all that imports its modules.
    packages = [path for path in project.files if path.endswith("/__init__.py") and not is_test(path)]
    importers = [*sources, *packages[:_MOST_SOURCES]]
    imported = {other for path in importers for other in _imported(project, path, by_name)}

    def can_start(path: str) -> bool:
        language = _language(path)
        starts_only_at_main = language.main and not language.imports
        return has_main(project, path) or not (starts_only_at_main or path in imported)

    return [path for path in sources if can_start(path)]


def _by_import_name(paths: Iterable[str]) -> dict[tuple[str, ...], list[str]]:
    """Return the files by each name that could import them: `ai/search.py` by `search` and by `ai.search`."""
    found: dict[tuple[str, ...], list[str]] = {}
    for path in paths:
        parts = _parts(path)
        names = [parts, parts[:-1]] if parts[-1:] == ("index",) else [parts]
        for name in names:
            for start in range(len(name)):
                found.setdefault(name[start:], []).append(path)
    return found


def _imported(project: Project, path: str, by_name: Mapping[tuple[str, ...], list[str]]) -> list[str]:
    """Return the other files that this one may import."""
    pattern = _language(path).imports
    if not pattern:
        return []
    names = []
    for statement in re.finditer(pattern, project.text(path), re.MULTILINE):
        # Python's `from a import b, c as d` may import a, a.b and a.c.
        groups = [group for group in statement.groups() if group]
        *package, modules = groups or [""]
        names += package
        for written in modules.split(","):
            module = re.split(r"\sas\s", written)[0].strip()
            names.append(".".join([*package, module]))
    distinct = dict.fromkeys(map(_parts, dict.fromkeys(names)))
    files = []
    for name in distinct:
        files += by_name.get(name, [])
    return [file for file in files if file != path]


def _parts(name: str) -> tuple[str, ...]:
    stem = name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name
    return tuple(filter(None, re.split(r"[./]", stem.lower())))


def _language(path: str) -> Language:
    name = language_of_file(path)
    return TOOLCHAINS[name] if name else Language("", ())


def _depth(path: str) -> int:
    return path.removeprefix("src/").count("/")


def file_called(project: Project, given: str) -> str | None:
    """Return the file that `given` names, or None. A file among the topmost sources needs no folder."""
    wanted = given.strip().replace("\\", "/").removeprefix("./")
    if wanted in project:
        return wanted
    code = project.code(*SUFFIXES)
    top = min(map(_depth, code), default=0)
    same = [path for path in project.files if path.casefold() == wanted.casefold()]
    inside = [
        path for path in code if _depth(path) == top and path.casefold().endswith(f"/{wanted.casefold()}")
    ]
    found = same or inside
    return found[0] if len(found) == 1 else None
