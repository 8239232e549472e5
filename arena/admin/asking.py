"""Asking before a removal, with exactly what it would remove."""

from collections.abc import Callable

from arena.store.home import Home

Confirm = Callable[[list[str]], None]
"""A function that gets sentences about what would be removed, and raises unless the user agrees."""


def remove_after_asking(home: Home, drop: Callable[[], list[str]], confirm: Confirm) -> None:
    # A rolled-back trial shows exactly what will be removed, and blocks no writer while the user decides.
    with home.writing(keep=False):
        said = drop()
    confirm(said)
    with home.writing():
        drop()
