"""Small sets of patterns with no support threshold."""
