//! Makes the table of a node's children from that of its parent.

use std::cmp::Reverse;

use super::pairs::Pairs;
use super::rows::Blocks;
use super::tree::{Forest, Sharing};
use super::{Form, Shape, Table};
use crate::Flow;
use crate::search::plan::{NARROWED_FROM, Narrowing, TableStats};
use crate::search::settings::{Forced, Settings};
use crate::search::walk::{Descent, Node, Passed, Walker};
use crate::tidlist::Column;

impl Walker<'_> {
    /// Builds the table of the node's children.
    #[inline]
    pub(in crate::search) fn project(
        &mut self,
        node: Node,
        passed: Passed,
        descent: &Descent,
        child: &mut Table,
    ) -> Flow {
        child.crosswise.clear();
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

    /// The form for the node's table and, if that is the first tree, where its rare columns begin.
    fn best_form(&mut self, node: Node, asked: Passed, descent: &Descent) -> (Form, u32) {
        let (tail, passed) = (&self.tail[..], &self.passed[..]);
        if tail.len() + passed.len() < 2 || (descent.levels < 2 && asked == Passed::Nothing) {
            return (Form::Bare, 0);
        }
        let Settings { forced, first_only, ref costs } = self.root.settings;
        let mut stats = TableStats {
            count: node.count,
            rows: node.count as usize,
            tail,
            passed,
            asked,
            descent,
            costs,
        };
        let parent = node.table;
        let applies = |&forced: &Forced| {
            forced != Forced::Transposed && (!first_only || parent.form == Form::Root)
        };
        let forced = forced.filter(applies);
        let other = match parent.form {
            Form::Bitmaps => return (Form::Bitmaps, 0),
            Form::Tree => {
                let wanted = tail.iter().chain(passed);
                match self.branches.keep((&parent.forest, parent.shape), wanted, asked) {
                    Some(rows) => stats.rows = rows.max(1),
                    None => return (Form::Tree, 0),
                }
                Form::Tree
            }
            Form::Root if forced.is_none() && stats.wants_pairs(Pairs::MOST_COLUMNS) => {
                return (Form::Pairs, 0);
            }
            Form::Root
                if forced
                    .map_or_else(|| stats.may_want_tree(), |forced| forced == Forced::Tree) =>
            {
                let sharing = Sharing::of(self.root, &[tail, passed].concat());
                if forced.is_some() || stats.wants_tree(sharing.cells) {
                    return (Form::Tree, sharing.cut);
                }
                Form::Rows
            }
            _ => Form::Rows,
        };
        let bitmaps =
            forced.map_or_else(|| stats.wants_bitmaps(), |forced| forced == Forced::Bitmaps);
        (if bitmaps { Form::Bitmaps } else { other }, 0)
    }

    #[inline(never)]
    fn project_in_best_form(
        &mut self,
        node: Node,
        asked: Passed,
        descent: &Descent,
        child: &mut Table,
    ) -> Flow {
        let cut;
        (child.form, cut) = self.best_form(node, asked, descent);
        self.move_columns(asked, child.form == Form::Bitmaps && descent.reorder, descent, child);
        let (cpu, control, root) = (self.cpu, self.control, self.root);
        let (columns, shape) = (&child.columns[..], child.shape);
        let (tail, passed) = columns.split_at(shape.tail as usize);
        let costs = &root.settings.costs;
        let stats = TableStats {
            count: node.count,
            rows: node.count as usize,
            tail,
            passed,
            asked,
            descent,
            costs,
        };
        let merge_by = || {
            let tail = u64::MAX >> (64 - shape.tail);
            let all = u64::MAX >> (64 - shape.columns);
            (if asked == Passed::Closure { tail } else { all }, tail)
        };
        let (bitmaps, packer) = (&mut child.bitmaps, &mut self.packer);
        match (node.table.form, child.form) {
            (Form::Bitmaps, Form::Bitmaps) => {
                let (parent, at) = (&node.table.bitmaps, node.at);
                match stats.narrowing(parent.width(), || parent.rows(cpu, at)) {
                    Narrowing::None => bitmaps.project(cpu, parent, at, columns),
                    Narrowing::Squeeze => packer.squeeze(cpu, (parent, at), columns, bitmaps),
                    Narrowing::Merge => {
                        packer.merge(cpu, (parent, at), columns, merge_by(), bitmaps)
                    }
                }
            }
            (Form::Rows, Form::Rows) => {
                self.gathered.write_rows(cpu, columns, shape, &mut child.blocks)
            }
            (Form::Rows, Form::Bitmaps) => {
                self.gathered.write_bitmaps(cpu, (columns, shape), costs, bitmaps)
            }
            (Form::Tree, Form::Tree) => self.branches.write_tree(columns, shape, &mut child.forest),
            (Form::Tree, Form::Bitmaps) => {
                self.branches.write_bitmaps(cpu, (columns, merge_by), packer, bitmaps)
            }
            (Form::Root, Form::Bitmaps) if columns.len() <= 64 => {
                root.to_merged_bitmaps(columns, merge_by(), bitmaps, control)?;
            }
            (Form::Root, Form::Bitmaps) => root.to_bitmaps(columns, bitmaps, control)?,
            (Form::Root, Form::Pairs) => child.pairs = Pairs::of(root, columns, control)?,
            (Form::Root, Form::Rows) => child.blocks = Blocks::new(root, columns, shape, control)?,
            (Form::Root, Form::Tree) => {
                let needs = (descent.floor, stats.counts_pairs_only());
                child.forest = Forest::new(root, (columns, shape), cut, needs, control)?;
            }
            _ => {}
        }
        if child.form == Form::Bitmaps && stats.wants_crosswise(bitmaps.width()) {
            child.crosswise.copy(cpu, bitmaps, columns.len());
        }
        Ok(())
    }
}

#[inline]
pub fn sort_by_count(columns: &mut [Column]) {
    columns.sort_by_key(|column| Reverse(column.count));
}
