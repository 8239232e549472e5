"""Long names, cut for narrow places so that they stay distinct."""

from collections import defaultdict
from collections.abc import Sequence

_WIDTH = 17


def short_names(names: Sequence[str]) -> list[str]:
    alike = defaultdict(set)
    for name in names:
        alike[_cut(name, _WIDTH)].add(name)
    short: dict[str, str] = {}
    for cut, group in alike.items():
        if len(group) == 1:
            cuts = dict.fromkeys(group, cut)
        else:
            # Cut out the shared beginning, and show the part where the names differ.
            start = max(0, _shared_length(min(group), max(group)) - 2)
            cuts = {name: f"{name[:4]}…{_cut(name[start:], _WIDTH - 5)}" for name in group}
        shown = set(cuts.values())
        is_distinct = len(shown) == len(group) and shown.isdisjoint(short.values())
        short |= cuts if is_distinct else {name: name for name in group}
    return [short[name] for name in names]


def _shared_length(one: str, other: str) -> int:
    return next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))


def _cut(name: str, width: int) -> str:
    return name if len(name) <= width else f"{name[: width // 2]}…{name[-((width - 1) // 2) :]}"
