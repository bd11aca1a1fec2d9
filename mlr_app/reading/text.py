"""Bytes to UTF-8 text."""

import codecs
import re
from collections.abc import Iterator

from mlr_app.errors import InputError

SAVE_AS_TABLE = "Save the table as CSV or as an Excel workbook."
BLOCK_BYTES = 1 << 16
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "a compressed archive",
    rb"PAR1\x15": "a Parquet file",
    rb"\s*<(?i:!doctype|html|table|\?xml|svg)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "JSON",
    rb"\{\\rtf": "a rich-text document",
}


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8, and the encoding that it was in."""
    for signature, what in NOT_TABLES.items():
        if re.match(signature, data[:200], re.DOTALL):
            raise InputError(f"The file is {what}, not a table. {SAVE_AS_TABLE}")
    if not encoding and data.isascii() and b"\0" not in data:
        return data.removesuffix(b"\x1a"), "utf-8"
    encoding = encoding or _detect(data)
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            for block in _non_ascii_blocks(data):
                block.decode()
        else:
            data = data.decode(encoding).encode()
    except UnicodeError:
        raise InputError(
            f"Part of the file is not {encoding} text. "
            "Choose another encoding, or save the file as CSV in UTF-8."
        ) from None
    # Old programs pad text with NUL and end it with Ctrl-Z.
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").removesuffix(b"\x1a"), encoding


def _detect(data: bytes) -> str:
    sample = data[:BLOCK_BYTES]
    # UTF-16 and UTF-32 are full of NULs, and cannot be cut into lines before they are decoded.
    if sample.count(0) < len(sample) / 20:
        # Lines of plain digits would drown the few bytes that tell encodings apart.
        sample = b""
        for block in _non_ascii_blocks(data):
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
            if len(sample) > BLOCK_BYTES:
                break
    if not sample:
        return "utf-8"
    import chardet

    # What spreadsheets save today. A short header is too little to rule out the DOS code pages.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True, compat_names=False)
    encoding = found["encoding"]
    if encoding is None:
        raise InputError(f"The file holds binary data, not a table. {SAVE_AS_TABLE}")
    return encoding


def _non_ascii_blocks(data: bytes) -> Iterator[bytes]:
    start = len(data) if data.isascii() else 0
    while start < len(data):
        end = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
        if not (block := data[start:end]).isascii():
            yield block
        start = end
