"""Turning a recipe's command into a job: the real program, its environment and the paths it may read."""

import os
import re
from pathlib import Path

from arena.base.bundled import PACKAGE
from arena.base.text import quoted
from arena.bots.bot import OWN_PYTHON, Recipe
from arena.bots.files import is_file_within
from arena.process import folders
from arena.process.job import FOLDER, SCRATCH, Job
from arena.process.languages import LANGUAGES, TOOLCHAINS, language_of, language_of_file
from arena.process.system import is_within, system_paths
from arena.process.toolchains import (
    MissingProgram,
    Toolchain,
    find_program,
    find_toolchain,
    is_installed,
    missing,
    own_python,
    what_is_installed,
)

_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    # Sets then iterate in the same order in every process, so that a match can be played again.
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # A sandbox does not let git read the system's settings.
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GOMAXPROCS": "1",
    "GOTOOLCHAIN": "local",
    "MKL_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
# The optimising compiler works off turn, on the bot's one core. With these 30 times higher thresholds it
# leaves alone the code that only reads messages. A search still reaches them within its first moves.
_LATE_OPTIMISING = (
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=18000",
    "-XX:Tier4CompileThreshold=450000",
    "-XX:Tier4BackEdgeThreshold=1200000",
)
# javac ends before the optimising compiler can repay its work, and a small heap only makes it collect early.
# Its classes need no verifying. Newer Javas warn about that flag, which would fill each build's output.
# These flags take a starter kit's build from 2.0 s of CPU to 1.0 s.
_SHORT_LIVED = (
    "-Xms64m",
    "-XX:TieredStopAtLevel=1",
    "-XX:CompileThresholdScaling=2",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-PrintWarnings",
    "-XX:-BytecodeVerificationRemote",
)
_ALWAYS_THE_MACHINES = LANGUAGES.keys() - {"typescript", "csharp"}
_BARE_NAME = re.compile(r"(?<![^\s'\"`;&|(])\w[\w.+-]{0,63}(?![^\s'\"`;&|)<>])")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def job_for(
    command: tuple[str, ...],
    recipe: Recipe,
    folder: Path,
    paths: list[str],
    memory_mb: int,
    *,
    sandboxed: bool,
) -> Job:
    """Return the job that runs `command` in `folder`, for a bot whose source files have these paths."""
    program = _program(command[0], folder, sandboxed)
    # What a compiler has made may need that compiler's libraries.
    toolchains = toolchains_of(command, folder, paths)
    if recipe.build:
        toolchains += toolchains_of(recipe.build, folder, paths)
    toolchains += map(find_toolchain, recipe.languages)

    env = _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    readable = [str(PACKAGE)]
    for toolchain in toolchains:
        env |= toolchain.env
        readable += toolchain.readable
    env["PATH"] = _search_path(toolchains, sandboxed=sandboxed)
    python_path = [f"{FOLDER}/{path}" for path in recipe.python_path]
    python_path.append(f"{PACKAGE}/build/for_bots")
    if env.get("PYTHONPATH"):
        python_path.append(env["PYTHONPATH"])
    env["PYTHONPATH"] = os.pathsep.join(python_path)
    # By default, these runtimes size their heaps by the whole machine's memory.
    env["NODE_OPTIONS"] = f"--max-old-space-size={_heap_mb(memory_mb)}"
    env["DOTNET_GCHeapHardLimit"] = f"{_heap_mb(memory_mb) * 1024 * 1024:x}"
    env["JAVA_OPTS"] = " ".join(_jvm_limits(memory_mb))

    arguments = [word.replace(OWN_PYTHON, own_python().programs["python"]) for word in command[1:]]
    argv = [program, *_jvm_flags(command[0], memory_mb), *arguments]
    return Job(argv, str(folder), env, readable, memory_mb)


def _search_path(toolchains: list[Toolchain], *, sandboxed: bool) -> str:
    """Return a PATH on which these toolchains come before the system's programs."""
    places: list[str] = []
    for toolchain in toolchains:
        places += map(os.path.dirname, toolchain.programs.values())
    places.sort(key=lambda place: place in _SYSTEM_PATH)
    if not sandboxed:
        places += os.get_exec_path()
    places += _SYSTEM_PATH
    return os.pathsep.join(dict.fromkeys(places))


