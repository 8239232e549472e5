"""The system calls that a sandbox refuses, as a classic BPF program.

The libseccomp bindings need a C library that pip cannot install, so the few instructions are written here.
"""

import errno
import os
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# By machine: the audit architecture, and its column in NUMBERS.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

# fmt: off
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217), "bind": (49, 200), "bpf": (321, 280), "chmod": (90, None), "chown": (92, None),
    "clone": (56, 220), "clone3": (435, 435), "connect": (42, 203), "fallocate": (285, 47),
    "fanotify_init": (300, 262), "fchmod": (91, 52), "fchmodat": (268, 53), "fchown": (93, 55),
    "fchownat": (260, 54), "fcntl": (72, 25), "fremovexattr": (199, 16), "fsetxattr": (190, 7),
    "futimesat": (261, None), "inotify_add_watch": (254, 27), "io_uring_setup": (425, 425), "ioctl": (16, 29),
    "ioprio_set": (251, 30), "keyctl": (250, 219), "kill": (62, 129), "lchown": (94, None),
    "lremovexattr": (198, 15), "lsetxattr": (189, 6), "memfd_create": (319, 279), "memfd_secret": (447, 447),
    "mq_open": (240, 180), "mq_unlink": (241, 181), "msgctl": (71, 187), "msgget": (68, 186),
    "msgrcv": (70, 188), "msgsnd": (69, 189), "open": (2, None), "openat": (257, 56), "openat2": (437, 437),
    "perf_event_open": (298, 241), "pidfd_send_signal": (424, 424), "prctl": (157, 167),
    "prlimit64": (302, 261), "ptrace": (101, 117), "removexattr": (197, 14), "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240), "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274), "sched_setparam": (142, 118), "sched_setscheduler": (144, 119),
    "semctl": (66, 191), "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192),
    "setns": (308, 268), "setpgid": (109, 154), "setpriority": (141, 140), "setsid": (112, 157),
    "setxattr": (188, 5), "shmat": (30, 196), "shmctl": (31, 195), "shmget": (29, 194), "socket": (41, 198),
    "socketpair": (53, 199), "syslog": (103, 116), "tgkill": (234, 131), "tkill": (200, 130),
    "truncate": (76, 45), "unshare": (272, 97), "userfaultfd": (323, 282), "utime": (132, None),
    "utimensat": (280, 88), "utimes": (235, None), "open_by_handle_at": (304, 265), "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
}
# fmt: on

# Calls from this number on are newer than these lists, and C libraries fall back when they are missing.
_FIRST_UNKNOWN = 451

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000

PRETEND = 0
"""The error number that makes a call do nothing and succeed, so that the program keeps running."""


class Rule(NamedTuple):
    """Refuse these calls: always, or by the value of one argument."""

    calls: str
    error: int = errno.EPERM
    argument: int = 0
    mask: int = 0xFFFFFFFF
    when: tuple[int, ...] = ()
    unless: tuple[int, ...] = ()


EVERY_SANDBOX = (
    # The program's processes stay in one group, on their worker's core, at their worker's priority.
    Rule("setsid setpgid", PRETEND),
    Rule("sched_setaffinity sched_setattr sched_setparam sched_setscheduler setpriority ioprio_set", PRETEND),
    # These hold memory or disk space where no limit sees it.
    Rule("memfd_create memfd_secret shmget shmat shmctl mq_open mq_unlink"),
    Rule("msgget msgsnd msgrcv msgctl semget semop semtimedop semctl"),
    Rule("fallocate", errno.EOPNOTSUPP),
    Rule("prctl", PRETEND, when=(4,)),  # PR_SET_DUMPABLE would hide its open files from the keeper
    # No bot needs these calls. Each is a way out of the sandbox, or exposes much of the kernel.
    Rule("add_key request_key keyctl bpf perf_event_open userfaultfd io_uring_setup ptrace syslog"),
    Rule("unshare setns open_by_handle_at"),
    Rule("clone", mask=0x10000000, when=(0x10000000,)),  # CLONE_NEWUSER
    Rule("clone3", errno.ENOSYS),
)

# Landlock does not guard a file's mode, owner, times or attributes.
NO_METADATA = (
    Rule("chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat", PRETEND),
    Rule("setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", errno.EOPNOTSUPP),
)

# Unix, IPv4, IPv6 and netlink. Other families, such as vsock, cross network namespaces.
PLAIN_SOCKETS = Rule("socket", errno.EAFNOSUPPORT, unless=(1, 2, 10, 16))


def assemble(rules: Sequence[Rule]) -> bytes:
    """Return the filter for this machine. Raises OSError if its call numbers are not known here."""
    machine = os.uname().machine
    if machine not in MACHINES:
        raise OSError(f"the system call filter knows {' and '.join(MACHINES)}, not {machine}")
    architecture, column = MACHINES[machine]
    program = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 1, 0, architecture),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, 0),
        (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN),
        (_RETURN, 0, 0, _ERRNO | errno.ENOSYS),
    ]
    for rule in rules:
        body = list(_body(rule))
        for call in rule.calls.split():
            number = NUMBERS[call][column]
            if number is not None:
                program += [(_IF_EQUAL, 0, len(body), number), *body]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)


def _body(rule: Rule) -> Iterator[tuple[int, int, int, int]]:
    """Yield the instructions that refuse the call, or reload its number and go on to the next rule."""
    refuse = (_RETURN, 0, 0, _ERRNO | rule.error)
    values = rule.when or rule.unless
    if not values:
        yield refuse
        return
    yield (_LOAD, 0, 0, 16 + 8 * rule.argument)
    yield (_AND, 0, 0, rule.mask)
    for index, value in enumerate(values):
        later = len(values) - 1 - index
        if rule.when:
            yield (_IF_EQUAL, later, 0 if later else 1, value)
        else:
            yield (_IF_EQUAL, later + 1, 0, value)
    yield refuse
    yield (_LOAD, 0, 0, 0)
