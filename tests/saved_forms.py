"""The ways in which editors save one text."""

import codecs


def _crlf(text):
    return text.replace("\n", "\r\n")


FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "two byte-order marks": lambda text: f"\ufeff{text}".encode("utf-8-sig"),
    "CRLF": lambda text: _crlf(text).encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + _crlf(text).encode("utf-16-le"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-le"),
    "code page 1252": lambda text: _crlf(text).encode("cp1252"),
    "Ctrl-Z at the end": lambda text: _crlf(text).encode() + b"\x1a",
}
