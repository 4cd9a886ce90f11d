//! The items of the rules in a user's table.

use rayon::prelude::*;

use crate::{Baskets, Control, Flow, ItemLists, MISSING};

/// The antecedents and the consequents of some rules.
#[derive(Clone, Copy)]
pub struct Sides<'a>(pub(super) [&'a ItemLists; 2]);

/// The items of one rule.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub at: usize,
    pub antecedent: &'a [u32],
    pub consequent: &'a [u32],
}

impl Rule<'_> {
    /// Whether no item is [`MISSING`].
    #[inline]
    pub fn is_known(&self) -> bool {
        self.antecedent.last() != Some(&MISSING) && self.consequent.last() != Some(&MISSING)
    }

    /// Puts the distinct items of both sides in `items`, in ascending order.
    pub fn union(&self, items: &mut Vec<u32>) {
        items.clear();
        items.extend(itertools::merge(self.antecedent, self.consequent));
        items.dedup();
    }
}

impl<'a> Sides<'a> {
    /// # Panics
    /// If the sides differ in length.
    pub fn new(antecedents: &'a ItemLists, consequents: &'a ItemLists) -> Self {
        assert_eq!(antecedents.len(), consequents.len());
        Self([antecedents, consequents])
    }

    pub(super) fn len(&self) -> usize {
        self.0[0].len()
    }

    #[inline]
    pub(super) fn rule(&self, at: usize) -> Rule<'a> {
        Rule { at, antecedent: self.0[0].row(at), consequent: self.0[1].row(at) }
    }

    /// For each item of `baskets`, whether a rule has it.
    pub(super) fn used(&self, baskets: &Baskets) -> Vec<bool> {
        let mut used = vec![false; baskets.counts().len()];
        self.0.iter().for_each(|side| side.mark(&mut used));
        used
    }

    /// A value for each rule, as one stage of the call. Threads get their state from `init`.
    pub(super) fn map<S, T: Default + Clone + Send>(
        &self,
        control: &Control,
        init: impl Fn() -> S + Sync,
        value: impl Fn(&mut S, Rule<'a>) -> Flow<T> + Sync,
    ) -> Flow<Vec<T>> {
        let batch = (self.len() / 256).clamp(1, 1 << 12);
        let mut values = vec![T::default(); self.len()];
        control.begin(self.len());
        let batches = values.par_chunks_mut(batch).enumerate();
        batches.try_for_each_init(&init, |state, (number, values)| {
            for (out, at) in values.iter_mut().zip(number * batch..) {
                control.check()?;
                *out = value(state, self.rule(at))?;
            }
            control.advance(values.len());
            Ok(())
        })?;
        Ok(values)
    }
}
