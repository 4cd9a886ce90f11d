//! Turns a trie into columns.

use rayon::prelude::*;

use super::path::OPTIONAL;
use super::trie::{Piece, Trie};
use crate::buffer::Buffer;
use crate::unfilled::{Lists, Unfilled, UnfilledLists};
use crate::{Control, Cpu, Flow, Mean, Sizes};

/// A table of itemsets. The items of each are in ascending order.
pub struct ItemsetColumns<T> {
    pub items: Lists<T>,
    pub counts: Vec<i64>,
    pub supports: Vec<f64>,
    /// A column per measure asked for.
    pub measures: Vec<Vec<f64>>,
}

impl Trie {
    /// Builds the columns, with `labels[item]` for each item and supports out of `total` baskets.
    ///
    /// `measures` need the `item_counts`. Each comes with a value that every itemset is known to
    /// reach, so that rounding never shows one below its threshold.
    pub fn into_columns<T: Copy + Send + Sync>(
        self,
        labels: &[T],
        total: u64,
        (measures, item_counts): (&[(Mean, f64)], &[u32]),
        control: &Control,
    ) -> Flow<ItemsetColumns<T>> {
        let rows = self.len();
        let cells = self.pieces.iter().map(|it| it.items as usize).sum();
        control.afford((cells * size_of::<T>() + rows * 8 * (3 + measures.len())) as u64)?;
        let mut items = UnfilledLists::new(rows, cells, control)?;
        let mut counts = Unfilled::new(rows, control)?;
        let mut supports = Unfilled::new(rows, control)?;
        let scores = measures.iter().map(|_| Unfilled::new(rows, control));
        let mut scores = scores.collect::<Flow<Vec<_>>>()?;

        let jobs: Vec<_> = {
            let (mut items, mut counts) = (items.writer(), counts.writer());
            let mut supports = supports.writer();
            let mut scores: Vec<_> = scores.iter_mut().map(Unfilled::writer).collect();
            let jobs = self.pieces.into_iter().map(|piece| {
                let rows = piece.itemsets as usize;
                let items = items.split(rows, piece.items as usize);
                let scores: Vec<_> = scores.iter_mut().map(|it| it.split(rows)).collect();
                (piece, items, counts.split(rows), supports.split(rows), scores)
            });
            jobs.collect()
        };
        jobs.into_par_iter().try_for_each_init(Decoder::default, |decoder, job| {
            let (piece, mut items, mut counts, mut supports, mut scores) = job;
            control.check()?;
            let rows = decoder.decode(&piece, self.sizes);
            items.labelled(&rows.codes, &rows.ends, labels);
            Cpu::best().run(
                #[inline(always)]
                || {
                    counts.map(&rows.counts, |&count| count.into());
                    supports.map(&rows.counts, |&count| f64::from(count) / total as f64);
                },
            );
            for (scores, &(mean, least)) in scores.iter_mut().zip(measures) {
                let mut start = 0;
                for (&end, &count) in rows.ends.iter().zip(rows.counts.iter()) {
                    let own = rows.codes[start..end].iter().map(|&it| item_counts[it as usize]);
                    scores.push(mean.measure(count, own).max(least));
                    start = end;
                }
            }
            Ok(())
        })?;
        Ok(ItemsetColumns {
            items: items.finish(),
            counts: counts.finish(),
            supports: supports.finish(),
            measures: scores.into_iter().map(Unfilled::finish).collect(),
        })
    }
}

/// The itemsets of one piece, as item codes.
#[derive(Default)]
struct Decoded {
    codes: Buffer<u32>,
    ends: Buffer<usize>,
    counts: Buffer<u32>,
}

/// Both ways of decoding give a path's itemsets in the order of binary counting over its optional
/// items, the first being the lowest bit.
#[derive(Default)]
struct Decoder {
    rows: Decoded,
    short: Buffer<Sorted<16>>,
    medium: Buffer<Sorted<32>>,
}

impl Decoder {
    fn decode(&mut self, piece: &Piece, sizes: Sizes) -> &Decoded {
        let rows = &mut self.rows;
        rows.codes.clear();
        rows.ends.clear();
        rows.counts.clear();
        Cpu::best().run(
            #[inline(always)]
            || match piece.longest {
                0..=16 => decode_in_lanes(piece, sizes, &mut self.short, rows),
                17..=32 => decode_in_lanes(piece, sizes, &mut self.medium, rows),
                _ => decode_long(piece, sizes, rows),
            },
        );
        &self.rows
    }
}

