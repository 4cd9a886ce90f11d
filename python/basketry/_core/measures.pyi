import polars as pl
from basketry._job import Job

from . import Table

def hypergeometric(counts: pl.DataFrame, quantity: str, job: Job) -> Table:
    """A `value` per row of the four counts of a rule: NaN where they are impossible."""
