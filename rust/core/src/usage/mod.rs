//! Recommendations, evaluation and the report.
