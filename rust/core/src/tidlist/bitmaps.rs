//! A table of baskets as one bitmap per item.
//!
//! Equal rows may be merged, so rows have weights. A weight is split into powers of two, and the
//! 64 rows of a word share one: a count is the sum of each word's popcount, shifted.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::Cpu;
use crate::buffer::Buffer;

/// Words in a cache line, and in the widest vector.
pub const LINE: usize = 8;

/// An item of a table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Column {
    pub item: u32,
    /// How many of the table's baskets hold the item.
    pub count: u32,
    /// The item's position in the table that this one is projected from.
    pub source: u32,
}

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
            || by_width!(@match $width, $w, $body, 1 2 4 8),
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
    pub(super) fn reshape(&mut self, width: usize, columns: usize) -> (&mut [u64], &mut [u64]) {
        self.width = width;
        let words = width * (columns + 1);
        if self.lines.len() * LINE < words {
            self.lines = bytemuck::zeroed_vec(words.div_ceil(LINE));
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
    pub(super) fn shifts(&self) -> &[u64] {
        self.view::<0>().shifts
    }

    #[inline(always)]
    pub fn column(&self, at: usize) -> &[u64] {
        self.view::<0>().column(at)
    }

    /// Appends those of `columns`, which start at position `first`, that share at least `floor`
    /// baskets with column `at`. They get that count, and their position as their source.
    #[inline]
    pub fn frequent_with(
        &self,
        cpu: Cpu,
        at: usize,
        (first, columns): (usize, &[Column]),
        floor: u32,
        found: &mut Buffer<Column>,
    ) {
        let room = found.room(columns.len());
        let kept = by_width!(cpu, self.width, W => {
            let view = self.view::<W>();
            let own = view.column(at);
            let mut kept = 0;
            for (source, column) in (first..).zip(columns) {
                let count = view.weigh(own, view.column(source));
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
            for (source, column) in (first..).zip(columns) {
                if column.count >= floor && view.weigh(among, view.column(source)) >= floor {
                    return true;
                }
            }
            false
        })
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
                count = view.weigh(common, bitmap);
                if count < floor {
                    return (run, count);
                }
                common.iter_mut().zip(bitmap).for_each(|(a, b)| *a &= b);
            }
            (columns.len(), count)
        })
    }

    /// Becomes the `columns` of `parent`, within the baskets of its column `at`.
    #[inline]
    pub fn project(&mut self, cpu: Cpu, parent: &Self, at: usize, columns: &[Column]) {
        let (shifts, bitmaps) = self.reshape(parent.width, columns.len());
        by_width!(cpu, parent.width, W => {
            let view = parent.view::<W>();
            let own = view.column(at);
            for_blocks::<W>(shifts, view.shifts, own, |shift, _| shift);
            for (bitmap, column) in bitmaps.chunks_exact_mut(own.len()).zip(columns) {
                for_blocks::<W>(bitmap, own, view.column(column.source as usize), |a, b| a & b);
            }
        });
    }

    /// The number of rows in column `at`, whatever their weights.
    pub fn rows(&self, cpu: Cpu, at: usize) -> usize {
        let bitmap = self.column(at);
        cpu.run(
            #[inline(always)]
            || bitmap.iter().map(|it| it.count_ones() as usize).sum(),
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

    /// The number of baskets in both bitmaps.
    #[inline(always)]
    fn weigh(self, a: &[u64], b: &[u64]) -> u32 {
        let weight = |a: u64, b: u64, shift: u64| u64::from((a & b).count_ones()) << (shift & 63);
        if W > 0 {
            let (a, b) = (&a[..W], &b[..W]);
            let weights = (0..W).map(|word| weight(a[word], b[word], self.shifts[word]));
            return weights.sum::<u64>() as u32;
        }
        let mut sums = [0; LINE];
        for ((a, b), shifts) in lines(a).iter().zip(lines(b)).zip(lines(self.shifts)) {
            for lane in 0..LINE {
                sums[lane] += weight(a[lane], b[lane], shifts[lane]);
            }
            keep_loop_rolled();
        }
        sums.iter().sum::<u64>() as u32
    }
}

#[inline(always)]
fn lines(words: &[u64]) -> &[[u64; LINE]] {
    words.as_chunks().0
}

/// Stops the compiler from vectorising across lines, with gathers, when each line is a vector.
#[inline(always)]
fn keep_loop_rolled() {
    std::hint::black_box(());
}

/// Sets `out` to `combine` of `a` and `b`, word by word.
#[inline(always)]
fn for_blocks<const W: usize>(out: &mut [u64], a: &[u64], b: &[u64], combine: fn(u64, u64) -> u64) {
    if W > 0 {
        let (a, b) = (&a[..W], &b[..W]);
        let words: [u64; W] = std::array::from_fn(|word| combine(a[word], b[word]));
        return out[..W].copy_from_slice(&words);
    }
    let out = out.as_chunks_mut::<LINE>().0;
    for ((out, a), b) in out.iter_mut().zip(lines(a)).zip(lines(b)) {
        *out = std::array::from_fn(|lane| combine(a[lane], b[lane]));
        keep_loop_rolled();
    }
}
