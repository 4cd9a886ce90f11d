"""The command `sequences`, which reads its file as sequences."""

import argparse
import sys

from basketry.cli import mining
from basketry.cli.commands import LEVERAGE
from basketry.cli.flags import add_options, keywords
from basketry.cli.output import emit
from basketry.errors import warn
from basketry.sequences.coded import UNPLACED
from basketry.sequences.sequences import Sequences, read_sequences


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    mining.add_flags(parser, command)
    group = parser.add_argument_group("reading sequences")
    add_options(group, [read_sequences], only=("sequence", "every").__contains__)


def _load(args: argparse.Namespace, name: str) -> Sequences:
    path = getattr(args, name)
    sequences = read_sequences(
        sys.stdin.buffer if path == "-" else path, **keywords(args, read_sequences)
    )
    if lost := dict(sequences.dropped.rows()).get(UNPLACED):
        warn(f"{path}: rows without a customer or a time were dropped: {lost:,}.")
    return sequences


def run(args: argparse.Namespace) -> None:
    row, _, table = mining.find(args, _load)
    if args.kind == "rules":
        by = getattr(args, "by", "leverage")
        emit(table, args, "sequential rules", [LEVERAGE if by == "leverage" else by])
    else:
        emit(table, args, "sequential patterns", row.best)
