"""The cells of an .xlsx, .xls or .ods file, as text."""

import io
import zipfile

from arena.base.errors import BadInput
from arena.base.text import one_line

_UNPACKED_LIMIT_MB = 100


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read_sheets(data: bytes) -> list[list[list[str]]]:
    """Return each visible sheet's rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if size > _UNPACKED_LIMIT_MB * 1024 * 1024:
                raise BadInput(
                    f"it unpacks to over {_UNPACKED_LIMIT_MB} MB. Keep only the sheet with the list."
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise BadInput(
            f"it cannot be read as a workbook ({one_line(str(error)[:100])}). "
            "Save the class list as .xlsx, .ods or CSV, without a password."
        ) from None
    return [[[*map(_text, row)] for row in rows] for rows in sheets]


def _text(cell: object) -> str:
    # A spreadsheet keeps 15 digits, so a longer id is already rounded, and is shown as such.
    return f"{cell:.15G}" if isinstance(cell, float) else str(cell)
