"""The command line. Each module in `commands` is a command, with `add_flags` and `run`."""

import argparse
import importlib
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence

from basketry import __version__
from basketry.cli import commands
from basketry.cli.flags import as_flags
from basketry.cli.source import protect_inputs
from basketry.errors import TooManyResults


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("basketry", description="Find what goes together in baskets.")
    parser.add_argument("--version", action="version", version=f"basketry {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}")
        own = subparsers.add_parser(module.name, help=command.__doc__, description=command.__doc__)
        command.add_flags(own)
        own.set_defaults(run=command.run, parser=own)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    args = _parser().parse_args(argv)

    def say(kind: str, message: object) -> None:
        print(f"basketry: {kind}: {as_flags(str(message), args.parser)}", file=sys.stderr)

    try:
        with warnings.catch_warnings(action="default"):
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            protect_inputs(args, args.output)
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has seen enough. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TooManyResults, MemoryError, OSError, ImportError) as error:
        say("error", error)
        return 2
    return 0
