"""The filter's numbers, against the kernel's headers."""

import re
from glob import glob
from pathlib import Path

import pytest

from arena.process import seccomp
from tests import needs

HEADERS = {"x86_64": "/usr/include/**/asm/unistd_64.h", "aarch64": "/usr/include/asm-generic/unistd.h"}


@pytest.mark.parametrize("machine", seccomp.MACHINES)
def test_each_call_has_the_number_that_the_kernel_gives_it(machine):
    needs.linux()
    paths = [path for path in glob(HEADERS[machine], recursive=True) if "aarch64" not in path]
    if not paths:
        pytest.skip(f"needs the kernel's headers for {machine} (Debian: linux-libc-dev)")
    defined = re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", Path(paths[0]).read_text())
    numbers = {name: int(number) for name, number in defined if int(number) < 1024}
    column = seccomp.MACHINES[machine][1]
    ours = {name: row[column] for name, row in seccomp.NUMBERS.items()}
    assert ours == {name: numbers.get(name) for name in ours}
