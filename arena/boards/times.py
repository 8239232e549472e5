"""How near bots come to their limits, as a table and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from arena.base.columns import table
from arena.boards.results import Results
from arena.match.times import Times
from arena.protocol.wire import Limits
from arena.store import timing
from arena.store.home import Home


def times_of(home: Home, results: Results) -> dict[str, Times]:
    """Return each competitor's times, by its name."""
    found: dict[int, Times] = defaultdict(Times)
    for index, division_id, entrant_id in results.entrants:
        found[index] += timing.of_entrant(home, division_id, entrant_id)
    versions = Counter(competitor.name for competitor in results.competitors)
    by_name = {}
    for index, competitor in enumerate(results.competitors):
        name = competitor.name
        if versions[name] > 1:
            name += f"@{competitor.version[:7]}"
        by_name[name] = found[index]
    return by_name


def _figures(times: Times) -> dict[str, float]:
    keys = ("median_ms", "worst_ms", "bank_ms", "start_ms", "memory_mb")
    return {key: round(getattr(times, key), 3) for key in keys}


def times_json(found: Mapping[str, Times]) -> list[dict[str, object]]:
    return [{"bot": name, **_figures(times)} for name, times in found.items() if times.start_ms]


def times_table(
    found: Mapping[str, Times], limits: Limits, *, heading: str = "bot", markdown: bool = False
) -> str:
    forms = ("{:,.2f} ms", "{:,.1f} ms", "{:,.0f} ms", "{:,.0f} ms", "{:,.0f} MB")
    rows = []
    for name, times in found.items():
        if times.start_ms:
            cells = [form.format(value) for form, value in zip(forms, _figures(times).values(), strict=True)]
        else:
            cells = ["–"] * len(forms)
        rows.append([name, *cells])
    in_ms = (f"{limit:,} ms" for limit in (limits.move_ms, limits.bank_ms, limits.start_ms))
    rows.append(["(limit)", "", *in_ms, f"{limits.memory_mb:,} MB"])
    headers = [heading, "median move", "worst move", "bank used", "start-up", "peak memory"]
    return table(rows, headers, right=headers[1:], markdown=markdown)


def close_calls(times: Times, limits: Limits) -> Iterator[str]:
    """Yield a line for each figure above half of its limit. A machine half as fast could break the limit."""
    for what, used, limit, unit in (
        ("a move", times.worst_ms, limits.move_ms, "ms"),
        ("starting", times.start_ms, limits.start_ms, "ms"),
        ("its memory", times.memory_mb, limits.memory_mb, "MB"),
    ):
        if used > limit / 2:
            yield f"{what} took {used:,.0f} of {limit:,} {unit}"
