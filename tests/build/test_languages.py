"""Every language builds and plays in the sandboxes, at the default limits, under an awkward path."""

from functools import cache

import pytest

from arena.base.bundled import DATA
from arena.bots.starters import KITS
from arena.build.builder import Builder
from arena.build.taking import built_in, take_path
from arena.protocol.wire import Limits
from tests import needs
from tests.match.tables import NO_SANDBOX, bot, default_division, division, leg

SLOW = ("cpp", "java", "rust", "go", "typescript", "csharp")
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
}
SUFFIXES = {"c": "c", "ruby": "rb", "perl": "pl", "shell": "sh"}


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
    "language", [pytest.param(each, marks=pytest.mark.edge if each in SLOW else ()) for each in KITS]
)
def test_every_starter_kit_makes_the_same_moves(language, building_sandbox, tmp_path):
    needs.toolchain(language)
    job = built(kit(language), building_sandbox, tmp_path)
    assert moves_of(job, building_sandbox) == moves_of_the_python_kit()


# The virtual machine has no Ruby.
@pytest.mark.parametrize(
    "language",
    [pytest.param(each, marks=() if each == "ruby" else pytest.mark.plain_user) for each in SINGLE_FILES],
)
def test_a_single_source_file_plays(language, building_sandbox, tmp_path):
    needs.toolchain(language)
    path = tmp_path / f"Zoë's bot.{SUFFIXES[language]}"
    path.write_text(SINGLE_FILES[language])
    assert moves_of(built(path, building_sandbox, tmp_path), building_sandbox) == first_legal_moves()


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
