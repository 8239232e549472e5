"""Every language builds and plays in the sandboxes, at the default limits, under an awkward path."""

import json
from functools import cache
from textwrap import dedent

import pytest

from arena.base.bundled import DATA
from arena.bots.starters import KITS, card_kit, copy_kit, strategy_of
from arena.build.builder import Builder
from arena.build.taking import built_in, take_path
from arena.process.languages import LANGUAGES
from arena.protocol.wire import Limits
from tests import needs
from tests.match.tables import NO_SANDBOX, bot, default_division, division, leg

SLOW = ("cpp", "java", "rust", "go", "typescript", "csharp", "kotlin", "haskell", "julia", "r")
GAMES = ["down-under", "crazy-eights"]
# They have a fraction among their rules, text beyond ASCII, line ends, and moves with spaces and brackets.
OTHER_GAMES = [f"openspiel:{name}" for name in ("phantom_go", "xiangqi", "blotto", "universal_poker")]

# Each plays the first legal move.
SINGLE_FILES = {
    "c": r"""
        #include <stdio.h>
        #include <string.h>
        int main(void) {
            static char line[1 << 16];
            char move[16];
            int id;
            while (fgets(line, sizeof line, stdin)) {
                if (strstr(line, "\"hello\"")) puts("{\"ready\": true}");
                if (sscanf(line, "{\"type\":\"turn\",\"id\":%d,%*[^[][\"%15[^\"]", &id, move) == 2)
                    printf("{\"id\": %d, \"move\": \"%s\"}\n", id, move);
                fflush(stdout);
            }
        }
    """,
    "ruby": """
        require "json"
        $stdout.sync = true
        $stdin.each_line do |line|
          message = JSON.parse(line)
          puts({ready: true}.to_json) if message["type"] == "hello"
          puts({id: message["id"], move: message["legal"][0]}.to_json) if message["type"] == "turn"
        end
    """,
    "perl": r"""
        use JSON::PP;
        $| = 1;
        while (<STDIN>) {
            my $message = decode_json($_);
            print qq({"ready": true}\n) if $message->{type} eq "hello";
            print qq({"id": $message->{id}, "move": "$message->{legal}[0]"}\n) if $message->{type} eq "turn";
        }
    """,
    "shell": r"""
        echo starting > /dev/stderr
        turn='"id":([0-9]+).*"legal":."([^"]+)"'
        while read -r line; do
          [[ $line == *'"hello"'* ]] && cat <<< '{"ready": true}'
          [[ $line =~ $turn ]] && echo "{\"id\": ${BASH_REMATCH[1]}, \"move\": \"${BASH_REMATCH[2]}\"}"
        done
    """,
    "kotlin": r"""
        fun main() = generateSequence(::readLine).forEach { line ->
            if ("\"hello\"" in line) println("{\"ready\": true}")
            Regex("\"id\":(\\d+).*\"legal\":.(\".*?\")").find(line)?.groupValues?.let {
                println("{\"id\": ${it[1]}, \"move\": ${it[2]}}")
            }
        }
    """,
    "haskell": r"""
        import Data.List
        import System.IO
        after key line = head [drop (length key) rest | rest <- tails line, key `isPrefixOf` rest]
        reply line
          | "\"hello\"" `isInfixOf` line = putStrLn "{\"ready\": true}"
          | "\"legal\"" `isInfixOf` line = putStrLn ("{\"id\": " ++ number ++ ", \"move\": " ++ move ++ "}")
          | otherwise = return ()
          where [number, move] = [takeWhile (/= ',') (after key line) | key <- ["\"id\":", "\"legal\":["]]
        main = hSetBuffering stdout LineBuffering >> getContents >>= mapM_ reply . lines
    """,
    "ocaml": r"""
        let has pattern line = Str.string_match (Str.regexp pattern) line 0
        let () = try while true do
          let line = read_line () in
          if has {|.*"hello"|} line then print_endline {|{"ready": true}|};
          if has {|.*"id":\([0-9]+\).*"legal":.\("[^"]*"\)|} line then
            print_endline (Str.replace_matched {|{"id": \1, "move": \2}|} line)
        done with End_of_file -> ()
    """,
    "php": """
        <?php while ($message = json_decode(fgets(STDIN))) {
            if ($message->type == "hello") echo '{"ready": true}', PHP_EOL;
            if ($message->type != "turn") continue;
            echo json_encode(["id" => $message->id, "move" => $message->legal[0]]), PHP_EOL;
        }
    """,
    "lua": """
        for line in io.lines() do
          local id, move = line:match('"id":(%d+).*"legal":.(".-")')
          if line:find('"hello"') then print('{"ready": true}') end
          if id then print(('{"id": %s, "move": %s}'):format(id, move)) end
        end
    """,
    "julia": r"""
        for line in eachline()
            occursin("\"hello\"", line) && println("{\"ready\": true}")
            turn = match(r"\"id\":(\d+).*\"legal\":.(\".*?\")", line)
            isnothing(turn) || println("{\"id\": $(turn[1]), \"move\": $(turn[2])}")
            flush(stdout)
        end
    """,
    "r": r"""
        input <- file("stdin", "r")
        while (length(line <- readLines(input, 1))) {
          if (grepl('"hello"', line)) cat('{"ready": true}\n')
          turn <- regmatches(line, regexec('"id":([0-9]+).*"legal":.("[^"]*")', line))[[1]]
          if (length(turn)) cat(sprintf('{"id": %s, "move": %s}\n', turn[2], turn[3]))
        }
    """,
}
SUFFIXES = {name: LANGUAGES[name].suffixes[0] for name in SINGLE_FILES} | {"r": ".R"}
# The virtual machine has only these.
IN_THE_VIRTUAL_MACHINE = ("c", "perl", "shell")


