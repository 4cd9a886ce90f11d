//! The walk of the Support-Ascending Set Enumeration Tree (SA-SET), which every miner shares.
//!
//! A node is an itemset. Its *tail* is the items that may extend it; its *passed* items are the
//! others, which the walk adds elsewhere or never. A table holds the baskets of a node, with a
//! column per tail item, most frequent first, and then per passed item. Each tail column is a
//! child, whose own tail is drawn from the columns before it.
//!
//! Children are visited from the first column on, so small subtrees come before large ones: the
//! result budget is spent before the walk gets deep, and the most frequent sets are found first.

use std::ops::Range;
use std::sync::Mutex;

use super::forms::bitmaps::{Chosen, Packer};
use super::forms::column_counts::ColumnCounts;
use super::forms::root::Root;
use super::forms::rows::Gathered;
use super::forms::tree::Branches;
use super::forms::{Form, Table};
use crate::runtime::buffer::Buffer;
use crate::runtime::share::with_stack;
use crate::tidlist::{Column, Cpu};
use crate::{Control, Flow};

/// The stack and free memory are checked once in this many levels.
const GUARD_EVERY: usize = 16;

/// What a miner asks about passed items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passed {
    Nothing,
    /// Only whether one is in all of a node's baskets.
    Closure,
    Counts,
}

/// Decides which nodes matter, and takes the results.
pub trait Miner: Sized + Send + Sync {
    fn passed(&self) -> Passed;

    /// Looks at a node, and calls [`Walker::descend`] for its children. Must leave the miner at
    /// the place in the tree where it found it.
    fn visit(&mut self, walker: &mut Walker, node: Node) -> Flow;

    /// Whether other threads may take over subtrees.
    fn can_fork(&self) -> bool {
        true
    }

    /// A miner at the same place, with no results.
    fn fork(&self) -> Self;

    /// Appends the results of a fork.
    fn join(&mut self, later: Self);
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) table: &'a Table,
    pub(super) at: usize,
    /// The item that this node adds to its parent. The root has none.
    pub item: Option<u32>,
    pub count: u32,
}

impl<'a> Node<'a> {
    /// The parent's columns that this node's tail is drawn from.
    #[inline]
    pub fn candidates(&self) -> &'a [Column] {
        &self.table.columns[..self.at]
    }

    #[inline]
    pub(super) fn after(&self) -> (usize, &'a [Column]) {
        (self.at + 1, &self.table.columns[self.at + 1..])
    }
}

/// How to visit the children of a node.
pub struct Descent {
    /// The count below which nothing under the node matters.
    pub floor: u32,
    /// How many more items an itemset may get.
    pub levels: usize,
    /// The first column of the tail that is a child. Earlier ones only extend later children.
    pub first_child: usize,
    /// Whether the children may be sorted by their counts here, which makes the tree smaller.
    pub reorder: bool,
    /// Whether to visit the children from the last to the first, and so go deep at once.
    pub backwards: bool,
}

impl Descent {
    /// To the whole tail, sorted by count.
    pub fn sorted(floor: u32, levels: usize) -> Self {
        Self { floor, levels, first_child: 0, reorder: true, backwards: false }
    }
}

/// One thread's state in a walk.
pub struct Walker<'a> {
    pub control: &'a Control,
    /// The node's tail, for [`Self::descend`]. Miners may remove columns.
    pub tail: Buffer<Column>,
    /// The node's passed items, likewise.
    pub passed: Buffer<Column>,
    pub(super) root: &'a Root<'a>,
    pub(super) cpu: Cpu,
    pub(super) depth: usize,
    parallel: bool,
    /// Whether the node's columns were counted all at once. If so, `counted` has the frequent ones.
    pub(super) at_once: bool,
    pub(super) counted: Buffer<Column>,
    pub(super) chosen: Chosen,
    pub(super) counts: ColumnCounts,
    pub(super) gathered: Gathered,
    pub(super) branches: Branches,
    pub(super) packer: Packer,
    pub(super) words: Buffer<u64>,
    #[expect(clippy::vec_box, reason = "tables move in and out at every node")]
    spare: Vec<Box<Table>>,
}

/// Walks the whole tree.
pub fn walk(root: &Root, miner: &mut impl Miner, control: &Control) -> Flow {
    let mut table = Table { form: Form::Root, ..Table::default() };
    table.columns.extend(&root.columns);
    table.columns.push(Column::default());
    let node = Node { table: &table, at: root.columns.len(), item: None, count: root.node_count() };
    miner.visit(&mut Walker::new(root, control, 0), node)
}

