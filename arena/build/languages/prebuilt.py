"""A runnable jar or a Linux executable, which plays as it is."""

import os
import re
import zipfile
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.bots import project as sources
from arena.bots.bot import Recipe
from arena.bots.project import Project, any_of, evident, is_dependency, is_test
from arena.build.languages import java
from arena.build.workspace import Built, NotRunnable, Workspace
from arena.process.toolchains import find_toolchain

SUFFIXES = ()

_MACHINES = {"x86_64": 62, "aarch64": 183}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\2")
_CLASS_VERSION_OF_JAVA_0 = 44


def leftovers(folder: Path) -> list[str]:
    return []


def is_executable(path: str, head: bytes) -> bool:
    """Return whether a file that starts with `head` is a Linux program, not an object file or a library."""
    return (
        head.startswith(b"\x7fELF")
        and head[16:18] in (b"\2\0", b"\3\0")
        and not re.search(r"\.(so(\.\d+)*|node)$", path)
    )


def recognise(project: Project) -> Recipe | None:
    if [path for path in project.code(*sources.SUFFIXES) if not path.endswith(".sh")]:
        return None
    own = [
        path
        for path in project.files
        if not (is_dependency(path) or is_test(path) or path.startswith("gradle/"))
    ]
    jars = [path for path in own if path.lower().endswith(".jar") and java.jar_main_class(project, path)]
    jars = [path for path in jars if path not in java.libraries(project)] or jars
    heads = {path: project.head(path, 20) for path in own}
    programs = [path for path in own if is_executable(path, heads[path])]
    chosen = evident([*jars, *programs])
    if chosen is None and (jars or programs):
        raise any_of([*jars, *programs], f"java -jar {jars[0]}" if jars else f"./{programs[0]}")
    if chosen is None:
        if other := next((path for path in own if heads[path].startswith(_MACH_O)), None):
            raise BadInput(f"{quoted(other)} is a program for macOS. Give the source code.")
        return None
    if chosen in jars:
        return java.jar_recipe(chosen, "a runnable jar")
    if int.from_bytes(heads[chosen][18:], "little") != _MACHINES.get(machine := os.uname().machine):
        raise BadInput(f"{quoted(chosen)} is not built for this processor, {machine}. Give the source code.")
    return Recipe((f"./{chosen}",), kind="prebuilt", title="a Linux executable", entry=chosen)


def build(workspace: Workspace, recipe: Recipe) -> Built:
    installed = find_toolchain("java").release if recipe.languages else 0
    if installed and (needed := _java_release(workspace.project, recipe.entry)) > installed:
        raise NotRunnable(
            "build", f"it needs Java {needed}, and {installed} is installed", lacks_toolchain=True
        )
    return Built(recipe.run, recipe.entry)


def _java_release(project: Project, path: str) -> int:
    name = java.jar_main_class(project, path).replace(".", "/") + ".class"
    with zipfile.ZipFile(project.files[path]) as jar:
        entry = jar.NameToInfo.get(name)
        if entry is None or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return 0
        with jar.open(entry) as file:
            return int.from_bytes(file.read(8)[6:]) - _CLASS_VERSION_OF_JAVA_0
