//! The best few of many results, shared between threads.

use std::collections::BinaryHeap;
use std::sync::{Mutex, MutexGuard};

use crate::Flow;
use crate::runtime::Budget;

/// The `top` smallest keys offered so far.
pub struct Best<'a, K> {
    top: usize,
    budget: &'a Budget<'a>,
    heap: Mutex<BinaryHeap<K>>,
}

impl<'a, K: Ord> Best<'a, K> {
    pub fn new(top: usize, budget: &'a Budget) -> Self {
        Self { top, budget, heap: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, BinaryHeap<K>> {
        self.heap.lock().expect("no panic")
    }

    /// Offers a key of `items` items, and tells whether it was taken. Calls `raise` with the key
    /// to beat, if that has changed.
    pub fn offer(&self, key: K, items: usize, raise: impl FnOnce(&K)) -> Flow<bool> {
        self.budget.control.check()?;
        let mut heap = self.lock();
        if heap.len() < self.top {
            self.budget.foresee(heap.len() as u64 + 1, 0)?;
            self.budget.spend(0, (size_of::<K>() + 8 * items) as u64)?;
            heap.push(key);
        } else {
            match heap.peek_mut() {
                Some(mut worst) if key < *worst => *worst = key,
                _ => return Ok(false),
            }
        }
        heap.peek().filter(|_| heap.len() == self.top).map(raise);
        Ok(true)
    }

    /// Applies `look` to the key to beat, if there is one yet.
    pub fn worst<T>(&self, look: impl FnOnce(&K) -> T) -> Option<T> {
        let heap = self.lock();
        heap.peek().filter(|_| heap.len() == self.top).map(look)
    }

    /// Takes out the keys, best first.
    pub fn finish(&self) -> Vec<K>
    where
        K: Send,
    {
        let mut keys = std::mem::take(&mut *self.lock()).into_vec();
        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut keys[..]);
        keys
    }
}
