//! A table of baskets as an FP-tree (Han, Pei and Yin, 2000).
//!
//! A basket is a path from the root through its columns in ascending order, and baskets that begin
//! alike share nodes. A node's weight is the number of baskets that pass it. So the tail of a
//! column is counted on the way up from its nodes, and its passed items in their subtrees.
//!
//! One thing departs from the textbook. A rare column that is frequent with no other rare one is
//! *lone*. It is left out of the paths, which it would split, and hangs from them as a leaf beside
//! the basket's other rare columns. That loses only the counts of pairs that are not frequent.

mod branches;
mod build;
mod heads;
mod sample;

pub use branches::Branches;
pub use sample::Sharing;

use super::Shape;
use super::pairs::Pairs;
use crate::runtime::buffer::Buffer;

/// The nodes of a tree in depth-first order, from a root that has no column.
#[derive(Default)]
struct Nodes {
    columns: Buffer<u32>,
    parents: Buffer<u32>,
    weights: Buffer<u32>,
}

impl Nodes {
    /// Leaves the root only.
    fn reset(&mut self) {
        self.columns.clear();
        self.parents.clear();
        self.weights.clear();
        self.push(0, 0, 0);
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.columns.len()
    }

    /// Appends a node, and returns its position.
    #[inline(always)]
    fn push(&mut self, column: u32, parent: u32, weight: u32) -> u32 {
        self.columns.push(column);
        self.parents.push(parent);
        self.weights.push(weight);
        self.len() as u32 - 1
    }

    /// Appends nodes of these columns, each under the one before. Only the last gets a weight.
    #[inline(always)]
    fn push_path(&mut self, columns: impl ExactSizeIterator<Item = u32>, parent: u32, weight: u32) {
        let (first, len) = (self.len() as u32, columns.len());
        let (parents, weights) = (self.parents.room(len), self.weights.room(len));
        for (at, (slot, column)) in self.columns.room(len).iter_mut().zip(columns).enumerate() {
            (*slot, parents[at], weights[at]) = (column, first + at as u32 - 1, 0);
        }
        (parents[0], weights[len - 1]) = (parent, weight);
        for list in [&mut self.columns, &mut self.parents, &mut self.weights] {
            list.commit(len);
        }
    }
}

/// A tree, with the nodes of each tail column.
#[derive(Default)]
struct Tree {
    nodes: Nodes,
    /// Where the subtree of each node ends, if children need their passed items.
    ends: Vec<u32>,
    /// The nodes of column `n` are `listed[starts[n]..starts[n + 1]]`, in ascending order.
    starts: Vec<u32>,
    listed: Vec<u32>,
}

impl Tree {
    /// Lists the nodes of each column, once they are all there.
    fn index(&mut self, shape: Shape) {
        let Nodes { columns, parents, .. } = &self.nodes;
        self.starts.clear();
        self.starts.resize(shape.columns as usize + 2, 0);
        columns[1..].iter().for_each(|&column| self.starts[column as usize + 2] += 1);
        for column in 2..self.starts.len() {
            self.starts[column] += self.starts[column - 1];
        }
        self.listed.resize(columns.len(), 0);
        for (&column, node) in columns.iter().zip(0..).skip(1) {
            let next = &mut self.starts[column as usize + 1];
            self.listed[*next as usize] = node;
            *next += 1;
        }
        self.ends.clear();
        if shape.whole_rows {
            self.ends.extend(1..=columns.len() as u32);
            for (node, &parent) in parents.iter().enumerate().rev() {
                self.ends[parent as usize] = self.ends[parent as usize].max(self.ends[node]);
            }
        }
    }

    #[inline]
    fn nodes_of(&self, column: usize) -> &[u32] {
        &self.listed[self.starts[column] as usize..self.starts[column + 1] as usize]
    }

    /// The positions of the nodes under this one.
    #[inline]
    fn below(&self, node: u32) -> std::ops::Range<usize> {
        node as usize + 1..self.ends[node as usize] as usize
    }
}

/// The trees of a table. The first table has several, which threads build side by side.
#[derive(Default)]
pub struct Forest {
    trees: Vec<Tree>,
    /// If no itemset has more than two items, all rare columns are lone, and these are the first of
    /// them and their pairs.
    rare_pairs: Option<(usize, Pairs)>,
}
