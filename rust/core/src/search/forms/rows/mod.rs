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
use crate::tidlist::{Code, prefetch};

/// How many different markers there are.
const MARKERS: usize = 32;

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
    starts: Vec<u32>,
    occurrences: Buffer<Occurrence>,
}

impl<C: Code> Rows<C> {
    /// Lists the rows of each tail column, once the stream is complete.
    fn index(&mut self, shape: Shape) {
        // Markers and passed items share a last list, which is written over and over.
        let unlisted = shape.tail as usize;
        self.starts.clear();
        self.starts.resize(unlisted + 3, 0);
        let lengths = &mut self.starts[2..=unlisted + 2];
        for_each_unrolled(&self.stream, |cell| lengths[unlisted.min(cell as usize)] += 1);
        for list in 2..unlisted + 2 {
            self.starts[list] += self.starts[list - 1];
        }
        let len = self.starts[unlisted + 1] as usize;
        self.occurrences.clear();
        let (room, next) = (self.occurrences.room(len + 1), &mut self.starts[1..]);
        let mut list = |cell: u32, start: u32, len: usize| {
            let list = unlisted.min(cell as usize);
            room[next[list] as usize] = Occurrence { start, len: len.min(LONG) as u8 };
            next[list] += u32::from(list < unlisted);
        };
        let mut start = 0;
        if shape.whole_rows {
            for row in self.stream.chunk_by(|_, &cell| cell.into() < shape.columns) {
                let tail =
                    row[1..].iter().map(|&cell| cell.into()).take_while(|&cell| cell < shape.tail);
                tail.for_each(|cell| list(cell, start, row.len()));
                start += row.len() as u32;
            }
        } else {
            for (cell, at) in self.stream.iter().map(|&cell| cell.into()).zip(0..) {
                start = select(cell >= shape.columns, at, start);
                list(cell, start, (at - start) as usize);
            }
        }
        self.occurrences.commit(len);
        self.stream.extend(&[C::of(shape.columns); LANES]);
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
        let mut cells = 0;
        for row in rows {
            cells += row.cells(stream, bound);
        }
        let (room, mut end) = (out.room(cells + LANES), 0);
        for (at, row) in rows.iter().enumerate() {
            let ahead = rows.get(at + 24).unwrap_or(row).start as usize;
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
