"""Leaderboards as text: a table for a terminal, Markdown, CSV and JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields

from arena.report import remarks
from arena.report.boards import Rated, Row
from arena.report.columns import as_csv, as_markdown, table
from arena.report.results import house_rules
from arena.text import counted, one_line

FORMATS = ("table", "json", "csv", "markdown")


def render(
    boards: Sequence[Rated],
    form: str = "table",
    *,
    head_to_head: bool = False,
    seat_worth: bool = False,
    program: str = "arena",
    refer: remarks.Refer | None = None,
) -> str:
    """`program` is how the remarks' commands begin."""
    if form == "json":
        return boards_json(boards, head_to_head=head_to_head, seat_worth=seat_worth, indent=2)
    if form == "csv":
        return _csv(boards)
    markdown = form == "markdown"
    # With one division, the overall board would repeat it.
    shown = boards[:1] if len(boards) == 2 else boards
    return "\n\n".join(
        _section(rated, markdown, head_to_head, seat_worth, program, refer, is_last=rated is shown[-1])
        for rated in shown
    )


def boards_json(
    boards: Sequence[Rated],
    *,
    head_to_head: bool = False,
    seat_worth: bool = False,
    indent: int | None = None,
) -> str:
    found = []
    for rated in boards:
        board = {key: value for key, value in asdict(rated.board).items() if value is not None}
        if head_to_head and rated.results:
            board["head_to_head"] = _pairs(rated)
        if seat_worth and rated.results:
            board["seat_worth"] = [score._asdict() for score in remarks.seat_worth(rated)]
        found.append(board)
    return json.dumps({"boards": found}, indent=indent)


def heading(rated: Rated) -> str:
    parts = [rated.board.name]
    if rated.results and " " not in rated.board.name:
        terms = rated.results.division
        parts += [*{terms.game} - {terms.name}, f"{terms.seats} seats", *house_rules(terms)]
    return " · ".join([*parts, counted(rated.board.matches, "match")])


def rank_text(row: Row) -> str:
    if row.rank_range is None:
        return "–"
    best, worst = row.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def rating_text(row: Row) -> str:
    if row.mu is None or row.interval is None:
        return row.status
    return f"{row.mu:.1f} ± {row.interval[1] - row.mu:.1f}"


def _section(
    rated: Rated,
    markdown: bool,
    head_to_head: bool,
    seat_worth: bool,
    program: str,
    refer: remarks.Refer | None,
    *,
    is_last: bool,
) -> str:
    rows, labels = rated.board.rows, list(remarks.labels(rated.board.rows).values())
    cells: list[list[object]] = [
        [rank_text(row), label, rating_text(row), _share(row.wins, row.matches), row.forfeits]
        for row, label in zip(rows, labels, strict=True)
    ]
    headers = ["rank", "bot", "rating", "won", "forfeits"]
    if any(row.author not in ("", "arena") for row in rows):
        headers.insert(2, "author")
        for line, row in zip(cells, rows, strict=True):
            line.insert(2, row.author)
    bullet, gap = ("- ", "") if markdown else ("", "\n")
    escape = as_markdown if markdown else one_line
    blocks = [f"## {escape(heading(rated))}" if markdown else escape(heading(rated))]
    blocks.append(table(cells, headers, right=headers[-3:], markdown=markdown))

    lines = []
    for text, command in [
        *remarks.remarks(rated, refer=refer),
        *remarks.without_rating(rated, is_last=is_last),
    ]:
        call = f"`{program} {command}`" if markdown else f"{program} {command}"
        lines.append(bullet + escape(text) + (f": {one_line(call)}" if command else ""))
    blocks += ["\n".join(lines)] if lines else []

    if head_to_head and rated.tables:
        names, scores = remarks.head_to_head(rated)
        grid = [
            [name, *(f"{s.score:.1%}" if s else "–" for s in line)]
            for name, line in zip(names, scores, strict=True)
        ]
        blocks.append(gap + table(grid, ["ahead of →", *names], right=names, markdown=markdown))
    if seat_worth and rated.tables:
        worth = [
            [seat, f"{s.score:.1%}", f"{s.interval[0]:.1%} to {s.interval[1]:.1%}"]
            for seat, s in enumerate(remarks.seat_worth(rated))
        ]
        headers = ["seat", "ahead of another seat", "95% interval"]
        blocks.append(gap + table(worth, headers, right=headers[1:], markdown=markdown))
    return ("\n\n" if markdown else "\n").join(blocks)


def _share(wins: int, matches: int) -> str:
    return f"{wins / matches:.0%}" if matches else "–"


def _pairs(rated: Rated) -> list[dict[str, object]]:
    names, scores = remarks.head_to_head(rated) if rated.tables else ([], [])
    return [
        {"bot": name, "against": other, **score._asdict()}
        for name, line in zip(names, scores, strict=True)
        for other, score in zip(names, line, strict=True)
        if score
    ]


def _csv(boards: Sequence[Rated]) -> str:
    rows = [(rated.board.name, *astuple(row)) for rated in boards for row in rated.board.rows]
    return as_csv(rows, ["board", *(column.name for column in fields(Row))])
