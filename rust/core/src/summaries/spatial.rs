//! SC-Close: the itemsets that are closed among those that a cluster admits.
//!
//! A *centre* admits an itemset that holds it, lies in its cluster, and has one of its nearest
//! items if there are any. Each centre gets a closed search of its own baskets and cluster. The
//! items of the clusters that share the centre ride along as passed items, which tells at each node
//! whether another centre admits the same itemset or a larger one of equal count. So nothing is
//! found twice, and no results are compared afterwards.

use itertools::Itertools;

use super::each_item::{each_item, joined, settled};
use crate::runtime::Budget;
use crate::search::forms::root::Root;
use crate::search::walk::{Descent, Miner, Node, Passed, Walker, walk};
use crate::sink::{Path, Sink, TrieSink};
use crate::{Baskets, Control, Flow, Sizes, Trie};

const OUTSIDE: u8 = 0;
const NEAREST: u8 = 2;

/// A cluster around each of some items. Within this module, items are positions among those.
pub struct Clusters<'a> {
    codes: &'a [u32],
    grid: &'a [u8],
    has_nearest: Vec<bool>,
}

impl<'a> Clusters<'a> {
    /// The `grid` has a row per centre and a column per item: 0 outside the cluster, 2 for the
    /// centre's nearest items, and 1 for its other members and itself.
    ///
    /// # Panics
    /// If the grid is not a square of the number of `codes`.
    pub fn new(codes: &'a [u32], grid: &'a [u8]) -> Self {
        assert_eq!(grid.len(), codes.len() * codes.len());
        let has_nearest = grid.chunks(codes.len().max(1)).map(|row| row.contains(&NEAREST));
        Self { codes, grid, has_nearest: has_nearest.collect() }
    }

    #[inline]
    fn row(&self, centre: usize) -> &[u8] {
        &self.grid[centre * self.codes.len()..][..self.codes.len()]
    }

    /// Whether these items, which lie in the cluster, are near enough for the centre to admit them.
    #[inline]
    fn anchored(&self, centre: usize, mut items: impl Iterator<Item = usize>) -> bool {
        let row = self.row(centre);
        !self.has_nearest[centre] || items.any(|item| row[item] == NEAREST)
    }

    /// The items of all clusters that hold `centre`.
    fn surroundings(&self, centre: usize) -> Vec<usize> {
        let mut union = vec![OUTSIDE; self.codes.len()];
        for row in self.grid.chunks(union.len()).filter(|row| row[centre] != OUTSIDE) {
            union.iter_mut().zip(row).for_each(|(union, cell)| *union |= cell);
        }
        union.iter().positions(|&cell| cell != OUTSIDE).collect()
    }
}

/// The admitted itemsets of two or more items that occur and have no admitted superset of equal
/// count, unless there are more than `limit`.
pub fn spatial_itemsets(
    baskets: &Baskets,
    clusters: &Clusters,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Trie> {
    let budget = Budget::new(limit, control);
    let has_company = |row: &[u8]| row.iter().filter(|&&cell| cell != OUTSIDE).nth(1).is_some();
    let centres = (0..clusters.codes.len()).filter(|&it| has_company(clusters.row(it)));
    let (centres, codes): (Vec<_>, Vec<_>) = centres.map(|it| (it, clusters.codes[it])).unzip();
    let sinks = each_item(baskets, &codes, control, |at, around| {
        let centre = centres[at];
        let nearby = clusters.surroundings(centre);
        let (cut, kept) = around.cut(&nearby.iter().map(|&it| clusters.codes[it]).collect_vec())?;
        let mut miner = Centred {
            clusters,
            centre,
            items: &kept.iter().map(|&it| nearby[it as usize]).collect_vec(),
            ceded: &Budget::new(limit, control),
            path: Path::default(),
            inside: Vec::new(),
            outside: Vec::new(),
            sink: TrieSink::new(Sizes::ANY, &budget),
        };
        walk(&Root::new(&cut, &[], &[], 1), &mut miner, control)?;
        Ok(settled(miner.sink))
    })?;
    joined(sinks, &budget)
}

/// The search around one centre.
struct Centred<'a, S> {
    clusters: &'a Clusters<'a>,
    centre: usize,
    /// The item of each code in the baskets searched.
    items: &'a [usize],
    /// Counts the itemsets left to other centres. No two have the same baskets, so each stands for
    /// a result of its own, and the limit on results bounds the work as well.
    ceded: &'a Budget<'a>,
    path: Path,
    /// The items common to the node's baskets: those in the cluster, and the others.
    inside: Vec<usize>,
    outside: Vec<usize>,
    sink: S,
}

