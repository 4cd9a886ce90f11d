//! The rows of one node, copied out of a table, and the child table made from them.

use std::hint::select_unpredictable as select;

use super::{Blocks, MARKERS, Rows, for_each_unrolled};
use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::search::forms::Shape;
use crate::search::forms::bitmaps::{Bitmaps, Packer};
use crate::search::forms::column_counts::ColumnCounts;
use crate::tidlist::kernels::{DROPPED, at_least, renumber, widened};
use crate::tidlist::{Code, Column, Cpu};

/// From this many cells on, a few columns become bitmaps faster by way of masks.
const MASKED_FROM: usize = 1024;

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
        &self,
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
        packer: &mut Packer,
        bitmaps: &mut Bitmaps,
    ) {
        with_stream!(self, stream => {
            if columns.len() <= 64 && stream.cells.len() >= MASKED_FROM && !stream.weighted {
                stream.running_masks(columns, &mut packer.rows.masks);
                let useful = u64::MAX >> (64 - shape.tail);
                return packer.pack_differences(cpu, (columns.len(), useful), bitmaps);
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
    /// Where each row starts, once the cells have been renumbered.
    starts: Buffer<u32>,
    projected: Rows<C>,
    shifts: Vec<u64>,
    /// All [`DROPPED`] between calls.
    map: Vec<u32>,
    /// All zero between calls.
    bits: Vec<u64>,
}

impl<C: Code> Stream<C> {
    fn cells(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|&cell| cell.into())
    }

    fn gather(&mut self, cpu: Cpu, blocks: &[Rows<C>], shape: Shape, at: usize) {
        self.columns = shape.columns;
        self.weighted = blocks.iter().any(|block| block.weighted);
        let bound = C::of(select(shape.whole_rows, shape.columns, at as u32));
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

    fn count(&self, counts: &mut ColumnCounts) {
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

    /// Sets `masks` to the XOR of the bits of `columns` in all cells before each marker, and in
    /// all cells. Two neighbours then differ by the mask of a row.
    fn running_masks(&mut self, columns: &[Column], masks: &mut Buffer<u64>) {
        let marker = self.columns;
        self.bits.resize(self.bits.len().max(marker as usize + 1), 0);
        let bits = &mut self.bits[..];
        (columns.iter().zip(0..)).for_each(|(column, to)| bits[column.source as usize] = 1 << to);
        masks.clear();
        let mut running = 0;
        for cells in self.cells.chunks(MASKED_FROM) {
            let (room, mut rows) = (masks.room(MASKED_FROM), 0);
            for_each_unrolled(cells, |cell| {
                running ^= bits[cell as usize];
                room[rows % MASKED_FROM] = running;
                rows += usize::from(cell >= marker);
            });
            masks.commit(rows);
        }
        masks.push(running);
        columns.iter().for_each(|column| bits[column.source as usize] = 0);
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
        blocks[0].index(shape);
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
    starts.clear();
    for (chunk, first) in cells.as_chunks::<16>().0.iter().zip((0..).step_by(16)) {
        // Writing more positions than there are saves an unpredictable branch.
        let mut bits = at_least(cpu, &widened(chunk), shape.columns);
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
        end += select((len > 2) & (from[1].into() < shape.tail), len, 0);
    }
    out.commit(end);
}
