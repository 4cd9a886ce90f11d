//! The baskets of each item, and counts of itemsets from them.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::{Baskets, Control, Cpu, Flow};

/// A set of baskets.
enum Tids {
    List(Vec<u32>),
    Bitmap(Vec<u64>),
}

/// The baskets of some items: bitmaps for the most frequent, sorted lists for the others.
pub struct Index<'a> {
    baskets: &'a Baskets,
    tids: Vec<Tids>,
    cells: usize,
}

impl<'a> Index<'a> {
    /// Indexes the items that are `wanted`. Only those can be counted.
    pub fn new(baskets: &'a Baskets, wanted: &[bool], control: &Control) -> Flow<Self> {
        let (counts, words) = (baskets.counts(), baskets.len().div_ceil(64));
        let mut items: Vec<_> = (0..counts.len()).filter(|&item| wanted[item]).collect();
        items.par_sort_unstable_by_key(|&item| Reverse(baskets.rank(item as u32)));
        // Bitmaps take at most 32 MB, or twice as much as the baskets.
        let affordable = baskets.codes().len().max(4 << 20) / words.max(1);
        let dense = items.partition_point(|&item| counts[item] as usize * 16 >= words);
        let (dense, sparse) = items.split_at(dense.min(affordable));
        let cells: usize = sparse.iter().map(|&item| counts[item] as usize).sum();
        control.afford((8 * words * dense.len() + 8 * cells) as u64)?;
        let mut tids: Vec<_> = counts.iter().map(|_| Tids::List(Vec::new())).collect();
        (dense.iter()).for_each(|&item| tids[item] = Tids::Bitmap(vec![0; words]));
        if !items.is_empty() {
            fill(&mut tids, baskets, wanted, control)?;
        }
        let cells = items.iter().map(|&item| counts[item] as usize).sum();
        Ok(Self { baskets, tids, cells })
    }

    /// The number of items in the data, indexed or not.
    pub fn items(&self) -> usize {
        self.tids.len()
    }

    /// The number of occurrences of the indexed items.
    pub fn cells(&self) -> usize {
        self.cells
    }

    pub fn counter(&self) -> Counter<'_> {
        Counter { index: self, items: Vec::new(), prefix: Vec::new(), common: Vec::new() }
    }
}

/// Adds each basket to the sets of its `wanted` items, which start empty.
fn fill(tids: &mut [Tids], baskets: &Baskets, wanted: &[bool], control: &Control) -> Flow {
    let (words, threads) = (baskets.len().div_ceil(64), baskets.shares().len());
    let share = words.div_ceil(threads).max(1);
    // A thread has its words of each bitmap. For an item with a list, it has none.
    let mut shares: Vec<Vec<&mut [u64]>> = (0..threads).map(|_| Vec::new()).collect();
    for own in tids.iter_mut() {
        let mut parts = match own {
            Tids::Bitmap(bits) => bits.chunks_mut(share),
            Tids::List(_) => [].chunks_mut(share),
        };
        shares.iter_mut().for_each(|bitmaps| bitmaps.push(parts.next().unwrap_or_default()));
    }
    let lists = shares.into_par_iter().enumerate().map(|(at, mut bitmaps)| {
        let (first, mut lists) = (64 * share * at, vec![Vec::new(); wanted.len()]);
        for basket in first..baskets.len().min(first + 64 * share) {
            control.check()?;
            for &item in baskets.row(basket).iter().filter(|&&item| wanted[item as usize]) {
                match bitmaps[item as usize].get_mut((basket - first) / 64) {
                    Some(word) => *word |= 1 << (basket % 64),
                    None => lists[item as usize].push(basket as u32),
                }
            }
        }
        Ok(lists)
    });
    for lists in lists.collect::<Flow<Vec<_>>>()? {
        for (own, part) in tids.iter_mut().zip(lists) {
            match own {
                Tids::List(list) if list.is_empty() => *list = part,
                Tids::List(list) => list.extend(part),
                Tids::Bitmap(_) => {}
            }
        }
    }
    Ok(())
}

/// In a query, marks an item that the baskets must lack. Item codes stay below it.
const ABSENT: u32 = 1 << 31;
/// Intersections of prefixes up to this long are remembered.
const REMEMBERED: usize = 32;

/// Where a level's intersection is kept. Past the remembered levels, the last two slots take turns.
fn slot(level: usize) -> usize {
    level.min(REMEMBERED + level % 2)
}

/// Counts one itemset after another. It is fastest when successive ones share their rarest items.
pub struct Counter<'a> {
    index: &'a Index<'a>,
    items: Vec<u32>,
    /// The start of the last query, and for each of its prefixes the baskets that match it.
    prefix: Vec<u32>,
    common: Vec<Tids>,
}

