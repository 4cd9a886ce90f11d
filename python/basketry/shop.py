"""A generated shop, with planted patterns to find."""

import zlib
from dataclasses import dataclass, replace

import polars as pl

from basketry import _core
from basketry.baskets import Baskets
from basketry.coded import CodedBaskets
from basketry.run.checks import whole
from basketry.run.job import Job
from basketry.run.options import Option, checked, switch, whole_number

# Within a department, the first products sell best.
_DEPARTMENTS = {
    "bakery": "white bread, rolls, rye bread, baguette, croissant, bagels, muffins, crispbread, "
    "pitta, doughnuts, scones, brioche",
    "dairy": "milk, eggs, yogurt, cheddar, cream, mozzarella, cottage cheese, feta, kefir, "
    "sour cream, brie, custard",
    "drinks": "mineral water, orange juice, lager, coffee, red wine, apple juice, lemonade, "
    "white wine, cider, cocoa, tonic water, ginger ale",
    "frozen": "pizza, ice cream, frozen peas, oven chips, fish fingers, frozen berries, spinach, "
    "dumplings, sorbet, lasagne, waffles, puff pastry",
    "fruit": "bananas, apples, oranges, grapes, lemons, strawberries, pears, melon, peaches, "
    "kiwis, plums, mango",
    "household": "toilet paper, dish soap, bin bags, kitchen roll, laundry powder, sponges, foil, "
    "batteries, bleach, candles, light bulbs, matches",
    "meat and fish": "chicken, minced beef, ham, bacon, salmon, pork chops, salami, tuna, prawns, "
    "turkey, steak, cod",
    "pantry": "rice, sugar, flour, olive oil, oats, baked beans, honey, ketchup, lentils, salt, "
    "vinegar, stock cubes",
    "snacks": "chocolate, biscuits, peanuts, popcorn, crackers, wine gums, raisins, pretzels, "
    "cereal bars, almonds, mints, liquorice",
    "vegetables": "potatoes, onions, tomatoes, carrots, cucumber, lettuce, peppers, mushrooms, "
    "broccoli, garlic, leeks, courgettes",
}
DEPARTMENTS = {name: products.split(", ") for name, products in _DEPARTMENTS.items()}

# Products that many buy together, with the share of baskets that get them.
BUNDLES = {
    ("parmesan", "spaghetti", "tomato sauce"): 0.06,
    ("burger buns", "burgers", "charcoal", "mustard"): 0.04,
    ("avocado", "salsa", "tortillas"): 0.03,
    ("baby wipes", "nappies"): 0.025,
}
# Products that few buy, and hardly ever apart.
RARE_COMPANIONS = {
    ("blinis", "caviar"): 0.002,
    ("nori", "sushi rice", "wasabi"): 0.003,
    ("fondue cheese", "kirsch"): 0.0015,
    ("birthday candles", "cake mix", "icing"): 0.0025,
}
# Products bought in place of each other, with the share of baskets and what goes with either.
SUBSTITUTES = {
    ("cola", "diet cola"): (0.16, ("crisps", "ice cubes")),
    ("butter", "margarine"): (0.14, ("jam", "toast bread")),
    ("black tea", "green tea"): (0.12, ("shortbread", "tea filters")),
}
# Products that returning customers buy one after the other, mostly on different visits.
SEQUELS = [
    ("coffee machine", "coffee pods", "descaler"),
    ("flower seeds", "plant food"),
    ("shoe polish", "shoe brush"),
]
# In cents. The other products cost from 0.79 to 3.69.
_PRICES = {
    "caviar": 2490,
    "charcoal": 599,
    "coffee machine": 3900,
    "kirsch": 1290,
    "nappies": 899,
    "red wine": 749,
    "salmon": 649,
    "steak": 990,
    "white wine": 699,
}
# The shop is open from 8 to 20 o'clock on each day of one year.
_YEAR, _DAYS, _OPENS, _SECONDS_OPEN = 2025, 365, 8, 12 * 3600


@dataclass(frozen=True)
class Habits:
    """What returning customers do. `basketry_core::sample::Habits` explains the fields."""

    sequels: list[list[int]]
    come_back: float = 0.92
    loyalty: float = 0.5
    begin: float = 0.015
    follow: float = 0.4
    at_once: float = 0.03


