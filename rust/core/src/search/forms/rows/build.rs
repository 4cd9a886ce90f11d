//! Builds the first table as rows.

use std::ops::Range;

use rayon::prelude::*;

use super::repeats::Repeats;
use super::{Blocks, MARKERS, Rows};
use crate::runtime::buffer::{Buffer, LANES};
use crate::search::forms::Shape;
use crate::search::forms::root::Root;
use crate::tidlist::kernels::keep_loop_rolled;
use crate::tidlist::{Code, Column, Cpu};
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
    let blocks = shares.par_iter().map(|share| {
        let mut block = Rows::default();
        block.stream.reserve(cells / shares.len() * 17 / 16 + share.len());
        let (mut mapped, mut repeats) = (Mapped::default(), Repeats::new(share.len()));
        for (items, offsets) in root.stretches(share.clone()) {
            control.check()?;
            Cpu::best().run(
                #[inline(always)]
                || {
                    mapped.set(items, &map);
                    for ends in offsets.windows(2) {
                        let start = block.stream.len();
                        let row = ends[0] - offsets[0]..ends[1] - offsets[0];
                        mapped.append(row, C::of(shape.columns), &mut block.stream);
                        repeats.merge_last(&mut block.stream, start);
                    }
                },
            );
        }
        repeats.finish(&mut block, shape);
        block.index(shape);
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
        let (cells, mut len) = (self.cells.room(items.len() + 2 * LANES), 0);
        let before = self.before.room(items.len() + 1);
        for (&item, before) in items.iter().zip(&mut *before) {
            let cell = map[item as usize];
            (*before, cells[len]) = (len as u32, cell);
            len += usize::from(cell != C::max_value());
        }
        before[items.len()] = len as u32;
        self.cells.commit(len + 2 * LANES);
        self.before.commit(items.len() + 1);
    }

    /// Appends the basket whose `items` these are to a stream, unless it adds to no pair's count.
    #[inline(always)]
    fn append(&self, items: Range<usize>, marker: C, stream: &mut Buffer<C>) {
        let start = self.before[items.start] as usize;
        let (cells, len) = (&self.cells[start..], self.before[items.end] as usize - start);
        let (first, sorted) = stream.room(len + 2 * LANES + 1).split_first_mut().expect("room");
        *first = marker;
        if len <= LANES {
            sort_short(cells, len, sorted);
        } else if len <= 8 * LANES {
            sort_medium(cells, len, sorted);
        } else {
            sorted[..len].copy_from_slice(&cells[..len]);
            sorted[..len].sort_unstable();
        }
        stream.commit(std::hint::select_unpredictable(len < 2, 0, len + 1));
    }
}

/// A cell's place is the number of smaller cells. This does the same work for every length up to
/// [`LANES`], so it takes no branch.
#[inline(always)]
fn sort_short<C: Code>(cells: &[C], len: usize, sorted: &mut [C]) {
    let mut lanes: [C; LANES] = *cells.first_chunk().expect("padding");
    let padding: [C; 2 * LANES] =
        std::array::from_fn(|at| C::of(0u32.wrapping_sub((at / LANES) as u32)));
    for (lane, &padding) in lanes.iter_mut().zip(&padding[LANES - len..][..LANES]) {
        *lane = *lane | padding;
    }
    let others = std::hint::black_box(&lanes);
    let mut places = [C::zero(); LANES];
    for &other in others {
        count_smaller(other, &lanes, &mut places);
    }
    let sorted = &mut sorted[..LANES];
    for (&cell, &place) in others.iter().zip(std::hint::black_box(&places)) {
        sorted[place.into() as usize % LANES] = cell;
    }
}

#[inline(always)]
fn sort_medium<C: Code>(cells: &[C], len: usize, sorted: &mut [C]) {
    for first in (0..len).step_by(LANES) {
        let (lanes, mut places) =
            (cells[first..].first_chunk().expect("padding"), [C::zero(); LANES]);
        for &other in &cells[..len] {
            count_smaller(other, lanes, &mut places);
        }
        for (&cell, place) in cells[first..len].iter().zip(places) {
            sorted[place.into() as usize] = cell;
        }
    }
}

#[inline(always)]
fn count_smaller<C: Code>(other: C, lanes: &[C; LANES], places: &mut [C; LANES]) {
    for lane in 0..LANES {
        places[lane] = places[lane] + C::of(u32::from(other < lanes[lane]));
    }
    keep_loop_rolled();
}
