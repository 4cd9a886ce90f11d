//! The pattern at a node of the search.

use foldhash::{HashMap, HashMapExt};

/// An item of a pattern, by rank.
#[derive(Clone, Copy)]
pub struct Step {
    pub rank: u32,
    /// Whether it opens an element, and does not join the last.
    pub opens: bool,
}

/// A pattern that grows and shrinks at its end.
#[derive(Clone)]
pub struct Path {
    steps: Vec<Step>,
    length: usize,
    min_length: usize,
    /// The rank of each required item, and how often the pattern has it.
    required: Vec<(u32, u32)>,
    /// The size of the shortest prefix that is long enough and has the required items.
    complete_at: Option<usize>,
}

impl Path {
    pub fn new(min_length: usize, required: impl Iterator<Item = u32>) -> Self {
        let required = required.map(|rank| (rank, 0)).collect();
        Self { steps: Vec::new(), length: 0, min_length, required, complete_at: None }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn elements(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.chunk_by(|_, next| !next.opens)
    }

    /// Whether the pattern is long enough and has the required items.
    pub fn is_complete(&self) -> bool {
        self.complete_at.is_some()
    }

    pub fn missing_elements(&self) -> usize {
        self.min_length.saturating_sub(self.length)
    }

    pub fn missing_items(&self) -> impl Iterator<Item = u32> {
        self.required.iter().filter(|(_, times)| *times == 0).map(|&(rank, _)| rank)
    }

    /// The fewest further steps that could complete the pattern.
    pub fn missing_steps(&self) -> usize {
        self.missing_elements().max(self.missing_items().count())
    }

    #[inline]
    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
        self.length += usize::from(step.opens);
        self.required.iter_mut().for_each(|(rank, times)| *times += u32::from(*rank == step.rank));
        if self.complete_at.is_none() && self.missing_steps() == 0 {
            self.complete_at = Some(self.size());
        }
    }

    #[inline]
    pub fn pop(&mut self) {
        self.complete_at = self.complete_at.filter(|&size| size < self.steps.len());
        let step = self.steps.pop().expect("a step");
        self.length -= usize::from(step.opens);
        self.required.iter_mut().for_each(|(rank, times)| *times -= u32::from(*rank == step.rank));
    }

    /// There are at least this many complete patterns that every match of this one holds. They lack
    /// items of its elements or, if it `may_skip`, whole elements.
    pub fn least_parts(&self, may_skip: bool) -> u64 {
        let Some(free) = self.complete_at.map(|size| &self.steps[size..]) else {
            return 0;
        };
        let joined = free.iter().filter(|step| !step.opens).count();
        // Each item doubles the subsequences, less those that ended with it already.
        let (mut subsequences, mut ending_with) = (1u64, HashMap::new());
        for step in free.iter().filter(|step| step.opens && may_skip) {
            let repeated = ending_with.insert(step.rank, subsequences).unwrap_or(0);
            subsequences = (2 * subsequences - repeated).min(1 << 56);
        }
        subsequences.max(1 << joined.min(56))
    }
}
