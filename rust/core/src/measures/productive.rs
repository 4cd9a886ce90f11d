//! Compares each rule of a table with the rules that have a part of its antecedent.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Sides;
use super::sides::Rule;
use crate::rules::memo::Memo;
use crate::{Baskets, Control, Flow, Index, MISSING, Ratio};

/// The search of sub-rules recurses once per item.
const LONGEST_ANTECEDENT: usize = 1_000;

/// Rules with their true counts in the baskets.
pub struct Counted<'a> {
    pub sides: Sides<'a>,
    pub counts: &'a [i64],
    pub antecedent_counts: &'a [i64],
}

/// The first rule with an empty side, or with an item on both sides.
pub struct Malformed(pub usize);

/// For each rule, the count and the antecedent's count of the most confident rule with a proper
/// part of its antecedent.
pub fn best_sub_rules(
    baskets: &Baskets,
    rules: &Counted,
    control: &Control,
) -> Flow<Result<Vec<(u32, u32)>, Malformed>> {
    compare(baskets, rules, (0, 1), control, |memo, sides, own| {
        memo.best_sub_rule(sides, own, control)
    })
}

/// For each rule, whether it is more confident than all those, and by `margin` at least.
pub fn productive(
    baskets: &Baskets,
    rules: &Counted,
    margin: Ratio,
    control: &Control,
) -> Flow<Result<Vec<bool>, Malformed>> {
    compare(baskets, rules, false, control, |memo, sides, own| {
        let productive = memo.is_productive(sides, own, control)?;
        if !productive || margin.numerator == 0 {
            return Ok(productive);
        }
        let best = memo.best_sub_rule(sides, own, control)?;
        let [a, x, e, f] = [own.0, own.1, best.0, best.1].map(u64::from);
        Ok(margin.admits((a * f).saturating_sub(e * x), x * f))
    })
}

/// What `judge` says of each rule, or `absent` if its antecedent or one of its items never occurs.
fn compare<T: Default + Copy + Send + Sync>(
    baskets: &Baskets,
    rules: &Counted,
    absent: T,
    control: &Control,
    judge: impl Fn(&Memo, (&[u32], &[u32]), (u32, u32)) -> Flow<T> + Sync,
) -> Flow<Result<Vec<T>, Malformed>> {
    let sides = rules.sides;
    let index = Index::new(baskets, &sides.used(baskets), control)?;
    let room = 2 * sides.len() + index.cells().min(1 << 16);
    control.afford(16 * room as u64)?;
    let memo = Memo::with_room(&index, room);
    let complete = sides.0.iter().all(|side| !side.codes.contains(&MISSING));
    let own = |rule: &Rule| {
        let counts = (rules.counts[rule.at] as u32, rules.antecedent_counts[rule.at] as u32);
        (counts.1 > 0 && (complete || rule.is_known())).then_some(counts)
    };

    // In a mined table most sub-rules are made of the sides of other rows, so need no counting.
    let malformed = AtomicUsize::new(usize::MAX);
    sides.map(
        control,
        || (),
        |(), rule| {
            let Rule { antecedent, consequent, .. } = &*rule;
            control.limit("items in one antecedent", antecedent.len(), LONGEST_ANTECEDENT)?;
            let shared = |item: &u32| *item != MISSING && antecedent.contains(item);
            if antecedent.is_empty() || consequent.is_empty() || consequent.iter().any(shared) {
                malformed.fetch_min(rule.at, Relaxed);
            } else if let Some((count, antecedent_count)) = own(rule) {
                let key = memo.key(antecedent);
                memo.remember(key, antecedent_count);
                memo.remember(key ^ memo.key(consequent), count);
            }
            Ok(())
        },
    )?;
    if let at @ ..usize::MAX = malformed.into_inner() {
        return Ok(Err(Malformed(at)));
    }
    let judged = sides.map(
        control,
        || (),
        |(), rule| {
            own(rule)
                .map_or(Ok(absent), |own| judge(&memo, (&rule.antecedent, &rule.consequent), own))
        },
    );
    judged.map(Ok)
}
