"""Small sets of patterns with no support threshold."""

__all__: list[str] = []
