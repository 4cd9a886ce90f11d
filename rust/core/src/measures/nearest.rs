//! The distances from each rule to its nearest others.
//!
//! A rule is a set of tokens, an item with its side, listed rarest first. Each token has a list of
//! the rules that hold it, sorted by what follows the token in them, which makes that list a trie.
//! A search goes through the lists of its own tokens, and skips every branch that has too many
//! other tokens, or has passed too many of its own, to beat the neighbours found so far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::Sides;
use super::sides::Rule;
use crate::{Control, Flow};

/// A rule in the list of one of its tokens.
#[derive(Clone, Copy, Default)]
struct Entry {
    rule: u32,
    /// The token's position in the rule.
    position: u32,
    /// How many tokens, from that one on, the entry before has too. 0 if its position differs.
    common: u32,
    /// The next entry whose `common` is no larger.
    skip: u32,
}

struct Library {
    /// The token of each antecedent item, and of each consequent item. Token 0 is any unknown one.
    tokens: [Vec<u32>; 2],
    offsets: Vec<usize>,
    cells: Vec<u32>,
    lists: Vec<Vec<Entry>>,
}

impl Library {
    fn new(rules: Sides, control: &Control) -> Flow<Self> {
        let cells: usize = rules.0.iter().map(|side| side.codes().len()).sum();
        control.afford(((size_of::<Entry>() + 4) * cells) as u64)?;
        let mut ranked = Vec::new();
        let counts = rules.0.map(|side| side.counts());
        for (side, counts) in counts.iter().enumerate() {
            let used = (0u32..).zip(counts).filter(|&(_, &count)| count > 0);
            ranked.extend(used.map(|(code, &count)| (count, side, code)));
        }
        ranked.sort_unstable();
        let mut tokens = counts.map(|counts| vec![0; counts.len()]);
        let mut lists = vec![Vec::new()];
        for (count, side, code) in ranked {
            tokens[side][code as usize] = lists.len() as u32;
            lists.push(Vec::with_capacity(count as usize));
        }
        let mut library = Self { tokens, offsets: vec![0], cells: Vec::new(), lists: Vec::new() };
        let mut own = Vec::new();
        for rule in 0..rules.len() {
            control.check()?;
            library.spell(rules.rule(rule), &mut own);
            for (&token, position) in own.iter().zip(0..).filter(|&(&token, _)| token != 0) {
                let entry = Entry { rule: rule as u32, position, ..Entry::default() };
                lists[token as usize].push(entry);
            }
            library.cells.extend(&own);
            library.offsets.push(library.cells.len());
        }
        lists.par_iter_mut().try_for_each(|list| library.link(list, control))?;
        Ok(Self { lists, ..library })
    }

    fn spell(&self, rule: Rule, out: &mut Vec<u32>) {
        out.clear();
        for (items, tokens) in [rule.antecedent, rule.consequent].into_iter().zip(&self.tokens) {
            out.extend(items.iter().map(|&item| *tokens.get(item as usize).unwrap_or(&0)));
        }
        out.sort_unstable();
    }

    #[inline]
    fn suffix(&self, entry: &Entry) -> &[u32] {
        let rule = entry.rule as usize;
        &self.cells[self.offsets[rule] + entry.position as usize..self.offsets[rule + 1]]
    }

    fn link(&self, list: &mut [Entry], control: &Control) -> Flow {
        control.check()?;
        list.sort_unstable_by_key(|entry| (entry.position, self.suffix(entry)));
        for at in 1..list.len() {
            if list[at].position == list[at - 1].position {
                let pairs = self.suffix(&list[at]).iter().zip(self.suffix(&list[at - 1]));
                list[at].common = pairs.take_while(|(a, b)| a == b).count() as u32;
            }
        }
        for at in (0..list.len()).rev() {
            list[at].skip = past(list, at, list[at].common + 1) as u32;
        }
        Ok(())
    }
}

/// The first entry after `at` that does not share its first `depth` tokens.
#[inline]
fn past(list: &[Entry], at: usize, depth: u32) -> usize {
    let mut next = at + 1;
    while let Some(entry) = list.get(next).filter(|entry| entry.common >= depth) {
        next = entry.skip as usize;
    }
    next
}

/// How the start of another rule compares with the query.
#[derive(Clone, Copy)]
struct Overlap {
    /// The query's tokens that were reached, and how many of those the other rule has.
    reached: usize,
    shared: usize,
    /// The other rule's tokens that the query lacks.
    extra: usize,
}

