"""A Go module."""

import re
from pathlib import Path, PurePosixPath

from arena.base.text import one_line
from arena.bots.bot import Recipe
from arena.bots.program import named_program
from arena.bots.project import Project
from arena.build.workspace import CACHE, Built, LacksDependencies, NotRunnable, Workspace
from arena.process.languages import PROGRAM

SUFFIXES = (".go",)


def leftovers(folder: Path) -> list[str]:
    return []


def recognise(project: Project, entry: str) -> Recipe | None:
    if "go.mod" not in project:
        return None
    mains = [path for path in project.code(".go") if _is_program(project.text(path))]
    programs = {str(PurePosixPath(path).parent): path for path in mains}
    module = re.findall(r"(?m)^module\s+\S*?([^/\s]+)$", project.text("go.mod"))
    like_the_module = [package for package in programs if PurePosixPath(package).name in module]
    package = named_program(programs, entry, ".", *like_the_module)
    if package is None:
        return None
    # A package with two programs does not build. Each can be built from its files.
    if sum(str(PurePosixPath(path).parent) == package for path in mains) > 1:
        return None
    return Recipe(
        (), kind="go", title="a Go module", entry=package, start=programs[package], languages=("go",)
    )


def build(workspace: Workspace, recipe: Recipe) -> Built:
    env = {"GOMODCACHE": f"{CACHE}/modules"}
    flags = ["-buildvcs=false", "-modcacherw"]
    if not workspace.network:
        env["GOPROXY"] = "off"
    elif "vendor/modules.txt" not in workspace.project:
        flags.append("-mod=mod")
    package = "." if recipe.entry == "." else f"./{recipe.entry}"
    failure = workspace.attempt("go", "build", *flags, "-o", PROGRAM, package, env=env)
    if failure:
        raise _known_cause(workspace) or failure
    return Built((PROGRAM,), "the main package" if package == "." else f"the package {package}")


def _known_cause(workspace: Workspace) -> NotRunnable | None:
    """Return the error for a build that failed because Go is too old or a module is missing, or else None."""
    output = workspace.output
    newer = re.search(r"(?i)requires go >?=? ?([\d.]+)|invalid go version '([\d.]+)'", output)
    if newer:
        message = f"it needs Go {one_line(newer[1] or newer[2])}, and an older one is installed"
        return NotRunnable("build", message, output, lacks_toolchain=True)
    required = re.findall(r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) v", workspace.project.text("go.mod"))
    if required and not workspace.network and re.search(r"GOPROXY=off|missing go\.sum entry", output):
        mentioned = [name for name in required if name in output]
        return LacksDependencies(mentioned or required, "run `go mod vendor` in it", output)
    return None


def _is_program(text: str) -> bool:
    if re.search(r"(?m)^//(go:build| \+build) (ignore|tools)\b", text):
        return False
    return bool(re.search(r"(?m)^package main\b", text) and re.search(r"\bfunc\s+main\s*\(", text))
