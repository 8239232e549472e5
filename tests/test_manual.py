"""The commands and examples in the README and the manual work as they are written."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from arena.tournament.file import read_file
from tests.bots.packing import zipped
from tests.classroom.downloads import CLASS, canvas
from tests.cli_helper import ROOT, eventually
from tests.served import BOT, Server

READMES = [ROOT / "README.md", ROOT / "protocol" / "README.md", ROOT / "benchmarks" / "README.md"]
PAGES = [*READMES, *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language, *, before=None):
    """Return a page's code blocks in this language: all, or those above the heading `before`."""
    text = (ROOT / page).read_text()
    if before:
        text = text[: text.index(f"\n## {before}\n")]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_blocks(arena, page):
    # `make` and `pip` are the business of test_install.py.
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    script = "\n".join(line for line in lines if not line.startswith(("make ", "pip ")))
    env = {**arena.env, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-e", "-c", script], cwd=arena.folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.edge
def test_the_tutorial(arena):
    output = run_blocks(arena, "docs/tutorial.md")
    assert "Submitted mine" in output
    assert "mine-new is not stronger than mine-old: it is weaker" in output


@pytest.mark.edge
def test_the_page_on_grading(arena):
    assignments = blocks("docs/class.md", "toml", before="Marks")
    for name, text in zip(("lab-1", "lab-2"), assignments, strict=True):
        arena.write(f"{name}.toml", text.replace("deals = 200", "deals = 2"))
    files, class_file = canvas(CLASS[3:])
    arena.write("lab-1.zip", zipped(files))
    arena.write("lab-2.zip", zipped(canvas(CLASS[5:])[0]))
    arena.write("class.csv", class_file)
    assert "some failed" in run_blocks(arena, "docs/class.md")
    for name, points in (("lab-1", "50"), ("lab-2", "60")):
        rows = (arena.folder / f"{name}.csv").read_text().splitlines()[1:]
        assert [row.rpartition(",")[2] for row in rows] == ["0", "0", points, points]
    assert len((arena.folder / "tokens.csv").read_text().splitlines()) == 4
    assert len([*(arena.folder / "lab-1-notes").iterdir()]) == 4
    assert len([*(arena.folder / "site" / "bots").glob("bot-*.html")]) == 1


@pytest.mark.edge
def test_the_page_on_openspiel(arena):
    pytest.importorskip("pyspiel")
    assert "openspiel:connect_four · 2 seats · 60 matches" in run_blocks(arena, "docs/openspiel.md")


@pytest.mark.edge
def test_the_page_on_your_own_game(arena):
    referee, plug_in = blocks("docs/your-own-game.md", "python", before="Games in Python")
    manifest, ladder, project = blocks("docs/your-own-game.md", "toml")
    shutil.copytree(ROOT / "examples" / "tron", arena.folder / "tron")
    arena.write("guess/referee.py", referee)
    arena.write("guess/game.toml", manifest)
    arena.write("trail/trail.py", plug_in)
    # This is what pip would make of the project.
    ((name, target),) = tomllib.loads(project)["project"]["entry-points"]["arena.games"].items()
    arena.write("trail/trail-1.dist-info/entry_points.txt", f"[arena.games]\n{name} = {target}\n")
    arena.write("trail/trail-1.dist-info/METADATA", "Name: trail\nVersion: 1\n")
    arena.env["PYTHONPATH"] = str(arena.folder / "trail")
    assert re.search(r"steps to \[\d, \d\]\n.*\[a\]", run_blocks(arena, "docs/your-own-game.md"), re.DOTALL)
    assert '"label":"wall"' in next(arena.folder.glob("site/matches/*.html")).read_text()
    with Server(arena.home, "--ladder", arena.write("guessing.toml", ladder), env=arena.env) as server:
        guesser = BOT.replace('message["legal"][0]', "0")
        assert server.upload(server.token("Ada"), "zero", guesser).status == 202
        eventually(lambda: server.rows("guessing").get("zero", {}).get("matches") == 200)
        assert server.rows("guessing")["zero"]["rank"] == 2


@pytest.mark.edge
def test_the_page_on_contests(arena):
    for name, text in zip(("season", "final"), blocks("docs/contest.md", "toml"), strict=True):
        arena.write(f"{name}.toml", text.replace("deals = 200", "deals = 4"))
    output = run_blocks(arena, "docs/contest.md")
    assert "A backup slowed the server" in output
    assert re.search(r"^champion: \S+$", output, re.MULTILINE)
    assert "adas-bot" in (arena.folder / "site" / "index.html").read_text()
    assert "(forgotten)" in output
    assert b"adas-bot" not in (arena.home / "arena.db").read_bytes()


@pytest.mark.edge
def test_the_page_on_improving(arena):
    arena("new", "mine")
    (edit,) = blocks("docs/improving.md", "python")
    arena.write("mine/strategy.py", edit)
    subprocess.run(
        "git init -q . && git add mine && git -c user.name=A -c user.email=a@b commit -qm 1",
        shell=True,
        cwd=arena.folder,
        check=True,
    )
    output = run_blocks(arena, "docs/improving.md")
    for said in (
        "would have added",
        "is stronger than",
        "is not worse than",
        "The best arguments",
        "peak memory",
    ):
        assert said in output
    assert (arena.folder / "moves.jsonl").stat().st_size > 0


@pytest.mark.edge
def test_the_demo_has_clear_winners_and_says_what_to_type(arena):
    first, again = arena("run", "demo"), arena("run", "demo")
    assert "Nothing to play" in again.stderr
    assert again.stdout == first.stdout
    assert "too close" not in first.stdout
    assert first.stdout.count("separated: careful > greedy; greedy > random") == 2
    assert first.stdout.partition("overall")[0].strip() in (ROOT / "README.md").read_text()
    assert [line.split()[1] for line in first.stdout.partition("Next:\n")[2].splitlines()] == [
        "review",
        "serve",
        "new",
    ]


def test_the_help_fits_a_screen(arena):
    assert len(arena("--help").stdout.splitlines()) <= 55


@pytest.mark.edge
def test_the_readme(arena):
    output = run_blocks(arena, "README.md")
    assert re.search(r"^mine@\w+: passed$", output, re.MULTILINE)
    boards = arena.boards()
    assert {name: board["matches"] for name, board in boards.items()} == {
        "down-under": 40,
        "crazy-eights": 40,
        "overall": 80,
    }
    assert {(row["bot"], row["forfeits"]) for row in boards["overall"]["rows"]} == {
        ("mine", 0),
        ("greedy", 0),
    }
    assert "overall · 80 matches" in output


@pytest.mark.edge
def test_the_python_example(arena):
    (example,) = blocks("docs/scripting.md", "python")
    subprocess.run([sys.executable, "-c", example], cwd=arena.folder, env=arena.env, check=True)
    assert arena.boards("trial")["overall"]["matches"] == 40


def test_the_example_tournament_file(arena):
    settings = read_file(arena.write("t.toml", blocks("docs/tournaments.md", "toml")[0]))
    assert [division.limits.move_ms for division in settings.division] == [None, 200]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, _, anchor in re.findall(r"\]\(([^):#]*)(#([^)]*))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
