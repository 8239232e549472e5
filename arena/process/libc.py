"""The Linux calls that Python's `os` lacks."""

import ctypes
import os

SET_PARENT_DEATH_SIGNAL = 1
SET_SECCOMP = 22
SET_SECURE_BITS = 28
SET_CHILD_SUBREAPER = 36
SET_NO_NEW_PRIVILEGES = 38
CHANGE_AMBIENT_CAPABILITIES = 47

_library = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_library, function)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def prctl(option: int, value: int, argument: int | bytes | None = None) -> None:
    call("prctl", option, value, argument, 0, 0)
