"""C or C++ with a makefile. The bot is the program that its default target makes."""

import os
import re
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.program import SeveralPrograms, has_main, is_named_as_bot
from arena.bots.project import Project, Unclear, is_test
from arena.build.languages.prebuilt import HEAD, is_executable
from arena.build.workspace import Built, Workspace
from arena.process.languages import LANGUAGES

SUFFIXES = (*LANGUAGES["c"].suffixes, *LANGUAGES["cpp"].suffixes)

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_FOR_TESTS = ("check", "runtests", "tester", "bench")
_LARGEST_PROGRAM = 64 * 1024 * 1024


def leftovers(folder: Path) -> list[str]:
    return ["*.dSYM/"] if any((folder / name).exists() for name in _NAMES) else []


def recognise(project: Project, entry: str) -> Recipe | None:
    makefile = project.first_of(*_NAMES)
    if not (makefile and has_a_program(project)):
        return None
    if entry and not may_compile(project.text(makefile), entry):
        return None
    return Recipe((), kind="make", title="a Makefile project", start=entry, languages=("make", "c", "cpp"))


def has_a_program(project: Project) -> bool:
    """Return whether a C or C++ file has a `main`. If none has, they only make a library for another bot."""
    return any(has_main(project, path) for path in project.code(*SUFFIXES))


def may_compile(script: str, source: str) -> bool:
    """Return whether a build script names this source, or takes its sources by a pattern."""
    stem = re.escape(PurePosixPath(source).stem)
    return bool(re.search(rf"(?<![\w-]){stem}(?![\w-])|\*\.c|(?i:aux_source_directory)", script))


def build(workspace: Workspace, recipe: Recipe) -> Built:
    # A program that came with the sources may be older than they are.
    for path in _programs(workspace):
        workspace.clear(path)
    workspace.run("make", "--always-make", "--silent")
    programs = [
        path
        for path in _programs(workspace)
        if not is_test(f"{path}.out") and PurePosixPath(path).name not in _FOR_TESTS
    ]
    if recipe.start:
        programs = [path for path in programs if _may_come_from(workspace, path, recipe.start)]
    if not programs:
        what = f"from {recipe.start}" if recipe.start else "except tests"
        raise Unclear(f"its default target makes no program {what}. Say in a bot.toml what plays")
    likely = programs if len(programs) == 1 else list(filter(is_named_as_bot, programs))
    if len(likely) == 1:
        return Built((f"./{likely[0]}",), f"the program {likely[0]}")
    raise SeveralPrograms(programs, {"build": "make", "run": f"./{min(programs)}"})


def _programs(workspace: Workspace) -> list[str]:
    return [path for path in workspace.files() if is_executable(path, workspace.read(path, HEAD))]


def _may_come_from(workspace: Workspace, program: str, source: str) -> bool:
    """Return whether the program's symbols name this source, or it was stripped of them."""
    content = workspace.read(program, _LARGEST_PROGRAM)
    return os.fsencode(f"{PurePosixPath(source).name}\0") in content or b"\0.symtab\0" not in content
