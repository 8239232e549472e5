"""Reading each student's attempts from a course site's download, or from a plain folder."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput, is_machines_fault, located
from arena.base.text import one_line
from arena.base.timestamps import placed_in
from arena.bots import archives
from arena.bots.bot import Bot
from arena.bots.fetching import SUFFIXES, name_from
from arena.bots.files import SizeLimits, is_clutter, is_environment, is_file_within
from arena.bots.manifest import find_manifest
from arena.bots.project import DOCUMENTS, Project, without_txt
from arena.bots.source_store import SourceStore
from arena.build.taking import take_path
from arena.classroom.sites import SITES
from arena.classroom.sites.site_file import SiteFile
from arena.model.people import Sender
from arena.process import folders
from arena.store.assignments import SiteMark

WHOLE = SizeLimits(4096, 500_000, "Unpack it, and give the folder: only each hand-in is limited there.")

_WRITINGS = (*DOCUMENTS, ".txt", ".md", ".html", ".xlsx", ".png", ".jpg", ".jpeg")
_WRAPPERS = 3
_LINK_OUT = "it is a link out of the folder. Put the files themselves there."


class Attempt(NamedTuple):
    files: dict[str, Path]
    """The attempt's top-level files and folders, by the names that the student gave them."""
    place: Path | None = None
    """A path that already holds exactly these files under these names, if there is one."""
    at: datetime | None = None
    stamp: str = ""
    """A text that sorts after the stamp of any earlier attempt. It is "" if the site gives no order."""
    mark: SiteMark = ""
    problem: str = ""
    """Why the attempt cannot be stored."""
    clone: Path | None = None
    """The git clone whose last commit gives its time."""


class Delivery(NamedTuple):
    """All that came from one student or group."""

    key: str
    shown_as: str
    bot: str
    senders: tuple[Sender, ...]
    attempts: list[Attempt]
    """The attempts, oldest first."""
    is_plain: bool = False


class Download(NamedTuple):
    site: str | None
    """The course site's name, or None for a plain folder."""
    hand_ins: list[Delivery]
    passed_over: list[str]
    """The entries of a site's download that a person wrote but that are not bots."""


@contextmanager
def open_download(
    source: Path, limits: SizeLimits, zone: tzinfo, *, leave_out: Sequence[Path]
) -> Iterator[Download]:
    """Read a download, and unpack it if needed. Its files exist until the `with` block ends.

    A time without an offset is read in `zone`.
    """
    shown_as = one_line(str(source))
    left_out = {os.path.realpath(path) for path in leave_out}
    if source.is_dir():
        with located(shown_as):
            download = _read(Path(os.path.abspath(source)), {}, left_out, zone, is_unpacked=False)
        yield download
    elif source.is_file() and source.name.lower().endswith(archives.SUFFIXES):
        with folders.temporary_folder() as temporary:
            folder = Path(temporary, name_from(source))
            folder.mkdir()
            with located(shown_as):
                problems = archives.unpack_many(source, folder, WHOLE, limits)
                download = _read(folder, problems, left_out, zone, is_unpacked=True)
            yield download
    else:
        cause = "is not a folder, or a zip or tar archive" if source.exists() else "does not exist"
        raise BadInput(f"{shown_as} {cause}. --each takes a course site's download, or a folder of bots.")


def _read(
    folder: Path, problems: Mapping[Path, str], left_out: set[str], zone: tzinfo, *, is_unpacked: bool
) -> Download:
    if find_manifest(folder):
        raise BadInput("it has a bot.toml, so it is one bot. Leave out --each.")
    levels = _levels(folder, left_out)
    site = None
    files: list[SiteFile] = []
    _, entries = levels[1] if is_unpacked and len(levels) > 1 else levels[0]
    for place, its_entries in levels:
        recognised = _recognise(place, its_entries)
        if recognised:
            site, files = recognised
            entries = its_entries
            break
    if is_unpacked and not site and len(entries) == 1 and entries[0].name.lower().endswith(archives.SUFFIXES):
        raise BadInput(f"it holds only the archive {one_line(entries[0].name)}. Unpack it, and give that.")
    if not entries:
        raise BadInput("it is empty. Put one file, folder or archive per bot in it.")

    by_owner: dict[str, list[SiteFile]] = defaultdict(list)
    for file in files:
        if file.owner:
            by_owner[file.owner.key].append(file._replace(at=file.at and placed_in(zone, file.at)))
    hand_ins = [_hand_in(f"{site}:{key}", own) for key, own in by_owner.items()]
    rest = sorted(set(entries) - {file.entry for file in files})
    hand_ins += [_plain(entry) for entry in rest if site is None or _may_be_bot(entry)]
    if not hand_ins:
        raise BadInput(
            f"it is a download from {site}, and nobody has handed in a file. Download it again later."
        )
    within = _problems_within(entries, problems)
    for hand_in in hand_ins:
        hand_in.attempts[:] = [_with_problem(attempt, within) for attempt in hand_in.attempts]
    passed_over = [entry.name for entry in rest if site and not _may_be_bot(entry)]
    passed_over += [file.entry.name for file in files if file.is_answer]
    return Download(site, sorted(hand_ins, key=lambda hand_in: hand_in.shown_as), passed_over)


