//! A second copy of a table of bitmaps, with a bitmap per row.
//!
//! An item in few rows is counted against all others by adding up just those rows. The sums are
//! bit planes: plane `p` holds bit `p` of every column's count, so one instruction serves 256.

use super::Bitmaps;
use super::pack::Tile;
use crate::runtime::buffer::Buffer;
use crate::tidlist::kernels::{LINE, keep_loop_rolled, ones};
use crate::tidlist::{Column, Cpu};

/// A bit for each of [`BLOCK`] columns.
type Block = [u64; 4];
pub const BLOCK: usize = 256;
/// Rows that are added at a time.
const GROUP: usize = 8;

/// An empty row, then those of the table, each of `per_row` blocks.
#[derive(Default)]
pub struct Crosswise {
    blocks: Buffer<Block>,
    per_row: usize,
}

/// Scratch space: some rows, by their first block, in groups of one weight.
#[derive(Default)]
pub struct Chosen {
    rows: Buffer<u32>,
    /// Where the groups of each weight end, and its shift.
    runs: Vec<(usize, usize)>,
}

impl Crosswise {
    pub fn clear(&mut self) {
        self.per_row = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.per_row == 0
    }

    /// Becomes a copy of the first `columns` of the table.
    pub fn copy(&mut self, cpu: Cpu, table: &Bitmaps, columns: usize) {
        let (width, per_row) = (table.width(), columns.div_ceil(BLOCK));
        self.per_row = per_row;
        self.blocks.clear();
        let len = (1 + 64 * width) * per_row;
        let (empty, rows) = self.blocks.room(len).split_at_mut(per_row);
        empty.fill(Block::default());
        let (words, stride) = (rows.as_flattened_mut(), 4 * per_row);
        let mut tile = Tile::default();
        for (line, words) in words.chunks_mut(64 * LINE * stride).enumerate() {
            for first in (0..columns).step_by(64) {
                tile.read(cpu, table, line, first..columns.min(first + 64));
                for (lane, words) in words.chunks_exact_mut(64 * stride).enumerate() {
                    for (row, lanes) in words.chunks_exact_mut(stride).zip(&tile.0) {
                        row[first / 64] = lanes[lane % LINE];
                    }
                }
            }
        }
        self.blocks.commit(len);
    }

    /// Sets `found` to those of `columns`, the first of the table, that are in at least `floor` of
    /// the `count` baskets of column `at`. They get that count, and their position as their source.
    pub fn count(
        &self,
        cpu: Cpu,
        (table, at, count): (&Bitmaps, usize, u32),
        (columns, floor): (&[Column], u32),
        chosen: &mut Chosen,
        found: &mut Buffer<Column>,
    ) {
        found.clear();
        if floor > count {
            return;
        }
        let bits = (u32::BITS - count.leading_zeros()) as usize;
        cpu.run(
            #[inline(always)]
            || {
                chosen.list(table.column(at), table.shifts(), self.per_row as u32);
                let mut planes = [Block::default(); 35];
                for (block, columns) in columns.chunks(BLOCK).enumerate() {
                    chosen.add_up(&self.blocks[block..], &mut planes, bits);
                    let planes = &mut planes[..bits];
                    let frequent = at_least(planes, floor);
                    for (word, columns) in columns.chunks(64).enumerate() {
                        let frequent = frequent[word % 4] & u64::MAX >> (64 - columns.len());
                        let room = found.room(frequent.count_ones() as usize);
                        for (slot, bit) in room.iter_mut().zip(ones(frequent)) {
                            let mut count = 0;
                            for plane in planes.iter().rev() {
                                count = 2 * count + (plane[word % 4] >> bit & 1) as u32;
                                keep_loop_rolled();
                            }
                            let source = (block * BLOCK + word * 64 + bit) as u32;
                            *slot = Column { item: columns[bit].item, count, source };
                        }
                        found.commit(frequent.count_ones() as usize);
                    }
                    planes.fill(Block::default());
                }
            },
        );
    }
}

impl Chosen {
    /// Becomes the rows of a bitmap.
    #[inline(always)]
    fn list(&mut self, bitmap: &[u64], shifts: &[u64], per_row: u32) {
        self.rows.clear();
        self.runs.clear();
        let (mut first, mut shift) = (1, shifts[0]);
        for (&(mut word), &own_shift) in bitmap.iter().zip(shifts) {
            if own_shift != shift {
                self.end_run(shift);
                shift = own_shift;
            }
            let (room, rows) = (self.rows.room(64), word.count_ones() as usize);
            // Writing more rows than there are saves an unpredictable branch.
            for slots in room.as_chunks_mut::<4>().0 {
                for slot in slots {
                    *slot = (first + word.trailing_zeros()) * per_row;
                    word &= word.wrapping_sub(1);
                }
                if word == 0 {
                    break;
                }
            }
            self.rows.commit(rows);
            first += 64;
        }
        self.end_run(shift);
    }

