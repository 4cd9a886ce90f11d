"""The definitions, by brute force. A sequence is a dict from times to sets of items."""

import math
from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, pairwise, product


def subsets(items, most=None):
    sizes = range(1, min(len(items), most or len(items)) + 1)
    return chain.from_iterable(combinations(sorted(items), size) for size in sizes)


def size(pattern):
    return sum(map(len, pattern))


def _or_endless(limit):
    return math.inf if limit is None else limit


def patterns(sequences, min_gap=None, max_gap=None, max_span=None, max_length=None):
    """The count of every pattern that occurs."""
    counts = Counter()
    for sequence in sequences:
        held = set()
        for times in subsets(sequence, max_length):
            gaps = [later - earlier for earlier, later in pairwise(times)]
            allowed = all((min_gap or 0) <= gap <= _or_endless(max_gap) for gap in gaps)
            if allowed and sum(gaps) <= _or_endless(max_span):
                held.update(product(*(subsets(sequence[time]) for time in times)))
        counts.update(held)
    return counts


def closed(counts, only_at_ends):
    """Those that no pattern with one more item and the same count extends."""
    extended = set()
    for pattern, count in counts.items():
        for at, element in enumerate(pattern):
            if len(element) == 1 and only_at_ends and 0 < at < len(pattern) - 1:
                continue
            for item in element:
                rest = tuple(other for other in element if other != item)
                part = (*pattern[:at], *[rest] * bool(rest), *pattern[at + 1 :])
                if counts.get(part) == count:
                    extended.add(part)
    return {pattern: count for pattern, count in counts.items() if pattern not in extended}


def _holds(sequence, before, after, min_gap, max_span):
    places = [[time for time in sequence if item in sequence[time]] for item in before + after]
    return any(
        max(times) - min(times) <= _or_endless(max_span)
        and (not after or min(times[len(before) :]) - max(times[: len(before)]) >= (min_gap or 1))
        for times in product(*places)
    )


def rules(sequences, min_gap=None, max_span=None):
    """`count`, `before_count` and `after_count` for any two sides."""

    def count(before, after=()):
        return sum(_holds(sequence, before, after, min_gap, max_span) for sequence in sequences)

    items = {item for sequence in sequences for basket in sequence.values() for item in basket}
    alone = {side: count(side) for side in subsets(items)}
    return {
        (before, after): (count(before, after), alone[before], alone[after])
        for before in alone
        for after in subsets(items - set(before))
        if alone[before] and alone[after]
    }


def is_productive(rule, counts, total, needs_lift):
    (before, after), (both, held, alone) = rule, counts[rule]
    parts = [counts[part, after] for part in subsets(before) if part != before]
    rivals = [Fraction(alone, total) * needs_lift, *(Fraction(count, of) for count, of, _ in parts)]
    return Fraction(both, held) > max(rivals)


def score(by, counts, total):
    both, held, alone = counts
    return {
        "leverage": both * total - held * alone,
        "support": both,
        "confidence": Fraction(both, held),
        "lift": Fraction(both, held * alone),
    }[by]
