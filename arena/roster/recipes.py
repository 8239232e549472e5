"""How to build and run a bot that has no manifest."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from arena.errors import BadInput
from arena.roster.bot import Recipe
from arena.text import decode_text, listed, one_line, quoted, some_of

_INTERPRETERS = {".py": "python3", ".js": "node", ".mjs": "node", ".rb": "ruby", ".pl": "perl", ".sh": "bash"}
_CPP = (".cpp", ".cc", ".cxx")
SUFFIXES = (*_INTERPRETERS, ".c", *_CPP, ".java", ".rs", ".go")

_PROGRAM = "./bot.out"
_ADD_MANIFEST = 'Add a bot.toml with a line such as run = "python3 bot.py".'
_INSTEAD = {
    (".ipynb",): "Export the notebook as a .py file.",
    (".rar", ".7z"): "Pack it as zip or tar.",
    (".zip", ".tar", ".gz", ".tgz"): "Give one archive by itself.",
    (".class", ".exe", ".pyc", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html"): "Give the source code.",
}


def is_source(path: str) -> bool:
    return _suffix(path) in SUFFIXES


def without_txt(path: str) -> str:
    """The path of a source file without the ending that Notepad adds unasked, or a stray space."""
    path = path.rstrip(" ") if is_source(path.rstrip(" ")) else path
    return path[:-4] if _suffix(path) == ".txt" and is_source(path[:-4]) else path


def guess_recipe(files: Mapping[str, Path]) -> Recipe:
    """The recipe for these files, from the one source file or the one `main.*` or `bot.*`."""
    sources = list(filter(is_source, files))
    if not sources:
        raise BadInput(_without_source(list(files)))
    named = [path for path in sources if PurePosixPath(path).stem.lower() in ("main", "bot")]
    untested = [path for path in sources if not re.search(r"(^|/)tests?[_/]|_test\.\w+$", path)]
    for candidates in (sources, [path for path in named if "/" not in path], named, untested):
        if len(candidates) == 1:
            return _recipe(candidates[0], files[candidates[0]], sources)
    some = listed(one_line(path) for path in (named or sources)[:4])
    raise BadInput(f"it has no bot.toml, and any of {some} could be the bot. {_ADD_MANIFEST}")


def _without_source(paths: list[str]) -> str:
    if not paths:
        return "it holds no file. Put the bot's source code in it."
    found = some_of(list(map(quoted, paths)), 3)
    ways_on = (way for endings, way in _INSTEAD.items() if any(_suffix(path) in endings for path in paths))
    other = f"For a program that is not {listed(SUFFIXES, 'or')}, put it in a folder with a bot.toml."
    return f"it has no source file, only {found}. {next(ways_on, other)}"


def _recipe(main: str, place: Path, sources: list[str]) -> Recipe:
    suffix, here = _suffix(main), PurePosixPath(main)
    # "./" keeps a file's name from being read as a flag.
    family = [f"./{path}" for path in sources if _suffix(path) in (_CPP if suffix in _CPP else [suffix])]
    if suffix == ".c":
        return Recipe((_PROGRAM,), ("cc", "-O2", "-o", _PROGRAM, "-x", "c", *family, "-lm", "-pthread"))
    if suffix in _CPP:
        build = ("c++", "-O2", "-std=gnu++20", "-o", _PROGRAM, "-x", "c++", *family, "-pthread")
        return Recipe((_PROGRAM,), build)
    if suffix == ".rs":
        build = ("rustc", "-O", "--edition=2021", "--crate-name=bot", "-o", _PROGRAM, f"./{main}")
        return Recipe((_PROGRAM,), build)

    with place.open("rb") as file:
        text = decode_text(file.read(1024 * 1024))
    proper = str(here.with_name(_proper_name(here.stem, suffix, text)))
    rename = (main, proper) if proper != main and proper not in sources else None
    start = f"./{proper if rename else main}"
    others = [path for path in family if path != f"./{main}"]
    if suffix == ".go":
        package = [path for path in others if PurePosixPath(path).parent == here.parent]
        files = [start, *(path for path in package if not path.endswith("_test.go"))]
        return Recipe((_PROGRAM,), ("go", "build", "-o", _PROGRAM, *files), rename=rename)
    if suffix == ".java":
        compile_all = ("javac", "-encoding", "UTF-8", "-d", "classes", start, *others)
        return Recipe(("java", "-cp", "classes", _main_class(text, here.stem)), compile_all, rename=rename)
    return Recipe((_INTERPRETERS[suffix], start), rename=rename)


def _proper_name(stem: str, suffix: str, text: str) -> str:
    """Hand-ins are often renamed after their author, and some toolchains mind."""
    if suffix == ".java":
        public = [name for name, _, is_public in _java_types(text) if is_public]
        return f"{public[0] if public else stem}.java"
    if suffix == ".go":
        return "main.go"
    if suffix == ".py" and stem in sys.stdlib_module_names:
        return f"{stem}_bot.py"
    if suffix == ".js" and re.search(r"^import\s", text, re.MULTILINE):
        return f"{stem}.mjs"
    return stem + suffix


def _main_class(text: str, stem: str) -> str:
    code = _java_code(text)
    main = re.search(r"\bvoid\s+main\s*\(", code)
    before = [name for name, position, _ in _java_types(text) if main and position < main.start()]
    package = re.search(r"\bpackage\s+([\w.]+)\s*;", code)
    return (f"{package[1]}." if package else "") + (before[-1] if before else stem)


def _java_types(text: str) -> list[tuple[str, int, bool]]:
    """The top-level types: each one's name, its position in the code, and whether it is public."""
    types, depth, is_public = [], 0, False
    pattern = r"[{}]|\bpublic\b|\b(?:class|interface|enum|record)\s+(\w{1,100})"
    for found in re.finditer(pattern, _java_code(text)):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth == 0 and found[1]:
            types.append((found[1], found.start(), is_public))
        is_public = depth == 0 and found[0] == "public"
    return types


def _java_code(text: str) -> str:
    return re.sub(r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""", " ", text)


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
