"""A Cargo package or workspace."""

import re
import shutil
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.project import Project, any_of, evident, is_dependency, is_test
from arena.build.workspace import CACHE, PROGRAM, TOOL_CACHE, Built, LacksDependencies, NotRunnable, Workspace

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


def recognise(project: Project) -> Recipe | None:
    if "Cargo.toml" not in project:
        return None
    package = project.tables("Cargo.toml")["package"]
    programs = list(dict.fromkeys(name for path in _manifests(project) for name in _programs(project, path)))
    own = package["name"].text()
    chosen = package["default-run"].text() or (own if own in programs else evident(programs))
    if not chosen and programs:
        raise any_of(programs, f"target/release/{programs[0]}", "cargo build --release --offline")
    return (
        Recipe((), kind="cargo", title="a Cargo project", entry=chosen, languages=("rust", "c"))
        if chosen
        else None
    )


def build(workspace: Workspace, recipe: Recipe) -> Built:
    project = workspace.project
    # Remove the dev-dependencies: Cargo resolves them too, and would need the network for that.
    for path in _manifests(project):
        workspace.write(path, _FOR_TESTS.sub("", project.text(path)))
    flags = [] if workspace.network else ["--offline"]
    is_configured = "replace-with" in project.text(".cargo/config.toml") + project.text(".cargo/config")
    if not is_configured and any(
        re.fullmatch(r"vendor/[^/]+/\.cargo-checksum\.json", path) for path in project.files
    ):
        flags += _VENDORED
    if project.tables("Cargo.toml")["workspace"]:
        flags.append("--workspace")
    env = {"CARGO_HOME": f"{CACHE}/cargo", "CARGO_TARGET_DIR": f"{CACHE}/target"}
    if failure := workspace.persist(
        "cargo", "build", "--release", "--quiet", f"--bin={recipe.entry}", *flags, env=env
    ):
        if not workspace.network and "offline" in workspace.output and (needed := _dependencies(project)):
            raise LacksDependencies(needed, "run `cargo vendor` in it", workspace.output)
        raise failure
    made = [
        path for path in workspace.files(f"{TOOL_CACHE}/target") if path.endswith(f"/release/{recipe.entry}")
    ]
    if not made:
        raise NotRunnable("build", f"cargo made no program {recipe.entry}", workspace.output)
    shutil.copyfile(workspace.folder / made[0], workspace.clear(PROGRAM))
    return Built((PROGRAM,), f"the program {recipe.entry}")


def _manifests(project: Project) -> list[str]:
    paths = (path for path in project.files if PurePosixPath(path).name == "Cargo.toml")
    return [path for path in paths if not (is_dependency(path) or is_test(path))]


def _programs(project: Project, manifest: str) -> list[str]:
    tables, folder = project.tables(manifest), manifest.removesuffix("Cargo.toml")
    declared = {each["path"].text(): each["name"].text() for each in tables["bin"].items()}
    found = {"src/main.rs": tables["package"]["name"].text()} if f"{folder}src/main.rs" in project else {}
    for path in project.files:
        if named := re.fullmatch(rf"{re.escape(folder)}(src/bin/([^/]+?)(/main)?\.rs)", path):
            found[named[1]] = named[2]
    return [name for name in (found | declared).values() if name]


def _dependencies(project: Project) -> list[str]:
    tables = [
        project.tables(path)[key]
        for path in _manifests(project)
        for key in ("dependencies", "build-dependencies")
    ]
    return [name for table in tables for name in table.names() if not table[name]["path"]]
