//! A sparse table of baskets as one stream of rows.
//!
//! A row is a marker followed by its column numbers in ascending order. With `n` columns, the
//! marker `n + s` stands for a row of weight 2^s. The loops run over the whole stream without a
//! branch per row, as rows are short and their lengths unpredictable.

use std::hint::select_unpredictable as select;

use crate::buffer::Buffer;
use crate::tidlist::{Bitmaps, Column, Cpu};

/// How many different markers there are.
const MARKERS: usize = 32;
const LANES: usize = 16;
/// In a map of columns, a column that is left out.
pub const DROPPED: u32 = u32::MAX;

/// How many columns a table has, and how many of them, from the first, form its tail.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub columns: u32,
    pub tail: u32,
    /// Whether a node needs whole rows, rather than the part before its own column.
    pub whole_rows: bool,
}

/// A stream of rows, with the rows of each tail column.
#[derive(Default)]
pub struct Rows {
    pub stream: Buffer<u32>,
    /// Whether any row weighs more than one.
    pub weighted: bool,
    starts: Vec<u32>,
    occurrences: Buffer<u32>,
}

impl Rows {
    /// Lists the rows of each tail column, once the stream is complete.
    pub fn index(&mut self, shape: Shape) {
        // Cells that are not listed share a last list, which is written over and over.
        let list_of = |previous: u32, cell: u32| {
            let listed = (cell < shape.tail) & (shape.whole_rows | (previous < shape.columns));
            select(listed, cell, shape.tail) as usize
        };
        let unlisted = shape.tail as usize;
        self.starts.clear();
        self.starts.resize(unlisted + 3, 0);
        for pair in self.stream.windows(2) {
            self.starts[list_of(pair[0], pair[1]) + 2] += 1;
        }
        for list in 2..unlisted + 2 {
            self.starts[list] += self.starts[list - 1];
        }
        let len = self.starts[unlisted + 1] as usize;
        self.occurrences.clear();
        let (room, next) = (self.occurrences.room(len + 1), &mut self.starts[1..]);
        let mut row = 0;
        for (pair, at) in self.stream.windows(2).zip(0..) {
            row = select(pair[0] >= shape.columns, at, row);
            let list = list_of(pair[0], pair[1]);
            room[next[list] as usize] = row;
            next[list] += u32::from(list < unlisted);
        }
        self.occurrences.commit(len);
        self.stream.extend(&[shape.columns; LANES]);
    }

    /// Appends the rows of column `at`, each up to its first cell that is not below `bound`.
    #[inline(always)]
    fn gather(&self, at: usize, bound: u32, out: &mut Buffer<u32>) {
        let rows = &self.occurrences[self.starts[at] as usize..self.starts[at + 1] as usize];
        for &row in rows {
            let mut from = row as usize;
            loop {
                let cells: &[u32; LANES + 1] = self.stream[from..].first_chunk().expect("padding");
                let mut ends = 1u32 << LANES;
                for lane in 0..LANES {
                    ends |= u32::from(cells[lane + 1] >= bound) << lane;
                }
                let room = out.room(LANES);
                room.copy_from_slice(&cells[..LANES]);
                let len = ends.trailing_zeros() as usize + 1;
                out.commit(len.min(LANES));
                if len <= LANES {
                    break;
                }
                from += LANES;
            }
        }
    }
}

/// The rows of one node, copied out of a table, and the scratch space to count and project them.
#[derive(Default)]
pub struct Gathered {
    stream: Buffer<u32>,
    columns: u32,
    weighted: bool,
    /// All zero between calls.
    counts: Vec<u32>,
    /// All [`DROPPED`] between calls.
    map: Vec<u32>,
}

impl Gathered {
    /// Takes the rows of column `at` from the blocks of a table.
    pub fn gather(&mut self, cpu: Cpu, blocks: &[Rows], shape: Shape, at: usize) {
        self.columns = shape.columns;
        self.weighted = blocks.iter().any(|block| block.weighted);
        let cells = shape.columns as usize + MARKERS;
        if self.counts.len() < cells {
            self.counts.resize(cells, 0);
            self.map.resize(cells, DROPPED);
        }
        let bound = select(shape.whole_rows, shape.columns, at as u32);
        self.stream.clear();
        cpu.run(
            #[inline(always)]
            || {
                for block in blocks {
                    block.gather(at, bound, &mut self.stream);
                }
            },
        );
    }

