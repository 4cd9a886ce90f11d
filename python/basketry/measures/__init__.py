"""Measures, significance, redundancy, diversity and comparison."""

__all__: list[str] = []
