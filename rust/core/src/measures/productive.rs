//! Compares each rule of a table with the rules that have a part of its antecedent.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Sides;
use super::sides::Rule;
use crate::count::memo::Memo;
use crate::{Baskets, Control, Flow, Index, MISSING, Ratio};

/// The search of sub-rules recurses once per item.
const LONGEST_ANTECEDENT: usize = 1_000;

/// The first rule with an empty side, or with an item on both sides.
pub struct Malformed(pub usize);

/// For each rule, its count and its antecedent's, and the same of the most confident rule with a
/// proper part of its antecedent.
pub fn best_sub_rules(
    baskets: &Baskets,
    rules: Sides,
    control: &Control,
) -> Flow<Result<Vec<[u32; 4]>, Malformed>> {
    compare(
        baskets,
        rules,
        |own| [own.0, own.1, 0, 1],
        control,
        |memo, sides, own| {
            let best = memo.best_sub_rule(sides, own, control)?;
            Ok([own.0, own.1, best.0, best.1])
        },
    )
}

/// For each rule, whether it is more confident than all those, and by `margin` at least.
pub fn productive(
    baskets: &Baskets,
    rules: Sides,
    margin: Ratio,
    control: &Control,
) -> Flow<Result<Vec<bool>, Malformed>> {
    compare(
        baskets,
        rules,
        |_| false,
        control,
        |memo, sides, own| {
            let productive = memo.is_productive(sides, own, control)?;
            if !productive || margin.numerator == 0 {
                return Ok(productive);
            }
            let best = memo.best_sub_rule(sides, own, control)?;
            let [a, x, e, f] = [own.0, own.1, best.0, best.1].map(u64::from);
            Ok(margin.admits((a * f).saturating_sub(e * x), x * f))
        },
    )
}

/// What `verdict` says of each rule, or `absent` if its antecedent or one of its items never occurs.
fn compare<T: Default + Copy + Send + Sync>(
    baskets: &Baskets,
    rules: Sides,
    absent: impl Fn((u32, u32)) -> T + Sync,
    control: &Control,
    verdict: impl Fn(&Memo, (&[u32], &[u32]), (u32, u32)) -> Flow<T> + Sync,
) -> Flow<Result<Vec<T>, Malformed>> {
    let index = Index::new(baskets, &rules.used(baskets), control)?;
    let room = 3 * rules.len() / 2 + index.cells().min(1 << 16);
    control.afford(16 * room as u64)?;
    let memo = Memo::with_room(&index, room);
    let malformed = AtomicUsize::new(usize::MAX);
    let verdicts = rules.map(
        control,
        || (),
        |(), rule| {
            let Rule { at, antecedent, consequent } = rule;
            control.limit("items in one antecedent", antecedent.len(), LONGEST_ANTECEDENT)?;
            let shared = |item: &u32| *item != MISSING && antecedent.contains(item);
            if antecedent.is_empty() || consequent.is_empty() || consequent.iter().any(shared) {
                malformed.fetch_min(at, Relaxed);
                return Ok(absent((0, 0)));
            }
            // A table's own counts are not used, as one that was edited would mislead about other rows.
            let of = if antecedent.contains(&MISSING) { 0 } else { memo.count(antecedent) };
            if of == 0 || !rule.is_known() {
                return Ok(absent((0, of)));
            }
            let key = memo.key(antecedent) ^ memo.key(consequent);
            let held = memo.count_keyed(key, || [antecedent, consequent].concat());
            verdict(&memo, (antecedent, consequent), (held, of))
        },
    )?;
    Ok(match malformed.into_inner() {
        usize::MAX => Ok(verdicts),
        at => Err(Malformed(at)),
    })
}
