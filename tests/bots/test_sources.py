"""Files, folders and repositories: what belongs to a bot, and its name, version and recipe."""

import os
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.base.errors import BadInput
from arena.bots.files import SizeLimits
from arena.bots.names import checked_bot_name, checked_name, name_key, tidy_name
from arena.build.taking import stored_recipe, take_path, take_source
from tests.bots.packing import Link, folder, repository, zipped


@pytest.fixture
def take(tmp_path, sources):
    return lambda files, name="mine": take_path(folder(tmp_path / name, files), sources)


def test_a_version_depends_on_paths_contents_and_arguments(take):
    bot = take({"bot.py": "1"}, "a")
    others = [take({"bot.py": "2"}, "b"), take({"main.py": "1"}, "c"), replace(bot, args=("x",))]
    assert len({taken.version for taken in [bot, *others]}) == 4
    assert take({"bot.py": "1"}, "d").version == bot.version


def test_a_version_is_pinned(take):
    assert take({"bot.py": "pass\n"}).version == "a98a7f63d8bd"


def test_clutter_is_no_part_of_a_version(take):
    names = [
        ".git/HEAD",
        ".arena/x",
        ".venv/x.py",
        "__pycache__/a",
        "Thumbs.db",
        "._bot.py",
        "env/pyvenv.cfg",
    ]
    assert take({"bot.py": ""} | dict.fromkeys(names, "x"), "a").version == take({"bot.py": ""}).version


def test_a_home_inside_the_folder_is_no_part_of_it(tmp_path, sources):
    folder(tmp_path, {"bot.py": ""})
    assert take_path(tmp_path, sources) == take_path(tmp_path, sources)


def test_the_source_store_keeps_a_copy(take, sources, tmp_path):
    bot = take({"bot.py": "old"})
    (tmp_path / "mine/bot.py").write_text("new")
    assert sources.bundle(bot.source_hash) == {"bot.py": b"old"}
    assert stored_recipe(bot.source_hash, sources, shown_as="mine") == bot.recipe


def test_ignore_works_as_in_git_and_spares_the_manifest(take, sources):
    manifest = 'run = "x"\nignore = ["*.toml", "*.log", "!keep.log", "/data", "out"]'
    files = dict.fromkeys(["a.log", "keep.log", "data/a", "lib/data", "lib/b.log"], "")
    bot = take(files | {"bot.toml": manifest, "out": Link("..")})
    assert sources.paths(bot.source_hash) == ["bot.toml", "keep.log", "lib/data"]


def test_pipes_and_dead_links_are_left_out(take, sources, tmp_path):
    os.mkfifo(folder(tmp_path / "mine", {}) / "pipe")
    assert sources.paths(take({"bot.py": "", "dead": Link("gone"), "self": Link("self")}).source_hash) == [
        "bot.py"
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no file"),
        ({"bot.rar": ""}, 'only "bot.rar". Pack it as zip'),
        ({"bot.ipynb": "", "essay.pdf": ""}, "cannot be read as a notebook"),
        ({"a.zip": "", "b.zip": ""}, "one archive by itself"),
        ({"bot.cob": ""}, "folder with a bot.toml"),
        ({"a.py": "", "b.py": ""}, "holds a.py and b.py"),
        ({"main.py": "", "bot.js": "", "c.py": ""}, "holds bot.js, c.py and main.py"),
        ({"bot.py": "", "out": Link("..")}, "link out"),
        ({"../other.toml": "run = 'x'", "bot.toml": Link("../other.toml")}, "link out"),
        ({"bot.py": "", "loop": Link(".")}, "link that loops"),
        ({"ada/bot.toml": "run = 'x'", "bo/bot.py": ""}, "--each"),
        ({"ada/bot.toml": "run = 'x'", "bo.zip": ""}, "--each"),
    ],
)
def test_an_unclear_folder_is_refused(take, files, cause):
    with pytest.raises(BadInput, match=f"mine.*{cause}"):
        take(files)


@pytest.mark.parametrize("wrapper", ["", "mine/"])
def test_a_folder_and_its_zip_may_be_equally_deep(tmp_path, sources, wrapper):
    def versions(depth):
        files = {"bot.py": "", "a/" * depth + "data": ""}
        with zipfile.ZipFile(tmp_path / "mine.zip", "w") as archive:
            for name in files:
                archive.writestr(wrapper + name, "")
        for path in (folder(tmp_path / str(depth), files), tmp_path / "mine.zip"):
            try:
                yield take_path(path, sources).version
            except BadInput as error:
                yield "too deep" if "over 40 folders deep" in str(error) else error

    as_folder, as_zip = versions(40)
    assert as_folder == as_zip != "too deep"
    assert list(versions(41)) == ["too deep", "too deep"]


