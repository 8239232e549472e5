"""A second build of a path finds what the first one left, and never plays old code."""

import os
from dataclasses import replace

import pytest

from arena.base.errors import BadInput
from arena.build.builder import Builder
from arena.build.cleaning import clean
from arena.build.taking import take_path
from tests import needs
from tests.build.projects import C_MAIN, CARGO, GO_MAIN, RUST_MAIN, lay_out, output_of, run, run_files
from tests.match.tables import NO_SANDBOX

COUNTING = {
    "bot.toml": """cache = ["made/"]
        build = "sh -c 'mkdir -p made; cat edit >> made/seen'"
        run = "cat made/seen"
    """,
}


def test_the_next_build_of_a_path_finds_its_cache(any_sandbox, tmp_path):
    seen = [run_files(COUNTING | {"edit": edit}, tmp_path, any_sandbox) for edit in "abc"]
    assert seen == ["a", "ab", "abc"]


def test_another_path_and_a_stranger_find_none(tmp_path):
    builder = Builder(tmp_path / "home", NO_SANDBOX)

    def taken(folder, edit):
        return take_path(lay_out(tmp_path / folder, COUNTING | {"edit": edit}), builder.sources)

    assert output_of(builder, taken("ada", "a")) == "a"
    assert output_of(builder, taken("bob", "b")) == "b"
    assert output_of(builder, replace(taken("ada", "c"), origin="")) == "c"


def test_a_cached_folder_is_no_part_of_the_version(tmp_path):
    sources = Builder(tmp_path / "home", NO_SANDBOX).sources
    before = take_path(lay_out(tmp_path / "ada", COUNTING), sources).version
    assert take_path(lay_out(tmp_path / "ada", {"made/seen": "x"}), sources).version == before


BY_MAKE = {
    "bot.toml": 'cache = ["made/"]\nbuild = "make"\nrun = "made/ada"\n',
    "Makefile": "made/ada: main.c\n\tmkdir -p made; cc -o $@ $<\n",
}


@pytest.mark.parametrize(
    ("language", "files", "main", "text"),
    [
        ("c", BY_MAKE, "main.c", C_MAIN),
        pytest.param("rust", {"Cargo.toml": CARGO}, "src/main.rs", RUST_MAIN, marks=pytest.mark.edge),
        pytest.param("go", {"go.mod": "module ada\n"}, "main.go", GO_MAIN, marks=pytest.mark.edge),
    ],
    ids=["make", "cargo", "go"],
)
def test_an_edit_reaches_the_program_whatever_its_time(
    language, files, main, text, current_sandbox, tmp_path
):
    needs.toolchain(language)
    for word in ("first", "later", "again"):
        folder = lay_out(tmp_path / "ada", files | {main: text.replace("plays", word)})
        os.utime(folder / main, (1, 1))
        assert run(folder, tmp_path / "home", current_sandbox) == word


def test_clean_waits_for_those_who_play_and_then_frees_builds_and_caches(tmp_path):
    builder = Builder(tmp_path / "home", NO_SANDBOX)
    folder = lay_out(tmp_path / "ada", COUNTING | {"edit": "a" * 1000})
    builder.build(take_path(folder, builder.sources))
    with pytest.raises(BadInput, match="are being built or played"):
        clean(tmp_path / "home")
    del builder
    assert clean(tmp_path / "home") > 3000
    assert run(lay_out(folder, {"edit": "b"}), tmp_path / "home", NO_SANDBOX) == "b"
