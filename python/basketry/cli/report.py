"""The command `report`."""

import argparse
import sys
from pathlib import Path

from basketry.cli.flags import add_options, keywords
from basketry.cli.output import note
from basketry.cli.source import add_source, load, protect_inputs
from basketry.reporting.report import DEFAULT_TITLE, page, report


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    add_source(parser)
    add_options(parser, [report])
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="where to write, or - for standard output (default: NAME-report.html, here)",
    )


def run(args: argparse.Namespace) -> None:
    baskets, source = load(args), Path(args.file)
    options = {"title": f"{DEFAULT_TITLE} in {source.name}", **keywords(args, report, baskets)}
    if args.output == "-":
        sys.stdout.buffer.write(page(baskets, **options).encode())
        return
    output = args.output or f"{source.stem}-report.html"
    protect_inputs(args, output)
    path = report(baskets, output, **options)
    note(f"Read {baskets}")
    print(path)
