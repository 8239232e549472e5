"""A CMake project. CMake's file API lists the programs, and one of them is chosen as the bot."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from arena.bots.bot import Recipe
from arena.bots.files import found_in
from arena.bots.program import has_main, is_named_as_bot, named_program
from arena.bots.project import Project, Tables, is_dependency, is_test
from arena.build.languages import make
from arena.build.workspace import CACHE, Built, LacksDependencies, NotRunnable, Workspace

SUFFIXES = make.SUFFIXES

_BUILD = "build.arena"
_API = f"{_BUILD}/.cmake/api/v1"
_COMMAND = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*\(([^()]*+(?:\([^()]*+\)[^()]*+)*+)\)")
_TESTING = re.compile(r"(?i)gtest|gmock|googletest|catch2|catch_discover|doctest|unit_test_framework")
_REMOTE = re.compile(r"(?i)FetchContent_Declare\s*\(\s*(\w+)[^()]{0,500}(?:https?://|git@)")
_ALWAYS_KEPT = re.compile("if|elseif|else|endif|foreach|endforeach|function|endfunction|option|project")


class _Target(NamedTuple):
    artifact: str
    """The path of the program that it makes."""
    sources: list[str]


def leftovers(folder: Path) -> list[str]:
    if not (folder / "CMakeLists.txt").exists():
        return []
    trees = [path.parent.relative_to(folder).parts[0] for path in found_in(folder, "*/CMakeCache.txt")]
    return [
        "/CMakeCache.txt",
        "/out/build/",
        *(f"/{name}/" for name in trees if re.fullmatch(r"[\w.-]+", name)),
    ]


def recognise(project: Project, entry: str) -> Recipe | None:
    if "CMakeLists.txt" not in project or not make.has_a_program(project):
        return None
    if entry and not make.may_compile("\n".join(map(project.text, _lists(project))), entry):
        return None
    languages = ("cmake", "make", "c", "cpp")
    return Recipe((), kind="cmake", title="a CMake project", start=entry, languages=languages)


def build(workspace: Workspace, recipe: Recipe) -> Built:
    lists = _lists(workspace.project)
    for path in lists:
        workspace.write(path, _without_tests(workspace.project.text(path)))
    workspace.write(f"{_API}/query/codemodel-v2", "")
    flags = [
        "-DCMAKE_BUILD_TYPE=Release",
        "-DBUILD_TESTING=OFF",
        "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON",
        "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
        f"-DFETCHCONTENT_BASE_DIR={CACHE}/cmake",
    ]
    remote = []
    if not workspace.network:
        script = "\n".join(map(workspace.project.text, lists))
        remote = _REMOTE.findall(_without_tests(script))
    if remote:
        # Without this flag, CMake waits over a minute for a download that cannot succeed.
        flags.append("-DFETCHCONTENT_FULLY_DISCONNECTED=ON")

    def cmake(*arguments: str) -> None:
        failure = workspace.persist("cmake", *arguments)
        if failure and remote:
            raise LacksDependencies(remote, "copy their sources in for add_subdirectory", workspace.output)
        if failure:
            raise failure

    cmake("-S", ".", "-B", _BUILD, "--no-warn-unused-cli", *flags)
    if not workspace.files(f"{_API}/reply"):
        workspace.require_moves()
    programs = _programs(workspace)
    chosen = _chosen(workspace.project, programs, recipe.start)
    cmake("--build", _BUILD, "--target", chosen, "--", "-s")
    artifact = programs[chosen].artifact
    # The file API gives an absolute path for what lies outside the build tree.
    made = [
        path for path in workspace.files() if path == f"{_BUILD}/{artifact}" or artifact.endswith(f"/{path}")
    ]
    if not made:
        raise NotRunnable(
            "build", f"cmake made no program {chosen} in the project's folder", workspace.output
        )
    return Built((f"./{max(made, key=len)}",), f"the target {chosen}", wants_network=bool(remote))


def _lists(project: Project) -> list[str]:
    return [path for path in project.files if path.endswith("CMakeLists.txt") and not is_dependency(path)]


def _chosen(project: Project, programs: dict[str, _Target], entry: str) -> str:
    """Return the target that plays. Raises SeveralPrograms, or NotRunnable if there is none."""
    starts, from_main = {}, []
    for name, target in programs.items():
        with_main = [path for path in target.sources if has_main(project, path)]
        starts[name] = (with_main or target.sources)[0]
        if any(map(is_named_as_bot, target.sources)):
            from_main.append(name)
    like_the_project = re.findall(r"(?i)\bproject\s*\(\s*([\w.-]+)", project.text("CMakeLists.txt"))
    preferred = ["bot", "main", *like_the_project]
    if len(from_main) == 1:
        preferred += from_main
    chosen = named_program(starts, entry, *preferred)
    if not chosen:
        which = f"for {entry}" if entry else "except for tests"
        raise NotRunnable("build", f"it has no add_executable {which}")
    return chosen


def _without_tests(text: str) -> str:
    """Return the text of a CMakeLists.txt without the commands that are for tests.

    A project's tests often fetch or require a framework, whatever BUILD_TESTING says.
    """
    test_targets = set()
    for name, arguments in _COMMAND.findall(text):
        words = arguments.split()
        if name.lower() == "target_link_libraries" and _TESTING.search(" ".join(words[1:])):
            test_targets.add(words[0])

    def rewritten(command: re.Match[str]) -> str:
        whole, name, words = command[0], command[1].lower(), command[2].split()
        # The line ends stay, so that an error gives the line's number in the author's file.
        line_ends = "\n" * whole.count("\n")
        if _ALWAYS_KEPT.fullmatch(name):
            return whole
        if name == "fetchcontent_makeavailable":
            others = [word for word in words if not _TESTING.search(word)]
            if others:
                return f"{command[1]}({' '.join(others)}){line_ends}"
        adds_test_folder = name == "add_subdirectory" and words and is_test(words[0].strip('"') + "/")
        is_about_test_target = words and words[0] in test_targets
        if adds_test_folder or is_about_test_target or name == "add_test" or _TESTING.search(whole):
            return line_ends
        return whole

    return _COMMAND.sub(rewritten, text)


def _programs(workspace: Workspace) -> dict[str, _Target]:
    """Return the executables that are the author's own and are not tests, by name."""
    programs = {}
    for path in workspace.files(f"{_API}/reply"):
        try:
            target = Tables(json.loads(workspace.read(path, 16 * 1024 * 1024)))
        except (ValueError, RecursionError):
            continue
        name = target["name"].text()
        sources = [source["path"].text() for source in target["sources"].items()]
        artifacts = [artifact["path"].text() for artifact in target["artifacts"].items()]
        is_own = not all(map(is_dependency, sources))
        is_for_tests = any(map(is_test, [f"{name}.out", *sources]))
        if target["type"].text() == "EXECUTABLE" and is_own and not is_for_tests:
            programs[name] = _Target(artifacts[0] if artifacts else "", sources)
    return programs
