"""Recommendations, evaluation and the report."""

from basketry.usage.evaluation import evaluate
from basketry.usage.recommendations import recommend

__all__ = ["evaluate", "recommend"]
