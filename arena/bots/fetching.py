"""Getting the folder, or the single file, that holds a bot from a path, an archive or a git URL."""

import os
import re
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import BadInput, SetupError, located
from arena.base.text import decoded, one_line, suggestion
from arena.bots import archives, project
from arena.bots.files import DEPTH_LIMIT, SizeLimits, is_clutter
from arena.bots.manifest import find_manifest, is_manifest
from arena.bots.names import tidy_name
from arena.process import folders
from arena.process.trusted import run_trusted

SUFFIXES = (*archives.SUFFIXES, *project.SUFFIXES, ".jar", ".ipynb")
_CODE = (*archives.SUFFIXES, *project.SUFFIXES)
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".md", ".rtf", ".txt")
_PROJECT_FILES = (
    r"(Cargo|pyproject)\.toml|CMakeLists\.txt|package\.json|pom\.xml|go\.mod|Makefile"
    r"|.*\.(gradle(\.kts)?|csproj|slnx?)"
)
_SUBMODULES_INHERIT = "PATH HTTPS_PROXY https_proxy NO_PROXY no_proxy SSL_CERT_FILE GIT_SSL_CAINFO"
_CLONE_SECONDS = 300
_LONGEST_PATH = 600
_GIT_OVERHEAD = 1024 * 1024


class Fetched(NamedTuple):
    place: Path
    """The bot's folder or file. It may be deleted when the `with` block that fetched it ends."""
    name: str
    shown_as: str


def is_git_url(source: str) -> bool:
    return bool(re.match(r"(git\+)?(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:", source))


@contextmanager
def fetch_path(path: Path, limits: SizeLimits, shown_as: str = "") -> Iterator[Fetched]:
    if is_manifest(path.name) and path.is_file():
        path, shown_as = path.parent, ""
    name = name_from(path)
    shown_as = one_line(shown_as or str(path)).rstrip("/") or "/"
    archive = _only_archive(path) if path.is_dir() else None
    if archive:
        path, shown_as = archive, f"{shown_as}/{one_line(archive.name)}"
    if path.is_dir():
        yield Fetched(_unwrapped(path), name, shown_as)
    elif not path.is_file():
        raise BadInput(f"{shown_as}: there is no such file or folder. {_nearby(path)}")
    elif path.name.lower().endswith(archives.SUFFIXES):
        with folders.temporary_folder() as unpacked:
            with located(shown_as):
                archives.unpack(path, Path(unpacked), limits)
            yield Fetched(_unwrapped(Path(unpacked)), name, shown_as)
    else:
        yield Fetched(path, name, shown_as)


@contextmanager
def fetch_repository(url: str, limits: SizeLimits) -> Iterator[Fetched]:
    """Clone the default branch, or the branch or tag after a `#`."""
    address, _, branch = url.removeprefix("git+").partition("#")
    repository = address.rstrip("/").removesuffix(".git").rstrip("/")
    name = tidy_name(re.split("[/:]", repository)[-1])
    shown_as = one_line(re.sub(r"//[^/]*@", "//", url))
    with folders.temporary_folder() as folder:
        command = ["git", "clone", "--quiet", "--depth=1"]
        if branch:
            command.append(f"--branch={branch}")
        try:
            with located(shown_as):
                done = run_trusted(
                    [*command, "--", address, folder],
                    seconds=_CLONE_SECONDS,
                    env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
                    check=lambda: _check_clone(folder, limits),
                    # ssh may have to ask for a passphrase.
                    needs_terminal=not re.match("(https?|git|file)://", address),
                )
        except FileNotFoundError:
            raise SetupError("git is not installed. Install it, or submit the bot as an archive.") from None
        except subprocess.TimeoutExpired:
            raise BadInput(
                f"{shown_as}: cloning took over five minutes. Submit an archive instead."
            ) from None
        if done.returncode:
            cause = one_line(decoded(done.stderr).strip().partition("\n")[0])
            raise BadInput(
                f"{shown_as}: git could not clone it ({cause}). Check the address and your access."
            )
        if Path(folder, ".gitmodules").is_file():
            with located(shown_as):
                _fetch_submodules(folder, address, limits)
        yield Fetched(_unwrapped(Path(folder)), name, shown_as)


