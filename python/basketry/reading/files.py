"""From a name to the bytes of a table: folders, patterns, gzip and zip."""

import glob
import gzip
import io
import os
import re
import zipfile
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from basketry.errors import InputError, Suggestion
from basketry.reading.infer import names
from basketry.reading.infer.suggestions import Undecided

# The most bytes of a Parquet file, workbook or archive that is itself compressed.
MAX_PACKED = 2**28
ZIP = b"PK\x03\x04"
_BESIDE_TABLES = (".md", ".pdf", ".doc", ".docx", ".png", ".jpg", ".names")


def name_of(path: Any) -> str:
    if isinstance(path, str | os.PathLike):
        return os.fsdecode(path)
    if isinstance(path, list | tuple):
        return name_of(path[0]) if len(path) == 1 else f"{len(path):,} files"
    if not hasattr(path, "readinto"):
        raise TypeError(
            f"read takes a path or a file opened in binary mode, not {type(path).__name__}. "
            "For data in memory, call Baskets(data)."
        )
    return str(getattr(path, "name", "<stream>"))


def root_of(path: str | os.PathLike[str]) -> Path:
    """What a name spells out, before any pattern. One that exists is never taken for a pattern."""
    file = Path(path).expanduser()
    return (
        file
        if file.exists()
        else Path(*takewhile(lambda part: not re.search(r"[*?[]", part), file.parts))
    )


def files_named(path: str | os.PathLike[str]) -> list[Path]:
    """The files that a name stands for."""
    file, root = Path(path).expanduser(), root_of(path)
    found = (
        file.rglob("*.parquet")
        if file.is_dir()
        else ()
        if file == root
        else map(Path, glob.glob(str(file), recursive=True))
    )
    return sorted(it for it in found if it.is_file() and not _is_hidden(it.relative_to(root))) or [
        file
    ]


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "_")) and "=" not in part for part in path.parts)


class Unpacked:
    """The `stream` of a file, or of the table in its gzip or zip, with the `ending` of its name."""

    def __init__(self, file: Any, name: str, member: str | None, stack: ExitStack) -> None:
        self._stack, self._is_packed = stack, False
        self._open(file)
        self.ending = Path(name.lower().removesuffix(".gz")).suffix
        if self.stream.peek().startswith(ZIP):
            whole = (
                self.stream
                if self.stream.seekable() and not self._is_packed
                else io.BytesIO(self.whole())
            )
            archive = stack.enter_context(zipfile.ZipFile(whole))
            members = archive.namelist()
            whole.seek(0)
            if {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}.intersection(members):
                self._open(whole)
                return
            member, self._is_packed = _chosen(members, member), True
            try:
                self._open(stack.enter_context(archive.open(member)))
            except RuntimeError as error:
                raise InputError(
                    f"the archive cannot be opened ({error}). Unpack it first."
                ) from None
            self.ending = Path(member.lower().removesuffix(".gz")).suffix

    def _open(self, file: Any) -> None:
        self.stream = self._buffered(file)
        if self.stream.peek().startswith(b"\x1f\x8b"):
            self.stream, self._is_packed = (
                self._buffered(self._stack.enter_context(gzip.GzipFile(fileobj=self.stream))),
                True,
            )

    def _buffered(self, file: Any) -> io.BufferedReader:
        """A stream that can be peeked at, and that leaves `file` open."""
        stream = io.BufferedReader(file, 2**16)
        self._stack.callback(stream.detach)
        return stream

    def whole(self) -> bytes:
        content = io.BytesIO()
        while content.write(self.stream.read(2**23)):
            if self._is_packed and content.tell() > MAX_PACKED:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_PACKED:,} bytes. Unpack it first."
                )
        return content.getvalue()


def _chosen(members: list[str], member: str | None) -> str:
    files = [it for it in members if not it.endswith("/")]
    if member is not None and member not in files:
        raise InputError(f"the archive has no file {member!r}, only {names.listed(files)}.")
    tables = [
        it
        for it in files
        if not (
            re.search(r"(?i)(^|/)(\.|__macosx|readme|licen[cs]e)", it)
            or it.lower().endswith(_BESIDE_TABLES)
        )
    ]
    if member is not None or len(tables) == 1:
        return member or tables[0]
    if not tables:
        raise InputError("the archive holds no table.")
    ways = [Suggestion({"member": it}, "reads that one") for it in tables[:20]]
    raise Undecided(f"The archive holds several files: {names.listed(tables)}.", ways)