def toolchains_of(command: tuple[str, ...], folder: Path, paths: list[str]) -> list[Toolchain]:
    """Return the toolchains of the command's languages, and of each other program that it names."""
    own = [own_python()] if any(OWN_PYTHON in word for word in command) else []
    if command[0] == OWN_PYTHON:
        return own
    others = [name for name in _names_in(command, folder, paths) if not language_of(name)]
    return [*map(find_toolchain, languages_of(command, folder, paths)), *map(find_program, others), *own]


def languages_of(command: tuple[str, ...], folder: Path, paths: list[str]) -> list[str]:
    """Return the languages that the command names, and the languages of the source files.

    The files count too, because a script or a makefile may call any toolchain.
    """
    names = {*map(language_of, _names_in(command, folder, paths)), *map(language_of_file, paths)}
    if any(path.lower().endswith(".jar") for path in paths):
        names.add("java")
    for name in list(names):
        if name:
            names.update(TOOLCHAINS[name].needs)
    return [name for name in TOOLCHAINS if name in names]


def _names_in(command: tuple[str, ...], folder: Path, paths: list[str]) -> list[str]:
    """Return the bare names in a command, and in the first line of the bot's own script if it starts one."""
    names = _BARE_NAME.findall(" ".join(command))
    script = folder / command[0]
    if command[0].removeprefix("./") in paths and is_file_within(folder, script):
        with script.open("rb") as file:
            first_line = os.fsdecode(file.readline(200))
        if first_line.startswith("#!"):
            names += _BARE_NAME.findall(" ".join(map(os.path.basename, first_line.split())))
    return list(dict.fromkeys(names))


def _program(word: str, folder: Path, sandboxed: bool) -> str:
    if word == OWN_PYTHON:
        return own_python().programs["python"]
    # A bot may have its own file with the same name as a build tool.
    language = language_of(word)
    if language and (language in _ALWAYS_THE_MACHINES or not _has_program(folder, word)):
        programs = find_toolchain(language).programs
        if word not in programs:
            raise missing(word, language)
        return programs[word]
    if os.path.isabs(word):
        if not os.path.isfile(word):
            raise MissingProgram(f"there is no program {quoted(word)}")
        if sandboxed and not is_within(os.path.normpath(word), system_paths()):
            raise MissingProgram(
                f"the sandbox hides {quoted(word)}. Put it on the PATH and use its bare name"
            )
        return word
    if _has_program(folder, word):
        return os.path.join(".", word.removeprefix("./"))
    if "venv/bin/" in word:
        raise MissingProgram("a virtual environment is not part of a bot. Activate it, and run python3")
    if "/" in word:
        raise MissingProgram(f"the bot's folder has no file {quoted(word)}. Check run and build in bot.toml")
    found = find_program(word).programs.get(word)
    if found:
        return found
    raise MissingProgram(
        f"there is no program {quoted(word)} on the PATH: it is missing, or misspelt in bot.toml. "
        f"{what_is_installed()}"
    )


def _has_program(folder: Path, word: str) -> bool:
    """Return whether the bot's folder may hold the program `word`.

    A link out of the folder is assumed to work, since only the sandbox knows what the bot will find there.
    """
    if folders.stays_inside(folder, folder / word):
        return os.path.isfile(folder / word)
    return ".." not in word


def _heap_mb(memory_mb: int) -> int:
    """Return the size of a heap that leaves room for the rest of its runtime."""
    return max(32, memory_mb * 3 // 4 - 32)


def _jvm_limits(memory_mb: int) -> list[str]:
    """Return flags that keep a JVM from sizing itself by the whole machine, and from writing to /tmp."""
    return [
        f"-Xmx{_heap_mb(memory_mb)}m",
        "-Xms16m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-XX:ActiveProcessorCount=1",
        f"-Djava.io.tmpdir={SCRATCH}",
    ]


def _jvm_flags(program: str, memory_mb: int) -> list[str]:
    """Return the flags for `java` or `javac`, or none. Scripts that start a JVM read JAVA_OPTS instead."""
    name = os.path.basename(program)
    if name == "java":
        return [*_jvm_limits(memory_mb), *_LATE_OPTIMISING]
    if name != "javac":
        return []
    flags = [f"-J{flag}" for flag in (*_jvm_limits(memory_mb), *_SHORT_LIVED)]
    # From JDK 23 on, javac runs the class path's annotation processors only if told to. JDK 21 knows the
    # flag.
    if is_installed("java") and find_toolchain("java").release >= 21:
        flags.append("-proc:full")
    return flags
