//! Tells whether an item can be put into a pattern without losing a match.
//!
//! This follows BIDE (Wang and Han, 2004): the earliest and the latest match bound where a further
//! item could be. Time limits are met by asking that of one window of a row at a time, which is as
//! long as the span allows and closes with one of the pattern's ends.

use std::ops::Range;

use super::ends::{End, Node};
use super::path::Path;
use super::table::Table;
use super::window::Window;
use crate::{Control, Cpu, Flow};

/// An item, and the slot of a [`Window`] to put it in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Insertion {
    slot: u32,
    item: u32,
}

#[derive(Default)]
pub struct Closure {
    window: Window,
    /// The insertions that fit all windows, or groups of them, so far.
    fitting: Vec<Insertion>,
    /// For each item, the `stamp` of the last slot that it was listed for.
    listed: Vec<u64>,
    stamp: u64,
}

impl Closure {
    /// Sets the pattern that the other methods are about.
    pub fn load(&mut self, table: &Table, path: &Path) {
        self.window.load(table, path);
        self.listed.resize(self.listed.len().max(table.ranks.len()), 0);
    }

    fn last_element(&self) -> &[u32] {
        self.window.element(self.window.length() - 1)
    }

    /// Whether no item can be put in, short of a new last element, without losing a row.
    pub fn is_closed(&mut self, (table, ends): Node, control: &Control) -> Flow<bool> {
        let limited = table.limits.has_maximum();
        let windows = |row| {
            let own = ends.all[ends.of_row(row)].iter().take(if limited { usize::MAX } else { 1 });
            own.map(move |&End { at, limit }| {
                table.span_start(at)..if limited { at + 1 } else { limit }
            })
        };
        Ok(!self.any_fits(table, ends.count(), windows, false, control)?)
    }

    /// Whether an item that the search does not add later can be put in such that the pattern keeps
    /// all its ends, with their limits. Then neither it nor any extension is closed.
    pub fn rules_out_subtree(&mut self, (table, ends): Node, control: &Control) -> Flow<bool> {
        let newest = self.last_element()[self.last_element().len() - 1];
        if !table.single && self.ends_share_item(table, ends.all.iter().copied(), newest) {
            return Ok(true);
        }
        let limited = table.limits.has_maximum();
        let window = |index| {
            let End { at, .. } = if limited { ends.all[index] } else { ends.first(index) };
            std::iter::once(table.span_start(at)..at + 1)
        };
        let windows = if limited { ends.all.len() } else { ends.count() };
        self.any_fits(table, windows, window, true, control)
    }

    /// Whether the last element can get an item wherever a new element would follow it.
    pub fn last_element_can_grow(&self, (table, ends): Node) -> bool {
        match table.limits.has_maximum() {
            true => self.ends_share_item(table, ends.all.iter().copied(), 0),
            false => self.ends_share_item(table, ends.earliest(), 0),
        }
    }

    /// Whether the baskets at all these ends hold an item, from `least` on, that the last element
    /// lacks.
    fn ends_share_item(
        &self,
        table: &Table,
        mut ends: impl Iterator<Item = End> + Clone,
        least: u32,
    ) -> bool {
        let (element, first) = (self.last_element(), ends.next().expect("an end"));
        let is_new =
            |item: u32| item >= least && element.binary_search_by(|own| item.cmp(own)).is_err();
        let mut others = table.rows.basket(first.at).iter().filter(|&&item| is_new(item));
        others.any(|&item| ends.clone().all(|end| table.holds(end.at, &[item])))
    }

    /// Whether some insertion fits, in each of the groups of windows, into one of them.
    ///
    /// With `keep_ends`, it must keep the latest start under a span, and the last element as it is.
    fn any_fits<W: Iterator<Item = Range<u32>>>(
        &mut self,
        table: &Table,
        groups: usize,
        windows: impl Fn(usize) -> W,
        keep_ends: bool,
        control: &Control,
    ) -> Flow<bool> {
        let slots = 0..2 * self.window.length() - usize::from(keep_ends);
        let slots = slots.step_by(if table.single { 2 } else { 1 });
        let keep_start = keep_ends && table.limits.max_span.is_some();
        // All the cells of the first group are listed, so it should be a short one.
        let length = |&group: &usize| windows(group).map(|window| window.len()).sum::<usize>();
        let shortest = (0..groups.min(16)).min_by_key(length).expect("a row");
        self.fitting.clear();
        Cpu::best().run(
            #[inline(always)]
            || {
                for (done, window) in windows(shortest).enumerate() {
                    control.check()?;
                    self.window.enter(table, window, keep_start);
                    for slot in slots.clone() {
                        self.list(table, slot);
                    }
                    if done.is_power_of_two() {
                        self.fitting.sort_unstable();
                        self.fitting.dedup();
                    }
                }
                for group in 0..groups {
                    if self.fitting.is_empty() {
                        break;
                    }
                    if group != shortest {
                        control.check()?;
                        self.keep_fitting(table, windows(group), keep_start);
                    }
                }
                Ok(!self.fitting.is_empty())
            },
        )
    }

    /// Adds the insertions that the current window allows in a slot.
    #[inline(always)]
    fn list(&mut self, table: &Table, slot: usize) {
        let Self { window, fitting, listed, stamp } = self;
        let (element, stretches) = window.slot(slot);
        *stamp += 1;
        element.iter().for_each(|&item| listed[item as usize] = *stamp);
        let mut take = |cells: &[u32]| {
            for &item in cells {
                if std::mem::replace(&mut listed[item as usize], *stamp) != *stamp {
                    fitting.push(Insertion { slot: slot as u32, item });
                }
            }
        };
        for mut stretch in stretches.iter().filter(|stretch| !stretch.is_empty()).cloned() {
            if element.is_empty() {
                take(table.rows.cells_of(stretch));
                continue;
            }
            while let Some(at) = table.first_with(element, stretch.clone()) {
                take(table.rows.basket(at));
                stretch.start = at + 1;
            }
        }
    }

    /// Keeps the insertions that fit one of the windows.
    #[inline(always)]
    fn keep_fitting(
        &mut self,
        table: &Table,
        windows: impl Iterator<Item = Range<u32>>,
        keep_start: bool,
    ) {
        let (fitting, mut kept) = (&mut self.fitting[..], 0);
        for window in windows {
            self.window.enter(table, window, keep_start);
            let untried = kept..fitting.len();
            for at in untried {
                let Insertion { slot, item } = fitting[at];
                let (element, stretches) = self.window.slot(slot as usize);
                let mut fits = false;
                for stretch in stretches {
                    fits |= table.has(item, element, stretch.clone());
                }
                fitting.swap(kept, at);
                kept += usize::from(fits);
            }
            if kept == fitting.len() {
                break;
            }
        }
        self.fitting.truncate(kept);
    }
}
