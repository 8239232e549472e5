"""The one place where a bot's output becomes lines."""

import re

from arena.protocol.wire import LINE_LIMIT

_FILLER = re.compile(rb"\A(?:\s+|\xef\xbb\xbf)+")
# Text that cannot become a reply may grow to this many bytes before its line ends, so that the error can
# quote the whole line.
_PATIENCE = 1024


class BadLine(Exception):
    """Output that no further bytes can turn into a reply."""


class LineReader:
    """Splits output into lines. It holds at most one line and one chunk.

    Blank lines, leading spaces and byte-order marks are skipped.
    """

    def __init__(self) -> None:
        self.pending = b""
        """The unread output. It never starts with filler, so a line end in it means that a line is ready."""

    def feed(self, chunk: bytes) -> None:
        self.pending = _FILLER.sub(b"", self.pending + chunk, count=1)

    def next_line(self) -> bytes | None:
        """Return the next line that is not blank, or None if it is not complete yet."""
        line, end, rest = self.pending.partition(b"\n")
        if len(line.removesuffix(b"\r")) > LINE_LIMIT:
            raise BadLine(f"the line is longer than {LINE_LIMIT // 1024} KiB")
        if end:
            self.pending = _FILLER.sub(b"", rest, count=1)
            return line
        if len(line) > _PATIENCE and not line.startswith(b"{"):
            raise BadLine("the line is not a JSON object")
        return None
