//! The bitmaps of a table with few items, and the kernel that counts with them.

use std::ops::Range;

use super::rows::Rows;

/// Sets of items, `words` words each, and sets of positions.
pub struct Dense {
    pub words: usize,
    /// For each position, the items of its basket, if they were asked for.
    pub own: Vec<u64>,
    /// For each position but a head, the items from there to the row's end, if they were asked for.
    pub rest: Vec<u64>,
    /// For each item, `stride` bytes with a bit per position.
    places: Vec<u8>,
    stride: usize,
}

/// The positions that one unaligned word of a bitmap is sure to cover.
const COVERED: u32 = 56;

impl Dense {
    pub fn new(rows: &Rows, items: usize, with_own: bool, with_rest: bool) -> Self {
        let (words, positions) = (items.div_ceil(64).max(1), rows.positions() as usize);
        let stride = positions / 8 + 9;
        let mut places = vec![0; items * stride];
        // The end of the last row is read like the head of another.
        let mut own = vec![0u64; (positions + 1) * words];
        for at in 0..positions {
            for item in rows.basket(at as u32).iter().map(|&item| item as usize) {
                own[at * words + item / 64] |= 1 << (item % 64);
                places[item * stride + at / 8] |= 1 << (at % 8);
            }
        }
        let mut rest = Vec::new();
        if with_rest {
            rest = if with_own { own.clone() } else { std::mem::take(&mut own) };
            for row in (0..rows.len()).map(|row| rows.row(row)) {
                for at in (row.start as usize * words..row.end as usize * words).rev() {
                    rest[at] |= rest[at + words];
                }
            }
        }
        Self { words, own, rest, places, stride }
    }

    #[inline(always)]
    pub fn places(&self, item: u32) -> Places<'_> {
        Places(&self.places[item as usize * self.stride..][..self.stride])
    }
}

/// The positions that hold one item.
#[derive(Clone, Copy)]
pub struct Places<'a>(&'a [u8]);

impl Places<'_> {
    /// The bits from this position on: at least [`COVERED`] of them.
    #[inline(always)]
    fn word(self, at: u32) -> u64 {
        let start = at as usize / 8;
        u64::from_le_bytes(self.0[start..start + 8].try_into().expect("8 bytes")) >> (at % 8)
    }

    /// The bits of the first [`COVERED`] positions of a range.
    #[inline(always)]
    fn leading(self, range: &Range<u32>) -> u64 {
        self.word(range.start) & ((1 << (range.end - range.start).min(COVERED)) - 1)
    }

    /// The first position from `at` on. There must be one.
    #[inline(always)]
    pub fn next(self, mut at: u32) -> u32 {
        loop {
            match self.word(at) {
                0 => at += COVERED,
                word => return at + word.trailing_zeros(),
            }
        }
    }

    #[inline(always)]
    pub fn first(self, mut range: Range<u32>) -> Option<u32> {
        while range.start < range.end {
            match self.leading(&range) {
                0 => range.start += COVERED,
                word => return Some(range.start + word.trailing_zeros()),
            }
        }
        None
    }

    #[inline(always)]
    pub fn any(self, range: Range<u32>) -> bool {
        match range.len() <= COVERED as usize {
            true => self.word(range.start) & ((1 << range.len()) - 1) != 0,
            false => self.first(range).is_some(),
        }
    }

    #[inline(always)]
    pub fn last(self, mut range: Range<u32>) -> Option<u32> {
        while range.start < range.end {
            let start = range.end.saturating_sub(COVERED).max(range.start);
            match self.leading(&(start..range.end)) {
                0 => range.end = start,
                word => return Some(start + word.ilog2()),
            }
        }
        None
    }

    #[inline(always)]
    pub fn for_each(self, mut range: Range<u32>, mut take: impl FnMut(u32)) {
        while range.start < range.end {
            let mut word = self.leading(&range);
            while word != 0 {
                take(range.start + word.trailing_zeros());
                word &= word - 1;
            }
            range.start += COVERED;
        }
    }
}

/// 64 rows with a bit for each of 64 items or, transposed, 64 items with a bit for each row.
///
/// A row is in the vector of its number modulo 16. So a transposition can work on blocks of 16 by 16
/// bits, and moves nothing across the lanes of a vector.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Tile([[u64; 4]; 16]);

impl Tile {
    /// Sets the items of the row with this number, modulo 64.
    #[inline(always)]
    pub fn set(&mut self, row: usize, items: u64) {
        self.0[row % 16][row / 16 % 4] = items;
    }

    /// Sets the first `rows` rows, and up to 15 more, to the words at `starts`.
    #[inline(always)]
    pub fn gather(&mut self, words: &[u64], starts: &[usize; 64], rows: usize) {
        for (lane, starts) in starts.as_chunks::<16>().0[..rows.div_ceil(16)].iter().enumerate() {
            for (vector, &start) in self.0.iter_mut().zip(starts) {
                vector[lane] = words[start];
            }
        }
    }

    #[inline(always)]
    pub fn transpose(&mut self) {
        self.swap_blocks::<8>();
        self.swap_blocks::<4>();
        self.swap_blocks::<2>();
        self.swap_blocks::<1>();
    }

    /// Once transposed: the rows that have the item with this number, modulo 64.
    #[inline(always)]
    pub fn rows(&self, item: u32) -> u64 {
        let blocks: &[u16; 16] = bytemuck::cast_ref(&self.0[item as usize % 16]);
        let block =
            |lane: usize| u64::from(blocks[4 * lane + item as usize / 16 % 4]) << (16 * lane);
        block(0) | block(1) | block(2) | block(3)
    }

    #[inline(always)]
    fn swap_blocks<const SIZE: usize>(&mut self) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for pair in 0..8 {
            let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
            let (mut first, mut second) = (self.0[upper], self.0[upper + SIZE]);
            for lane in 0..4 {
                let moved = (first[lane] >> SIZE ^ second[lane]) & low_halves;
                first[lane] ^= moved << SIZE;
                second[lane] ^= moved;
            }
            (self.0[upper], self.0[upper + SIZE]) = (first, second);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tile;
    use crate::Cpu;

    #[test]
    fn every_cpu_transposes_a_tile() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows: [u64; 64] = std::array::from_fn(|_| random.u64(..));
        for cpu in Cpu::available() {
            let mut items = Tile::default();
            items.gather(&rows, &std::array::from_fn(|row| row), 64);
            cpu.run(
                #[inline(always)]
                || items.transpose(),
            );
            for (row, item) in itertools::iproduct!(0..64, 0..64) {
                assert_eq!(rows[row] >> item & 1, items.rows(item) >> row & 1);
            }
        }
    }
}
