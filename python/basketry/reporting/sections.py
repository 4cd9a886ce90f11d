"""The words of the report."""

from typing import Any

from basketry import __version__
from basketry.baskets import Baskets
from basketry.coded import CodedBaskets
from basketry.reporting import charts, markup
from basketry.reporting.findings import FIRM, RULES, TIGHT, Findings
from basketry.reporting.markup import Html, Number, join, listed, table, tag
from basketry.run.job import Job

_ITEMS = 500
# With fewer baskets, the page warns that its patterns may be accidents.
_FEW = 100
# Giant baskets are worth a caution once they hold this share of all items.
_WEIGHTY = 0.05
_NO_PAIRS = "No basket holds two items, so nothing can go together. Check how the data was read."


def document(found: Findings, title: str, job: Job) -> str:
    figures = charts.figures(found, job)

    def shown(*names: str) -> Html:
        return join(*(figures.get(name, "") for name in names))

    no_map = _empty("A map needs three items that are not in every basket.")
    sections = {
        "rules": ("Rules", _rules(found), shown("network", "scatter", "matrix")),
        "bundles": ("Bundles", _bundles(found)),
        "substitutes": ("Substitutes", _substitutes(found), shown("mediator")),
        "items": ("Items", _items(found.baskets, shown("items")), figures.get("map", no_map)),
        "data": ("What was read", _data(found.baskets)),
    }
    links = (tag("a", parts[0], href=f"#{name}") for name, parts in sections.items())
    return markup.page(
        title,
        tag("header", tag("h1", title), _totals(found.baskets), tag("nav", *links)),
        tag(
            "main",
            _headlines(found),
            *(
                tag("section", tag("h2", heading), *parts, id=name)
                for name, (heading, *parts) in sections.items()
            ),
        ),
        tag(
            "footer",
            "These patterns show what was bought together, not what causes a purchase. ",
            f"Made with basketry {__version__}.",
        ),
    )


def _percent(share: float) -> str:
    """Rounded, but never to all or nothing."""
    if 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.0%}" if share >= 0.095 or not share else f"{100 * share:.2g}%"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _whole(value: float) -> Number:
    return Number(value, f"{value:,.0f}" if value >= 10 or value % 1 == 0 else f"{value:.1f}")


def _times(value: float) -> Number:
    shown = "over 1,000" if value > 1000 else f"{value:.0f}" if value >= 10 else f"{value:.1f}"
    return Number(min(value, 1e300), f"{shown}\N{MULTIPLICATION SIGN}")


def _empty(*reason: object) -> Html:
    return tag("p", *reason, class_="empty")


def _totals(baskets: CodedBaskets) -> Html:
    size = baskets.core.n_cells / max(len(baskets), 1)
    dropped = int(Baskets(baskets).dropped["rows"].sum())
    return tag(
        "p",
        f"{_counted(len(baskets), 'basket')}, ",
        f"{_counted(baskets.core.n_items, 'different item')}, ",
        f"{size:.1f} items in the average basket. ",
        f"Entries left out in reading: {dropped:,}." if dropped else "Nothing was left out.",
    )


def _headlines(found: Findings) -> Html:
    cards = []
    if found.rules.height:
        cards.append(("The leading rule", _rule_sentence(found.rules.row(0, named=True))))
    if found.bundles.height:
        items, count, cosine = found.bundles.select("items", "count", "cosine").row(0)
        apart = ", and seldom apart" if cosine >= TIGHT else ", but often apart" * (cosine < FIRM)
        words = join(listed(items), f" are together in {count:,} baskets{apart}.")
        cards.append(("The leading bundle", words))
    if found.substitutes.height:
        pair = found.substitutes.row(0, named=True)
        words = join(
            listed([pair["item_a"], pair["item_b"]]),
            f" are together in {_counted(pair['count'], 'basket')}, where chance would give ",
            f"{_whole(pair['expected_count']).shown}.",
        )
        cards.append(("Possible substitutes", words))
    total = len(found.baskets)
    caution = f"With only {_counted(total, 'basket')}, any pattern here may be an accident."
    return join(
        tag("p", caution, class_="caution") if total < _FEW and cards else "",
        tag("div", *(tag("div", tag("h3", h), tag("p", p)) for h, p in cards), class_="cards"),
    )


def _rule_sentence(rule: dict[str, Any]) -> Html:
    return join(
        "Of the baskets with ",
        listed(rule["antecedent"]),
        f", {_percent(rule['confidence'])} also have ",
        listed(rule["consequent"]),
        f", against {_percent(rule['consequent_count'] / rule['total'])} overall.",
    )


def _has_pairs(baskets: CodedBaskets) -> bool:
    return bool((baskets.sizes() > 1).any())


def _rules(found: Findings) -> Html:
    if not _has_pairs(found.baskets):
        return _empty(_NO_PAIRS)
    if found.rules.is_empty():
        return _empty(
            f"There are no rules: no items are together in {found.min_count:,} or more baskets "
            "and more often than chance would have it."
        )
    doubt = tag("span", "may be chance", class_="doubt")
    rows = (
        (
            join(_rule_sentence(rule), *((" ", doubt) if rule["doubtful"] else ())),
            _whole(rule["count"]),
            _whole(rule["extra"]),
            Number(rule["confidence"], _percent(rule["confidence"])),
            _times(rule["lift"]),
        )
        for rule in found.rules.iter_rows(named=True)
    )
    heads = {
        "Rule": "",
        "Baskets": "Baskets with all the items of the rule",
        "Beyond chance": "How many more baskets that is than chance would give",
        "Confidence": "The share of the baskets with the first items that have the last too",
        "Lift": "How many times likelier the last item is with the first ones than in any basket",
    }
    return join(
        tag(
            "p",
            "What else is in the basket when these items are? These are the rules that account "
            f"for the most baskets beyond chance, {RULES} at most. Lift says how many times "
            "likelier the added item becomes.",
        ),
        table(heads, rows, "rules"),
    )