def single_file(folder, language, stem="Zoë's bot"):
    path = folder / f"{stem}{SUFFIXES[language]}"
    path.write_text(dedent(SINGLE_FILES[language]).lstrip())
    return path


def moves_of(job, sandbox, games=GAMES):
    records = []
    for game in games:
        table = default_division(game)
        records += [played.record for played in leg(table, [job, job], deals=1, sandbox=sandbox).matches]
    assert [fault for record in records for fault in record.faults] == []
    return [record.moves for record in records]


def built(path, sandbox, tmp_path):
    builder = Builder(tmp_path / "l'arène à moi", sandbox)
    taken = take_path(path, builder.sources)
    builder.build(taken)
    return builder.job(taken, Limits().memory_mb)


@cache
def moves_of_the_python_kit():
    return moves_of(
        bot()._replace(argv=[bot().argv[0], "-B", "bot.py"], folder=str(kit("python"))), NO_SANDBOX
    )


@cache
def first_legal_moves():
    return moves_of(bot(), NO_SANDBOX)


def kit(language):
    return DATA / "bots" / "starters" / language


@pytest.mark.parametrize(
    "language", [pytest.param(kit, marks=pytest.mark.edge if kit in SLOW else ()) for kit in KITS]
)
def test_every_starter_kit_makes_the_same_moves(language, building_sandbox, tmp_path):
    needs.toolchain(language)
    job = built(kit(language), building_sandbox, tmp_path)
    assert moves_of(job, building_sandbox) == moves_of_the_python_kit()


def marks_of(language):
    if language in IN_THE_VIRTUAL_MACHINE:
        return pytest.mark.plain_user
    return pytest.mark.edge if language in SLOW else ()


@pytest.mark.parametrize("language", [pytest.param(name, marks=marks_of(name)) for name in SINGLE_FILES])
def test_a_single_source_file_plays(language, current_sandbox, tmp_path):
    needs.toolchain(language)
    path = single_file(tmp_path, language)
    assert moves_of(built(path, current_sandbox, tmp_path), current_sandbox) == first_legal_moves()


@pytest.mark.plain_user
@pytest.mark.parametrize("language", IN_THE_VIRTUAL_MACHINE)
def test_a_single_source_file_plays_under_the_first_landlock(language, tmp_path):
    needs.toolchain(language)
    first = needs.sandbox("landlock")._replace(setting="1")
    assert moves_of(built(single_file(tmp_path, language), first, tmp_path), first) == first_legal_moves()


@pytest.mark.edge
def test_every_language_plays_in_one_tournament_without_a_forfeit(current_sandbox, arena, tmp_path):
    for language in LANGUAGES:
        needs.toolchain(language)
    bots = [*map(kit, KITS), *(single_file(tmp_path, name, f"{name}-bot") for name in SINGLE_FILES)]
    assert len(bots) == len(LANGUAGES)
    arena.write(
        "all.toml",
        f'bots = {json.dumps([*map(str, bots)])}\nagainst = ["greedy"]\ndeals = 1\n'
        '[[division]]\ngame = "down-under"\n',
    )
    arena("run", "all.toml", "--sandbox", current_sandbox.kind)
    matches = arena.export("all")
    assert len(matches) == 2 * len(LANGUAGES)
    assert [match["faults"] for match in matches if match["faults"]] == []


