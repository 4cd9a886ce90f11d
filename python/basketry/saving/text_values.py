"""Values of any column type as text, and back, without loss."""

from typing import Any

import polars as pl


def to_text(cell: pl.Expr, dtype: Any) -> pl.Expr:
    """Lists and structs as JSON, and other values as they are usually written."""
    if dtype.is_nested():
        return pl.when(cell.is_not_null()).then(to_json(cell, dtype))
    match dtype.base_type():
        case pl.Datetime | pl.Time:
            return cell.dt.to_string(_time_format(dtype))
        case pl.Duration:
            return cell.to_physical().cast(pl.String)
        case pl.Binary:
            return cell.bin.encode("hex")
    return cell.cast(pl.String)


def from_text(text: pl.Expr, dtype: Any) -> pl.Expr:
    """The reverse of `to_text`."""
    if dtype.is_nested():
        return from_parsed(text.str.json_decode(parsed_type(dtype)), dtype)
    match dtype.base_type():
        case pl.Boolean:
            truths = {"true": True, "false": False}
            return text.str.to_lowercase().replace_strict(truths, return_dtype=pl.Boolean)
        case pl.Date:
            return text.str.to_date("%Y-%m-%d")
        case pl.Datetime | pl.Time:
            return text.str.strptime(dtype, _time_format(dtype))
        case pl.Duration:
            return text.cast(pl.Int64).cast(dtype)
        case pl.Binary:
            return text.str.decode("hex")
    return text.cast(dtype)


def _time_format(dtype: Any) -> str:
    if dtype == pl.Time:
        return "%H:%M:%S%.f"
    return "%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if dtype.time_zone else "")


def to_json(cell: pl.Expr, dtype: Any) -> pl.Expr:
    """A value as JSON. What JSON has no word for, such as infinity or a date, becomes a string."""
    if parsed_type(dtype) == dtype:
        wrapped = pl.struct(cell.alias("v")).struct.json_encode()
        return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
    if isinstance(dtype, pl.List):
        inner = cell.list.eval(to_json(pl.element(), dtype.inner)).list.join(",")
        text = pl.concat_str(pl.lit("["), inner, pl.lit("]"))
    elif isinstance(dtype, pl.Struct):
        text = json_object({it.name: (cell.struct[it.name], it.dtype) for it in dtype.fields})
    else:
        text = to_json(to_text(cell, dtype), pl.String())
        if dtype.is_float():
            text = pl.when(cell.is_finite()).then(cell.cast(pl.String)).otherwise(text)
    return pl.when(cell.is_null()).then(pl.lit("null")).otherwise(text)


def json_object(fields: dict[str, tuple[pl.Expr, Any]]) -> pl.Expr:
    """A JSON object of these values, each given with its type."""
    pairs = [
        pl.concat_str(to_json(pl.lit(name), pl.String()), pl.lit(":"), to_json(*value))
        for name, value in fields.items()
    ]
    return pl.concat_str(pl.lit("{"), pl.concat_str(pairs, separator=","), pl.lit("}"))


def parsed_type(dtype: Any) -> Any:
    """The type in which the JSON of a value is parsed: text, where JSON has nothing exact."""
    if isinstance(dtype, pl.List):
        return pl.List(parsed_type(dtype.inner))
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: parsed_type(field.dtype) for field in dtype.fields})
    exact = dtype == pl.Boolean or (dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128))
    return dtype if exact else pl.String()


def from_parsed(cell: pl.Expr, dtype: Any) -> pl.Expr:
    """A value of `parsed_type(dtype)` as one of `dtype`."""
    if parsed_type(dtype) == dtype:
        return cell
    if isinstance(dtype, pl.List):
        return cell.list.eval(from_parsed(pl.element(), dtype.inner))
    if isinstance(dtype, pl.Struct):
        fields = [from_parsed(cell.struct[it.name], it.dtype).alias(it.name) for it in dtype.fields]
        return pl.when(cell.is_not_null()).then(pl.struct(fields))
    return from_text(cell, dtype)
