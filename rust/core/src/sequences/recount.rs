//! Counts of rules that the search does not have at hand.

use foldhash::HashMap;
use itertools::Itertools;

use super::ends::Ends;
use super::table::Table;
use crate::rules::table::Counts;
use crate::{Control, Flow};

/// A memo is emptied once it has this many entries.
const MEMO_ENTRIES: usize = 1 << 18;

/// Counts in the first table of a search, whose items are ranks. Sides are in descending order.
#[derive(Default)]
pub struct Recount {
    /// By the two sides: the rows that hold the first, and those that hold the rule.
    memo: HashMap<(Vec<u32>, Vec<u32>), (u32, u32)>,
    ends: Ends,
    others: Ends,
}

impl Recount {
    /// The number of rows that hold all the items within the span.
    pub fn itemset(&mut self, table: &Table, items: &[u32]) -> u32 {
        self.rule(table, items.to_vec(), &[]).0
    }

    /// Whether a rule is more confident than any with a part of its first side that is not empty.
    pub fn is_productive(
        &mut self,
        table: &Table,
        (before, after): (&[u32], &[u32]),
        counts: Counts,
        control: &Control,
    ) -> Flow<bool> {
        for size in 1..before.len() {
            for part in before.iter().copied().combinations(size) {
                control.check()?;
                let (held, both) = self.rule(table, part, after);
                if !counts.beats(both, held) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn rule(&mut self, table: &Table, before: Vec<u32>, after: &[u32]) -> (u32, u32) {
        let Self { memo, ends, others } = self;
        if memo.len() >= MEMO_ENTRIES {
            memo.clear();
        }
        *memo.entry((before, after.to_vec())).or_insert_with_key(|(before, after)| {
            ends.of_item(table, table.list(before[0]));
            for &item in &before[1..] {
                std::mem::swap(ends, others);
                ends.join(table, others, table.list(item));
            }
            let held = ends.count() as u32;
            for &item in after {
                std::mem::swap(ends, others);
                ends.followed(table, others, table.list(item));
            }
            (held, ends.count() as u32)
        })
    }
}
