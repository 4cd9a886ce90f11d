//! A list that hot loops append to without branching.

use std::ops::{Deref, DerefMut};

const LARGE: usize = 512 << 10;

/// Like a `Vec`, but the space past its end stays initialised. A loop can so write every candidate
/// there and advance only past those it keeps, and a vector store can overshoot.
#[derive(Default, Clone)]
pub struct Buffer<T> {
    slots: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// The next `n` slots past the end. [`Self::commit`] makes a leading part of them count.
    #[inline(always)]
    pub fn room(&mut self, n: usize) -> &mut [T] {
        if self.slots.len() < self.len + n {
            self.grow(n);
        }
        &mut self.slots[self.len..self.len + n]
    }

    #[cold]
    fn grow(&mut self, n: usize) {
        let needed = self.len + n;
        let slots = needed + needed.min(4096) / 4 + 16;
        if slots > self.slots.capacity().max(LARGE / size_of::<T>()) {
            // On huge pages spare capacity takes real memory, so this grows by less than a `Vec`.
            let least = self.slots.capacity() * 5 / 4;
            self.slots.truncate(self.len);
            if self.len == 0 {
                self.slots = Vec::new();
            }
            self.slots.reserve_exact(slots.max(least) - self.len);
        }
        self.slots.resize(slots, T::default());
    }

    /// Allocates for `n` more values, without touching that memory.
    pub fn reserve(&mut self, n: usize) {
        self.slots.reserve(n + 2048);
    }

    #[inline(always)]
    pub fn commit(&mut self, n: usize) {
        self.len += n;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.room(1)[0] = value;
        self.commit(1);
    }

    #[inline(always)]
    pub fn extend(&mut self, values: &[T]) {
        self.room(values.len()).copy_from_slice(values);
        self.commit(values.len());
    }

    /// Keeps the values that `keep` accepts, in order.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            let value = self.slots[at];
            self.slots[kept] = value;
            kept += usize::from(keep(&value));
        }
        self.len = kept;
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.slots[..self.len]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }
}

/// The values that [`copy_row`] moves at a time.
pub const LANES: usize = 16;

/// Copies `len` values, and up to [`LANES`] more, which both slices must have. A short row takes
/// one move, whatever its length.
#[inline(always)]
pub fn copy_row<T: Copy>(from: &[T], len: usize, to: &mut [T]) {
    to[..LANES].copy_from_slice(&from[..LANES]);
    if len > LANES {
        to[LANES..2 * LANES].copy_from_slice(&from[LANES..2 * LANES]);
        if len > 2 * LANES {
            to[..len].copy_from_slice(&from[..len]);
        }
    }
}
