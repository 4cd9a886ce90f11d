//! Compares each rule of a table with the rules that have a part of its antecedent.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Sides;
use super::sides::Rule;
use crate::count::memo::{Key, Memo};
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
    let room = 3 * sides.len() / 2 + index.cells().min(1 << 16);
    control.afford(16 * room as u64)?;
    let memo = Memo::with_room(&index, room);
    let malformed = AtomicUsize::new(usize::MAX);
    let judged = sides.map(control, Notes::default, |notes, rule| {
        let Rule { at, antecedent, consequent } = rule;
        control.limit("items in one antecedent", antecedent.len(), LONGEST_ANTECEDENT)?;
        let shared = |item: &u32| *item != MISSING && antecedent.contains(item);
        if antecedent.is_empty() || consequent.is_empty() || consequent.iter().any(shared) {
            malformed.fetch_min(at, Relaxed);
            return Ok(absent);
        }
        let own = (rules.counts[at] as u32, rules.antecedent_counts[at] as u32);
        if own.1 == 0 || !rule.is_known() {
            return Ok(absent);
        }
        // In a mined table most sub-rules are made of the sides of other rows, so need no counting.
        let key = memo.key(antecedent);
        notes.push(&memo, key, own.1);
        notes.push(&memo, key ^ memo.key(consequent), own.0);
        judge(&memo, (antecedent, consequent), own)
    })?;
    Ok(match malformed.into_inner() {
        usize::MAX => Ok(judged),
        at => Err(Malformed(at)),
    })
}

/// Counts on their way to the memo. Each waits here while its place is loaded from memory.
#[derive(Default)]
struct Notes {
    waiting: [Option<(Key, u32)>; 4],
    next: usize,
}

impl Notes {
    #[inline]
    fn push(&mut self, memo: &Memo, key: Key, count: u32) {
        memo.prefetch(key);
        self.next = (self.next + 1) % self.waiting.len();
        if let Some((key, count)) = self.waiting[self.next].replace((key, count)) {
            memo.remember(key, count);
        }
    }
}
