"""What a test needs of the machine. Each function gives the thing, or skips the test by its name."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from arena.process.job import Sandbox
from arena.process.languages import TOOLCHAINS
from arena.process.sandbox import probe
from arena.process.toolchains import Toolchain, find_toolchain, is_installed
from tests.cli_helper import ROOT


def toolchain(language: str) -> Toolchain:
    """`language` is a key of TOOLCHAINS, such as "cpp" or "javascript"."""
    if not is_installed(language):
        pytest.skip(f"needs the {language} toolchain ({TOOLCHAINS[language].way_to_install})")
    return find_toolchain(language)


def sandbox(kind: str) -> Sandbox:
    found = probe(kind)
    if not isinstance(found, Sandbox):
        pytest.skip(f"needs the sandbox {kind}: {found}")
    return found


def program(*names: str) -> str:
    """The path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"needs the program {names[0]}")


def chromium() -> str:
    return program("chromium", "chromium-browser", "google-chrome")


def linux() -> None:
    if sys.platform != "linux":
        pytest.skip("needs Linux")


def root() -> None:
    if os.geteuid() != 0:
        pytest.skip("needs root")


@contextmanager
def small_disk(folder, size="1m"):
    """A file system of its own in a new folder."""
    root()
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def kaggle() -> str:
    """A python3 that has kaggle-environments. `make test-edges` installs one."""
    path = ROOT / ".venv" / "kaggle" / "bin" / "python3"
    if not path.exists():
        pytest.skip("needs kaggle-environments: make .venv/kaggle/installed")
    return str(path)


def other_python() -> str:
    if not (path := os.environ.get("ARENA_TEST_OTHER_PYTHON")):
        pytest.skip("needs ARENA_TEST_OTHER_PYTHON: another minor version of Python, with the same Dask")
    return path
