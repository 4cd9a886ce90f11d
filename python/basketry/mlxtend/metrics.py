"""mlxtend's rule metrics, computed so that a value on a threshold reaches it.

Supports are turned back into counts. Each metric is then one division of whole numbers, and so the
float nearest to its true value. Where mlxtend and `basketry.measure` differ on a zero denominator,
these follow mlxtend.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry.run.checks import fraction

Floats: TypeAlias = NDArray[np.float64]

# Up to this many baskets, the product of two counts is exact as a float.
_EXACT_TOTAL = 2**26


def as_counts(supports: Floats) -> tuple[Floats, int]:
    """Whole numbers and a total that give these supports, or else the supports and 1."""
    total = 1
    while total <= _EXACT_TOTAL:
        counts = np.round(supports * total)
        misfits = supports[counts / total != supports]
        if not len(misfits):
            return counts, total
        if not 0 < misfits[0] < 1:
            break
        total = math.lcm(total, fraction("support", misfits[0]).denominator)
    return supports, 1


def _ratio(above: Floats, below: Floats, undefined: float) -> Floats:
    ratio = np.full(len(above), undefined)
    np.divide(above, below, out=ratio, where=below != 0)
    return ratio


# Of `n` baskets, `x` hold the antecedent, `y` the consequent and `a` both.
METRICS: dict[str, Callable[[Floats, Floats, Floats, int], Floats]] = {
    "antecedent support": lambda a, x, y, n: x / n,
    "consequent support": lambda a, x, y, n: y / n,
    "support": lambda a, x, y, n: a / n,
    "confidence": lambda a, x, y, n: a / x,
    "lift": lambda a, x, y, n: n * a / (x * y),
    "representativity": lambda a, x, y, n: np.ones(len(a)),
    "leverage": lambda a, x, y, n: (n * a - x * y) / n**2,
    "conviction": lambda a, x, y, n: _ratio(x * (n - y), n * np.maximum(x - a, 0), math.inf),
    "zhangs_metric": lambda a, x, y, n: _ratio(
        n * a - x * y, np.maximum(a * (n - x), x * (y - a)), 0.0
    ),
    "jaccard": lambda a, x, y, n: a / (x + y - a),
    "certainty": lambda a, x, y, n: _ratio(n * a - x * y, x * (n - y), 0.0),
    "kulczynski": lambda a, x, y, n: a * (x + y) / (2 * x * y),
}