impl<'a> Walker<'a> {
    fn new(root: &'a Root, control: &'a Control, depth: usize) -> Self {
        Self {
            control,
            tail: Buffer::default(),
            passed: Buffer::default(),
            root,
            cpu: Cpu::best(),
            depth,
            parallel: rayon::current_num_threads() > 1,
            at_once: false,
            counted: Buffer::default(),
            chosen: Chosen::default(),
            counts: ColumnCounts::default(),
            gathered: Gathered::default(),
            branches: Branches::default(),
            packer: Packer::default(),
            words: Buffer::default(),
            spare: Vec::new(),
        }
    }

    /// Visits the children of the node, given its tail and passed items.
    #[inline]
    pub fn descend<M: Miner>(&mut self, miner: &mut M, node: Node, descent: Descent) -> Flow {
        let mut table = self.spare.pop().unwrap_or_default();
        self.project(node, miner.passed(), &descent, &mut table)?;
        table.backwards = descent.backwards;
        let (first, end) = (descent.first_child, table.shape.tail as usize);
        let children = if table.backwards { 0..end - first } else { first..end };
        if self.depth == 0 {
            self.control.begin(children.len());
        }
        self.depth += 1;
        if self.depth.is_multiple_of(GUARD_EVERY) {
            self.visit_guarded(miner, &table, children)?;
        } else {
            self.visit_children(miner, &table, children)?;
        }
        self.depth -= 1;
        self.spare.push(table);
        Ok(())
    }

    #[cold]
    fn visit_guarded(
        &mut self,
        miner: &mut impl Miner,
        table: &Table,
        children: Range<usize>,
    ) -> Flow {
        let column_bytes = 64 + 8 * table.bitmaps.width();
        let table_bytes = table.columns.len() * column_bytes;
        // What the levels so far have taken is the guess for what the next ones will.
        self.control.afford((self.depth * table_bytes / 4) as u64)?;
        with_stack(|| self.visit_children(miner, table, children))
    }

    fn visit_children<M: Miner>(
        &mut self,
        miner: &mut M,
        table: &Table,
        children: Range<usize>,
    ) -> Flow {
        let heavy =
            children.end >= 10 || table.form != Form::Bitmaps || table.bitmaps.width() > 256;
        let shareable = self.parallel && heavy && table.form != Form::Bare && miner.can_fork();
        for at in children.clone() {
            self.control.check()?;
            // Work is offered only when none of this thread's is waiting to be taken.
            if shareable
                && children.end - at > 1
                && rayon_core::current_thread_has_pending_tasks() == Some(false)
            {
                // One level may be halved many times, and each time holds a walker.
                return with_stack(|| self.share(miner, table, at..children.end));
            }
            let at = if table.backwards { table.shape.tail as usize - 1 - at } else { at };
            let Column { item, count, .. } = table.columns[at];
            if self.depth > 1 || self.root.owns(item) {
                miner.visit(self, Node { table, at, item: Some(item), count })?;
            }
            if self.depth == 1 {
                self.control.advance(1);
            }
        }
        Ok(())
    }

    /// Visits the first half of the children while another thread may take the second.
    #[inline(never)]
    fn share<M: Miner>(&mut self, miner: &mut M, table: &Table, children: Range<usize>) -> Flow {
        let middle = children.start + children.len() / 2;
        let (root, control, depth) = (self.root, self.control, self.depth);
        let mut fork = miner.fork();
        let finished = Mutex::new(None);
        let (own_walker, own_miner, hand_over) = (&mut *self, &mut *miner, &finished);
        let (first, second) = rayon::join(
            move || {
                own_walker.visit_children(own_miner, table, children.start..middle)?;
                *hand_over.lock().expect("no panic") = Some((own_walker, own_miner));
                Ok(())
            },
            || {
                let rest = middle..children.end;
                // Once the first half is done, its walker and miner simply carry on.
                let own = finished.lock().expect("no panic").take();
                if let Some((walker, miner)) = own {
                    return walker.visit_children(miner, table, rest).map(|()| None);
                }
                let mut walker = Walker::new(root, control, depth);
                let visit = || walker.visit_children(&mut fork, table, rest);
                with_stack(visit).map(|()| Some(fork))
            },
        );
        first?;
        second?.into_iter().for_each(|fork| miner.join(fork));
        Ok(())
    }
}
