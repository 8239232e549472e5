"""Asking before a removal, with exactly what it would remove."""

from collections.abc import Callable

from arena.store.home import Home

Confirm = Callable[[list[str]], None]
"""It is told in sentences what would be removed, and raises unless that is wanted."""


def remove_after_asking(home: Home, drop: Callable[[], list[str]], confirm: Confirm) -> None:
    # A trial that is rolled back says exactly what will go, and holds up no writer while a person thinks.
    with home.writing(keep=False):
        said = drop()
    confirm(said)
    with home.writing():
        drop()
