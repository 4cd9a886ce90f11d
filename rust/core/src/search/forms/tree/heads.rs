//! Groups baskets by their heads, so that each head is sorted and put into the tree only once.
//!
//! A head is known by the sum of 96 random bits for each of its items, which needs no order. The
//! odds that two of a billion heads are confused are below 10⁻¹¹.

use std::ops::Range;

use crate::runtime::buffer::{Buffer, LANES, copy_row};
use crate::search::forms::pairs::Pairs;
use crate::search::forms::root::Root;
use crate::tidlist::kernels::DROPPED;
use crate::tidlist::{Column, Cpu, prefetch};
use crate::{Control, Flow};

/// Rare columns are numbered from the cut on, in 16 bits.
pub const MOST_RARE: usize = u16::MAX as usize;
/// Baskets whose heads are looked up together, so that their cache misses overlap.
const BATCH: usize = 64;

/// For an item, three random numbers if it is common, and then its number if it is rare.
pub type Key = [u32; 4];

pub fn keys(root: &Root, columns: &[Column], cut: u32) -> Vec<Key> {
    let (mut keys, mut random) =
        (root.map(&[], [0, 0, 0, DROPPED], |_| [0; 4]), fastrand::Rng::new());
    for (column, at) in columns.iter().zip(0u32..) {
        keys[column.item as usize] = match at.checked_sub(cut) {
            Some(rare) => [0, 0, 0, rare],
            None => [random.u32(..), random.u32(..), random.u32(..), DROPPED],
        };
    }
    keys
}

/// The baskets of one head.
pub struct Group {
    /// One of them, by its position among those looked at.
    pub example: u32,
    pub baskets: u32,
    /// Where their rare cells are.
    pub rare: Range<usize>,
}

/// A stretch of baskets, grouped.
pub struct Grouped {
    pub groups: Vec<Group>,
    /// For each basket that has rare columns, how many, and then those.
    pub rare: Buffer<u16>,
    pub pairs: Option<Pairs>,
}

/// An open-addressed table, at most half full, of each head's sum and its group's position plus 1.
struct Known(Vec<Key>);

impl Known {
    #[inline(always)]
    fn home(&self, sum: Key) -> usize {
        sum[0] as usize & (self.0.len() - 1)
    }

    #[inline(always)]
    fn slot(&mut self, sum: Key) -> &mut Key {
        let mut at = self.home(sum);
        while self.0[at][..3] != sum[..3] && self.0[at][3] != 0 {
            at = (at + 1) & (self.0.len() - 1);
        }
        &mut self.0[at]
    }

    fn make_room(&mut self, heads: usize, control: &Control) -> Flow {
        if 2 * heads > self.0.len() {
            control.afford(128 * self.0.len() as u64)?;
            let slots = vec![[0; 4]; 4 * self.0.len()];
            for key in std::mem::replace(&mut self.0, slots).into_iter().filter(|key| key[3] != 0) {
                *self.slot(key) = key;
            }
        }
        Ok(())
    }
}

impl Grouped {
    /// Groups the baskets at `positions` among those looked at, which have about `rare_cells`.
    pub fn new(
        root: &Root,
        (positions, rare_cells): (Range<usize>, usize),
        keys: &[Key],
        mut pairs: Option<Pairs>,
        control: &Control,
    ) -> Flow<Self> {
        let (mut known, mut groups) = (Known(vec![[0; 4]; 4 * BATCH]), Vec::<Group>::new());
        let (mut rare, mut owners) = (Buffer::default(), Vec::with_capacity(positions.len()));
        rare.reserve(rare_cells + positions.len());
        for first in positions.clone().step_by(BATCH) {
            control.check()?;
            known.make_room(groups.len() + BATCH, control)?;
            let batch = first..positions.end.min(first + BATCH);
            let (mut sums, mut start) = ([Key::default(); BATCH], rare.len());
            Cpu::best().run(
                #[inline(always)]
                || {
                    for (basket, sum) in batch.clone().zip(&mut sums) {
                        *sum = split(root.row(basket), keys, &mut rare);
                        prefetch(&known.0, known.home(*sum));
                    }
                },
            );
            for (basket, sum) in batch.zip(sums) {
                let slot = known.slot(sum);
                if slot[3] == 0 {
                    groups.push(Group { example: basket as u32, baskets: 0, rare: 0..0 });
                    *slot = [sum[0], sum[1], sum[2], groups.len() as u32];
                }
                let (group, len) = (&mut groups[slot[3] as usize - 1], sum[3] as usize);
                group.baskets += 1;
                if len > 0 {
                    group.rare.end += 1 + len;
                    owners.push(slot[3] - 1);
                    pairs.iter_mut().for_each(|pairs| pairs.add(&rare[start + 1..][..len]));
                    start += 1 + len;
                }
            }
        }
        let rare = by_group(rare, &owners, &mut groups);
        Ok(Self { groups, rare, pairs })
    }
}

/// Appends the basket's rare columns, if it has any. Returns its head's sum, and their number.
#[inline(always)]
fn split(items: &[u32], keys: &[Key], rare: &mut Buffer<u16>) -> Key {
    let (room, mut sum, mut len) = (rare.room(items.len() + 2), [0u32; 4], 0);
    let mut add = |item: u32| {
        let key = &keys[item as usize];
        sum = std::array::from_fn(|lane| sum[lane].wrapping_add(key[lane]));
        room[1 + len] = key[3] as u16;
        len += usize::from(key[3] != DROPPED);
    };
    let (chunks, rest) = items.as_chunks::<4>();
    for chunk in chunks {
        for &item in chunk {
            add(item);
        }
    }
    for &item in rest {
        add(item);
    }
    room[0] = len as u16;
    rare.commit(len + usize::from(len > 0));
    let sum = std::hint::black_box(sum);
    [sum[0], sum[1], sum[2], len as u32]
}

/// Moves the rows of each owner together. So far, the groups' ranges only have the right lengths.
fn by_group(mut rare: Buffer<u16>, owners: &[u32], groups: &mut [Group]) -> Buffer<u16> {
    // A gap after each group lets a row be copied in one move, whatever its length.
    let (mut next, mut total) = (Vec::with_capacity(groups.len()), 0);
    for group in groups {
        next.push(total);
        group.rare = total..total + group.rare.len();
        total = group.rare.end + if group.rare.is_empty() { 0 } else { LANES };
    }
    let (mut grouped, mut start) = (Buffer::default(), 0);
    let room = grouped.room(total);
    rare.extend(&[0; LANES]);
    for (at, &owner) in owners.iter().enumerate() {
        prefetch(room, next[*owners.get(at + 16).unwrap_or(&owner) as usize]);
        let (len, next) = (1 + usize::from(rare[start]), &mut next[owner as usize]);
        copy_row(&rare[start..], len, &mut room[*next..]);
        *next += len;
        start += len;
    }
    grouped.commit(total);
    grouped
}
