"""Recommendations, evaluation and the report."""

from basketry.usage.evaluation import evaluate
from basketry.usage.recommendations import recommend
from basketry.usage.reporting import report

__all__ = ["evaluate", "recommend", "report"]
