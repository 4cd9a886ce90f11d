"""The libraries behind the file formats: getting them, and putting their errors in our words."""

import csv
import gzip
import importlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from basketry.errors import InputError

_DAMAGE = (
    ValueError,
    EOFError,
    csv.Error,
    gzip.BadGzipFile,
    zlib.error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


def excel_module(name: str) -> Any:
    """Import a library of the `excel` extra, or say how to get it."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ImportError(f"Excel files need {name}: pip install 'basketry[excel]'") from error


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Report what is wrong with the file being read as an `InputError` that names it."""
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error.args[0]}",)
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        if not isinstance(error, _DAMAGE) and "excel" not in type(error).__module__:
            raise
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".")
        if isinstance(error, pl.exceptions.SchemaError):
            problem = reason.partition(", hint:")[0]
            raise InputError(
                f"{name}: the columns must be alike throughout ({problem})."
            ) from error
        raise InputError(
            f"{name}: the file is damaged, or not in the format that its name says ({reason})."
        ) from error
