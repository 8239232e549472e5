"""C or C++ with a makefile. The bot is the program that its default target makes."""

from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.project import CPP, Project, any_of, evident, is_test
from arena.build.languages.prebuilt import is_executable
from arena.build.workspace import Built, NotRunnable, Workspace

SUFFIXES = (".c", *CPP)

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_FOR_TESTS = ("check", "runtests", "tester", "bench")
_HEAD = 4096


def leftovers(folder: Path) -> list[str]:
    return ["*.dSYM/"] if any((folder / name).exists() for name in _NAMES) else []


def recognise(project: Project) -> Recipe | None:
    if project.first_of(*_NAMES) and project.code(*SUFFIXES):
        return Recipe((), kind="make", title="a Makefile project", languages=("make", "c", "cpp"))
    return None


def build(workspace: Workspace, recipe: Recipe) -> Built:
    # A program that came with the sources may be older than they are.
    for path in _programs(workspace):
        workspace.clear(path)
    workspace.attempt("make", "--always-make", "--dry-run")
    main = evident(workspace.project.code(*SUFFIXES))
    if main and PurePosixPath(main).stem not in workspace.output and "*." not in workspace.output:
        raise NotRunnable("build", f"its default target does not compile {main}", workspace.output)
    if failure := workspace.attempt("make", "--always-make", "--silent"):
        raise failure
    programs = [
        path
        for path in _programs(workspace)
        if not is_test(f"{path}.out") and PurePosixPath(path).name not in _FOR_TESTS
    ]
    if chosen := evident(programs):
        return Built((f"./{chosen}",), f"the program {chosen}")
    problem = (
        any_of(programs, f"./{programs[0]}", "make")
        if programs
        else "its default target makes no program except tests"
    )
    raise NotRunnable("build", str(problem), workspace.output)


def _programs(workspace: Workspace) -> list[str]:
    return [path for path in workspace.files() if is_executable(path, workspace.read(path, _HEAD))]
