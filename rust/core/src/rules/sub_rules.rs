//! Compares a rule with those that have a part of its antecedent.

use std::cmp::Ordering;

use crate::count::memo::{Key, Memo};
use crate::{Control, Flow};

/// For an antecedent of this many items, bounds would cost more lookups than they save.
const SHORT: usize = 4;

impl Memo<'_> {
    /// Whether a rule that holds in `count` of the `antecedent_count` baskets is more confident
    /// than every rule with a proper part of its antecedent. The sides share no item.
    pub fn is_productive(
        &self,
        sides: (&[u32], &[u32]),
        (count, antecedent_count): (u32, u32),
        control: &Control,
    ) -> Flow<bool> {
        let own = Confidence { held: count, of: antecedent_count };
        let mut search = SubRules { memo: self, sides, control, bar: own, first_tie_ends: true };
        search.run(own).map(|ended| !ended)
    }

    /// The count and the antecedent's count of the most confident rule with a proper part of this
    /// rule's antecedent, which occurs. The sides share no item.
    pub fn best_sub_rule(
        &self,
        sides: (&[u32], &[u32]),
        (count, antecedent_count): (u32, u32),
        control: &Control,
    ) -> Flow<(u32, u32)> {
        let bar = Confidence { held: 0, of: 1 };
        let mut search = SubRules { memo: self, sides, control, bar, first_tie_ends: false };
        search.run(Confidence { held: count, of: antecedent_count })?;
        Ok((search.bar.held, search.bar.of))
    }
}

#[derive(Clone, Copy)]
struct Confidence {
    held: u32,
    of: u32,
}

impl Confidence {
    /// The highest confidence of a rule that holds `held` times at most, and fails as often as
    /// this one at least.
    #[inline]
    fn at_best(self, held: u32) -> Self {
        Self { held, of: held.saturating_add(self.of.saturating_sub(self.held)) }
    }
}

/// The positions of the items taken out of an antecedent, last first.
struct Removed<'r>(usize, Option<&'r Removed<'r>>);

/// A search of the rules with a part of one antecedent, by taking items out from left to right.
struct SubRules<'s, 'm> {
    memo: &'s Memo<'m>,
    sides: (&'s [u32], &'s [u32]),
    control: &'s Control,
    /// The confidence to beat.
    bar: Confidence,
    /// Whether the search is only for any rule that reaches the bar.
    first_tie_ends: bool,
}

impl SubRules<'_, '_> {
    #[inline]
    fn wants(&self, rule: Confidence) -> bool {
        let cross = |a: Confidence, b: Confidence| u64::from(a.held) * u64::from(b.of);
        match cross(rule, self.bar).cmp(&cross(self.bar, rule)) {
            Ordering::Equal => self.first_tie_ends,
            order => order.is_gt(),
        }
    }

    /// Judges a rule, and tells whether that ends the search.
    #[inline]
    fn offer(&mut self, rule: Confidence) -> bool {
        if !self.wants(rule) {
            return false;
        }
        self.bar = rule;
        self.first_tie_ends || rule.held == rule.of
    }

    /// What is left of the antecedent's items before `end`, and then `more`.
    fn spell(&self, end: usize, removed: &Removed, more: &[u32]) -> Vec<u32> {
        let mut items = Vec::with_capacity(end + more.len());
        items.extend(&self.sides.0[..end]);
        let positions = std::iter::successors(Some(removed), |Removed(_, earlier)| *earlier)
            .map(|Removed(at, _)| *at);
        positions.filter(|&at| at < end).for_each(|at| _ = items.swap_remove(at));
        items.extend(more);
        items
    }

    /// The confidence of a part of the antecedent, given its key and the consequent's. `items`
    /// lists that part, if that proves necessary.
    #[inline(always)]
    fn confidence(&self, (part, target): (Key, Key), items: impl Fn() -> Vec<u32>) -> Confidence {
        Confidence {
            held: self.memo.count_keyed(part ^ target, || [&items(), self.sides.1].concat()),
            of: self.memo.count_keyed(part, &items),
        }
    }

    /// Searches below the whole rule, and tells whether the search ended early.
    fn run(&mut self, own: Confidence) -> Flow<bool> {
        let (memo, (antecedent, consequent)) = (self.memo, self.sides);
        let (whole, target) = (memo.key(antecedent), memo.key(consequent));
        antecedent.chunks(1).for_each(|item| memo.prefetch(whole ^ target ^ memo.key(item)));
        let held = memo.count_keyed(target, || consequent.to_vec());
        if self.offer(Confidence { held, of: memo.count_keyed(Key::default(), Vec::new) }) {
            return Ok(true);
        }
        // The largest parts are the likeliest to be as confident.
        for at in 0..antecedent.len() {
            self.control.check()?;
            let part = whole ^ memo.key(&antecedent[at..=at]);
            let items = || [&antecedent[..at], &antecedent[at + 1..]].concat();
            if self.offer(self.confidence((part, target), items)) {
                return Ok(true);
            }
        }
        match antecedent.len() {
            ..=2 => Ok(false),
            3..=SHORT => Ok(self.try_smaller(target)),
            _ => self.descend((whole, target), own, target, None),
        }
    }

    /// Tries every part that lacks two items or more, each an item away from the one before.
    fn try_smaller(&mut self, target: Key) -> bool {
        let (antecedent, mut part) = (self.sides.0, Key::default());
        (1u32..1 << antecedent.len()).any(|step| {
            let (at, chosen) = (step.trailing_zeros() as usize, step ^ step >> 1);
            part = part ^ self.memo.key(&antecedent[at..=at]);
            let items = || {
                let kept = (0..antecedent.len()).filter(|at| chosen >> at & 1 == 1);
                kept.map(|at| antecedent[at]).collect()
            };
            chosen.count_ones() as usize + 2 <= antecedent.len()
                && self.offer(self.confidence((part, target), items))
        })
    }

    /// Takes out each item after the last `removed`. `kept` is the key of the consequent with the
    /// items that stay, which are those before.
    fn descend(
        &mut self,
        (part, target): (Key, Key),
        own: Confidence,
        mut kept: Key,
        removed: Option<&Removed>,
    ) -> Flow<bool> {
        let (memo, (antecedent, consequent)) = (self.memo, self.sides);
        for at in removed.map_or(0, |Removed(last, _)| last + 1)..antecedent.len() {
            self.control.check()?;
            let (item, removed) = (memo.key(&antecedent[at..=at]), &Removed(at, removed));
            let last = at + 1 == antecedent.len();
            // No rule from here on holds more often than the kept items do, or fails less often
            // than a rule with more items.
            let most =
                (!last).then(|| memo.count_keyed(kept, || self.spell(at, removed, consequent)));
            if most.is_some_and(|most| !self.wants(own.at_best(most))) {
                break;
            }
            let keys = (part ^ item, target);
            let rule = self.confidence(keys, || self.spell(antecedent.len(), removed, &[]));
            if self.offer(rule)
                || (most.is_some_and(|most| self.wants(rule.at_best(most)))
                    && self.descend(keys, rule, kept, Some(removed))?)
            {
                return Ok(true);
            }
            kept = kept ^ item;
        }
        Ok(false)
    }
}