def _levels(folder: Path, left_out: set[str]) -> list[tuple[Path, list[Path]]]:
    """Return the folder and each folder that it only wraps, with their entries, outermost first.

    Unpacking and packing again wraps a download in folders.
    """
    entries = _entries_of(folder, left_out)
    levels = [(folder, entries)]
    for _ in range(_WRAPPERS):
        inner = [entry for entry in entries if _may_be_bot(entry)]
        if len(inner) != 1 or not folders.is_folder(inner[0]) or find_manifest(inner[0]):
            break
        entries = _entries_of(inner[0], left_out)
        levels.append((inner[0], entries))
    return levels


def _entries_of(folder: Path, left_out: set[str]) -> list[Path]:
    shown = [
        entry for entry in folder.iterdir() if not (is_clutter(entry.name) or entry.name.startswith("."))
    ]
    return sorted(entry for entry in shown if os.path.realpath(entry) not in left_out)


def _problems_within(entries: Sequence[Path], problems: Mapping[Path, str]) -> dict[Path, str]:
    """Return the problem of each path that has one, or that holds a file that has one."""
    within = {}
    for path, problem in problems.items():
        if ".git" not in path.parts:
            for above in (path, *path.parents):
                within[above] = problem
    for entry in entries:
        if _is_link_out(entry):
            within[entry] = _LINK_OUT
    return within


def _is_link_out(entry: Path) -> bool:
    return not folders.stays_inside(entry.parent, entry)


def _may_be_bot(entry: Path) -> bool:
    return entry.is_dir() or entry.name.lower().endswith(SUFFIXES)


def _recognise(folder: Path, entries: Sequence[Path]) -> tuple[str, list[SiteFile]] | None:
    """Return the name and the files of the site that recognises the most entries.

    Return None if it recognises fewer than half of the entries that could be hand-ins.
    """
    readings = {site.NAME: list(site.site_files(folder, entries)) for site in SITES}
    name = max(readings, key=lambda name: len(readings[name]))
    files = readings[name]
    known = {file.entry for file in files}
    others = sum(entry not in known and _may_be_bot(entry) for entry in entries)
    # A page called index.html is not enough to identify a site.
    has_sign = any(file.owner or file.entry.name != "index.html" for file in files)
    return (name, files) if has_sign and len(known) >= others else None


def _plain(entry: Path) -> Delivery:
    name = name_from(entry)
    words = [word for word in re.split(r"[\W_]+", name) if len(word) > 3]
    sender = Sender((name, re.sub(r"\d+", "", name)), tuple(dict.fromkeys([name, *words])))
    clone = entry if (entry / ".git").exists() else None
    attempt = Attempt({entry.name: entry}, place=entry, clone=clone)
    return Delivery(f"folder:{name.casefold()}", entry.name, name, (sender,), [attempt], is_plain=True)


def _hand_in(key: str, files: Sequence[SiteFile]) -> Delivery:
    by_attempt: dict[str, list[SiteFile]] = defaultdict(list)
    for file in files:
        by_attempt[file.attempt].append(file)
    attempts: list[Attempt] = []
    for own in sorted(by_attempt.values(), key=lambda own: _stamp(own[0])):
        attempt = _attempt(own)
        if own[0].may_be_partial and attempts and _is_part_of(attempt, attempts[-1]):
            attempt = attempt._replace(files=attempts[-1].files | attempt.files, place=None)
        attempts.append(attempt)
    attempts = _without_reports(attempts)
    if len(attempts) > 1 and not all(attempt.stamp for attempt in attempts):
        problem = "the times of its attempts cannot be read. Unpack the download, and keep only the latest."
        attempts = [Attempt({}, problem=problem)]
    owner = max(files, key=_stamp).owner
    assert owner
    bot = _storable(owner.bot)
    senders = tuple(_storable_sender(sender) for sender in owner.senders)
    return Delivery(_storable(key), shown_as=bot, bot=bot, senders=senders, attempts=attempts)


