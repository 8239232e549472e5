"""Where each known language's programs really are on this machine.

Version managers put shims on the PATH, which are slow and cannot work in a sandbox. So a toolchain outside
the system's folders is asked where it is installed.
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from functools import cache
from glob import escape, glob
from typing import NamedTuple

from arena.base.text import listed
from arena.process.installations import activation_of, ask, installation_of, interpreter_of, on_path, parts_of
from arena.process.languages import COMPANIONS, LANGUAGES, OTHER_LANGUAGES, TOOLCHAINS
from arena.process.system import is_within, system_paths

_OLDEST_JAVA = 9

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


def find_toolchain(name: str) -> Toolchain:
    """Return this language's toolchain from the PATH. It has no programs if the language is not installed."""
    return _find(name, os.environ.get("PATH", os.defpath))


def find_program(name: str) -> Toolchain:
    """Return the toolchain of any program on the PATH. It has no programs if there is none of this name."""
    return _find_program(name, os.environ.get("PATH", os.defpath))


def python_libraries() -> list[str]:
    """Return the packages of the Python that runs bots, each with its version."""
    script = "import importlib.metadata as m\nfor d in m.distributions(): print(d.name, d.version)"
    python = find_toolchain("python").programs.get("python3")
    return sorted(set(ask(python, ("-E", "-c", script)).splitlines()), key=str.lower) if python else []


class MissingProgram(Exception):
    """A command names a program that this machine does not have."""

    def __init__(self, problem: str, way_to_install: str = "") -> None:
        """`way_to_install` is given for a toolchain. Only then is the machine at fault, and not the bot."""
        super().__init__(f"{problem}. {way_to_install}" if way_to_install else problem)
        self.problem = problem
        self.is_toolchain = bool(way_to_install)


def missing(program: str, name: str) -> MissingProgram:
    """Return the error for a language's program that cannot be used. It is looked for again the next time."""
    language = TOOLCHAINS[name]
    if program in COMPANIONS:
        problem = f"{program} is missing"
        _, package = COMPANIONS[program]
        way = f"Its Debian package is {package}"
    else:
        cause = find_toolchain(name).problem or f"{program} is not installed, or does not run"
        problem = f"{language.title} is missing: {cause}"
        way = language.way_to_install
    error = MissingProgram(f"{problem}. {what_is_installed()}", way)
    forget_toolchains()
    return error


def what_is_installed() -> str:
    return f"This machine has {listed(TOOLCHAINS[name].title for name in installed_languages())}"


def forget_toolchains() -> None:
    """Clear the cache of toolchains. A language may be installed or upgraded while a ladder is running."""
    for remembered in (_find, _find_program, installation_of):
        remembered.cache_clear()


def is_installed(name: str) -> bool:
    language = TOOLCHAINS[name]
    programs = find_toolchain(name).programs
    required = language.programs[: language.required]
    return bool(programs) and all(program in programs for program in required)


def installed_languages() -> list[str]:
    return [name for name in LANGUAGES | OTHER_LANGUAGES if is_installed(name)]


@cache
def own_python() -> Toolchain:
    """Return the toolchain of the Python that runs the arena."""
    return _python(sys.executable, sys.prefix, sys.base_prefix, None)


def version_of(name: str, program: str = "") -> str:
    """Return the line in which an installed language reports its version."""
    programs = find_toolchain(name).programs
    answer = ask(programs.get(program) or next(iter(programs.values())), (TOOLCHAINS[name].version,))
    lines = [re.sub(r"\x1b\[\d*m", "", line) for line in answer.splitlines()]
    return next((line for line in lines if re.search(r"\d", line) and "warning" not in line.lower()), "")


@cache
def _find_program(name: str, path: str) -> Toolchain:
    place = on_path(name, path)
    if place is None:
        return Toolchain({})
    interpreter = interpreter_of(place, path)
    if interpreter is None or is_within(interpreter, system_paths()):
        return _toolchain({name: place})
    return _toolchain({os.path.basename(interpreter): interpreter, name: place})


