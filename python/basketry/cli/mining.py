"""Runs the commands that are rows of the table."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import basketry
from basketry.baskets import Baskets
from basketry.cli.commands import ROWS, Row
from basketry.cli.flags import add_options, flag_of, keywords
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, add_taxonomy, load, load_taxonomies
from basketry.run.options import declared

_FILES = {"data": "file", "baskets": "file", "first": "first", "second": "second"}


def _rows(command: str) -> list[Row]:
    return [row for row in ROWS if row.command == command]


def _function(row: Row) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(basketry, row.function)
    return function


def _files(row: Row) -> list[str]:
    return [_FILES[name] for name in declared(_function(row)).options if name in _FILES]


def kinds_by_function(command: str) -> dict[str, str]:
    return {row.function: row.kinds[0] for row in reversed(_rows(command)) if len(row.kinds) == 1}


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    rows = _rows(command)
    add_source(parser, *_files(rows[-1]))
    if kinds := list(dict.fromkeys(kind for row in rows for kind in row.kinds)):
        parser.add_argument("--kind", choices=kinds, default=kinds[0], help=f"Default: {kinds[0]}.")
    functions = [_function(row) for row in reversed(rows) if row.adds_flags]
    add_options(parser, functions, only=lambda name: name != "kind")
    if any(row.when({"taxonomy": []}) and not row.when({}) for row in rows):
        add_taxonomy(parser)
    add_output(parser)


def _chosen(args: argparse.Namespace) -> Row:
    """The row that the flags ask for. It must have a use for all of them."""
    rows, given = _rows(args.command), _given(args)
    kind = given.get("kind")
    row = next(it for it in rows if (not it.kinds or kind in it.kinds) and it.when(given))
    options = declared(_function(row)).options
    offered = {name for it in rows if it.adds_flags for name in keywords(args, _function(it))}
    unused = [name for name in sorted(offered) if name not in (*options, "kind")]
    if "taxonomy" in given and not options.keys() & {"taxonomy", "taxonomies"}:
        unused = ["taxonomy"]
    if unused:
        chosen = [f"--kind {kind}"] * bool(kind)
        chosen += [
            flag_of(it) for it in ("taxonomy", "min_max") if given.get(it) and it not in unused
        ]
        raise ValueError(f"{flag_of(unused[0])} does not apply to {' with '.join(chosen)}.")
    return row


def _given(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if value is not None}


class Found(NamedTuple):
    row: Row
    baskets: Baskets
    table: Any


def find(args: argparse.Namespace, load: Callable[[argparse.Namespace, str], Any] = load) -> Found:
    """Read the files, and run the function that the flags ask for."""
    row = _chosen(args)
    function, inputs = _function(row), [load(args, name) for name in _files(row)]
    options = {**keywords(args, function, inputs[0]), **row.fixed}
    if "taxonomies" in declared(function).options:
        options["taxonomies"] = load_taxonomies(args)
    elif "taxonomy" in declared(function).options:
        if len(args.taxonomy) > 1:
            raise ValueError("Give one --taxonomy here.")
        [options["taxonomy"]] = load_taxonomies(args)
    table = function(*inputs, **options)
    if remark := row.note(_given(args)):
        note(remark)
    return Found(row, inputs[0], table)


def run(args: argparse.Namespace) -> None:
    row, _, table = find(args)
    what = vars(_function(row))["miner"].what
    if row.then:
        table, what = getattr(basketry, row.then[0])(table), row.then[1]
    emit(table, args, what, row.best)
