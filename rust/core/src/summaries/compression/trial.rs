//! Finds what a change to the table would do, by covering again only what it can affect.

use std::mem::{replace, take};

use super::cover::{BLOCK, Step, WIDE};
use super::table::{Cost, Move, Table};
use crate::tidlist::kernels::words_of;
use crate::{Control, Counter, Cpu, Flow};

/// The outcome of the last trial, and scratch space for the next.
pub struct Trial<'a> {
    pub moves: Vec<Move>,
    /// The entries that move, with the change of their usage.
    pub changes: Vec<(u32, i64)>,
    counter: Counter<'a>,
    control: &'a Control,
    /// For one block, the bits of each item that is uncovered, and of each entry that was taken.
    /// These and the next two are all zero between calls.
    uncovered: Vec<u64>,
    before: Vec<u64>,
    marks: Vec<u8>,
    tally: Vec<i64>,
    marked: Vec<u32>,
}

pub struct Insertion {
    /// The bits that the new entry would save.
    pub saved: f64,
    pub count: u32,
    /// How many baskets and entries the trial looked at.
    pub work: u64,
}

/// The entries from a place of the table on are covered again, led by a new one or less the first.
#[derive(Clone, Copy)]
struct Change<'a> {
    place: usize,
    new: Option<(Step, &'a [u32])>,
}

/// The marks of an entry that is, or is not, in the way of a new one. Their conjunction over a
/// cover is the worst of them, or 0 if an entry has none yet.
const CLASHES: u8 = 0b01;
const CLEAR: u8 = 0b11;

impl<'a> Trial<'a> {
    /// The `counter` is one of the table's distinct baskets.
    pub fn new(counter: Counter<'a>, control: &'a Control) -> Self {
        Self {
            moves: Vec::new(),
            changes: Vec::new(),
            counter,
            control,
            uncovered: Vec::new(),
            before: Vec::new(),
            marks: Vec::new(),
            tally: Vec::new(),
            marked: Vec::new(),
        }
    }

    /// Tries adding an itemset, whose `items` are ascending.
    pub fn insertion(&mut self, table: &Table, items: &[u32]) -> Flow<Insertion> {
        self.fit(table);
        let mut baskets = Vec::new();
        self.counter.matching(items, &[], &mut baskets);
        let holders = baskets.len();
        let count = baskets.iter().map(|&basket| table.weight(basket)).sum();
        let place = table.place_of(items, count);
        self.keep_takers(table, items, place, &mut baskets);
        let step = Step::new(table.entries.len() as u32, items, table.counts);
        let saved = self.run(table, Change { place, new: Some((step, items)) }, &baskets)?;
        let steps = baskets.len().div_ceil(BLOCK) * (table.steps.len() - place);
        Ok(Insertion { saved, count, work: (holders + steps) as u64 })
    }

    /// The bits that deleting an entry would save.
    pub fn deletion(&mut self, table: &Table, entry: u32) -> Flow<f64> {
        self.fit(table);
        let change = Change { place: table.places[entry as usize] as usize, new: None };
        self.run(table, change, &table.entries[entry as usize].users)
    }

    fn fit(&mut self, table: &Table) {
        let entries = table.entries.len() + 1;
        self.uncovered.resize(WIDE * table.counts.len(), 0);
        self.before.resize(WIDE * entries, 0);
        self.marks.resize(entries, 0);
        self.tally.resize(entries, 0);
    }

    /// Keeps the baskets in which no entry before `place` takes one of the `items`.
    fn keep_takers(&mut self, table: &Table, items: &[u32], place: usize, baskets: &mut Vec<u32>) {
        let (marks, marked) = (&mut self.marks[..], &mut self.marked);
        let mut kept = 0;
        for at in 0..baskets.len() {
            if at % BLOCK == 0 {
                table.fetch(&baskets[at..baskets.len().min(at + BLOCK)]);
            }
            let cover = table.cover(baskets[at]);
            let worst =
                |marks: &[u8]| cover.iter().fold(CLEAR, |all, &entry| all & marks[entry as usize]);
            let mut verdict = worst(marks);
            if verdict == 0 {
                for entry in cover.iter().map(|&entry| entry as usize) {
                    if marks[entry] == 0 {
                        let own = &table.entries[entry].items;
                        let clashes = (table.places[entry] as usize) < place
                            && own.iter().any(|item| items.binary_search(item).is_ok());
                        marks[entry] = if clashes { CLASHES } else { CLEAR };
                        marked.push(entry as u32);
                    }
                }
                verdict = worst(marks);
            }
            baskets[kept] = baskets[at];
            kept += usize::from(verdict == CLEAR);
        }
        baskets.truncate(kept);
        marked.drain(..).for_each(|entry| marks[entry as usize] = 0);
    }