@dataclass(frozen=True)
class Shop:
    """What customers buy, in item codes. `basketry_core::sample::Shop` explains the fields."""

    departments: list[list[int]]
    patterns: list[tuple[float, list[int], float, list[int]]]
    habits: Habits | None
    prices: list[int] | None
    go_on: float = 0.82
    stay: float = 0.45


def _seed(name: str, seed: int) -> int:
    whole(name, seed, least=0)
    return int(seed) % 2**64


@checked(
    baskets=whole_number("How many baskets to make.", least=0),
    seed=Option("The same seed gives the same baskets.", _seed, int, "N"),
    customers=switch(
        "Whether customers come back, with a favourite in each department and the planted "
        "`SEQUELS`. Only this option changes the items of the baskets."
    ),
    times=switch("Whether the baskets have a time. They are spread over one year, in order."),
    prices=switch("Whether items have a value: their price times the number bought."),
)
def sample(
    baskets: int = 10_000,
    *,
    seed: int = 0,
    customers: bool = False,
    times: bool = False,
    prices: bool = False,
) -> Baskets:
    """Generate the baskets of a grocery shop.

    Customers wander through the `DEPARTMENTS` of `basketry.shop`, which also lists the planted
    `BUNDLES`, `RARE_COMPANIONS` and `SUBSTITUTES`.

    Examples:
        >>> len(sample(500))
        500
    """
    products, shop = _shop(customers, prices)
    core, visits = _core.sample(pl.DataFrame({"item": products}), shop, baskets, seed, Job())
    coded = CodedBaskets(core, f"sample with seed {seed}", decimals=2 if prices else None)
    if customers:
        coded = _interleaved(coded, pl.DataFrame(visits)["first"].cum_sum().cast(pl.Int64))
    if times:
        coded = replace(coded, context=pl.DataFrame([*coded.context, _times(baskets)]))
    return Baskets(coded)


def _shop(customers: bool, prices: bool) -> tuple[list[str], Shop]:
    """The products in label order, and the shop in their codes."""
    patterns = [
        *((share, items, 0.85, ()) for items, share in BUNDLES.items()),
        *((share, items, 0.97, ()) for items, share in RARE_COMPANIONS.items()),
        *((share, company, 0.5, pair) for pair, (share, company) in SUBSTITUTES.items()),
    ]
    planted = {item for _, each_of, _, one_of in patterns for item in (*each_of, *one_of)}
    products = sorted(planted.union(*DEPARTMENTS.values(), *SEQUELS))
    code = {product: at for at, product in enumerate(products)}
    cents = [_PRICES.get(name, 79 + 10 * (zlib.crc32(name.encode()) % 30)) for name in products]
    return products, Shop(
        departments=[
            [code[item] for rank, item in enumerate(items, 1) for _ in range(120 // rank)]
            for items in DEPARTMENTS.values()
        ],
        patterns=[
            (share, [code[item] for item in each_of], chance, [code[item] for item in one_of])
            for share, each_of, chance, one_of in patterns
        ],
        habits=Habits([[code[item] for item in items] for items in SEQUELS]) if customers else None,
        prices=cents if prices else None,
    )


def _interleaved(baskets: CodedBaskets, customers: pl.Series) -> CodedBaskets:
    """The baskets in an order that spreads each customer's visits over the whole."""
    context, position = pl.DataFrame({"customer": customers}), pl.int_range(pl.len())
    # Multiples of the golden ratio fall evenly between 0 and 1, in no regular order.
    delay = position * (5**0.5 - 1) / 2 % 1
    moments = (position.over("customer") + delay) / pl.len().over("customer")
    order = context.select(pl.arg_sort_by(moments, position)).to_series()
    return replace(replace(baskets, context=context).take(order, Job()), keys=None)


def _times(baskets: int) -> pl.Series:
    second = pl.int_range(baskets) * (_DAYS * _SECONDS_OPEN) // max(baskets, 1)
    since = pl.duration(days=second // _SECONDS_OPEN, seconds=second % _SECONDS_OPEN)
    return pl.select(time=pl.datetime(_YEAR, 1, 1, _OPENS) + since).to_series()
