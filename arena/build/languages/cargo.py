"""A Cargo package or workspace."""

import posixpath
import re
import shutil
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.program import named_program, not_there
from arena.bots.project import Project, is_dependency, is_test
from arena.build.workspace import CACHE, TOOL_CACHE, Built, LacksDependencies, NotRunnable, Workspace
from arena.process.languages import PROGRAM

SUFFIXES = (".rs",)

_FOR_TESTS = re.compile(
    r"(?m)^[ \t]*\[(target\..*\.)?dev[-_]dependencies\b.*\n?((?![ \t]*\[[\w\['\"]+.*\][ \t]*(#.*)?$).*\n?)*"
)
_VENDORED = [
    '--config=source.crates-io.replace-with="vendored"',
    '--config=source.vendored.directory="vendor"',
]


def leftovers(folder: Path) -> list[str]:
    return ["/target/"] if (folder / "Cargo.toml").exists() else []


def recognise(project: Project, entry: str) -> Recipe | None:
    if "Cargo.toml" not in project:
        return None
    package = project.tables("Cargo.toml")["package"]
    programs = {}
    for manifest in _manifests(project):
        for file, program in _programs(project, manifest).items():
            programs[program] = file
    declared = package["default-run"].text()
    if declared and not entry and declared not in programs:
        raise not_there(declared)
    name = named_program(programs, entry, declared, package["name"].text())
    if name is None:
        return None
    title = "a Cargo project"
    return Recipe((), kind="cargo", title=title, entry=name, start=programs[name], languages=("rust", "c"))


def build(workspace: Workspace, recipe: Recipe) -> Built:
    project = workspace.project
    # Remove the dev-dependencies: Cargo resolves them too, and would need the network for that.
    for path in _manifests(project):
        workspace.write(path, _FOR_TESTS.sub("", project.text(path)))
    flags = [] if workspace.network else ["--offline"]
    is_configured = "replace-with" in project.text(".cargo/config.toml") + project.text(".cargo/config")
    is_vendored = any(re.fullmatch(r"vendor/[^/]+/\.cargo-checksum\.json", path) for path in project.files)
    if is_vendored and not is_configured:
        flags += _VENDORED
    if project.tables("Cargo.toml")["workspace"]:
        flags.append("--workspace")
    env = {"CARGO_HOME": f"{CACHE}/cargo", "CARGO_TARGET_DIR": f"{CACHE}/target"}
    command = ["cargo", "build", "--release", "--quiet", f"--bin={recipe.entry}", *flags]
    failure = workspace.persist(*command, env=env)
    if failure:
        needs_network = not workspace.network and "offline" in workspace.output
        needed = _dependencies(project) if needs_network else []
        if needed:
            raise LacksDependencies(needed, "run `cargo vendor` in it", workspace.output)
        raise failure
    outputs = workspace.files(f"{TOOL_CACHE}/target")
    made = [path for path in outputs if path.endswith(f"/release/{recipe.entry}")]
    if not made:
        raise NotRunnable("build", f"cargo made no program {recipe.entry}", workspace.output)
    shutil.copyfile(workspace.folder / made[0], workspace.clear(PROGRAM))
    return Built((PROGRAM,), f"the program {recipe.entry}")


def _manifests(project: Project) -> list[str]:
    paths = (path for path in project.files if PurePosixPath(path).name == "Cargo.toml")
    return [path for path in paths if not (is_dependency(path) or is_test(path))]


def _programs(project: Project, manifest: str) -> dict[str, str]:
    """Return the name of each of a package's programs, by its source file."""
    tables, folder = project.tables(manifest), manifest.removesuffix("Cargo.toml")
    found = {f"{folder}src/main.rs": tables["package"]["name"].text()}
    for path in project.files:
        named = re.fullmatch(rf"{re.escape(folder)}src/bin/([^/]+?)(/main)?\.rs", path)
        if named:
            found[path] = named[1]
    for declared in tables["bin"].items():
        found[posixpath.normpath(folder + declared["path"].text())] = declared["name"].text()
    return {file: name for file, name in found.items() if name and file in project}


def _dependencies(project: Project) -> list[str]:
    """Return the crates that would have to be fetched."""
    names = []
    for manifest in _manifests(project):
        for key in ("dependencies", "build-dependencies"):
            table = project.tables(manifest)[key]
            names += [name for name in table.names() if not table[name]["path"]]
    return names
