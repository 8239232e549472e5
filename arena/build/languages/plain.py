"""Source files with no project file, and which of them is the bot."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from arena.base.errors import BadInput
from arena.base.text import one_line, quoted, some_of
from arena.bots.bot import Recipe
from arena.bots.project import (
    CPP,
    INTERPRETERS,
    SUFFIXES,
    Project,
    Unclear,
    any_of,
    evident,
    is_dependency,
    is_named_as_bot,
    is_test,
    suffix_of,
)
from arena.build.languages import dotnet, java, node, python
from arena.build.workspace import PROGRAM

# Languages that are not built here, by file ending: the name, and run and build commands to suggest.
_FOREIGN = {
    ".kt": ("Kotlin", "java -jar bot.jar", "kotlinc . -include-runtime -d bot.jar"),
    ".scala": ("Scala", "java -jar bot.jar", ""),
    ".groovy": ("Groovy", "groovy {}", ""),
    ".clj": ("Clojure", "clojure -M {}", ""),
    ".hs": ("Haskell", "./bot", "ghc -O -o bot {}"),
    ".ml": ("OCaml", "ocaml {}", ""),
    ".fs": ("F#", "dotnet out/bot.dll", "dotnet publish -o out"),
    ".swift": ("Swift", "./bot", "swiftc -O -o bot {}"),
    ".zig": ("Zig", "./bot", "zig build-exe -femit-bin=bot {}"),
    ".nim": ("Nim", "./bot", "nim c -d:release -o:bot {}"),
    ".dart": ("Dart", "dart run {}", ""),
    ".lua": ("Lua", "lua {}", ""),
    ".php": ("PHP", "php {}", ""),
    ".r": ("R", "Rscript {}", ""),
    ".jl": ("Julia", "julia {}", ""),
    ".ex": ("Elixir", "elixir {}", ""),
    ".rkt": ("Racket", "racket {}", ""),
}
_INSTEAD = {
    (".rar",): "Pack it as zip or tar.",
    (".zip", ".7z", ".tar", ".gz", ".tgz"): "Give one archive by itself.",
    (".class", ".exe", ".pyc", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html"): "Give the source code.",
}
# The endings of sources that need at most one command to build.
_SIMPLE = (*INTERPRETERS, ".c", *CPP, ".java", ".rs", ".go")
_SPEAKS = r"(?i)stdin|\binput\(|System\.in\b|\bcin\b"
_HAS_MAIN = {
    **dict.fromkeys((".c", *CPP), r"\b(int|void|auto)\s+main\s*\("),
    ".java": r"\bvoid\s+main\s*\(",
    ".rs": r"\bfn\s+main\s*\(",
    ".go": r"\bfunc\s+main\s*\(",
    ".cs": r"\bstatic\b.*\bMain\s*\(",
}


def recipe_of(project: Project) -> Recipe:
    return recipe_for(project, _entry(project))


def recipe_for(project: Project, entry: str) -> Recipe:
    if suffix_of(entry) in (".ts", ".mts"):
        return node.recipe_for(project, entry, "TypeScript source")
    if suffix_of(entry) == ".cs":
        return dotnet.recipe_for(entry, "C# source")
    recipe = _with_neighbours(project, entry)
    if suffix_of(entry) in node.SUFFIXES and "package.json" in project and not recipe.rename:
        return replace(node.recipe_for(project, entry, "a Node package"), otherwise=recipe)
    return recipe


def passed_over(project: Project, recipe: Recipe) -> str | None:
    """Return the main.* or bot.* file that should play instead of the project's own program, or None.

    Such a file reads its input, while the project names something else: a trainer, a library or a sample.
    """
    own = evident(project.code(*_SIMPLE))
    if own is None or not is_named_as_bot(own) or not re.search(_SPEAKS, text := project.text(own)):
        return None
    if recipe.kind in ("cargo", "maven", "gradle"):
        is_outside = "/" not in own and f'"{own}"' not in project.text("Cargo.toml")
        others = (path for path in project.code(suffix_of(own)) if "/" in path)
        return (
            own if is_outside and not any(re.search(_SPEAKS, project.text(path)) for path in others) else None
        )
    named = recipe.start or recipe.entry
    if named not in project or named in (own, node.source_of(project, own)):
        return None
    if suffix_of(own) == ".py":
        starts = bool(re.search(r"(?m)^(if __name__|for |while |[\w.]+\()", text))
    else:
        starts = suffix_of(own) in node.SUFFIXES and (
            "require.main" in text or own not in node.reach(project, named)[0]
        )
    return own if starts and not re.search(_SPEAKS, project.text(named)) else None


def stand_in(project: Project, suffixes: Sequence[str]) -> Recipe | None:
    """Return a recipe that builds the sources without the project file, or None if the bot is not evident.

    It is the fallback for a project whose own build may be only for its tests.
    """
    entry = evident(project.code(*_SIMPLE))
    return _with_neighbours(project, entry) if entry and suffix_of(entry) in suffixes else None


def _entry(project: Project) -> str:
    code, foreign = project.code(*SUFFIXES), project.code(*_FOREIGN)
    if not code and not foreign:
        code = project.ending_in(*SUFFIXES)
        if len(code) > 1:
            raise Unclear(f"it has only tests and helpers, such as {one_line(code[0])}", _run_line(code[0]))
    # A shell script beside other code is there to build or to start that code.
    code = [path for path in code if suffix_of(path) != ".sh" or is_named_as_bot(path)] or (
        code if not foreign else []
    )
    # JavaScript that was compiled from TypeScript is not a second candidate.
    if any(suffix_of(path) == ".ts" for path in code):
        code = [path for path in code if not node.source_of(project, path)]
    entry = evident(code) or _only_start(project, code)
    if foreign and not _outranks(project, entry, foreign):
        language, run, build = _FOREIGN[suffix_of(main := evident(foreign) or foreign[0])]
        problem = f"it is written in {language}, which is not built here without a bot.toml"
        raise Unclear(problem, run.format(main), build.format(main))
    if not code:
        raise BadInput(_without_source(list(project.files)))
    if entry is None:
        candidates = list(filter(is_named_as_bot, code)) or code
        raise any_of(candidates, _run_line(candidates[0]))
    return entry


def _only_start(project: Project, code: list[str]) -> str | None:
    """Return the only file that has a main function or is a script that no other file uses, or None."""
    texts = {path: project.text(path) for path in code[:500]}

    def can_start(path: str) -> bool:
        if pattern := _HAS_MAIN.get(suffix_of(path)):
            return bool(re.search(pattern, texts[path]))
        used = re.compile(
            rf"(?m)^.{{0,200}}\b(import|from|require\w*|use)\b.{{0,200}}\b{re.escape(PurePosixPath(path).stem)}\b"
        )
        return not any(used.search(text) for other, text in texts.items() if other != path)

    starts = [path for path in texts if can_start(path)] if len(code) == len(texts) else []
    # A file inside a Python package is meant to be imported, not run.
    scripts = [path for path in starts if not python.is_in_package(project, path)]
    readers = [path for path in scripts if re.search(_SPEAKS, texts[path])]
    return next((found[0] for found in (starts, scripts, readers) if len(found) == 1), None)


def _outranks(project: Project, entry: str | None, foreign: list[str]) -> bool:
    """Return whether `entry` is the bot, although some files are in a language that is not built here."""
    if entry is None or (is_named_as_bot(entry) and "/" not in entry):
        return entry is not None
    if any(map(is_named_as_bot, foreign)):
        return False
    return is_named_as_bot(entry) or '"ready"' in project.text(entry).replace("'", '"').replace("\\", "")


def _run_line(path: str) -> str:
    return f"{INTERPRETERS[suffix_of(path)]} {path}" if suffix_of(path) in INTERPRETERS else "./bot"


def _without_source(paths: list[str]) -> str:
    if not paths:
        return "it holds no file. Put the bot's source code in it."
    found = some_of(list(map(quoted, paths)), 3)
    hints = (way for endings, way in _INSTEAD.items() if any(suffix_of(path) in endings for path in paths))
    other = "Put a program of another kind in a folder with a bot.toml."
    return f"it has no source file, only {found}. {next(hints, other)}"


def _with_neighbours(project: Project, entry: str) -> Recipe:
    def belongs(path: str) -> bool:
        if suffix_of(path) in (".c", *CPP) and re.search(_HAS_MAIN[".c"], project.text(path)):
            return False
        return not is_test(path) and not (path.startswith(".") and is_dependency(path))

    sources = [path for path in project.ending_in(*SUFFIXES) if path == entry or belongs(path)]
    recipe = recipe_of_sources(project, entry, sources)
    if suffix_of(entry) == ".py":
        return python.importable(project, entry, recipe)
    if suffix_of(entry) == ".java" and (jars := java.libraries(project)):
        javac, *arguments = recipe.build
        run = ("java", "-cp", ":".join(["classes", *jars]), recipe.run[-1])
        return replace(recipe, build=(javac, "-cp", ":".join(jars), *arguments), run=run)
    if suffix_of(entry) in (".c", *CPP) and any(path.startswith("include/") for path in project.files):
        return replace(recipe, build=(*recipe.build, "-Iinclude"))
    return recipe


def recipe_of_sources(project: Project, main: str, sources: list[str]) -> Recipe:
    return replace(_commands(project, main, sources), title="plain source files", entry=main)


def _commands(project: Project, main: str, sources: list[str]) -> Recipe:
    suffix, here = suffix_of(main), PurePosixPath(main)
    # "./" keeps a file's name from being read as a flag.
    family = [f"./{path}" for path in sources if suffix_of(path) in (CPP if suffix in CPP else [suffix])]
    if suffix == ".c":
        return Recipe((PROGRAM,), ("cc", "-O2", "-o", PROGRAM, "-x", "c", *family, "-lm", "-pthread"))
    if suffix in CPP:
        build = ("c++", "-O2", "-std=gnu++20", "-o", PROGRAM, "-x", "c++", *family, "-pthread")
        return Recipe((PROGRAM,), build)
    if suffix == ".rs":
        build = ("rustc", "-O", "--edition=2021", "--crate-name=bot", "-o", PROGRAM, f"./{main}")
        return Recipe((PROGRAM,), build)

    text = project.text(main)
    proper = str(here.with_name(_proper_name(here.stem, suffix, text)))
    rename = (main, proper) if proper != main and proper not in sources else None
    start = f"./{proper if rename else main}"
    others = [path for path in family if path != f"./{main}"]
    if suffix == ".go":
        package = [path for path in others if PurePosixPath(path).parent == here.parent]
        files = [start, *(path for path in package if not path.endswith("_test.go"))]
        return Recipe((PROGRAM,), ("go", "build", "-o", PROGRAM, *files), rename=rename)
    if suffix == ".java":
        compile_all = ("javac", "-encoding", "UTF-8", "-d", "classes", start, *others)
        return Recipe(
            ("java", "-cp", "classes", java.main_class(text, PurePosixPath(start).stem)),
            compile_all,
            rename=rename,
        )
    return Recipe((INTERPRETERS.get(suffix, "node"), start), rename=rename)


def _proper_name(stem: str, suffix: str, text: str) -> str:
    """Return a name for the main file that its toolchain accepts.

    Hand-ins are often renamed after their author, and some toolchains refuse such a name.
    """
    if suffix == ".java":
        return java.file_name(text, stem)
    if suffix == ".go":
        return "main.go"
    if suffix == ".py" and stem in sys.stdlib_module_names:
        return f"{stem}_bot.py"
    if suffix == ".js" and re.search(r"^import\s", text, re.MULTILINE):
        return f"{stem}.mjs"
    return stem + suffix
