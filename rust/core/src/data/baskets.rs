//! Baskets as rows of item codes.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Control, Cpu, Flow};

/// Stands in a row for a cell that held no item.
pub const MISSING: u32 = u32::MAX;

/// Long loops look for a cancellation once in this many values.
pub(crate) const STRIDE: usize = 1 << 16;

/// Rows of distinct item codes, in no order within a row. Every item occurs at least once.
#[derive(Clone)]
pub struct Baskets {
    offsets: Vec<usize>,
    codes: Vec<u32>,
    counts: Vec<u32>,
    pub(super) values: Option<Vec<i64>>,
    shard: Option<Shard>,
}

/// The place of some baskets in larger data.
#[derive(Clone)]
struct Shard {
    total: u32,
    owned: Vec<bool>,
}

/// What [`Baskets::new`] found in its rows.
pub struct Renumbering {
    /// The original code of each item.
    pub codes: Vec<u32>,
    /// The number of [`MISSING`] cells.
    pub missing: usize,
}

/// An item's count so far, and the last row that held it.
#[derive(Clone, Copy)]
struct Seen {
    count: u32,
    row: u32,
}

impl Baskets {
    pub const MAX_BASKETS: usize = 4_000_000_000;
    pub const MAX_ITEMS: usize = 1_000_000_000;

    /// Makes baskets of the rows `codes[offsets[i]..offsets[i + 1]]`, without their repeats and
    /// [`MISSING`] cells.
    ///
    /// Codes below `items` that never occur are closed up.
    ///
    /// # Panics
    /// If the offsets do not rise from 0 to `codes.len()`, or a code is not below `items`.
    pub fn new(
        offsets: Vec<usize>,
        codes: Vec<u32>,
        items: usize,
        control: &Control,
    ) -> Flow<(Self, Renumbering)> {
        assert_eq!(offsets.first(), Some(&0));
        assert_eq!(offsets.last(), Some(&codes.len()));
        control.limit("baskets", offsets.len() - 1, Self::MAX_BASKETS)?;
        control.limit("distinct items", items, Self::MAX_ITEMS)?;
        let counts = vec![0; items];
        let mut baskets = Self { offsets, codes, counts, values: None, shard: None };
        let missing = baskets.count_distinct(control)?;
        let codes = baskets.close_gaps();
        Ok((baskets, Renumbering { codes, missing }))
    }

    /// Removes repeats and missing cells, and counts what is left. Returns how many were missing.
    fn count_distinct(&mut self, control: &Control) -> Flow<usize> {
        let shares = self.shares();
        let starts: Vec<_> = shares.iter().map(|it| self.offsets[it.start]).collect();
        let (mut ends, mut codes) = (&mut self.offsets[1..], &mut self.codes[..]);
        let mut parts = Vec::new();
        for (share, &start) in shares.iter().zip(&starts) {
            let ends = ends.split_off_mut(..share.len()).expect("rows");
            let len = ends.last().map_or(0, |end| end - start);
            parts.push((start, ends, codes.split_off_mut(..len).expect("codes")));
        }
        let items = self.counts.len();
        let parts = parts.into_par_iter();
        let seen = parts.map(|(start, ends, codes)| compact(start, ends, codes, items, control));
        let seen: Vec<_> = seen.collect::<Flow<_>>()?;

        let (mut len, mut all_missing) = (0, 0);
        for ((share, start), (kept, missing, seen)) in shares.into_iter().zip(starts).zip(seen) {
            if len < start {
                self.codes.copy_within(start..start + kept, len);
                let ends = &mut self.offsets[1..][share];
                ends.iter_mut().for_each(|end| *end -= start - len);
            }
            len += kept;
            all_missing += missing;
            for (count, seen) in self.counts.iter_mut().zip(seen) {
                *count += seen.count;
            }
        }
        self.codes.truncate(len);
        Ok(all_missing)
    }

    fn close_gaps(&mut self) -> Vec<u32> {
        let mut used = Vec::new();
        let mut renumbered = Vec::with_capacity(self.counts.len());
        for (code, &count) in (0..).zip(&self.counts) {
            renumbered.push(used.len() as u32);
            used.extend((count > 0).then_some(code));
        }
        if used.len() < self.counts.len() {
            self.counts.retain(|&count| count > 0);
            self.codes.par_chunks_mut(STRIDE).for_each(|codes| {
                (codes.iter_mut()).for_each(|code| *code = renumbered[*code as usize]);
            });
        }
        used
    }

