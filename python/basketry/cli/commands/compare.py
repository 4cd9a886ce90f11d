"""Show how the rules of two data sets differ."""

import argparse

from basketry.cli.commands.rules import KEYWORDS, add_mining, note_defaults
from basketry.cli.flags import keywords
from basketry.cli.output import add_output, emit
from basketry.cli.source import add_source, load
from basketry.measures.compare import compare


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "first", "second")
    add_mining(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    first, second = load(args, "first"), load(args, "second")
    options = keywords(args, KEYWORDS, first)
    changes = compare(first, second, by=args.by, **options)
    note_defaults(options)
    emit(changes, args, "rules")
