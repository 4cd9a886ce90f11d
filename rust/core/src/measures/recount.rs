//! Counts the rules of a table in any baskets.

use super::Sides;
use crate::count::memo::Memo;
use crate::{Baskets, Control, Flow, Index, MISSING};

/// For each rule, the numbers of baskets with both its sides, its antecedent, and its consequent.
pub fn recount(baskets: &Baskets, rules: Sides, control: &Control) -> Flow<Vec<[u32; 3]>> {
    let index = Index::new(baskets, &rules.used(baskets), control)?;
    let room = rules.len().min(1 << 22);
    control.afford(16 * room as u64)?;
    let memo = Memo::with_room(&index, room);
    let count = |items: &[u32]| if items.contains(&MISSING) { 0 } else { memo.count(items) };
    rules.map(control, Vec::new, |both, rule| {
        rule.union(both);
        Ok([count(both), count(rule.antecedent), count(rule.consequent)])
    })
}
