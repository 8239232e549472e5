"""A bot with a flag for each fault. With no flag it plays the first legal move of any game.

It needs only the standard library. Every fault is bounded in size and count, and every process ends by itself
within five minutes, so a guard that fails cannot harm the machine.

When it misbehaves (by default, on every turn):
  --at N             only on its process's turn N; 0 is hello
  --one-in N         only in matches whose seed N divides, which are the same in every run

Wrong replies:
  --no-flush         keeps the reply in its buffer
  --debug-text       prints a line of text before the reply
  --long-line        writes 10 MB with no newline
  --nested           writes 30,000 opening brackets
  --bad-byte         puts a byte that is not UTF-8 in the reply
  --illegal          plays a move that no game has
  --twice            sends the reply twice
  --say TEXT         sends TEXT as the reply, with $id and $move filled in

Odd but lawful replies:
  --crlf             adds a byte-order mark, blank lines, spaces and CRLF
  --pieces           writes the reply a few bytes at a time
  --note TEXT        adds a note

Its log:
  --log TEXT         writes a line
  --log-kb N         writes N KiB, and then the line "flood over"
  --log-bad-byte     writes a byte that is not UTF-8
  --echo             copies every line of its input, whatever --at says

Endings:
  --exit CODE        exits
  --signal N         sends itself a signal
  --close-output     closes standard output and lives on
  --quit             replies, and then exits
  --deaf             replies, and never reads again
  --linger           ignores SIGTERM, and stays when its input ends

Time:
  --slow-start MS    sleeps before it answers hello, whatever --at says
  --sleep MS         sleeps
  --compute MS       uses this much CPU time: in each of --threads N, or with --in-child in a child
  --tick N           first starts N threads that wake every 5 ms and do nothing
  --pass-on          never replies, and runs one new thread after another
  --ponder           starts a thread that computes for a minute, on turn or off. Each reply's note is the CPU
                     time that the process has used, in seconds. With --in-child, a child computes instead
  --wake-itself      computes for a minute, and has a timer send it SIGCONT whenever it is paused (Linux)
  --relay            computes for a minute in one short-lived child after another, and waits for none of them.
                     Each child writes a dot to the log

Resources:
  --children N       starts sleeping children that ignore SIGTERM, lose their parent and ask for a session
  --allocate MB      fills memory; with --in-child, half of it in each of two children
  --fill MB          writes to its scratch folder; with --unlinked, to files that it has deleted;
                     with --mapped, to deleted files that it has mapped and closed
  --share MB         fills shared memory, and keeps it out of its resident pages
  --open N           holds N pipes open
  --files N          makes empty files in its scratch folder
  --tag TEXT         does nothing, so that a test can find its processes by their command line
"""

import contextlib
import hashlib
import json
import os
import signal
import sys
import threading
import time
from types import SimpleNamespace

LIFE_SECONDS = 300
WAIT_SECONDS = 60
MB = 1024 * 1024

SWITCHES = """no-flush debug-text long-line nested bad-byte illegal twice crlf pieces log-bad-byte echo
    close-output quit deaf linger in-child ponder wake-itself pass-on relay unlinked mapped"""
TEXTS = ("say", "note", "log", "tag")
# Each number, with the most that it may be.
NUMBERS = {
    "at": 10**9,
    "one-in": 10**9,
    "log-kb": 32 * 1024,
    "exit": 255,
    "signal": 31,
    "slow-start": 60_000,
    "sleep": 60_000,
    "compute": 60_000,
    "threads": 8,
    "tick": 40,
    "children": 100,
    "allocate": 1024,
    "fill": 256,
    "share": 1024,
    "open": 400,
    "files": 20_000,
}

held = []


def read_flags():
    """argparse would take a third of each start, and the tests start this bot hundreds of times."""
    given, words = dict.fromkeys([*SWITCHES.split(), *NUMBERS, *TEXTS]), iter(sys.argv[1:])
    for word in words:
        name, equals, attached = word.removeprefix("--").partition("=")
        if name not in given:
            sys.exit(f"unknown flag {word}\n\n{__doc__}")
        if name in NUMBERS or name in TEXTS:
            value = attached if equals else next(words)
            given[name] = value if name in TEXTS else min(int(value), NUMBERS[name])
        else:
            given[name] = True
    return SimpleNamespace(**{name.replace("-", "_"): value for name, value in given.items()})


def write(descriptor, data):
    while data:
        data = data[os.write(descriptor, data[:65536]) :]


def fork(work):
    pid = os.fork()
    if pid == 0:
        try:
            signal.alarm(WAIT_SECONDS)
            work()
        finally:
            os._exit(0)
    return pid


def compute(seconds):
    # Hashing a block of this size releases the interpreter's lock, so threads really run side by side.
    block, end = bytes(16 * 1024), time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha256(block)


def tick():
    for _ in range(WAIT_SECONDS * 200):
        time.sleep(0.005 - time.monotonic() % 0.005)


def pass_on():
    end = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < end:
        thread = threading.Thread(target=time.sleep, args=[0.0001])
        thread.start()
        thread.join()


def detach():
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    fork(lambda: time.sleep(WAIT_SECONDS))


def allocate(megabytes):
    held.extend(b"x" * MB for _ in range(megabytes))


def share(megabytes):
    import mmap

    held.append(memory := mmap.mmap(-1, megabytes * MB))
    for _ in range(megabytes):
        memory.write(b"x" * MB)
        memory.madvise(mmap.MADV_DONTNEED)


