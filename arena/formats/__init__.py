"""The tournament formats. Each is one module here, and one template in web/templates/formats."""

from collections.abc import Mapping

from arena.base.text import quoted
from arena.formats.gauntlet import Gauntlet
from arena.formats.knockout import Knockout
from arena.formats.round_robin import RoundRobin
from arena.formats.swiss import Swiss
from arena.model.tournament import Format

FORMATS: dict[str, type[Format]] = {kind.name: kind for kind in (RoundRobin, Gauntlet, Knockout, Swiss)}


def default_format(*, has_opponents: bool) -> type[Format]:
    """Return the format of a tournament that names none."""
    return next(kind for kind in FORMATS.values() if kind.has_opponents == has_opponents)


def format_named(name: str, settings: Mapping[str, int]) -> Format:
    """Return a stored format, from its `settings`. Raises ValueError if there is no such thing."""
    unknown = f"there is no format {quoted(name)} with these keys"
    kind = FORMATS.get(name)
    if kind is None:
        raise ValueError(unknown)
    allowed = dict(kind.keys)
    if kind.latest_edition > 1:
        allowed["edition"] = range(1, kind.latest_edition + 1)
        settings = {"edition": 1, **settings}
    if not all(key in allowed and value in allowed[key] for key, value in settings.items()):
        raise ValueError(unknown)
    return kind(**settings)
