//! Builds the first table as a forest.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use rayon::prelude::*;

use super::heads::{Grouped, keys};
use super::{Forest, Nodes, Tree};
use crate::runtime::buffer::Buffer;
use crate::search::forms::Shape;
use crate::search::forms::pairs::Pairs;
use crate::search::forms::root::Root;
use crate::tidlist::Column;
use crate::{Control, Flow};

/// A tree is for about this many baskets, unless that would make more than [`MOST_TREES`]. Its
/// size affects later plans, and so must not depend on the number of threads.
const BASKETS_PER_TREE: usize = 1 << 16;
const MOST_TREES: usize = 32;
const NODE_BYTES: usize = 20;

/// Some baskets with the same common columns.
struct Head<'a> {
    columns: &'a [u32],
    baskets: u32,
    /// As in [`Grouped::rare`].
    rare: &'a [u16],
}

impl Forest {
    /// The baskets of `root`, with the columns from `cut` on as the rare ones. No count below
    /// `floor` will matter, and if `pairs_only`, none of more than two items.
    pub fn new(
        root: &Root,
        (columns, shape): (&[Column], Shape),
        cut: u32,
        (floor, pairs_only): (u32, bool),
        control: &Control,
    ) -> Flow<Self> {
        let (keys, rare) = (keys(root, columns, cut), &columns[cut as usize..]);
        let rare_cells: usize = rare.iter().map(|column| column.count as usize).sum();
        control.afford(4 * rare_cells as u64 + 8 * u64::from(root.count()))?;
        let shares = root.shares();
        let parts = shares.par_iter().map(|share| {
            let share = (share.clone(), rare_cells / shares.len() * 9 / 8);
            let pairs = (rare.len() <= Pairs::MOST_COLUMNS).then(|| Pairs::new(rare.len()));
            Grouped::new(root, share, &keys, pairs, control)
        });
        let mut parts: Vec<_> = parts.collect::<Flow<_>>()?;
        let pairs = parts.iter_mut().filter_map(|part| part.pairs.take()).reduce(Pairs::merged);
        let is_lone = |pairs: &Pairs, a| pairs_only || pairs.with(a).all(|count| count < floor);
        let lone = (0..rare.len()).into_par_iter().with_min_len(64);
        let lone = lone.map(|at| pairs.as_ref().is_some_and(|pairs| is_lone(pairs, at)));
        let lone: Vec<_> = lone.collect();

        let examples = || parts.iter().flat_map(|part| &part.groups).map(|group| group.example);
        let head_cells: usize = examples().map(|basket| root.row(basket as usize).len()).sum();
        control.afford((NODE_BYTES * (head_cells + rare_cells)) as u64)?;
        let map = root.map(&columns[..cut as usize], cut, |at| at);
        let mut cells: Vec<_> = parts.iter().map(|_| Vec::new()).collect();
        let heads = parts.par_iter().zip(&mut cells);
        let heads = heads.map(|(part, cells)| heads_of(root, part, (&map, cut), cells, control));
        let mut heads: Vec<_> = heads.collect::<Flow<Vec<_>>>()?.into_iter().flatten().collect();
        heads.par_sort_unstable_by_key(|head| head.columns);

        let trees = in_parts(&heads, root.count() as usize).into_par_iter().map(|heads| {
            let mut tree = Tree { nodes: nodes_of(heads, cut, &lone, control)?, ..Tree::default() };
            tree.index(shape);
            Ok(tree)
        });
        Ok(Self {
            trees: trees.collect::<Flow<_>>()?,
            rare_pairs: pairs.filter(|_| pairs_only).map(|pairs| (cut as usize, pairs)),
        })
    }
}

/// The head of each group, with its columns kept in `cells`. Other items map to `cut`.
fn heads_of<'a>(
    root: &Root,
    part: &'a Grouped,
    (map, cut): (&[u32], u32),
    cells: &'a mut Vec<u32>,
    control: &Control,
) -> Flow<Vec<Head<'a>>> {
    let mut lengths = Vec::with_capacity(part.groups.len());
    for group in &part.groups {
        control.check()?;
        let (start, items) = (cells.len(), root.row(group.example as usize));
        cells.extend(items.iter().map(|&item| map[item as usize]).filter(|&at| at < cut));
        cells[start..].sort_unstable();
        lengths.push(cells.len() - start);
    }
    let mut cells = &cells[..];
    let heads = part.groups.iter().zip(lengths).map(|(group, length)| Head {
        columns: cells.split_off(..length).expect("cells"),
        baskets: group.baskets,
        rare: &part.rare[group.rare.clone()],
    });
    Ok(heads.collect())
}

/// Cuts the heads of `total` baskets into a part for each tree. Equal heads stay together.
fn in_parts<'a, 'b>(mut heads: &'a [Head<'b>], total: usize) -> Vec<&'a [Head<'b>]> {
    let (enough, mut parts) = (BASKETS_PER_TREE.max(total / MOST_TREES), Vec::new());
    while !heads.is_empty() {
        let (mut len, mut baskets) = (0, 0);
        while len < heads.len()
            && (baskets < enough || heads[len].columns == heads[len - 1].columns)
        {
            baskets += heads[len].baskets as usize;
            len += 1;
        }
        parts.extend(heads.split_off(..len));
    }
    parts
}

