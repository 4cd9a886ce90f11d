"""Altair charts of items, rules and indirect associations.

Each chart draws only the best rows, and its subtitle says what it left out.
"""

try:
    from basketry.plot.items import item_frequencies, item_map
    from basketry.plot.networks import indirect_associations, rule_network
    from basketry.plot.rules import rule_matrix, rule_scatter
except ModuleNotFoundError as error:
    raise ImportError(f"basketry.plot needs {error.name}: pip install 'basketry[plot]'") from error

__all__ = [
    "indirect_associations",
    "item_frequencies",
    "item_map",
    "rule_matrix",
    "rule_network",
    "rule_scatter",
]
