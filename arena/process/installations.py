"""What a sandbox must show for a program on the PATH to run: its programs, its libraries and its settings.

A stranger's command names the program. So nothing here depends on more than a bare name, and a folder that
the user's own files share is never shown.
"""

import os
import pwd
import re
import shutil
import stat
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from glob import escape, glob

from arena.process.system import is_within, system_paths
from arena.process.trusted import run_trusted

_PARTS = ("bin", "lib", "lib32", "lib64", "libexec", "include", "share", "*-linux-gnu", "pyvenv.cfg")
_SETTINGS = ("", ".conf", ".cfg", ".ini", ".d", ".conf.d")
# Debian's sections of packages for programming. The settings of others, such as apt's, may hold passwords.
_FOR_PROGRAMMING = """
    cli-mono devel gnu-r golang haskell interpreters java javascript lisp math ocaml perl php python ruby rust
""".split()  # noqa: SIM905
# A folder that has one of these holds a single installation, even if it is a hidden folder of a home.
_SIGNS_OF_ONE = ("pyvenv.cfg", "conda-meta", "VERSION", "release")
_ASK_SECONDS = 60.0


def on_path(name: str, path: str) -> str | None:
    """Return where the program of this bare name is. The current folder never counts: it may be a bot."""
    folders = [folder for folder in path.split(os.pathsep) if os.path.normpath(folder) != "."]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return os.path.abspath(found) if found else None


@cache
def installation_of(program: str) -> tuple[str, ...]:
    """Return the paths that the program at this absolute path needs, besides the system's."""
    real = os.path.realpath(program)
    names = {os.path.basename(program), _without_version(os.path.basename(real))}
    system = system_paths()
    shown = [program, real]
    if is_within(real, system):
        for name in sorted(names):
            shown += _system_settings(name, system)
        return tuple(shown)
    folder = os.path.dirname(real)
    prefix = os.path.dirname(folder) if os.path.basename(folder) == "bin" else folder
    shown += parts_of(prefix, sorted(names))
    if _first_line(real).startswith("\x7fELF"):
        shown += re.findall(r"(?m)(/.+) \(0x\w+\)$", ask("ldd", (real,)))
    return tuple(map(os.path.normpath, shown))


def interpreter_of(program: str, path: str) -> str | None:
    """Return the program that a script names in its first line, or None."""
    first_line = _first_line(program)
    words = [word for word in first_line.removeprefix("#!").split() if not word.startswith("-")]
    if not (first_line.startswith("#!") and words):
        return None
    if words[0].endswith("/env") and len(words) > 1:
        return on_path(words[1], path)
    return words[0]


def activation_of(program: str) -> dict[str, str]:
    """Return the variables that a program finds its own files by, if it needs any."""
    prefix = os.path.dirname(os.path.dirname(program))
    env = {"CONDA_PREFIX": prefix} if os.path.isdir(f"{prefix}/conda-meta") else {}
    if "LD_LIBRARY_PATH" in os.environ:
        env["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
    return env


def parts_of(prefix: str, names: Sequence[str], more: Sequence[str] = ()) -> list[str]:
    """Return what belongs to the programs with these names, in the folder where they are installed."""
    if _is_shared(prefix):
        own = [place for name in names for place in glob(f"{escape(prefix)}/lib/{escape(name)}*")]
        return [place for place in own if _without_version(os.path.basename(place)) in names]
    # To a package of npm, the packages beside it are libraries.
    if os.path.basename(os.path.dirname(prefix)) == "node_modules":
        return [os.path.dirname(prefix)]
    settings = [f"etc/{escape(name)}{ending}" for name in names for ending in _SETTINGS]
    return [place for part in (*_PARTS, *settings, *more) for place in glob(f"{escape(prefix)}/{part}")]


def ask(program: str, arguments: tuple[str, ...]) -> str:
    """Return what a trusted program prints, or "" if it fails."""
    try:
        # The current folder may be a stranger's bot, and toolchains load code from where they start.
        env = {"PYENV_DIR": os.getcwd(), **os.environ, **activation_of(program)}
        # Only a shell starts a script that has no #! line, such as conda-forge's kotlinc.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', program, *arguments]
        done = run_trusted(command, seconds=_ASK_SECONDS, env=env, cwd="/")
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout or done.stderr).strip()


def _is_shared(prefix: str) -> bool:
    """Return whether this is a home, a folder above one, or a hidden folder of one, such as ~/.local."""
    homes = [os.path.expanduser("~"), "/root", *glob("/home/*"), *glob("/Users/*")]
    with suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    homes = [os.path.realpath(home) for home in homes]
    real = os.path.realpath(prefix)
    if any(is_within(home, [real]) for home in homes):
        return True
    if any(os.path.exists(f"{real}/{sign}") for sign in _SIGNS_OF_ONE):
        return False
    # Each of these may be a link to another place, such as a repository of the user's settings.
    patterns = (".*", "bin", ".*/bin")
    shared = [place for home in homes for pattern in patterns for place in glob(f"{escape(home)}/{pattern}")]
    return not {real, os.path.realpath(f"{real}/bin")}.isdisjoint(map(os.path.realpath, shared))


def _without_version(name: str) -> str:
    """Return "python" for "python3.12", and "libpython" for "libpython3.12.so.1.0"."""
    return re.sub(r"-?[\d.]*(\.so[\d.]*)?$", "", name) or name


def _first_line(program: str) -> str:
    with suppress(OSError), open(program, "rb") as file:
        return os.fsdecode(file.readline(200))
    return ""


def _system_settings(name: str, system: list[str]) -> list[str]:
    """Return what a program's package keeps in /etc, and what its own folder links to elsewhere."""
    named = [f"/etc/{name}{ending}" for ending in _SETTINGS]
    named = [place for place in named if os.path.exists(place) and not is_within(place, system)]
    inside = [*glob(f"/usr/lib/{escape(name)}/*"), *glob(f"/usr/lib/{escape(name)}/*/*")]
    linked = [os.path.realpath(place) for place in inside if os.path.islink(place)]
    linked = [place for place in linked if is_within(place, ["/etc", "/var/lib"]) and os.path.exists(place)]
    wanted = [*filter(_belongs_to_a_language, named), *linked]
    return [place for place in wanted if _is_public(os.path.realpath(place))]


def _belongs_to_a_language(place: str) -> bool:
    """Return whether a package for programming put it there, and not the owner, as with /etc/pip.conf."""
    if os.path.islink(place) and os.readlink(place).startswith("/etc/alternatives/"):
        return True
    packages = ask("dpkg-query", ("--search", place)).rpartition(": ")[0].split(", ")
    sections = ask("dpkg-query", ("--show", "--showformat=${Section} ", *packages)).split()
    return any(section.rpartition("/")[2] in _FOR_PROGRAMMING for section in sections)


def _is_public(place: str) -> bool:
    """Return whether every user may read this file, or all that is in this folder."""
    paths = [place]
    for folder, folders, files in os.walk(place):
        paths += [os.path.join(folder, name) for name in (*folders, *files)]
    try:
        return all(os.lstat(path).st_mode & stat.S_IROTH for path in paths)
    except OSError:
        return False
