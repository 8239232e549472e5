"""Leaderboards as text: a table for a terminal, Markdown, CSV and JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, fields

from arena.base.columns import as_csv, as_markdown, table
from arena.base.text import counted, one_line
from arena.base.timestamps import to_the_minute
from arena.boards import remarks
from arena.boards.against import ScoreAgainst
from arena.boards.rated import Rated, Row, labels
from arena.boards.results import house_rules
from arena.boards.times import times_json, times_table
from arena.model.parts import Void
from arena.model.tournament import Standings

FORMATS = ("table", "json", "csv", "markdown")
_LEADERS = 5


def render(
    boards: Sequence[Rated],
    form: str = "table",
    *,
    title: str = "",
    standings: Standings | None = None,
    head_to_head: bool = False,
    seat_worth: bool = False,
    program: str = "arena",
    refer: remarks.Refer | None = None,
) -> str:
    """Return the boards as text in this form. `program` is the start of the commands in the remarks."""
    if form == "json":
        return boards_json(boards, standings, head_to_head=head_to_head, seat_worth=seat_worth, indent=2)
    if form == "csv":
        return _csv(boards)
    markdown = form == "markdown"
    # With one division, the overall board would repeat it.
    shown = boards[:1] if len(boards) == 2 else boards
    blocks = []
    if title:
        blocks.append(f"# {as_markdown(title)}" if markdown else one_line(title))
    if standings:
        blocks.append(standings.as_text(markdown=markdown))
    for rated in shown:
        notes = remarks.remarks(rated, refer=refer)
        notes += remarks.without_rating(rated, is_last=rated is shown[-1])
        parts = [_heading_line(rated, markdown), _board_table(rated, markdown)]
        if notes:
            parts.append("\n".join(_remark_line(remark, program, markdown) for remark in notes))
        if not markdown:
            # In a terminal, no empty line parts a board from its heading and its remarks.
            parts = ["\n".join(parts)]
        blocks += parts
        if head_to_head and rated.tables:
            blocks.append(_head_to_head_table(rated, markdown))
        if seat_worth and rated.tables:
            blocks.append(_seat_worth_table(rated, markdown))
        if rated.times and rated.results:
            blocks.append(times_table(rated.times, rated.results.division.limits, markdown=markdown))
    return "\n\n".join(blocks)


def boards_json(
    boards: Sequence[Rated],
    standings: Standings | None = None,
    *,
    head_to_head: bool = False,
    seat_worth: bool = False,
    indent: int | None = None,
) -> str:
    found = []
    for rated in boards:
        board = {key: value for key, value in asdict(rated.board).items() if value is not None}
        if head_to_head and rated.results:
            board["head_to_head"] = [*_pairs(rated)]
        if seat_worth and rated.results:
            board["seat_worth"] = [score._asdict() for score in remarks.seat_worth(rated)]
        if rated.times is not None:
            board["times"] = times_json(rated.times)
        found.append(board)
    return json.dumps({"boards": found, **(standings.as_json() if standings else {})}, indent=indent)


def heading(rated: Rated) -> str:
    parts = [rated.board.name]
    if rated.results and " " not in rated.board.name:
        terms = rated.results.division
        if terms.game != terms.name:
            parts.append(terms.game)
        parts += [f"{terms.seats} seats", *house_rules(terms)]
    parts.append(counted(rated.board.matches, "match"))
    if rated.method == "elo":
        parts.append("Elo")
    return " · ".join(parts)


def standing_text(boards: Sequence[Rated]) -> str:
    """Return a line with the leaders of each division that has ratings."""
    lines = []
    for rated in boards:
        if not (rated.results and rated.ratings):
            continue
        rows = [row for row in rated.board.rows if row.interval][:_LEADERS]
        leaders = ", ".join(f"{row.bot} {rating_text(row)}" for row in rows)
        lines.append(
            f"So far in {rated.board.name}, after {counted(rated.board.matches, 'match')}: {leaders}"
        )
    return "\n".join(lines)


def void_text(void: Void, *, with_count: bool = True) -> str:
    matches = counted(void.matches, "match") if with_count else "matches"
    with_bot = f" with {void.bot}" if void.bot else ""
    after = f" played after {to_the_minute(void.after)} UTC" if void.after else ""
    return f"Voided on {void.voided_at[:10]}, {matches}{with_bot}{after}: {void.reason}"


def scores_by_row(rated: Rated) -> list[list[ScoreAgainst | None]]:
    """Return, for each row of a board, its score against each opponent under `against`."""
    scores = {(score.bot, score.against): score for score in rated.board.scores or []}
    names = labels(rated.board.rows).values()
    return [[scores.get((name, opponent)) for opponent in rated.opponents] for name in names]


def score_text(found: ScoreAgainst | None) -> str:
    if not found:
        return "–"
    low, high = found.interval
    return f"{found.score:.1%} ({100 * low:.0f}–{high:.0%})"


def rank_text(row: Row) -> str:
    if row.rank_range is None:
        return "–"
    best, worst = row.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def rating_text(row: Row) -> str:
    if row.mu is None or row.interval is None:
        return row.status
    # An Elo point is so small that whole numbers are precise enough.
    digits = 0 if abs(row.mu) >= 200 else 1
    return f"{row.mu:.{digits}f} ± {row.interval[1] - row.mu:.{digits}f}"


def mean_score_text(row: Row, board: Sequence[Row]) -> str:
    """Return a row's mean score, with as many decimals as the largest on its board needs."""
    if row.mean_score is None:
        return "–"
    largest = max(abs(other.mean_score or 0) for other in board)
    if largest >= 1000:
        digits = 0
    elif largest >= 10:
        digits = 1
    else:
        digits = 2
    return f"{row.mean_score:z,.{digits}f}"