def _fetch_submodules(folder: str, address: str, limits: SizeLimits) -> None:
    """Fetch the submodules that anyone could. The others stay empty, since the bot may not need them.

    The bot's author chooses their addresses. With the user's credentials, or from the user's disk, that
    could put a teacher's private solution into a student's bot.
    """
    # Relative addresses start from this one, and must not inherit a token from it.
    without_token = re.sub(r"//[^/]*@(?<!ssh://git@)", "//", address)
    origin = re.sub(r"^(?:ssh://)?[\w.-]+@([\w.-]+)[:/]", r"https://\1/", without_token)
    git = ["git", "-c", f"remote.origin.url={origin}"]
    git += ["-c", "url.https://github.com/.insteadOf=git@github.com:"]
    env = {name: os.environ[name] for name in _SUBMODULES_INHERIT.split() if name in os.environ}
    env |= {
        "HOME": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
    env["GIT_ALLOW_PROTOCOL"] = ":".join(["https", *re.findall("^(http|git)://", address)])
    with suppress(subprocess.TimeoutExpired):
        run_trusted(
            [*git, "submodule", "--quiet", "update", "--init", "--recursive", "--depth=1"],
            seconds=_CLONE_SECONDS,
            env=env,
            cwd=folder,
            check=lambda: _check_clone(folder, limits),
        )


def _check_clone(folder: str, limits: SizeLimits) -> None:
    """Raise BadInput once what git has received, or what it has checked out, is over the limits."""
    received = checked_out = files = folder_count = 0
    for path, status in folders.walk(folder):
        if path.count("/", len(folder)) > 2 * DEPTH_LIMIT or len(path) > _LONGEST_PATH:
            raise BadInput("it holds a path that is too long or too deep. Shorten it.")
        is_folder = stat.S_ISDIR(status.st_mode)
        if path.startswith(f"{folder}/.git/"):
            received += 0 if is_folder else status.st_size
        elif is_folder:
            folder_count += 1
        else:
            checked_out += status.st_size
            files += 1
        # git's own few files are not the bot's, and neither is the folder of the clone.
        limits.check(max(checked_out, received - _GIT_OVERHEAD), max(files, folder_count) - 1)


def name_from(path: Path) -> str:
    name = Path(os.path.abspath(path)).name
    if not path.is_dir():
        name = project.without_txt(name)
        endings = [ending for ending in SUFFIXES if name.lower().endswith(ending)]
        name = name[: len(name) - max(map(len, endings), default=0)]
    # Moodle puts this after every student's name and number.
    return tidy_name(re.sub(r"_assignsubmission_file_?$", "", name))


def _only_archive(folder: Path) -> Path | None:
    """Return the archive in the folder if nothing else there could be a bot, or else None.

    Course sites put each student's upload in a folder of its own, perhaps with a report.
    """
    candidates = list(filter(_could_be_bot, _entries(_unwrapped(folder))))
    if len(candidates) != 1:
        return None
    (only,) = candidates
    is_archive = only.name.lower().endswith(archives.SUFFIXES)
    return only if is_archive and only.is_file() and not only.is_symlink() else None


def _unwrapped(folder: Path) -> Path:
    """Return the folder that holds the bot, going down through folders that only wrap one other folder.

    A wrapping folder may also hold files such as a report, if the inner folder has a manifest.
    """
    while True:
        entries = _entries(folder)
        inner = [entry for entry in entries if entry.is_dir() and not entry.is_symlink()]
        beside = [entry for entry in entries if entry not in inner]
        if len(inner) != 1 or any(map(_could_be_bot, beside)):
            return folder
        if beside and not find_manifest(inner[0]):
            return folder
        folder = inner[0]


def project_within(folder: Path) -> Path:
    """Return the only subfolder if it has a project file and only documents beside it, or else `folder`."""
    entries = [entry for entry in _entries(folder) if not entry.name.startswith(".")]
    inner = [entry for entry in entries if entry.is_dir() and not entry.is_symlink()]
    beside = [entry for entry in entries if not entry.is_dir()]
    are_documents = all(file.suffix.lower() in _DOCUMENTS and not _is_project_file(file) for file in beside)
    if len(inner) == 1 and are_documents and any(map(_is_project_file, _entries(inner[0]))):
        return inner[0]
    return folder


def _is_project_file(path: Path) -> bool:
    return bool(re.fullmatch(_PROJECT_FILES, path.name))


def _could_be_bot(entry: Path) -> bool:
    return entry.is_dir() or is_manifest(entry.name) or entry.name.lower().endswith(_CODE)


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not is_clutter(entry.name)]


def _nearby(path: Path) -> str:
    names = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    guess = suggestion(path.name, names)
    return guess if guess.endswith("?") else "Check the path."
