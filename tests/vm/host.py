"""Runs the tests that could harm a machine inside a throwaway one: Debian's kernel, emulated by QEMU.

The guest has no network and shares no folder. Its disk is made afresh from Debian's packages and this
checkout. Arguments after the options go to pytest in the guest.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
SUITE, PYTHON = "trixie", "3.13"
PACKAGES = """base-files bash bubblewrap coreutils dash gcc git grep libc-bin libc6-dev make mount perl
    python3 sed util-linux"""
LIBRARIES = "click hypothesis msgspec numpy pathspec psutil pydantic pytest pytest-timeout tabulate wcwidth"
# By Debian's name for the processor: the wheels' name for it, QEMU's machine, and the console.
MACHINES = {
    "amd64": ("x86_64", ["-machine", "q35", "-cpu", "Nehalem"], "ttyS0"),
    "arm64": ("aarch64", ["-machine", "virt", "-cpu", "cortex-a72"], "ttyAMA0"),
}
PASSED = "the guest's tests passed"
LONGEST_SECONDS = 2 * 3600


def extract(packages, arch, folder):
    """Unpack Debian's packages. None of their scripts runs, so this works for any processor."""
    options = ["--quiet", "--variant=extract", f"--architectures={arch}", "--skip=check/qemu"]
    options += [] if os.geteuid() == 0 else ["--mode=chrootless"]
    subprocess.run(["mmdebstrap", *options, f"--include={','.join(packages)}", SUITE, folder], check=True)


def prepare_system(arch, cache):
    """Make the guest's files and find its kernel. They are kept until the lock file or this one changes."""
    stamp = (ROOT / "requirements.lock").read_text() + Path(__file__).read_text()
    system = cache / "system"
    if not (cache / "stamp").exists() or (cache / "stamp").read_text() != stamp:
        shutil.rmtree(cache, ignore_errors=True)
        cache.mkdir(parents=True)
        extract([*PACKAGES.split(), f"linux-image-cloud-{arch}"], arch, system)
        shutil.rmtree(system / "usr/lib/modules")
        (system / "usr/bin/cc").symlink_to("gcc")
        platforms = [f"--platform=manylinux_2_{minor}_{MACHINES[arch][0]}" for minor in (17, 28)]
        platforms.append(f"--platform=manylinux2014_{MACHINES[arch][0]}")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
        pip += [f"--python-version={PYTHON}", *platforms, f"--constraint={ROOT / 'requirements.lock'}"]
        target = system / f"usr/local/lib/python{PYTHON}/dist-packages"
        subprocess.run([*pip, f"--target={target}", *LIBRARIES.split()], check=True)
        (cache / "stamp").write_text(stamp)
    return system, next(system.glob("boot/vmlinuz-*"))


def make_disk(system, disk, settings):
    checkout = system / "checkout"
    shutil.rmtree(checkout, ignore_errors=True)
    for part in ("arena", "benchmarks", "bots", "protocol", "tests"):
        shutil.copytree(ROOT / part, checkout / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", checkout)
    (checkout / "settings.json").write_text(json.dumps(settings))
    subprocess.run(["chmod", "-R", "a+rX", system], check=True)
    mkfs = shutil.which("mkfs.ext4", path=f"{os.environ['PATH']}:/usr/sbin") or "mkfs.ext4"
    subprocess.run([mkfs, "-q", "-d", system, disk, "6G"], check=True, stdout=subprocess.DEVNULL)


def boot(arch, kernel, disk):
    """Print the guest's console, and return whether its tests passed."""
    processor, machine, console = MACHINES[arch]
    boot_options = f"console={console} root=/dev/nvme0n1 rootwait rw quiet panic=-1 mitigations=off"
    command = ["timeout", str(LONGEST_SECONDS), f"qemu-system-{processor}", *machine]
    command += ["-accel", "tcg,thread=multi", "-smp", "2", "-m", "3G", "-no-reboot", "-nic", "none"]
    command += ["-display", "none", "-monitor", "none", "-serial", "stdio", "-kernel", kernel]
    command += ["-drive", f"file={disk},format=raw,if=none,id=disk,cache=unsafe"]
    command += ["-device", "nvme,drive=disk,serial=arena"]
    command += ["-append", f"{boot_options} init=/usr/bin/python3 -- /checkout/tests/vm/guest.py"]
    has_passed = False
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as guest:
        for line in guest.stdout:
            text = line.decode(errors="replace").rstrip()
            print(text, flush=True)
            has_passed |= text == PASSED
    return has_passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=MACHINES, default="amd64")
    parser.add_argument("--user", choices=["root", "plain"], help="run the tests only as this user")
    given, for_pytest = parser.parse_known_args()
    system, kernel = prepare_system(given.arch, ROOT / ".venv" / f"vm-{given.arch}")
    users = [given.user] if given.user else ["root", "plain"]
    with tempfile.TemporaryDirectory() as folder:
        disk = Path(folder, "disk")
        make_disk(system, disk, {"users": users, "arguments": for_pytest, "passed": PASSED})
        sys.exit(0 if boot(given.arch, kernel, disk) else 1)


if __name__ == "__main__":
    main()
