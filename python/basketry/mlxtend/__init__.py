"""mlxtend's frequent-pattern functions, over basketry's miners. Change the import and go on."""

from typing import TYPE_CHECKING

try:
    from basketry.mlxtend.itemsets import apriori, fpgrowth, fpmax, hmine
    from basketry.mlxtend.rules import association_rules
except ModuleNotFoundError as error:
    raise ImportError(
        f"basketry.mlxtend needs {error.name}: pip install 'basketry[mlxtend]'"
    ) from error

if TYPE_CHECKING:
    from basketry.mlxtend.encoder import TransactionEncoder

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]


def __getattr__(name: str) -> object:
    # scikit-learn takes longer to import than most searches take to run.
    if name != "TransactionEncoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from basketry.mlxtend.encoder import TransactionEncoder

    return TransactionEncoder
