"""The definitions that rest on the expected count, written plainly."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

from tests.negative.twins import subsets


def size_class(size):
    return size if size <= 4 else next(k for k in range(5, 99) if size * size <= 2**k)


def expectation(rows, groups=None):
    """A function that gives the expected count of two itemsets, as an exact fraction."""
    cells = defaultdict(list)
    for row, group in zip(rows, groups or [None] * len(rows), strict=True):
        cells[size_class(len(set(row))), group].append(set(row))
    weighted = []
    for members in cells.values():
        counts = Counter(item for row in members for item in row).values()
        if pairs := sum(len(row) * (len(row) - 1) for row in members):
            weight = Fraction(pairs, sum(counts) ** 2 - sum(n * n for n in counts))
            weighted.append((weight, members))
    known = {}

    def counts_of(side):
        if side not in known:
            known[side] = [sum(row.issuperset(side) for row in members) for _, members in weighted]
        return known[side]

    def expected(first, second):
        each = zip(weighted, counts_of(tuple(first)), counts_of(tuple(second)), strict=True)
        return sum(weight * m * n for (weight, _), m, n in each if m and n)

    return expected


def poisson(counts, mean):
    """The probability of any of these counts."""
    return min(1, sum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in counts))


def at_least(count, mean):
    return poisson(range(count, count + int(3 * mean) + 100), float(mean))


def benjamini_hochberg(p_values, tests):
    adjusted, lowest = {}, 1
    for rank, key in reversed(list(enumerate(sorted(p_values, key=p_values.get), 1))):
        adjusted[key] = lowest = min(lowest, p_values[key] * tests / rank)
    return adjusted


def counted(rows):
    """The counts of items, and of pairs in either order."""
    items = Counter(item for row in rows for item in set(row))
    return items, Counter((a, b) for row in rows for a in set(row) for b in set(row))


def complements(rows, min_count=5, min_lift=Fraction(5, 4), alpha=0.05, customers=None):
    (counts, together), expected = counted(rows), expectation(rows)
    items, tested = sorted(item for item in counts if counts[item] >= min_count), {}
    for a, b in combinations(items, 2):
        if together[a, b] >= min_count:
            holding = [at for at, row in enumerate(rows) if a in row and b in row]
            seen = len({customers[at] for at in holding} if customers else holding)
            tested[a, b] = seen, expected([a], [b]) * seen / together[a, b]
    p_values = {pair: at_least(*evidence) for pair, evidence in tested.items()}
    found = []
    for (a, b), p in benjamini_hochberg(p_values, math.comb(len(items), 2)).items():
        count, (seen, mean) = together[a, b], tested[a, b]
        if (alpha is None or p <= alpha) and seen / mean >= min_lift and seen >= min_count:
            lift = count * len(rows) / (counts[a] * counts[b])
            score = 2 * (seen * math.log(seen / mean) - seen + mean)
            row = a, b, count, expected([a], [b]), seen / mean, lift, p, score
            found.append((*row, seen) if customers else row)
    return found


def periods(times):
    k = min(12, max(1, len(times) // 500))
    order = sorted(range(len(times)), key=times.__getitem__)
    position = {at: r for r, at in enumerate(order)}
    return [position[at] * k // len(times) for at in range(len(times))]


def substitutes(rows, min_count, max_lift, alpha, min_score, customers=None, groupings=()):
    """`groupings` are the periods and those of `within`."""
    (counts, together), by_size = counted(rows), expectation(rows)
    start, others = expectation(rows, customers), [expectation(rows, g) for g in groupings]
    items, tested = sorted(item for item in counts if counts[item] >= min_count), {}
    for a, b in combinations(items, 2):
        if expected := start([a], [b]):
            expected *= math.prod(min(1, other([a], [b]) / by_size([a], [b])) for other in others)
        if expected >= 5:
            tested[a, b] = expected

    def weight(a, m):
        expected = by_size([a], [m])
        return 0 if a == m else max(together[a, m] - expected, 0) / math.sqrt(expected + 1)

    p_values = {pair: poisson(range(together[pair] + 1), float(e)) for pair, e in tested.items()}
    found = []
    for (a, b), p in benjamini_hochberg(p_values, len(tested)).items():
        count, expected = together[a, b], tested[a, b]
        if (alpha is not None and p > alpha) or count / expected > max_lift:
            continue
        first, second = ([weight(item, m) for m in items] for item in (a, b))
        products = {m: x * y for m, x, y in zip(items, first, second, strict=True) if x * y}
        similarity = sum(products.values()) / (math.hypot(*first) * math.hypot(*second) or 1)
        score = similarity * (1 - count / expected)
        if round(score, 12) >= round(float(min_score), 12):
            best = tuple(sorted(products, key=lambda m: (-round(products[m], 10), m))[:3])
            lift = count * len(rows) / (counts[a] * counts[b])
            found.append(
                (a, b, count, expected, count / expected, lift, p, similarity, score, best)
            )
    return found


def mediated(twin, min_dependence, dependence, max_mediator_size):
    """Every pair with every mediator, however often the pair is together."""

    def squared(item, m):
        other = twin.count(m if dependence == "cosine" else (item,))
        return Fraction(twin.count((*m, item)) ** 2, twin.count((item,)) * other)

    return [
        (
            *pair,
            m,
            twin.count(pair),
            *(twin.count((*m, item)) for item in pair),
            *(math.sqrt(squared(item, m)) for item in pair),
        )
        for pair in combinations(twin.items, 2)
        for m in subsets(set(twin.items) - set(pair), 1, max_mediator_size)
        if all(twin.frequent((*m, i)) and squared(i, m) >= min_dependence**2 for i in pair)
    ]
