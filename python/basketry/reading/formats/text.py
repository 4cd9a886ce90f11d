"""Bytes as text, in pieces of whole lines."""

import io
import unicodedata
from collections.abc import Iterator
from typing import IO

import polars as pl

from basketry.errors import InputError

MAX_LINE = 2**26
NO_BREAK_SPACE = "\xa0"
_PIECE = 2**23


class Text:
    """A text file, with `\\n` for every line end, plain spaces, and composed accents."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        try:
            # Bad bytes become surrogates, so that `_checked` can tell on which line they are.
            self._file = _Borrowing(stream, encoding, errors="surrogateescape")
        except LookupError:
            raise InputError(f'there is no encoding {encoding!r}. Try encoding="cp1252".') from None
        self._encoding = encoding
        # How many lines have been read.
        self.lines = 0
        self.first = self._read(_PIECE).removeprefix("\ufeff")
        if self.first.startswith("ï»¿"):
            raise InputError(f"the file says that it is UTF-8. Leave out encoding={encoding!r}.")

    def pieces(self) -> Iterator[tuple[int, str]]:
        """The text from its start, each piece with the number of its first line."""
        line, text = 1, self.first
        while text:
            yield line, text
            line, text = self.lines + 1, self._read(_PIECE)

    def more_lines(self) -> Iterator[str]:
        """The lines after the last piece. Those that are taken will be in no other."""
        return iter(lambda: self._read(0), "")

    def _read(self, size: int) -> str:
        try:
            text = self._file.read(size)
            rest = self._file.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise self._misread(f"the text is not valid {self._encoding}", "utf-8") from error
        if len(text) - text.rfind("\n") - 1 + len(rest.rstrip("\n")) > MAX_LINE:
            line = self.lines + text.count("\n") + 1
            raise InputError(f"line {line:,} is past the limit of {MAX_LINE:,} characters.")
        text = self._checked(text + rest)
        self.lines += text.count("\n")
        return unicodedata.normalize("NFC", text).replace(NO_BREAK_SPACE, " ")

    def _checked(self, text: str) -> str:
        def line(at: int) -> str:
            return f"line {self.lines + text.count(chr(10), 0, at) + 1:,}"

        if (at := text.find("\0")) >= 0:
            raise self._misread(f"{line(at)} holds a NUL byte, which text does not", "utf-16")
        try:
            text.isascii() or text.encode()
        except UnicodeEncodeError as error:
            byte = f"byte 0x{ord(text[error.start]) & 0xFF:02X}"
            problem = f"{line(error.start)}: {byte} is not valid {self._encoding}"
            is_likely = self._encoding.lower() in ("cp1252", "windows-1252")
            raise self._misread(problem, "utf-8" if is_likely else "cp1252") from None
        return text

    def _misread(self, problem: str, likely: str) -> InputError:
        return InputError(f'{problem}. Name the encoding of the file, such as encoding="{likely}".')


class _Borrowing(io.TextIOWrapper):
    def close(self) -> None:
        """The stream is its owner's to close."""


def lines_of(text: str, first_line: int) -> pl.DataFrame:
    """Each `line` number with its `text`."""
    lines = pl.Series("text", [text.removesuffix("\n")]).str.split("\n").explode()
    return (
        lines.to_frame().with_row_index("line").with_columns(pl.col("line").cast(int) + first_line)
    )
