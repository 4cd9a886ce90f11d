//! Spells out the itemsets of a piece of a trie.

use super::Sizes;
use super::path::OPTIONAL;
use super::trie::{MAX_OPTIONAL, Piece};
use crate::runtime::buffer::{Buffer, LANES};
use crate::tidlist::{Code, Cpu};

/// The itemsets of one piece, as item codes.
#[derive(Default)]
pub struct Decoded<C> {
    pub codes: Buffer<C>,
    pub ends: Buffer<usize>,
    pub counts: Buffer<u32>,
}

/// Both ways of decoding give a path's itemsets in the order of binary counting over its optional
/// items, the first being the lowest bit.
#[derive(Default)]
pub struct Decoder<C: Code> {
    rows: Decoded<C>,
    short: Buffer<Sorted<C, 16>>,
    medium: Buffer<Sorted<C, 32>>,
}

impl<C: Code> Decoder<C> {
    pub fn decode(&mut self, piece: &Piece, sizes: Sizes) -> &Decoded<C> {
        let rows = &mut self.rows;
        rows.codes.clear();
        rows.ends.clear();
        rows.counts.clear();
        Cpu::best().run(
            #[inline(always)]
            || match piece.longest {
                _ if piece.steps.is_empty() => copy_sorted(&piece.sorted, rows),
                0..=16 => decode_in_lanes(piece, sizes, &mut self.short, rows),
                17..=32 => decode_in_lanes(piece, sizes, &mut self.medium, rows),
                _ => decode_long(piece, sizes, rows),
            },
        );
        &self.rows
    }
}

#[inline(always)]
fn copy_sorted<C: Code>(mut sorted: &[u32], rows: &mut Decoded<C>) {
    while let [count, size, rest @ ..] = sorted {
        let items;
        (items, sorted) = rest.split_at(*size as usize);
        for (code, &item) in rows.codes.room(items.len()).iter_mut().zip(items) {
            *code = C::of(item);
        }
        rows.codes.commit(items.len());
        rows.ends.push(rows.codes.len());
        rows.counts.push(*count);
    }
}

/// An itemset in ascending order, padded with the largest value.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Sorted<C, const N: usize>([C; N]);

impl<C: Code, const N: usize> Default for Sorted<C, N> {
    fn default() -> Self {
        Self([C::max_value(); N])
    }
}

impl<C: Code, const N: usize> Sorted<C, N> {
    /// Inserts without a branch: each lane gets the middle one of its own value, its left
    /// neighbour's and the new item. What that pushes out of one vector goes into the next.
    /// `has_left` has all bits set in every lane but the first.
    #[inline(always)]
    fn with(&self, item: u32, has_left: &[C; LANES]) -> Self {
        let (mut out, mut item) = (*self, C::of(item));
        for vector in out.0.as_chunks_mut::<LANES>().0 {
            let old = *vector;
            for lane in 0..LANES {
                let left = old[(lane + LANES - 1) % LANES] & has_left[lane];
                vector[lane] = left.max(item).min(old[lane]);
            }
            item = item.max(old[LANES - 1]);
        }
        out
    }
}

/// Decodes a piece whose paths have at most `N` items.
#[inline(always)]
fn decode_in_lanes<C: Code, const N: usize>(
    piece: &Piece,
    sizes: Sizes,
    subsets: &mut Buffer<Sorted<C, N>>,
    rows: &mut Decoded<C>,
) {
    // The fixed items, and the number of optional ones, before each depth.
    let (mut fixed, mut optionals) = ([Sorted::<C, N>::default(); 33], [0; 33]);
    let mut optional = [0; 32];
    // Hidden from the compiler, which would otherwise break the vector up to save one lane's work.
    let mut has_left = [C::max_value(); LANES];
    has_left[0] = C::zero();
    let has_left = std::hint::black_box(has_left);
    let subsets = subsets.room(1 << MAX_OPTIONAL);
    let (itemsets, items) = (piece.itemsets as usize, piece.items as usize);
    let codes = rows.codes.room(items + N);
    let (ends, counts) = (rows.ends.room(itemsets), rows.counts.room(itemsets));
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
        let mut write = |subset: &Sorted<C, N>, size: usize| {
            codes[end..end + N].copy_from_slice(&subset.0);
            if sizes.admit(size) {
                end += size;
                (ends[row], counts[row]) = (end, step.count);
                row += 1;
            }
        };
        let base = depth + 1 - choices;
        subsets[0] = fixed[depth + 1];
        write(&subsets[0], base);
        for (bit, &item) in optional[..choices].iter().enumerate() {
            let (without, with) = subsets.split_at_mut(1 << bit);
            for (mask, (without, with)) in without.iter().zip(with).enumerate() {
                *with = without.with(item, &has_left);
                write(with, base + 1 + mask.count_ones() as usize);
            }
        }
    }
    rows.codes.commit(end);
    rows.ends.commit(row);
    rows.counts.commit(row);
}

