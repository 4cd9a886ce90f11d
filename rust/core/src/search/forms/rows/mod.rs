//! A sparse table of baskets as one stream of rows.
//!
//! A row is a marker followed by its column numbers in ascending order. With `n` columns, the
//! marker `n + s` stands for a row of weight 2^s. The loops run over the whole stream without a
//! branch per row, as rows are short and their lengths unpredictable.

mod build;
mod gathered;
mod repeats;

use std::hint::select_unpredictable as select;

pub use gathered::Gathered;

use super::Shape;
use super::bitmaps::Bitmaps;
use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::tidlist::kernels::{at_least, widened};
use crate::tidlist::{Code, Cpu, prefetch};

/// How many different markers there are.
const MARKERS: usize = 32;
/// How many cells or rows ahead memory is requested.
const AHEAD: usize = 32;
/// Up to this many occurrences stay in the cache anyway.
const CACHED: usize = 1 << 17;

/// The blocks of a table. Cells have 16 bits if the first table's columns and markers fit, which
/// halves what is read from memory. The other list is empty.
#[derive(Default)]
pub struct Blocks {
    narrow: Vec<Rows<u16>>,
    wide: Vec<Rows<u32>>,
}

/// A stream of rows, with the rows of each tail column.
#[derive(Default)]
struct Rows<C> {
    stream: Buffer<C>,
    /// Whether any row weighs more than one.
    weighted: bool,
    /// Where each row starts, if a node needs whole rows.
    row_starts: Buffer<u32>,
    /// Where the occurrences of each column start.
    starts: Vec<u32>,
    occurrences: Buffer<Occurrence>,
}

impl<C: Code> Rows<C> {
    /// Lists the rows of each tail column, once the stream is complete.
    fn index(&mut self, cpu: Cpu, shape: Shape) {
        let len = self.stream.len();
        self.stream.push(C::of(shape.columns));
        self.stream.extend(&[C::zero(); AHEAD]);
        let (padded, stream, rows) = (&self.stream[..], &self.stream[..len], &mut self.row_starts);
        if shape.whole_rows {
            cpu.run(
                #[inline(always)]
                || find_markers(cpu, padded, shape.columns, rows),
            );
        }
        // Among many passed items, it pays to look at the beginning of each row only.
        let by_row = shape.whole_rows && shape.columns - shape.tail > shape.tail / 4;
        let tail_of = |row: &[u32]| {
            let cells = padded[row[0] as usize + 1..].iter().map(|&cell| cell.into());
            cells.take_while(|&cell| cell < shape.tail)
        };

        // Markers and passed items share a last list, which is written over and over.
        let unlisted = shape.tail as usize;
        self.starts.clear();
        self.starts.resize(unlisted + 3, 0);
        let lengths = &mut self.starts[2..=unlisted + 2];
        match by_row {
            true => rows.windows(2).flat_map(tail_of).for_each(|cell| lengths[cell as usize] += 1),
            false => for_each_unrolled(stream, |cell| lengths[unlisted.min(cell as usize)] += 1),
        }
        for list in 2..unlisted + 2 {
            self.starts[list] += self.starts[list - 1];
        }
        let listed = self.starts[unlisted + 1] as usize;
        self.occurrences.clear();
        let (room, next) = (self.occurrences.room(listed + 1), &mut self.starts[1..=unlisted + 1]);
        let mut list = |cell: u32, ahead: u32, start: u32, len: u32| {
            let list = unlisted.min(cell as usize);
            if listed > CACHED {
                prefetch(room, next[unlisted.min(ahead as usize)] as usize + 1);
            }
            room[next[list] as usize] = Occurrence { start, len: len.min(LONG as u32) as u8 };
            next[list] += u32::from(list < unlisted);
        };
        let cells = stream.iter().zip(&padded[AHEAD..]).map(|(&a, &b)| (a.into(), b.into()));
        if by_row {
            for row in rows.windows(2) {
                tail_of(row).for_each(|cell| list(cell, cell, row[0], row[1] - row[0]));
            }
        } else if shape.whole_rows {
            let (rows, mut row) = (&rows[..], 0);
            for (cell, ahead) in cells {
                row += usize::from(cell >= shape.columns);
                list(cell, ahead, rows[row - 1], rows[row] - rows[row - 1]);
            }
        } else {
            let mut start = 0;
            for ((cell, ahead), at) in cells.zip(0..) {
                start = select(cell >= shape.columns, at, start);
                list(cell, ahead, start, at - start);
            }
        }
        self.occurrences.commit(listed);
    }

