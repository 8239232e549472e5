"""What games with hands, a stock and discards do alike."""

from pkgutil import get_data


def read_weights(package: str) -> bytes:
    return get_data(package, "weights.npz") or b""


def read_rules(package: str) -> str:
    """Return the rules.md of a game's package, and then the rules that the card games share."""
    files = [get_data(package, "rules.md"), get_data(__name__, "rules.md")]
    return "\n".join((file or b"").decode() for file in files)