fn decode_long<C: Code>(piece: &Piece, sizes: Sizes, rows: &mut Decoded<C>) {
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
        let mut choices = sorted.iter().filter(|&&(_, bit, _)| bit != 0).count();
        for &(item, depth) in &path[kept..] {
            let bit = usize::from(item & OPTIONAL != 0) << choices;
            choices += usize::from(bit != 0);
            sorted.push((item & !OPTIONAL, bit, depth));
        }
        sorted.sort_by_key(|&(item, ..)| item);
        kept = path.len();
        for mask in 0..1usize << choices {
            if sizes.admit(path.len() - choices + mask.count_ones() as usize) {
                let chosen = sorted.iter().filter(|&&(_, bit, _)| bit & mask == bit);
                chosen.for_each(|&(item, ..)| rows.codes.push(C::of(item)));
                rows.ends.push(rows.codes.len());
                rows.counts.push(step.count);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::runtime::Budget;
    use crate::sink::{Path, Sink, TrieSink};
    use crate::{Control, Trie};

    fn spelled<C: Code>(trie: &Trie) -> Vec<(Vec<u32>, u32)> {
        let (mut decoder, mut found) = (Decoder::<C>::default(), Vec::new());
        for piece in &trie.pieces {
            let (rows, mut start) = (decoder.decode(piece, trie.sizes), 0);
            for (&end, &count) in rows.ends.iter().zip(rows.counts.iter()) {
                found.push((rows.codes[start..end].iter().map(|&c| c.into()).collect(), count));
                start = end;
            }
        }
        found
    }

    #[test]
    fn a_path_is_decoded_to_its_fixed_items_with_each_subset_of_the_optional_ones() {
        let (control, mut rng) = (Control::default(), fastrand::Rng::with_seed(0));
        let budget = Budget::new(None, &control);
        // Each length is at the limit of one way of decoding, or just past it.
        for longest in [3, 16, 17, 32, 33, 70] {
            let sizes = Sizes { min: 2, max: longest - 1 };
            let (mut sink, mut path) = (TrieSink::new(sizes, &budget), Path::default());
            let (mut marks, mut expected) = (Vec::new(), Vec::new());
            for count in 1..400 {
                if path.len() == longest {
                    let kept = rng.usize(..longest);
                    path.leave(marks[kept]);
                    marks.truncate(kept);
                }
                marks.push(path.enter(None));
                let item = rng.u32(..500) * 128 + path.len() as u32;
                match path.optional() < 4 && rng.u8(..5) == 0 {
                    true => path.push_optional(item),
                    false => path.push(item),
                }
                sink.take(&mut path, count).unwrap();
                let subsets = path.optional_items().powerset();
                let sets = subsets.map(|chosen| path.items().chain(chosen).sorted().collect_vec());
                expected.extend(sets.filter(|set| sizes.admit(set.len())).map(|set| (set, count)));
            }
            let trie = sink.finish().unwrap();
            assert_eq!(spelled::<u16>(&trie), spelled::<u32>(&trie));
            itertools::assert_equal(
                spelled::<u32>(&trie).iter().sorted(),
                expected.iter().sorted(),
            );
        }
    }

    #[test]
    fn sorted_itemsets_come_back_as_they_were_across_pieces() {
        let control = Control::default();
        let budget = Budget::new(None, &control);
        let mut sink = TrieSink::new(Sizes::ANY, &budget);
        let sets = (1..400).map(|count| ((count..2 * count).collect_vec(), count)).collect_vec();
        sets.iter().for_each(|(items, count)| sink.take_sorted(items, *count).unwrap());
        assert_eq!(spelled::<u16>(&sink.finish().unwrap()), sets);
    }
}
