//! Sequential patterns and rules.
//!
//! Both searches are depth first. A node knows where its matches end in each sequence (`ends`), and
//! counts the items within reach of those places (`tally`) in a `table` of the sequences. Time
//! limits only change what is within reach.

mod bounds;
mod children;
mod closure;
mod data;
mod dense;
mod ends;
mod found;
mod keeper;
mod path;
mod patterns;
mod recount;
mod rows;
mod rules;
mod table;
mod tally;
mod top;
mod walk;
mod window;

pub use data::{SequenceColumns, Sequences};
pub use found::{PatternColumns, Patterns};
pub use patterns::patterns;
pub use rules::rules;

/// The stack and free memory are checked once in this many levels.
const GUARD_EVERY: usize = 16;

/// Inclusive limits on the times of a match.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    /// Between neighbouring baskets. Times always rise, so up to 1 this is no limit.
    pub min_gap: u64,
    pub max_gap: Option<u64>,
    /// Between the first basket and the last.
    pub max_span: Option<u64>,
}

impl Limits {
    /// Whether a match can come too early, so that the earliest does not stand for all.
    fn has_maximum(&self) -> bool {
        self.max_gap.is_some() || self.max_span.is_some()
    }

    fn needs_times(&self) -> bool {
        self.min_gap > 1 || self.has_maximum()
    }
}

/// Which patterns to find. A pattern's length counts its elements, and its size their items.
#[derive(Debug, Clone)]
pub struct PatternQuery {
    pub closed: bool,
    /// At least 1.
    pub min_count: u32,
    /// At least 1.
    pub min_length: usize,
    pub max_size: usize,
    pub limits: Limits,
    /// Distinct items that a pattern must hold.
    pub containing: Vec<u32>,
    pub excluding: Vec<u32>,
    /// Keeps only this many of the most frequent. Ties go to fewer items, then to label order.
    pub top: Option<usize>,
}
