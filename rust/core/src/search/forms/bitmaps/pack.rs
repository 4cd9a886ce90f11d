//! Makes bitmaps narrow: drops the rows that no longer matter, and merges equal ones.

use super::Bitmaps;
use crate::runtime::buffer::Buffer;
use crate::tidlist::kernels::{LINE, keep_loop_rolled, ones, words_of};
use crate::tidlist::{Column, Cpu};

/// 64 columns of one line each or, transposed, 512 rows of one word each.
#[repr(align(64))]
pub(super) struct Tile(pub [[u64; LINE]; 64]);

impl Default for Tile {
    fn default() -> Self {
        Self([[0; LINE]; 64])
    }
}

impl Tile {
    /// Becomes the rows of one line of the table, as masks over the columns at `positions`.
    #[inline(always)]
    pub fn read(
        &mut self,
        cpu: Cpu,
        table: &Bitmaps,
        line: usize,
        positions: impl ExactSizeIterator<Item = usize>,
    ) {
        self.0[positions.len()..].fill([0; LINE]);
        for (lanes, at) in self.0.iter_mut().zip(positions) {
            *lanes = table.line(at, line);
        }
        transpose(cpu, self);
    }
}

const TILE_ROWS: usize = 64 * LINE;

/// Weighted rows of at most 64 columns, a bit for each.
#[derive(Default)]
pub struct Masks {
    pub masks: Buffer<u64>,
    pub weights: Buffer<u32>,
    recent: Vec<u32>,
}

impl Masks {
    /// Merges rows that agree on the bits of `key`; of the other bits, those that all have remain.
    /// Drops the rows that add to no pair's count: those of one bit, or with none of `useful`.
    ///
    /// Each hash slot remembers one row only. A collision costs a merge, never correctness.
    pub fn merge(&mut self, key: u64, useful: u64) {
        let (masks, weights) = (&mut self.masks[..], &mut self.weights[..]);
        let bits = (masks.len().max(64).ilog2() + 2).min(key.count_ones() + 4).min(20);
        self.recent.clear();
        self.recent.resize(1 << bits, 0);
        let mut kept = 0;
        for row in 0..masks.len() {
            let (mask, weight) = (masks[row], weights[row]);
            let hash = (mask & key).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits);
            let recent = &mut self.recent[hash as usize];
            (masks[kept], weights[kept]) = (mask, 0);
            let equal = (masks[*recent as usize] ^ mask) & key == 0;
            let wanted = adds_to_a_pair(mask, useful);
            let target = std::hint::select_unpredictable(equal & wanted, *recent as usize, kept);
            masks[target] &= mask;
            weights[target] += weight;
            *recent = std::hint::select_unpredictable(wanted, target as u32, *recent);
            kept += usize::from(wanted & (target == kept));
        }
        self.masks.truncate(kept);
        self.weights.truncate(kept);
    }
}

#[inline(always)]
fn adds_to_a_pair(mask: u64, useful: u64) -> bool {
    (mask & mask.wrapping_sub(1) != 0) & (mask & useful != 0)
}

/// Scratch space for building narrow bitmaps.
#[derive(Default)]
pub struct Packer {
    pub rows: Masks,
    /// Rows in their final order, 64 to a word.
    placed: Buffer<u64>,
    shifts: Vec<u64>,
    top_shift: u32,
}

impl Packer {
    /// Like [`Bitmaps::project`] for at most 64 columns, with rows merged as by [`Masks::merge`].
    pub fn merge(
        &mut self,
        cpu: Cpu,
        (parent, at): (&Bitmaps, usize),
        columns: &[Column],
        (key, useful): (u64, u64),
        child: &mut Bitmaps,
    ) {
        let rows = &mut self.rows;
        rows.masks.clear();
        rows.weights.clear();
        read_rows(cpu, parent, at, columns, |masks, shift| {
            rows.masks.extend(masks);
            rows.weights.room(64).fill(1 << shift);
            rows.weights.commit(masks.len());
        });
        rows.merge(key, useful);
        self.pack(cpu, columns.len(), child);
    }

    /// Makes bitmaps of `self.rows`.
    pub fn pack(&mut self, cpu: Cpu, columns: usize, bitmaps: &mut Bitmaps) {
        self.pack_group(cpu, 0, columns, bitmaps);
    }

    /// The same for a table of any number of `columns`, where the masks are those of one group of
    /// 64. The groups come in order, all with the same weights.
    pub fn pack_group(&mut self, cpu: Cpu, group: usize, columns: usize, bitmaps: &mut Bitmaps) {
        if group == 0 {
            self.top_shift = best_top_shift(&self.rows.weights);
        }
        let top = self.top_shift;
        self.placed.clear();
        self.shifts.clear();
        for shift in 0..=top {
            let (masks, weights) = (&self.rows.masks[..], &self.rows.weights[..]);
            if shift < top {
                let room = self.placed.room(masks.len());
                let mut kept = 0;
                for (&mask, weight) in masks.iter().zip(weights) {
                    room[kept] = mask;
                    kept += (weight >> shift) as usize & 1;
                }
                self.placed.commit(kept);
            } else {
                for (&mask, weight) in masks.iter().zip(weights) {
                    let copies = (weight >> shift) as usize;
                    let room = self.placed.room(copies.max(LINE));
                    room[..LINE].fill(mask);
                    room[LINE..].fill(mask);
                    self.placed.commit(copies);
                }
            }
            self.end_word(shift.into());
        }
        self.write_group(cpu, group, columns, bitmaps);
    }

