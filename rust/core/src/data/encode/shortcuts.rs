//! Finds the codes of cells by a key of fixed size, which is faster than reading their labels.

use crate::MISSING;

/// Cells with equal keys have equal labels: an integer, or Arrow's view of a string.
pub type Key = u128;

/// Stands for the code of the cell before, as the rows of a basket usually follow each other.
const REPEAT: u32 = MISSING - 1;
const MOST_SLOTS: usize = 1 << 15;
/// The cells that are learnt from at a time.
const LESSON: usize = 8192;

/// A slot keeps the first key that comes to it, which tends to be the most frequent.
pub struct Shortcuts {
    /// Empty once it is clear that too few cells find their key.
    slots: Vec<Option<([u64; 2], u32)>>,
}

impl Shortcuts {
    /// An empty table for a column of `cells` cells.
    pub fn new(cells: usize) -> Self {
        Self { slots: vec![None; (cells / 16).next_power_of_two().min(MOST_SLOTS)] }
    }

    #[inline(always)]
    fn place(&self, key: Key) -> (usize, [u64; 2]) {
        let halves: [u64; 2] = bytemuck::cast(key);
        let mixed = halves[0].wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32) ^ halves[1];
        let hash = mixed.wrapping_mul(0xD6E8_FEB8_6659_FD93) >> (64 - MOST_SLOTS.ilog2());
        (hash as usize & (self.slots.len() - 1), halves)
    }

    #[inline(always)]
    fn get(&self, key: Option<Key>) -> Option<u32> {
        let (at, halves) = self.place(key.filter(|_| !self.slots.is_empty())?);
        self.slots[at].filter(|it| it.0 == halves).map(|it| it.1)
    }

    /// Sets the known codes of the cells from `start` on. Returns the cells to look up, and whether
    /// any is left to [`fill_repeats`].
    pub fn take(
        &self,
        key: impl Fn(usize) -> Option<Key>,
        start: usize,
        codes: &mut [u32],
    ) -> (Vec<usize>, bool) {
        let (mut unknown, mut repeats) = (Vec::with_capacity(codes.len()), false);
        for (code, at) in codes.iter_mut().zip(start..) {
            let own = key(at);
            if let Some(known) = self.get(own) {
                *code = known;
            } else if at > start && own.is_some() && own == key(at - 1) {
                (*code, repeats) = (REPEAT, true);
            } else {
                unknown.push(at);
            }
        }
        (unknown, repeats)
    }

    /// Learns from the first of these cells, given as keys and codes.
    pub fn learn(&mut self, cells: impl Iterator<Item = (Option<Key>, u32)>) {
        if self.slots.is_empty() {
            return;
        }
        let (mut seen, mut known) = (0, 0);
        for (key, code) in cells.take(LESSON) {
            seen += 1;
            if let Some((at, halves)) = key.map(|key| self.place(key)) {
                known += usize::from(self.slots[at].is_some_and(|it| it.0 == halves));
                self.slots[at].get_or_insert((halves, code));
            }
        }
        if seen == LESSON && 2 * known < seen {
            self.slots.clear();
        }
    }
}

/// Completes what [`Shortcuts::take`] began, once the other cells have their codes.
pub fn fill_repeats(codes: &mut [u32]) {
    let mut last = MISSING;
    for code in codes {
        last = std::hint::select_unpredictable(*code == REPEAT, last, *code);
        *code = last;
    }
}
