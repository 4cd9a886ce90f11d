//! Builds the first table as rows.

use std::ops::Range;

use rayon::prelude::*;

use super::repeats::Repeats;
use super::{Blocks, MARKERS, Rows};
use crate::runtime::buffer::Buffer;
use crate::search::forms::Shape;
use crate::search::forms::root::Root;
use crate::tidlist::{Code, Column, Cpu, SORT_PADDING, sort_row};
use crate::{Control, Flow};

impl Blocks {
    /// The baskets of `root`, in blocks that are built in parallel.
    pub fn new(root: &Root, columns: &[Column], shape: Shape, control: &Control) -> Flow<Self> {
        Ok(match columns.len() + MARKERS < u16::MAX.into() {
            true => Self { narrow: blocks(root, columns, shape, control)?, wide: Vec::new() },
            false => Self { wide: blocks(root, columns, shape, control)?, narrow: Vec::new() },
        })
    }
}

fn blocks<C: Code>(
    root: &Root,
    columns: &[Column],
    shape: Shape,
    control: &Control,
) -> Flow<Vec<Rows<C>>> {
    let cells: usize = columns.iter().map(|column| column.count as usize).sum();
    let (cells, rows) = (cells.min(root.cells()), root.count() as usize);
    control.afford((size_of::<C>() * (cells + rows) + 5 * cells) as u64)?;
    let (map, shares) = (root.map(columns, C::max_value(), C::of), root.shares());
    let cpu = Cpu::best();
    let blocks = shares.par_iter().map(|share| {
        let mut block = Rows::default();
        block.stream.reserve(cells / shares.len() * 17 / 16 + share.len());
        let (mut mapped, mut repeats) = (Mapped::default(), Repeats::new(share.len()));
        for (items, offsets) in root.stretches(share.clone()) {
            control.check()?;
            cpu.run(
                #[inline(always)]
                || {
                    mapped.set(items, &map);
                    for ends in offsets.windows(2) {
                        let start = block.stream.len();
                        let row = ends[0] - offsets[0]..ends[1] - offsets[0];
                        mapped.append(cpu, row, C::of(shape.columns), &mut block.stream);
                        repeats.merge_last(&mut block.stream, start);
                    }
                },
            );
        }
        repeats.finish(&mut block, shape);
        block.index(cpu, shape);
        Ok(block)
    });
    blocks.collect()
}

/// The items of a stretch of baskets, as columns.
#[derive(Default)]
struct Mapped<C> {
    /// Padded at the end.
    cells: Buffer<C>,
    /// For each item and for their end, how many cells come before it.
    before: Buffer<u32>,
}

impl<C: Code> Mapped<C> {
    /// Items that map to the largest value are dropped.
    #[inline(always)]
    fn set(&mut self, items: &[u32], map: &[C]) {
        self.cells.clear();
        self.before.clear();
        let (cells, mut len) = (self.cells.room(items.len() + SORT_PADDING), 0);
        let before = self.before.room(items.len() + 1);
        for (&item, before) in items.iter().zip(&mut *before) {
            let cell = map[item as usize];
            (*before, cells[len]) = (len as u32, cell);
            len += usize::from(cell != C::max_value());
        }
        before[items.len()] = len as u32;
        self.cells.commit(len + SORT_PADDING);
        self.before.commit(items.len() + 1);
    }

    /// Appends the basket whose `items` these are to a stream, unless it adds to no pair's count.
    #[inline(always)]
    fn append(&self, cpu: Cpu, items: Range<usize>, marker: C, stream: &mut Buffer<C>) {
        let start = self.before[items.start] as usize;
        let (cells, len) = (&self.cells[start..], self.before[items.end] as usize - start);
        let (first, sorted) = stream.room(len + SORT_PADDING + 1).split_first_mut().expect("room");
        *first = marker;
        sort_row(cpu, cells, len, sorted);
        stream.commit(std::hint::select_unpredictable(len < 2, 0, len + 1));
    }
}
