//! The rows of one node, copied out of a table, and the child table made from them.

use std::hint::select_unpredictable as select;

use super::{Blocks, MARKERS, Rows, find_markers, for_each_unrolled};
use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::search::forms::Shape;
use crate::search::forms::bitmaps::Bitmaps;
use crate::search::forms::column_counts::ColumnCounts;
use crate::search::settings::Costs;
use crate::tidlist::kernels::{DROPPED, renumber, widened};
use crate::tidlist::{Code, Column, Cpu};

/// One node's baskets in row form, and the scratch space to count and project them.
#[derive(Default)]
pub struct Gathered {
    narrow: Stream<u16>,
    wide: Stream<u32>,
    is_wide: bool,
}

/// Evaluates `$body` with `$stream` as the stream that is in use.
macro_rules! with_stream {
    ($gathered:expr, $stream:ident => $body:expr) => {
        match $gathered {
            Gathered { is_wide: true, wide: $stream, .. } => $body,
            Gathered { narrow: $stream, .. } => $body,
        }
    };
}

impl Gathered {
    /// Takes the rows of column `at` from the blocks of a table.
    pub fn gather(&mut self, cpu: Cpu, blocks: &Blocks, shape: Shape, at: usize) {
        self.is_wide = !blocks.wide.is_empty();
        match self.is_wide {
            true => self.wide.gather(cpu, &blocks.wide, shape, at),
            false => self.narrow.gather(cpu, &blocks.narrow, shape, at),
        }
    }

    /// Lists those of `columns`, the first of the table, that are in at least `floor` baskets.
    pub fn count(
        &mut self,
        cpu: Cpu,
        (columns, floor): (&[Column], u32),
        counts: &mut ColumnCounts,
        found: &mut Buffer<Column>,
    ) {
        with_stream!(self, stream => {
            stream.count(counts);
            match stream.cells.len() * 32 < columns.len() {
                true => counts.take_few(stream.cells(), columns, floor, found),
                false => counts.take(cpu, columns, floor, found),
            }
        });
    }

    /// How many of `columns`, from the first on, are together in at least `floor` baskets.
    pub fn longest_run(&self, columns: &[Column], floor: u32) -> usize {
        with_stream!(self, stream => stream.longest_run(columns, floor))
    }

    /// Moves the rows to `blocks`, renumbered to `columns`.
    pub fn write_rows(&mut self, cpu: Cpu, columns: &[Column], shape: Shape, blocks: &mut Blocks) {
        match self.is_wide {
            true => self.wide.write_rows(cpu, columns, shape, &mut blocks.wide),
            false => self.narrow.write_rows(cpu, columns, shape, &mut blocks.narrow),
        }
    }

    /// Moves the rows to `bitmaps`, likewise.
    pub fn write_bitmaps(
        &mut self,
        cpu: Cpu,
        (columns, shape): (&[Column], Shape),
        costs: &Costs,
        bitmaps: &mut Bitmaps,
    ) {
        with_stream!(self, stream => {
            if !stream.weighted && costs.keeps_all_rows(stream.cells.len(), stream.rows, shape) {
                return stream.write_all_rows(columns, bitmaps);
            }
            stream.project(cpu, columns, shape);
            stream.projected.write_bitmaps(shape, &mut stream.shifts, bitmaps);
        });
    }
}

#[derive(Default)]
struct Stream<C> {
    cells: Buffer<C>,
    /// The first marker.
    columns: u32,
    weighted: bool,
    /// The number of rows of weight one, once they have been counted.
    rows: usize,
    /// Where each row starts, once the cells have been renumbered.
    starts: Buffer<u32>,
    projected: Rows<C>,
    shifts: Vec<u64>,
    /// All [`DROPPED`] between calls.
    map: Vec<u32>,
    /// For each column, its bits in 64 rows.
    words: Vec<u64>,
}