    /// Fills the last group with the empty row.
    #[inline(always)]
    fn end_run(&mut self, shift: u64) {
        let groups = self.rows.len().div_ceil(GROUP);
        self.rows.room(GROUP).fill(0);
        self.rows.commit(groups * GROUP - self.rows.len());
        self.runs.push((groups, shift as usize));
    }

    /// Adds a block of each row to the planes. No sum has more than `bits` bits.
    #[inline(always)]
    fn add_up(&self, blocks: &[Block], planes: &mut [Block; 35], bits: usize) {
        let (groups, mut start) = (self.rows.as_chunks::<GROUP>().0, 0);
        for &(end, shift) in &self.runs {
            let (low, high) = planes[shift..].split_first_chunk_mut::<3>().expect("planes");
            let high = &mut high[..bits.saturating_sub(shift + 3)];
            let [mut ones, mut twos, mut fours] = *low;
            for group in &groups[start..end] {
                let mut pair = |at: usize| {
                    add(&mut ones, blocks[group[at] as usize], blocks[group[at + 1] as usize])
                };
                let first = add(&mut twos, pair(0), pair(2));
                let second = add(&mut twos, pair(4), pair(6));
                let mut carry = add(&mut fours, first, second);
                for plane in high.iter_mut() {
                    carry = add(plane, carry, Block::default());
                    keep_loop_rolled();
                }
            }
            (*low, start) = ([ones, twos, fours], end);
        }
    }
}

/// Adds `a` and `b` to the plane, and returns the carry.
#[inline(always)]
fn add(plane: &mut Block, a: Block, b: Block) -> Block {
    let (old, mut carry) = (*plane, Block::default());
    for word in 0..4 {
        let odd = a[word] ^ b[word];
        carry[word] = a[word] & b[word] | odd & old[word];
        plane[word] = odd ^ old[word];
    }
    carry
}

/// A bit for each column whose sum reaches `floor`, which has no more bits than there are planes.
#[inline(always)]
fn at_least(planes: &[Block], floor: u32) -> Block {
    let mut reached = [u64::MAX; 4];
    for (bit, plane) in planes.iter().enumerate() {
        let spare = u64::from(floor >> bit & 1).wrapping_sub(1);
        for word in 0..4 {
            reached[word] = reached[word] & plane[word] | spare & (reached[word] | plane[word]);
        }
        keep_loop_rolled();
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_rows_gives_the_counts_of_pairs() {
        let mut rng = fastrand::Rng::with_seed(0);
        // One copy serves all tables, as in a walk, so it has leftovers of earlier ones.
        let (mut crosswise, mut table) = (Crosswise::default(), Bitmaps::default());
        for _ in 0..60 {
            let (words, len, heaviest) = (rng.usize(1..40), rng.usize(1..600), rng.u64(..4) * 6);
            let mut shifts: Vec<_> = (0..words).map(|_| rng.u64(..=heaviest)).collect();
            shifts.sort_unstable();
            let (bits, width) = table.reset(&shifts, len);
            for bitmap in bits.chunks_mut(width) {
                let halvings = rng.usize(..7);
                let word = || (0..halvings).fold(u64::MAX, |word, _| word & rng.u64(..));
                bitmap[..words].fill_with(word);
            }
            let at = rng.usize(..len);
            let column = |source: usize| {
                let words = table.column(at).iter().zip(table.column(source)).zip(&shifts);
                let count = words.map(|((a, b), shift)| (a & b).count_ones() << shift).sum();
                Column { item: 3 * source as u32, count, source: source as u32 }
            };
            let (own, asked) = (column(at).count, rng.usize(1..=len));
            let mut expected: Vec<_> = (0..asked).map(column).collect();
            let columns: Vec<_> = expected
                .iter()
                .map(|column| Column { item: column.item, ..Column::default() })
                .collect();
            let floor = expected[rng.usize(..asked)].count.max(1);
            expected.retain(|column| column.count >= floor);
            for cpu in Cpu::available() {
                let (mut chosen, mut found) = (Chosen::default(), Buffer::default());
                crosswise.copy(cpu, &table, len);
                crosswise.count(cpu, (&table, at, own), (&columns, floor), &mut chosen, &mut found);
                assert_eq!(found[..], expected, "{cpu:?}");
            }
        }
    }
}
