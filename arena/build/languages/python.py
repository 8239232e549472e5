"""A Python project: where it starts, what it imports from, and the packages that it declares."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.program import named_program, not_there
from arena.bots.project import Project, Unclear
from arena.build.workspace import CACHE, Built, LacksDependencies, NotRunnable, Workspace

SUFFIXES = (".py",)

_FETCHED = "packages.arena"
_VENDORED = ("vendor", "_vendor", "lib", "libs", "third_party", "site-packages")
_CALL = "import sys, {module} as entry; sys.argv[0] = {module!r}; sys.exit(entry.{function}())"
_FIND = "import sys, importlib.util as u; print('lacks:', *(n for n in sys.argv[1:] if not u.find_spec(n)))"


def leftovers(folder: Path) -> list[str]:
    is_packaged = (folder / "pyproject.toml").exists() or (folder / "setup.py").exists()
    return ["*.egg-info/", "/build/lib/", "/dist/*.whl", "/dist/*.tar.gz"] if is_packaged else []


def recognise(project: Project, entry: str) -> Recipe | None:
    """Return the recipe for the script that the project names, or None if its files are plain sources."""
    tables = project.tables("pyproject.toml")
    scripts = tables["project"]["scripts"] or tables["tool"]["poetry"]["scripts"]
    calls, files = {}, {}
    for script in scripts.names():
        module, _, function = scripts[script].text().replace(" ", "").partition(":")
        if _file_of(project, module) and function.replace(".", "").isidentifier():
            calls[script], files[script] = (module, function), _file_of(project, module)
    if scripts.names() and not (files or entry):
        raise not_there(scripts[scripts.names()[0]].text())
    name = named_program(files, entry, tables["project"]["name"].text())
    if name is None:
        return None
    module, function = calls[name]
    run = ("python3", "-c", _CALL.format(module=module, function=function))
    return importable(project, files[name], Recipe(run, entry=f"{module}:{function}"))


def importable(project: Project, entry: str, recipe: Recipe) -> Recipe:
    """Return the recipe, changed so that the bot can import its own packages and its dependencies."""
    root = _root(project, entry)
    folders = {path.partition("/")[0] for path in project.ending_in(".py") if "/" in path}
    python_path = []
    if folders:
        python_path = [root, ".", *(name for name in ("src", *_VENDORED) if name in folders)]
    is_script = recipe.run[1] != "-c"
    if is_script and _must_run_as_module(project, entry):
        if not _is_in_package(project, entry):
            root = str(PurePosixPath(entry).parent.parent)
        module = PurePosixPath(entry).relative_to(root).with_suffix("")
        recipe = replace(recipe, run=("python3", "-m", ".".join(module.parts)), rename=None)
        python_path.insert(0, root)
    recipe = replace(recipe, start=entry, python_path=tuple(dict.fromkeys(python_path)))
    if project.first_of("pyproject.toml", "requirements.txt"):
        recipe = replace(recipe, title="a Python project")
    if _declared(project) or project.ending_in(".whl"):
        with_packages = (*recipe.python_path, _FETCHED)
        recipe = replace(recipe, kind="python", languages=("python",), python_path=with_packages)
    return recipe


def _must_run_as_module(project: Project, entry: str) -> bool:
    if "/" not in entry:
        return False
    has_relative_import = bool(re.search(r"(?m)^\s*from\s+\.", project.text(entry)))
    return has_relative_import or (_is_in_package(project, entry) and entry.endswith("__main__.py"))


def _is_in_package(project: Project, path: str) -> bool:
    return "/" in path and f"{PurePosixPath(path).parent}/__init__.py" in project


def build(workspace: Workspace, recipe: Recipe) -> Built:
    project, declared = workspace.project, _declared(workspace.project)
    needed = sorted(_imported(project, recipe.start, recipe.python_path))
    install = ["python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
    install += [f"--target={_FETCHED}", f"--cache-dir={CACHE}/pip"]
    wheels = [f"./{path}" for path in project.ending_in(".whl")]
    workspace.write("requirements.arena", "\n".join(declared) + "\n")

    def lacking() -> list[str]:
        workspace.run("python3", "-c", _FIND, *needed)
        return workspace.output.rpartition("lacks:")[2].split()

    failure = None
    if declared and workspace.network:
        links = [f"--find-links={PurePosixPath(path).parent}" for path in wheels]
        failure = workspace.attempt(*install, *links, "--requirement=requirements.arena")
    elif wheels and lacking():
        failure = workspace.attempt(*install, "--no-index", "--no-deps", *wheels)
    # A package that the project declares but never imports may be missing.
    missing = lacking()
    if missing:
        if failure and "No module named pip" in failure.output:
            raise NotRunnable(
                "build", "pip is not installed. Its Debian package is python3-pip", lacks_toolchain=True
            )
        if failure or not workspace.network:
            raise failure or LacksDependencies(missing, "put them, or their wheels, in a folder named vendor")
    workspace.output = ""
    has_fetched = workspace.network and failure is None
    return Built(recipe.run, recipe.entry, wants_network=bool(declared) and not has_fetched)


def _declared(project: Project) -> list[str]:
    """Return the project's declared dependencies, as lines of a requirements file."""
    lines = [line.strip() for line in project.text("requirements.txt").rstrip("\x1a").splitlines()]
    # A broken file is refused when a bot is taken, but a stored version may have one.
    with suppress(Unclear):
        tables = project.tables("pyproject.toml")
        lines += [dependency.text() for dependency in tables["project"]["dependencies"].items()]
        lines += [name for name in tables["tool"]["poetry"]["dependencies"].names() if name != "python"]
    return [line for line in lines if line and not re.match(r"#|(-e +)?\.$", line)]


def _root(project: Project, path: str) -> str:
    """Return the folder from which this file's package is imported."""
    while _is_in_package(project, path):
        path = str(PurePosixPath(path).parent)
    return str(PurePosixPath(path).parent)


def _file_of(project: Project, module: str, roots: tuple[str, ...] = (".", "src")) -> str:
    stems = (str(PurePosixPath(root, *module.split("."))) for root in roots)
    return project.first_of(*(stem + ending for stem in stems for ending in (".py", "/__init__.py"))) or ""


def _imported(project: Project, entry: str, roots: tuple[str, ...]) -> set[str]:
    """Return the third-party packages that the program needs to start."""
    roots = (str(PurePosixPath(entry).parent), *roots)
    packages, files = set(), [entry]
    for path in files:
        for level, module in _imports(project.text(path)):
            places = (str(PurePosixPath(path).parents[:level][-1]),) if level else roots
            own = _file_of(project, module, places)
            if own and own not in files:
                files.append(own)
            if not own and not level:
                packages.add(module.partition(".")[0])
    # A bot may add any of its own folders to sys.path.
    own_names = set()
    for file in map(PurePosixPath, project.ending_in(".py")):
        own_names.update([*file.parts[:-1], file.stem])
    return packages - own_names - sys.stdlib_module_names


def _imports(text: str) -> Iterator[tuple[int, str]]:
    """Yield the level and the module of each top-level import.

    An import under `try` or in a function is skipped, because it may never be needed.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(text.encode(errors="replace")).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from ((0, alias.name) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            if statement.module:
                yield statement.level, statement.module
            # What it takes from a package may be a module too.
            prefix = f"{statement.module}." if statement.module else ""
            for alias in statement.names:
                yield statement.level, prefix + alias.name
