"""A generated shop, with planted patterns to find."""

from dataclasses import dataclass

import polars as pl

from basketry import _core
from basketry.baskets import Baskets
from basketry.coded import CodedBaskets
from basketry.run.checks import whole
from basketry.run.job import Job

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


@dataclass(frozen=True)
class Shop:
    """What customers buy, in item codes. `basketry_core::sample::Shop` explains the fields."""

    departments: list[list[int]]
    patterns: list[tuple[float, list[int], float, list[int]]]
    go_on: float = 0.82
    stay: float = 0.45


def sample(baskets: int = 10_000, *, seed: int = 0) -> Baskets:
    """Generate the baskets of a grocery shop. The same seed gives the same baskets.

    Customers wander through the `DEPARTMENTS` of `basketry.shop`, which also lists the planted
    `BUNDLES`, `RARE_COMPANIONS` and `SUBSTITUTES`.

    Examples:
        >>> len(sample(500))
        500
    """
    patterns = [
        *((share, items, 0.85, ()) for items, share in BUNDLES.items()),
        *((share, items, 0.97, ()) for items, share in RARE_COMPANIONS.items()),
        *((share, company, 0.5, pair) for pair, (share, company) in SUBSTITUTES.items()),
    ]
    planted = {item for _, each_of, _, one_of in patterns for item in (*each_of, *one_of)}
    products = sorted(planted.union(*DEPARTMENTS.values()))
    code = {product: at for at, product in enumerate(products)}
    shop = Shop(
        departments=[
            [code[item] for rank, item in enumerate(items, 1) for _ in range(120 // rank)]
            for items in DEPARTMENTS.values()
        ],
        patterns=[
            (share, [code[item] for item in each_of], chance, [code[item] for item in one_of])
            for share, each_of, chance, one_of in patterns
        ],
    )
    whole("seed", seed, least=0)
    size = whole("baskets", baskets, least=0)
    core = _core.sample(pl.DataFrame({"item": products}), shop, size, int(seed) % 2**64, Job())
    return Baskets(CodedBaskets(core, f"sample with seed {seed}"))