    fn write_group(&self, cpu: Cpu, group: usize, columns: usize, bitmaps: &mut Bitmaps) {
        if group == 0 {
            bitmaps.reset(&self.shifts, columns);
        }
        let width = bitmaps.width();
        let own = group * 64 * width..columns.min(group * 64 + 64) * width;
        write_rows(cpu, &self.placed, &mut bitmaps.reshape(width, columns).1[own], width);
    }

    /// Like [`Bitmaps::project`], but with the rows outside column `at` removed.
    pub fn squeeze(
        &mut self,
        cpu: Cpu,
        (parent, at): (&Bitmaps, usize),
        columns: &[Column],
        child: &mut Bitmaps,
    ) {
        for (group, some) in columns.chunks(64).enumerate() {
            self.placed.clear();
            self.shifts.clear();
            let mut current = 0;
            read_rows(cpu, parent, at, some, |masks, shift| {
                if shift != current {
                    self.end_word(current);
                    current = shift;
                }
                self.placed.extend(masks);
            });
            self.end_word(current);
            self.write_group(cpu, group, columns.len(), child);
        }
    }

    /// Pads the rows to whole words, and gives the new words their shift.
    fn end_word(&mut self, shift: u64) {
        let words = self.placed.len().div_ceil(64);
        let padding = words * 64 - self.placed.len();
        self.placed.room(padding).fill(0);
        self.placed.commit(padding);
        self.shifts.resize(words, shift);
    }
}

/// The shift to split weights at so that the fewest words are needed. A weight's bits below it get
/// a row each; what is above is written as repeated rows, where rare large weights share words.
fn best_top_shift(weights: &[u32]) -> u32 {
    let bits = weights.iter().fold(1, |all, weight| all | weight).ilog2();
    let mut below = 0;
    let mut best = (u64::MAX, 0);
    for shift in 0..=bits {
        let above: u32 = weights.iter().map(|weight| weight >> shift).sum();
        best = best.min((below + u64::from(above.div_ceil(64)), shift));
        let own: u32 = weights.iter().map(|weight| weight >> shift & 1).sum();
        below += u64::from(own.div_ceil(64));
    }
    best.1
}

/// Gives `take` the rows of column `at`, as masks over `columns`, a word at a time with its shift.
#[inline(always)]
fn read_rows(
    cpu: Cpu,
    table: &Bitmaps,
    at: usize,
    columns: &[Column],
    mut take: impl FnMut(&[u64], u64),
) {
    let own = table.column(at).as_chunks::<LINE>().0;
    let mut tile = Tile::default();
    for (line, own) in own.iter().enumerate().filter(|(_, own)| **own != [0; LINE]) {
        tile.read(cpu, table, line, columns.iter().map(|column| column.source as usize));
        for (lane, &word) in own.iter().enumerate().filter(|(_, word)| **word != 0) {
            let (mut masks, mut len) = ([0; 64], 0);
            for row in ones(word) {
                masks[len % 64] = tile.0[row][lane];
                len += 1;
            }
            take(&masks[..len], table.shifts()[line * LINE + lane]);
        }
    }
}

/// Writes rows, given as masks, into bitmaps of `width` words each.
fn write_rows(cpu: Cpu, masks: &[u64], bitmaps: &mut [u64], width: usize) {
    let mut tile = Tile::default();
    for (line, masks) in masks.chunks(TILE_ROWS).enumerate() {
        let words = masks.as_chunks::<64>().0;
        for (lane, masks) in words.iter().enumerate() {
            (tile.0.iter_mut().zip(masks)).for_each(|(lanes, &mask)| lanes[lane] = mask);
        }
        transpose(cpu, &mut tile);
        for (bitmap, lanes) in bitmaps.chunks_exact_mut(width).zip(&tile.0) {
            bitmap[line * LINE..][..words.len()].copy_from_slice(&lanes[..words.len()]);
        }
    }
}

/// Transposes the 64 by 64 bits of each lane, by swapping ever smaller blocks.
fn transpose(cpu: Cpu, tile: &mut Tile) {
    #[inline(always)]
    fn swap_blocks<const SIZE: usize>(tile: &mut Tile) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for block in tile.0.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = block.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let (a, b) = (*upper, *lower);
                let moved: [u64; LINE] = words_of(|i| (a[i] >> SIZE ^ b[i]) & low_halves);
                *upper = words_of(|i| a[i] ^ moved[i] << SIZE);
                *lower = words_of(|i| b[i] ^ moved[i]);
                keep_loop_rolled();
            }
        }
    }
    cpu.run(
        #[inline(always)]
        || {
            swap_blocks::<32>(tile);
            swap_blocks::<16>(tile);
            swap_blocks::<8>(tile);
            swap_blocks::<4>(tile);
            swap_blocks::<2>(tile);
            swap_blocks::<1>(tile);
        },
    );
}
