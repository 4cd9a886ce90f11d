//! Counts of itemsets that work on rules asks for again and again.

use std::hash::{BuildHasher, RandomState};
use std::ops::BitXor;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use rayon::prelude::*;

use crate::{Counter, Index};

/// Stands for an itemset: the exclusive or of 96 random bits per item, above 32 zeros. Adding or
/// removing an item is one operation, and the odds that any two of a billion sets share a key are
/// below 1e-11.
#[derive(Clone, Copy, Default)]
pub struct Key(u64, u64);

impl BitXor for Key {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0, self.1 ^ other.1)
    }
}

/// A key with a count in its zeros. Each word is written alone, so the first is mixed with the
/// second: a slot that two threads wrote at once then matches no key.
#[derive(Default)]
struct Slot(AtomicU64, AtomicU64);

impl Slot {
    /// 0 if the slot holds another key.
    #[inline]
    fn count_plus_one(&self, key: Key) -> u32 {
        let (mixed, low) = (self.0.load(Relaxed), self.1.load(Relaxed));
        let differs = (!(mixed ^ low) ^ key.0) | (low ^ key.1) >> 32;
        std::hint::select_unpredictable(differs == 0, (low as u32).wrapping_add(1), 0)
    }

    #[inline]
    fn set(&self, key: Key, count: u32) {
        let low = key.1 | u64::from(count);
        self.0.store(!(key.0 ^ low), Relaxed);
        self.1.store(low, Relaxed);
    }
}

/// The slots that a key can be in: one cache line.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

/// A counter whose threads share a memory of fixed size. What it has forgotten it counts again.
pub struct Memo<'a> {
    keys: Vec<Key>,
    buckets: Vec<Bucket>,
    counters: Vec<Mutex<Counter<'a>>>,
}

impl<'a> Memo<'a> {
    /// A memory of at most 4 MB, and less for little data.
    pub fn new(index: &'a Index) -> Self {
        Self::with_room(index, index.cells().min(1 << 18))
    }

    /// A memory for this many itemsets, of 16 bytes each.
    pub fn with_room(index: &'a Index, itemsets: usize) -> Self {
        // A seed of its own for each call, so that no collision of keys can recur.
        let mut random = fastrand::Rng::with_seed(RandomState::new().hash_one(0));
        let buckets = (0..itemsets / 4 + 256).into_par_iter().with_min_len(1 << 12);
        Self {
            keys: (0..index.items()).map(|_| Key(random.u64(..), random.u64(..) << 32)).collect(),
            buckets: buckets.map(|_| Bucket::default()).collect(),
            counters: (0..rayon::current_num_threads()).map(|_| index.counter().into()).collect(),
        }
    }

    #[inline]
    pub fn key(&self, items: &[u32]) -> Key {
        items.iter().fold(Key::default(), |key, &item| key ^ self.keys[item as usize])
    }

    #[inline]
    fn slots(&self, key: Key) -> &[Slot; 4] {
        &self.buckets[((u128::from(key.0) * self.buckets.len() as u128) >> 64) as usize].0
    }

    /// The sets most asked for come early, so take the first slot. A branch for each of the others
    /// would often be mispredicted.
    #[inline(always)]
    fn recall(&self, key: Key) -> Option<u32> {
        let [first, others @ ..] = self.slots(key);
        let rest = || others.iter().fold(0, |found, slot| found | slot.count_plus_one(key));
        first.count_plus_one(key).checked_sub(1).or_else(|| rest().checked_sub(1))
    }

    /// Takes note of a count.
    #[inline]
    fn remember(&self, key: Key, count: u32) {
        // Writing it again would take the cache line from the other cores.
        if self.recall(key).is_none() {
            let slots = self.slots(key);
            let used = slots.iter().filter(|slot| slot.1.load(Relaxed) != 0).count();
            slots[if used < 4 { used } else { key.0 as usize % 4 }].set(key, count);
        }
    }

    /// Starts to load the place of a key from memory, so that several loads can overlap.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        crate::tidlist::prefetch(self.slots(key), 0);
    }

    /// The count of the itemset with this key. `items` lists it, if that proves necessary.
    #[inline(always)]
    pub fn count_keyed(&self, key: Key, items: impl FnOnce() -> Vec<u32>) -> u32 {
        match self.recall(key) {
            Some(count) => count,
            None => self.count_anew(key, &items()),
        }
    }

    #[cold]
    fn count_anew(&self, key: Key, items: &[u32]) -> u32 {
        let count = self.counter().count(items, &[]);
        self.remember(key, count);
        count
    }

    fn counter(&self) -> MutexGuard<'_, Counter<'a>> {
        self.counters[rayon::current_thread_index().unwrap_or(0)].lock().expect("no panic")
    }

    pub fn count(&self, items: &[u32]) -> u32 {
        self.count_keyed(self.key(items), || items.to_vec())
    }

    /// Whether every item of the set, which is in `count` baskets, narrows its baskets down.
    pub fn is_generator(&self, items: &[u32], count: u32) -> bool {
        let key = self.key(items);
        (0..items.len()).all(|at| {
            let without = || [&items[..at], &items[at + 1..]].concat();
            self.count_keyed(key ^ self.key(&items[at..=at]), without) > count
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Baskets, Instruction, run};

    const ITEMS: u32 = 12;

    fn items_of(mask: u32) -> Vec<u32> {
        (0..ITEMS).filter(|item| mask >> item & 1 == 1).collect()
    }

    /// Calls `test` with the index of a basket for each of the `masks`.
    fn with_index(masks: &[u32], test: impl FnOnce(&Index) + Send) {
        let (mut offsets, mut codes) = (vec![0], Vec::new());
        for &mask in masks {
            codes.extend(items_of(mask));
            offsets.push(codes.len());
        }
        let outcome = run(
            Some(3),
            |_| Instruction::Go,
            |control| {
                let (baskets, _) = Baskets::new(offsets, codes, ITEMS as usize, control)?;
                Index::new(&baskets, &[true; ITEMS as usize], control).map(|index| test(&index))
            },
        );
        outcome.unwrap();
    }

    #[test]
    fn threads_get_true_counts_from_a_memory_that_is_too_small() {
        let masks: Vec<u32> = (0..1 << ITEMS).step_by(37).collect();
        with_index(&masks, |index| {
            let memo = Memo::with_room(index, 0);
            (0..3u32 << ITEMS).into_par_iter().for_each(|step| {
                let wanted = step % (1 << ITEMS);
                let holding = masks.iter().filter(|&&mask| mask & wanted == wanted);
                assert_eq!(memo.count(&items_of(wanted)) as usize, holding.count());
            });
        });
    }

    #[test]
    fn each_memory_has_keys_of_its_own() {
        with_index(&[(1 << ITEMS) - 1], |index| {
            assert_ne!(Memo::new(index).key(&[0]).0, Memo::new(index).key(&[0]).0);
        });
    }

    #[test]
    fn an_empty_or_torn_slot_matches_no_key() {
        let (first, second) = (Key(5, 7 << 32), Key(9, 3 << 32));
        let (slot, other) = (Slot::default(), Slot::default());
        assert_eq!(slot.count_plus_one(Key::default()), 0);
        slot.set(first, 1);
        other.set(second, 2);
        assert_eq!((slot.count_plus_one(first), slot.count_plus_one(second)), (2, 0));
        slot.1.store(other.1.load(Relaxed), Relaxed);
        assert_eq!((slot.count_plus_one(first), slot.count_plus_one(second)), (0, 0));
    }
}
