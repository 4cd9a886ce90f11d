//! The part of a forest that holds the baskets of one column, and the child table made from it.

use super::{Forest, Nodes, Tree};
use crate::runtime::buffer::Buffer;
use crate::search::forms::Shape;
use crate::search::forms::bitmaps::{Bitmaps, Packer};
use crate::search::forms::column_counts::ColumnCounts;
use crate::search::walk::Passed;
use crate::tidlist::kernels::DROPPED;
use crate::tidlist::{Column, Cpu, prefetch};

/// One node's baskets in tree form, and the scratch space to count and project them.
#[derive(Default)]
pub struct Branches {
    /// The node's column.
    at: usize,
    /// The nodes of that column and all above them, weighted by the baskets that reach those.
    above: Nodes,
    /// The same, and the nodes below, without the columns that the child drops.
    kept: Nodes,
    /// For each kept node, the baskets that end there.
    ending: Vec<i64>,
    /// Where each node of `above` is in its tree.
    origins: Vec<u32>,
    /// A number for each of some nodes.
    per_node: Buffer<u32>,
    /// The columns of each path that baskets end at, as bits.
    masks: Buffer<u64>,
    /// The child's number for each column. All [`DROPPED`] between calls.
    map: Vec<u32>,
    sums: Vec<u32>,
}

impl Branches {
    /// Takes the baskets of column `at`, and adds the counts of the other columns that matter.
    pub fn gather(&mut self, forest: &Forest, shape: Shape, at: usize, counts: &mut ColumnCounts) {
        let counts = counts.at_least(shape.columns as usize);
        self.at = at;
        self.above.reset();
        self.origins.clear();
        self.origins.push(0);
        for tree in &forest.trees {
            self.climb(tree);
            for &node in tree.nodes_of(at).iter().filter(|_| shape.whole_rows) {
                let (Nodes { columns, weights, .. }, below) = (&tree.nodes, tree.below(node));
                for (&column, weight) in columns[below.clone()].iter().zip(&weights[below]) {
                    counts[column as usize] += weight;
                }
            }
        }
        let Nodes { columns, parents, weights } = &mut self.above;
        let weights = &mut weights[..];
        for (node, (&column, &parent)) in
            columns.iter().zip(parents.iter()).enumerate().skip(1).rev()
        {
            counts[column as usize] += weights[node];
            weights[parent as usize] += weights[node];
        }
        counts[at] = 0;
        if let Some((first, pairs)) = &forest.rare_pairs
            && at >= *first
        {
            pairs.write(at - first, &mut counts[*first..shape.counted(at)]);
        }
    }

    /// Appends the tree's nodes of the column, each after those above it that are not yet there.
    fn climb(&mut self, tree: &Tree) {
        let (columns, parents) = (&tree.nodes.columns[..], &tree.nodes.parents[..]);
        let (nodes, mut previous) = (tree.nodes_of(self.at), 0);
        let mut last = 0;
        for (at, &node) in nodes.iter().enumerate() {
            let ahead = *nodes.get(at + 8).unwrap_or(&node) as usize;
            [columns, parents, &tree.nodes.weights].iter().for_each(|list| prefetch(list, ahead));
            // In depth-first order, what lies above this node and before the last is above both.
            let (first, mut joint) = (self.origins.len(), node);
            while joint > previous {
                self.origins.push(joint);
                joint = parents[joint as usize];
            }
            while self.origins[last] > joint {
                last = self.above.parents[last] as usize;
            }
            let new = &mut self.origins[first..];
            new.reverse();
            let path = new.iter().map(|&new| columns[new as usize]);
            self.above.push_path(path, last as u32, tree.nodes.weights[node as usize]);
            (previous, last) = (node, self.origins.len() - 1);
        }
    }

    /// How many of `columns`, from the first on, are together in at least `floor` baskets.
    pub fn longest_run(&mut self, columns: &[Column], floor: u32) -> usize {
        let Nodes { columns: own, parents, weights } = &self.above;
        let (runs, mut reached) = (self.per_node.room(own.len()), vec![0; columns.len()]);
        runs[0] = 0;
        for node in 1..own.len() {
            let run = runs[parents[node] as usize] as usize;
            let goes_on = columns.get(run).is_some_and(|next| next.source == own[node]);
            if goes_on {
                reached[run] += weights[node];
            }
            runs[node] = run as u32 + u32::from(goes_on);
        }
        reached.partition_point(|&count| count >= floor)
    }

