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
from glob import escape, glob
from typing import NamedTuple

from arena.process.system import is_within, system_paths
from arena.process.trusted import run_trusted


class Language(NamedTuple):
    programs: tuple[str, ...]
    suffixes: tuple[str, ...]
    package: str
    """The name of the Debian package."""
    where: tuple[str, ...] = ()
    """Arguments that make the first program print the folder of its installation."""
    version: str = "--version"
    required: tuple[str, ...] = ()
    """The programs that must all be present for the language to count as installed."""
    sought_above: tuple[str, ...] = ()
    """The files that the language's tools look for in every folder above a build."""
    elsewhere: str = ""
    """How to install it, where Debian has no package."""

    @property
    def way_to_install(self) -> str:
        return self.elsewhere or f"Its Debian package is {self.package}"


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
    "typescript": Language(("tsc",), (), "node-typescript"),
    "csharp": Language(
        ("dotnet",),
        (),
        "",
        elsewhere="Install the .NET SDK 8 or later, from Microsoft or as conda-forge's dotnet-sdk",
    ),
}
BUILD_TOOLS = {
    "make": Language(("make",), (), "make"),
    "cmake": Language(("cmake",), (), "cmake"),
    "maven": Language(("mvn",), (), "maven"),
    "gradle": Language(("gradle",), (), "gradle"),
}
TOOLCHAINS = LANGUAGES | BUILD_TOOLS
# Tools that are optional parts of a language. Each maps to that language and to the tool's Debian package.
COMPANIONS = {"cargo": ("rust", "cargo"), "npm": ("javascript", "npm")}
_OLDEST_JAVA = 9
_ASK_SECONDS = 60.0

# An installation may share its folder with the user's own files, as ~/.local and a project's venv do.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_OWN_FOLDER = ("java", "rust", "go", "maven", "gradle", "typescript")

_ASK_PYTHON = (
    "import json, site, sys;"
    "print(json.dumps([sys.executable, sys.prefix, sys.base_prefix,"
    " site.USER_SITE if site.ENABLE_USER_SITE else None]))"
)


class Toolchain(NamedTuple):
    programs: Mapping[str, str]
    """The path of each program, by its bare name."""
    readable: tuple[str, ...] = ()
    env: Mapping[str, str] = {}
    release: int = 0
    """The major version of Java or .NET."""
    problem: str = ""
    """Why what is on the PATH cannot be used."""

    def identity(self) -> list[tuple[str, int, int]]:
        """Return values that change when another version is installed. No process is started to get them."""
        real = sorted({os.path.realpath(place) for place in self.programs.values()})
        return [
            (path, os.path.getsize(path), int(os.path.getmtime(path)))
            for path in real
            if os.path.exists(path)
        ]


def language_of(program: str) -> str | None:
    return next((name for name, language in TOOLCHAINS.items() if program in language.programs), None)


def find_toolchain(name: str) -> Toolchain:
    """Return this language's toolchain from the PATH. It has no programs if the language is not installed."""
    return _find(name, os.environ.get("PATH", os.defpath))


def python_libraries() -> list[str]:
    """Return the packages of the Python that runs bots, each with its version."""
    ask = "import importlib.metadata as m\nfor d in m.distributions(): print(d.name, d.version)"
    python = find_toolchain("python").programs.get("python3")
    return sorted(set(_ask(python, ("-E", "-c", ask)).splitlines()), key=str.lower) if python else []


def why_missing(program: str) -> str:
    """Return why a toolchain's program cannot be used, and how to install it."""
    name = language_of(program) or ""
    way = (
        f"Its Debian package is {COMPANIONS[program][1]}"
        if program in COMPANIONS
        else TOOLCHAINS[name].way_to_install
    )
    return f"{find_toolchain(name).problem or f'{program} is not installed, or does not run'}. {way}"


def forget_toolchains() -> None:
    """Clear the cache of toolchains. A language may be installed or upgraded while a ladder is running."""
    _find.cache_clear()


def is_installed(name: str) -> bool:
    programs = find_toolchain(name).programs
    return bool(programs) and all(program in programs for program in TOOLCHAINS[name].required)


