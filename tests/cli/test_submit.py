"""`submit`, `bots` and `retire`, and submitted bots in a tournament."""

import json
from datetime import UTC, datetime

from tests import needs
from tests.roster.packing import folder, repository, tarred, zipped

# One game and no sandbox keep a check short, and the long clock keeps it sound on a busy machine.
QUICK = ("--game", "down-under", "--sandbox", "none", "--move-ms", 20_000, "--start-ms", 60_000)
TERMS = 'deals = 2\n[limits]\nmove_ms = 20000\nstart_ms = 60000\n[[division]]\ngame = "down-under"\n'
BROKEN_C = "int main(void) { return no_such_name; }\n"


def player(index):
    """A bot that plays the legal move at `index`, and has its arguments as its note."""
    return f"""\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{{"ready": true}}', flush=True)
    elif message["type"] == "turn":
        move = message["legal"][{index} % len(message["legal"])]
        print(json.dumps({{"id": message["id"], "move": move, "note": " ".join(sys.argv[1:])}}), flush=True)
"""


def listed(arena, *flags):
    return {bot["name"]: bot for bot in json.loads(arena("bots", "--format", "json", *flags).stdout)}


def test_a_file_a_folder_an_archive_and_a_repository_give_one_version(arena):
    files = {"bot.py": player(0)}
    sources = [
        folder(arena.folder / "folder", files),
        "folder/bot.py",
        arena.write("zip.zip", zipped(files)),
        arena.write("tar.tar.gz", tarred(files, "gz")),
        repository(arena.folder / "git", files),
    ]
    for source in sources:
        assert "Submitted" in arena("submit", source, *QUICK).stdout
    bots = listed(arena)
    assert list(bots) == ["bot", "folder", "git", "tar", "zip"]
    assert len({bot["version"] for bot in bots.values()}) == 1


def test_a_bot_goes_through_versions_a_deadline_and_retirement(arena):
    arena.write("mine/bot.toml", 'name = "unused"\nauthor = "Ada"\nrun = "python3 bot.py"')

    def submit(text, name, **options):
        arena.write("mine/bot.py", text)
        return arena("submit", "mine", "--name", name, *QUICK, **options).stdout

    def run(head):
        arena.write("cup.toml", f"{head}\n{TERMS}")
        arena("run", "cup.toml", "--sandbox", "none", "--workers", 1)

    submit(player(0), "ada")
    deadline = datetime.now(UTC).isoformat()
    assert "Added a new version of ada" in submit(player(1), "ADA")
    failure = submit("raise SystemExit('out of order')", "ada", code=1)
    ada = listed(arena)["ada"]
    first, second, _ = ada["versions"]
    assert "out of order" in failure
    assert f"Version {second} of ada stays current" in failure
    assert (ada["author"], ada["version"]) == ("Ada", second)

    run(f'bots = ["ada", "random"]\ndeadline = {deadline}')
    run(f'bots = ["ada", "random", {{ name = "deep", bot = "ada@{first[:6]}", args = "--depth 3" }}]')
    notes = {(m["bots"][n["seat"]], n["text"]) for m in arena.export("cup") for n in m["notes"] if n["text"]}
    assert notes == {("deep", "--depth 3")}
    for flags, versions in [((), {second}), (["--all-versions"], {first, second})]:
        rows = arena.boards(*flags)["overall"]["rows"]
        assert {row["version"] for row in rows if row["bot"].startswith("ada")} == versions

    arena("retire", "Ada")
    assert listed(arena) == {}
    assert "ada is retired" in arena.error("run", "cup.toml")


def test_a_compilers_error_arrives_as_it_is(arena):
    needs.toolchain("c")
    output = arena("submit", arena.write("broken.c", BROKEN_C), *QUICK, code=1).stdout
    assert "broken.c:1:" in output
    assert BROKEN_C in output
    assert "broken is not entered" in output


def test_mixed_hand_ins_go_in_with_one_command(arena):
    needs.toolchain("c")
    hand_ins = {
        "ada/bot.py": player(0),
        "Zoë M/bot.py": player(1).encode("utf-16"),
        "wrapped.zip": zipped({"project/bot.py": player(2), "__MACOSX/._bot.py": "x"}),
        "upload/bot.zip": zipped({"bot.py": player(3)}),
        "ada.py": player(4),
        "broken.c": BROKEN_C,
        "greedy.py": player(5),
        "notes.txt": "",
        ".DS_Store": "",
    }
    output = arena("submit", "--each", folder(arena.folder / "class", hand_ins), *QUICK, code=1).stdout
    assert "Submitted 4 of 8 hand-ins. Passed over: ada.py, broken.c, greedy.py and notes.txt." in output
    assert "no_such_name" in output
    assert list(listed(arena)) == ["ada", "upload", "wrapped", "Zoë-M"]
