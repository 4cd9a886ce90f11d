"""Parses the command line, runs a command, and words its errors and warnings."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial

import basketry
from basketry.cli import mining
from basketry.cli.commands import MODULES, PURPOSES, ROWS
from basketry.cli.flags import as_flags, naming_flags
from basketry.cli.source import protect_inputs
from basketry.errors import Advised


def make_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """A parser with the flags of these commands only, as each must import its functions."""
    parser = argparse.ArgumentParser("basketry", description="Find what goes together in baskets.")
    parser.add_argument("--version", action="version", version=f"basketry {basketry.__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    functions = {row.command: row.function for row in ROWS}
    for name in PURPOSES | functions:
        purpose = PURPOSES.get(name) or getattr(basketry, functions[name]).__doc__.split("\n")[0]
        own = subparsers.add_parser(name, help=purpose, description=purpose)
        if name in commands:
            module = importlib.import_module(f"basketry.cli.{name}") if name in MODULES else mining
            module.add_flags(own, name)
            own.set_defaults(run=module.run, parser=own)
    return parser


def _say(args: argparse.Namespace, level: str, problem: object, *_: object) -> None:
    kinds = mining.kinds_by_function(args.command)
    prose = partial(naming_flags, args.parser, kinds)
    if isinstance(problem, Advised):
        message = problem.worded(partial(as_flags, kinds), prose)
    else:
        message = prose(str(problem))
    print(f"basketry: {level}: {message}", file=sys.stderr)


def _prepare_output(saved_elsewhere: bool) -> None:
    # `print` would take a closed standard error for standard output.
    sys.stderr = sys.stderr or io.StringIO()
    if sys.stdout is None:
        if not saved_elsewhere:
            raise OSError("Standard output is closed. Pass -o FILE to save the result.")
        sys.stdout = io.StringIO()
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _give_up_output() -> None:
    """Python would fail again when it flushes standard output at exit."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    words = sys.argv[1:] if argv is None else list(argv)
    args = make_parser(words[:1]).parse_args(words)
    try:
        _prepare_output(args.output not in (None, "-"))
        protect_inputs(args, args.output)
        with warnings.catch_warnings(action="default"):
            warnings.showwarning = partial(_say, args, "warning")
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has seen enough.
        _give_up_output()
        return 141
    except (Advised, ValueError, MemoryError, OSError, ImportError) as error:
        _give_up_output()
        _say(args, "error", error)
        return 2
    return 0
