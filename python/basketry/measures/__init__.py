"""Measures, significance, redundancy, diversity and comparison."""

from basketry.measures.columns import measure

__all__ = ["measure"]