    /// The number of baskets.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Makes these baskets a shard of data with `total` baskets and these item `counts`.
    ///
    /// A search then finds the itemsets of the whole data whose first item, in the SA-SET order,
    /// is `owned`, or the rules with such an antecedent, provided that every basket with an owned
    /// item is here. With required items, the shard must own every item and hold every basket
    /// that has them. The best rules and the counts of consequents of several items depend on
    /// other baskets too, so they cannot be had from a shard.
    ///
    /// # Panics
    /// If there is not one count and one flag per item.
    pub fn into_shard(self, counts: Vec<u32>, total: u32, owned: Vec<bool>) -> Self {
        assert!(counts.len() == self.counts.len() && owned.len() == counts.len());
        Self { counts, shard: Some(Shard { total, owned }), ..self }
    }

    /// The number of baskets in the whole data, of which these may be a shard.
    #[inline]
    pub fn total(&self) -> u32 {
        self.shard.as_ref().map_or(self.len() as u32, |shard| shard.total)
    }

    /// For a shard, whether it owns each item.
    pub(crate) fn owned(&self) -> Option<&[bool]> {
        self.shard.as_ref().map(|shard| &shard.owned[..])
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// For each item, the number of baskets that hold it.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// For each item, the number of the baskets at `positions` that hold it.
    pub fn counts_among(&self, positions: &[u32]) -> Vec<u32> {
        let mut counts = vec![0; self.counts.len()];
        let items = positions.iter().flat_map(|&it| self.row(it as usize));
        items.for_each(|&item| counts[item as usize] += 1);
        counts
    }

    /// A key that puts items in the SA-SET order: by ascending count, ties by label.
    #[inline]
    pub fn rank(&self, item: u32) -> u64 {
        u64::from(self.counts[item as usize]) << 32 | u64::from(item)
    }

    /// Where each basket starts in [`Self::codes`], and where the last ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The items of all baskets, one basket after the other.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The value of each cell of [`Self::codes`], if the baskets have values. Their magnitudes sum
    /// to less than 2⁶², so no sum of them overflows.
    pub fn values(&self) -> Option<&[i64]> {
        self.values.as_deref()
    }

    /// A copy of [`Self::codes`] with the items of each basket in ascending order.
    pub fn sorted_codes(&self, control: &Control) -> Flow<Vec<u32>> {
        let mut codes = self.codes.clone();
        let mut rest = &mut codes[..];
        let shares = self.shares().into_iter().map(|share| {
            let len = self.offsets[share.end] - self.offsets[share.start];
            (share, rest.split_off_mut(..len).expect("codes"))
        });
        shares.collect::<Vec<_>>().into_par_iter().try_for_each(|(mut share, mut rest)| {
            share.try_for_each(|basket| {
                let row = rest.split_off_mut(..self.row(basket).len());
                row.expect("codes").sort_unstable();
                control.check()
            })
        })?;
        Ok(codes)
    }

    /// The items of one basket.
    #[inline]
    pub fn row(&self, basket: usize) -> &[u32] {
        &self.codes[self.offsets[basket]..self.offsets[basket + 1]]
    }

    /// The positions of the baskets that hold all of `items`.
    pub fn holding(&self, items: &[u32]) -> Vec<u32> {
        let mut wanted = vec![false; self.counts.len()];
        items.iter().for_each(|&item| wanted[item as usize] = true);
        let needed = wanted.iter().filter(|&&wanted| wanted).count();
        let held = |row: &[u32]| row.iter().filter(|&&item| wanted[item as usize]).count();
        let baskets = (0..self.len() as u32).into_par_iter();
        (baskets.filter(|&basket| held(self.row(basket as usize)) == needed)).collect()
    }

    /// Stretches of baskets with about equal numbers of items: one per thread, or fewer where a
    /// table of all items for each would outweigh the data. None has more than about 2³⁰ cells.
    pub(crate) fn shares(&self) -> Vec<Range<usize>> {
        let cells = self.codes.len() + self.len();
        let worthwhile = cells / (STRIDE / 4).max(4 * self.counts.len());
        let shares = rayon::current_num_threads().min(worthwhile);
        self.split(shares.max(1 + (cells >> 30)))
    }

    /// `parts` stretches of baskets with about equal numbers of cells.
    pub(crate) fn split(&self, parts: usize) -> Vec<Range<usize>> {
        let cells = self.codes.len() + self.len();
        let cut = |part: usize| {
            let target = (cells as u128 * part as u128 / parts as u128) as usize;
            partition_point(0..self.len(), |row| self.offsets[row] + row < target)
        };
        (0..parts).map(|part| cut(part)..cut(part + 1)).collect()
    }
}

/// The first position in `range` at which `before` is false, given that it stays false from there.
pub(crate) fn partition_point(range: Range<usize>, mut before: impl FnMut(usize) -> bool) -> usize {
    let (mut low, mut high) = (range.start, range.end);
    while low < high {
        let middle = low + (high - low) / 2;
        match before(middle) {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    low
}

/// Counts the items of the first rows, for about as long as each is in ascending order and so has
/// no repeats, and returns how many rows those are. This takes no branch per row.
fn count_ascending(
    start: usize,
    ends: &[usize],
    codes: &[u32],
    items: usize,
    control: &Control,
) -> Flow<(usize, Vec<u32>)> {
    let (mut counts, mut done, mut first) = (vec![0; items], 0, start);
    for ends in ends.chunks(128) {
        control.check()?;
        let cells = &codes[first - start..ends[ends.len() - 1] - start];
        let (mut falls, highest) = Cpu::best().run(
            #[inline(always)]
            || {
                let (mut falls, mut highest) = (0, cells.first().map_or(0, |&code| code));
                for (&code, &next) in cells.iter().zip(cells.get(1..).unwrap_or_default()) {
                    falls += u32::from(code >= next);
                    highest = highest.max(next);
                }
                (falls, highest)
            },
        );
        let mut previous = 0;
        for end in ends.iter().map(|end| end - first) {
            if previous < end && end < cells.len() {
                falls = falls.wrapping_sub(u32::from(cells[end - 1] >= cells[end]));
            }
            previous = end;
        }
        if falls > 0 || highest as usize >= items || cells.len() > u32::MAX as usize {
            break;
        }
        let (chunks, rest) = cells.as_chunks::<8>();
        chunks.iter().for_each(|chunk| chunk.iter().for_each(|&code| counts[code as usize] += 1));
        rest.iter().for_each(|&code| counts[code as usize] += 1);
        (done, first) = (done + ends.len(), first + cells.len());
    }
    Ok((done, counts))
}

/// Compacts rows in place, and returns how many codes are left, how many were missing, and how
/// often each item was seen. `codes` begins at offset `start`.
fn compact(
    start: usize,
    ends: &mut [usize],
    codes: &mut [u32],
    items: usize,
    control: &Control,
) -> Flow<(usize, usize, Vec<Seen>)> {
    let mut seen = vec![Seen { count: 0, row: 0 }; items];
    let (done, counts) = count_ascending(start, ends, codes, items, control)?;
    seen.iter_mut().zip(counts).for_each(|(seen, count)| seen.count = count);
    let mut read = ends[..done].last().map_or(0, |end| end - start);
    let (mut kept, mut missing) = (read, 0);
    for (end, row) in ends[done..].iter_mut().zip(1..) {
        control.check()?;
        let mut is_new = |code: u32| {
            let seen = seen.get_mut(code as usize).filter(|seen| seen.row != row);
            seen.map(|seen| *seen = Seen { count: seen.count + 1, row }).is_some()
        };
        // No cell moves until one has been removed.
        if kept == read {
            kept += codes[read..*end - start].iter().take_while(|&&code| is_new(code)).count();
            read = kept;
        }
        for at in read..*end - start {
            let code = codes[at];
            assert!(code == MISSING || (code as usize) < items);
            missing += usize::from(code == MISSING);
            codes[kept] = code;
            kept += usize::from(is_new(code));
        }
        read = *end - start;
        *end = start + kept;
    }
    Ok((kept, missing, seen))
}
