//! Closed and maximal itemsets of few baskets with many items.
//!
//! A closed itemset is what some baskets have in common, and those baskets are what its items have
//! in common. So the closed sets of the transposed table, which has a row per item and a column per
//! basket, stand for the same results, with count and size swapped. The usual walk finds them, and
//! each node then has a few baskets to try rather than thousands of items.

mod common_items;
mod probe;

use common_items::CommonItems;
use itertools::Itertools;
use probe::{BitMatrix, Limits};

use super::forms::root::Root;
use super::frequent::Frequent;
use super::settings::{Costs, Forced};
use super::walk::walk;
use super::{Kind, Query};
use crate::sink::{Path, Sink, Sizes};
use crate::tidlist::Column;
use crate::{Baskets, Control, Flow};

/// With more baskets, or fewer frequent items in the average one, it is not worth an estimate.
const MOST_BASKETS: usize = 512;
const LEAST_LENGTH: usize = 16;

pub struct Transposed {
    /// The items that may be in a result, in ascending order.
    items: Vec<u32>,
    /// For each of those, the baskets that hold it.
    holders: BitMatrix,
    /// For each basket, its items, by their positions in `items`.
    contents: BitMatrix,
}

impl Transposed {
    /// The transposed table, if searching it is expected to be faster than walking from `root`.
    pub fn if_faster(
        baskets: &Baskets,
        root: &Root,
        query: &Query,
        top: Option<usize>,
        control: &Control,
    ) -> Flow<Option<Self>> {
        let possible = query.kind != Kind::All && query.correlation.is_none();
        let (rows, columns) = (root.count() as usize, &root.columns);
        if !possible || baskets.owned().is_some() || rows < query.min_count as usize {
            return Ok(None);
        }
        let cells: usize = columns.iter().map(|column| column.count as usize).sum();
        let promising = rows <= MOST_BASKETS
            && columns.len() >= 2 * rows
            && cells >= rows * LEAST_LENGTH.max(rows / 2);
        if !root.settings.forced.map_or(promising, |forced| forced == Forced::Transposed) {
            return Ok(None);
        }
        control.afford((16 * cells + rows * columns.len() / 4) as u64)?;
        let items = columns.iter().map(|column| column.item).chain(query.containing.clone());
        let table = Self::new(root, items.sorted_unstable().dedup().collect(), baskets);
        let faster = root.settings.forced.is_some()
            || table.is_faster(columns, query, top, &root.settings.costs);
        Ok(faster.then_some(table))
    }

    fn new(root: &Root, items: Vec<u32>, baskets: &Baskets) -> Self {
        let rows = root.count() as usize;
        let mut positions = vec![None; baskets.counts().len()];
        (items.iter().zip(0u32..)).for_each(|(&item, at)| positions[item as usize] = Some(at));
        let mut holders = BitMatrix::new(items.len(), rows);
        let mut contents = BitMatrix::new(rows, items.len());
        for row in 0..rows {
            for at in root.row(row).iter().filter_map(|&item| positions[item as usize]) {
                holders.set(at as usize, row);
                contents.set(row, at as usize);
            }
        }
        Self { items, holders, contents }
    }

    fn is_faster(
        &self,
        columns: &[Column],
        query: &Query,
        top: Option<usize>,
        costs: &Costs,
    ) -> bool {
        // Among the best few, the usual walk soon raises its threshold to about that of the items.
        let rises = query.kind == Kind::Closed && query.sizes.min == 1;
        let last_of_top = top.filter(|_| rises).and_then(|top| columns.get(top));
        let floor = last_of_top.map_or(query.min_count, |column| column.count);
        let by_items = Limits { floor, sizes: query.sizes };
        let by_baskets = Limits { floor: fewest_items(query), sizes: basket_counts(query) };
        probe::is_cheaper((&self.contents, by_baskets), (&self.holders, by_items), costs)
    }

    /// Runs the query into the sink.
    pub fn search<S: Sink>(&self, query: &Query, sink: S, control: &Control) -> Flow<S> {
        let (mut offsets, mut codes) = (vec![0], Vec::new());
        for item in 0..self.items.len() {
            codes.extend(self.holders.ones(item).map(|basket| basket as u32));
            offsets.push(codes.len());
        }
        let (table, kept) = Baskets::new(offsets, codes, self.contents.len(), control)?;
        let mut miner = Frequent {
            path: Path::default(),
            sink: CommonItems::new(self, &kept.codes, query, sink),
            kind: Kind::Closed,
            min_count: fewest_items(query),
            sizes: basket_counts(query),
        };
        walk(&Root::new(&table, &[], &[], miner.min_count), &mut miner, control)?;
        Ok(miner.sink.into_inner())
    }
}

fn fewest_items(query: &Query) -> u32 {
    query.sizes.min.try_into().unwrap_or(u32::MAX)
}

/// The sizes of the sets of baskets to walk. Adding a basket to a set that is large enough only
/// takes items away, which leaves nothing maximal.
fn basket_counts(query: &Query) -> Sizes {
    let min = query.min_count as usize;
    Sizes { min, max: if query.kind == Kind::Maximal { min } else { usize::MAX } }
}
