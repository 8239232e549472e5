"""The machine's fault is never the bot's, and a bot cannot pass its own off as the machine's."""

import os

import pytest

from arena.base.errors import SetupError, StoreError
from arena.build.builder import Builder
from arena.build.taking import take_path
from arena.build.workspace import NotRunnable
from arena.process.job import Sandbox
from arena.process.shortage import find_shortage, memory_kills
from arena.process.toolchains import forget_toolchains
from tests import needs
from tests.bots.packing import folder
from tests.match.tables import NO_SANDBOX, bot, duel, fault_of, python


@pytest.fixture
def take(tmp_path):
    def take(files, sandbox=NO_SANDBOX, root=tmp_path / "home"):
        builder = Builder(root, sandbox)
        return builder, take_path(folder(tmp_path / "mine", files), builder.sources)

    return take


@pytest.mark.parametrize(
    "words", ["No space left on device", "bwrap: no namespace", "arena: cannot start it"]
)
def test_a_bot_cannot_talk_its_way_out_of_a_fault(any_sandbox, words):
    assert fault_of(python(f"raise SystemExit({words!r})"), sandbox=any_sandbox).kind == "crash"


def test_a_sandbox_that_has_stopped_working_is_no_crash(tmp_path):
    needs.linux()
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: Creating new namespace failed' >&2\nexit 1")
    broken.chmod(0o755)
    with pytest.raises(SetupError, match=r"no program starts here \(bwrap: Creating new namespace"):
        duel(bot(), sandbox=Sandbox("bubblewrap", str(broken)))


def test_an_interpreter_that_has_been_removed_is_no_crash(tmp_path):
    with pytest.raises(SetupError, match="python3 is gone"):
        duel(bot()._replace(argv=[str(tmp_path / "python3")]))


def test_the_kernels_killing_for_memory_is_a_shortage():
    assert "out of memory" in find_shortage([], memory_kills() - 1)
    assert find_shortage([], None) == ""


@pytest.mark.parametrize("victim", ["*/made", "*.done"])
def test_a_build_that_a_power_cut_emptied_is_made_again(take, victim):
    builder, taken = take({"bot.toml": "build = \"sh -c 'echo whole > made'\"\nrun = 'true'"})
    builder.build(taken)
    (path,) = (builder.root / "builds").glob(victim)
    path.write_bytes(b"")
    job = Builder(builder.root, NO_SANDBOX).job(taken, 512)
    with open(f"{job.folder}/made") as file:
        assert file.read() == "whole\n"


def test_a_build_is_on_the_disk_before_it_counts_as_done(take, monkeypatch):
    builder, taken = take({"bot.toml": "build = \"sh -c 'mkdir d; echo > d/made'\"\nrun = 'true'"})
    synced, fsync = [], os.fsync
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: (synced.append(os.fstat(descriptor).st_ino), fsync(descriptor))
    )
    builder.build(taken)
    made, done = (next((builder.root / "builds").glob(name)) for name in ("*/d/made", "*.done"))
    assert synced.index(made.stat().st_ino) < synced.index(done.stat().st_ino)


def test_a_damaged_copy_is_named_and_taking_the_bot_again_mends_it(take, tmp_path):
    builder, taken = take({"bot.py": "print('whole')"})
    copy = builder.sources.files(taken.source_hash)["bot.py"]
    copy.write_text("print(")
    for use in (builder.build, lambda taken: builder.sources.bundle(taken.source_hash)):
        with pytest.raises(StoreError, match=r"is damaged\. Submit the bot again"):
            use(taken)
    assert take_path(tmp_path / "mine", builder.sources) == taken
    assert copy.read_text() == "print('whole')"


def test_each_version_of_a_toolchain_has_its_own_build(take, tmp_path, monkeypatch):
    def install(version):
        compiler = folder(tmp_path / version / "bin", {"cc": f"#!/bin/sh\necho {version}"}) / "cc"
        compiler.chmod(0o755)
        (tmp_path / "bin" / "cc").unlink(missing_ok=True)
        (tmp_path / "bin" / "cc").symlink_to(compiler)
        forget_toolchains()

    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    builder, taken = take({"bot.toml": "build = 'cc'\nrun = 'true'"})
    for version in ("25", "17"):
        install(version)
        assert Builder(builder.root, NO_SANDBOX).build(taken).output == f"{version}\n"


CARGO = '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"'


@pytest.mark.parametrize(
    ("language", "above", "files"),
    [
        ("go", {"go.mod": "module other", ".git/HEAD": ""}, {"bot.go": "package main\nfunc main() {}"}),
        (
            "rust",
            {".cargo/config.toml": "[build]\nrustc = 'absent'", "Cargo.toml": "[workspace]"},
            {
                "Cargo.toml": CARGO,
                "src/main.rs": "fn main() {}",
                "bot.toml": "build = 'cargo build --offline'\nrun = 'true'",
            },
        ),
        (
            "javascript",
            {"package.json": '{"type": "module"}'},
            {"a.js": "require('fs')", "bot.toml": "build = 'node a.js'\nrun = 'true'"},
        ),
        ("shell", {".git/config": "[bad"}, {"bot.toml": "build = 'git config --list'\nrun = 'true'"}),
    ],
    ids=["go", "cargo", "node", "git"],
)
@pytest.mark.parametrize("kind", ["landlock", "none"])
def test_settings_above_the_home_do_not_reach_a_build(take, tmp_path, kind, language, above, files):
    needs.toolchain(language)
    needs.program({"rust": "cargo", "shell": "git"}.get(language, "sh"))
    builder, taken = take(files, needs.sandbox(kind), folder(tmp_path / "work", above) / "home")
    job = builder.job(taken, 512)
    assert job.folder.startswith(str(builder.root))
    assert set(files) - {"bot.go", "src/main.rs"} <= set(os.listdir(job.folder))


def test_a_build_that_fails_by_itself_is_still_the_bots_fault(take, any_sandbox):
    builder, taken = take({"bot.toml": "build = 'false'\nrun = 'true'"}, any_sandbox)
    with pytest.raises(NotRunnable, match="exited with code 1"):
        builder.build(taken)
