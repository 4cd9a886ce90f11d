//! Estimates the cost of a closed search by visiting a few random nodes of each level.
//!
//! Each node visited stands for all those that it was drawn from (Knuth, 1975). The seed is fixed,
//! so the same data always gets the same plan.

use std::cmp::Reverse;

use crate::Cpu;
use crate::search::settings::Costs;
use crate::sink::Sizes;
use crate::tidlist::kernels::ones;

/// The nodes visited per level: usually, and at most.
const DRAWN: usize = 24;
const MOST_DRAWN: usize = 200;

/// Sets of the same range of numbers, as rows of bits.
pub struct BitMatrix {
    words: Vec<u64>,
    width: usize,
}

impl BitMatrix {
    pub fn new(sets: usize, range: usize) -> Self {
        let width = range.div_ceil(64).max(1);
        Self { words: vec![0; sets * width], width }
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    pub fn set(&mut self, row: usize, bit: usize) {
        self.words[row * self.width + bit / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    pub fn ones(&self, row: usize) -> impl Iterator<Item = usize> {
        let words = self.row(row).iter().enumerate();
        words.flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
    }

    /// Those of the `rows` that have `floor` or more bits of `among`, and how many each has.
    fn frequent(&self, rows: &[(u32, u32)], among: &[u64], floor: u32) -> Vec<(u32, u32)> {
        let mut found = Vec::new();
        Cpu::best().run(
            #[inline(always)]
            || {
                for &(row, _) in rows {
                    let mut count = 0;
                    for (own, among) in self.row(row as usize).iter().zip(among) {
                        count += (own & among).count_ones();
                    }
                    if count >= floor {
                        found.push((row, count));
                    }
                }
            },
        );
        found
    }
}

/// The least count and the sizes that a search wants.
#[derive(Clone, Copy)]
pub struct Limits {
    pub floor: u32,
    pub sizes: Sizes,
}

/// A node that has children.
struct Parent {
    baskets: Vec<u64>,
    count: u32,
    size: usize,
    /// The tail and then the passed items, with their counts.
    columns: Vec<(u32, u32)>,
    tail: usize,
}

/// A search for the closed sets of the rows of a matrix, taken as items, down to some level.
struct Probe<'a> {
    matrix: &'a BitMatrix,
    limits: Limits,
    level: Vec<Parent>,
    /// How many nodes each of that level stands for.
    weight: f64,
    cost: f64,
    random: fastrand::Rng,
}

/// Whether the first search is expected to cost less than the second. Only the one that is cheaper so far
/// goes on, so a hopeless one is not followed far.
pub fn is_cheaper(
    first: (&BitMatrix, Limits),
    second: (&BitMatrix, Limits),
    costs: &Costs,
) -> bool {
    let mut probes = [first, second].map(|(matrix, limits)| Probe::new(matrix, limits));
    loop {
        let ahead = usize::from(probes[1].cost <= probes[0].cost);
        if probes[ahead].level.is_empty() {
            return ahead == 0;
        }
        probes[ahead].go_deeper(costs);
    }
}

impl<'a> Probe<'a> {
    fn new(matrix: &'a BitMatrix, limits: Limits) -> Self {
        let baskets = vec![u64::MAX; matrix.width];
        let all: Vec<_> = (0..matrix.len() as u32).map(|row| (row, 0)).collect();
        let mut columns = matrix.frequent(&all, &baskets, limits.floor);
        columns.sort_by_key(|&(_, count)| Reverse(count));
        let (count, tail) = (64 * matrix.width as u32, columns.len());
        let level =
            Vec::from_iter((tail > 0).then_some(Parent { baskets, count, size: 0, columns, tail }));
        Self { matrix, limits, level, weight: 1.0, cost: 0.0, random: fastrand::Rng::with_seed(0) }
    }

    fn go_deeper(&mut self, costs: &Costs) {
        let parents = std::mem::take(&mut self.level);
        let children: usize = parents.iter().map(|parent| parent.tail).sum();
        let (mut drawn, mut cost) = (0, 0.0);
        // Where few nodes have children, it takes more draws to find some.
        while drawn < children.min(MOST_DRAWN) && (drawn < DRAWN || self.level.len() < DRAWN / 4) {
            let mut at =
                if children <= DRAWN { drawn } else { self.random.u64(..children as u64) as usize };
            let mut parents = parents
                .iter()
                .skip_while(|parent| at.checked_sub(parent.tail).map(|rest| at = rest).is_some());
            let parent = parents.next().expect("a parent");
            if parent.size + 1 + at >= self.limits.sizes.min {
                cost += costs.closed_node(parent.columns.len(), parent.count);
                self.visit(parent, at);
            }
            drawn += 1;
        }
        self.weight *= children as f64 / drawn as f64;
        self.cost += self.weight * cost;
    }

    fn visit(&mut self, parent: &Parent, at: usize) {
        let (Limits { floor, sizes }, (own, count)) = (self.limits, parent.columns[at]);
        let both = parent.baskets.iter().zip(self.matrix.row(own as usize));
        let baskets: Vec<_> = both.map(|(parent, own)| parent & own).collect();
        let passed = self.matrix.frequent(&parent.columns[at + 1..], &baskets, floor);
        if passed.iter().any(|&(_, common)| common == count) {
            return;
        }
        let mut columns = self.matrix.frequent(&parent.columns[..at], &baskets, floor);
        let frequent = columns.len();
        columns.retain(|&(_, common)| common < count);
        let (tail, size) = (columns.len(), parent.size + 1 + frequent - columns.len());
        if tail > 0 && size < sizes.max && size + tail >= sizes.min {
            columns.sort_by_key(|&(_, count)| Reverse(count));
            columns.extend(passed);
            self.level.push(Parent { baskets, count, size, columns, tail });
        }
    }
}
