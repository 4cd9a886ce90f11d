"""Find what goes together in baskets: itemsets, rules and the measures that say which matter."""

import importlib
from types import ModuleType

from basketry import _core
from basketry.baskets import Baskets as Baskets
from basketry.errors import BasketryWarning as BasketryWarning
from basketry.errors import EmptyResultWarning as EmptyResultWarning
from basketry.errors import InputError as InputError
from basketry.errors import TooManyResults as TooManyResults
from basketry.files import *
from basketry.measures import *
from basketry.mining import *
from basketry.negative import *
from basketry.shop import sample as sample
from basketry.summaries import *
from basketry.usage import *

__version__ = _core.VERSION


def __getattr__(name: str) -> ModuleType:
    """Load the modules that need an extra on first use."""
    if name in ("mlxtend", "plot", "spark"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
