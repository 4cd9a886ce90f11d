//! The root of a search: the baskets it looks at, and the first table made from them.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::bitmaps::{Bitmaps, Masks, Packer};
use crate::data::baskets::STRIDE;
use crate::search::settings::Settings;
use crate::tidlist::{Column, Cpu};
use crate::{Baskets, Control, Flow};

/// Baskets in a part of a first table of bitmaps, which a thread builds on its own.
pub(super) const PART: usize = 4096;
/// The most cells of a stretch of several baskets.
const STRETCH: usize = 2048;

pub struct Root<'a> {
    baskets: &'a Baskets,
    /// The baskets looked at, unless that is all of them.
    chosen: Option<Vec<u32>>,
    /// The items that may be in a result, latest in the SA-SET order first.
    pub columns: Vec<Column>,
    pub(in crate::search) settings: Settings,
}

impl<'a> Root<'a> {
    /// The baskets that hold all of `containing`, and those of their other items that are in at
    /// least `floor` of them and are not in `excluding`.
    pub fn new(baskets: &'a Baskets, containing: &[u32], excluding: &[u32], floor: u32) -> Self {
        let chosen = (!containing.is_empty()).then(|| baskets.holding(containing));
        let mut counts = match &chosen {
            Some(chosen) => baskets.counts_among(chosen),
            None => baskets.counts().to_vec(),
        };
        (containing.iter().chain(excluding)).for_each(|&item| counts[item as usize] = 0);
        let frequent = counts.into_iter().zip(0..).filter(|&(count, _)| count >= floor);
        let columns = frequent.map(|(count, item)| Column { item, count, source: item });
        let mut columns: Vec<_> = columns.collect();
        columns.par_sort_unstable_by_key(|column| Reverse(baskets.rank(column.item)));
        Self { baskets, chosen, columns, settings: Settings::from_environment() }
    }

    /// The count of the root's own itemset. For a shard it is more than any item's, as an item in
    /// every basket must stay a child for its owner to report.
    pub fn node_count(&self) -> u32 {
        match (self.baskets.owned(), &self.chosen) {
            (Some(_), None) => self.baskets.total() + 1,
            _ => self.count(),
        }
    }

    /// Whether the search covers the itemsets that start with this item.
    pub fn owns(&self, item: u32) -> bool {
        self.baskets.owned().is_none_or(|owned| owned[item as usize])
    }

    /// The number of baskets looked at.
    pub(in crate::search) fn count(&self) -> u32 {
        self.chosen.as_ref().map_or(self.baskets.len(), Vec::len) as u32
    }