    fn run(&mut self, table: &Table, change: Change, baskets: &[u32]) -> Flow<f64> {
        self.moves.clear();
        for block in baskets.chunks(BLOCK) {
            self.control.check()?;
            table.fetch(block);
            Cpu::best().run(
                #[inline(always)]
                || match block.len() {
                    ..=64 => self.cover::<1>(table, change, block),
                    _ => self.cover::<WIDE>(table, change, block),
                },
            );
        }
        for &Move { taken, entry, basket } in &self.moves {
            let weight = i64::from(table.weight(basket));
            self.tally[entry as usize] += if taken { weight } else { -weight };
            mark(entry, &mut self.marks, &mut self.marked);
        }
        self.marked.sort_unstable();
        self.changes.clear();
        let spelling = table.lengths.spelling(change.new.map_or(&[], |(_, items)| items));
        let (mut totals, mut saved) = (table.totals, 0.0);
        for entry in self.marked.drain(..) {
            self.marks[entry as usize] = 0;
            let by = take(&mut self.tally[entry as usize]);
            let cost = table.costs.get(entry as usize).copied();
            let Cost { spelling, usage } = cost.unwrap_or(Cost { spelling, usage: 0 });
            let new = (i64::from(usage) + by) as u32;
            totals.change(usage, new);
            saved += table.lengths.entry(spelling, usage) - table.lengths.entry(spelling, new);
            self.changes.push((entry, by));
        }
        Ok(saved + (table.totals.bits() - totals.bits()))
    }

    /// Adds the moves of up to `64 * W` baskets.
    #[inline(always)]
    fn cover<const W: usize>(&mut self, table: &Table, change: Change, block: &[u32]) {
        let uncovered = self.uncovered.as_chunks_mut::<W>().0;
        let before = self.before.as_chunks_mut::<W>().0;
        let (marks, marked, moves) = (&mut self.marks[..], &mut self.marked, &mut self.moves);
        for (bit, &basket) in block.iter().enumerate() {
            for &entry in table.cover(basket) {
                if table.places[entry as usize] as usize >= change.place {
                    before[entry as usize][bit / 64] |= 1 << (bit % 64);
                    mark(entry, marks, marked);
                }
            }
        }
        for at in 0..marked.len() {
            let takers = before[marked[at] as usize];
            for &item in &table.entries[marked[at] as usize].items {
                let bits = &mut uncovered[item as usize];
                *bits = words_of(|word| bits[word] | takers[word]);
                mark(item, marks, marked);
            }
        }

        if let Some((step, items)) = change.new {
            let takers = step.take(uncovered, || items).unwrap_or([0; W]);
            record(step.entry, [0; W], takers, block, moves);
        }
        for step in &table.steps[change.place + usize::from(change.new.is_none())..] {
            let entry = step.entry as usize;
            if let Some(takers) = step.take(uncovered, || &table.entries[entry].items) {
                record(step.entry, replace(&mut before[entry], [0; W]), takers, block, moves);
            }
        }
        for entry in marked.drain(..) {
            marks[entry as usize] = 0;
            let single = (entry as usize) < table.counts.len();
            let left =
                if single { replace(&mut uncovered[entry as usize], [0; W]) } else { [0; W] };
            record(entry, replace(&mut before[entry as usize], [0; W]), left, block, moves);
        }
    }
}

/// Lists an entry, unless it is listed.
#[inline(always)]
fn mark(entry: u32, marks: &mut [u8], marked: &mut Vec<u32>) {
    if replace(&mut marks[entry as usize], 1) == 0 {
        marked.push(entry);
    }
}

/// Adds a move for each basket of the block whose bit differs.
#[inline(always)]
fn record<const W: usize>(
    entry: u32,
    before: [u64; W],
    after: [u64; W],
    block: &[u32],
    moves: &mut Vec<Move>,
) {
    if before == after {
        return;
    }
    for word in 0..W {
        let mut moved = before[word] ^ after[word];
        while moved != 0 {
            let bit = moved.trailing_zeros() as usize;
            let taken = after[word] >> bit & 1 == 1;
            moves.push(Move { taken, entry, basket: block[64 * word + bit] });
            moved &= moved - 1;
        }
    }
}