def _bundles(found: Findings) -> Html:
    if not _has_pairs(found.baskets):
        return _empty(_NO_PAIRS)
    if found.bundles.is_empty():
        return _empty(
            f"There are no bundles: the items that are most often together, in {found.min_count:,} "
            "or more baskets, are hardly more so than chance would have it."
        )

    def strength(cosine: float) -> Number:
        grade = "tight" if cosine >= TIGHT else "firm" if cosine >= FIRM else "loose"
        return Number(cosine, f"{grade}, {cosine:.2f}")

    rows = (
        (listed(items), _whole(len(items)), _whole(count), strength(cosine))
        for items, count, cosine in found.bundles.select("items", "count", "cosine").iter_rows()
    )
    heads = {
        "Bundle": "",
        "Items": "",
        "Baskets": "Baskets with the whole bundle",
        "Strength": "The cosine: those baskets over the geometric mean of each item's baskets",
    }
    loose = found.bundles["cosine"][0] < FIRM
    return join(
        tag(
            "p",
            "Items that belong together, however rarely they sell. Strength is the cosine: 1 if "
            "the items are never bought apart, and 0 if never together. ",
            "All bundles here are loose: their items are often bought apart."
            if loose
            else "Those that sell the most come first, and loose ones last. Smaller variants of a "
            "bundle are left out.",
        ),
        table(heads, rows, "bundles"),
    )


def _substitutes(found: Findings) -> Html:
    if not _has_pairs(found.baskets):
        return _empty(_NO_PAIRS)
    if found.substitutes.is_empty():
        reason = (
            "with so few baskets, two items can miss each other by chance."
            if len(found.baskets) < _FEW
            else f"of the items in {found.substitute_count:,} or more baskets, no two avoid each "
            "other clearly and go with the same other items."
        )
        return _empty("No substitutes were found: ", reason)
    rows = (
        (
            listed([pair["item_a"], pair["item_b"]]),
            listed(pair["mediators"]),
            _whole(pair["count"]),
            _whole(pair["expected_count"]),
            Number(pair["score"], f"{pair['score']:.2f}"),
        )
        for pair in found.substitutes.iter_rows(named=True)
    )
    heads = {
        "Pair": "",
        "Both go with": "",
        "Baskets": "Baskets with both items",
        "By chance": "Baskets that would have both if they were unrelated",
        "Score": "From 0 to 1: how much they avoid each other, times how alike their company is",
    }
    return join(
        tag(
            "p",
            "Items that seldom share a basket, yet go with the same other items. They may be "
            "bought in place of each other; or by different customers, or in different seasons; or "
            "be one product that was renamed. Take them as leads. The score runs from 0 to 1.",
        ),
        _giants(found.baskets),
        table(heads, rows, "pairs"),
    )


def _items(baskets: CodedBaskets, chart: Html) -> Html:
    items = baskets.by_count()
    if items.is_empty():
        return _empty("The data holds no items. Check how it was read.")
    rows = (
        (listed([item]), _whole(count), Number(share, _percent(share)))
        for item, count, share in items.head(_ITEMS).iter_rows()
    )
    cut = f"The table has the {_ITEMS} most frequent of the {items.height:,} items."
    return join(
        chart,
        tag("p", cut) if items.height > _ITEMS else "",
        table({"Item": "", "Baskets": "", "Share of baskets": ""}, rows, "items"),
    )


def _data(baskets: CodedBaskets) -> Html:
    sizes = baskets.sizes()
    facts = {
        "Source": baskets.source,
        "Baskets": f"{len(baskets):,}",
        "Different items": f"{baskets.core.n_items:,}",
        "Items in all baskets": f"{baskets.core.n_cells:,}",
    }
    if len(baskets):
        facts["Items in the median basket"] = f"{sizes.median():,g}"  # type: ignore[str-bytes-safe]
        facts["Items in the largest basket"] = f"{sizes.max():,}"  # type: ignore[str-bytes-safe]
    if empty := (sizes == 0).sum():
        facts["Empty baskets"] = f"{empty:,}"
    dropped = {
        f"Dropped: {reason}": f"{rows:,}" for reason, rows in Baskets(baskets).dropped.rows()
    }
    facts |= dropped or {"Dropped": "nothing"}
    return join(
        tag("dl", *(join(tag("dt", name), tag("dd", value)) for name, value in facts.items())),
        _giants(baskets),
    )


def _giants(baskets: CodedBaskets) -> Html:
    """A caution about very large baskets, if they weigh enough to matter."""
    sizes = baskets.giants()["size"]
    share = float(sizes.sum()) / max(baskets.core.n_cells, 1)
    words = (
        f"{_percent(share)} of all items bought are in just {_counted(len(sizes), 'basket')} of "
        "ten times the usual size or more. Such orders link items that ordinary baskets do not, "
        "so consider a report without them."
    )
    return tag("p", words, class_="caution") if share >= _WEIGHTY else Html()
