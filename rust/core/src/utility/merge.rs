//! Copies the selected columns of rows into a new table, and merges rows with equal tails.

use std::iter::from_fn;
use std::mem::take;
use std::num::NonZero;

use super::selection::{ABSORBED, DROPPED, Selection};
use super::table::{Head, Part, Row};

const EMPTY: u32 = u32::MAX;

/// One row at a time, in the new table's columns.
#[derive(Default)]
pub struct Merger {
    /// A hash table of the new rows' numbers.
    slots: Vec<u32>,
    /// The row's value for each tail column that it has. Dropped columns share the last slot.
    values: Vec<i64>,
    /// Its tail columns, and then its passed ones.
    columns: Vec<u32>,
    /// A bit for each tail column, all clear between rows.
    bits: Vec<u64>,
}

impl Merger {
    /// Replaces a part's rows by the selected columns of `rows`, of which there are at most `most`.
    /// Those with fewer than `fewest` tail columns are left out.
    #[inline]
    pub fn fill<'a>(
        &mut self,
        part: &mut Part,
        rows: impl Iterator<Item = Row<'a>>,
        (most, fewest): (usize, usize),
        selection: &Selection,
    ) {
        let tail = selection.tail.len();
        let distinct = most.min(1 << tail.min(usize::BITS as usize - 3));
        self.slots.clear();
        self.slots.resize((2 * distinct).max(2).next_power_of_two(), EMPTY);
        self.values.resize(tail + 1, 0);
        self.columns.resize(selection.width() + 1, 0);
        self.bits.resize(tail.div_ceil(64), 0);
        part.clear();
        rows.for_each(|row| {
            let mut head = self.take_tail(row, selection);
            if head.tail as usize >= fewest {
                if !selection.is_tail_only() {
                    self.take_rest(row, selection, &mut head);
                }
                self.put(head, selection.keys_are_bits(), part);
            }
        });
    }

    #[inline(always)]
    fn take_tail(&mut self, row: Row, selection: &Selection) -> Head {
        let (columns, values) = (&mut self.columns[..], &mut self.values[..]);
        let (targets, last) = (&selection.targets[..], values.len() - 1);
        let (mut len, mut key) = (0, 0u64);
        for (&column, &value) in row.columns.iter().zip(row.values) {
            let target = targets[column as usize];
            values[last.min(target.tail as usize)] = value;
            columns[len as usize] = target.tail;
            key = key.wrapping_add(target.key);
            len += u32::from(target.tail != DROPPED);
        }
        Head { start: 0, tail: len, len, weight: row.weight, prefix: row.prefix, key }
    }

    /// Adds a row's absorbed values to its prefix, and lists its passed columns.
    #[inline]
    fn take_rest(&mut self, row: Row, selection: &Selection, head: &mut Head) {
        let (columns, targets) = (&mut self.columns[..], &selection.targets[..]);
        let mut len = head.len as usize;
        for (&column, &value) in row.columns.iter().zip(row.values) {
            let passed = targets[column as usize].passed;
            head.prefix += if passed == ABSORBED { value } else { 0 };
            columns[len] = passed;
            len += usize::from(passed < ABSORBED);
        }
        for &column in row.passed {
            let passed = targets[column as usize].passed;
            columns[len] = passed;
            len += usize::from(passed != DROPPED);
        }
        // They are in order already, unless the row is a basket.
        columns[head.tail as usize..len].sort_unstable();
        head.len = len as u32;
    }

    /// Adds the row to the part's one with the same tail, or else appends it.
    #[inline(always)]
    fn put(&mut self, new: Head, keys_are_bits: bool, part: &mut Part) {
        let (tail, passed) = self.columns[..new.len as usize].split_at_mut(new.tail as usize);
        if !keys_are_bits {
            sort_distinct(tail, &mut self.bits);
        }
        let (slots, values) = (&mut self.slots[..], &self.values[..]);
        let spread = new.key.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut slot = (spread >> (64 - slots.len().ilog2())) as usize;
        while slots[slot] != EMPTY {
            let row = slots[slot] as usize;
            if part.key(row) == new.key && (keys_are_bits || part.tail(row) == tail) {
                return part.add_to(row, &new, values, passed);
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        slots[slot] = part.len() as u32;
        match keys_are_bits {
            true => part.push(new, set_bits(new.key), values, passed),
            false => part.push(new, tail.iter().copied(), values, passed),
        }
    }
}

/// Sorts distinct columns, for each of which there is one of the clear `bits`.
fn sort_distinct(columns: &mut [u32], bits: &mut [u64]) {
    if bits.len() > 4 * columns.len() {
        return columns.sort_unstable();
    }
    columns.iter().for_each(|&column| bits[column as usize / 64] |= 1 << (column % 64));
    let words = (0..).step_by(64).zip(bits);
    let sorted = words.flat_map(|(first, word)| set_bits(take(word)).map(move |bit| first + bit));
    sorted.enumerate().for_each(|(at, column)| columns[at] = column);
}

/// The positions of the bits that are set, in ascending order.
#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    from_fn(move || {
        let position = NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(position)
    })
}
