"""Reading TOML as people save and type it."""

import pytest

from arena.base.errors import BadInput
from arena.base.settings import Settings, Several, Whole, parse_settings, read_settings
from arena.base.text import one_line, suggestion
from arena.base.toml import SIZE_LIMIT
from tests.saved_forms import FORMS


class Shelf(Settings):
    row_count: Whole = 0


class Room(Settings):
    title: str = ""
    weights: Several[float] | None = None
    shelf: Several[Shelf] | None = None


CLEAN = '# Zoë’s café\ntitle = "a # b"\n\n[[shelf]]\nrow_count = 3\n'  # noqa: RUF001


def parse(text):
    return parse_settings(text if isinstance(text, bytes) else text.encode(), Room, shown_as="room.toml")


def refusal(text):
    with pytest.raises(BadInput) as caught:
        parse(text)
    return str(caught.value)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_is_saved(form):
    assert parse(FORMS[form](CLEAN)) == Room(title="a # b", shelf=[Shelf(row_count=3)])


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("title", "TITLE"),
        ("row_count", "Row-Count"),
        ("row_count", '" row count "'),
        ("3", '" 3 "'),
        ("3", "3.0"),
        ("[[shelf]]", "[Shelf]"),
        ('"a # b"', '" a # b "'),
        (" = ", "\u00a0=\u200b\u00a0"),
    ],
)
def test_a_file_reads_the_same_however_it_is_typed(clean, typed):
    assert parse(CLEAN.replace(clean, typed)) == parse(CLEAN)


def test_headers_in_mixed_case_join_one_list_in_their_order():
    room = parse("[[shelf]]\nrow_count = 1\n[[Shelf]]\nrow_count = 2\n[[shelf]]\nrow_count = 3")
    assert [shelf.row_count for shelf in room.shelf] == [1, 2, 3]


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_text_in_quotes_is_never_taken_for_syntax(quotes):
    text = "a = b\n# kept\n" + "[." * 40
    assert parse(f"title = {quotes}{text}{quotes}").title == text


def test_many_decimal_points_on_a_line_are_not_nesting():
    assert parse(f"weights = {[0.5] * 40}").weights == [0.5] * 40


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('titel = "a"', ['room.toml: unknown key "titel"', 'Did you mean "title"?']),
        ("[[shelf]]\n[[shelf]]\nrow_cuont = 1", ["room.toml, shelf 2: unknown key", '"row_count"']),
        ('title = "a"\nTitle = "b"', ['"title" is set twice']),
        ('title = "a"\ntitle = "b"', ["line 2", "only once"]),
        ("\ntitle = “a”", ["line 2", "curly"]),
        ("title = spring", ["line 1", 'key = "text"']),
        ('title = "C:\\Users"', ["line 1", "Write paths with /"]),
        ('```toml\ntitle = "a"\n```', ["line 1", "Remove the lines"]),
        ("[shelf]\nrow_count = true", ['"row_count" must be a whole number, not "true"']),
        ('[shelf]\nrow_count = "1,000"', ['must be a whole number, not "1,000"']),
        ("[shelf]\nrow_count = 1.5", ["must be a whole number"]),
        ("weights = [1, nan]", ['"weights 2" must be a number']),
        ('\n\ntitle = "Zoë"'.encode("cp1252"), ["Save the file as UTF-8"]),
        ('title = """\n# Zoë"""'.encode("cp1252"), ["Save the file as UTF-8"]),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_the_hint(text, parts):
    message = refusal(text)
    assert [part for part in ["room.toml", *parts] if part not in message] == [], message


@pytest.mark.parametrize(
    "text",
    ["title = " + "[" * 5000, "title = " + "[\n" * 5000, "title = " + "{a=" * 5000, "a." * 5000 + "a = 1"],
    ids=["lists", "lists over lines", "tables", "dotted key"],
)
def test_deep_nesting_is_refused(text):
    assert "nested too deeply" in refusal(text)


def test_a_large_file_is_refused_unread(tmp_path):
    assert parse("#" * SIZE_LIMIT) == Room()
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**34)
    with pytest.raises(BadInput, match="larger than 1 MiB"):
        read_settings(tmp_path / "huge", Room, shown_as="huge")


def test_a_message_cannot_drive_the_terminal():
    assert "\x1b" not in refusal('"\\u001b[2J" = 1')
    assert one_line("a\nb\u202e\udce9") == "a\\nb\\u202e\\udce9"


def test_a_suggestion_lists_the_choices_when_none_is_near():
    assert suggestion("zzz", ["red", "green"]) == "Choose from red and green."
