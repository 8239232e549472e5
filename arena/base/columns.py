"""Anyone's text in columns, for a terminal, as Markdown or for a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Literal

from tabulate import tabulate

from arena.base.text import one_line


def table(
    rows: Sequence[Sequence[object]],
    headers: Sequence[str],
    *,
    right: Sequence[str] = (),
    markdown: bool = False,
) -> str:
    """Return rows of anyone's text in columns. Those named in `right` are aligned right."""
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


def as_csv(
    rows: Sequence[Sequence[object]],
    headers: Sequence[str],
    separator: str = ",",
    *,
    quotes_all: bool = False,
) -> str:
    quoting: Literal[0, 1] = csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", quoting=quoting)
    for row in [headers, *rows]:
        writer.writerow([_cell(value, separator) for value in row])
    text = out.getvalue().rstrip("\n")
    # Without a byte-order mark, Excel reads UTF-8 in the local code page.
    return text if text.isascii() else f"\ufeff{text}"


def _cell(value: object, separator: str) -> object:
    if isinstance(value, tuple):
        return json.dumps(value)
    if isinstance(value, str) and value != "-":
        # A leading apostrophe keeps a formula text. A spreadsheet may begin a cell at another separator.
        risky = ";" if separator == "," else "[;,]"
        return re.sub(rf'(^|{risky})(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])', r"\1'", one_line(value))
    return value
