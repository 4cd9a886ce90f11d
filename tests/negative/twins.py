"""The definitions of the negative patterns, by brute force. Each gives a list of rows."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import pytest


def subsets(items, smallest, largest):
    items = sorted(items)
    largest = len(items) if largest is None else largest
    return [it for size in range(smallest, largest + 1) for it in combinations(items, size)]


def assert_rows(table, expected):
    """The table has these rows in any order. Lists are given as tuples, and floats may be exact."""
    found = [tuple(tuple(c) if isinstance(c, list) else c for c in row) for row in table.rows()]
    exact = [at for at, dtype in enumerate(table.dtypes) if not dtype.is_float()]
    rough = [at for at, dtype in enumerate(table.dtypes) if dtype.is_float()]

    def key(row):
        return [row[at] for at in exact]

    def floats(rows):
        return [float(row[at]) for row in sorted(rows, key=key) for at in rough]

    assert sorted(map(key, found)) == sorted(map(key, expected))
    assert floats(found) == pytest.approx(floats(expected), rel=1e-9, abs=1e-12)


class Twin:
    def __init__(self, rows, min_count):
        self.rows, self.n, self.min_count = [set(row) for row in rows], len(rows), min_count
        self.items = sorted(set().union(*self.rows))
        self.count = cache(self._count)
        self.common = [item for item in self.items if self.frequent((item,))]

    def _count(self, present, absent=()):
        return sum(row.issuperset(present) and row.isdisjoint(absent) for row in self.rows)

    def frequent(self, items):
        return self.count(items) >= self.min_count

    def described(self, items):
        return items, self.count(items), self.count(items) / self.n

    def on_frequent_subsets(self, items):
        return all(self.frequent(it) for it in subsets(items, 1, len(items) - 1))

    def lift(self, items):
        shares = math.prod(Fraction(self.count((it,)), self.n) for it in items)
        return Fraction(self.count(items), self.n) / shares

    def minimal_rare(self, include_zero, max_size):
        return [
            self.described(z)
            for z in subsets(self.items, 1, max_size)
            if not self.frequent(z) and self.on_frequent_subsets(z)
            if include_zero or self.count(z)
        ]

    def infrequent(self, floor_count, max_size):
        sets = subsets(self.items, 1, max_size)
        return [self.described(z) for z in sets if floor_count <= self.count(z) < self.min_count]

    def p_value(self, z):
        def less(x, y):
            ways = (
                math.comb(y, k) * math.comb(self.n - y, x - k) for k in range(self.count(z) + 1)
            )
            return Fraction(sum(ways), math.comb(self.n, x))

        return max(less(self.count((i,)), self.count(tuple(set(z) - {i}))) for i in z)

    def correlations(self, max_lift, max_size, alpha, correction):
        sets = [z for z in subsets(self.common, 2, max_size) if self.on_frequent_subsets(z)]
        kept = [z for z in sets if self.lift(z) < 1 and self.lift(z) <= max_lift]
        kept.sort(key=self.p_value)
        p, everything = list(map(self.p_value, kept)), subsets(self.common, 2, max_size)
        tests, sizes = len(everything), [len(it) for it in everything]
        adjust = {
            "none": lambda i: p[i],
            "bonferroni": lambda i: tests * p[i],
            "layered": lambda i: (max(sizes) - 1) * sizes.count(len(kept[i])) * p[i],
            "holm": lambda i: max((tests - j) * p[j] for j in range(i + 1)),
            "benjamini_hochberg": lambda i: min(tests * p[j] / (j + 1) for j in range(i, len(p))),
        }[correction]
        rows = []
        for i, z in enumerate(kept):
            expected = self.n * math.prod(Fraction(self.count((it,)), self.n) for it in z)
            rows.append((*self.described(z), expected, self.lift(z), p[i], min(1, adjust(i))))
        return [row for row in rows if alpha is None or row[-1] <= alpha]

    def exceptions(self, min_confidence, min_exception_count, max_reference_confidence, max_size):
        rows = []
        for x, (y, e) in product(subsets(self.items, 1, max_size - 1), permutations(self.items, 2)):
            count = self.count((*x, e), (y,))
            if y in x or e in x or not self.frequent((*x, y)) or count < min_exception_count:
                continue
            strength = Fraction(self.count((*x, y)), self.count(x))
            confidence = Fraction(count, self.count((*x, e)))
            reference = Fraction(self.count((e,), (y,)), self.count((e,)))
            if (
                min(strength, confidence) >= min_confidence
                and reference <= max_reference_confidence
            ):
                rows.append((x, (y,), e, strength, count, count / self.n, confidence, reference))
        return rows

    def negated(self, negate, max_negated, min_positive, max_size):
        pool = self.common if negate is None else set(negate) & set(self.items)
        return [
            (p, n, self.count(p, n), self.count(p, n) / self.n)
            for p in subsets(self.items, min_positive, None)
            for n in subsets(set(pool) - set(p), 1, max_negated)
            if len(p) + len(n) <= max_size and self.count(p, n) >= self.min_count
        ]

    def negative_rules(self, min_confidence, min_certainty, forms, negation, max_size, negate=None):
        @cache
        def matching(items, negated):
            def matches(row):
                if negated and negation == "none_of":
                    return row.isdisjoint(items)
                return row.issuperset(items) != negated

            return {at for at, row in enumerate(self.rows) if matches(row)}

        rows, n = [], self.n
        sides = list(subsets(self.items, 1, max_size - 1))

        def allowed(items, negated):
            if negated and negate is not None:
                return negate is True or set(items) <= set(negate)
            return self.frequent(items)

        for (x, y), form in product(permutations(sides, 2), forms):
            negated = form.startswith("not"), form.endswith("not_y")
            if set(x) & set(y) or len(x) + len(y) > max_size:
                continue
            if not (allowed(x, negated[0]) and allowed(y, negated[1])):
                continue
            left, right = matching(x, negated[0]), matching(y, negated[1])
            a, cx, cy = len(left & right), len(left), len(right)
            if a < self.min_count or a * n <= cx * cy:
                continue
            confidence, certainty = Fraction(a, cx), Fraction(a * n - cx * cy, cx * (n - cy))
            if confidence >= min_confidence and certainty >= min_certainty:
                measures = a / n, confidence, a * n / (cx * cy)
                rows.append((x, y, a, cx, cy, n, *measures, *negated, certainty))
        return rows


def ancestors(parents, node):
    return [parents[node], *ancestors(parents, parents[node])] if node in parents else []


class TaxonomyTwin(Twin):
    def __init__(self, rows, min_count, taxonomies):
        self.taxonomies, self.leaves = taxonomies, set().union(*rows)
        above = [{a for it in row for t in taxonomies for a in ancestors(t, it)} for row in rows]
        super().__init__([{*row, *more} for row, more in zip(rows, above, strict=True)], min_count)

    def unrelated(self, parents, nodes):
        return not any(a in ancestors(parents, b) for a, b in permutations(nodes, 2))

    def generalized(self, parents, max_size):
        nodes = [it for it in self.common if it in self.leaves or it in parents.values()]
        sets = subsets(nodes, 1, max_size)
        return [z for z in sets if self.frequent(z) and self.unrelated(parents, z)]

    def generalized_rules(self, min_confidence, max_size):
        rows = []
        for z in self.generalized(self.taxonomies[0], max_size):
            for y in z if len(z) > 1 else ():
                x = tuple(it for it in z if it != y)
                a, cx, cy, n = self.count(z), self.count(x), self.count((y,)), self.n
                if Fraction(a, cx) >= min_confidence:
                    rows.append((x, (y,), a, cx, cy, n, a / n, a / cx, a * n / (cx * cy)))
        return rows

    def derivations(self, parents, source):
        """Each case with the nodes that stand in the places of the source's."""
        children = [[c for c in self.common if parents.get(c) == it] for it in source]
        siblings = [
            [c for c in self.common if c != it and it in parents and parents.get(c) == parents[it]]
            for it in source
        ]
        yield from ((1, new) for new in product(*children))
        for case, options in ((2, children), (3, siblings)):
            for places in subsets(range(len(source)), 1, len(source) - 1):
                each = (options[at] if at in places else [it] for at, it in enumerate(source))
                yield from ((case, new) for new in product(*each))

    def negative_itemsets(self, min_interest, max_size, combine):
        ways, sign = {}, 1 if combine == "min" else -1
        for position, parents in enumerate(self.taxonomies):
            for source in (it for it in self.generalized(parents, max_size) if len(it) > 1):
                for case, new in self.derivations(parents, source):
                    z = tuple(sorted(set(new)))
                    if z != source and len(z) == len(source) and self.unrelated(parents, z):
                        expected = self.count(source) * math.prod(
                            Fraction(self.count((a,)), self.count((b,)))
                            for a, b in zip(new, source, strict=True)
                        )
                        ways.setdefault(z, []).append((sign * expected, case, position, source))
        best = [(z, *min(found)) for z, found in ways.items()]
        return [
            (*self.described(z), sign * expected, *origin)
            for z, expected, *origin in best
            if sign * expected - self.count(z) >= self.min_count * min_interest
        ]

    def negative_taxonomy_rules(self, min_interest, **options):
        rows = []
        for z, count, _, expected, *origin in self.negative_itemsets(min_interest, **options):
            for x in subsets(z, 1, len(z) - 1):
                y = tuple(it for it in z if it not in x)
                if self.frequent(x) and self.frequent(y):
                    rows.append(
                        (x, y, count, expected, (expected - count) / self.count(x), *origin)
                    )
        return [row for row in rows if row[4] >= min_interest]
