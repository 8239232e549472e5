"""What a bot writes, and how it ends."""

import json
import signal
import tracemalloc

import pytest
from msgspec.structs import replace

from arena.match.leg import Contender, shake_hands
from arena.process.program import LOG_LIMIT, Stage
from tests import needs
from tests.match.tables import NO_SANDBOX, bot, division, duel, fault_of, leg


@pytest.mark.edge
def test_a_bot_that_forgets_to_flush_times_out_with_a_hint_about_flushing():
    fault = fault_of(bot("--no-flush"), move_ms=200)
    assert fault.kind == "timeout"
    assert "Flush" in fault.hint


@pytest.mark.edge
def test_a_reply_with_no_newline_times_out_with_a_hint_about_it():
    job = bot()._replace(argv=["/bin/sh", "-c", "read -r line; printf '{\"ready\": true}'; sleep 60"])
    with Stage(NO_SANDBOX) as stage:
        fault = shake_hands(division(start_ms=300), Contender(job), stage)
    assert (fault.kind, fault.received) == ("timeout", '{"ready": true}')
    assert "newline" in fault.hint


def test_debug_text_is_malformed_and_quoted_with_a_hint_about_standard_error():
    fault = fault_of(bot("--debug-text", "--log", "my last words"))
    assert (fault.kind, fault.received, fault.log) == ("malformed", "thinking hard", "my last words\n")
    assert '"thinking hard"' in fault.message
    assert "standard error" in fault.hint
    assert json.loads(fault.sent)["id"] == 1


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        ('{"id": $id, "move": 7}', "malformed", 'send "7", not 7'),
        ('{"id": "$id", "move": "$move"}', "malformed", '"id" is wrong'),
        ('{"id": 0, "move": "$move"}', "malformed", "has the id 0, and the turn has 1"),
        ('{"id": $id}', "malformed", 'has no "move"'),
        ('{"ready": true}', "malformed", "Answer only hello with ready"),
        ("{'id': $id, 'move': '$move'}", "malformed", "double quotes"),
        ('"$move"', "malformed", "not a JSON object"),
        ("\x1b[2Jgone", "malformed", "\\x1b[2Jgone"),
        ('{"id": $id, "move": " $move"}', "illegal", "exactly as legal has it"),
        ('{"id": $id, "move": "joker"}', "illegal", 'it played "joker", and could play'),
    ],
)
def test_a_wrong_reply_is_explained(reply, kind, words):
    fault = fault_of(bot("--say", reply))
    assert fault.kind == kind
    assert words in f"{fault.message} {fault.hint}"


def test_a_wrong_answer_to_hello_forfeits_before_the_first_move():
    record, _ = duel(bot("--at", 0, "--say", '{"ready": 1}'))
    assert [(fault.kind, fault.starting) for fault in record.faults] == [("malformed", True)]
    assert record.moves == []


def test_a_bot_that_floods_its_log_plays_on_and_the_end_is_kept():
    record, seat = duel(bot("--at", 1, "--log-kb", 5000))
    assert record.faults == []
    assert len(record.logs[seat]) == LOG_LIMIT
    assert record.logs[seat].endswith("x\nflood over\n")


def test_each_match_keeps_its_own_log():
    for played in leg(division(), [bot("--log", "moved"), bot("--log", "moved")], deals=3).matches:
        assert "".join(played.record.logs.values()) == "moved\n" * played.record.asked


@pytest.mark.parametrize("flag", ["--long-line", "--nested"])
def test_an_endless_line_is_malformed_without_waiting_and_in_flat_memory(flag):
    duel(bot())
    tracemalloc.start()
    try:
        fault = fault_of(bot(flag))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert fault.kind == "malformed"
    assert peak < 1_000_000


def test_deep_nesting_inside_a_reply_is_malformed():
    reply = '{"id": $id, "move": "$move", "x": ' + "[" * 30_000 + "}"
    assert fault_of(bot("--say", reply)).kind == "malformed"


@pytest.mark.edge
@pytest.mark.parametrize("filler", ["", "\ufeff"])
def test_endless_blank_lines_do_not_stop_the_clock(filler):
    job = bot()._replace(argv=["/bin/sh", "-c", 'yes "$0" | head -c 2000000000', filler])
    with Stage(NO_SANDBOX) as stage:
        assert shake_hands(division(start_ms=200), Contender(job), stage).kind == "timeout"