impl<S: Sink> Centred<'_, S> {
    #[inline]
    fn is_member(&self, code: u32) -> bool {
        self.clusters.row(self.centre)[self.items[code as usize]] != OUTSIDE
    }

    #[inline]
    fn add(&mut self, code: u32) {
        let item = self.items[code as usize];
        if self.is_member(code) {
            self.inside.push(item);
            self.path.push(self.clusters.codes[item]);
        } else {
            self.outside.push(item);
        }
    }

    /// Whether `rival` admits a larger itemset of the node's count, or the same one and comes first.
    #[inline]
    fn beaten_by(&self, rival: usize) -> bool {
        let row = self.clusters.row(rival);
        (rival < self.centre || self.outside.iter().any(|&it| row[it] != OUTSIDE))
            && self.inside.iter().all(|&it| row[it] != OUTSIDE)
            && self.clusters.anchored(rival, self.inside.iter().chain(&self.outside).copied())
    }

    fn expand(&mut self, walker: &mut Walker, node: Node) -> Flow {
        walker.enter(node, 1);
        walker.count_passed(node, 1);
        if walker.passed.iter().any(|it| it.count == node.count && self.is_member(it.item)) {
            return Ok(());
        }
        walker.passed.iter().filter(|it| it.count == node.count).for_each(|it| self.add(it.item));
        walker.passed.retain(|it| it.count < node.count);
        walker.count_tail(node, 1);
        walker.take_perfect(node, |code| self.add(code));
        if node.item.is_none() {
            let others = walker.tail.iter().filter(|it| !self.is_member(it.item));
            others.for_each(|&it| walker.passed.push(it));
            walker.tail.retain(|it| self.is_member(it.item));
        }

        let (clusters, centre) = (self.clusters, self.centre);
        let tail = || walker.tail.iter().map(|it| self.items[it.item as usize]);
        let anchored = clusters.anchored(centre, self.inside.iter().copied());
        if !anchored && !clusters.anchored(centre, tail()) {
            return Ok(());
        }
        let mut beaten = false;
        for &rival in self.inside.iter().chain(&self.outside).filter(|&&it| self.beaten_by(it)) {
            // A rival whose cluster holds the whole tail beats every descendant too.
            if tail().all(|it| clusters.row(rival)[it] != OUTSIDE) {
                return Ok(());
            }
            beaten = true;
        }
        match (anchored && self.inside.len() > 1, beaten) {
            (true, false) => self.sink.take(&mut self.path, node.count)?,
            (true, true) => self.ceded.spend(1, 0)?,
            (false, _) => {}
        }
        if walker.tail.is_empty() {
            return Ok(());
        }
        walker.descend(self, node, Descent::sorted(1, usize::MAX))
    }
}

impl<S: Sink> Miner for Centred<'_, S> {
    fn passed(&self) -> Passed {
        Passed::Closure
    }

    fn visit(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let (mark, inside, outside) =
            (self.path.enter(None), self.inside.len(), self.outside.len());
        node.item.into_iter().for_each(|code| self.add(code));
        self.expand(walker, node)?;
        self.path.leave(mark);
        self.inside.truncate(inside);
        self.outside.truncate(outside);
        Ok(())
    }

    fn fork(&self) -> Self {
        let (inside, outside) = (self.inside.clone(), self.outside.clone());
        Self { path: self.path.clone(), inside, outside, sink: self.sink.fork(), ..*self }
    }

    fn join(&mut self, later: Self) {
        self.sink.join(later.sink);
    }
}