impl Counter<'_> {
    /// The number of baskets that hold all of `present` and none of `absent`.
    pub fn count(&mut self, present: &[u32], absent: &[u32]) -> u32 {
        let mut items = std::mem::take(&mut self.items);
        items.clear();
        arrange(self.index.baskets, present, absent, &mut items);
        let count = self.count_arranged(&items);
        self.items = items;
        count
    }

    /// Sets `out` to the positions of the baskets that [`Self::count`] counts, in ascending order.
    pub fn matching(&mut self, present: &[u32], absent: &[u32], out: &mut Vec<u32>) {
        out.clear();
        let count = self.count(present, absent);
        let tids = match (present, absent) {
            ([], []) => return out.extend(0..count),
            (&[item], []) => &self.index.tids[item as usize],
            _ => &self.common[slot(present.len().saturating_sub(1) + absent.len() - 1)],
        };
        match tids {
            Tids::List(list) => out.extend(list),
            Tids::Bitmap(bits) => {
                for (at, mut word) in (0..).zip(bits.iter().copied()) {
                    while word != 0 {
                        out.push(64 * at + word.trailing_zeros());
                        word &= word - 1;
                    }
                }
            }
        }
    }

    pub(super) fn count_arranged(&mut self, items: &[u32]) -> u32 {
        let Index { baskets, tids, .. } = self.index;
        let (first, rest) = match *items {
            [] => return baskets.len() as u32,
            [item] if item & ABSENT == 0 => return baskets.counts()[item as usize],
            [item, ref rest @ ..] if item & ABSENT == 0 => (Some(&tids[item as usize]), rest),
            _ => (None, items),
        };
        let all;
        let first = match first {
            Some(first) => first,
            None => {
                let mut bits = vec![u64::MAX; baskets.len() / 64];
                bits.extend((baskets.len() % 64 > 0).then(|| (1 << (baskets.len() % 64)) - 1));
                all = Tids::Bitmap(bits);
                &all
            }
        };
        let shared = self.prefix.iter().zip(items).take_while(|(a, b)| a == b).count();
        let known = shared.saturating_sub(items.len() - rest.len()).min(rest.len() - 1);
        self.prefix.clear();
        self.prefix.extend(items.iter().take(REMEMBERED - 2));
        let slots = rest.len().min(REMEMBERED + 2).max(self.common.len());
        self.common.resize_with(slots, || Tids::List(Vec::new()));
        let mut count = 0;
        for (level, &item) in rest.iter().enumerate().skip(known) {
            let mut out = std::mem::replace(&mut self.common[slot(level)], Tids::List(Vec::new()));
            let among = if level == 0 { first } else { &self.common[slot(level - 1)] };
            let own = &tids[(item & !ABSENT) as usize];
            count = intersect(among, own, item & ABSENT != 0, &mut out);
            self.common[slot(level)] = out;
        }
        count
    }
}

/// Appends the query: the present items, rarest first, then the absent ones.
pub(super) fn arrange(baskets: &Baskets, present: &[u32], absent: &[u32], out: &mut Vec<u32>) {
    let start = out.len();
    out.extend(present);
    out[start..].sort_unstable_by_key(|&item| baskets.rank(item));
    out.extend(absent.iter().map(|item| item | ABSENT));
}

/// Sets `out` to the baskets `among` that are in `own`, or not in it if `absent`, and counts them.
fn intersect(among: &Tids, own: &Tids, absent: bool, out: &mut Tids) -> u32 {
    match (among, &mut *out) {
        (Tids::List(among), Tids::List(out)) => {
            out.clone_from(among);
            let mut kept = 0;
            let mut keep_if = |basket: u32, held: bool| {
                out[kept] = basket;
                kept += usize::from(held != absent);
            };
            match own {
                Tids::Bitmap(bits) => (among.iter()).for_each(|&basket| {
                    keep_if(basket, bits[basket as usize / 64] >> (basket % 64) & 1 == 1)
                }),
                Tids::List(own) => (among.iter())
                    .for_each(|&basket| keep_if(basket, own.binary_search(&basket).is_ok())),
            }
            out.truncate(kept);
            kept as u32
        }
        (Tids::Bitmap(among), Tids::Bitmap(out)) => Cpu::best().run(
            #[inline(always)]
            || {
                out.resize(among.len(), 0);
                match own {
                    Tids::Bitmap(own) => {
                        let flip = if absent { u64::MAX } else { 0 };
                        for ((out, among), own) in out.iter_mut().zip(among).zip(own) {
                            *out = among & (own ^ flip);
                        }
                    }
                    Tids::List(own) => {
                        // Present items come rarest first, so a list follows a bitmap only if absent.
                        assert!(absent);
                        out.copy_from_slice(among);
                        (own.iter())
                            .for_each(|&basket| out[basket as usize / 64] &= !(1 << (basket % 64)));
                    }
                }
                out.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32
            },
        ),
        (among, _) => {
            *out = match among {
                Tids::List(_) => Tids::List(Vec::new()),
                Tids::Bitmap(_) => Tids::Bitmap(Vec::new()),
            };
            intersect(among, own, absent, out)
        }
    }
}
