//! Work that is done once per item, on the baskets that hold it.

use std::hint::black_box;
use std::mem::take;

use rayon::prelude::*;

use crate::runtime::Budget;
use crate::sink::{Sink, TrieSink};
use crate::{Baskets, Control, Counter, Flow, Index, Sizes, Trie};

const FETCHED_TOGETHER: usize = 128;

/// The baskets that hold one item.
pub struct ItemBaskets<'a> {
    baskets: &'a Baskets,
    control: &'a Control,
    counter: Counter<'a>,
    holders: Vec<u32>,
    /// A number per item. All zero between calls.
    slots: Vec<u32>,
}

/// The outcome of `work` for each of `items`, which it gets by their positions.
pub fn each_item<T: Send>(
    baskets: &Baskets,
    items: &[u32],
    control: &Control,
    work: impl Fn(usize, &mut ItemBaskets) -> Flow<T> + Sync,
) -> Flow<Vec<T>> {
    let mut wanted = vec![false; baskets.counts().len()];
    items.iter().for_each(|&item| wanted[item as usize] = true);
    let index = Index::new(baskets, &wanted, control)?;
    let start = || {
        let slots = vec![0; wanted.len()];
        ItemBaskets { baskets, control, counter: index.counter(), holders: Vec::new(), slots }
    };
    control.each(items.len(), |advance| {
        let batches = items.par_iter().enumerate().with_max_len(items.len() / 64 + 8);
        let outcomes = batches.map_init(start, |holding, (at, &item)| {
            holding.counter.matching(&[item], &[], &mut holding.holders);
            work(at, holding).inspect(|_| advance())
        });
        outcomes.collect()
    })
}

/// The results of one item, with the last few charged to the budget as well.
pub fn settled(sink: TrieSink) -> TrieSink {
    let mut settled = sink.fork();
    settled.join(sink);
    settled
}

/// The results of all items, one after the other.
pub fn joined<'a>(sinks: Vec<TrieSink<'a>>, budget: &'a Budget) -> Flow<Trie> {
    let mut all = TrieSink::new(Sizes::ANY, budget);
    sinks.into_iter().for_each(|sink| all.join(sink));
    all.finish()
}

impl ItemBaskets<'_> {
    /// Calls `visit` with the position and the items of each basket.
    #[inline]
    pub fn scan(&self, mut visit: impl FnMut(usize, &[u32])) -> Flow {
        self.holders.chunks(FETCHED_TOGETHER).try_for_each(|holders| {
            let rows =
                holders.iter().map(|&basket| (basket as usize, self.baskets.row(basket as usize)));
            // Touching them in a loop without branches lets their cache misses overlap.
            black_box(rows.clone().fold(0, |any, (_, row)| any | row[0] | row[row.len() - 1]));
            rows.for_each(|(basket, row)| visit(basket, row));
            self.control.check()
        })
    }

    /// Each item of these baskets, with the number of them that hold it.
    pub fn counts(&mut self) -> Flow<Vec<(u32, u32)>> {
        let (mut slots, mut seen) = (take(&mut self.slots), Vec::new());
        let scanned = self.scan(|_, row| {
            for &item in row {
                if slots[item as usize] == 0 {
                    seen.push(item);
                }
                slots[item as usize] += 1;
            }
        });
        let counts = seen.into_iter().map(|item| (item, take(&mut slots[item as usize]))).collect();
        self.slots = slots;
        scanned.map(|()| counts)
    }

    /// These baskets cut down to `items`, with the position in `items` of each of the new codes.
    pub fn cut(&mut self, items: &[u32]) -> Flow<(Baskets, Vec<u32>)> {
        (items.iter().zip(1..)).for_each(|(&item, slot)| self.slots[item as usize] = slot);
        let (mut offsets, mut codes, slots) = (vec![0], Vec::new(), &self.slots[..]);
        let scanned = self.scan(|_, row| {
            let start = codes.len();
            codes.resize(start + row.len(), 0);
            let (room, mut kept) = (&mut codes[start..], 0);
            for &item in row {
                let slot = slots[item as usize];
                room[kept] = slot.wrapping_sub(1);
                kept += usize::from(slot > 0);
            }
            codes.truncate(start + kept);
            offsets.push(start + kept);
        });
        items.iter().for_each(|&item| self.slots[item as usize] = 0);
        scanned?;
        let (cut, found) = Baskets::new(offsets, codes, items.len(), self.control)?;
        Ok((cut, found.codes))
    }
}