/// The tree of these heads, which are in order, and of their baskets' rare columns.
fn nodes_of(heads: &[Head], cut: u32, lone: &[bool], control: &Control) -> Flow<Nodes> {
    let mut paths = Paths::default();
    paths.nodes.reset();
    let mut rare = RareColumns { counts: vec![0; lone.len()], ..RareColumns::default() };
    rare.counts.push(1);
    for equal in heads.chunk_by(|a, b| a.columns == b.columns) {
        control.check()?;
        let depth = equal[0].columns.len();
        paths.go_to(0, equal[0].columns.iter().copied());
        rare.joined.clear();
        rare.rows.clear();
        equal.iter().for_each(|head| rare.add(head.rare, lone));
        let end = paths.last();
        for &at in rare.counted.iter() {
            let count = std::mem::take(&mut rare.counts[usize::from(at)]);
            if lone[usize::from(at)] {
                paths.nodes.push(cut + u32::from(at), end, count);
            }
        }
        rare.counted.clear();
        let going_on: u32 = rare.rows.iter().map(|&(_, times)| times).sum();
        paths.baskets += equal.iter().map(|head| head.baskets).sum::<u32>() - going_on;
        rare.rows.par_sort_unstable_by_key(|(cells, _)| &rare.joined[cells.clone()]);
        for (cells, times) in &rare.rows {
            paths.go_to(depth, rare.joined[cells.clone()].iter().map(|&at| cut + u32::from(at)));
            paths.baskets += times;
        }
    }
    paths.go_to(0, [].into_iter());
    Ok(paths.nodes)
}

/// The rare columns of the baskets of one head.
#[derive(Default)]
struct RareColumns {
    /// The count of each column, and the columns that have one. A last count, which is never 0,
    /// takes the lengths of the rows.
    counts: Vec<u32>,
    counted: Buffer<u16>,
    /// The columns that are not lone, of each basket that has any, in ascending order,
    /// and where they are, with the number of baskets.
    joined: Buffer<u16>,
    rows: Vec<(Range<usize>, u32)>,
}

impl RareColumns {
    fn add(&mut self, mut cells: &[u16], lone: &[bool]) {
        if !self.count(cells, lone) {
            return;
        }
        while let [len, rest @ ..] = cells {
            let (row, start);
            ((row, cells), start) = (rest.split_at(usize::from(*len)), self.joined.len());
            let (room, mut kept) = (self.joined.room(row.len()), 0);
            for &at in row {
                room[kept] = at;
                kept += usize::from(!lone[usize::from(at)]);
            }
            self.joined.commit(kept);
            self.joined[start..].sort_unstable();
            match self.rows.last_mut() {
                _ if kept == 0 => {}
                Some((last, times))
                    if self.joined[last.clone()].iter().eq(&self.joined[start..]) =>
                {
                    *times += 1;
                    self.joined.truncate(start);
                }
                _ => self.rows.push((start..start + kept, 1)),
            }
        }
    }

    /// Counts the columns with no branch per row, and tells whether some are not lone.
    fn count(&mut self, cells: &[u16], lone: &[bool]) -> bool {
        let (counts, mut next_row) = (&mut self.counts[..], 0);
        let (counted, mut new) = (self.counted.room(lone.len() + 2), 0);
        for (at, &cell) in cells.iter().enumerate() {
            let column = select(at == next_row, lone.len(), usize::from(cell));
            next_row = select(at == next_row, at + 1 + usize::from(cell), next_row);
            counted[new] = cell;
            new += usize::from(counts[column] == 0);
            counts[column] += 1;
        }
        self.counted.commit(new);
        counts[lone.len()] = 1;
        self.counted.iter().any(|&at| !lone[usize::from(at)])
    }
}

/// Makes a tree of paths that come in order.
#[derive(Default)]
struct Paths {
    nodes: Nodes,
    /// The nodes of the current path. Until it is left, a node's weight is `baskets` at its start.
    open: Vec<u32>,
    /// The number of baskets so far. Adding to it adds to the weights of the current path.
    baskets: u32,
}

impl Paths {
    fn last(&self) -> u32 {
        self.open.last().map_or(0, |&node| node)
    }

    /// Replaces the current path from `depth` on by `columns`, sharing what nodes it can.
    #[inline]
    fn go_to(&mut self, mut depth: usize, columns: impl Iterator<Item = u32>) {
        let mut columns = columns.peekable();
        while let Some(&node) = self.open.get(depth)
            && columns.next_if_eq(&self.nodes.columns[node as usize]).is_some()
        {
            depth += 1;
        }
        for node in self.open.drain(depth..) {
            let weight = &mut self.nodes.weights[node as usize];
            *weight = self.baskets - *weight;
        }
        for column in columns {
            let node = self.nodes.push(column, self.last(), self.baskets);
            self.open.push(node);
        }
    }
}
