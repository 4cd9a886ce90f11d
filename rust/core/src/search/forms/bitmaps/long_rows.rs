//! Cuts a search for long itemsets short: only long rows can hold them.

use super::Bitmaps;
use crate::runtime::buffer::Buffer;
use crate::tidlist::kernels::{LINE, keep_loop_rolled, weigh, words_of};
use crate::tidlist::{Column, Cpu};

impl Bitmaps {
    /// Removes some of the `columns` that are in no set of `length` columns that `floor` baskets
    /// of column `at` hold. Dropping short rows makes columns rare, and dropping those makes rows
    /// short, so the two take turns. `rows` is scratch space.
    pub fn keep_in_long_rows(
        &self,
        cpu: Cpu,
        at: usize,
        (length, floor): (usize, u32),
        columns: &mut Buffer<Column>,
        rows: &mut Buffer<u64>,
    ) {
        rows.clear();
        rows.extend(self.column(at));
        rows.extend(&[0; LINE][..self.width.next_multiple_of(LINE) - self.width]);
        cpu.run(
            #[inline(always)]
            || {
                while columns.len() >= length {
                    for (line, rows) in rows.as_chunks_mut().0.iter_mut().enumerate() {
                        let long = self.long_rows(line, columns, length);
                        *rows = words_of::<LINE>(|lane| rows[lane] & long[lane]);
                    }
                    let (before, mut kept) = (columns.len(), 0);
                    for at in 0..before {
                        let column = columns[at];
                        columns[kept] = column;
                        kept += usize::from(self.count_among(cpu, rows, column) >= floor);
                    }
                    columns.truncate(kept);
                    if 8 * kept > 7 * before {
                        return;
                    }
                }
                columns.clear();
            },
        );
    }

    #[inline(always)]
    fn count_among(&self, cpu: Cpu, rows: &[u64], column: Column) -> u32 {
        let (shifts, bitmap) = (self.shifts(), self.column(column.source as usize));
        match self.width {
            1 => weigh::<1>(cpu, shifts, rows, bitmap),
            2 => weigh::<2>(cpu, shifts, rows, bitmap),
            4 => weigh::<4>(cpu, shifts, rows, bitmap),
            _ => weigh::<0>(cpu, shifts, rows, bitmap),
        }
    }

    /// The rows of a line that hold `length` or more of the columns. Each row has a counter, in
    /// bit planes, which starts that far below its overflow.
    #[inline(always)]
    fn long_rows(&self, line: usize, columns: &[Column], length: usize) -> [u64; LINE] {
        let mut planes = [[0; LINE]; 32];
        let planes = &mut planes[..length.next_power_of_two().ilog2() as usize];
        for (bit, plane) in planes.iter_mut().enumerate() {
            *plane = [(length.wrapping_neg() as u64 >> bit & 1).wrapping_neg(); LINE];
        }
        let mut overflowed = [0; LINE];
        for column in columns {
            let mut carry = self.line(column.source as usize, line);
            for plane in planes.iter_mut() {
                let old = *plane;
                *plane = words_of(|lane| old[lane] ^ carry[lane]);
                carry = words_of(|lane| old[lane] & carry[lane]);
                keep_loop_rolled();
            }
            overflowed = words_of(|lane| overflowed[lane] | carry[lane]);
        }
        overflowed
    }
}
