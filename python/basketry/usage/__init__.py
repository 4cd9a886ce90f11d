"""Recommendations, evaluation and the report."""

__all__: list[str] = []
