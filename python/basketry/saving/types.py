"""The names under which saved tables record their column types. They are part of the formats."""

import json
from typing import Any

import polars as pl

from basketry.errors import InputError

FORMAT = "basketry-table"
VERSION = 1

_SIMPLE: dict[str, pl.DataType] = {
    kind.__name__.lower(): kind()
    for kind in (
        *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.Int128),
        *(pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64, pl.UInt128),
        *(pl.Float32, pl.Float64, pl.Boolean, pl.String, pl.Categorical),
        *(pl.Date, pl.Time, pl.Binary, pl.Null),
    )
}


def type_name(dtype: Any) -> str:
    """The name of a column type.

    Examples:
        >>> type_name(pl.List(pl.Int32)), type_name(pl.Datetime("ms", "UTC"))
        ('list<int32>', 'datetime<ms,UTC>')
    """
    match dtype:
        case pl.List():
            return f"list<{type_name(dtype.inner)}>"
        case pl.Struct():
            fields = {field.name: type_name(field.dtype) for field in dtype.fields}
            return f"struct<{json.dumps(fields, ensure_ascii=False)}>"
        case pl.Enum():
            return f"enum<{json.dumps(dtype.categories.to_list(), ensure_ascii=False)}>"
        case pl.Datetime():
            return f"datetime<{','.join(filter(None, (dtype.time_unit, dtype.time_zone)))}>"
        case pl.Duration():
            return f"duration<{dtype.time_unit}>"
        case pl.Decimal():
            return f"decimal<{dtype.precision},{dtype.scale}>"
    name: str = dtype.base_type().__name__.lower()
    if name not in _SIMPLE:
        raise InputError(f"Cannot save a column of {dtype} as text. Cast it, or save as .parquet.")
    return name


def named_type(name: str) -> pl.DataType:
    """The column type with this name."""
    kind, _, inner = name.removesuffix(">").partition("<")
    parts: list[Any] = inner.split(",")
    match kind:
        case "list":
            return pl.List(named_type(inner))
        case "struct":
            return pl.Struct({key: named_type(it) for key, it in dict(json.loads(inner)).items()})
        case "enum":
            return pl.Enum(json.loads(inner))
        case "datetime":
            return pl.Datetime(*parts)
        case "duration":
            return pl.Duration(*parts)
        case "decimal":
            return pl.Decimal(*map(int, parts))
    if name not in _SIMPLE:
        raise InputError(f"the column type {name!r} is unknown. A later basketry may know it.")
    return _SIMPLE[name]


def check_version(kind: object, version: object, latest: int = VERSION) -> None:
    """Refuse a file that another program, or a later version of this one, wrote."""
    if kind != FORMAT:
        raise InputError("it is not a table saved by `write`. For a file of baskets, use `read`.")
    if str(version) not in map(str, range(1, latest + 1)):
        raise InputError(f"it has format version {version}, not {latest}. Upgrade basketry.")
