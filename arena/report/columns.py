"""Anyone's text in columns, for a terminal or as Markdown."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from arena.text import one_line


def table(
    rows: Sequence[Sequence[object]],
    headers: Sequence[str],
    *,
    right: Sequence[str] = (),
    markdown: bool = False,
) -> str:
    """Rows of anyone's text in columns. Those named in `right` are aligned right."""
    escape = as_markdown if markdown else one_line
    text = tabulate(
        [[escape(str(cell)) for cell in row] for row in rows],
        [escape(header) for header in headers],
        tablefmt="pipe" if markdown else "plain",
        colalign=["right" if header in right else "left" for header in headers] if rows else None,
        disable_numparse=True,
    )
    return "\n".join(line.rstrip() for line in text.split("\n"))


def as_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$@]|(?<!\w)_|_(?!\w)|(?<=\w):(?=//)", r"\\\g<0>", one_line(text))
