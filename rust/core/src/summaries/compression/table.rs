//! A table together with the cover of every basket, kept up to date as entries come and go.

use std::hint::black_box;
use std::mem::take;

use foldhash::HashMap;
use itertools::Itertools;

use super::cover::{Step, cover_order};
use super::length::{Lengths, Totals};
use crate::{Baskets, Control, Flow};

/// What two entries that meet in a cover may take in memory, as partners and as a candidate.
const PAIR_BYTES: u64 = 64;

/// The distinct baskets of some data, each with its items ascending and its number of copies.
pub struct Distinct {
    pub baskets: Baskets,
    weights: Vec<u32>,
}

impl Distinct {
    pub fn new(baskets: &Baskets, control: &Control) -> Flow<Self> {
        control.afford((20 * baskets.codes().len() + 64 * baskets.len()) as u64)?;
        let sorted = baskets.sorted_codes(control)?;
        let mut known = HashMap::default();
        let (mut offsets, mut codes, mut weights) = (vec![0], Vec::new(), Vec::new());
        for ends in baskets.offsets().windows(2) {
            control.check()?;
            let row = &sorted[ends[0]..ends[1]];
            let at = *known.entry(row).or_insert_with(|| {
                codes.extend(row);
                offsets.push(codes.len());
                weights.push(0);
                weights.len() - 1
            });
            weights[at] += 1;
        }
        let (baskets, _) = Baskets::new(offsets, codes, baskets.counts().len(), control)?;
        Ok(Self { baskets, weights })
    }
}

/// An itemset of the table. Single items have their codes as their numbers.
#[derive(Default)]
pub struct Entry {
    /// Ascending.
    pub items: Vec<u32>,
    pub count: u32,
    /// The distinct baskets whose covers take it, ascending.
    pub users: Vec<u32>,
    /// For each other entry, the number of baskets whose covers take both.
    pub partners: HashMap<u32, u32>,
}

/// What an entry's share of the bits depends on.
#[derive(Clone, Copy)]
pub struct Cost {
    pub spelling: f64,
    pub usage: u32,
}

/// A basket's cover takes an entry, or gives it up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub taken: bool,
    pub entry: u32,
    pub basket: u32,
}

/// Where a basket's cover lies, and the basket's number of copies.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    size: u32,
    weight: u32,
}

pub struct Table<'a> {
    /// The counts of the items in all baskets, with their copies.
    pub counts: &'a [u32],
    pub lengths: Lengths,
    /// By number. Numbers are not used again after a deletion.
    pub entries: Vec<Entry>,
    pub costs: Vec<Cost>,
    pub totals: Totals,
    /// The entries of two or more items, in cover order.
    pub steps: Vec<Step>,
    /// The place of each entry in `steps`. Single items come after all those.
    pub places: Vec<u32>,
    /// The entries of each basket's cover, in no order, with room for as many as it has items.
    covers: Vec<u32>,
    spans: Vec<Span>,
    /// The number of pairs of partners, and the number at which to look at free memory next.
    pub pairs: u64,
    pairs_afforded: u64,
    /// A number per entry. All zero between calls.
    tally: Vec<u32>,
    control: &'a Control,
}

impl<'a> Table<'a> {
    /// The table of single items.
    pub fn new(baskets: &'a Baskets, data: &Distinct, control: &'a Control) -> Flow<Self> {
        let rows = (0..data.baskets.len()).map(|basket| data.baskets.row(basket));
        let longest = rows.clone().map(|row| row.len() as u64).max().unwrap_or(0);
        control.afford((longest * longest / 2).saturating_mul(PAIR_BYTES))?;
        let spans = data.baskets.offsets().iter().zip(&data.weights);
        let mut table = Self {
            counts: baskets.counts(),
            lengths: Lengths::new(baskets),
            entries: Vec::new(),
            costs: Vec::new(),
            totals: Totals::default(),
            steps: Vec::new(),
            places: Vec::new(),
            covers: vec![0; data.baskets.codes().len()],
            spans: spans.map(|(&start, &weight)| Span { start, size: 0, weight }).collect(),
            pairs: 0,
            pairs_afforded: 0,
            tally: Vec::new(),
            control,
        };
        let mut holders = vec![Vec::new(); table.counts.len()];
        for (row, basket) in rows.zip(0..) {
            control.check()?;
            row.iter().for_each(|&item| holders[item as usize].push(basket));
        }
        for (item, &count) in (0..).zip(table.counts) {
            table.enter(vec![item], count);
        }
        (0..).zip(holders).try_for_each(|(item, holders)| table.shift(item, &holders, true))?;
        Ok(table)
    }