def _is_part_of(attempt: Attempt, earlier: Attempt) -> bool:
    """Return whether the attempt is only an update to some files of the earlier attempt.

    That is so if it has only some of the earlier code files, or if it shares some and refers to all the rest.
    """
    new = _code_names(attempt)
    old = _code_names(earlier)
    if new < old:
        return True
    own = {name: path for name, path in attempt.files.items() if name in new}
    code = Project({name: path for name, path in own.items() if is_file_within(path.parent, path)})
    text = " ".join(map(code.text, code.files))
    shared = old & new
    rest = old - new
    if not (shared and rest):
        return False
    return all(re.search(rf"\b{re.escape(Path(name).stem)}\b", text) for name in rest)


def _code_names(attempt: Attempt) -> set[str]:
    return {name for name in attempt.files if not without_txt(name).lower().endswith(_WRITINGS)}


def _without_reports(attempts: list[Attempt]) -> list[Attempt]:
    """Return the attempts that hold code or have a problem, or else only the last attempt.

    An attempt that is empty or holds only a report must not replace code.
    """
    with_code = [attempt for attempt in attempts if attempt.problem or _code_names(attempt)]
    return with_code or attempts[-1:]


def _storable(text: str) -> str:
    """Return the text with any undecodable bytes replaced. A file's name can hold such bytes."""
    return text.encode(errors="replace").decode()


def _storable_sender(sender: Sender) -> Sender:
    return replace(sender, names=tuple(map(_storable, sender.names)), ids=tuple(map(_storable, sender.ids)))


def _stamp(file: SiteFile) -> str:
    if file.at:
        return f"{file.at.timestamp():020.3f}"
    return "" if file.serial is None else f"{file.serial:020}"


def _is_beside_the_bot(name: str) -> bool:
    return name.lower().endswith(DOCUMENTS) or name == ".github"


def _attempt(site_files: Sequence[SiteFile]) -> Attempt:
    files: dict[str, Path] = {}
    for site_file in site_files:
        if site_file.name or _is_link_out(site_file.entry):
            files[site_file.name or site_file.entry.name] = site_file.entry
        else:
            files |= {path.name: path for path in site_file.entry.iterdir() if not is_clutter(path.name)}
    kept = {name: path for name, path in files.items() if not _is_beside_the_bot(name)} or files
    first = site_files[0]
    place = first.entry if len(site_files) == 1 and not first.name and kept == files else None
    clone = first.entry if first.is_clone else None
    return Attempt(kept, place=place, at=first.at, stamp=_stamp(first), mark=first.mark, clone=clone)


def _with_problem(attempt: Attempt, within: Mapping[Path, str]) -> Attempt:
    found = (within[path] for path in attempt.files.values() if path in within)
    return attempt._replace(problem=next(found, attempt.problem))


def take_attempt(
    attempt: Attempt, sources: SourceStore, limits: SizeLimits, shown_as: str, entry: str = ""
) -> Bot:
    """Store the attempt's files, and return them as a bot. Raises BadInput if they are not a bot."""
    if attempt.problem:
        raise BadInput(attempt.problem)
    if attempt.place:
        return take_path(attempt.place, sources, limits, shown_as=shown_as, entry=entry)
    size = count = 0

    def copy(source: str | Path, target: str | Path) -> None:
        nonlocal size, count
        size += os.lstat(source).st_size
        count += 1
        limits.check(size, count)
        shutil.copy(source, target, follow_symlinks=False)

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_clutter(name) or is_environment(Path(folder, name))]

    with folders.temporary_folder() as folder:
        try:
            for name, path in attempt.files.items():
                if not name.strip(".") or is_environment(path):
                    continue
                if path.is_dir() and not path.is_symlink():
                    shutil.copytree(
                        path, Path(folder, name), symlinks=True, ignore=left_out, copy_function=copy
                    )
                else:
                    copy(path, Path(folder, name))
        except OSError as error:
            if is_machines_fault(error):
                raise
            raise BadInput(f"it cannot be read ({one_line(str(error)[:200])}). Fix that.") from None
        return take_path(Path(folder), sources, limits, shown_as=shown_as, entry=entry)