struct Search<'a> {
    library: &'a Library,
    neighbors: usize,
    query: Vec<u32>,
    /// The overlap after each token of the current entry.
    path: Vec<Overlap>,
    /// The bits of the highest similarities so far, which order as those do.
    best: BinaryHeap<Reverse<u64>>,
    /// The similarity to beat.
    bar: f64,
    /// For each rule, the last query that it was taken for.
    taken: Vec<u32>,
}

impl Search<'_> {
    fn similarity(&self, shared: usize, extra: usize) -> f64 {
        shared as f64 / (self.query.len() + extra) as f64
    }

    #[inline]
    fn can_beat_bar(&self, Overlap { reached, shared, extra }: Overlap) -> bool {
        self.similarity(shared + self.query.len() - reached, extra) > self.bar
    }

    /// Extends the path by the rest of a rule, or stops at the token that rules it out.
    #[inline]
    fn follow(&mut self, suffix: &[u32]) -> Option<Overlap> {
        let mut overlap = self.path[self.path.len() - 1];
        for &token in &suffix[self.path.len()..] {
            if !self.can_beat_bar(overlap) {
                return None;
            }
            overlap.reached +=
                self.query[overlap.reached..].iter().take_while(|&&own| own < token).count();
            let found = usize::from(self.query.get(overlap.reached) == Some(&token));
            overlap.reached += found;
            overlap.shared += found;
            overlap.extra += 1 - found;
            self.path.push(overlap);
        }
        Some(overlap)
    }

    /// Looks at the rules whose first token in common with the query is its token `first`. Those
    /// with an earlier one are met again, and then seem less similar than they were found to be.
    fn scan(&mut self, first: usize, stamp: u32) {
        let (library, mut at) = (self.library, 0);
        let list = &library.lists[self.query[first] as usize];
        while let Some(entry) = list.get(at) {
            self.path.truncate(entry.common as usize);
            if self.path.is_empty() {
                self.path.push(Overlap {
                    reached: first + 1,
                    shared: 1,
                    extra: entry.position as usize,
                });
            }
            if !self.can_beat_bar(self.path[0]) {
                return;
            }
            let Some(Overlap { shared, extra, .. }) = self.follow(library.suffix(entry)) else {
                at = past(list, at, self.path.len() as u32);
                continue;
            };
            let (similarity, taken) = (self.similarity(shared, extra), entry.rule as usize);
            if similarity > self.bar && self.taken[taken] != stamp {
                self.taken[taken] = stamp;
                self.keep(similarity);
            }
            at += 1;
        }
    }

    fn keep(&mut self, similarity: f64) {
        self.best.push(Reverse(similarity.to_bits()));
        if self.best.len() > self.neighbors {
            self.best.pop();
        }
        if let Some(&Reverse(worst)) =
            self.best.peek().filter(|_| self.best.len() == self.neighbors)
        {
            self.bar = f64::from_bits(worst);
        }
    }
}

/// For each of the `rules`, the mean distance to its `neighbors` nearest among `others`, or among
/// the other rows. Both have one coding, which has all items of `rules`. There are at least
/// `neighbors` to choose from, and that is at least 1.
pub fn mean_distances(
    rules: Sides,
    others: Option<Sides>,
    neighbors: usize,
    control: &Control,
) -> Flow<Vec<f64>> {
    let library = &Library::new(others.unwrap_or(rules), control)?;
    let fresh = || Search {
        library,
        neighbors,
        query: Vec::new(),
        path: Vec::new(),
        best: BinaryHeap::new(),
        bar: 0.0,
        taken: vec![u32::MAX; library.offsets.len() - 1],
    };
    rules.map(control, fresh, |search, rule| {
        library.spell(rule, &mut search.query);
        search.bar = 0.0;
        if others.is_none() {
            search.taken[rule.at] = rule.at as u32;
        }
        (0..search.query.len()).for_each(|first| search.scan(first, rule.at as u32));
        // Rules that were not met share nothing, and are at distance 1.
        let mut distance = (neighbors - search.best.len()) as f64;
        while let Some(Reverse(similarity)) = search.best.pop() {
            distance += 1.0 - f64::from_bits(similarity);
        }
        Ok(distance / neighbors as f64)
    })
}
