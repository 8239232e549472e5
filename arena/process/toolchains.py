"""Where each language's programs really are, and what a sandbox must show for them to run.

Version managers put shims on the PATH, which are slow and cannot work in a sandbox. So a toolchain outside
the system's folders is asked where it is installed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from arena.process.system import is_within, system_paths


class Language(NamedTuple):
    programs: tuple[str, ...]
    suffixes: tuple[str, ...]
    package: str
    """Debian's."""
    where: tuple[str, ...] = ()
    """Arguments that make the first program print the folder of its installation."""
    version: str = "--version"
    required: tuple[str, ...] = ()
    """The programs that no other can stand in for."""
    sought_above: tuple[str, ...] = ()
    """What its builds look for in every folder above their own."""


_RUBY_HOME = 'puts RbConfig::CONFIG["prefix"]'
LANGUAGES = {
    "python": Language(("python3", "python", "py"), (".py",), "python3"),
    "javascript": Language(
        ("node", "npm", "npx"),
        (".js", ".mjs", ".cjs"),
        "nodejs",
        ("-p", "path.join(process.execPath, '../..')"),
        required=("node",),
    ),
    "c": Language(("cc", "gcc", "clang"), (".c",), "gcc"),
    "cpp": Language(("c++", "g++", "clang++"), (".cpp", ".cc", ".cxx"), "g++"),
    "java": Language(
        ("java", "javac", "jar"),
        (".java", ".jar"),
        "default-jdk-headless",
        ("-XshowSettings:properties", "-version"),
        required=("java", "javac"),
    ),
    "rust": Language(
        ("rustc", "cargo"),
        (".rs",),
        "rustc",
        ("--print", "sysroot"),
        required=("rustc",),
        sought_above=(".cargo/config.toml", ".cargo/config", "Cargo.toml", ".git"),
    ),
    "go": Language(
        ("go",),
        (".go",),
        "golang-go",
        ("env", "GOROOT"),
        version="version",
        sought_above=("go.mod", "go.work", ".git"),
    ),
    "ruby": Language(("ruby",), (".rb",), "ruby", ("-e", _RUBY_HOME)),
    "perl": Language(("perl",), (".pl",), "perl", ("-MConfig", "-e", "print $Config{prefix}")),
    "shell": Language(("bash", "sh"), (".sh",), "bash"),
}

# An installation may share its folder with the user's own files, as ~/.local and a project's venv do.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_OWN_FOLDER = ("java", "rust", "go")

_ASK_PYTHON = (
    "import json, site, sys;"
    "print(json.dumps([sys.executable, sys.prefix, sys.base_prefix,"
    " site.USER_SITE if site.ENABLE_USER_SITE else None]))"
)


class Toolchain(NamedTuple):
    programs: Mapping[str, str]
    """By bare name, the real program."""
    readable: tuple[str, ...] = ()
    env: Mapping[str, str] = {}

    def identity(self) -> list[tuple[str, int, int]]:
        """What changes when another version is installed, and costs no process to find out."""
        real = sorted({os.path.realpath(place) for place in self.programs.values()})
        return [
            (path, os.path.getsize(path), int(os.path.getmtime(path)))
            for path in real
            if os.path.exists(path)
        ]


def language_of(program: str) -> str | None:
    return next((name for name, language in LANGUAGES.items() if program in language.programs), None)


def find_toolchain(name: str) -> Toolchain:
    """What the PATH has of this language. It has no programs if the language is not installed."""
    return _find(name, os.environ.get("PATH", os.defpath))


def forget_toolchains() -> None:
    """Look again next time. A ladder outlives the installing of a language, or of another version."""
    _find.cache_clear()


def is_installed(name: str) -> bool:
    programs = find_toolchain(name).programs
    return bool(programs) and all(program in programs for program in LANGUAGES[name].required)


@cache
def own_python() -> Toolchain:
    """The Python that runs the arena."""
    return _python(sys.executable, sys.prefix, sys.base_prefix, None)


@cache
def _find(name: str, path: str) -> Toolchain:
    language = LANGUAGES[name]
    found = {
        program: os.path.abspath(place)
        for program in language.programs
        if (place := shutil.which(program, path=path))
    }
    if not found:
        return Toolchain({})
    first = next(iter(found.values()))
    if name == "python":
        answer = _ask(first, ("-c", _ASK_PYTHON))
        return _python(*json.loads(answer.splitlines()[0])) if answer.startswith("[") else Toolchain({})
    real = os.path.realpath(first)
    # Debian's rustup package puts its shims in /usr/bin, and macOS has stubs for Java there.
    if is_within(first, system_paths()) and is_within(real, system_paths()) and name != "rust":
        return Toolchain(found)
    if language.where:
        answer = _ask(first, language.where)
        setting = re.search(r"java\.home = (.+)", answer)
        home = setting[1] if setting else answer.partition("\n")[0]
        if not os.path.isdir(home):
            return Toolchain({})
    else:
        home = os.path.dirname(os.path.dirname(real))
    programs = {
        program: inside if os.path.exists(inside := f"{home}/bin/{program}") else os.path.realpath(place)
        for program, place in found.items()
    }
    whole = name in _OWN_FOLDER and home not in ("/", "/usr", "/usr/local")
    return Toolchain(programs, (home, os.path.realpath(home)) if whole else _parts(home))


def _python(executable: str, prefix: str, base_prefix: str, user_site: str | None) -> Toolchain:
    readable = [*_parts(prefix), *_parts(base_prefix), *_parts(os.path.realpath(base_prefix))]
    link = executable
    for _ in range(10):
        if os.path.islink(link):
            link = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
            readable.append(link)
    env = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
    if user_site and os.path.isdir(user_site):
        readable.append(user_site)
        env["PYTHONPATH"] = user_site
    return Toolchain(dict.fromkeys(LANGUAGES["python"].programs, executable), tuple(readable), env)


def _parts(prefix: str) -> tuple[str, ...]:
    places = (os.path.join(prefix, part) for part in _PARTS)
    return tuple(place for place in places if os.path.exists(place))


def _ask(program: str, arguments: tuple[str, ...]) -> str:
    """What a toolchain prints, or "" if it fails. No bot has a say in the program or the arguments."""
    try:
        # The current folder may be a stranger's bot, and toolchains load code from where they start.
        done = subprocess.run(
            [program, *arguments],
            cwd="/",
            env={"PYENV_DIR": os.getcwd(), **os.environ},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout or done.stderr).strip()


def version_of(name: str) -> str:
    """The first line that an installed language gives about its version."""
    program = next(iter(find_toolchain(name).programs.values()))
    return _ask(program, (LANGUAGES[name].version,)).partition("\n")[0]