    /// The basket looked at that comes at position `at` among those.
    #[inline]
    pub(in crate::search) fn row(&self, at: usize) -> &'a [u32] {
        self.baskets.row(self.chosen.as_ref().map_or(at, |chosen| chosen[at] as usize))
    }

    /// The cells of all baskets, looked at or not.
    pub(super) fn cells(&self) -> usize {
        self.baskets.codes().len()
    }

    /// The positions among those looked at of the baskets in `range`.
    fn looked_at(&self, range: Range<usize>) -> Range<usize> {
        let before = |chosen: &[u32], end| chosen.partition_point(|&row| (row as usize) < end);
        match &self.chosen {
            Some(chosen) => before(chosen, range.start)..before(chosen, range.end),
            None => range,
        }
    }

    /// A part of the baskets looked at for each thread.
    pub(super) fn shares(&self) -> Vec<Range<usize>> {
        self.baskets.shares().into_iter().map(|share| self.looked_at(share)).collect()
    }

    /// The baskets at `positions` in stretches that are contiguous and fit the cache: the items of
    /// each stretch, and the offsets of its baskets, which need not start at 0.
    pub(super) fn stretches(
        &self,
        mut positions: Range<usize>,
    ) -> impl Iterator<Item = (&[u32], &[usize])> {
        std::iter::from_fn(move || {
            let at = positions.next()?;
            let offsets = match &self.chosen {
                Some(chosen) => &self.baskets.offsets()[chosen[at] as usize..][..2],
                None => {
                    let offsets = &self.baskets.offsets()[at..=positions.end.min(at + 256)];
                    let fitting = offsets[2..].partition_point(|end| end - offsets[0] <= STRETCH);
                    positions.start += fitting;
                    &offsets[..fitting + 2]
                }
            };
            Some((&self.baskets.codes()[offsets[0]..offsets[offsets.len() - 1]], offsets))
        })
    }

    /// For each item, `value` of its position in `columns`, or else `absent`.
    pub(super) fn map<T: Copy>(
        &self,
        columns: &[Column],
        absent: T,
        value: fn(u32) -> T,
    ) -> Vec<T> {
        let mut map = vec![absent; self.baskets.counts().len()];
        (columns.iter().zip(0..)).for_each(|(column, at)| map[column.item as usize] = value(at));
        map
    }

    /// The first table as bitmaps of at most 64 columns, merged as by [`Masks::merge`].
    pub fn to_merged_bitmaps(
        &self,
        columns: &[Column],
        (key, useful): (u64, u64),
        bitmaps: &mut Bitmaps,
        control: &Control,
    ) -> Flow {
        let bits = self.map(columns, 0u64, |at| 1 << at);
        let parts = self.baskets.split(1 + self.baskets.codes().len() / STRIDE);
        let parts = parts.into_par_iter().map(|part| {
            control.check()?;
            let mut rows = Masks::default();
            rows.masks.reserve(part.len());
            for row in self.looked_at(part).map(|at| self.row(at)) {
                let mask = row.iter().fold(0, |mask, &item| mask | bits[item as usize]);
                rows.masks.push(mask);
            }
            rows.weights.room(rows.masks.len()).fill(1);
            rows.weights.commit(rows.masks.len());
            rows.merge(key, useful);
            Ok((rows.masks.to_vec(), rows.weights.to_vec()))
        });
        let mut packer = Packer::default();
        for (masks, weights) in parts.collect::<Flow<Vec<_>>>()? {
            packer.rows.masks.extend(&masks);
            packer.rows.weights.extend(&weights);
        }
        packer.rows.merge(key, useful);
        packer.pack(Cpu::best(), columns.len(), bitmaps);
        Ok(())
    }

    /// The first table as bitmaps, a row per basket.
    pub fn to_bitmaps(&self, columns: &[Column], bitmaps: &mut Bitmaps, control: &Control) -> Flow {
        let words = (self.count() as usize).div_ceil(64);
        control.afford((8 * words * columns.len()) as u64)?;
        let (bits, width) = bitmaps.reset(&vec![0; words], columns.len());
        let part = words.div_ceil(rayon::current_num_threads()).clamp(1, PART / 64) * 64;
        let mut parts: Vec<Vec<&mut [u64]>> = Vec::new();
        parts.resize_with(words.div_ceil(part / 64), Vec::new);
        for bitmap in bits.chunks_exact_mut(width) {
            (parts.iter_mut().zip(bitmap.chunks_mut(part / 64)))
                .for_each(|(part, words)| part.push(words));
        }
        let parts = parts.into_par_iter().enumerate();
        parts.try_for_each_init(Vec::new, |by_item, (n, mut bitmaps)| {
            let positions = n * part..(self.count() as usize).min((n + 1) * part);
            self.write_bitmaps(positions, columns, &mut bitmaps, by_item);
            control.check()
        })
    }

    /// Writes the baskets at `positions` to the bitmap of each column. `by_item` is scratch space.
    pub(super) fn write_bitmaps(
        &self,
        positions: Range<usize>,
        columns: &[Column],
        bitmaps: &mut [&mut [u64]],
        by_item: &mut Vec<u64>,
    ) {
        // Items that are left out get bits too, which saves a branch.
        by_item.resize(self.baskets.counts().len(), 0);
        let by_item = &mut by_item[..];
        for (at, first) in positions.clone().step_by(64).enumerate() {
            for (basket, bit) in (first..positions.end.min(first + 64)).zip(0..) {
                let (chunks, rest) = self.row(basket).as_chunks::<4>();
                for chunk in chunks {
                    chunk.iter().for_each(|&item| by_item[item as usize] |= 1 << bit);
                }
                rest.iter().for_each(|&item| by_item[item as usize] |= 1 << bit);
            }
            for (bitmap, column) in bitmaps.iter_mut().zip(columns) {
                bitmap[at] = std::mem::take(&mut by_item[column.item as usize]);
            }
        }
    }
}
