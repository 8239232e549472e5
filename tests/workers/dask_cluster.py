"""A real Dask scheduler and worker processes on loopback, each with a folder of its own."""

import json
import os
import signal
import subprocess
import sys

from tests.cli_helper import eventually


class DaskCluster:
    def __init__(self, folder, shared_flags=()):
        self.folder = folder
        self.shared_flags = shared_flags
        self.workers = []
        file = folder / "scheduler.json"
        flags = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._start("scheduler", [*flags, "--scheduler-file", file], folder, {})
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in [*self.workers, self.scheduler]:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def add_worker(self, *flags, nanny="--no-nanny", python=sys.executable, **env):
        folder = self.folder / f"worker-{len(self.workers)}"
        folder.mkdir()
        flags = [*flags, "--host", "127.0.0.1", "--nthreads", "1", nanny, "--local-directory", folder]
        flags += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.workers.append(self._start("worker", [self.address, *flags], folder, env, python))
        return self.workers[-1]

    def wait_for_workers(self, count):
        eventually(lambda: (self.folder / "scheduler.log").read_text().count("Register worker") >= count)

    def _start(self, role, flags, folder, env, python=sys.executable):
        with (folder / f"{role}.log").open("w") as log:
            command = [python, "-m", "dask", role, *map(str, [*flags, *self.shared_flags])]
            return subprocess.Popen(
                command, cwd=folder, env=os.environ | env, stdout=log, stderr=log, process_group=0
            )
