//! Sequential patterns and rules.