# By kit: the line of its strategy that sets the note, and lines that go before it.
# They search until under 60 ms of the move's 100 are left.
SEARCHES = {
    "python": ("turn.note =", "while turn.ms_left() > 60: pass\n    turn.metrics.update(@)\n    "),
    "javascript": ("turn.note =", "while (turn.msLeft() > 60); Object.assign(turn.metrics, @);"),
    "typescript": ("turn.note =", "while (turn.msLeft() > 60); Object.assign(turn.metrics, @);"),
    "cpp": ("turn.note =", "while (turn.ms_left() > 60); turn.metrics = @;"),
    "java": ("turn.note =", "while (turn.msLeft() > 60); turn.metrics.putAll(java.util.Map.of(@));"),
    "csharp": ("turn.Note =", "while (turn.MsLeft() > 60); turn.Metrics = new() @;"),
    "go": ("turn.Note =", "for turn.MsLeft() > 60 {}; turn.Metrics = map[string]float64@;"),
    "rust": ("turn.note =", "while turn.ms_left() > 60.0 {} turn.metrics = [@].into();"),
}
METRICS = {
    "python": 'a=turn.parameter("a", 1), b=turn.parameter("b", 1), c=turn.parameter("c", 7), d=1e999',
    "javascript": '{a: turn.parameter("a", 1), b: turn.parameter("b", 1), c: turn.parameter("c", 7), d: NaN}',
    "cpp": '{{"a", turn.parameter("a", 1)}, {"b", turn.parameter("b", 1)}, {"c", turn.parameter("c", 7)}}',
    "java": '"a", turn.parameter("a", 1), "b", turn.parameter("b", 1), "c", turn.parameter("c", 7)',
    "csharp": '{["a"]=turn.Parameter("a", 1), ["b"]=turn.Parameter("b", 1), ["c"]=turn.Parameter("c", 7)}',
    "go": '{"a": turn.Parameter("a", 1), "b": turn.Parameter("b", 1), "c": turn.Parameter("c", 7)}',
    "rust": '("a", turn.parameter("a", 1.)), ("b", turn.parameter("b", 1.)), ("c", turn.parameter("c", 7.))',
}


@pytest.mark.edge
@pytest.mark.parametrize("language", KITS)
def test_every_kits_strategy_has_its_arguments_metrics_and_time(language, current_sandbox, tmp_path):
    needs.toolchain(language)
    copy_kit(card_kit(language), tmp_path / "mine")
    strategy = strategy_of(card_kit(language))
    path, (note, search) = tmp_path / "mine" / strategy, SEARCHES[language]
    search = search.replace("@", METRICS.get(language, METRICS["javascript"]))
    path.write_text(path.read_text().replace(note, search + note))
    job = built(tmp_path / "mine", current_sandbox, tmp_path)
    job = job._replace(argv=[*job.argv, "--a", "-2.5", "--b=3"])
    outcome = leg(division("down-under", move_ms=100), [job, bot()], deals=1, sandbox=current_sandbox)
    assert outcome.matches[0].record.faults == []
    assert outcome.times[0].mean_metrics == {"a": -2.5, "b": 3, "c": 7}
    assert 25 < outcome.times[0].median_ms < 100


def test_the_built_in_bots_play_and_may_import_the_rules(any_sandbox, tmp_path):
    builder = Builder(tmp_path, any_sandbox)
    bots = [built_in(name, builder.sources) for name in ("random", "greedy", "careful", "search")]
    assert [builder.build(taken).output for taken in bots] == [""] * 4
    jobs = [builder.job(taken, Limits().memory_mb) for taken in bots]
    (played,) = leg(division("crazy-eights", seats=4), jobs, sandbox=any_sandbox).matches
    assert played.record.faults == []


@pytest.mark.edge
@pytest.mark.parametrize("language", KITS)
def test_every_starter_kit_plays_legally_in_other_games(language, tmp_path):
    needs.toolchain(language)
    pytest.importorskip("pyspiel")
    assert all(moves_of(built(kit(language), NO_SANDBOX, tmp_path), NO_SANDBOX, OTHER_GAMES))
