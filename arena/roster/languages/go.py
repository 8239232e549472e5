"""A Go module."""

import re
from pathlib import Path, PurePosixPath

from arena.roster.bot import Recipe
from arena.roster.project import Project, any_of, evident
from arena.roster.site import CACHE, PROGRAM, Built, LacksDependencies, NotRunnable, Site
from arena.text import one_line

SUFFIXES = (".go",)


def leftovers(folder: Path) -> list[str]:
    return []


def recognise(project: Project) -> Recipe | None:
    if "go.mod" not in project:
        return None
    mains = [path for path in project.code(".go") if _is_program(project.text(path))]
    packages = list(dict.fromkeys(str(PurePosixPath(path).parent) for path in mains))
    module = re.findall(r"(?m)^module\s+\S*?([^/\s]+)$", project.text("go.mod"))
    chosen = "." if "." in packages else evident(packages, *module)
    if not chosen and packages:
        raise any_of(packages, "./bot", f"go build -o bot ./{packages[0]}")
    return Recipe((), kind="go", title="a Go module", entry=chosen, languages=("go",)) if chosen else None


def build(site: Site, recipe: Recipe) -> Built:
    env = {"GOMODCACHE": f"{CACHE}/modules"} | ({} if site.network else {"GOPROXY": "off"})
    flags = ["-buildvcs=false", "-modcacherw"]
    if site.network and "vendor/modules.txt" not in site.project:
        flags.append("-mod=mod")
    package = "." if recipe.entry == "." else f"./{recipe.entry}"
    if failure := site.attempt("go", "build", *flags, "-o", PROGRAM, package, env=env):
        if newer := re.search(r"(?i)requires go >?=? ?([\d.]+)|invalid go version '([\d.]+)'", site.output):
            message = f"it needs Go {one_line(newer[1] or newer[2])}, and an older one is installed"
            raise NotRunnable("build", message, site.output, lacks_toolchain=True)
        required = re.findall(r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) v", site.project.text("go.mod"))
        if not site.network and required and re.search(r"GOPROXY=off|missing go\.sum entry", site.output):
            raise LacksDependencies(
                [name for name in required if name in site.output] or required,
                "run `go mod vendor` in it",
                site.output,
            )
        raise failure
    return Built((PROGRAM,), "the main package" if package == "." else f"the package {package}")


def _is_program(text: str) -> bool:
    is_ignored = re.search(r"(?m)^//(go:build| \+build) (ignore|tools)\b", text)
    return bool(
        re.search(r"(?m)^package main\b", text) and re.search(r"\bfunc\s+main\s*\(", text) and not is_ignored
    )