def fill(path, flags):
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT)
    write(descriptor, bytes(MB))
    if flags.mapped:
        import ctypes

        # Python's own mmap would keep the file open.
        ctypes.CDLL(None).mmap(None, ctypes.c_size_t(MB), 1, 1, descriptor, ctypes.c_long(0))
    if not flags.unlinked:
        os.close(descriptor)
    if flags.unlinked or flags.mapped:
        os.unlink(path)


def keep_waking():
    import ctypes
    import struct

    library, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    library.timer_create(
        time.CLOCK_MONOTONIC, struct.pack("Pii48x", 0, signal.SIGCONT, 0), ctypes.byref(timer)
    )
    for _ in range(WAIT_SECONDS * 1000):
        library.timer_settime(timer, 0, struct.pack("4l", 0, 10**7, 0, 10**7), None)
        compute(0.001)


def relay():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(WAIT_SECONDS * 50):
        fork(lambda: (compute(0.01), write(2, b".")))
        # With SIGCHLD ignored, this returns an error once the child has gone, and collects nothing.
        with contextlib.suppress(ChildProcessError):
            os.wait()


def take_time(flags):
    if flags.sleep:
        time.sleep(flags.sleep / 1000)
    if flags.compute and flags.in_child:
        os.waitpid(fork(lambda: compute(flags.compute / 1000)), 0)
    elif flags.compute and flags.threads:
        threads = [
            threading.Thread(target=compute, args=[flags.compute / 1000]) for _ in range(flags.threads)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    elif flags.compute:
        compute(flags.compute / 1000)


def take_resources(flags):
    """It runs once in a process, which keeps the totals bounded."""
    if flags.wake_itself:
        signal.signal(signal.SIGCONT, lambda *_: None)
        threading.Thread(target=keep_waking, daemon=True).start()
    for _ in range(flags.tick or 0):
        threading.Thread(target=tick, daemon=True).start()
    if flags.pass_on:
        pass_on()
    if flags.relay:
        fork(relay)
    if flags.ponder and flags.in_child:
        fork(lambda: compute(WAIT_SECONDS))
    elif flags.ponder:
        threading.Thread(target=compute, args=[WAIT_SECONDS], daemon=True).start()
    for _ in range(flags.children or 0):
        os.waitpid(fork(detach), 0)
    if flags.allocate and flags.in_child:
        for _ in range(2):
            fork(lambda: (allocate(flags.allocate // 2), time.sleep(WAIT_SECONDS)))
    elif flags.allocate:
        allocate(flags.allocate)
    for number in range(flags.fill or 0):
        fill(os.path.join(os.environ["TMPDIR"], f"full-{number}"), flags)
    if flags.share:
        share(flags.share)
    for _ in range(flags.open or 0):
        os.pipe()
    for number in range(flags.files or 0):
        os.close(os.open(os.path.join(os.environ["TMPDIR"], f"empty-{number}"), os.O_CREAT))


def write_log(flags):
    if flags.log:
        write(2, os.fsencode(flags.log) + b"\n")
    if flags.log_kb:
        for _ in range(flags.log_kb):
            write(2, b"x" * 1023 + b"\n")
        write(2, b"flood over\n")
    if flags.log_bad_byte:
        write(2, b"caf\xe9\n")


def end(flags):
    if flags.exit is not None:
        os._exit(flags.exit)
    if flags.signal:
        os.kill(os.getpid(), flags.signal)
    if flags.close_output:
        os.close(1)
        time.sleep(WAIT_SECONDS)


def spoiled(flags, reply):
    """The bytes to send for a reply."""
    if flags.illegal:
        reply["move"] = "joker"
    if flags.note or flags.ponder:
        reply["note"] = flags.note or str(time.process_time())
    line = json.dumps(reply).encode()
    if flags.say is not None:
        line = os.fsencode(
            flags.say.replace("$id", str(reply.get("id"))).replace("$move", reply.get("move", ""))
        )
    if flags.bad_byte:
        line = line[:-1] + b', "mood": "caf\xe9"}'
    if flags.long_line:
        return b'{"note": "' + b"x" * 10_000_000
    if flags.nested:
        return b"[" * 30_000
    if flags.no_flush:
        return b""
    if flags.debug_text:
        line = b"thinking hard\n" + line
    line = b"\xef\xbb\xbf\r\n  " + line + b" \r\n\r\n" if flags.crlf else line + b"\n"
    return line * 2 if flags.twice else line


def misbehave(flags, reply):
    write_log(flags)
    if not held:
        held.append(None)
        take_resources(flags)
    take_time(flags)
    end(flags)
    data = spoiled(flags, reply)
    if flags.pieces:
        while len(data) > 9:
            write(1, data[:9])
            data = data[9:]
            time.sleep(0.001)
    write(1, data)
    if flags.quit:
        os._exit(0)
    if flags.deaf or flags.long_line or flags.nested:
        time.sleep(WAIT_SECONDS)
        os._exit(0)


def main():
    signal.alarm(LIFE_SECONDS)
    flags, seed = read_flags(), 0
    if flags.linger:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for line in sys.stdin.buffer:
        if flags.echo:
            write(2, line)
        message = json.loads(line)
        if message["type"] == "hello":
            time.sleep((flags.slow_start or 0) / 1000)
            reply = {"ready": True}
        elif message["type"] == "turn":
            reply = {"id": message["id"], "move": message["legal"][0]}
        else:
            seed = message.get("seed", seed)
            continue
        turn = message.get("id", 0)
        if (turn > 0 if flags.at is None else turn == flags.at) and seed % (flags.one_in or 1) == 0:
            misbehave(flags, reply)
        else:
            write(1, json.dumps(reply).encode() + b"\n")
    if flags.linger:
        time.sleep(WAIT_SECONDS)


if __name__ == "__main__":
    main()
