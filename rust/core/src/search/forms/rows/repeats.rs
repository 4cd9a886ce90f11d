//! Merges equal rows while the first table of rows is built.

use std::hash::BuildHasher;

use super::Rows;
use crate::runtime::buffer::Buffer;
use crate::search::forms::Shape;
use crate::tidlist::Code;

/// With fewer rows than this, looking for repeats costs more than it saves.
const WORTHWHILE: usize = 1 << 16;
/// The most rows that are remembered, as a power of two.
const MAX_BITS: u32 = 18;

/// A row of the stream, and how often it came.
#[derive(Clone, Copy, Default)]
struct Seen {
    hash: u32,
    start: u32,
    len: u32,
    times: u32,
}

/// Each hash slot remembers one row only. A collision costs a merge, never correctness.
pub struct Repeats {
    recent: Vec<Seen>,
    /// Rows that came more than once, and then lost their slot.
    displaced: Vec<Seen>,
    rows: usize,
    merged: usize,
    /// How many rows there will be at most.
    total: usize,
    given_up: bool,
}

impl Repeats {
    pub fn new(rows: usize) -> Self {
        let slots = if rows < WORTHWHILE { 0 } else { 1 << (rows.ilog2() - 1).min(MAX_BITS) };
        let (recent, displaced) = (vec![Seen::default(); slots], Vec::new());
        Self { recent, displaced, rows: 0, merged: 0, total: rows, given_up: slots == 0 }
    }

    /// Removes the row from `start` on, if there is one and it has been seen before.
    #[inline(always)]
    pub fn merge_last<C: Code>(&mut self, stream: &mut Buffer<C>, start: usize) {
        let (row, slots) = (&stream[start..], self.recent.len());
        if self.given_up || row.is_empty() {
            return;
        }
        self.rows += 1;
        if self.rows.is_multiple_of(WORTHWHILE / 2) {
            // At best, the share of repeats grows in step with the rows that are remembered.
            let growth = (self.total.min(slots) as f64 / self.rows as f64).max(1.0);
            self.given_up = 4.0 * growth * (self.merged as f64) < self.rows as f64;
        }
        let hash = foldhash::fast::FixedState::default().hash_one(row);
        let seen = &mut self.recent[(hash >> 32) as usize & (slots - 1)];
        if seen.hash == hash as u32 && stream[seen.start as usize..][..seen.len as usize] == *row {
            seen.times += 1;
            self.merged += 1;
            return stream.truncate(start);
        }
        self.displaced.extend((seen.times > 1).then_some(*seen));
        *seen = Seen { hash: hash as u32, start: start as u32, len: row.len() as u32, times: 1 };
    }

    /// Gives the merged rows their weights, as a row per bit. Weights slow every later step a
    /// little, so if repeats are few, the rows are simply put back.
    pub fn finish<C: Code>(self, table: &mut Rows<C>, shape: Shape) {
        table.weighted = !self.given_up && self.merged * 4 > self.rows;
        let mut row = Vec::new();
        for seen in self.recent.iter().chain(&self.displaced).filter(|seen| seen.times > 1) {
            let (start, mut left) = (seen.start as usize, seen.times);
            let mut next_marker = || {
                let shift = left.checked_ilog2()? * u32::from(table.weighted);
                left -= 1 << shift;
                Some(C::of(shape.columns + shift))
            };
            table.stream[start] = next_marker().expect("a weight");
            row.clear();
            row.extend(&table.stream[start..][..seen.len as usize]);
            while let Some(marker) = next_marker() {
                row[0] = marker;
                table.stream.extend(&row);
            }
        }
    }
}
