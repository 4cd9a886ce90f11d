//! A sparse table of baskets as one stream of rows.
//!
//! A row is a marker followed by its column numbers in ascending order. With `n` columns, the
//! marker `n + s` stands for a row of weight 2^s. The loops run over the whole stream without a
//! branch per row, as rows are short and their lengths unpredictable.

use std::hint::select_unpredictable as select;

use super::Shape;
use super::bitmaps::Bitmaps;
use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::tidlist::kernels::{DROPPED, at_least, ones, renumber};
use crate::tidlist::{Column, Cpu, prefetch};

/// How many different markers there are.
const MARKERS: usize = 32;

/// A stream of rows, with the rows of each tail column.
#[derive(Default)]
pub struct Rows {
    pub stream: Buffer<u32>,
    /// Whether any row weighs more than one.
    pub weighted: bool,
    starts: Vec<u32>,
    occurrences: Buffer<Occurrence>,
}

impl Rows {
    /// Lists the rows of each tail column, once the stream is complete.
    pub fn index(&mut self, shape: Shape) {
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
            for row in self.stream.chunk_by(|_, &cell| cell < shape.columns) {
                let tail = row[1..].iter().take_while(|&&cell| cell < shape.tail);
                tail.for_each(|&cell| list(cell, start, row.len()));
                start += row.len() as u32;
            }
        } else {
            for (&cell, at) in self.stream.iter().zip(0..) {
                start = select(cell >= shape.columns, at, start);
                list(cell, start, (at - start) as usize);
            }
        }
        self.occurrences.commit(len);
        self.stream.extend(&[shape.columns; LANES]);
    }

    /// Writes the rows as bitmaps. One more column, after the last, holds all rows.
    pub fn write_bitmaps(&self, shape: Shape, shifts: &mut Vec<u64>, bitmaps: &mut Bitmaps) {
        let marker = shape.columns;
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
    fn gather(&self, at: usize, bound: u32, out: &mut Buffer<u32>) {
        let stream = &self.stream[..];
        let rows = &self.occurrences[self.starts[at] as usize..self.starts[at + 1] as usize];
        let mut cells = 0;
        for row in rows {
            cells += row.cells(stream, bound);
        }
        let (room, mut end) = (out.room(cells + LANES), 0);
        for (at, row) in rows.iter().enumerate() {
            let ahead = rows.get(at + 16).unwrap_or(row).start as usize;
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
    fn cells(self, stream: &[u32], bound: u32) -> usize {
        let mut len = usize::from(self.len);
        if len == LONG {
            let rest = &stream[self.start as usize + LONG..];
            // Whole chunks first, which the compiler vectorises.
            let inside =
                |chunk: &&[u32; LANES]| chunk.iter().fold(true, |all, &it| all & (it < bound));
            let whole = LANES * rest.as_chunks().0.iter().take_while(inside).count();
            len += whole + rest[whole..].iter().take_while(|&&cell| cell < bound).count();
        }
        len
    }
}

/// The rows of one node, copied out of a table, and the scratch space to count and project them.
#[derive(Default)]
pub struct Gathered {
    stream: Buffer<u32>,
    /// Where each row starts, once the stream has been renumbered.
    starts: Buffer<u32>,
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
        let cells = shape.columns as usize + MARKERS + 64;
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
    pub fn count(&mut self, cpu: Cpu, columns: &[Column], floor: u32, found: &mut Buffer<Column>) {
        let (counts, marker) = (&mut self.counts[..], self.columns);
        if self.weighted {
            let mut weight = 1;
            for &cell in self.stream.iter() {
                weight = select(cell >= marker, 1 << (cell.wrapping_sub(marker) & 31), weight);
                counts[cell as usize] += weight;
            }
        } else {
            for_each_unrolled(&self.stream, |cell| counts[cell as usize] += 1);
        }
        counts[marker as usize..][..MARKERS].fill(0);

        found.clear();
        let mut collect = |source: u32, count: u32| {
            if count >= floor {
                let item = columns[source as usize].item;
                found.push(Column { item, count, source });
            }
        };
        if self.stream.len() * 32 < columns.len() {
            for &cell in self.stream.iter() {
                collect(cell, std::mem::take(&mut counts[cell as usize]));
            }
            found.sort_unstable_by_key(|column| column.source);
        } else {
            let chunks = counts[..columns.len().next_multiple_of(64)].as_chunks_mut::<64>().0;
            cpu.run(
                #[inline(always)]
                || {
                    for (chunk, first) in chunks.iter_mut().zip((0..).step_by(64)) {
                        let mut frequent = 0;
                        for (at, part) in chunk.as_chunks().0.iter().enumerate() {
                            frequent |= u64::from(at_least(cpu, part, floor)) << (16 * at);
                        }
                        for at in ones(frequent) {
                            collect(first + at as u32, chunk[at]);
                        }
                        *chunk = [0; 64];
                    }
                },
            );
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

    /// Moves the rows to `rows`, renumbered to `columns`. Drops the other columns, and the rows that
    /// add to no pair's count.
    pub fn project(&mut self, cpu: Cpu, columns: &[Column], shape: Shape, rows: &mut Rows) {
        let old_markers = self.columns as usize..self.columns as usize + MARKERS;
        let map = &mut self.map[..];
        (columns.iter().zip(0..)).for_each(|(column, to)| map[column.source as usize] = to);
        (old_markers.clone().zip(shape.columns..)).for_each(|(from, to)| map[from] = to);
        let len = cpu.run(
            #[inline(always)]
            || renumber(cpu, &mut self.stream, map),
        );
        columns.iter().for_each(|it| map[it.source as usize] = DROPPED);
        map[old_markers].fill(DROPPED);

        self.stream.truncate(len);
        self.stream.push(shape.columns);
        self.stream.extend(&[0; LANES]);
        cpu.run(
            #[inline(always)]
            || keep_useful_rows(cpu, &self.stream, shape, &mut self.starts, &mut rows.stream),
        );
        rows.weighted = self.weighted;
    }
}

/// The compiler does not unroll a loop that checks bounds, and a loop of a few instructions takes
/// up to twice as long, depending on where it lands in the code.
#[inline(always)]
fn for_each_unrolled(cells: &[u32], mut visit: impl FnMut(u32)) {
    let (chunks, rest) = cells.as_chunks::<8>();
    for chunk in chunks {
        for &cell in chunk {
            visit(cell);
        }
    }
    rest.iter().copied().for_each(visit);
}

/// Sets `out` to the rows that have a tail item and one more. A marker and [`LANES`] zeros end the
/// cells.
#[inline(always)]
fn keep_useful_rows(
    cpu: Cpu,
    cells: &[u32],
    shape: Shape,
    starts: &mut Buffer<u32>,
    out: &mut Buffer<u32>,
) {
    starts.clear();
    for (chunk, first) in cells.as_chunks().0.iter().zip((0..).step_by(16)) {
        // Writing more positions than there are saves an unpredictable branch.
        let mut bits = at_least(cpu, chunk, shape.columns);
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
    out.clear();
    let (room, mut end) = (out.room(cells.len()), 0);
    for row in starts.windows(2) {
        let (from, len) = (&cells[row[0] as usize..], (row[1] - row[0]) as usize);
        copy_row(from, len, &mut room[end..]);
        end += select((len > 2) & (from[1] < shape.tail), len, 0);
    }
    out.commit(end);
}
