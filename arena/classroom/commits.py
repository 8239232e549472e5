"""When a clone's last commit was made."""

import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

from arena.base.errors import SetupError, is_machines_fault
from arena.base.timestamps import real_time
from arena.process import folders
from arena.process.batch import run_to_end
from arena.process.job import Job, Sandbox

_PARTS = ("HEAD", "packed-refs", "refs", "objects", "shallow")
_MEMORY_MB = 512
_SECONDS = 20


def last_commit_time(clone: Path, sandbox: Sandbox) -> datetime | None:
    """Return the time of the commit that is checked out, or None if that cannot be read."""
    git = shutil.which("git")
    if git is None:
        raise SetupError("git is not installed, so the clones' times cannot be read. Install it.")
    if not folders.is_folder(clone / ".git"):
        return None
    # A stranger's configuration can make git run a program. So git sees a copy that has none, in the sandbox.
    with folders.temporary_folder() as folder:
        try:
            _copy_history(clone / ".git", Path(folder))
        except OSError as error:
            if is_machines_fault(error):
                raise
            return None
        git = os.path.realpath(git)
        command = [git, "--git-dir=.", "cat-file", "commit", "HEAD"]
        job = Job(command, folder, {"GIT_CONFIG_NOSYSTEM": "1"}, [git], _MEMORY_MB)
        finished = run_to_end(job, sandbox, seconds=_SECONDS)
    found = re.search(r"^committer .* (\d{1,11}) [-+]\d+$", finished.output, re.MULTILINE)
    return real_time(datetime.fromtimestamp(int(found[1]), UTC)) if found else None


def _copy_history(source: Path, target: Path) -> None:
    """Copy the plain files that hold a repository's commits, so that any user may read them."""
    target.chmod(0o755)
    waiting = [source / part for part in _PARTS]
    while waiting:
        path = waiting.pop()
        copy = target / path.relative_to(source)
        if folders.is_folder(path):
            copy.mkdir()
            copy.chmod(0o755)
            # `info` can point git at other repositories.
            waiting += [entry for entry in path.iterdir() if entry.name != "info"]
        elif path.is_file() and not path.is_symlink():
            shutil.copyfile(path, copy)
            copy.chmod(0o644)
    # An archive may have left out the folder, if it was empty.
    (target / "refs").mkdir(exist_ok=True)
