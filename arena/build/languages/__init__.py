"""Recognising and building a folder that has no manifest. Each kind of project has one module.

A module's `recognise` returns a recipe, or None if the files are not of its kind or name no program. Its
`build` runs the commands. Its `leftovers` returns patterns for the files that its tools leave in a folder.
"""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from arena.base.text import listed
from arena.bots.bot import Recipe
from arena.bots.project import SUFFIXES, Project, Unclear, is_named_as_bot, suffix_of
from arena.build.workspace import Built, Workspace

KINDS = ("cargo", "go", "maven", "gradle", "dotnet", "cmake", "node", "python", "make", "prebuilt")

_IDES = ".idea/ .vscode/ .vs/ .settings/ .gradle/ .ipynb_checkpoints/ cmake-build-*/ CMakeFiles/ *.iml"


class Kind(Protocol):
    SUFFIXES: tuple[str, ...]
    recognise: Callable[[Project], Recipe | None]
    build: Callable[[Workspace, Recipe], Built]
    leftovers: Callable[[Path], list[str]]


def kind_named(name: str) -> Kind:
    # The import is late so that a worker that only plays does not load these modules.
    return cast(Kind, import_module(f"{__name__}.{name}"))


def leftovers(folder: Path) -> list[str]:
    """Return patterns for the files that builds and IDEs leave behind. These are not part of a version."""
    return [*_IDES.split(), *(pattern for name in KINDS for pattern in kind_named(name).leftovers(folder))]


def recipe_of(project: Project) -> Recipe:
    """Return the recipe for files without a manifest. Raises BadInput unless it is clear what the bot is."""
    from arena.build.languages import plain

    # A single main.* or bot.* at the top is the bot, even inside a project in another language.
    on_top = [path for path in project.code(*SUFFIXES) if "/" not in path and is_named_as_bot(path)]
    kinds = [name for name in KINDS if len(on_top) != 1 or suffix_of(on_top[0]) in kind_named(name).SUFFIXES]
    found: list[Recipe] = []
    for name in kinds:
        # A makefile often only wraps the real build, and a jar or a program is only that build's result.
        if not (found and name in ("make", "prebuilt")):
            try:
                found += filter(None, [kind_named(name).recognise(project)])
            except Unclear:
                if len(on_top) != 1:
                    raise
    if len(found) > 1:
        raise Unclear(f"it is both {listed(each.title for each in found)}")
    if not found:
        return plain.recipe_of(project)
    (recipe,) = found
    if own := plain.passed_over(project, recipe):
        return plain.recipe_for(project, own)
    suffixes = kind_named(recipe.kind).SUFFIXES if recipe.kind not in ("", "python") else ()
    return replace(recipe, otherwise=plain.stand_in(project, suffixes))
