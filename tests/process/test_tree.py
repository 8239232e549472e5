import os
import subprocess

from arena.process import tree
from tests import needs


def test_a_process_that_ends_while_its_threads_are_listed_is_left_out(monkeypatch):
    needs.linux()
    listdir = os.listdir

    def list_too_late(folder):
        opened = os.open(folder, os.O_RDONLY)
        try:
            if folder == f"/proc/{child}/task":
                parent.communicate()
            return listdir(opened)
        finally:
            os.close(opened)

    # Both shells end when their input does.
    script = "sh -c 'echo $$; read line'; true"
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        assert list(tree.descendants(parent.pid)) == [(child, [f"/proc/{child}/task/{child}"])]
        monkeypatch.setattr(os, "listdir", list_too_late)
        assert list(tree.descendants(parent.pid)) == []
