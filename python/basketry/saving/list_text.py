"""Lists as people write them, `jam, tea`, and back without loss."""

import re
from typing import Any, TypeAlias

import polars as pl

from basketry.saving.text_values import from_text, to_text

_Texts: TypeAlias = "list[_Texts] | str | None"

_NULL = "null"
_BARE = r'[^,{}"\s](?:[^,{}]*[^,{}\s])?'
_IS_BARE = re.compile(_BARE)
_PART = re.compile(rf'"(?:[^"]|"")*"|{_BARE}|[^,\s]')


def lists_to_text(column: pl.Series) -> pl.Series:
    """A column of lists as text. Inner lists are in braces, and a value that could be misread is
    in quotes, as in CSV.

    Examples:
        >>> lists_to_text(pl.Series([[["jam", "tea, green"], ["egg"]]])).item()
        '{jam, "tea, green"}, {egg}'
    """
    texts = column.to_frame().select(_each_value(to_text, pl.first(), column.dtype)).to_series()
    cells = [None if values is None else _joined(values) for values in texts.to_list()]
    return pl.Series(column.name, cells, pl.String)


def lists_from_text(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    """The reverse of `lists_to_text`."""
    cells = [None if text is None else _split(text) for text in column]
    try:
        texts = pl.Series(column.name, cells, _of_text(dtype)).to_frame()
    except TypeError as error:
        raise ValueError(f"the braces in {column.name!r} do not suit its type") from error
    return texts.select(_each_value(from_text, pl.first(), dtype)).to_series()


def _each_value(convert: Any, cell: pl.Expr, dtype: Any) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return cell.list.eval(_each_value(convert, pl.element(), dtype.inner))
    converted: pl.Expr = convert(cell, dtype)
    return converted


def _of_text(dtype: Any) -> pl.DataType:
    return pl.List(_of_text(dtype.inner)) if isinstance(dtype, pl.List) else pl.String()


def _joined(values: list[_Texts]) -> str:
    return ", ".join(map(_written, values))


def _written(value: _Texts) -> str:
    if value is None:
        return _NULL
    if isinstance(value, list):
        return f"{{{_joined(value)}}}"
    if value != _NULL and _IS_BARE.fullmatch(value):
        return value
    return '"' + value.replace('"', '""') + '"'


def _split(text: str) -> list[_Texts]:
    unfinished: list[list[_Texts]] = [[]]
    for part in _PART.findall(text):
        if part == "{":
            unfinished.append([])
        elif part == "}" and len(unfinished) > 1:
            inner = unfinished.pop()
            unfinished[-1].append(inner)
        elif part in ("}", '"'):
            raise ValueError(f"{text!r} has a lone {part}")
        elif part.startswith('"'):
            unfinished[-1].append(part[1:-1].replace('""', '"'))
        else:
            unfinished[-1].append(None if part == _NULL else part)
    if len(unfinished) > 1:
        raise ValueError(f"{text!r} has a lone {{")
    return unfinished[0]
