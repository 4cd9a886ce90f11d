"""Bytes as text, in pieces of whole lines."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import IO, Any

import polars as pl

from basketry import _core
from basketry.errors import InputError
from basketry.reading.tables import HEAD_BYTES, HEAD_ROWS

MAX_LINE = 2**24
# How SPMF and ARFF start a line that holds no data.
REMARKS = ("@", "#", "%")
_PIECE = 2**23
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_ENCODINGS = (
    'Name its encoding=. Usual ones are "cp1252" in western Europe and the Americas, "cp1251" for '
    'Cyrillic, "cp1254" for Turkish, "gb18030" for Chinese and "shift_jis" for Japanese.'
)


class Text:
    """A text file. Its `sample` is enough of its first lines to tell how they are laid out."""

    # Whether it is only the start of a file.
    is_cut = False

    def __init__(self, stream: io.BufferedReader, encoding: str, skip_rows: int = 0) -> None:
        start = stream.peek()
        if marked := next((it for it in _MARKED if start.startswith("\ufeff".encode(it))), None):
            stream.read(len("\ufeff".encode(encoding := marked)))
        self._encoding, self._skip_rows, self._line = encoding, skip_rows, 1
        try:
            as_is = codecs.lookup(encoding).name == "utf-8" and b"\n" in start
            # Bad bytes become surrogates, so that their line can be told.
            self._file: IO[Any] = (
                stream if as_is else _Borrowing(stream, encoding, "surrogateescape")
            )
        except LookupError:
            raise InputError(f"there is no encoding {encoding!r}. {_ENCODINGS}") from None
        # An array of JSON is not read by lines, so they may be of any length.
        self.is_array = bool(
            re.match(
                r"""\ufeff?\s*\[\s*(\[\s*["\d\]]|\{\s*["}])""",
                start[:999].decode(encoding, "ignore"),
            )
        )
        self._first = self._read()
        self.sample = self.decoded(1, _first_lines(self._first[1], skip_rows, self.is_array))

    def first_rows(self) -> "Text":
        text = Text(io.BufferedReader(io.BytesIO(self.sample.encode())), "utf-8", self._skip_rows)
        text.is_cut = self.is_array or self.sample.count("\n") < self._first[2] - 1
        return text

    def blocks(self, after: int = 0) -> Iterator[tuple[int, bytes, int]]:
        """The lines past the first `after`, as unchecked UTF-8 in at least one piece. Each comes
        between the number of its first line and its number of lines."""
        line, block, count = self._first
        while block:
            if (skipped := min(after + 1 - line, count)) > 0:
                block = block.split(b"\n", skipped)[-1] if skipped < count else b""
                line, count = line + skipped, count - skipped
            yield line, block, count
            line, block, count = self._read()

    def pieces(self, after: int = 0) -> Iterator[tuple[int, str]]:
        return ((line, self.decoded(line, block)) for line, block, _ in self.blocks(after))

    def decoded(self, line: int, block: bytes) -> str:
        """Text with `\\n` for every line end, plain spaces, and composed accents."""
        try:
            text = block.decode()
        except UnicodeDecodeError as error:
            raise self._invalid(
                line + block.count(b"\n", 0, error.start), block[error.start]
            ) from None
        text = text.replace("\r\n", "\n") if "\r" in text else text
        return unicodedata.normalize("NFC", text).replace("\xa0", " ")

    def _read(self) -> tuple[int, bytes, int]:
        line = self._line
        try:
            block = _whole_lines(self._file)
            block = block.encode() if isinstance(block, str) else block
        except UnicodeEncodeError as error:
            raise self._invalid(
                line + block.count("\n", 0, error.start), ord(block[error.start]) & 255
            ) from None
        except UnicodeError:
            raise InputError(f"the text is not valid {self._encoding}. {_ENCODINGS}") from None
        if (at := block.find(0)) >= 0:
            raise InputError(
                f"line {line + block.count(10, 0, at):,} holds a NUL byte, which text does not. If "
                "it "
                'is UTF-16, pass encoding="utf-16-le".'
            )
        count, lone_returns = _core.encode.line_ends(block)
        if lone_returns:
            block, count = re.sub(rb"\r\n?", b"\n", block), count + lone_returns
        last = block.rfind(b"\n", 0, -1) + 1
        if len(block) - last >= MAX_LINE and not self.is_array:
            raise InputError(
                f"line {line + block.count(10, 0, last):,} is past the limit of {MAX_LINE:,} bytes."
            )
        # These bytes start the loose accents and the no-break space.
        if (0xCC in block or (0xC2 in block and b"\xc2\xa0" in block)) and not self.is_array:
            block = self.decoded(line, block).encode()
        self._line += count
        return line, block, count + (not block.endswith(b"\n"))

    def _invalid(self, line: int, byte: int) -> InputError:
        return InputError(
            f"line {line:,}: byte 0x{byte:02X} is not valid {self._encoding}. {_ENCODINGS}"
        )


class _Borrowing(io.TextIOWrapper):
    def close(self) -> None:
        """The stream is its owner's to close."""


def _whole_lines(file: IO[Any]) -> Any:
    """A piece of the file, up to the end of a line or to the limit."""
    if not (isinstance(getattr(file, "raw", None), io.FileIO) and file.seekable()):
        return file.read(_PIECE) + file.readline(MAX_LINE)
    # Finding the end first saves a copy.
    start = file.seek(_PIECE, io.SEEK_CUR) - _PIECE
    size = _PIECE + len(file.readline(MAX_LINE))
    file.seek(start)
    return file.read(size)


def _first_lines(block: bytes, skip_rows: int, is_array: bool) -> bytes:
    """Lines of data up to a number or a size, and a few more if a quote is open there."""
    end = rows = size = quotes = spare = 0
    for number, line in enumerate(io.BytesIO(block)):
        end, quotes = end + len(line), quotes + line.count(b'"')
        if number >= skip_rows and line.strip(b" ,;\t\r\n") and chr(line[0]) not in REMARKS:
            rows, size = rows + 1, size + len(line)
        spare += rows > HEAD_ROWS or (size > HEAD_BYTES and rows >= 20) or number > 250_000
        if spare > 100 * (quotes % 2):
            break
    return block[:end].decode(errors="ignore").encode() if is_array else block[:end]


def lines_of(text: str, first_line: int) -> pl.DataFrame:
    """Each `line` number with its `text`."""
    lines = (
        pl.Series("text", [text.removesuffix("\n")] if text else [], pl.String)
        .str.split("\n")
        .explode()
    )
    return pl.DataFrame(
        {"line": pl.int_range(first_line, first_line + len(lines), eager=True), "text": lines}
    )