def test_a_byte_that_is_not_utf_8_is_malformed_in_a_reply():
    fault = fault_of(bot("--bad-byte"))
    assert fault.kind == "malformed"
    assert "not UTF-8" in fault.message
    assert "caf\\xe9" in fault.received


def test_a_byte_that_is_not_utf_8_is_escaped_in_the_log():
    record, seat = duel(bot("--at", 1, "--log-bad-byte"))
    assert (record.faults, record.logs) == ([], {seat: "caf\\xe9\n"})


@pytest.mark.parametrize(
    "flags",
    [["--crlf"], ["--pieces"], ["--crlf", "--pieces"], ["--say", '{"x": [{}], "move": "$move", "id": $id}']],
)
def test_an_odd_but_lawful_reply_plays_normally(flags):
    odd, plain = (replace(duel(job)[0], seconds={}) for job in (bot(*flags), bot()))
    assert odd == plain


def test_a_note_is_kept_with_its_move_and_cut_at_200_characters():
    record, seat = duel(bot("--at", 2, "--note", "é" * 5000))
    assert [(note.seat, note.text) for note in record.notes] == [(seat, "é" * 200)]


def test_a_second_answer_is_a_fault_and_never_a_move():
    record, seat = duel(bot("--at", 1, "--twice"))
    (fault,) = record.faults
    assert (fault.seat, fault.kind) == (seat, "malformed")
    assert (json.loads(fault.sent)["id"], json.loads(fault.received)["id"]) == (2, 1)


@pytest.mark.edge
def test_a_late_answer_is_a_fault_and_never_a_move_of_the_next_match():
    matches = leg(division(move_ms=150), [bot("--at", 1, "--sleep", 2000), bot()], deals=2).matches
    faults = [fault for played in matches for fault in played.record.faults]
    assert [(fault.kind, json.loads(fault.sent)["id"]) for fault in faults] == [("timeout", 1)] * 2


@pytest.mark.parametrize("kind", ["none", "landlock", "bubblewrap"])
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--exit", 3], "it exited with code 3"),
        (["--signal", int(signal.SIGKILL)], "it was killed by signal 9 (SIGKILL)"),
        (["--close-output"], "it closed its output"),
        pytest.param(["--children", 1, "--exit", 0], "it exited with code 0", marks=pytest.mark.vm),
    ],
)
def test_an_ending_is_a_crash_and_not_a_timeout(kind, flags, message):
    fault = fault_of(bot(*flags), sandbox=needs.sandbox(kind))
    assert (fault.kind, fault.message) == ("crash", message)


def test_a_bot_that_dies_after_a_reply_forfeits_when_it_is_next_asked():
    fault = fault_of(bot("--quit"))
    assert (fault.kind, json.loads(fault.sent)["id"]) == ("crash", 2)
    assert "Keep reading" in fault.hint


@pytest.mark.parametrize("kind", ["none", "landlock", "bubblewrap"])
def test_a_program_that_cannot_be_started_is_a_crash(kind):
    fault = fault_of(bot()._replace(argv=["./absent"]), sandbox=needs.sandbox(kind))
    assert (fault.kind, fault.starting) == ("crash", True)
    assert "absent" in fault.log


@pytest.mark.edge
def test_a_bot_that_stops_reading_times_out():
    needs.linux()
    fault = fault_of(bot("--deaf"), move_ms=200)
    assert fault.kind == "timeout"
    assert "had not read its input" in fault.message


def test_a_bot_that_never_answers_forfeits_and_its_opponent_wins():
    record, seat = duel(bot("--sleep", 200_000), move_ms=1500, bank_ms=0)
    assert [(fault.seat, fault.kind) for fault in record.faults] == [(seat, "timeout")]
    assert (record.places[seat], record.places[1 - seat]) == (2, 1)


def test_a_bot_that_takes_100_mb_under_a_limit_of_64_forfeits():
    needs.linux()
    record, seat = duel(bot("--allocate", 100, "--sleep", 200_000, memory_mb=64))
    assert [(fault.seat, fault.kind) for fault in record.faults] == [(seat, "memory")]
    assert "more than its 64 MB" in record.faults[0].message
