"""What can go wrong. Every message says where, what, and what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class ArenaError(Exception):
    """A problem that the user can fix. The command line prints it with no traceback."""

    exit_code = 2


class BadInput(ArenaError, ValueError):
    """A file, flag, name or move is wrong."""


class StoreError(ArenaError):
    """The home folder cannot be read or written."""


class SetupError(ArenaError):
    """This machine, or a cluster, lacks something. It is never a bot's fault."""


class MissingToolchain(SetupError):
    """A bot's language is not installed."""

    def __init__(self, message: str, lack: str = "") -> None:
        super().__init__(message)
        self.lack = lack
        """What is missing, and what is there."""


class GameFailed(ArenaError):
    """A game's own code raised an error, hung, or no longer gives the matches that it gave."""


class RefereeFailed(GameFailed):
    """A game's referee crashed, hung or broke its protocol in a match."""


class CheckFailed(ArenaError):
    """A bot or an audit was examined and did not pass."""

    exit_code = 1


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, if there is one, in front of the message of any bad input found inside the block."""
    try:
        yield
    except BadInput as error:
        error.args = (f"{place}: {error}" if place else str(error),)
        raise error from None


def is_disk_full(error: BaseException) -> bool:
    """Return whether a write met the end of the disk, of a quota or of `ulimit -f`: no input's fault."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_machines_fault(error: BaseException) -> bool:
    """Return whether reading or copying a file failed for a cause that another file would have met too."""
    lacks = (errno.EROFS, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
    return is_disk_full(error) or (isinstance(error, OSError) and error.errno in lacks)
