"""The first process of the virtual machine. It runs the tests beside bystanders, and switches off."""

import ctypes
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

USERS = {"root": 0, "plain": 1000}
# Once the ids have wrapped, the kernel uses only those from 300 on.
HIGHEST_PID = 500
ENVIRONMENT = {"PATH": "/usr/bin", "LANG": "C.UTF-8", "ARENA_TEST_IN_VM": "1", "ARENA_TEST_NO_SKIPS": "1"}


def set_up():
    os.environ.update(ENVIRONMENT)
    for kind, place in [("proc", "/proc"), ("sysfs", "/sys"), ("cgroup2", "/sys/fs/cgroup")]:
        subprocess.run(["mount", "-t", kind, kind, place], check=True)
    if not os.path.ismount("/dev"):
        subprocess.run(["mount", "-t", "devtmpfs", "devtmpfs", "/dev"], check=True)
    os.symlink("/proc/self/fd/2", "/dev/stderr")
    os.chmod("/tmp", 0o1777)
    Path("/etc/passwd").write_text("".join(f"{name}:x:{n}:{n}::/tmp:/bin/sh\n" for name, n in USERS.items()))
    with socket.socket() as any_socket:
        # This is `ip link set lo up`.
        fcntl.ioctl(any_socket, 0x8914, struct.pack("16sH22x", b"lo", 1))
    subprocess.run(["cc", "-O1", "-o", "/usr/bin/bystanders", "tests/vm/bystanders.c"], check=True)
    # Root compiles the modules here, since neither a plain user nor a bot may write bytecode.
    subprocess.run([*pytest_command([]), "--collect-only"], stdout=subprocess.DEVNULL)
    Path("/proc/sys/kernel/pid_max").write_text(str(HIGHEST_PID))


def pytest_command(arguments):
    files = ["tests/process", "tests/build", "tests/match"]
    options = ["-p", "no:cacheprovider", "--tb=short", "--color=no", "--durations=5"]
    return [sys.executable, "-m", "pytest", *options, *(arguments or files), "-m", "vm or plain_user"]


def wait_for(process):
    """The first process inherits every orphan, and must reap them so that their ids come free."""
    while (ended := os.wait())[0] != process.pid:
        pass
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    return process.returncode


def passes_as(name, arguments):
    print(f"\n{os.uname().machine}, Linux {os.uname().release}, as the {name} user", flush=True)
    user = {"user": USERS[name], "group": USERS[name], "start_new_session": True}
    bystanders = subprocess.Popen(["bystanders"], stdin=subprocess.PIPE, **user)
    code = wait_for(subprocess.Popen(pytest_command(arguments), stdin=subprocess.DEVNULL, **user))
    bystanders.stdin.close()
    return (code, bystanders.wait()) == (0, 0)


def main():
    assert os.getpid() == 1, "This changes the machine and switches it off. Run `make test-vm`."
    try:
        os.chdir("/checkout")
        settings = json.loads(Path("settings.json").read_text())
        set_up()
        results = [passes_as(name, settings["arguments"]) for name in settings["users"]]
        print(settings["passed"] if all(results) else "the guest's tests FAILED", flush=True)
    except Exception:
        sys.excepthook(*sys.exc_info())
    # This is reboot(RB_POWER_OFF).
    ctypes.CDLL(None).reboot(0x4321FEDC)


if __name__ == "__main__":
    main()
