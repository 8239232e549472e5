"""Which file of a folder is the bot, and when that is refused."""

import pytest

from arena.base.errors import BadInput
from arena.bots.source_store import SourceStore
from arena.build.languages import java
from arena.build.taking import take_path
from tests.build.projects import CARGO, GO_MAIN, PROJECTS, lay_out

ENTRIES = {
    "cargo": ("a Cargo project", "ada"),
    "go": ("a Go module", "cmd/ada"),
    "node": ("a Node package", "app/play.js"),
    "typescript": ("a TypeScript package", "src/index.ts"),
    "python": ("a Python project", "ada.cli:main"),
    "maven": ("a Maven project", "edu.Player"),
    "gradle": ("a Gradle project", "edu.Player"),
    "csharp": ("a C# project", "Ada/Ada.csproj"),
}


@pytest.fixture
def take(tmp_path):
    return lambda files: take_path(lay_out(tmp_path / "ada", files), SourceStore(tmp_path / "home"))


@pytest.mark.parametrize("name", ENTRIES)
def test_the_projects_own_file_decides(name, take):
    recipe = take(PROJECTS[name][1]).recipe
    assert (recipe.title, recipe.entry) == ENTRIES[name]


@pytest.mark.parametrize(
    ("name", "leftover"),
    [
        ("cargo", "target/release/ada"),
        ("maven", "target/classes/edu/Player.class"),
        ("gradle", "app/build/classes/Player.class"),
        ("csharp", "Ada/bin/Debug/Ada.dll"),
        ("node", "node_modules/jest/index.js"),
        ("python", "src/ada.egg-info/PKG-INFO"),
        ("go", ".vscode/launch.json"),
    ],
)
def test_leftovers_are_no_part_of_the_version(name, leftover, take):
    assert take(PROJECTS[name][1]).version == take({leftover: "junk"}).version


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"src/Main.kt": "fun main() {}", "build.sh": "kotlinc src"}, "Kotlin"),
        ({"go.mod": "module m\n", "cmd/one/a.go": GO_MAIN, "cmd/two/a.go": GO_MAIN}, "cmd/one"),
        ({"Cargo.toml": CARGO, "src/bin/one.rs": "", "src/bin/two.rs": ""}, "two"),
        (PROJECTS["cargo"][1] | PROJECTS["go"][1], "both a Cargo project and a Go module"),
        ({"one.py": "input()", "two.py": "input()"}, "one.py"),
    ],
)
def test_an_unclear_choice_is_refused_with_a_manifest_to_start_from(files, cause, take):
    with pytest.raises(BadInput, match=cause) as caught:
        take(files)
    assert "bot.toml" in str(caught.value)
    assert 'run = "' in str(caught.value)


JS_BOT = {"bot.js": "process.stdin.resume();"}
PY_BOT = {"bot.py": "import sys\ndef main(): sys.stdin.read()\nif __name__ == '__main__': main()"}
SCRIPT = {"pyproject.toml": '[project.scripts]\nada = "other:main"', "other.py": "import bot"}


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        (JS_BOT | {"package.json": '{"main": "strategy.js"}', "strategy.js": ""}, "bot.js"),
        (JS_BOT | {"package.json": '{"main": "eslint.config.js"}', "eslint.config.js": ""}, "bot.js"),
        (JS_BOT | {"package.json": '{"main": "go.js"}', "go.js": 'require("./bot").play();'}, "go.js"),
        ({"package.json": '{"scripts": {"start": "node -r ./a.js b.js"}}', "a.js": "", "b.js": ""}, "b.js"),
        (PY_BOT | SCRIPT, "bot.py"),
        ({"bot.py": "import sys\ndef play(): sys.stdin.read()"} | SCRIPT, "other:main"),
        (PY_BOT | {"pyproject.toml": "[broken"}, "bot.py"),
        (
            {"main.rs": "fn main() { stdin(); }", "Cargo.toml": CARGO, "src/main.rs": "fn main() {}"},
            "main.rs",
        ),
    ],
)
def test_a_bot_at_the_top_plays_unless_the_project_starts_it_another_way(files, entry, take):
    assert take(files).recipe.entry == entry


def test_a_compact_java_file_is_its_own_main_class():
    text = "record Card(int rank) { }\nvoid main() { }"
    assert java.file_name(text, "ada-bot") == "CompactBot.java"
    assert java.main_class(text, "CompactBot") == "CompactBot"
    assert java.main_class("record Card() { }\nclass Ada { void main() { } }", "x") == "Ada"