    /// Lists those of `columns`, the first of the table, that are in at least `floor` baskets.
    pub fn count(&mut self, columns: &[Column], floor: u32, found: &mut Buffer<Column>) {
        let (counts, marker) = (&mut self.counts[..], self.columns);
        if self.weighted {
            let mut weight = 1;
            for &cell in self.stream.iter() {
                weight = select(cell >= marker, 1 << (cell.wrapping_sub(marker) & 31), weight);
                counts[cell as usize] += weight;
            }
        } else {
            (self.stream.iter()).for_each(|&cell| counts[cell as usize] += 1);
        }
        counts[marker as usize..][..MARKERS].fill(0);

        found.clear();
        let mut collect = |source: u32, count: u32| {
            if count >= floor {
                let item = columns[source as usize].item;
                found.push(Column { item, count, source });
            }
        };
        if self.stream.len() * 16 < columns.len() {
            for &cell in self.stream.iter() {
                collect(cell, std::mem::take(&mut counts[cell as usize]));
            }
            found.sort_unstable_by_key(|column| column.source);
        } else {
            let counts = &mut counts[..columns.len()];
            for (chunk, first) in counts.chunks(32).zip((0..).step_by(32)) {
                let frequent = |bits, (&count, lane)| bits | u32::from(count >= floor) << lane;
                let mut frequent = chunk.iter().zip(0u32..).fold(0, frequent);
                while frequent != 0 {
                    let lane = frequent.trailing_zeros();
                    collect(first + lane, chunk[lane as usize]);
                    frequent &= frequent - 1;
                }
            }
            counts.fill(0);
        }
    }

    /// How many of `columns`, from the first on, are together in at least `floor` baskets.
    pub fn longest_run(&self, columns: &[Column], floor: u32) -> usize {
        let mut reached = vec![0; columns.len() + 1];
        let (mut run, mut weight) = (0, 0);
        for &cell in self.stream.iter() {
            let marker = cell >= self.columns;
            weight = select(marker, 1 << (cell.wrapping_sub(self.columns) & 31), weight);
            let next = columns.get(run).is_some_and(|it| it.source == cell);
            run = select(marker, 0, run + usize::from(next));
            reached[run] += select(next, weight, 0);
        }
        reached[1..].partition_point(|&count| count >= floor)
    }

    /// Renumbers the rows to `columns`, and drops the other columns and the rows that add to no
    /// pair's count.
    pub fn project(&mut self, columns: &[Column], shape: Shape) {
        let old_markers = self.columns as usize..self.columns as usize + MARKERS;
        let map = &mut self.map[..];
        (columns.iter().zip(0..)).for_each(|(column, to)| map[column.source as usize] = to);
        (old_markers.clone().zip(shape.columns..)).for_each(|(from, to)| map[from] = to);
        let stream = &mut self.stream[..];
        let mut len = 0;
        for at in 0..stream.len() {
            let cell = map[stream[at] as usize];
            stream[len] = cell;
            len += usize::from(cell != DROPPED);
        }
        columns.iter().for_each(|it| map[it.source as usize] = DROPPED);
        map[old_markers].fill(DROPPED);

        let (mut kept, mut row, mut has_tail) = (0, 0, false);
        for at in 0..len {
            let cell = stream[at];
            let marker = cell >= shape.columns;
            kept = select(marker & !(has_tail & (kept > row + 2)), row, kept);
            row = select(marker, kept, row);
            has_tail = !marker & (has_tail | (cell < shape.tail));
            stream[kept] = cell;
            kept += 1;
        }
        self.stream.truncate(select(kept > row + 2, kept, row));
        self.columns = shape.columns;
    }

    /// Copies the projected rows into a table of their own.
    pub fn write_rows(&self, shape: Shape, rows: &mut Rows) {
        rows.stream.clear();
        rows.stream.extend(&self.stream);
        rows.weighted = self.weighted;
        rows.index(shape);
    }

    /// Writes the projected rows as bitmaps. One more column, after the last, holds all rows.
    pub fn write_bitmaps(&self, shifts: &mut Vec<u64>, bitmaps: &mut Bitmaps) {
        let marker = self.columns;
        let cells = self.stream.iter().copied();
        let mut next = [0; MARKERS];
        if self.weighted {
            let markers = cells.clone().filter(|&cell| cell >= marker);
            markers.for_each(|cell| next[(cell - marker) as usize] += 1);
        } else {
            next[0] = cells.clone().filter(|&cell| cell >= marker).count();
        }
        shifts.clear();
        for (rows, shift) in next.iter_mut().zip(0..).filter(|it| *it.0 > 0) {
            let first = shifts.len();
            shifts.resize(first + rows.div_ceil(64), shift);
            *rows = first * 64;
        }
        let (bits, width) = bitmaps.reset(shifts, marker as usize + 1);
        let mut set = |cell: u32, row: usize| {
            bits[cell.min(marker) as usize * width + row / 64] |= 1 << (row % 64);
        };
        let mut row = usize::MAX;
        if self.weighted {
            for cell in cells {
                if let Some(shift) = cell.checked_sub(marker) {
                    row = next[shift as usize];
                    next[shift as usize] += 1;
                }
                set(cell, row);
            }
        } else {
            for cell in cells {
                row = row.wrapping_add(usize::from(cell >= marker));
                set(cell, row);
            }
        }
    }
}
