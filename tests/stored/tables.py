"""The tables and baskets that the stored files hold. Their values must never change."""

import polars as pl

LABELS = ["007", "=1+1", "tea, green", 'pan 7"', "čaj 🍵", " padded ", "[x]"]

TABLES = {
    "itemsets": pl.DataFrame(
        {
            "items": [[label] for label in LABELS] + [sorted(LABELS)],
            "count": [7, 6, 5, 4, 3, 2, 1, 1],
            "support": [count / 7 for count in (7, 6, 5, 4, 3, 2, 1, 1)],
        }
    ),
    "rules": pl.DataFrame(
        {
            "antecedent": [[1], [2, 9007199254740993]],
            "consequent": [[2], [-3]],
            "count": [2, 1],
            "antecedent_count": [2, 3],
            "consequent_count": [3, 1],
            "total": [7, 7],
            "support": [2 / 7, 1 / 7],
            "confidence": [1.0, 1 / 3],
            "lift": [7 / 3, 7 / 3],
            "conviction": [float("inf"), None],
            "consequent_negated": [False, True],
        }
    ),
    "substitutes": pl.DataFrame(
        {
            "item_a": ["007", "=1+1"],
            "item_b": ["tea, green", "čaj 🍵"],
            "count": [0, 3],
            "p_adjusted": [1.5e-300, 0.04],
            "mediators": [["jam", "egg"], []],
        }
    ),
    "empty": pl.DataFrame(
        schema={"items": pl.List(pl.Int32), "count": pl.Int64, "support": pl.Float64}
    ),
}

ORDERS = pl.DataFrame(
    {
        "order": ["A1", "A1", "A1", "B2", "B2", "C3"],
        "item": ["tea", "čaj 🍵", "tea", "tea", "jam", "jam"],
        "quantity": [1, 2, 1, 1, -1, 4],
    }
)
