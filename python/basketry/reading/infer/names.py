"""Column names: finding the one that is meant, and what a name says of its column."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from basketry.errors import InputError

_CODE = "(id|no|nr|num|number|key|code)"
_ORDER = (
    "transaction|trans|txn|tx|invoice|order|basket|receipt|ticket|bill|cart|session|visit"
    "|sale|purchase"
)
_ITEM = "(line|order)?(item|product|article|sku|stock|goods|upc|ean)s?"
# What the letters of a column's name are like, by its role.
_ROLES = {
    "order": f"({_ORDER})s?{_CODE}?|tid",
    "customer": f"(customer|cust|member|user|client|household|shopper)s?{_CODE}?",
    "row": "id|index|indexlevel|unnamed",
    "item": f"{_ITEM}({_CODE}|name|title|description|sku)?|description",
    "name": f"{_ITEM}(name|title|description)|description",
    "quantity": f"({_ITEM}|order)?(quantity|qty|units)(ordered|sold)?",
    "price": f"({_ITEM}|unit|sales?)?price",
    "time": ".*(date|time|timestamp)|date.*|day|(created|ordered|paid)at",
    "total": "(grand)?totals?|sum",
}
_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")
_NUMBERED = re.compile(r"(\D*?)[\W_]*(\d{1,9})")


def folded(name: str) -> str:
    """A name without what differs between ways of typing it."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def resolve(name: str, columns: Sequence[str]) -> str:
    """The column that a user means by `name`."""
    if name in columns:
        return name
    matches = [column for column in columns if folded(column) == folded(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{name!r} could be any of {listed(matches)}. Spell it exactly.")
    near = difflib.get_close_matches(name, columns[:2000], n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"There is no column {name!r}.{hint} The columns are {listed(columns)}.")


def listed(columns: Sequence[str]) -> str:
    """Names for a message."""
    more = f" and {len(columns) - 20:,} more" if len(columns) > 20 else ""
    return ", ".join(f"{column!r:.60}" for column in columns[:20]) + more


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that was already taken."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    # pandas numbers the names that it makes up for an index.
    made_up = name.lower().startswith(("unnamed: ", "__index_level_"))
    return re.sub(r"[\W_\d]" if made_up else r"[\W_]", "", name.lower())


def says(role: str, name: str) -> bool:
    return bool(re.fullmatch(_ROLES[role], _letters(name)))


def says_item(name: str) -> bool:
    return says("item", name)


def says_list(name: str) -> bool:
    return name.lower().endswith("s") and (says_item(name) or says("order", name))


def says_basket(name: str) -> bool:
    is_id = any(says(role, name) for role in ("order", "customer", "row")) or _ID.search(name)
    return bool(is_id) and not says_item(name)


def says_quantity(name: str) -> bool:
    return says("quantity", name)


def likely(columns: Sequence[str], options: Sequence[str]) -> dict[str, str]:
    """For each of these options, the first column that is named like what it takes."""
    found = {
        option: next((it for it in columns[:200] if says(option, it)), None) for option in options
    }
    return {option: column for option, column in found.items() if column is not None}


def says_role(name: str) -> bool:
    return says_basket(name) or says_item(name) or says_quantity(name)


def numbered(columns: Sequence[str]) -> tuple[str, list[str]]:
    """The longest series of names that count up from 0 or 1, and the word before their numbers.

    Examples:
        >>> numbered(["Date", "Item 1", "Item 2"])
        ('item', ['Item 1', 'Item 2'])
    """
    series: dict[str, dict[str, int]] = {}
    for column in columns:
        if match := _NUMBERED.fullmatch(column.strip()):
            series.setdefault(_letters(match[1]), {})[column] = int(match[2])
    stem, found = max(series.items(), key=lambda it: len(it[1]), default=("", {}))
    numbers = sorted(found.values())
    counts_up = any(numbers == list(range(start, start + len(numbers))) for start in (0, 1))
    return (stem, list(found)) if counts_up and len(found) > 1 else ("", [])
