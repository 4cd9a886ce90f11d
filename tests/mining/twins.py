"""The miners' definitions, by counting every subset in exact fractions."""

import math
from collections import Counter
from fractions import Fraction
from functools import cmp_to_key
from itertools import combinations


def subsets(items, sizes=None):
    items = sorted(items)
    return (part for size in sizes or range(len(items) + 1) for part in combinations(items, size))


def all_counts(rows, excluding=()):
    """The count of every itemset that occurs, the empty one included."""
    return Counter(part for row in rows for part in subsets(set(row) - set(excluding)))


def selected(found, min_size=1, max_size=None, containing=()):
    return {
        items: count
        for items, count in found.items()
        if max(min_size, 1) <= len(items) <= (max_size or math.inf)
        and set(containing) <= set(items)
    }


def itemsets(rows, kind, min_count, excluding=(), **selection):
    counts = all_counts(rows, excluding)
    singles = [items[0] for items in counts if len(items) == 1]

    def best_extension(items):
        others = (item for item in singles if item not in items)
        return max((counts[tuple(sorted((*items, item)))] for item in others), default=0)

    ceiling = {"all": lambda _: math.inf, "closed": lambda n: n, "maximal": lambda _: min_count}[
        kind
    ]
    found = {
        items: count
        for items, count in counts.items()
        if count >= min_count and best_extension(items) < ceiling(count)
    }
    return selected(found, **selection)


def by_count(found):
    return sorted(found.items(), key=lambda it: (-it[1], len(it[0]), it[0]))


def reaches(name, least, count, item_counts):
    shares = [Fraction(count, own) for own in item_counts]
    if name == "cosine":
        return math.prod(shares) >= least ** len(shares)
    value = {"all_confidence": min, "max_confidence": max}.get(name, lambda it: sum(it) / len(it))
    return value(shares) >= least


def correlated(rows, kind, min_count, thresholds, excluding=(), min_size=1, **selection):
    counts = all_counts(rows, excluding)

    def passes(items, count):
        own = [counts[item,] for item in items]
        return all(reaches(name, least, count, own) for name, least in thresholds.items())

    def closed(items, count):
        holding = [set(row) - set(excluding) for row in rows if set(items) <= set(row)]
        common = sorted(set.intersection(*holding), key=lambda item: (counts[item,], item))
        longer = common[: len(items) + 1]
        return set(common[: len(items)]) == set(items) and (
            len(longer) == len(items) or not passes(longer, count)
        )

    found = {
        items: count
        for items, count in counts.items()
        if len(items) > 1 and count >= min_count and passes(items, count)
        if kind == "all" or closed(items, count)
    }
    return selected(found, min_size=min_size, **selection)


def cosines_by_level(rows, min_count, min_cosine):
    """CosMiner as published: level by level, extending each passing prefix by later items."""
    rows = [set(row) for row in rows]
    counts = Counter(item for row in rows for item in row)
    order = sorted(counts, key=lambda item: (counts[item], item))
    found, level = {}, [(item,) for item in order]
    while level:
        longer = [(*it, item) for it in level for item in order[order.index(it[-1]) + 1 :]]
        level = []
        for items in longer:
            count = sum(row.issuperset(items) for row in rows)
            own = [counts[item] for item in items]
            if count >= min_count and reaches("cosine", min_cosine, count, own):
                found[tuple(sorted(items))] = count
                level.append(items)
    return found


def by_cosine(found, rows):
    counts = Counter(item for row in rows for item in set(row))

    def compare(first, second):
        keys = [
            (
                -(math.prod(Fraction(n, counts[it]) for it in items) ** len(other)),
                -n,
                len(items),
                items,
            )
            for (items, n), (other, _) in ((first, second), (second, first))
        ]
        return -1 if keys[0] < keys[1] else 1

    return sorted(found.items(), key=cmp_to_key(compare))


def rules(
    rows,
    min_count,
    min_confidence=0,
    min_lift=0,
    max_size=None,
    max_consequent_size=1,
    antecedent=None,
    consequent=None,
    excluding=(),
    itemsets=None,
):
    """Each rule as (antecedent, consequent, count, antecedent count, consequent count)."""
    counts, found = all_counts(rows, excluding), []
    for items, count in counts.items():
        if count < min_count or len(items) > (max_size or math.inf):
            continue
        if itemsets is not None and set(items) not in map(set, itemsets):
            continue
        for right in subsets(items):
            left = tuple(item for item in items if item not in right)
            confidence = Fraction(count, counts[left])
            if (
                left
                and 0 < len(right) <= (max_consequent_size or math.inf)
                and confidence >= min_confidence
                and confidence * len(rows) / counts[right] >= min_lift
                and (antecedent is None or set(left) <= set(antecedent))
                and (consequent is None or set(right) <= set(consequent))
            ):
                found.append((left, right, count, counts[left], counts[right]))
    return found


def best_rules(found, rows, by):
    counts = all_counts(rows)

    def productive(left, right, count, left_count, _):
        parts = (part for part in subsets(left) if part != left)
        rivals = (Fraction(counts[tuple(sorted(it + right))], counts[it]) for it in parts)
        return Fraction(count, left_count) > max(rivals)

    def rank(rule):
        left, right, count, left_count, right_count = rule
        score = {
            "leverage": len(rows) * count - left_count * right_count,
            "support": count,
            "confidence": Fraction(count, left_count),
            "lift": Fraction(count, left_count * right_count),
        }[by]
        return -score, len(left) + len(right), left, right

    return sorted((rule for rule in found if productive(*rule)), key=rank)
