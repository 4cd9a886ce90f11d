//! A table of baskets as one bitmap per item.
//!
//! Equal rows may be merged, so rows have weights. A weight is split into powers of two, and the
//! 64 rows of a word share one: a count is the sum of each word's popcount, shifted.

mod crosswise;
mod long_rows;
mod pack;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub use crosswise::{BLOCK, Chosen, Crosswise};
pub use pack::{Masks, Packer};

use crate::runtime::buffer::Buffer;
use crate::tidlist::kernels::{self, BATCH, LINE, combine, ones};
use crate::tidlist::{Column, Cpu};

/// Words after the last bitmap: enough for a batch of narrow ones.
const PADDING: usize = BATCH * LINE / 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; LINE]);

/// The shift of each word, then a bitmap per column, all `width` words long.
#[derive(Default)]
pub struct Bitmaps {
    lines: Vec<Line>,
    width: usize,
}

/// Evaluates `$body` on `$cpu` with `$w` as the width where that is small, so that its loops are
/// unrolled, and as 0 otherwise.
macro_rules! by_width {
    ($cpu:expr, $width:expr, $w:ident => $body:expr) => {
        $cpu.run(
            #[inline(always)]
            move || by_width!(@match $width, $w, $body, 1 2 4 8),
        )
    };
    (@match $width:expr, $w:ident, $body:expr, $($n:literal)*) => {
        match $width {
            $($n => {
                const $w: usize = $n;
                $body
            })*
            _ => {
                const $w: usize = 0;
                $body
            }
        }
    };
}

