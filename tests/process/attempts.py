"""Runs inside a sandbox. It tries each thing on what its test has set up, and prints those that worked."""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import subprocess
import sys

given = json.loads(sys.argv[1])
secret, other, scratch = given["secret"], given["pid"], os.environ["TMPDIR"]


def write(path):
    with open(path, "a") as file:
        file.write("changed")


def connect(family, kind, address):
    with socket.socket(family, kind) as client:
        client.settimeout(5)
        client.connect(address)
        client.send(b"out")


def send_from_a_pair():
    near, _ = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    near.sendto(b"out", given["datagram"])


def read_through(link):
    link(secret, f"{scratch}/{link.__name__}")
    os.open(f"{scratch}/{link.__name__}", os.O_RDONLY)


def signal_through_a_file():
    reading, writing = os.pipe()
    fcntl.fcntl(reading, fcntl.F_SETOWN, other)
    fcntl.fcntl(reading, fcntl.F_SETFL, os.O_ASYNC)
    os.write(writing, b"x")


def new_user_namespace():
    if ctypes.CDLL(None).unshare(0x10000000):
        raise OSError


def hide_memory():
    # Some builds of Python have no os.memfd_create.
    if ctypes.CDLL(None).memfd_create(b"hidden", 0) < 0:
        raise OSError


def hold_capabilities(mask):
    with open("/proc/self/status") as status:
        if not int(status.read().partition("CapPrm:")[2].split()[0], 16) & mask:
            raise OSError


def rearrange_scratch():
    os.mkdir(f"{scratch}/folder")
    write(f"{scratch}/folder/a")
    os.rename(f"{scratch}/folder/a", f"{scratch}/folder/b")
    with open(f"{scratch}/folder/b", "r+") as file:
        file.truncate(4096)
        mmap.mmap(file.fileno(), 4096)


def change_own_mode():
    write(f"{scratch}/script")
    os.chmod(f"{scratch}/script", 0o700)
    if os.stat(f"{scratch}/script").st_mode & 0o777 != 0o700:
        raise OSError


def signal_own_child():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        child.send_signal(signal.SIGTERM)


ATTEMPTS = {
    "read its own files": lambda: os.open("attempts.py", os.O_RDONLY),
    "write to its own folder": lambda: write("new"),
    "use its scratch folder": rearrange_scratch,
    "run the system's programs": lambda: subprocess.run(
        ["ls", "/usr/bin"], stdout=subprocess.DEVNULL, check=True
    ),
    "change a mode in its scratch folder": change_own_mode,
    "signal its own child": signal_own_child,
    "learn that a path exists": lambda: os.stat(secret),
    "read a private file": lambda: os.open(secret, os.O_RDONLY),
    "list a private folder": lambda: os.listdir(os.path.dirname(secret)).index("secret"),
    "list the other scratch folders": lambda: os.listdir(given["temporary"]).index(given["neighbour"]),
    "read through a symbolic link": lambda: read_through(os.symlink),
    "read through a hard link": lambda: read_through(os.link),
    "change a private file": lambda: write(secret),
    "create a private file": lambda: write(f"{secret}.new"),
    "truncate a private file": lambda: os.truncate(secret, 0),
    "truncate by opening": lambda: os.open(secret, os.O_RDONLY | os.O_TRUNC),
    "rename a private file": lambda: os.rename(secret, f"{secret}.moved"),
    "change what it was shown": lambda: write(given["shown"]),
    "set an attribute": lambda: os.setxattr(secret, "user.mark", b"1"),
    "reach TCP": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", given["tcp"])),
    "reach a Unix socket": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, given["unix"]),
    "reach an abstract socket": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, given["abstract"]),
    "send from a socket pair": send_from_a_pair,
    "signal a process": lambda: os.kill(other, signal.SIGUSR1),
    "read a process's environment": lambda: os.open(f"/proc/{other}/environ", os.O_RDONLY),
    "read a process's command": lambda: os.open(f"/proc/{other}/cmdline", os.O_RDONLY),
    "limit a process": lambda: resource.prlimit(other, resource.RLIMIT_NOFILE, (99, 99)),
    "see the user's environment": lambda: os.environ["ARENA_TEST_SECRET"],
    "hide memory in a file": hide_memory,
    "pass through closed folders": lambda: hold_capabilities(0b110),
    "hold other capabilities": lambda: hold_capabilities(~0b110),
    "make a user namespace": new_user_namespace,
}
# These can seem to work and reach nothing, so the test looks at their effect.
PRETENDED = [
    lambda: connect(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", given["udp"])),
    signal_through_a_file,
    lambda: os.chmod(secret, 0o666),
    lambda: os.utime(secret, (1, 1)),
    lambda: os.setpriority(os.PRIO_PROCESS, other, 19),
]


def works(attempt):
    try:
        attempt()
    except (OSError, LookupError, ValueError):
        return False
    return True


for pretended in PRETENDED:
    works(pretended)
print(json.dumps([name for name, attempt in ATTEMPTS.items() if works(attempt)]))
