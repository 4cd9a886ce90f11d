"""The command line."""

from basketry.cli.main import main

__all__ = ["main"]
