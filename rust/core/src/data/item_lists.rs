//! Lists of item codes: itemsets, or one side of some rules.

use rayon::prelude::*;

use crate::{Baskets, Control, Flow, MISSING};

/// The lists that one task sorts.
const BATCH: usize = 1 << 12;

/// Lists of distinct item codes, each in ascending order.
///
/// An item that the coding lacks is [`MISSING`]. A list may have several, and they come last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemLists {
    offsets: Vec<usize>,
    codes: Vec<u32>,
}

impl ItemLists {
    /// The lists `codes[offsets[i]..offsets[i + 1]]`, whose items may be in any order.
    ///
    /// # Panics
    /// If the offsets do not rise from 0 to `codes.len()`.
    pub fn new(offsets: Vec<usize>, mut codes: Vec<u32>, control: &Control) -> Flow<Self> {
        assert_eq!((offsets.first(), offsets.last()), (Some(&0), Some(&codes.len())));
        let (len, mut rest) = (offsets.len() - 1, &mut codes[..]);
        let batches = (0..len).step_by(BATCH).map(|first| {
            let ends = &offsets[first..=len.min(first + BATCH)];
            (ends, rest.split_off_mut(..ends[ends.len() - 1] - ends[0]).expect("rising offsets"))
        });
        batches.collect::<Vec<_>>().into_par_iter().try_for_each(|(ends, codes)| {
            for list in ends.windows(2) {
                codes[list[0] - ends[0]..list[1] - ends[0]].sort_unstable();
            }
            control.check()
        })?;
        Ok(Self { offsets, codes })
    }

    /// The rows of `baskets`, with `code(item)` in place of each item.
    pub fn from_baskets(
        baskets: &Baskets,
        code: impl Fn(u32) -> u32 + Sync,
        control: &Control,
    ) -> Flow<Self> {
        control.afford((4 * baskets.codes().len() + 8 * baskets.len()) as u64)?;
        let codes = baskets.codes().par_iter().with_min_len(BATCH).map(|&item| code(item));
        Self::new(baskets.offsets().to_vec(), codes.collect(), control)
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of all lists, one list after the other.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// One list, with its [`MISSING`] items.
    #[inline]
    pub fn row(&self, at: usize) -> &[u32] {
        &self.codes[self.offsets[at]..self.offsets[at + 1]]
    }

    /// One list, without its [`MISSING`] items.
    #[inline]
    pub fn known(&self, at: usize) -> &[u32] {
        let row = self.row(at);
        &row[..row.iter().rposition(|&item| item != MISSING).map_or(0, |last| last + 1)]
    }

    /// Whether a list has no [`MISSING`] item.
    #[inline]
    pub fn is_complete(&self, at: usize) -> bool {
        self.row(at).last() != Some(&MISSING)
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|at| self.row(at))
    }

    /// The lists that have no [`MISSING`] item.
    pub fn complete_rows(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).filter(|&at| self.is_complete(at)).map(|at| self.row(at))
    }

    /// For each code up to the largest here, the number of lists that hold it.
    pub fn counts(&self) -> Vec<u32> {
        let known = self.codes.iter().filter(|&&item| item != MISSING);
        let mut counts = vec![0; known.clone().max().map_or(0, |&item| item as usize + 1)];
        known.for_each(|&item| counts[item as usize] += 1);
        counts
    }

    /// Sets the flag of each item that a list holds.
    pub fn mark(&self, flags: &mut [bool]) {
        let known = self.codes.iter().filter(|&&item| item != MISSING);
        known.for_each(|&item| flags[item as usize] = true);
    }
}

impl<L: IntoIterator<Item = u32>> FromIterator<L> for ItemLists {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let (mut offsets, mut codes) = (vec![0], Vec::new());
        for list in lists {
            let start = codes.len();
            codes.extend(list);
            codes[start..].sort_unstable();
            offsets.push(codes.len());
        }
        Self { offsets, codes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Instruction, run};

    #[test]
    fn lists_are_sorted_with_unknown_items_last() {
        let lists =
            (0..3 * BATCH as u32).map(|at| [MISSING, at + 1, at].into_iter().skip(at as usize % 4));
        let expected: ItemLists = lists.clone().collect();
        let (offsets, codes) = (expected.offsets.clone(), lists.flatten().collect());
        let found =
            run(Some(2), |_| Instruction::Go, |control| ItemLists::new(offsets, codes, control));
        assert_eq!(found.unwrap(), expected);
        assert_eq!((expected.row(0), expected.known(0)), (&[0, 1, MISSING][..], &[0, 1][..]));
        assert_eq!(expected.complete_rows().take(3).collect::<Vec<_>>(), [&[1, 2][..], &[2], &[]]);
    }
}
