"""A bot that fills a disk forfeits. A disk that was full already is the machine's fault."""

import os
import tempfile

import pytest

from arena.base.errors import SetupError
from arena.build.builder import Builder
from arena.build.taking import take_path
from tests import needs
from tests.bots.packing import folder
from tests.match.tables import NO_SANDBOX, bot, division, duel, fault_of, leg, python

pytestmark = pytest.mark.vm
# Only root can mount a small disk.
__test__ = os.geteuid() == 0

WRITE = "import os\nopen(os.environ['TMPDIR'] + '/cache', 'wb', buffering=0).write(bytes(%d))"
FILL_AND_CLEAN_UP = """import tempfile
with tempfile.TemporaryFile() as file:
    for _ in range(%d): file.write(bytes(2**20))"""


@pytest.fixture
def small_tmp(request, tmp_path, monkeypatch):
    with needs.small_disk(tmp_path / "tmp", getattr(request, "param", "1m")) as disk:
        monkeypatch.setattr(tempfile, "tempdir", str(disk))
        yield disk


@pytest.mark.parametrize("small_tmp", ["40m"], indirect=True)
@pytest.mark.parametrize(
    "job", [bot("--fill", 200), python(FILL_AND_CLEAN_UP % 200)], ids=["files", "one file"]
)
def test_a_bot_that_fills_its_scratch_folder_forfeits_and_the_leg_goes_on(any_sandbox, small_tmp, job):
    matches = leg(division(), [job, bot("--at", 1, "--fill", 1)], deals=2, sandbox=any_sandbox).matches
    assert [[match.seating[fault.seat] for fault in match.record.faults] for match in matches] == [[0], [0]]
    assert list(small_tmp.iterdir()) == []


@pytest.mark.parametrize("kind", ["none", "landlock"])
@pytest.mark.parametrize(
    "code",
    [
        f"{WRITE % 2_000_000}\nraise SystemExit(1)",
        f"{WRITE % 2_000_000}\nprint('sorry', flush=True)\ninput(), input()",
        FILL_AND_CLEAN_UP % 2,
    ],
    ids=["crashes", "says nonsense", "cleans up"],
)
def test_a_fault_on_a_disk_without_the_guaranteed_room_stops_the_work(kind, small_tmp, code):
    with pytest.raises(SetupError, match=f"{small_tmp}.*Make room.*No bot was blamed"):
        duel(python(code), sandbox=needs.sandbox(kind))


@pytest.mark.parametrize("small_tmp", ["400m"], indirect=True)
def test_a_bot_that_holds_files_where_none_can_be_measured_forfeits_before_the_disk_is_full(small_tmp):
    script = """import socket, tempfile, time
near, far = socket.socketpair()
for _ in range(35):
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(bytes(10 * 2**20))
        socket.send_fds(near, [b"+"], [file.fileno()])
    time.sleep(0.1)"""
    assert "was filling the disk" in fault_of(python(script)).message


def test_under_bubblewrap_a_bot_needs_no_room_on_a_disk(small_tmp):
    assert duel(bot("--at", 1, "--fill", 20), sandbox=needs.sandbox("bubblewrap"))[0].faults == []


def test_a_small_disk_with_room_excuses_nothing(small_tmp):
    assert fault_of(python(f"{WRITE % 1000}\nraise SystemExit(1)")).kind == "crash"


def test_a_build_that_fills_the_homes_disk_is_tried_again(tmp_path):
    with needs.small_disk(tmp_path / "disk") as disk:
        (disk / "ballast").write_bytes(bytes(800_000))
        manifest = "build = \"sh -c 'head -c 500000 /dev/zero > big'\"\nrun = 'true'"
        builder = Builder(disk / "home", NO_SANDBOX)
        taken = take_path(folder(tmp_path / "mine", {"bot.toml": manifest}), builder.sources)
        with pytest.raises(SetupError, match="No bot was blamed"):
            builder.build(taken)
        (disk / "ballast").unlink()
        assert builder.build(taken).output == ""
