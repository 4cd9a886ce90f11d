//! Counts the items within reach of some ends, and finds where the frequent ones are.

use super::dense::{Dense, Tile};
use super::ends::{End, Node, Reach};
use super::table::Table;
use crate::runtime::buffer::Buffer;
use crate::{Control, Cpu, Flow};

/// Long loops look for a cancellation once in this many rows.
const CHECK_EVERY: usize = 1 << 10;

/// What a scan knows of an item. All is 0 between scans.
#[derive(Clone, Copy, Default)]
struct Seen {
    /// The last row that held it, counted from 1.
    row: u32,
    rows: u32,
    /// Its number of cells or, while hits are sorted, where the next goes.
    cells: u32,
}

/// Space that a thread needs only during one step.
#[derive(Default)]
pub struct Scratch {
    seen: Vec<Seen>,
    touched: Buffer<u32>,
    words: Vec<u32>,
    set: Vec<u64>,
    pub recode: Vec<u32>,
}

/// A place of an item, and the number of the end from which it was reached.
#[derive(Clone, Copy, Default)]
struct Hit {
    end: u32,
    at: u32,
}

/// The frequent items within reach of some ends, in ascending order.
#[derive(Default)]
pub struct Tally {
    pub items: Vec<u32>,
    /// The number of rows of each.
    pub counts: Vec<u32>,
    reach: Reach,
    /// For each item, which tile of a block has it; or its number of cells, and then the end of its
    /// hits.
    slots: Vec<u32>,
    /// In a dense table: for each block of 64 rows, a tile for each of `words` words of items.
    tiles: Buffer<Tile>,
    pub words: usize,
    hits: Buffer<Hit>,
}

impl Tally {
    /// Finds those of the ascending `candidates` that are within reach in `floor` rows or more.
    pub fn count(
        &mut self,
        (table, ends): Node,
        reach: Reach,
        candidates: &[u32],
        floor: u32,
        scratch: &mut Scratch,
        control: &Control,
    ) -> Flow {
        self.reach = reach;
        self.words = 0;
        self.items.clear();
        self.counts.clear();
        self.slots.clear();
        match &table.dense {
            _ if candidates.is_empty() => Ok(()),
            None => self.scan((table, ends), candidates, floor, scratch, control),
            Some(dense) => {
                self.items.extend(candidates);
                Cpu::best().run(
                    #[inline(always)]
                    || self.count_bits((table, ends), dense, scratch, control),
                )?;
                self.retain(|_, count| count >= floor);
                Ok(())
            }
        }
    }

