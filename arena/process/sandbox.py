"""Choosing a sandbox. A kind counts as working only after a probe has failed to get out of it."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.base.bundled import PACKAGE
from arena.base.errors import BadInput, SetupError
from arena.base.text import quoted, suggestion
from arena.process import tree
from arena.process.batch import run_to_end
from arena.process.job import Job, Sandbox
from arena.process.toolchains import own_python
from arena.process.trusted import run_trusted

KINDS = ("bubblewrap", "landlock", "none")

NO_SECRECY = "Without a sandbox, a bot can read and change your files, use the network and see others' cards."

_APPARMOR_LIMIT = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
_APPARMOR = (
    "As on Ubuntu from 24.04 on, AppArmor lets only programs with a profile use user namespaces. "
    "Give bwrap one: as root, install apparmor-profiles, link "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d, and reload apparmor"
)

_PROBE = """
import _socket, os, sys
secret, listener, port, parent, package = sys.argv[1:]
if not os.access(f"{package}/games/__init__.py", os.R_OK):
    sys.exit(f"a program inside it cannot read {package}. Make that folder readable for all users")
# Under bubblewrap, processes 1 and 2 are the sandbox's own.
attempts = {
    "read a private file": lambda: open(secret),
    "write outside its scratch folder": lambda: open(secret + ".new", "w"),
    "write to its own folder": lambda: open("new", "w"),
    "reach the network": lambda: _socket.socket().connect(("127.0.0.1", int(port))),
    "reach a Unix socket": lambda: _socket.socket(_socket.AF_UNIX).connect(listener),
    "signal another process": lambda: os.kill(int(parent), 0) if int(parent) > 2 else open(""),
    "inspect another process": lambda: open(f"/proc/{parent}/cmdline") if int(parent) > 2 else open(""),
}
for name, attempt in attempts.items():
    try:
        attempt()
    except OSError:
        continue
    sys.exit(f"a program inside it can {name}")
open(os.path.join(os.environ["TMPDIR"], "new"), "w").close()
"""


def choose_sandbox(wanted: str = "auto", *, strangers: bool = False) -> Sandbox:
    """Return the sandbox of the kind that is named, or for `auto` the first kind that works.

    With `strangers`, `auto` never falls back to `none`.
    """
    if wanted == "auto":
        for kind in KINDS[:-1]:
            found = probe(kind)
            if isinstance(found, Sandbox):
                return found
        if strangers:
            raise SetupError(
                "no sandbox works on this machine, and this would run other people's code. "
                "`arena doctor` says why. To run it unprotected all the same, add --sandbox none."
            )
        return Sandbox("none")
    if wanted not in KINDS:
        raise BadInput(f"unknown sandbox {quoted(wanted)}. {suggestion(wanted, ['auto', *KINDS])}")
    found = probe(wanted)
    if not isinstance(found, Sandbox):
        raise SetupError(f"the sandbox {wanted} does not work here: {found}. Try --sandbox auto.")
    return found


@cache
def probe(kind: str) -> Sandbox | str:
    """Return the sandbox of this kind if it works here, or else a text that says why not."""
    if kind == "none":
        return Sandbox(kind)
    if sys.platform != "linux":
        return "it needs Linux"
    if kind == "bubblewrap":
        setting = shutil.which("bwrap")
        if setting is None:
            return "the program bwrap is not installed (Debian and Ubuntu: apt install bubblewrap)"
    else:
        from arena.process.landlock import abi_version

        try:
            setting = str(abi_version())
        except OSError as error:
            return f"this kernel offers no Landlock ({error.strerror}); it needs Linux 5.13 or later"
    sandbox = Sandbox(kind, setting, has_tmpfs=kind == "bubblewrap" and _can_size_a_tmpfs(setting))
    problem = find_leak(sandbox)
    if kind == "bubblewrap" and problem.startswith("bwrap:") and tree.read(_APPARMOR_LIMIT).strip() == b"1":
        return f"{problem}. {_APPARMOR}"
    return problem or sandbox


def _can_size_a_tmpfs(bwrap: str) -> bool:
    """Return whether bwrap can set the size of a tmpfs.

    Not every bwrap has the option, and a bwrap that is set-user-id refuses it.
    """
    with suppress(OSError, subprocess.SubprocessError):
        is_setuid = os.stat(bwrap).st_mode & stat.S_ISUID
        return not is_setuid and b"--size" in run_trusted([bwrap, "--help"], seconds=60, env={}).stdout
    return False


def find_leak(sandbox: Sandbox) -> str:
    """Return what a program in this sandbox can do but should not, why none starts, or "" if all is well."""
    python = own_python()
    with (
        tempfile.TemporaryDirectory() as name,
        socket.socket() as network,
        socket.socket(socket.AF_UNIX) as local,
    ):
        secret, folder = Path(name, "secret"), Path(name, "bot")
        secret.touch()
        folder.mkdir()
        # As root the program has another user id, and the modes must not be what keeps it out.
        for path in (secret, folder):
            path.chmod(0o777)
        listener = f"{name}/s"
        # Where the arena itself cannot listen (no loopback, a long path), there is nothing to reach.
        for server, address in ((network, ("127.0.0.1", 0)), (local, listener)):
            try:
                server.bind(address)
                server.listen()
            except OSError:
                continue
        arguments = [str(secret), listener, str(network.getsockname()[1]), str(os.getpid()), str(PACKAGE)]
        argv = [python.programs["python"], "-I", "-S", "-c", _PROBE, *arguments]
        job = Job(argv, str(folder), dict(python.env), [*python.readable, str(PACKAGE)], memory_mb=256)
        ending, output, _ = run_to_end(job, sandbox, seconds=60)
    if ending.status == 0:
        return ""
    lines = output.strip().splitlines()
    return lines[-1].rstrip(".") if lines else "a program does not start in it"
