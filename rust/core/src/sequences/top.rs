//! Keeps the most frequent patterns, and raises the search's threshold as they come in.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::found::PatternSink;
use super::path::{Path, Step};
use crate::Flow;
use crate::runtime::Budget;
use crate::sink::Best;

/// Ends an element in a [`Rank`], where each code is raised by one.
const END: u32 = 0;

/// A pattern's place. Smaller is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    count: Reverse<u32>,
    size: usize,
    /// These compare as lists of sorted lists do.
    spelling: Vec<u32>,
}

pub struct Top<'a> {
    best: Best<'a, Rank>,
    /// The code of each rank.
    codes: Vec<u32>,
    /// The count of the pattern to beat in the upper half, and its size in the lower.
    to_beat: AtomicU64,
}

impl<'a> Top<'a> {
    pub fn new(top: usize, codes: Vec<u32>, budget: &'a Budget) -> Self {
        Self { best: Best::new(top, budget), codes, to_beat: AtomicU64::new(0) }
    }

    fn to_beat(&self) -> (u32, usize) {
        let both = self.to_beat.load(Relaxed);
        ((both >> 32) as u32, both as u32 as usize)
    }

    /// The count below which no pattern of `size` items or more is wanted any more.
    pub fn floor(&self, size: usize) -> u32 {
        let (count, worst_size) = self.to_beat();
        count + u32::from(size > worst_size)
    }

    /// Whether a pattern with this count and size, which starts with so many `elements` of the
    /// path, could be among the best.
    pub fn wants(&self, count: u32, size: usize, path: &Path, elements: usize) -> bool {
        if (count, size) != self.to_beat() {
            return count >= self.floor(size);
        }
        let best = self.rank(count, size, path.elements().take(elements));
        self.best.worst(|worst| best < *worst).unwrap_or(true)
    }

    pub fn offer(&self, path: &Path, count: u32) -> Flow {
        if count < self.floor(path.size()) {
            return Ok(());
        }
        let raise = |worst: &Rank| {
            self.to_beat.store(u64::from(worst.count.0) << 32 | worst.size as u64, Relaxed);
        };
        self.best
            .offer(self.rank(count, path.size(), path.elements()), path.size(), raise)
            .map(drop)
    }

    fn rank<'p>(
        &self,
        count: u32,
        size: usize,
        elements: impl Iterator<Item = &'p [Step]>,
    ) -> Rank {
        let mut spelling = Vec::new();
        for element in elements {
            let start = spelling.len();
            spelling.extend(element.iter().map(|step| self.codes[step.rank as usize] + 1));
            spelling[start..].sort_unstable();
            spelling.push(END);
        }
        Rank { count: Reverse(count), size, spelling }
    }

    /// Hands the patterns to the sink, best first. `items` is the number of codes.
    pub fn finish(&self, sink: &mut PatternSink, items: usize) -> Flow {
        let unchanged = Vec::from_iter(0..items as u32);
        for Rank { count, spelling, .. } in self.best.finish() {
            let mut path = Path::new(1, std::iter::empty());
            for element in spelling.split(|&code| code == END) {
                let steps = element.iter().enumerate();
                steps.for_each(|(at, code)| path.push(Step { rank: code - 1, opens: at == 0 }));
            }
            sink.cut(0);
            sink.take(&path, &unchanged, count.0)?;
        }
        Ok(())
    }
}
