//! Counts of itemsets that a rule search asks for again and again.

use std::sync::Mutex;

use foldhash::HashMap;

use crate::{Control, Counter, Flow, Index};

/// A thread forgets its counts once their itemsets have this many items.
const CAPACITY: usize = 1 << 21;

struct Remembered<'a> {
    counter: Counter<'a>,
    counts: HashMap<Box<[u32]>, u32>,
    items: usize,
}

impl Remembered<'_> {
    fn count(&mut self, items: &[u32]) -> u32 {
        if items.len() < 2 {
            return self.counter.count(items, &[]);
        } else if let Some(&count) = self.counts.get(items) {
            return count;
        } else if self.items > CAPACITY {
            self.counts.clear();
            self.items = 0;
        }
        let count = self.counter.count(items, &[]);
        self.counts.insert(items.into(), count);
        self.items += items.len();
        count
    }
}

/// A counter with a memory for each thread of the pool. Itemsets are given in ascending order.
pub struct Memo<'a>(Vec<Mutex<Remembered<'a>>>);

impl<'a> Memo<'a> {
    pub fn new(index: &'a Index) -> Self {
        let remembered =
            |_| Remembered { counter: index.counter(), counts: HashMap::default(), items: 0 };
        Self((0..rayon::current_num_threads()).map(remembered).map(Mutex::new).collect())
    }

    fn with<T>(&self, work: impl FnOnce(&mut Remembered) -> T) -> T {
        let own = &self.0[rayon::current_thread_index().unwrap_or(0)];
        work(&mut own.lock().expect("no panic"))
    }

    pub fn count(&self, items: &[u32]) -> u32 {
        self.with(|own| own.count(items))
    }

    /// Whether every item of the set, which is in `count` baskets, narrows its baskets down.
    pub fn is_generator(&self, items: &[u32], count: u32) -> bool {
        let without = |at: usize| [&items[..at], &items[at + 1..]].concat();
        self.with(|own| (0..items.len()).all(|at| own.count(&without(at)) > count))
    }

    /// Whether a rule that holds in `count` of the `antecedent_count` baskets is more confident
    /// than every rule with a proper part of its antecedent.
    pub fn is_productive(
        &self,
        (antecedent, consequent): (&[u32], &[u32]),
        (count, antecedent_count): (u32, u32),
        control: &Control,
    ) -> Flow<bool> {
        self.with(|own| {
            let mut both = Vec::new();
            // The largest parts are the likeliest to be as confident.
            for size in (0..antecedent.len()).rev() {
                for part in itertools::Itertools::combinations(antecedent.iter().copied(), size) {
                    control.check()?;
                    both.clear();
                    both.extend(itertools::merge(&part, consequent));
                    let (held, of) = (own.count(&both), own.count(&part));
                    if u64::from(held) * u64::from(antecedent_count)
                        >= u64::from(count) * u64::from(of)
                    {
                        return Ok(false);
                    }
                }
            }
            Ok(true)
        })
    }
}