    #[inline(always)]
    pub fn cover(&self, basket: u32) -> &[u32] {
        let Span { start, size, .. } = self.spans[basket as usize];
        &self.covers[start..start + size as usize]
    }

    #[inline(always)]
    pub fn weight(&self, basket: u32) -> u32 {
        self.spans[basket as usize].weight
    }

    /// Brings the covers of a few baskets, none empty, into the cache. Without branches between
    /// them, their misses overlap.
    #[inline(always)]
    pub fn fetch(&self, baskets: &[u32]) {
        let starts = baskets.iter().map(|&basket| self.spans[basket as usize].start);
        black_box(starts.fold(0, |any, start| any | self.covers[start]));
    }

    /// Where an itemset belongs in `steps`.
    pub fn place_of(&self, items: &[u32], count: u32) -> usize {
        self.steps.partition_point(|step| {
            let entry = &self.entries[step.entry as usize];
            cover_order(&entry.items, entry.count) < cover_order(items, count)
        })
    }

    fn enter(&mut self, items: Vec<u32>, count: u32) {
        self.costs.push(Cost { spelling: self.lengths.spelling(&items), usage: 0 });
        self.entries.push(Entry { items, count, ..Entry::default() });
        self.places.push(u32::MAX);
        self.tally.push(0);
    }

    fn renumber(&mut self, from: usize) {
        for (place, step) in self.steps.iter().enumerate().skip(from) {
            self.places[step.entry as usize] = place as u32;
        }
    }

    /// Adds an entry with the next number, given the `moves` that follow from it.
    pub fn insert(&mut self, items: Vec<u32>, count: u32, moves: &mut [Move]) -> Flow {
        let place = self.place_of(&items, count);
        self.steps.insert(place, Step::new(self.entries.len() as u32, &items, self.counts));
        self.enter(items, count);
        self.renumber(place);
        self.apply(moves)
    }

    /// Deletes an entry, given the `moves` that follow from that.
    pub fn delete(&mut self, entry: u32, moves: &mut [Move]) -> Flow {
        let place = self.places[entry as usize] as usize;
        self.steps.remove(place);
        self.renumber(place);
        self.apply(moves)?;
        self.entries[entry as usize] = Entry::default();
        Ok(())
    }

    /// Covers give up entries before they take others, so that none outgrows its basket.
    fn apply(&mut self, moves: &mut [Move]) -> Flow {
        moves.sort_unstable();
        moves.chunk_by(|a, b| (a.taken, a.entry) == (b.taken, b.entry)).try_for_each(|alike| {
            let baskets = alike.iter().map(|change| change.basket).collect_vec();
            self.shift(alike[0].entry, &baskets, alike[0].taken)
        })
    }

    /// Has the covers of `baskets`, which are ascending, take an entry or give it up.
    fn shift(&mut self, entry: u32, baskets: &[u32], taken: bool) -> Flow {
        let (mut met, mut shifted) = (Vec::new(), 0);
        for &basket in baskets {
            self.control.check()?;
            let Span { start, ref mut size, weight } = self.spans[basket as usize];
            let cover = &mut self.covers[start..];
            if !taken {
                *size -= 1;
                let at = cover.iter().position(|&used| used == entry).expect("an entry in use");
                cover[at] = cover[*size as usize];
            }
            for &other in &cover[..*size as usize] {
                if self.tally[other as usize] == 0 {
                    met.push(other);
                }
                self.tally[other as usize] += weight;
            }
            if taken {
                cover[*size as usize] = entry;
                *size += 1;
            }
            shifted += weight;
        }
        let changed = |old: u32, by: u32| if taken { old + by } else { old - by };
        for other in met {
            let by = take(&mut self.tally[other as usize]);
            let old = self.entries[entry as usize].partners.get(&other).map_or(0, |&shared| shared);
            let new = changed(old, by);
            for (own, partner) in [(entry, other), (other, entry)] {
                let partners = &mut self.entries[own as usize].partners;
                _ = if new > 0 { partners.insert(partner, new) } else { partners.remove(&partner) };
            }
            self.pairs = self.pairs + u64::from(new > 0) - u64::from(old > 0);
        }

        let usage = &mut self.costs[entry as usize].usage;
        self.totals.change(*usage, changed(*usage, shifted));
        *usage = changed(*usage, shifted);
        let users = &mut self.entries[entry as usize].users;
        if taken {
            users.extend(baskets);
            // The stable sort merges the two runs.
            users.sort();
        } else {
            let mut leaving = baskets.iter().peekable();
            users.retain(|user| leaving.next_if_eq(&user).is_none());
        }
        if self.pairs > self.pairs_afforded {
            self.pairs_afforded = self.pairs + self.pairs / 4;
            self.control.afford(self.pairs * PAIR_BYTES)?;
        }
        Ok(())
    }
}
