//! Association rules.

pub(crate) mod best;
mod given;
mod mined;
pub(crate) mod ranking;
mod selection;
mod splits;
mod sub_rules;
pub(crate) mod table;

pub use given::rules_from;
pub use mined::rules;
pub use splits::{MissingSubset, Splits, Subsets};
pub use table::{RuleColumns, RuleTable};

use crate::Ratio;

/// What the best rules are best by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum By {
    Leverage,
    Support,
    Confidence,
    Lift,
}

/// Which rules to find.
#[derive(Debug, Clone)]
pub struct RuleQuery {
    /// For both sides together. At least 1.
    pub min_count: u32,
    pub min_confidence: Ratio,
    pub min_lift: Ratio,
    /// For both sides together.
    pub max_size: usize,
    pub max_consequent_size: usize,
    /// For each item, whether it may be in an antecedent.
    pub antecedent: Vec<bool>,
    /// For each item, whether it may be in a consequent.
    pub consequent: Vec<bool>,
    /// Keeps only this many of the productive rules: those more confident than every rule with a
    /// part of their antecedent. Ties go to fewer items, then to the sides' label order.
    pub top: Option<(usize, By)>,
}