def test_a_folder_has_the_limits_of_an_archive(tmp_path, sources):
    path = folder(tmp_path / "mine", {"bot.py": "", "a/b": "", "a/c": bytes(2**20 + 1)})
    with pytest.raises(BadInput, match="--max-files"):
        take_path(path, sources, SizeLimits(files=2))
    with pytest.raises(BadInput, match="--max-mb"):
        take_path(path, sources, SizeLimits(megabytes=1))
    assert take_path(path, sources, SizeLimits(2, 3)).name == "mine"


def test_a_source_file_with_notepads_ending_is_the_clean_file(take, tmp_path, sources):
    clean = take({"mine.py": "1"})
    assert take({"mine.py.txt": "1"}, "a/mine") == clean
    assert take_path(tmp_path / "a/mine/mine.py.txt", sources) == clean
    assert take({"mine.py ": "1"}, "c/mine") == clean
    assert take_path(tmp_path / "c/mine/mine.py ", sources) == clean
    assert "old.py.txt" in sources.paths(take({"mine.py": "1", "old.py.txt": "0"}, "b").source_hash)


def test_a_folder_with_an_archive_and_no_code_is_that_archive(take):
    assert take({"upload.zip": zipped({"bot.py": "1"}), "report.pdf": ""}, "a/mine") == take({"bot.py": "1"})


@pytest.mark.parametrize(
    ("files", "run"),
    [
        ({"any.rb": "", "notes.txt": ""}, "ruby ./any.rb"),
        ({"main.py": "", "helper.py": "", "lib/main.py": ""}, "python3 ./main.py"),
        ({"README": "", "src/Bot.PY": "", "src/helper.py": ""}, "python3 ./src/Bot.py"),
        ({"player.py": "", "test_player.py": "", "tests/more.py": ""}, "python3 ./player.py"),
        ({"json.py": ""}, "python3 ./json_bot.py"),
        ({"a.js": 'import fs from "fs";'}, "node ./a.mjs"),
        ({"-v.sh": ""}, "bash ./-v.sh"),
        (
            {"ada.java": "package a.b; /* class X */ public class Bot { class Y {} void main() {} }"},
            "java -cp classes a.b.Bot",
        ),
    ],
)
def test_a_recipe_is_guessed_without_a_manifest(take, files, run):
    assert " ".join(take(files).recipe.run) == run


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("My Bot (2).py", "My-Bot-2"),
        ("Zoe\u0308.PY", "Zoë"),
        ("李雷.go", "李雷"),
        ("--.c", "bot"),
        ("v1.2.js", "v1.2"),
        ("Ada L_4711_assignsubmission_file_.py", "Ada-L_4711"),
        ("a" * 70 + "_20270001.py", "a" * 43 + "-" + "a" * 11 + "_20270001"),
    ],
)
def test_a_file_gives_its_name_tidied(tmp_path, sources, file, name):
    assert take_path(folder(tmp_path, {file: ""}) / file, sources).name == name


@given(st.text())
def test_a_tidied_name_is_valid(text):
    assert checked_name(tidy_name(text)) == tidy_name(text)


def test_names_are_compared_without_case():
    assert name_key("ZOE\u0308") == name_key("zoë")


@pytest.mark.parametrize("name", ["", "a b", "a/b", "..", "-x", "a@b", "a" * 65, "Greedy", "human"])
def test_some_names_are_refused(name):
    with pytest.raises(BadInput, match=r"not a valid name|reserved"):
        checked_bot_name(name)


def test_a_repository_gives_its_committed_files(take, tmp_path, sources, scratch):
    origin = tmp_path / "origin/mine.git"
    repository(origin, {"bot.py": "old"}, "first")
    url = repository(origin, {"bot.py": "new"})
    (origin / "bot.py").write_text("not committed")
    assert take_source(url, sources) == take({"bot.py": "new"})
    assert take_source(f"git+{url}#first", sources) == take({"bot.py": "old"})
    assert list(scratch.iterdir()) == []


def test_a_bad_repository_is_refused(tmp_path, sources, scratch):
    url = repository(tmp_path / "origin", {"bot.py": "", "out": Link("..")})
    for address, cause in [
        (url, "link out"),
        (f"{url}#none", "could not clone"),
        (f"{url}s", "could not clone"),
    ]:
        with pytest.raises(BadInput, match=cause):
            take_source(address, sources)
    assert list(scratch.iterdir()) == []


def test_a_clone_is_stopped_once_it_passes_the_size_limit(tmp_path, sources, scratch, monkeypatch):
    url = repository(tmp_path / "origin", {"bot.py": "", "data": os.urandom(4 * 1024 * 1024)})
    # The server sends most of the repository and then stalls, so the clone would never end by itself.
    stall = tmp_path / "stall"
    stall.write_text('#!/bin/sh\n"$@" | head -c 3500000; sleep 280')
    stall.chmod(0o755)
    (tmp_path / "gitconfig").write_text(f"[uploadpack]\npackObjectsHook = {stall}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    with pytest.raises(BadInput, match="origin: it holds more than 1 MB"):
        take_source(url, sources, SizeLimits(megabytes=1))
    assert list(scratch.iterdir()) == []
