//! The items of the rules in a user's table.

use rayon::prelude::*;

use crate::{Baskets, Control, Flow, MISSING};

/// One side of each rule: rows with codes of their own, and what each code is in other data, or
/// [`MISSING`].
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub rows: &'a Baskets,
    pub codes: &'a [u32],
}

impl Side<'_> {
    #[inline]
    pub(super) fn items(&self, rule: usize) -> impl Iterator<Item = u32> {
        self.rows.row(rule).iter().map(|&own| self.codes[own as usize])
    }
}

/// The antecedents and the consequents of some rules.
#[derive(Clone, Copy)]
pub struct Sides<'a>(pub [Side<'a>; 2]);

/// The items of one rule, in no order.
#[derive(Default)]
pub(super) struct Rule {
    pub at: usize,
    pub antecedent: Vec<u32>,
    pub consequent: Vec<u32>,
}

impl Rule {
    /// Whether the other data has every item.
    #[inline]
    pub fn is_known(&self) -> bool {
        !self.antecedent.contains(&MISSING) && !self.consequent.contains(&MISSING)
    }
}

impl Sides<'_> {
    pub(super) fn len(&self) -> usize {
        self.0[0].rows.len()
    }

    /// For each item of `baskets`, whether a rule has it.
    pub(super) fn used(&self, baskets: &Baskets) -> Vec<bool> {
        let mut used = vec![false; baskets.counts().len()];
        let codes = self.0.iter().flat_map(|side| side.codes);
        codes.filter(|&&code| code != MISSING).for_each(|&code| used[code as usize] = true);
        used
    }

    /// A value for each rule, as one stage of the call. Threads get their state from `init`.
    pub(super) fn map<S, T: Default + Clone + Send>(
        &self,
        control: &Control,
        init: impl Fn() -> S + Sync,
        value: impl Fn(&mut S, &mut Rule) -> Flow<T> + Sync,
    ) -> Flow<Vec<T>> {
        let batch = (self.len() / 256).clamp(1, 1 << 12);
        let mut values = vec![T::default(); self.len()];
        control.begin(self.len());
        let batches = values.par_chunks_mut(batch).enumerate();
        let init = || (init(), Rule::default());
        batches.try_for_each_init(init, |(state, rule), (number, values)| {
            for (out, at) in values.iter_mut().zip(number * batch..) {
                control.check()?;
                rule.at = at;
                for (items, side) in
                    [&mut rule.antecedent, &mut rule.consequent].into_iter().zip(self.0)
                {
                    items.clear();
                    items.extend(side.items(at));
                }
                *out = value(state, rule)?;
            }
            control.advance(values.len());
            Ok(())
        })?;
        Ok(values)
    }
}
