//! The walk of the Support-Ascending Set Enumeration Tree (SA-SET), which every miner shares.
//!
//! A node is an itemset. Its *tail* is the items that may extend it; its *passed* items are the
//! others, which the walk adds elsewhere or never. A table holds the baskets of a node, with a
//! column per tail item, most frequent first, and then per passed item. Each tail column is a
//! child, whose own tail is drawn from the columns before it.
//!
//! Children are visited from the first column on, so small subtrees come before large ones: the
//! result budget is spent before the walk gets deep, and the most frequent sets are found first.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

use super::plan::{NARROWED_FROM, Narrowing, Outlook};
use super::root::Root;
use super::rows::{Gathered, Rows, Shape};
use crate::buffer::Buffer;
use crate::tidlist::{Bitmaps, Column, Cpu, Packer};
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

#[derive(Default, Clone, Copy, PartialEq)]
enum Form {
    /// The baskets themselves.
    Root,
    /// No baskets, as the children count nothing.
    #[default]
    Bare,
    Rows,
    Bitmaps,
}

#[derive(Default)]
struct Table {
    form: Form,
    shape: Shape,
    columns: Buffer<Column>,
    blocks: Vec<Rows>,
    bitmaps: Bitmaps,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    table: &'a Table,
    at: usize,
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
    fn after(&self) -> (usize, &'a [Column]) {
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
}

impl Descent {
    /// To the whole tail, sorted by count.
    pub fn sorted(floor: u32, levels: usize) -> Self {
        Self { floor, levels, first_child: 0, reorder: true }
    }
}

/// One thread's state in a walk.
pub struct Walker<'a> {
    pub control: &'a Control,
    /// The node's tail, for [`Self::descend`]. Miners may remove columns.
    pub tail: Buffer<Column>,
    /// The node's passed items, likewise.
    pub passed: Buffer<Column>,
    root: &'a Root<'a>,
    cpu: Cpu,
    depth: usize,
    parallel: bool,
    /// The frequent columns of the node, if its table is rows.
    counted: Buffer<Column>,
    gathered: Gathered,
    packer: Packer,
    words: Buffer<u64>,
    shifts: Vec<u64>,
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
            counted: Buffer::default(),
            gathered: Gathered::default(),
            packer: Packer::default(),
            words: Buffer::default(),
            shifts: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Readies the node for the questions below, at floors of `floor` or more, and empties the
    /// tail and the passed items. Holds until the next descent.
    #[inline]
    pub fn enter(&mut self, node: Node, floor: u32) {
        self.tail.clear();
        self.passed.clear();
        if node.table.form == Form::Rows {
            self.count_rows(node, floor);
        }
    }

    fn count_rows(&mut self, node: Node, floor: u32) {
        let Table { blocks, shape, columns, .. } = node.table;
        self.gathered.gather(self.cpu, blocks, *shape, node.at);
        let columns = &columns[..if shape.whole_rows { columns.len() } else { node.at }];
        self.gathered.count(self.cpu, columns, floor, &mut self.counted);
    }

