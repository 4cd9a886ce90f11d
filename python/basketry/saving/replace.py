"""Replaces a file all at once."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Errors of writing, which come without the name of the file.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft to write to. It takes the place of `path` only if the block ends well."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".basketry-{os.urandom(6).hex()}.part")
    try:
        if target.is_fifo() or target.is_char_device():
            # A pipe or a device must stay one, and has no old content to keep.
            yield target
            return
        draft.touch(exist_ok=False)
        if target.exists():
            # A folder or a read-only file fails here, before the work.
            target.open("r+b").close()
            shutil.copymode(target, draft)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno in _NO_ROOM or str(error.filename) == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()
