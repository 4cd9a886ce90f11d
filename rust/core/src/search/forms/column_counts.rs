//! A count for every column of a table, for the forms that count them all at once.

use crate::runtime::buffer::Buffer;
use crate::tidlist::kernels::{at_least, ones};
use crate::tidlist::{Column, Cpu};

/// All zero between the visits of two nodes.
#[derive(Default)]
pub struct ColumnCounts(Vec<u32>);

impl ColumnCounts {
    /// The counts of at least that many columns.
    #[inline]
    pub fn at_least(&mut self, columns: usize) -> &mut [u32] {
        if self.0.len() < columns + 64 {
            self.0.resize(columns + 64, 0);
        }
        &mut self.0
    }

    /// Sets `found` to those of `columns`, the first of the table, whose counts reach `floor`, and
    /// clears the counts.
    pub fn take(&mut self, cpu: Cpu, columns: &[Column], floor: u32, found: &mut Buffer<Column>) {
        found.clear();
        let chunks = self.0[..columns.len().next_multiple_of(64)].as_chunks_mut::<64>().0;
        cpu.run(
            #[inline(always)]
            || {
                for (chunk, first) in chunks.iter_mut().zip((0..).step_by(64)) {
                    let mut frequent = 0;
                    for (at, part) in chunk.as_chunks().0.iter().enumerate() {
                        frequent |= u64::from(at_least(cpu, part, floor)) << (16 * at);
                    }
                    for at in ones(frequent) {
                        let (item, source) = (columns[first + at].item, (first + at) as u32);
                        found.push(Column { item, count: chunk[at], source });
                    }
                    *chunk = [0; 64];
                }
            },
        );
    }

    /// The same, and faster if only the few columns in `counted` can have a count.
    pub fn take_few(
        &mut self,
        counted: impl Iterator<Item = u32>,
        columns: &[Column],
        floor: u32,
        found: &mut Buffer<Column>,
    ) {
        found.clear();
        for source in counted {
            let count = std::mem::take(&mut self.0[source as usize]);
            if count >= floor {
                found.push(Column { item: columns[source as usize].item, count, source });
            }
        }
        found.sort_unstable_by_key(|column| column.source);
    }
}
