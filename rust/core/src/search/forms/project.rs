//! Makes the table of a node's children from that of its parent.

use std::cmp::Reverse;

use super::rows::Rows;
use super::{Form, Shape, Table};
use crate::Flow;
use crate::search::plan::{Forced, NARROWED_FROM, Narrowing, TableStats};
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
        let stats = |tail, rest| TableStats {
            count: node.count,
            tail,
            passed: rest,
            asked: passed,
            descent,
        };
        child.form = match node.table.form {
            _ if columns < 2 || (descent.levels < 2 && !whole_rows) => Form::Bare,
            Form::Bitmaps => Form::Bitmaps,
            _ if self.root.forced == Some(Forced::Rows) => Form::Rows,
            _ if self.root.forced == Some(Forced::Bitmaps) => Form::Bitmaps,
            _ if stats(&self.tail, &self.passed).wants_bitmaps() => Form::Bitmaps,
            _ => Form::Rows,
        };
        self.move_columns(passed, child.form == Form::Bitmaps && descent.reorder, descent, child);
        let shape = child.shape;
        let (cpu, control, columns) = (self.cpu, self.control, &child.columns[..]);
        let (tail, rest) = columns.split_at(shape.tail as usize);
        let stats = TableStats { count: node.count, tail, passed: rest, asked: passed, descent };
        let merge_by = || {
            let tail = u64::MAX >> (64 - shape.tail);
            let all = u64::MAX >> (64 - shape.columns);
            (if passed == Passed::Closure { tail } else { all }, tail)
        };
        let bitmaps = &mut child.bitmaps;
        match (node.table.form, child.form) {
            (Form::Bitmaps, Form::Bitmaps) => {
                let (parent, at) = (&node.table.bitmaps, node.at);
                match stats.narrowing(parent.width(), || parent.rows(cpu, at)) {
                    Narrowing::None => bitmaps.project(cpu, parent, at, columns),
                    Narrowing::Squeeze => self.packer.squeeze(cpu, (parent, at), columns, bitmaps),
                    Narrowing::Merge => {
                        (self.packer).merge(cpu, (parent, at), columns, merge_by(), bitmaps);
                    }
                }
            }
            (Form::Rows, Form::Rows | Form::Bitmaps) => {
                child.blocks.resize_with(1, Rows::default);
                let rows = &mut child.blocks[0];
                self.gathered.project(cpu, columns, shape, rows);
                match child.form {
                    Form::Rows => rows.index(shape),
                    _ => rows.write_bitmaps(shape, &mut self.shifts, bitmaps),
                }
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
