"""Find what goes together in baskets: itemsets, rules and the measures that say which matter.

`__init__.pyi` lists the public names. Each is imported on first use.
"""

import lazy_loader

from basketry import _core

__version__ = _core.VERSION

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `import *` must not load the modules that need an extra.
__all__ = [name for name in _names if name not in ("errors", "mlxtend", "plot", "shop", "spark")]