def _heading_line(rated: Rated, markdown: bool) -> str:
    return f"## {as_markdown(heading(rated))}" if markdown else one_line(heading(rated))


def _board_table(rated: Rated, markdown: bool) -> str:
    rows = rated.board.rows
    has_authors = any(row.author not in ("", "arena") for row in rows)
    has_scores = any(row.mean_score is not None for row in rows)
    has_notes = any(row.note for row in rows)

    figures = [f"against {name}" for name in rated.opponents]
    figures += ["rating", "mean score"] if has_scores else ["rating"]
    figures += ["won", "drawn", "lost"] if any(row.record for row in rows) else ["first"]
    figures.append("forfeits")
    headers = ["rank", "bot", "author"] if has_authors else ["rank", "bot"]
    headers += figures
    if has_notes:
        headers.append("note")

    lines = []
    for row, label, scores in zip(rows, labels(rows).values(), scores_by_row(rated), strict=True):
        line: list[object] = [rank_text(row), label]
        if has_authors:
            line.append(row.author)
        line += [score_text(score) for score in scores]
        line.append(rating_text(row))
        if has_scores:
            line.append(mean_score_text(row, rows))
        if row.record:
            line += [f"{count:,}" for count in row.record]
        else:
            line.append(_share(row.wins, row.matches))
        line.append(row.forfeits)
        if has_notes:
            line.append(row.note)
        lines.append(line)
    return table(lines, headers, right=figures, markdown=markdown)


def _remark_line(remark: remarks.Remark, program: str, markdown: bool) -> str:
    line = f"- {as_markdown(remark.text)}" if markdown else one_line(remark.text)
    if not remark.command:
        return line
    call = f"`{program} {remark.command}`" if markdown else f"{program} {remark.command}"
    return f"{line}: {one_line(call)}"


def _head_to_head_table(rated: Rated, markdown: bool) -> str:
    names, grid = remarks.head_to_head(rated)
    lines = []
    for name, scores in zip(names, grid, strict=True):
        cells = [f"{score.score:.1%}" if score else "–" for score in scores]
        lines.append([name, *cells])
    corner = "without luck, ahead of →" if rated.without_luck else "ahead of →"
    return table(lines, [corner, *names], right=names, markdown=markdown)


def _seat_worth_table(rated: Rated, markdown: bool) -> str:
    lines = []
    for seat, worth in enumerate(remarks.seat_worth(rated)):
        low, high = worth.interval
        lines.append([seat, f"{worth.score:.1%}", f"{low:.1%} to {high:.1%}"])
    headers = ["seat", "ahead of another seat", "95% interval"]
    return table(lines, headers, right=headers[1:], markdown=markdown)


def _share(wins: int, matches: int) -> str:
    return f"{wins / matches:.0%}" if matches else "–"


def _pairs(rated: Rated) -> Iterator[dict[str, object]]:
    names, scores = remarks.head_to_head(rated) if rated.tables else ([], [])
    raw = remarks.head_to_head(rated, is_raw=True)[1] if rated.without_luck else scores
    for name, line, raw_line in zip(names, scores, raw, strict=True):
        for other, score, raw_score in zip(names, line, raw_line, strict=True):
            if score and raw_score:
                added = {"raw_score": raw_score.score} if rated.without_luck else {}
                yield {"bot": name, "against": other, **score._asdict(), **added}


def _csv(boards: Sequence[Rated]) -> str:
    opponents = list(dict.fromkeys(name for rated in boards for name in rated.opponents))
    rows = []
    for rated in boards:
        for row, scores in zip(rated.board.rows, scores_by_row(rated), strict=True):
            against = {score.against: round(score.score, 6) for score in scores if score}
            *cells, draws, mean_score, note = astuple(row)
            rows.append((rated.board.name, *cells, *map(against.get, opponents), draws, mean_score, note))
    *headers, draws, mean_score, note = (field.name for field in fields(Row))
    return as_csv(
        rows, ["board", *headers, *(f"against {name}" for name in opponents), draws, mean_score, note]
    )