    /// Of the columns counted in rows, those before the node's own and those after it.
    fn split_counted<'c>(counted: &'c [Column], node: Node) -> (&'c [Column], &'c [Column]) {
        let until = |end| counted.partition_point(|it| (it.source as usize) < end);
        (&counted[..until(node.at)], &counted[until(node.at + 1)..])
    }

    /// Sets the tail to the candidates that are in at least `floor` of the node's baskets.
    #[inline]
    pub fn count_tail(&mut self, node: Node, floor: u32) {
        let known = match node.table.form {
            Form::Bitmaps if node.at > 0 => {
                let (bitmaps, columns) = (&node.table.bitmaps, (0, node.candidates()));
                return bitmaps.frequent_with(
                    self.cpu,
                    bitmaps.column(node.at),
                    columns,
                    floor,
                    &mut self.tail,
                );
            }
            Form::Bitmaps | Form::Bare => return,
            Form::Root => node.candidates(),
            Form::Rows => Self::split_counted(&self.counted, node).0,
        };
        self.tail.extend(known);
        self.tail.retain(|column| column.count >= floor);
    }

    /// Like [`Self::count_tail`], but may leave out candidates that are in fewer than `floor` of
    /// the node's baskets that hold a passed item.
    pub fn count_tail_beside_passed(&mut self, node: Node, floor: u32) {
        if node.table.form != Form::Bitmaps || self.passed.len() > node.at {
            return self.count_tail(node, floor);
        }
        let (bitmaps, columns) = (&node.table.bitmaps, (0, node.candidates()));
        bitmaps.holding_any(node.at, &self.passed, &mut self.words);
        bitmaps.frequent_with(self.cpu, &self.words, columns, floor, &mut self.tail);
        bitmaps.recount(self.cpu, node.at, &mut self.tail);
    }

    /// Moves the items that are in all of the node's baskets from the tail to `take`.
    #[inline]
    pub fn take_perfect(&mut self, node: Node, mut take: impl FnMut(u32)) {
        self.tail.retain(|column| {
            if column.count == node.count {
                take(column.item);
            }
            column.count < node.count
        });
    }

    /// Sets the passed items to those that are in at least `floor` of the node's baskets.
    #[inline]
    pub fn count_passed(&mut self, node: Node, floor: u32) {
        match node.table.form {
            Form::Bitmaps => {
                let bitmaps = &node.table.bitmaps;
                bitmaps.frequent_with(
                    self.cpu,
                    bitmaps.column(node.at),
                    node.after(),
                    floor,
                    &mut self.passed,
                );
            }
            Form::Rows => {
                self.passed.extend(Self::split_counted(&self.counted, node).1);
                self.passed.retain(|column| column.count >= floor);
            }
            Form::Root | Form::Bare => {}
        }
    }

    /// Whether a passed item is in at least `floor` of the node's baskets.
    #[inline]
    pub fn any_passed(&mut self, node: Node, floor: u32) -> bool {
        let bitmaps = &node.table.bitmaps;
        match node.table.form {
            Form::Bitmaps => {
                bitmaps.any_frequent(self.cpu, bitmaps.column(node.at), node.after(), floor)
            }
            Form::Rows => {
                let passed = Self::split_counted(&self.counted, node).1;
                passed.iter().any(|column| column.count >= floor)
            }
            Form::Root | Form::Bare => false,
        }
    }

    /// How much of the tail, which it may sort, is together with the node in `floor` baskets.
    #[inline]
    pub fn look_ahead(&mut self, node: Node, floor: u32) -> LookAhead {
        let (bitmaps, cpu) = (&node.table.bitmaps, self.cpu);
        match node.table.form {
            Form::Bitmaps => {
                sort_by_count(&mut self.tail);
                let common = &mut self.words;
                let (run, count) = bitmaps.longest_run(cpu, node.at, &self.tail, floor, common);
                if run < self.tail.len() {
                    return LookAhead::AtLeast(run);
                }
                let extensible = bitmaps.any_frequent(cpu, common, node.after(), floor);
                LookAhead::All { count, extensible }
            }
            // Rows near the root are too sparse for long runs.
            Form::Rows if self.depth > 3 => {
                LookAhead::AtLeast(self.gathered.longest_run(&self.tail, floor))
            }
            _ => LookAhead::AtLeast(1),
        }
    }

    /// Visits the children of the node, given its tail and passed items.
    #[inline]
    pub fn descend<M: Miner>(&mut self, miner: &mut M, node: Node, descent: Descent) -> Flow {
        let mut table = self.spare.pop().unwrap_or_default();
        self.project(node, miner.passed(), &descent, &mut table)?;
        let children = descent.first_child..table.shape.tail as usize;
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
        stacker::maybe_grow(1 << 20, 8 << 20, || self.visit_children(miner, table, children))
    }

    fn visit_children<M: Miner>(
        &mut self,
        miner: &mut M,
        table: &Table,
        children: Range<usize>,
    ) -> Flow {
        let heavy = children.end >= 10 || table.form == Form::Rows || table.bitmaps.width() > 256;
        let shareable = self.parallel && heavy && table.form != Form::Bare && miner.can_fork();
        for at in children.clone() {
            self.control.check()?;
            // Work is offered only when none of this thread's is waiting to be taken.
            if shareable
                && children.end - at > 1
                && rayon_core::current_thread_has_pending_tasks() == Some(false)
            {
                return self.share(miner, table, at..children.end);
            }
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
                stacker::maybe_grow(1 << 20, 8 << 20, visit).map(|()| Some(fork))
            },
        );
        first?;
        second?.into_iter().for_each(|fork| miner.join(fork));
        Ok(())
    }

    /// Builds the table of the node's children.
    #[inline]
    fn project(
        &mut self,
        node: Node,
        passed: Passed,
        descent: &Descent,
        child: &mut Table,
    ) -> Flow {
        if node.table.form != Form::Bitmaps || self.tail.len() >= NARROWED_FROM {
            return self.project_in_best_form(node, passed, descent, child);
        }
        // Most tables are this small, and there is nothing to decide about them.
        self.move_columns(passed, descent.reorder, descent, child);
        child.form = Form::Bitmaps;
        child.bitmaps.project(self.cpu, &node.table.bitmaps, node.at, &child.columns);
        Ok(())
    }

    /// Gives the child its columns: the tail, by count if `sorted`, and the passed items.
    #[inline(always)]
    fn move_columns(&mut self, passed: Passed, sorted: bool, descent: &Descent, child: &mut Table) {
        let (tail, whole_rows) = (self.tail.len() as u32, passed != Passed::Nothing);
        child.shape = Shape { columns: tail + self.passed.len() as u32, tail, whole_rows };
        std::mem::swap(&mut child.columns, &mut self.tail);
        if sorted {
            // The columns up to the first child were chosen together.
            let unsorted = descent.first_child + usize::from(descent.first_child > 0);
            sort_by_count(&mut child.columns[unsorted..]);
        }
        if !self.passed.is_empty() {
            child.columns.extend(&self.passed);
        }
    }

    #[inline(never)]
    fn project_in_best_form(
        &mut self,
        node: Node,
        passed: Passed,
        descent: &Descent,
        child: &mut Table,
    ) -> Flow {
        let whole_rows = passed != Passed::Nothing;
        let columns = self.tail.len() + self.passed.len();
        let outlook =
            |tail, rest| Outlook { count: node.count, tail, passed: rest, asked: passed, descent };
        child.form = match node.table.form {
            _ if columns < 2 || (descent.levels < 2 && !whole_rows) => Form::Bare,
            Form::Bitmaps => Form::Bitmaps,
            _ if outlook(&self.tail, &self.passed).wants_bitmaps() => Form::Bitmaps,
            _ => Form::Rows,
        };
        self.move_columns(passed, child.form == Form::Bitmaps && descent.reorder, descent, child);
        let shape = child.shape;
        let (cpu, control, columns) = (self.cpu, self.control, &child.columns[..]);
        let (tail, rest) = columns.split_at(shape.tail as usize);
        let outlook = Outlook { count: node.count, tail, passed: rest, asked: passed, descent };
        let merge_by = || {
            let tail = u64::MAX >> (64 - shape.tail);
            let all = u64::MAX >> (64 - shape.columns);
            (if passed == Passed::Closure { tail } else { all }, tail)
        };
        let bitmaps = &mut child.bitmaps;
        match (node.table.form, child.form) {
            (Form::Bitmaps, Form::Bitmaps) => {
                let (parent, at) = (&node.table.bitmaps, node.at);
                match outlook.narrowing(parent.width(), || parent.rows(cpu, at)) {
                    Narrowing::None => bitmaps.project(cpu, parent, at, columns),
                    Narrowing::Squeeze => self.packer.squeeze(cpu, (parent, at), columns, bitmaps),
                    Narrowing::Merge => {
                        (self.packer).merge(cpu, (parent, at), columns, merge_by(), bitmaps);
                    }
                }
            }
            (Form::Rows, Form::Bitmaps) => {
                self.gathered.project(cpu, columns, shape);
                self.gathered.write_bitmaps(&mut self.shifts, bitmaps);
            }
            (Form::Rows, Form::Rows) => {
                self.gathered.project(cpu, columns, shape);
                child.blocks.resize_with(1, Rows::default);
                self.gathered.write_rows(shape, &mut child.blocks[0]);
            }
            (Form::Root, Form::Bitmaps) if columns.len() <= 64 => {
                (self.root).to_merged_bitmaps(columns, merge_by(), bitmaps, control)?;
            }
            (Form::Root, Form::Bitmaps) => self.root.to_bitmaps(columns, bitmaps, control)?,
            (Form::Root, Form::Rows) => {
                child.blocks = self.root.to_rows(columns, shape, control)?
            }
            _ => {}
        }
        Ok(())
    }
}

/// How much of a node's tail, from its first column on, is frequent together with the node.
pub enum LookAhead {
    AtLeast(usize),
    /// The whole tail, in `count` baskets. `extensible` if a passed item could join as well.
    All {
        count: u32,
        extensible: bool,
    },
}

#[inline]
fn sort_by_count(columns: &mut [Column]) {
    columns.sort_by_key(|column| Reverse(column.count));
}
