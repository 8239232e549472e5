"""The `landlock` sandbox: Landlock for files and signals, and seccomp for what Landlock leaves open."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterator

from arena.process import libc, seccomp, unprivileged
from arena.process.job import Job
from arena.process.seccomp import Rule
from arena.process.system import DEVICES, system_paths

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_FOLDER
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_SOCKETS_AND_SIGNALS = 3

_MACHINE = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu")


def abi_version() -> int:
    """Return the kernel's Landlock version. Raises OSError if the kernel has no Landlock."""
    return libc.call("syscall", _CREATE_RULESET, None, 0, 1)


def preloading(job: Job, shared: str) -> dict[str, str]:
    """Return the variables that load the job's library, and that tell it where shared memory goes."""
    if not job.preload:
        return {}
    # LD_PRELOAD cannot name a path with a space, which a home's may have.
    link = os.path.join(shared, ".preload.so")
    os.symlink(job.preload, link)
    return {"LD_PRELOAD": link, "ARENA_SHARED_MEMORY": shared, "ASAN_OPTIONS": "verify_asan_link_order=0"}


def confine(job: Job, writable: list[str], abi: int, user: int | None) -> None:
    """Confine this process and all that it starts, with the features of Landlock's version `abi`."""
    libc.prctl(libc.SET_NO_NEW_PRIVILEGES, 1)
    _restrict_files(job, writable, abi)
    if user is None:
        unprivileged.keep_capabilities(0)
    else:
        unprivileged.become(user)
    code = seccomp.assemble(list(_rules(job, abi)))
    buffer = ctypes.create_string_buffer(code, len(code))
    libc.prctl(libc.SET_SECCOMP, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(buffer)))


def _restrict_files(job: Job, writable: list[str], abi: int) -> None:
    right_count = {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)
    everything = (1 << right_count) - 1
    handled = struct.pack("=QQQ", everything, 0, _SCOPE_SOCKETS_AND_SIGNALS if abi >= 6 else 0)
    ruleset = libc.call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    grants = dict.fromkeys([*system_paths(network=job.network), *_MACHINE, *job.readable, job.preload], _READ)
    grants |= dict.fromkeys(DEVICES, _FOR_FILES)
    grants |= {job.folder: everything if job.is_build else _READ}
    grants |= dict.fromkeys(writable, everything)
    for path, access in grants.items():
        if os.path.exists(path):
            place = os.open(path, os.O_PATH)
            access &= everything if os.path.isdir(path) else everything & _FOR_FILES
            libc.call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", access, place), 0)
            os.close(place)
    libc.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _rules(job: Job, abi: int) -> Iterator[Rule]:
    yield from seccomp.EVERY_SANDBOX
    yield from seccomp.NO_METADATA
    if job.network:
        yield Rule("socket", errno.EACCES, unless=(2, 10))
    else:
        yield Rule("socket connect bind", errno.EACCES)
        # A deleted file that is on its way through a socket takes disk space where the keeper cannot see it.
        yield Rule("sendmsg sendmmsg")
    # Runtimes talk to their children over stream pairs. A datagram pair could send to any named socket.
    yield Rule("socketpair", argument=1, mask=0xF, unless=(1, 5))
    yield Rule("inotify_add_watch fanotify_init")
    yield Rule("prlimit64", unless=(0,))
    yield Rule("ioctl", argument=1, when=(0x40086602, 0x401C5820))  # these set a file's flags
    if abi < 3:
        yield Rule("truncate")
    yield Rule("openat2", errno.ENOSYS)
    for call, flags in (("open", 1), ("openat", 2)):
        # Landlock does not restrict access mode 3, which opens a device only for ioctls.
        yield Rule(call, argument=flags, mask=3, when=(3,))
        if abi < 3:
            yield Rule(call, argument=flags, mask=os.O_TRUNC | 3, when=(os.O_TRUNC,))
    if abi < 6:
        yield Rule("kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", unless=(0, os.getpid()))
        yield Rule("tkill pidfd_send_signal")
        # These calls set a file's owner process, and the kernel then sends SIGIO to that process.
        yield Rule("fcntl", argument=1, when=(8, 15))
        yield Rule("ioctl", argument=1, when=(0x8901, 0x8902))