    /// Keeps the items that `keep` accepts, given with their counts. Must precede [`Self::locate`].
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let len = self.items.len();
        let (items, counts, slots) =
            (&mut self.items[..len], &mut self.counts[..len], &mut self.slots[..len]);
        let mut kept = 0;
        for at in 0..len {
            let (item, count) = (items[at], counts[at]);
            (items[kept], counts[kept], slots[kept]) = (item, count, slots[at]);
            kept += usize::from(keep(item, count));
        }
        self.items.truncate(kept);
        self.counts.truncate(kept);
        self.slots.truncate(kept);
    }

    /// The rows of all the items together.
    pub fn work(&self) -> usize {
        self.counts.iter().map(|&count| count as usize).sum()
    }

    /// The number of words that the items are in.
    pub fn words_spanned(&self) -> usize {
        self.items.chunk_by(|first, second| first / 64 == second / 64).count()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.tiles[..]) + size_of_val(&self.hits[..]) + 12 * self.items.len()
    }

    /// Takes each row's set of items, and transposes 64 of them at a time into each item's rows.
    #[inline(always)]
    fn count_bits(
        &mut self,
        (table, ends): Node,
        dense: &Dense,
        Scratch { words, set, .. }: &mut Scratch,
        control: &Control,
    ) -> Flow {
        words.clear();
        for &item in &self.items {
            if words.last() != Some(&(item / 64)) {
                words.push(item / 64);
            }
            self.slots.push(words.len() as u32 - 1);
        }
        self.counts.resize(self.items.len(), 0);
        self.words = words.len();
        let (rows, reach, width) = (ends.count(), self.reach, dense.words);
        let (low, high) = (words[0] as usize, words[words.len() - 1] as usize + 1);
        set.resize(high - low, 0);
        let plain = plain_ends((table, ends), reach);
        self.tiles.clear();
        self.tiles.room(rows.div_ceil(64) * words.len());
        self.tiles.commit(rows.div_ceil(64) * words.len());
        for (block, tiles) in self.tiles.chunks_exact_mut(words.len()).enumerate() {
            control.check()?;
            let block = 64 * block..rows.min(64 * block + 64);
            if block.len() < 64 {
                tiles.fill(Tile::default());
            }
            if reach == Reach::Same || table.limits.has_maximum() {
                for row in block {
                    set.fill(0);
                    ends.within(
                        table,
                        row,
                        reach,
                        #[inline(always)]
                        |_, stretch| {
                            for at in stretch {
                                let own = &dense.own[at as usize * width..][low..high];
                                set.iter_mut().zip(own).for_each(|(set, own)| *set |= own);
                            }
                        },
                    );
                    for (tile, &word) in tiles.iter_mut().zip(&*words) {
                        tile.set(row, set[word as usize - low]);
                    }
                }
            } else {
                let mut starts = [0; 64];
                match plain {
                    Some(ends) => {
                        for (start, end) in starts.iter_mut().zip(&ends[block.clone()]) {
                            *start = (end.at as usize + 1) * width;
                        }
                    }
                    None => {
                        for (start, row) in starts.iter_mut().zip(block.clone()) {
                            *start = start_of(table, ends.first(row).at, reach) as usize * width;
                        }
                    }
                }
                for (tile, &word) in tiles.iter_mut().zip(&*words) {
                    // A start of 0 is a head, which has no items.
                    tile.gather(&dense.rest[word as usize..], &starts, block.len());
                }
            }
            for tile in tiles.iter_mut() {
                tile.transpose();
            }
            for ((count, &item), &slot) in self.counts.iter_mut().zip(&self.items).zip(&self.slots)
            {
                *count += tiles[slot as usize].rows(item).count_ones();
            }
        }
        Ok(())
    }

    /// Reads every cell within reach.
    fn scan(
        &mut self,
        (table, ends): Node,
        candidates: &[u32],
        floor: u32,
        Scratch { seen, touched, .. }: &mut Scratch,
        control: &Control,
    ) -> Flow {
        let items = table.ranks.len();
        seen.resize(seen.len().max(items), Seen::default());
        touched.clear();
        let (seen, room, mut distinct) = (&mut seen[..], touched.room(items + 1), 0);
        for row in 0..ends.count() {
            if row.is_multiple_of(CHECK_EVERY) {
                control.check()?;
            }
            let stamp = row as u32 + 1;
            ends.within(table, row, self.reach, |_, stretch| {
                for &item in table.rows.cells_of(stretch) {
                    let Seen { row, rows, cells } = seen[item as usize];
                    room[distinct] = item;
                    distinct += usize::from(row == 0);
                    let rows = rows + u32::from(row != stamp);
                    seen[item as usize] = Seen { row: stamp, rows, cells: cells + 1 };
                }
            });
        }
        touched.commit(distinct);
        let all = candidates.len() == items;
        let frequent = touched.iter().filter(|&&item| seen[item as usize].rows >= floor);
        self.items.extend(frequent.filter(|item| all || candidates.binary_search(item).is_ok()));
        self.items.sort_unstable();
        self.counts.extend(self.items.iter().map(|&item| seen[item as usize].rows));
        self.slots.extend(self.items.iter().map(|&item| seen[item as usize].cells));
        touched.iter().for_each(|&item| seen[item as usize] = Seen::default());
        Ok(())
    }

    /// Prepares for [`Self::places`] or, with `first_only`, for [`Self::first_places`].
    pub fn locate(
        &mut self,
        (table, ends): Node,
        first_only: bool,
        Scratch { seen, .. }: &mut Scratch,
        control: &Control,
    ) -> Flow {
        if table.dense.is_some() || self.items.is_empty() {
            return Ok(());
        }
        // The hits of other items all go to slot 0.
        let mut len = 1;
        for ((&item, &count), slot) in self.items.iter().zip(&self.counts).zip(&mut self.slots) {
            seen[item as usize].cells = len;
            len += if first_only { count } else { *slot };
            *slot = len;
        }
        control.afford(8 * u64::from(len))?;
        self.hits.clear();
        let (seen, hits) = (&mut seen[..], self.hits.room(len as usize));
        for row in 0..ends.count() {
            if row.is_multiple_of(CHECK_EVERY) {
                control.check()?;
            }
            let stamp = if first_only { row as u32 + 1 } else { 0 };
            ends.within(table, row, self.reach, |end, stretch| {
                for at in stretch {
                    for &item in table.rows.basket(at) {
                        let own = &mut seen[item as usize];
                        let wanted = (own.cells != 0) & (!first_only | (own.row != stamp));
                        hits[(own.cells * u32::from(wanted)) as usize] =
                            Hit { end: end as u32, at };
                        own.row = stamp * u32::from(own.cells != 0);
                        own.cells += u32::from(wanted);
                    }
                }
            });
        }
        self.hits.commit(len as usize);
        self.items.iter().for_each(|&item| seen[item as usize] = Seen::default());
        Ok(())
    }

    fn hits(&self, child: usize) -> &[Hit] {
        let start = if child == 0 { 1 } else { self.slots[child - 1] };
        &self.hits[start as usize..self.slots[child] as usize]
    }

    /// Calls `take` with each row of a dense table that has the item with this number.
    #[inline(always)]
    fn for_each_row(&self, child: usize, mut take: impl FnMut(usize)) {
        let tiles = self.tiles[self.slots[child] as usize..].iter().step_by(self.words);
        for (block, tile) in tiles.enumerate() {
            let mut rows = tile.rows(self.items[child]);
            while rows != 0 {
                take(64 * block + rows.trailing_zeros() as usize);
                rows &= rows - 1;
            }
        }
    }

    /// Calls `take` with each position of the item with this number, in ascending order, and before
    /// it the number of the end from which it is reached.
    #[inline(always)]
    pub fn places(&self, (table, ends): Node, child: usize, mut take: impl FnMut(usize, u32)) {
        let Some(dense) = &table.dense else {
            return self.hits(child).iter().for_each(|hit| take(hit.end as usize, hit.at));
        };
        let places = dense.places(self.items[child]);
        Cpu::best().run(
            #[inline(always)]
            || {
                self.for_each_row(
                    child,
                    #[inline(always)]
                    |row| {
                        ends.within(
                            table,
                            row,
                            self.reach,
                            #[inline(always)]
                            |end, stretch| places.for_each(stretch, |at| take(end, at)),
                        )
                    },
                )
            },
        );
    }

    /// Sets `found` to an end for each row with the item of this number: `make` of the row's first
    /// end and the item's first position. The reach must go on to the end of the row.
    #[inline(always)]
    pub fn first_places(
        &self,
        (table, ends): Node,
        child: usize,
        found: &mut Vec<End>,
        make: impl Fn(End, u32) -> End,
    ) {
        let Some(dense) = &table.dense else {
            let hits = self.hits(child).iter();
            return found.extend(hits.map(|hit| make(ends.all[hit.end as usize], hit.at)));
        };
        found.resize(self.counts[child] as usize, End::default());
        Cpu::best().run(
            #[inline(always)]
            || {
                let (places, mut slots) = (dense.places(self.items[child]), found.iter_mut());
                let mut take = |end, start| {
                    *slots.next().expect("a slot per row") = make(end, places.next(start));
                };
                match plain_ends((table, ends), self.reach) {
                    Some(ends) => self.for_each_row(
                        child,
                        #[inline(always)]
                        |row| take(ends[row], ends[row].at + 1),
                    ),
                    None => self.for_each_row(
                        child,
                        #[inline(always)]
                        |row| {
                            take(ends.first(row), start_of(table, ends.first(row).at, self.reach));
                        },
                    ),
                }
            },
        );
    }
}

/// Where the reach of an end starts, if it goes on to the end of the row.
#[inline(always)]
fn start_of(table: &Table, at: u32, reach: Reach) -> u32 {
    if reach == Reach::Later { table.bounds.next(at) } else { table.head(at) + 1 }
}

/// The end of each row, in the usual case that it has one and the reach starts right after it.
#[inline(always)]
fn plain_ends<'a>((table, ends): Node<'a>, reach: Reach) -> Option<&'a [End]> {
    let is_plain =
        reach == Reach::Later && table.limits.min_gap <= 1 && ends.count() == ends.all.len();
    is_plain.then_some(&ends.all)
}
