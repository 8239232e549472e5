"""Nothing that the arena does to a stranger's tree follows a link out of it, or hangs on a named pipe."""

import gc
import json
import os
import sys
import tarfile
from contextlib import suppress
from datetime import UTC

import pytest

from arena.base.errors import BadInput
from arena.bots import archives
from arena.bots.files import SizeLimits
from arena.bots.project import Project
from arena.bots.source_store import SourceStore
from arena.build.builder import Builder
from arena.build.cleaning import clean
from arena.build.taking import take_path
from arena.build.workspace import NotRunnable, Workspace
from arena.classroom.download import open_download, take_attempt
from arena.process import folders
from arena.process.batch import run_to_end
from arena.process.job import Job
from tests.bots.packing import folder
from tests.match.tables import NO_SANDBOX

opened = None
"""While a test watches, the paths that this process has opened or listed."""


def note_opening(event, arguments):
    if opened is not None and event in ("open", "os.listdir", "os.scandir"):
        path = arguments[0]
        if isinstance(path, str | os.PathLike):
            opened.append(os.path.realpath(path))


sys.addaudithook(note_opening)


class Trap:
    """Something for a stranger to leave in a tree, and the organiser's folder that must not be touched."""

    def __init__(self, kind, outside):
        self.outside = outside
        self.target = {"file": outside / "bot.py", "folder": outside, "nothing": outside / "new"}.get(kind)

    def lay(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(self.target) if self.target else os.mkfifo(path)
        return path

    def command(self, path):
        make = f"ln -s '{self.target}'" if self.target else "mkfifo"
        return f'mkdir -p "$(dirname {path})"; rm -rf {path}; {make} {path}'


def state_of(top):
    statuses = {path: path.lstat() for path in [top, *top.rglob("*")]}
    return {path: (status.st_mode, status.st_uid, status.st_ctime_ns) for path, status in statuses.items()}


@pytest.fixture(params=["file", "folder", "nothing", "pipe"])
def trap(request, tmp_path):
    global opened
    outside = folder(tmp_path / "outside", {"bot.py": "secret", "package.json": "{}", "inner/file": "secret"})
    for path in outside.rglob("*"):
        path.chmod(0o500)
    before, opened = state_of(outside), []
    yield Trap(request.param, outside)
    seen, opened = opened, None
    assert [path for path in seen if path.startswith(str(outside))] == []
    assert state_of(outside) == before


def test_removing_a_trap_or_a_tree_with_one_removes_only_that(trap, tmp_path):
    folders.remove(trap.lay(tmp_path / "trap"))
    trap.lay(tmp_path / "tree/closed/trap").parent.chmod(0)
    folders.remove(tmp_path / "tree")
    assert os.listdir(tmp_path) == ["outside"]


def test_a_copy_keeps_links_as_links_and_leaves_pipes_out(trap, tmp_path):
    trap.lay(folder(tmp_path / "tree", {"a/file": "text"}) / "a/trap")
    folders.copy(tmp_path / "tree", tmp_path / "copy")
    copied = {os.path.basename(path): os.path.islink(path) for path, _ in folders.walk(tmp_path / "copy/a")}
    assert copied == {"a": False, "file": False} | ({"trap": True} if trap.target else {})


def test_a_walk_does_not_enter_a_folder_that_has_just_been_swapped(trap, tmp_path):
    found = []
    for path, _ in folders.walk(folder(tmp_path / "tree", {"a/inner/mine": ""})):
        found.append(os.path.basename(path))
        if path.endswith("/inner"):
            (tmp_path / "tree/a").rename(tmp_path / "moved")
            trap.lay(tmp_path / "tree/a")
    assert found == ["tree", "a", "inner"]
    # It has to open a folder to see that it is another one.
    opened.clear()


PLACES = [".arena-cache", ".arena-cache/go", "made", "made/a", "start", "other"]


@pytest.mark.plain_user
@pytest.mark.parametrize("ending", ["true", "false"])
def test_a_build_can_leave_a_trap_anywhere(trap, current_sandbox, ending, tmp_path):
    builder = Builder(tmp_path / "home", current_sandbox)
    manifest = 'build = "sh make"\nrun = "./start"\ncache = ["made", "made/a/inner"]'
    for place in PLACES:
        # The next build finds the cache of this one.
        script = f"rm -rf made; mkdir -p made/a/inner; {trap.command(place)}; {ending}"
        files = {"bot.toml": manifest, "make": script, "start": "#!/bin/sh"}
        bot = take_path(folder(tmp_path / "mine", files), builder.sources)
        with suppress(NotRunnable):
            builder.job(bot, 64)
            assert ending == "true"
    del builder
    gc.collect()
    assert clean(tmp_path / "home") < 100_000
    assert not (tmp_path / "home/builds").exists()


@pytest.mark.plain_user
def test_a_bot_can_leave_a_trap_in_its_scratch_folder(trap, any_sandbox, tmp_path):
    tmp_path.chmod(0o755)
    job = Job(["/bin/sh", "-c", trap.command("$TMPDIR/a/trap")], str(tmp_path), {}, [], 64, files=2)
    ending = run_to_end(job, any_sandbox, seconds=60).ending
    assert (ending.status, ending.excess) == (0, "")


def test_a_language_writes_and_lists_through_no_trap(trap, tmp_path):
    place = trap.lay(tmp_path / "build/trap").parent
    site = Workspace(
        place, Project({}), None, NO_SANDBOX, network=False, seconds=1, cancel=None, slots=tmp_path
    )
    assert [site.files(under) for under in ("", "trap", "trap/inner")] == [[], [], []]
    with pytest.raises(NotRunnable, match="in the way of trap/inner/file"):
        site.write("trap/inner/file", "")
    site.write("trap", "text")
    assert (site.files(), site.read("trap", 9)) == (["trap"], b"text")


@pytest.mark.parametrize(
    "path",
    [
        "bot.toml",
        "bot.py",
        "package.json",
        "node_modules",
        "node_modules/dep",
        "node_modules/dep/package.json",
    ],
)
def test_taking_a_bot_reads_through_no_trap(trap, path, tmp_path):
    files = {"index.js": "", "package.json": json.dumps({"dependencies": {"dep": "1"}}), "CMakeLists.txt": ""}
    mine = folder(tmp_path / "mine", {name: text for name, text in files.items() if name != path})
    trap.lay(mine / path)
    if trap.target:
        with pytest.raises(BadInput, match="is a link out"):
            take_path(mine, SourceStore(tmp_path / "home"))
    else:
        sources = SourceStore(tmp_path / "home")
        assert path not in sources.paths(take_path(mine, sources).source_hash)


@pytest.mark.parametrize(
    ("others", "path"),
    [
        (["ann.py"], "bob.py"),
        (["Ann A_1_assignsubmission_file/bot.py"], "Bob B_2_assignsubmission_file"),
        (["Ann A_1_assignsubmission_file/bot.py"], "Bob B_2_assignsubmission_file/bot.py"),
        (["Ann A_1_assignsubmission_file_bot.py"], "Bob B_2_assignsubmission_file_bot.py"),
        (["ann_11_501_bot.py", "bob_12_502_bot-1.py"], "bob_12_503_data.py"),
        (["Lab_ann_attempt_2027-03-04-21-15-09_bot.py"], "Lab_ann_attempt_2027-03-04-21-15-09.txt"),
        (["submission_1/bot.py"], "submission_metadata.yml"),
        (["1-2 - Ann A - Mar 4, 2027 915 PM/bot.py"], "1-2 - Ann A - Mar 5, 2027 915 PM/main.py"),
    ],
)
def test_a_download_is_read_through_no_trap(trap, others, path, tmp_path):
    trap.lay(folder(tmp_path / "class", dict.fromkeys(others, "print()")) / path)
    sources, taken = SourceStore(tmp_path / "home"), []
    with open_download(tmp_path / "class", SizeLimits(), UTC, leave_out=[]) as download:
        for attempt in (attempt for hand_in in download.hand_ins for attempt in hand_in.attempts):
            with suppress(BadInput):
                taken += sources.bundle(
                    take_attempt(attempt, sources, SizeLimits(), "it").source_hash
                ).values()
    assert set(taken) == {b"print()"}


def test_a_later_link_in_an_archive_cannot_turn_an_earlier_one_outwards(tmp_path):
    with tarfile.open(tmp_path / "bot.tar", "w") as archive:
        for name, target in [("bot.py", "here/../secret"), ("here", ".")]:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    (tmp_path / "unpacked").mkdir()
    with pytest.raises(BadInput, match=r'"bot\.py" is a link out of the archive'):
        archives.unpack(tmp_path / "bot.tar", tmp_path / "unpacked", SizeLimits())


def test_a_link_on_a_path_too_long_to_look_at_is_not_followed(trap, tmp_path, monkeypatch):
    monkeypatch.chdir(folder(tmp_path / "mine", {"bot.py": ""}))
    deep = "__pycache__/" + "/".join(["d" * 200] * 20) + "/" + "e" * 50
    os.makedirs(deep)
    os.symlink(trap.target or "/dev/null", f"{deep}/link")
    os.symlink(f"{deep}/link", "data.txt")
    with pytest.raises(BadInput, match="is a link out"):
        take_path(tmp_path / "mine", SourceStore(tmp_path / "home"))
    folders.remove("__pycache__")
