"""Matches leave as PGN and SGF, which other programs read."""

import io

import pytest

from arena.boards.notation import notation_of
from arena.store import matches
from arena.store.home import Home
from tests.played import division, play

pytest.importorskip("pyspiel")
pgn = pytest.importorskip("chess.pgn")
sgf = pytest.importorskip("sgfmill.sgf")
sgf_moves = pytest.importorskip("sgfmill.sgf_moves")

TITLE = 'Žofie\'s "cup" [1] \\'


def stored(path, names, terms):
    with Home(path) as home:
        tournament = play(home, "cup", names, [terms], deals=1, title=TITLE)
        return [(match, notation_of(home, match)) for match in matches.of_tournament(home, tournament)]


@pytest.mark.parametrize("opening", [0, 3])
def test_python_chess_reads_a_match(tmp_path, opening):
    for match, text in stored(
        tmp_path, ["Žofie", "bold"], division("openspiel:chess", opening_moves=opening)
    ):
        game = pgn.read_game(io.StringIO(text))
        assert game.errors == []
        assert [move.uci() for move in game.mainline_moves()] == match.record.moves
        assert [game.headers["Black"], game.headers["White"]] == match.names
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
        assert game.headers["Date"] >= match.tournament.created_at[:10].replace("-", ".")
        assert '[Event "Žofie\'s \\"cup\\" [1] \\\\"]' in text.splitlines()
        assert match.record.reason in " ".join(text.split())
        assert max(map(len, text.splitlines())) < 80


def test_a_forfeit_decides_the_result_in_pgn(tmp_path):
    for match, text in stored(tmp_path, ["plain", "broken"], division("openspiel:chess")):
        headers = pgn.read_game(io.StringIO(text)).headers
        assert headers["Result"] == ("1-0" if match.names[1] == "plain" else "0-1")
        assert headers["Termination"] == "rules infraction"


@pytest.mark.parametrize("other", ["bold", "plain"])
def test_sgfmill_reads_a_match_and_counts_the_same_score(tmp_path, other):
    for match, text in stored(tmp_path, ["Žofie", other], division("openspiel:go", board_size=9, komi=6.5)):
        game = sgf.Sgf_game.from_bytes(text.encode())
        board, plays = sgf_moves.get_setup_and_moves(game)
        spelled = []
        for colour, point in plays:
            spelled.append(
                f"{colour.upper()} " + (f"{'abcdefghj'[point[1]]}{point[0] + 1}" if point else "PASS")
            )
            if point:
                board.play(*point, colour)
        lead = board.area_score() - game.get_komi()
        assert spelled == match.record.moves
        assert game.get_root().get("RE") == f"{'B' if lead > 0 else 'W'}+{abs(lead)}"
        assert [game.get_player_name(colour) for colour in "bw"] == match.names
        assert game.get_root().get("EV") == TITLE


def test_a_forfeit_decides_the_result_in_sgf(tmp_path):
    for match, text in stored(tmp_path, ["plain", "broken"], division("openspiel:go", board_size=9)):
        result = sgf.Sgf_game.from_bytes(text.encode()).get_root().get("RE")
        assert result == ("B+F" if match.names[0] == "plain" else "W+F")


def test_replay_writes_the_file_and_overwrites_no_other(arena):
    (first, text), (second, _) = stored(arena.home, ["plain", "bold"], division("openspiel:chess"))
    for _ in range(2):
        arena("replay", first.id, "--out", "game.pgn")
    assert "exists already" in arena.error("replay", second.id, "--out", "game.pgn")
    assert (arena.folder / "game.pgn").read_text(encoding="utf-8") == text
    assert arena("replay", first.id, "--out", "-").stdout == text
    assert not (arena.folder / "-").exists()
    assert "exists already" in arena.error("replay", first.id, "--out", ".")
    assert "nowhere" in arena.error("replay", first.id, "--out", "nowhere/game.pgn")
    assert "whole match" in arena.error("replay", first.id, "--out", "other.pgn", "--seat", 0)


def test_a_game_without_a_format_says_so_and_writes_nothing(arena):
    with Home(arena.home) as home:
        play(home, "cards", ["plain", "bold"], [division("down-under")], deals=1)
    assert "no file format of its own" in arena.error("replay", 1, "--out", "game.txt")
    assert not (arena.folder / "game.txt").exists()
