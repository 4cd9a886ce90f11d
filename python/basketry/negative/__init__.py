"""Rare, negative, taxonomy and indirect patterns."""

__all__: list[str] = []