@cache
def _find(name: str, path: str) -> Toolchain:
    language = TOOLCHAINS[name]
    places = {program: on_path(program, path) for program in language.programs}
    found = {program: place for program, place in places.items() if place}
    if not found:
        return Toolchain({})
    first = next(iter(found.values()))
    if name == "python":
        answer = ask(first, ("-c", _ASK_PYTHON))
        return _python(*json.loads(answer.splitlines()[0])) if answer.startswith("[") else Toolchain({})
    real = os.path.realpath(first)
    if name == "java":
        return _java(found)
    if language.programs == ("dotnet",):
        return _dotnet(real)
    # Debian's rustup package puts its shims in /usr/bin.
    if is_within(first, system_paths()) and is_within(real, system_paths()) and name != "rust":
        return _toolchain(found)
    if not language.where:
        home = os.path.dirname(os.path.dirname(real))
        return _toolchain(found, parts_of(home, (), language.parts) if language.parts else [])
    home = ask(first, language.where).partition("\n")[0]
    return _installed_in(name, home, found) if os.path.isdir(home) else Toolchain({})


def _toolchain(programs: Mapping[str, str], more: list[str] | None = None) -> Toolchain:
    readable: list[str] = []
    env: dict[str, str] = {}
    for place in programs.values():
        readable += installation_of(place)
        env |= activation_of(place)
    return Toolchain(programs, tuple(dict.fromkeys([*readable, *(more or [])])), env)


def _installed_in(name: str, home: str, found: Mapping[str, str]) -> Toolchain:
    """Return the toolchain that says that it is installed in `home`, whatever stands for it on the PATH."""
    programs = dict(found)
    for program in found:
        if os.path.exists(f"{home}/bin/{program}"):
            programs[program] = f"{home}/bin/{program}"
    is_the_systems = home in ("/", "/usr", "/usr/local")
    return _toolchain(programs, [] if is_the_systems else parts_of(home, (), TOOLCHAINS[name].parts))


def _java(found: Mapping[str, str]) -> Toolchain:
    """Return the Java toolchain. Java is always run to check it, since macOS has stubs in /usr/bin."""
    answer = ask(found["java"], LANGUAGES["java"].where) if "java" in found else ""
    home = re.search(r"java\.home = (.+)", answer)
    version = re.search(r"java\.specification\.version = (.+)", answer)
    if not (home and os.path.isdir(home[1])):
        return Toolchain({}, problem="the java on the PATH does not run")
    release = int(re.findall(r"\d+", version[1].removeprefix("1."))[0]) if version else 0
    if 0 < release < _OLDEST_JAVA:
        return Toolchain({}, problem=f"the java on the PATH is Java {release}, which is too old")
    return _installed_in("java", home[1], found)._replace(release=release)


def _dotnet(program: str) -> Toolchain:
    home = os.path.dirname(program)
    sdks = [os.path.basename(path) for path in glob(f"{escape(home)}/sdk/*.*")]
    majors = [sdk.partition(".")[0] for sdk in sdks]
    releases = [int(major) for major in majors if major.isdigit()]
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
    readable = [program, *(f"{home}/{part}" for part in ("host", "sdk", "sdk-manifests", "shared", "packs"))]
    # conda-forge's build uses the libraries in the folder around its own.
    if os.path.basename(os.path.dirname(home)) == "lib":
        readable += parts_of(os.path.dirname(os.path.dirname(home)), ())
    return Toolchain({"dotnet": program}, tuple(readable), env, max(releases))


def _python(executable: str, prefix: str, base_prefix: str, user_site: str | None) -> Toolchain:
    readable = [executable]
    for home in dict.fromkeys([prefix, base_prefix, os.path.realpath(base_prefix)]):
        readable += parts_of(home, ["python", "libpython"])
    link = executable
    for _ in range(10):
        if os.path.islink(link):
            link = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
            readable.append(link)
    env = activation_of(executable)
    if user_site and os.path.isdir(user_site):
        readable.append(user_site)
        env["PYTHONPATH"] = user_site
    return Toolchain(dict.fromkeys(LANGUAGES["python"].programs, executable), tuple(readable), env)
