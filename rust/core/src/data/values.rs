//! What each item of each basket is worth.

use rayon::prelude::*;

use crate::{Baskets, Control, Flow, MISSING};

impl Baskets {
    /// Gives these baskets values, from rows as [`Baskets::new`] took them: those of basket `i`
    /// are at `offsets[i]..offsets[i + 1]`, with `codes` as they are here, or [`MISSING`]. The
    /// values of one item in one basket add up.
    ///
    /// # Panics
    /// If a row has an item that its basket lacks.
    pub fn with_values(
        mut self,
        offsets: &[usize],
        codes: &[u32],
        values: &[i64],
        control: &Control,
    ) -> Flow<Self> {
        let magnitude: u128 = values.par_iter().map(|value| value.unsigned_abs() as u128).sum();
        let magnitude = magnitude.min(usize::MAX as u128) as usize;
        control.limit("units of value in all", magnitude, (1 << 62) - 1)?;
        control.afford(8 * self.codes().len() as u64)?;
        let mut sums = vec![0; self.codes().len()];
        let mut rest = &mut sums[..];
        let shares = self.shares().into_iter().map(|share| {
            let cells = self.offsets()[share.end] - self.offsets()[share.start];
            (share, rest.split_off_mut(..cells).expect("cells"))
        });
        shares.collect::<Vec<_>>().into_par_iter().try_for_each(|(share, mut rest)| {
            let mut places = vec![0; self.counts().len()];
            for basket in share {
                control.check()?;
                let (row, given) = (self.row(basket), offsets[basket]..offsets[basket + 1]);
                let sums = rest.split_off_mut(..row.len()).expect("cells");
                if *row == codes[given.clone()] {
                    sums.copy_from_slice(&values[given]);
                    continue;
                }
                (0..).zip(row).for_each(|(place, &item): (u32, _)| places[item as usize] = place);
                for at in given.filter(|&at| codes[at] != MISSING) {
                    let place = places[codes[at] as usize] as usize;
                    assert_eq!(row[place], codes[at]);
                    sums[place] += values[at];
                }
            }
            Ok(())
        })?;
        self.values = Some(sums);
        Ok(self)
    }

    /// The sum of the values of each item.
    pub fn item_values(&self) -> Option<Vec<i64>> {
        let mut sums = vec![0; self.counts().len()];
        let cells = self.codes().iter().zip(self.values()?);
        cells.for_each(|(&item, value)| sums[item as usize] += value);
        Some(sums)
    }

    /// The values in the order of [`Self::sorted_codes`].
    pub fn sorted_values(&self, control: &Control) -> Flow<Option<Vec<i64>>> {
        let Some(values) = self.values() else { return Ok(None) };
        control.afford(8 * values.len() as u64)?;
        let (mut sorted, mut row) = (Vec::with_capacity(values.len()), Vec::new());
        for ends in self.offsets().windows(2) {
            control.check()?;
            row.extend((ends[0]..ends[1]).map(|at| (self.codes()[at], values[at])));
            row.sort_unstable();
            sorted.extend(row.drain(..).map(|(_, value)| value));
        }
        Ok(Some(sorted))
    }
}