/// An itemset in ascending order, padded with the largest value.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sorted<const N: usize>([u32; N]);

impl<const N: usize> Default for Sorted<N> {
    fn default() -> Self {
        Self([u32::MAX; N])
    }
}

impl<const N: usize> Sorted<N> {
    /// Inserts without a branch: each lane gets the middle one of its own value, its left
    /// neighbour's and the new item. `has_left` has all bits set in every lane but the first.
    #[inline(always)]
    fn with(&self, item: u32, has_left: &Self) -> Self {
        let mut out = *self;
        for lane in 0..N {
            let left = self.0[(lane + N - 1) % N] & has_left.0[lane];
            out.0[lane] = left.max(item).min(self.0[lane]);
        }
        out
    }
}

/// Decodes a piece whose paths have at most `N` items.
#[inline(always)]
fn decode_in_lanes<const N: usize>(
    piece: &Piece,
    sizes: Sizes,
    subsets: &mut Buffer<Sorted<N>>,
    rows: &mut Decoded,
) {
    // The fixed items, and the number of optional ones, before each depth.
    let (mut fixed, mut optionals) = ([Sorted::<N>::default(); 33], [0; 33]);
    let mut optional = [0; 32];
    // Hidden from the compiler, which would otherwise break the vector up to save one lane's work.
    let has_left =
        std::hint::black_box(Sorted(std::array::from_fn(|lane| u32::MAX * u32::from(lane > 0))));
    let subsets = subsets.room(1 << super::trie::MAX_OPTIONAL);
    let (itemsets, items) = (piece.itemsets as usize, piece.items as usize);
    let codes = rows.codes.room(items + N);
    let (ends, counts) = (rows.ends.room(itemsets + 1), rows.counts.room(itemsets + 1));
    let (mut row, mut end) = (0, 0);
    for step in &piece.steps {
        let depth = step.depth as usize % 32;
        let is_optional = step.item & OPTIONAL != 0;
        fixed[depth + 1] =
            fixed[depth].with(if is_optional { u32::MAX } else { step.item }, &has_left);
        optional[optionals[depth] % 32] = step.item & !OPTIONAL;
        let choices = optionals[depth] + usize::from(is_optional);
        optionals[depth + 1] = choices;
        if step.count == 0 {
            continue;
        }
        let base = depth + 1 - choices;
        let (mut subset, mut mask) = (fixed[depth + 1], 0usize);
        loop {
            let size = base + mask.count_ones() as usize;
            subsets[mask] = subset;
            codes[end..end + N].copy_from_slice(&subset.0);
            if sizes.admit(size) {
                end += size;
                (ends[row], counts[row]) = (end, step.count);
                row += 1;
            }
            mask += 1;
            if mask >> choices > 0 {
                break;
            }
            let bit = mask.ilog2() as usize;
            subset = subsets[mask ^ 1 << bit].with(optional[bit % 32], &has_left);
        }
    }
    rows.codes.commit(end);
    rows.ends.commit(row);
    rows.counts.commit(row);
}

fn decode_long(piece: &Piece, sizes: Sizes, rows: &mut Decoded) {
    // Each item, with its bit if it is optional: in path order, and in ascending order.
    let (mut path, mut sorted) = (Vec::<(u32, usize)>::new(), Vec::new());
    let mut kept = 0;
    for step in &piece.steps {
        let depth = step.depth as usize;
        path.truncate(depth);
        path.push((step.item, depth));
        kept = kept.min(depth);
        if step.count == 0 {
            continue;
        }
        sorted.retain(|&(_, _, depth)| depth < kept);
        let mut choices = sorted.iter().filter(|it| it.1 != 0).count();
        for &(item, depth) in &path[kept..] {
            let bit = usize::from(item & OPTIONAL != 0) << choices;
            choices += usize::from(bit != 0);
            sorted.push((item & !OPTIONAL, bit, depth));
        }
        sorted.sort_by_key(|it| it.0);
        kept = path.len();
        for mask in 0..1usize << choices {
            if sizes.admit(path.len() - choices + mask.count_ones() as usize) {
                let chosen = sorted.iter().filter(|it| it.1 & mask == it.1);
                chosen.for_each(|it| rows.codes.push(it.0));
                rows.ends.push(rows.codes.len());
                rows.counts.push(step.count);
            }
        }
    }
}
