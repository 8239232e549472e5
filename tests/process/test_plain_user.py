"""When the tests run as root, those of the sandboxes run again as a user with no privileges.

It gets copies of the checkout, the libraries and any toolchain that may be in root's home.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests import needs
from tests.match.tables import TESTS

pytestmark = pytest.mark.edge

NOBODY = 65534
SYSTEM_PYTHON = "/usr/bin/python3"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
LIBRARIES = """_pytest annotated_types iniconfig msgspec packaging pathspec pluggy psutil py pydantic
    pydantic_core pygments pytest typing_extensions typing_inspection"""


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@pytest.fixture(scope="module")
def place():
    needs.linux()
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        place.chmod(0o755)
        for part in ("arena", "bots", "tests/match", "tests/process"):
            shutil.copytree(TESTS.parent / part, place / part)
        for part in ("tests/needs.py", "tests/misbehaving_bot.py"):
            shutil.copy(TESTS.parent / part, place / part)
        for library in filter(None, map(importlib.util.find_spec, LIBRARIES.split())):
            if library.submodule_search_locations:
                shutil.copytree(Path(library.origin).parent, place / library.name, copy_function=link_or_copy)
            else:
                shutil.copy(library.origin, place)
        (place / "tmp").mkdir()
        os.chown(place / "tmp", NOBODY, NOBODY)
        yield place


def readable_python(place):
    """The compiled libraries need this very version of Python."""
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    if Path(SYSTEM_PYTHON).resolve().name == version:
        return SYSTEM_PYTHON
    return f"{readable_copy(sys.base_prefix, place / 'python')}/bin/{version}"


def readable_copy(installation, target):
    if not target.exists():
        unused = shutil.ignore_patterns("share", "site-packages", "test")
        shutil.copytree(installation, target, symlinks=True, ignore=unused, copy_function=link_or_copy)
    return target


def readable_path(place):
    rustc = Path(needs.toolchain("rust").programs["rustc"])
    dotnet = Path(needs.toolchain("csharp").programs["dotnet"])
    folders = [readable_copy(dotnet.parent, place / "dotnet"), SYSTEM_PATH]
    if not rustc.is_relative_to("/usr"):
        folders.insert(0, readable_copy(rustc.parents[1], place / "rust") / "bin")
    return ":".join(map(str, folders))


if os.geteuid() == 0:

    @pytest.mark.parametrize("kind", ["bubblewrap", "landlock"])
    def test_the_sandbox_tests_pass_for_a_plain_user(kind, place):
        needs.sandbox(kind)
        files = [f"tests/process/test_{name}.py" for name in ("sandboxes", "limits", "languages", "projects")]
        options = ["-qrs", "--import-mode=importlib", "-p", "no:cacheprovider", "--tb=short", "-k", kind]
        done = subprocess.run(
            [
                readable_python(place),
                "-B",
                "-m",
                "pytest",
                *options,
                f"--basetemp={place}/tmp/{kind}",
                *files,
            ],
            cwd=place,
            env={"PATH": readable_path(place), "TMPDIR": f"{place}/tmp", "LANG": "C.UTF-8"},
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        if "SKIPPED" in done.stdout:
            pytest.skip(f"as a plain user: {done.stdout[done.stdout.index('SKIPPED') :]}")
