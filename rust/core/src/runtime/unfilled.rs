//! Columns that are allocated once and filled in parallel, with no zeroing first.

use std::mem::{MaybeUninit, take};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Control, Error, Flow};

/// A column of lists in Arrow's layout: list `i` is `values[offsets[i]..offsets[i + 1]]`.
pub struct Lists<T> {
    pub offsets: Vec<i64>,
    pub values: Vec<T>,
}

/// A column of known length whose values are yet to be written.
pub struct Unfilled<T> {
    values: Vec<T>,
    len: usize,
    written: AtomicUsize,
}

/// Writes one stretch of an [`Unfilled`] column from start to end.
pub struct Writer<'a, T> {
    rest: &'a mut [MaybeUninit<T>],
    written: usize,
    column_written: &'a AtomicUsize,
}

impl<T: Copy> Unfilled<T> {
    pub fn new(len: usize, control: &Control) -> Flow<Self> {
        let mut values = Vec::new();
        if values.try_reserve_exact(len).is_err() {
            let missing = (len as u64).saturating_mul(size_of::<T>() as u64);
            return Err(control.stop(Error::OutOfMemory { missing }));
        }
        let written = AtomicUsize::new(0);
        Ok(Self { values, len, written })
    }

    /// A writer for the whole column. Any earlier writer's work is forgotten.
    pub fn writer(&mut self) -> Writer<'_, T> {
        *self.written.get_mut() = 0;
        Writer {
            rest: &mut self.values.spare_capacity_mut()[..self.len],
            written: 0,
            column_written: &self.written,
        }
    }

    /// # Panics
    /// If a value was not written, which is a bug in the caller.
    pub fn finish(mut self) -> Vec<T> {
        assert_eq!(self.written.into_inner(), self.len);
        // SAFETY: writers cover disjoint stretches of the first `len` slots and count only slots
        // that they wrote, each once. The count is `len`, so all are initialised.
        unsafe { self.values.set_len(self.len) };
        self.values
    }
}

impl<'a, T: Copy> Writer<'a, T> {
    #[inline(always)]
    fn next(&mut self, n: usize) -> &'a mut [MaybeUninit<T>] {
        let (next, rest) = take(&mut self.rest).split_at_mut(n);
        self.rest = rest;
        next
    }

    /// Hands the next `n` slots to a writer of their own.
    pub fn split(&mut self, n: usize) -> Self {
        Writer { rest: self.next(n), written: 0, column_written: self.column_written }
    }

    /// Writes `convert` of each value of `source`.
    #[inline(always)]
    pub fn map<S>(&mut self, source: &[S], mut convert: impl FnMut(&S) -> T) {
        for (slot, value) in self.next(source.len()).iter_mut().zip(source) {
            slot.write(convert(value));
        }
        self.written += source.len();
    }

    /// Writes the label of each code.
    #[inline(always)]
    fn look_up<C: Copy + Into<u32>>(&mut self, codes: &[C], labels: &[T]) {
        let label = |&code: &C| labels[code.into() as usize];
        // The compiler does not unroll a loop that checks bounds.
        let (chunks, rest) = codes.as_chunks::<8>();
        let slots = self.next(8 * chunks.len()).as_chunks_mut::<8>().0;
        for (slots, &codes) in slots.iter_mut().zip(chunks) {
            for lane in 0..8 {
                slots[lane].write(label(&codes[lane]));
            }
        }
        self.written += 8 * chunks.len();
        self.map(rest, label);
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.map(&[value], |value| *value);
    }
}

impl<T> Drop for Writer<'_, T> {
    fn drop(&mut self) {
        self.column_written.fetch_add(self.written, Relaxed);
    }
}

/// An [`Unfilled`] column of lists.
pub struct UnfilledLists<T> {
    offsets: Unfilled<i64>,
    values: Unfilled<T>,
}

/// Writes one stretch of an [`UnfilledLists`] column.
pub struct ListWriter<'a, T> {
    offsets: Writer<'a, i64>,
    values: Writer<'a, T>,
    start: usize,
}

impl<T: Copy> UnfilledLists<T> {
    pub fn new(lists: usize, values: usize, control: &Control) -> Flow<Self> {
        Ok(Self {
            offsets: Unfilled::new(lists + 1, control)?,
            values: Unfilled::new(values, control)?,
        })
    }

    pub fn writer(&mut self) -> ListWriter<'_, T> {
        let mut offsets = self.offsets.writer();
        offsets.push(0);
        ListWriter { offsets, values: self.values.writer(), start: 0 }
    }

    pub fn finish(self) -> Lists<T> {
        Lists { offsets: self.offsets.finish(), values: self.values.finish() }
    }
}

impl<T: Copy> ListWriter<'_, T> {
    /// Hands the next `lists` lists, of `values` values in all, to a writer of their own.
    pub fn split(&mut self, lists: usize, values: usize) -> Self {
        self.start += values;
        ListWriter {
            offsets: self.offsets.split(lists),
            values: self.values.split(values),
            start: self.start - values,
        }
    }

    /// Writes the labels of `codes` as lists that end at `ends`.
    #[inline(always)]
    pub fn labelled(&mut self, codes: &[impl Copy + Into<u32>], ends: &[usize], labels: &[T]) {
        let start = self.start;
        self.offsets.map(ends, |end| (start + end) as i64);
        self.values.look_up(codes, labels);
        self.start += codes.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(len: usize) -> Unfilled<u32> {
        Unfilled::new(len, &Control::default()).unwrap()
    }

    #[test]
    fn stretches_keep_their_places_in_any_order_of_writing() {
        let mut column = column(21);
        {
            let mut writer = column.writer();
            let (mut first, mut second) = (writer.split(1), writer.split(19));
            writer.push(20);
            second.look_up(&(0..19u8).collect::<Vec<_>>(), &(1..20).collect::<Vec<_>>());
            first.push(0);
        }
        assert_eq!(column.finish(), (0..21).collect::<Vec<_>>());
    }

    #[test]
    #[should_panic]
    fn a_column_with_a_gap_cannot_be_finished() {
        let mut column = column(2);
        {
            let mut writer = column.writer();
            drop(writer.split(1));
            writer.push(1);
        }
        column.finish();
    }

    #[test]
    #[should_panic]
    fn a_slot_that_is_written_twice_counts_once() {
        let mut column = column(2);
        column.writer().push(1);
        column.writer().push(2);
        column.finish();
    }

    #[test]
    #[should_panic]
    fn a_writer_cannot_pass_its_end() {
        column(2).writer().split(1).map(&[1, 2], |&value| value);
    }

    #[test]
    fn an_impossible_length_stops_the_call() {
        let control = Control::default();
        assert!(Unfilled::<u64>::new(usize::MAX / 4, &control).is_err());
        assert!(control.check().is_err());
    }

    #[test]
    fn lists_get_offsets_from_the_start_of_the_column() {
        let mut column = UnfilledLists::new(3, 3, &Control::default()).unwrap();
        {
            let mut writer = column.writer();
            let mut first = writer.split(1, 2);
            writer.labelled(&[0u8], &[0, 1], &['a', 'b']);
            first.labelled(&[1u8, 0], &[2], &['a', 'b']);
        }
        let Lists { offsets, values } = column.finish();
        assert_eq!((offsets, values), (vec![0, 2, 2, 3], vec!['b', 'a', 'a']));
    }
}