    /// Drops all columns but the `wanted`. Returns the number of rows that bitmaps would have, or
    /// `None` if lone leaves share baskets, so that the paths are no rows.
    pub fn keep<'a>(
        &mut self,
        (forest, shape): (&Forest, Shape),
        wanted: impl Iterator<Item = &'a Column> + Clone,
        asked: Passed,
    ) -> Option<usize> {
        self.map.resize(self.map.len().max(shape.columns as usize), DROPPED);
        self.sums.resize(self.map.len(), 0);
        wanted.clone().for_each(|column| self.map[column.source as usize] = column.source);
        let reads_below = wanted.clone().any(|column| column.source as usize > self.at);
        let at = self.at;
        let own = forest
            .trees
            .iter()
            .flat_map(|tree| tree.nodes_of(at).iter().map(move |&node| (tree, node)));
        let (mut own, mut baskets) = (own, 0);
        self.kept.reset();
        // For each node above, itself or else the nearest above it that is kept.
        let mut nearest = std::mem::take(&mut self.above.parents);
        for node in 1..nearest.len() {
            let (column, weight) = (self.above.columns[node], self.above.weights[node]);
            let mut parent = nearest[nearest[node] as usize];
            if self.map[column as usize] != DROPPED {
                parent = self.kept.push(column, parent, weight);
            } else if reads_below && column as usize == at {
                let (tree, node) = own.next().expect("a node of the column");
                match asked {
                    Passed::Closure => self.keep_common(tree, node, parent, &mut baskets),
                    _ => self.keep_below(tree, node, parent),
                }
            }
            nearest[node] = parent;
        }
        self.above.parents = nearest;
        for column in wanted {
            self.map[column.source as usize] = DROPPED;
            self.sums[column.source as usize] = 0;
        }

        let Nodes { parents, weights, .. } = &self.kept;
        self.ending.clear();
        self.ending.extend(weights.iter().map(|&weight| i64::from(weight)));
        for (&parent, &weight) in parents.iter().zip(weights.iter()) {
            self.ending[parent as usize] -= i64::from(weight);
        }
        // What ends at the root is in no column, so it does not matter if baskets overlap there.
        self.ending[0] = 0;
        let rows = self.ending.iter().map(|ending| ending.count_ones() as usize).sum();
        self.ending.iter().all(|&ending| ending >= 0).then_some(rows)
    }

    /// Keeps the wanted nodes below `node`, under `parent`.
    fn keep_below(&mut self, tree: &Tree, node: u32, parent: u32) {
        let (Nodes { columns, parents, weights }, below) = (&tree.nodes, tree.below(node));
        self.per_node.clear();
        let nearest = self.per_node.room(below.len() + 1);
        nearest[0] = parent;
        for at in below {
            let mut parent = nearest[(parents[at] - node) as usize];
            if self.map[columns[at] as usize] != DROPPED {
                parent = self.kept.push(columns[at], parent, weights[at]);
            }
            nearest[at - node as usize] = parent;
        }
    }

    /// Keeps, as one path under `parent`, the wanted columns that all baskets of `node` hold.
    /// Closure needs no more. `baskets` counts those of the nodes so far; a column's sum starts
    /// from there for each node, which saves clearing it.
    fn keep_common(&mut self, tree: &Tree, node: u32, mut parent: u32, baskets: &mut u32) {
        let (Nodes { columns, weights, .. }, below) = (&tree.nodes, tree.below(node));
        let (before, own) = (*baskets, weights[node as usize]);
        *baskets += own;
        self.per_node.clear();
        for (&column, &weight) in columns[below.clone()].iter().zip(&weights[below]) {
            if self.map[column as usize] != DROPPED {
                let sum = &mut self.sums[column as usize];
                *sum = before.max(*sum) + weight;
                if *sum == *baskets {
                    self.per_node.push(column);
                }
            }
        }
        self.per_node.sort_unstable();
        for &column in self.per_node.iter() {
            parent = self.kept.push(column, parent, own);
        }
    }

    /// Renumbers the kept nodes to the child's `columns`.
    fn renumber(&mut self, columns: &[Column]) {
        (columns.iter().zip(0..)).for_each(|(column, to)| self.map[column.source as usize] = to);
        self.kept.columns[1..].iter_mut().for_each(|column| *column = self.map[*column as usize]);
        columns.iter().for_each(|column| self.map[column.source as usize] = DROPPED);
    }

    /// Moves what was kept to `forest`. The `columns` must be in their old order.
    pub fn write_tree(&mut self, columns: &[Column], shape: Shape, forest: &mut Forest) {
        self.renumber(columns);
        forest.rare_pairs = None;
        forest.trees.resize_with(1, Tree::default);
        std::mem::swap(&mut forest.trees[0].nodes, &mut self.kept);
        forest.trees[0].index(shape);
    }

    /// Writes what was kept as bitmaps. Up to 64 columns, rows are merged as by `merge_by`.
    pub fn write_bitmaps(
        &mut self,
        cpu: Cpu,
        (columns, merge_by): (&[Column], impl Fn() -> (u64, u64)),
        packer: &mut Packer,
        bitmaps: &mut Bitmaps,
    ) {
        self.renumber(columns);
        let Nodes { columns: own, parents, .. } = &self.kept;
        let (groups, rows) = (columns.len().div_ceil(64), &mut packer.rows);
        let (mut path, mut last) = (vec![0u64; groups], 0);
        self.masks.clear();
        rows.weights.clear();
        for (node, &ending) in self.ending.iter().enumerate().skip(1) {
            while last != parents[node] as usize {
                path[own[last] as usize / 64] ^= 1 << (own[last] % 64);
                last = parents[last] as usize;
            }
            path[own[node] as usize / 64] ^= 1 << (own[node] % 64);
            last = node;
            if ending > 0 {
                self.masks.extend(&path);
                rows.weights.push(ending as u32);
            }
        }
        for group in 0..groups {
            packer.rows.masks.clear();
            self.masks.chunks_exact(groups).for_each(|masks| packer.rows.masks.push(masks[group]));
            if columns.len() <= 64 {
                let (key, useful) = merge_by();
                packer.rows.merge(key, useful);
            }
            packer.pack_group(cpu, group, columns.len(), bitmaps);
        }
    }
}
