"""Write one HTML page on what goes together."""

import argparse
import sys
from pathlib import Path

from basketry.cli.flags import add_keywords, keywords
from basketry.cli.output import note
from basketry.cli.source import add_source, load, protect_inputs
from basketry.reporting.report import DEFAULT_TITLE, page, report

_KEYWORDS = ("threads", "progress")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--title", help="the heading of the page")
    add_keywords(parser, _KEYWORDS)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="where to write, or - for standard output (default: NAME-report.html, here)",
    )


def run(args: argparse.Namespace) -> None:
    baskets, source = load(args), Path(args.file)
    title = args.title or f"{DEFAULT_TITLE} in {source.name}"
    options = keywords(args, _KEYWORDS, baskets)
    if args.output == "-":
        sys.stdout.buffer.write(page(baskets, title, **options).encode())
        return
    output = args.output or f"{source.stem}-report.html"
    protect_inputs(args, output)
    path = report(baskets, output, title=title, **options)
    note(f"Read {baskets}")
    print(path)