def installed_languages() -> list[str]:
    return list(filter(is_installed, LANGUAGES))


@cache
def own_python() -> Toolchain:
    """Return the toolchain of the Python that runs the arena."""
    return _python(sys.executable, sys.prefix, sys.base_prefix, None)


@cache
def _find(name: str, path: str) -> Toolchain:
    language = TOOLCHAINS[name]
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
    if name == "java":
        return _java(found)
    if name == "csharp":
        return _dotnet(real)
    # Debian's rustup package puts its shims in /usr/bin.
    if is_within(first, system_paths()) and is_within(real, system_paths()) and name != "rust":
        return Toolchain(found)
    if language.where:
        home = _ask(first, language.where).partition("\n")[0]
        if not os.path.isdir(home):
            return Toolchain({})
    else:
        home = os.path.dirname(os.path.dirname(real))
    return _installed_in(name, home, found)


def _installed_in(name: str, home: str, found: Mapping[str, str]) -> Toolchain:
    programs = {
        program: inside if os.path.exists(inside := f"{home}/bin/{program}") else os.path.realpath(place)
        for program, place in found.items()
    }
    whole = name in _OWN_FOLDER and home not in ("/", "/usr", "/usr/local")
    own_data = tuple(glob(f"{escape(home)}/share/cmake*")) if name == "cmake" else ()
    return Toolchain(programs, (home, os.path.realpath(home)) if whole else (*_parts(home), *own_data))


def _java(found: Mapping[str, str]) -> Toolchain:
    """Return the Java toolchain. Java is always run to check it, since macOS has stubs in /usr/bin."""
    answer = _ask(found.get("java", "java"), LANGUAGES["java"].where) if "java" in found else ""
    home, version = (re.search(rf"java\.{key} = (.+)", answer) for key in ("home", "specification.version"))
    if not (home and os.path.isdir(home[1])):
        return Toolchain({}, problem="the java on the PATH does not run")
    release = int(re.findall(r"\d+", version[1].removeprefix("1."))[0]) if version else 0
    if 0 < release < _OLDEST_JAVA:
        return Toolchain({}, problem=f"the java on the PATH is Java {release}, which is too old")
    return _installed_in("java", home[1], found)._replace(release=release)


def _dotnet(program: str) -> Toolchain:
    home = os.path.dirname(program)
    sdks = [os.path.basename(path) for path in glob(f"{escape(home)}/sdk/*.*")]
    releases = [int(major) for sdk in sdks if (major := sdk.partition(".")[0]).isdigit()]
    if not (releases and glob(f"{escape(home)}/packs/Microsoft.NETCore.App.Ref/{max(releases)}.*")):
        return Toolchain({}, problem="the dotnet on the PATH has no SDK")
    env = {
        "DOTNET_ROOT": home,
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_NOLOGO": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        # These two need sockets and anonymous files, which a sandbox refuses.
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_EnableWriteXorExecute": "0",
        "DOTNET_gcConcurrent": "0",
    }
    # conda-forge's build uses the libraries in the folder around its own.
    around = os.path.dirname(home)
    return Toolchain(
        {"dotnet": program}, (around if os.path.basename(around) == "lib" else home,), env, max(releases)
    )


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
    """Return what a toolchain prints, or "" if it fails. No bot controls the program or the arguments."""
    try:
        # The current folder may be a stranger's bot, and toolchains load code from where they start.
        env = {"PYENV_DIR": os.getcwd(), **os.environ}
        done = run_trusted([program, *arguments], seconds=_ASK_SECONDS, env=env, cwd="/")
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout or done.stderr).strip()


def version_of(name: str, program: str = "") -> str:
    """Return the line in which an installed language reports its version."""
    programs = find_toolchain(name).programs
    answer = _ask(programs.get(program) or next(iter(programs.values())), (TOOLCHAINS[name].version,))
    return next(
        (re.sub(r"\x1b\[\d*m", "", line) for line in answer.splitlines() if re.search(r"\d", line)), ""
    )
