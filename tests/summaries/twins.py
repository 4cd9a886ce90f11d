"""The definitions of SCIM, compressed size, Slim and TopPI, written plainly and slowly."""

from collections import Counter
from itertools import combinations
from math import log2

import numpy as np


def count(rows, items):
    return sum(set(items) <= row for row in rows)


def subsets(rows):
    """Every itemset that occurs, with its count."""
    return Counter(
        subset
        for row in rows
        for size in range(1, len(row) + 1)
        for subset in combinations(sorted(row), size)
    )


def unextended(counts):
    """Those itemsets that have no superset of equal count among them."""
    by_count = {}
    for items, n in counts.items():
        by_count.setdefault(n, []).append(set(items))
    return {
        items: n for items, n in counts.items() if not any(set(items) < it for it in by_count[n])
    }


def prepared(rows):
    rows = [row for row in rows if row]
    everywhere = set.intersection(*rows) if rows else set()
    return prepared([row - everywhere for row in rows]) if everywhere else rows


def clusters(rows, ratio):
    """For each item, the members of its cluster and its minimum coverage."""
    rows = prepared(rows)
    if not rows:
        return {}
    items = sorted(set.union(*rows))
    f = np.array([[item in row for item in items] for row in rows], dtype=float)
    r, c = f.sum(axis=1), f.sum(axis=0)
    s = (f.T @ (f / r[:, None]) - np.outer(c, c) / c.sum()) / np.sqrt(np.outer(c, c))
    values, v = np.linalg.eigh(s)
    values, v = values[values > 1e-8], v[:, values > 1e-8]
    for group in np.split(np.arange(len(values)), np.flatnonzero(np.diff(values) > 1e-9) + 1):
        v[:, group] = v[:, group] @ np.linalg.eigh(v[:, group].T @ np.diag(c**2) @ v[:, group])[1]
    x = np.sqrt(c)[:, None] * v * np.sqrt(values * c.sum() / (c**2 @ v**2))
    z = x * values**0.25 * np.sqrt(len(rows) / c)[:, None]
    found = {}
    for i, centre in enumerate(items):
        d, origin = ((z - z[i]) ** 2).sum(axis=1), z[i] @ z[i]
        ahead = x @ x[i] >= -1e-9 * np.linalg.norm(x, axis=1) * np.linalg.norm(x[i])
        radius = origin + ratio * max(d[ahead].max() - origin, 0)
        members, nearest = (
            {item for item, it in zip(items, d, strict=True) if it <= bound * (1 + 1e-9)}
            for bound in (radius, origin)
        )
        found[centre] = members, nearest - {centre}
    return found


def spatial(rows, clusters):
    def admits(centre, items):
        members, nearest = clusters.get(centre, (set(), set()))
        return items <= members and (items & nearest or not nearest)

    return unextended(
        {
            items: n
            for items, n in subsets(rows).items()
            if len(items) > 1 and any(admits(centre, set(items)) for centre in items)
        }
    )


def per_item(rows, top):
    closed = sorted(unextended(subsets(rows)).items(), key=lambda it: (-it[1], it[0]))
    return [
        (item, rank, list(items), n)
        for item in sorted(set().union(*rows))
        for rank, (items, n) in enumerate([it for it in closed if item in it[0]][:top], 1)
    ]


def covers(rows, itemsets):
    table = {*itemsets, *((item,) for row in rows for item in row)}
    table = sorted(table, key=lambda it: (-len(it), -count(rows, it), it))
    for row in rows:
        left, cover = set(row), []
        for entry in table:
            if left.issuperset(entry):
                left.difference_update(entry)
                cover.append(entry)
        yield cover


def usages(rows, itemsets):
    return Counter(entry for cover in covers(rows, itemsets) for entry in cover)


def bits(rows, usages):
    counts = Counter(item for row in rows for item in row)
    return sum(
        (usage + 1) * log2(usages.total() / usage)
        + sum(log2(counts.total() / counts[item]) for item in entry)
        for entry, usage in usages.items()
        if usage
    )


def size(rows, itemsets):
    return bits(rows, usages(rows, itemsets))


def promising(rows, table):
    """The unions with a positive estimated gain, best first."""
    used = usages(rows, table)
    shared = Counter(pair for cover in covers(rows, table) for pair in combinations(cover, 2))
    ranked = []
    for (x, y), w in shared.items():
        union, after = tuple(sorted(x + y)), used.copy()
        after.update({x: -w, y: -w, union: w})
        ranked.append((round(bits(rows, after) - bits(rows, used), 6), union))
    return [union for loss, union in sorted(ranked) if loss < 0 and union not in table]


def slim(rows, rounds=None):
    """Each entry of the final table with its usage."""

    def fell(old, new):
        before, after = usages(rows, old), usages(rows, new)
        return {entry for entry in new if after[entry] < before[entry]}

    def saves(old, new):
        return size(rows, old) - size(rows, new) > 1e-6

    table, done = set(), 0
    while done != rounds:
        larger = (table | {union} for union in promising(rows, table))
        if (grown := next((it for it in larger if saves(table, it)), None)) is None:
            break
        queue, table, done = fell(table, grown), grown, done + 1
        while queue:
            used = usages(rows, table)
            queue.remove(entry := min((used[it], it) for it in queue)[1])
            if used[entry] == 0 or saves(table, table - {entry}):
                queue |= fell(table, table - {entry})
                table.remove(entry)
    return {entry: usage for entry, usage in usages(rows, table).items() if len(entry) > 1}