impl Bitmaps {
    /// The width that holds `words` words: 1, 2, 4 or whole lines.
    pub fn width_for(words: usize) -> usize {
        match words < LINE {
            true => words.next_power_of_two(),
            false => words.next_multiple_of(LINE),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Sets the shape, and returns the shifts and the bitmaps with unspecified contents.
    #[inline(always)]
    fn reshape(&mut self, width: usize, columns: usize) -> (&mut [u64], &mut [u64]) {
        self.width = width;
        let words = width * (columns + 1);
        if self.lines.len() * LINE < words + PADDING {
            self.lines = bytemuck::zeroed_vec((words + PADDING).div_ceil(LINE));
        }
        cast_slice_mut(&mut self.lines)[..words].split_at_mut(width)
    }

    /// Makes room for `columns` empty bitmaps over words with these shifts, and returns the
    /// bitmaps and their width.
    pub fn reset(&mut self, shifts: &[u64], columns: usize) -> (&mut [u64], usize) {
        let width = Self::width_for(shifts.len());
        let (own, bitmaps) = self.reshape(width, columns);
        own[..shifts.len()].copy_from_slice(shifts);
        own[shifts.len()..].fill(0);
        bitmaps.fill(0);
        (bitmaps, width)
    }

    #[inline(always)]
    fn view<const W: usize>(&self) -> View<'_, W> {
        let width = if W == 0 { self.width } else { W };
        let (shifts, bitmaps) = cast_slice(&self.lines).split_at(width);
        View { shifts, bitmaps }
    }

    #[inline(always)]
    fn shifts(&self) -> &[u64] {
        self.view::<0>().shifts
    }

    #[inline(always)]
    pub fn column(&self, at: usize) -> &[u64] {
        self.view::<0>().column(at)
    }

    /// A line of column `at`. If the table is narrower, words of other columns fill it.
    #[inline(always)]
    fn line(&self, at: usize, line: usize) -> [u64; LINE] {
        *self.view::<0>().bitmaps[at * self.width + line * LINE..].first_chunk().expect("padding")
    }

    /// Appends those of `columns`, which start at position `first`, that are in at least `floor`
    /// of the baskets `among`. They get that count, and their position as their source.
    #[inline]
    pub fn frequent_with(
        &self,
        cpu: Cpu,
        among: &[u64],
        (first, columns): (usize, &[Column]),
        floor: u32,
        found: &mut Buffer<Column>,
    ) {
        let room = found.room(columns.len());
        let kept = by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            let (own, mut kept, mut done) = (&among[..view.shifts.len()], 0, 0);
            // A batch of narrow bitmaps is cheap enough to run past the last, into the padding.
            let least = if matches!(W, 1..LINE) { 4 } else { BATCH };
            if columns.len() >= least {
                let mut counts = [[0; BATCH]; 8];
                while done + least <= columns.len() {
                    let len = ((columns.len() - done + BATCH - least) / BATCH * BATCH).min(64);
                    let len = len.min(columns.len() - done);
                    for at in ones(view.weigh_many(cpu, own, (first + done, len), floor, &mut counts)) {
                        let (item, count) = (columns[done + at].item, counts.as_flattened()[at]);
                        room[kept] = Column { item, count, source: (first + done + at) as u32 };
                        kept += 1;
                    }
                    done += len;
                }
            }
            for (source, column) in (first + done..).zip(&columns[done..]) {
                let count = view.weigh(cpu, own, view.column(source));
                room[kept] = Column { item: column.item, count, source: source as u32 };
                kept += usize::from(count >= floor);
            }
            kept
        });
        found.commit(kept);
    }

    /// Whether one of `columns`, which start at position `first`, is in at least `floor` of the
    /// baskets `among`.
    #[inline]
    pub fn any_frequent(
        &self,
        cpu: Cpu,
        among: &[u64],
        (first, columns): (usize, &[Column]),
        floor: u32,
    ) -> bool {
        by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            // Narrow bitmaps are padded to whole batches, and very wide ones are best left early.
            let (batched, step) = match W {
                1..LINE => (columns.len(), 64),
                _ if self.width <= 8 * LINE => (columns.len() / BATCH * BATCH, BATCH),
                _ => (0, BATCH),
            };
            if batched > 0 {
                let mut counts = [[0; BATCH]; 8];
                for (columns, first) in columns[..batched].chunks(step).zip((first..).step_by(step)) {
                    if view.weigh_many(cpu, among, (first, columns.len()), floor, &mut counts) != 0 {
                        return true;
                    }
                }
            }
            for (source, column) in (first + batched..).zip(&columns[batched..]) {
                if column.count >= floor && view.weigh(cpu, among, view.column(source)) >= floor {
                    return true;
                }
            }
            false
        })
    }

    /// Whether one of `columns`, which start at position `first`, is in all of the `count` baskets
    /// `among`. The first few of those rule out most columns, so wide bitmaps are seldom read far.
    #[inline]
    pub fn any_in_all(
        &self,
        cpu: Cpu,
        among: &[u64],
        (first, columns): (usize, &[Column]),
        count: u32,
    ) -> bool {
        if self.width < LINE {
            return self.any_frequent(cpu, among, (first, columns), count);
        }
        let (words, among) = (among, kernels::lines(among));
        cpu.run(
            #[inline(always)]
            || {
                let start = among.iter().position(|line| *line != [0; LINE]).unwrap_or(0);
                'columns: for (source, column) in (first..).zip(columns) {
                    if column.count < count {
                        continue;
                    }
                    let lines = &kernels::lines(self.column(source))[start..];
                    for (own, other) in among[start..].iter().zip(lines) {
                        let mut missed = 0;
                        for lane in 0..LINE {
                            missed |= own[lane] & !other[lane];
                        }
                        if missed != 0 {
                            continue 'columns;
                        }
                    }
                    // Rows of a single item may have been dropped from the table.
                    return self.view::<0>().weigh(cpu, words, words) >= count;
                }
                false
            },
        )
    }

    /// Sets `among` to the baskets that the columns `a` and `b` both hold.
    #[inline]
    pub fn holding_both(&self, cpu: Cpu, a: usize, b: usize, among: &mut Buffer<u64>) {
        among.clear();
        let room = among.room(self.width);
        by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            combine::<W>(room, view.column(a), view.column(b), |a, b| a & b);
        });
        among.commit(self.width);
    }

    /// How many of `columns`, from the first on, are together with column `at` in at least `floor`
    /// baskets. If all are, `common` holds those baskets, and their count is returned too.
    #[inline]
    pub fn longest_run(
        &self,
        cpu: Cpu,
        at: usize,
        columns: &[Column],
        floor: u32,
        common: &mut Buffer<u64>,
    ) -> (usize, u32) {
        common.clear();
        common.extend(self.column(at));
        by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            let common = &mut common[..view.shifts.len()];
            let mut count = 0;
            for (run, column) in columns.iter().enumerate() {
                let bitmap = view.column(column.source as usize);
                count = view.weigh(cpu, common, bitmap);
                if count < floor {
                    return (run, count);
                }
                for (common, word) in common.iter_mut().zip(bitmap) { *common &= word; }
            }
            (columns.len(), count)
        })
    }

    /// Sets `among` to the baskets of column `at` that hold one of `columns`.
    pub fn holding_any(&self, at: usize, columns: &[Column], among: &mut Buffer<u64>) {
        among.clear();
        let room = among.room(self.width);
        room.fill(0);
        for column in columns {
            let both = self.column(at).iter().zip(self.column(column.source as usize));
            room.iter_mut().zip(both).for_each(|(any, (own, other))| *any |= own & other);
        }
        among.commit(self.width);
    }

    /// Sets the counts of `columns` to those among the baskets of column `at`.
    pub fn recount(&self, cpu: Cpu, at: usize, columns: &mut [Column]) {
        by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            for column in columns {
                column.count = view.weigh(cpu, view.column(at), view.column(column.source as usize));
            }
        });
    }

    /// Becomes the `columns` of `parent`, within the baskets of its column `at`.
    #[inline]
    pub fn project(&mut self, cpu: Cpu, parent: &Self, at: usize, columns: &[Column]) {
        let (shifts, bitmaps) = self.reshape(parent.width, columns.len());
        by_width!(cpu, parent.width, W => {
            let view = parent.view::<W>();
            let own = view.column(at);
            combine::<W>(shifts, view.shifts, own, |shift, _| shift);
            for (bitmap, column) in bitmaps.chunks_exact_mut(own.len()).zip(columns) {
                combine::<W>(bitmap, own, view.column(column.source as usize), |a, b| a & b);
            }
        });
    }

    /// The number of rows in column `at`, whatever their weights.
    pub fn rows(&self, cpu: Cpu, at: usize) -> usize {
        let bitmap = self.column(at);
        cpu.run(
            #[inline(always)]
            || {
                let mut rows = 0;
                for word in bitmap {
                    rows += word.count_ones() as usize;
                }
                rows
            },
        )
    }
}

