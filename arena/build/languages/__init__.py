"""Recognising and building a folder whose manifest, if it has one, has no `run`.

Each kind of project has one module. Its `recognise` returns a recipe, or None if the files are not of its
kind, name no program, or do not build the file that was named as the entry. Its `build` runs the commands.
Its `leftovers` returns patterns for the files that its tools leave in a folder.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from arena.bots.bot import Recipe
from arena.bots.program import SeveralPrograms, has_main
from arena.bots.project import Project, suffix_of
from arena.build.workspace import Built, Workspace

KINDS = ("cargo", "go", "maven", "gradle", "dotnet", "cmake", "node", "python", "make")

_IDES = ".idea/ .vscode/ .vs/ .settings/ .gradle/ .ipynb_checkpoints/ cmake-build-*/ CMakeFiles/ *.iml"


class Kind(Protocol):
    SUFFIXES: tuple[str, ...]
    recognise: Callable[[Project, str], Recipe | None]
    build: Callable[[Workspace, Recipe], Built]
    leftovers: Callable[[Path], list[str]]


def kind_named(name: str) -> Kind:
    # The import is late so that a worker that only plays does not load these modules.
    return cast(Kind, import_module(f"{__name__}.{name}"))


def leftovers(folder: Path) -> list[str]:
    """Return patterns for the files that builds and IDEs leave behind. These are not part of a version."""
    patterns = _IDES.split()
    for name in KINDS:
        patterns += kind_named(name).leftovers(folder)
    return patterns


def recipe_of(project: Project, entry: str = "") -> Recipe:
    """Return the recipe that plays `entry`, or else the program of the project's file, or else the plain one.

    Raises BadInput unless it is clear what the bot is.
    """
    from arena.build.languages import plain

    recipes: list[Recipe] = []
    for name in KINDS:
        kind = kind_named(name)
        if entry and suffix_of(entry) not in kind.SUFFIXES:
            continue
        # Beside another project's file, a makefile only calls that project's tool.
        if recipes and name == "make":
            continue
        recipe = kind.recognise(project, entry)
        if recipe:
            recipes.append(recipe)
    if not recipes:
        return plain.recipe_for(project, entry or plain.program_of(project))
    if len(recipes) > 1 and not entry:
        raise SeveralPrograms(file for recipe in recipes for file in _starts(project, recipe))
    recipe = recipes[0]
    # A project in Kotlin only names its file, which is then built as a plain source.
    return recipe if recipe.run or recipe.kind else plain.recipe_for(project, recipe.start)


def _starts(project: Project, recipe: Recipe) -> list[str]:
    """Return the files in which a project's program may start. Some tools say which only as they build."""
    if recipe.start:
        return [recipe.start]
    sources = project.code(*kind_named(recipe.kind).SUFFIXES)
    return [path for path in sources if has_main(project, path)] or sources
