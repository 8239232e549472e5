"""What games with hands, a stock and discards do alike."""

from pkgutil import get_data


def read_weights(package: str) -> bytes:
    return get_data(package, "weights.npz") or b""


def read_rules(package: str) -> str:
    """The rules.md of a game's package, and then the rules that the card games share."""
    return "\n".join((get_data(each, "rules.md") or b"").decode() for each in (package, __name__))
