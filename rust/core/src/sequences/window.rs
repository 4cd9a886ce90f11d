//! Where a further item could be put into the matches of a pattern within one stretch of a row.

use std::ops::Range;

use super::path::Path;
use super::table::Table;

/// A pattern, and its matches in the current window. Slot `2 * j` is the place for a new element
/// before element `j`, and the next slot is within that element.
#[derive(Default)]
pub struct Window {
    /// The pattern in the table's items, and where each element starts and the last ends.
    items: Vec<u32>,
    starts: Vec<usize>,
    /// The stretches in which the item of each slot could be, and where each slot's start.
    stretches: Vec<Range<u32>>,
    slots: Vec<usize>,
    /// The positions at which the elements can be, last element first.
    matched: Vec<u32>,
    matched_starts: Vec<usize>,
}

impl Window {
    pub fn load(&mut self, table: &Table, path: &Path) {
        self.items.clear();
        self.starts.clear();
        for step in path.steps() {
            self.starts.extend(step.opens.then_some(self.items.len()));
            self.items.push(table.item(step.rank).expect("a frequent item"));
        }
        self.starts.push(self.items.len());
        // Without a longest gap, each slot has one stretch.
        self.slots.clear();
        self.slots.extend(0..=2 * self.length());
        self.stretches.resize(2 * self.length(), 0..0);
        self.matched.resize(self.length(), 0);
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        self.starts.len() - 1
    }

    /// Its items descend.
    #[inline(always)]
    pub fn element(&self, at: usize) -> &[u32] {
        &self.items[self.starts[at]..self.starts[at + 1]]
    }

    /// The items that a basket in this slot must hold beside the new one, and where it could be.
    #[inline(always)]
    pub fn slot(&self, slot: usize) -> (&[u32], &[Range<u32>]) {
        let element = if slot % 2 == 1 { self.element(slot / 2) } else { &[] };
        (element, &self.stretches[self.slots[slot]..self.slots[slot + 1]])
    }

    /// Moves to a window that holds a match, and under a longest gap closes with one. With
    /// `keep_start`, only the matches that start latest count.
    #[inline(always)]
    pub fn enter(&mut self, table: &Table, window: Range<u32>, keep_start: bool) {
        match table.limits.max_gap {
            None => self.bound_matches(table, window, keep_start),
            Some(_) => self.list_matches(table, window, keep_start),
        }
    }

    /// Without a longest gap, all between the earliest and the latest match will do.
    #[inline(always)]
    fn bound_matches(&mut self, table: &Table, window: Range<u32>, keep_start: bool) {
        let (mut end, mut latest) = (window.end, 0);
        for element in (0..self.length()).rev() {
            latest = table.last_with(self.element(element), window.start..end).expect("a match");
            end = table.bounds.previous_end(latest);
            self.stretches[2 * element].end = end;
            self.stretches[2 * element + 1].end = latest + 1;
        }
        let mut start = if keep_start { latest } else { window.start };
        for element in 0..self.length() {
            self.stretches[2 * element].start = start;
            self.stretches[2 * element + 1].start = start;
            if element + 1 < self.length() {
                let earliest = table.first_with(self.element(element), start..window.end);
                start = table.bounds.next(earliest.expect("a match"));
            }
        }
    }

    /// With a longest gap, the positions of each element are listed, from the window's last basket
    /// back. Those that no match from the first element reaches are then passed over.
    fn list_matches(&mut self, table: &Table, window: Range<u32>, keep_start: bool) {
        let (bounds, length) = (&table.bounds, self.length());
        let before = |at| bounds.gap_start(at).max(window.start)..bounds.previous_end(at);
        self.matched.clear();
        self.matched.push(window.end - 1);
        self.matched_starts.clear();
        self.matched_starts.extend([0, 1]);
        for (done, element) in (0..length - 1).rev().enumerate() {
            let mut start = 0;
            for later in self.matched_starts[done]..self.matched_starts[done + 1] {
                let stretch = before(self.matched[later]);
                start = stretch.start.max(start);
                while let Some(at) = table.first_with(self.element(element), start..stretch.end) {
                    self.matched.push(at);
                    start = at + 1;
                }
            }
            self.matched_starts.push(self.matched.len());
        }
        self.stretches.clear();
        self.slots.truncate(1);
        let mut firsts = &self.matched[self.matched_starts[length - 1]..];
        match keep_start {
            true => firsts = &firsts[firsts.len() - 1..],
            false => self.stretches.extend(firsts.iter().map(|&at| before(at))),
        }
        self.slots.push(self.stretches.len());
        self.stretches.extend(firsts.iter().map(|&at| at..at + 1));
        self.slots.push(self.stretches.len());
        for element in 1..length {
            let mut earlier = self.slots[2 * element - 1]..self.stretches.len();
            // No new element may go between two others.
            self.slots.push(earlier.end);
            let done = length - 1 - element;
            for &at in &self.matched[self.matched_starts[done]..self.matched_starts[done + 1]] {
                let position = |index: usize| self.stretches[index].start;
                let reached = earlier.clone().find(|&index| bounds.gap_end(position(index)) > at);
                earlier.start = reached.unwrap_or(earlier.end);
                if reached.is_some_and(|index| bounds.next(position(index)) <= at) {
                    self.stretches.push(at..at + 1);
                }
            }
            self.slots.push(self.stretches.len());
        }
    }
}
