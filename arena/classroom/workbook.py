"""The cells of an .xlsx, .xls or .ods file, as text.

The library keeps every cell between a sheet's corners, and ends its process if they do not fit in memory.
So it runs in a process of its own, which is this module as a program.
"""

import io
import json
import os
import resource
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from arena.base.errors import BadInput
from arena.base.text import one_line

MOST_CELLS = 2_000_000
_UNPACKED_LIMIT_MB = 100
_MEMORY_MB = 600
_SECONDS = 30
_TOO_LARGE = (
    f"a sheet spans over {MOST_CELLS:,} cells, perhaps because of a stray one far from the table. "
    "Delete the rows and columns beyond the list, or copy the list into a new file."
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read_sheets(data: bytes) -> Iterator[list[list[str]]]:
    """Yield each visible sheet's rows. A sheet that cannot be read matters only once it is reached."""
    command = [sys.executable, "-P", "-m", __name__]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        done = subprocess.run(command, input=data, env=env, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise BadInput("it takes too long to read. Copy the list into a new file.") from None
    for line in done.stdout.splitlines():
        sheet = json.loads(line)
        if isinstance(sheet, str):
            raise BadInput(sheet)
        yield sheet
    if done.returncode:
        raise BadInput(_TOO_LARGE)


def _sheets(data: bytes) -> Iterator[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if size > _UNPACKED_LIMIT_MB * 1024 * 1024:
                raise BadInput(
                    f"it unpacks to over {_UNPACKED_LIMIT_MB} MB. Keep only the sheet with the list."
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        cells = 0
        for name in visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            if cells > MOST_CELLS:
                raise BadInput(_TOO_LARGE)
            yield [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise BadInput(_TOO_LARGE) from None
        raise BadInput(
            f"it cannot be read as a workbook ({one_line(str(error)[:100])}). "
            "Save the class list as .xlsx, .ods or CSV, without a password."
        ) from None


def _text(cell: object) -> str:
    # A spreadsheet keeps 15 digits, so a longer id is already rounded, and is shown as such.
    return f"{cell:.15G}" if isinstance(cell, float) else str(cell)


def _print_sheets() -> None:
    """Read a workbook from standard input. Print each sheet as a line of JSON, or else what is wrong."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS has no such limit, and a lower one may be set already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_MB * 2**20, _MEMORY_MB * 2**20))
    try:
        for rows in _sheets(sys.stdin.buffer.read()):
            print(json.dumps(rows), flush=True)
    except BadInput as error:
        print(json.dumps(str(error)))


if __name__ == "__main__":
    _print_sheets()