impl<C: Code> Stream<C> {
    fn cells(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|&cell| cell.into())
    }

    fn gather(&mut self, cpu: Cpu, blocks: &[Rows<C>], shape: Shape, at: usize) {
        self.columns = shape.columns;
        self.weighted = blocks.iter().any(|block| block.weighted);
        let bound = C::of(shape.counted(at) as u32);
        self.cells.clear();
        cpu.run(
            #[inline(always)]
            || {
                for block in blocks {
                    block.gather(at, bound, &mut self.cells);
                }
            },
        );
    }

    fn count(&mut self, counts: &mut ColumnCounts) {
        let marker = self.columns;
        let counts = counts.at_least(marker as usize + MARKERS);
        if self.weighted {
            let mut weight = 1;
            for cell in self.cells() {
                weight = select(cell >= marker, 1 << (cell.wrapping_sub(marker) & 31), weight);
                counts[cell as usize] += weight;
            }
        } else {
            for_each_unrolled(&self.cells, |cell| counts[cell as usize] += 1);
        }
        self.rows = counts[marker as usize] as usize;
        counts[marker as usize..][..MARKERS].fill(0);
    }

    fn longest_run(&self, columns: &[Column], floor: u32) -> usize {
        let mut reached = vec![0; columns.len() + 1];
        let (mut run, mut weight) = (0, 0);
        for cell in self.cells() {
            let marker = cell >= self.columns;
            weight = select(marker, 1 << (cell.wrapping_sub(self.columns) & 31), weight);
            let next = columns.get(run).is_some_and(|next| next.source == cell);
            run = select(marker, 0, run + usize::from(next));
            reached[run] += select(next, weight, 0);
        }
        reached[1..].partition_point(|&count| count >= floor)
    }

    /// Writes all rows, which must have no weights, as bitmaps of `columns`, in one pass.
    fn write_all_rows(&mut self, columns: &[Column], bitmaps: &mut Bitmaps) {
        let marker = self.columns;
        self.shifts.clear();
        self.shifts.resize(self.rows.div_ceil(64), 0);
        let (bits, width) = bitmaps.reset(&self.shifts, columns.len());
        self.words.resize(self.words.len().max(marker as usize + 1), 0);
        let (words, mut cells) = (&mut self.words[..], self.cells.iter());
        columns.iter().for_each(|column| words[column.source as usize] = 0);
        cells.next();
        for at in 0..self.shifts.len() {
            let mut bit = 1u64;
            // A row has two cells or more, so eight cells cannot end the word while it has room.
            while bit < 1 << 59
                && let Some((eight, rest)) = cells.as_slice().split_first_chunk::<8>()
            {
                for cell in widened(eight) {
                    words[cell as usize] |= bit;
                    bit <<= u32::from(cell >= marker);
                }
                cells = rest.iter();
            }
            for cell in cells.by_ref().map(|&cell| cell.into()) {
                words[cell as usize] |= bit;
                bit <<= u32::from(cell >= marker);
                if bit == 0 {
                    break;
                }
            }
            for (column, bitmap) in columns.iter().zip(bits.chunks_exact_mut(width)) {
                bitmap[at] = std::mem::take(&mut words[column.source as usize]);
            }
        }
    }

    fn write_rows(
        &mut self,
        cpu: Cpu,
        columns: &[Column],
        shape: Shape,
        blocks: &mut Vec<Rows<C>>,
    ) {
        blocks.resize_with(1, Rows::default);
        std::mem::swap(&mut self.projected, &mut blocks[0]);
        self.project(cpu, columns, shape);
        std::mem::swap(&mut self.projected, &mut blocks[0]);
        blocks[0].index(cpu, shape);
    }

    /// Moves the rows to `self.projected`, renumbered to `columns`. Drops the other columns, and
    /// the rows that add to no pair's count.
    fn project(&mut self, cpu: Cpu, columns: &[Column], shape: Shape) {
        let old_markers = self.columns as usize..self.columns as usize + MARKERS;
        self.map.resize(self.map.len().max(old_markers.end), DROPPED);
        let map = &mut self.map[..];
        (columns.iter().zip(0..)).for_each(|(column, to)| map[column.source as usize] = to);
        (old_markers.clone().zip(shape.columns..)).for_each(|(from, to)| map[from] = to);
        let len = cpu.run(
            #[inline(always)]
            || renumber(cpu, &mut self.cells, map),
        );
        columns.iter().for_each(|column| map[column.source as usize] = DROPPED);
        map[old_markers].fill(DROPPED);

        self.cells.truncate(len);
        self.cells.push(C::of(shape.columns));
        self.cells.extend(&[C::zero(); LANES]);
        let rows = &mut self.projected;
        cpu.run(
            #[inline(always)]
            || keep_useful_rows(cpu, &self.cells, shape, &mut self.starts, &mut rows.stream),
        );
        rows.weighted = self.weighted;
    }
}

/// Sets `out` to the rows that have a tail item and one more. A marker and [`LANES`] zeros end the
/// cells.
#[inline(always)]
fn keep_useful_rows<C: Code>(
    cpu: Cpu,
    cells: &[C],
    shape: Shape,
    starts: &mut Buffer<u32>,
    out: &mut Buffer<C>,
) {
    find_markers(cpu, cells, shape.columns, starts);
    out.clear();
    let (room, mut end) = (out.room(cells.len()), 0);
    for row in starts.windows(2) {
        let (from, len) = (&cells[row[0] as usize..], (row[1] - row[0]) as usize);
        copy_row(from, len, &mut room[end..]);
        end += select((len > 2) & (from[1].into() < shape.tail), len, 0);
    }
    out.commit(end);
}
