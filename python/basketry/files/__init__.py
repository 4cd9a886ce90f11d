"""Reads baskets from files, and saves results."""

from basketry.files.reader import read
from basketry.files.results import read_results, write

__all__ = ["read", "read_results", "write"]