/// A table whose width is `W`, or whole lines if `W` is 0.
#[derive(Clone, Copy)]
struct View<'a, const W: usize> {
    shifts: &'a [u64],
    bitmaps: &'a [u64],
}

impl<'a, const W: usize> View<'a, W> {
    #[inline(always)]
    fn column(self, at: usize) -> &'a [u64] {
        &self.bitmaps[at * self.shifts.len()..][..self.shifts.len()]
    }

    #[inline(always)]
    fn weigh(self, cpu: Cpu, a: &[u64], b: &[u64]) -> u32 {
        kernels::weigh::<W>(cpu, self.shifts, a, b)
    }

    /// Counts `own` against the `len` columns from `first` on, at most 64, and returns a bit for
    /// each that reaches `floor`. Reads whole batches.
    #[inline(always)]
    fn weigh_many(
        self,
        cpu: Cpu,
        own: &[u64],
        (first, len): (usize, usize),
        floor: u32,
        counts: &mut [[u32; BATCH]; 8],
    ) -> u64 {
        let mut frequent = 0;
        for (batch, counts) in counts.iter_mut().enumerate().take(len.div_ceil(BATCH)) {
            let others = &self.bitmaps[(first + batch * BATCH) * self.shifts.len()..];
            let bits;
            (*counts, bits) = kernels::weigh_batch::<W>(cpu, self.shifts, own, others, floor);
            frequent |= u64::from(bits) << (batch * BATCH);
        }
        frequent & u64::MAX >> (64 - len)
    }
}