    /// Writes the rows as bitmaps. One more column, after the last, holds all rows.
    fn write_bitmaps(&self, shape: Shape, shifts: &mut Vec<u64>, bitmaps: &mut Bitmaps) {
        let marker = shape.columns;
        let cells = self.stream.iter().map(|&cell| cell.into());
        let mut next = [0; MARKERS];
        if self.weighted {
            let markers = cells.clone().filter(|&cell| cell >= marker);
            markers.for_each(|cell| next[(cell - marker) as usize] += 1);
        } else {
            next[0] = cells.clone().filter(|&cell| cell >= marker).count();
        }
        shifts.clear();
        for (rows, shift) in next.iter_mut().zip(0..).filter(|(rows, _)| **rows > 0) {
            let first = shifts.len();
            shifts.resize(first + rows.div_ceil(64), shift);
            *rows = first * 64;
        }
        let (bits, width) = bitmaps.reset(shifts, marker as usize + 1);
        let mut set = |cell: u32, row: usize| {
            bits[cell as usize * width + row / 64] |= 1 << (row % 64);
        };
        let mut row = usize::MAX;
        if self.weighted {
            for cell in cells {
                if let Some(shift) = cell.checked_sub(marker) {
                    row = next[shift as usize];
                    next[shift as usize] += 1;
                }
                set(cell.min(marker), row);
            }
        } else {
            for_each_unrolled(&self.stream, |cell| {
                row = row.wrapping_add(usize::from(cell >= marker));
                set(cell, row);
            });
        }
    }

    /// Appends the rows of column `at`, each up to its first cell that is not below `bound`.
    #[inline(always)]
    fn gather(&self, at: usize, bound: C, out: &mut Buffer<C>) {
        let stream = &self.stream[..];
        let rows = &self.occurrences[self.starts[at] as usize..self.starts[at + 1] as usize];
        rows.iter().take(AHEAD).for_each(|row| prefetch(stream, row.start as usize));
        let mut cells = 0;
        for row in rows {
            cells += row.cells(stream, bound);
        }
        let (room, mut end) = (out.room(cells + LANES), 0);
        for (at, row) in rows.iter().enumerate() {
            let ahead = rows.get(at + AHEAD).unwrap_or(row).start as usize;
            prefetch(stream, ahead);
            prefetch(stream, ahead + LANES - 1);
            let (from, len) = (&stream[row.start as usize..], row.cells(stream, bound));
            copy_row(from, len, &mut room[end..]);
            // A marker alone is written over.
            end += select(len > 1, len, 0);
        }
        out.commit(end);
    }
}

/// The part of a row that a node needs, from its marker on.
#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
struct Occurrence {
    start: u32,
    /// Its length, or [`LONG`] for that or more.
    len: u8,
}

const LONG: usize = u8::MAX as usize;

impl Occurrence {
    #[inline(always)]
    fn cells<C: Code>(self, stream: &[C], bound: C) -> usize {
        let mut len = usize::from(self.len);
        if len == LONG {
            let rest = &stream[self.start as usize + LONG..];
            // Whole chunks first, which the compiler vectorises.
            let inside =
                |chunk: &&[C; LANES]| chunk.iter().fold(true, |all, &cell| all & (cell < bound));
            let whole = LANES * rest.as_chunks().0.iter().take_while(inside).count();
            len += whole + rest[whole..].iter().take_while(|&&cell| cell < bound).count();
        }
        len
    }
}

/// The compiler does not unroll a loop that checks bounds, and a loop of a few instructions takes
/// up to twice as long, depending on where it lands in the code.
#[inline(always)]
fn for_each_unrolled<C: Code>(cells: &[C], mut visit: impl FnMut(u32)) {
    let (chunks, rest) = cells.as_chunks::<8>();
    for chunk in chunks {
        for &cell in chunk {
            visit(cell.into());
        }
    }
    for &cell in rest {
        visit(cell.into());
    }
}

/// Sets `starts` to the positions of the markers. [`LANES`] other cells must follow the last.
#[inline(always)]
fn find_markers<C: Code>(cpu: Cpu, cells: &[C], marker: u32, starts: &mut Buffer<u32>) {
    starts.clear();
    for (chunk, first) in cells.as_chunks::<16>().0.iter().zip((0..).step_by(16)) {
        // Writing more positions than there are saves an unpredictable branch.
        let mut bits = at_least(cpu, &widened(chunk), marker);
        let found = bits.count_ones() as usize;
        for slots in starts.room(16).as_chunks_mut::<8>().0 {
            for slot in slots {
                *slot = first + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
        starts.commit(found);
    }
}
