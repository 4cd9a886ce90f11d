//! The forms in which a search holds the baskets of a node.

pub(super) mod bitmaps;
pub(super) mod column_counts;
mod pairs;
pub(super) mod project;
pub(crate) mod root;
pub(super) mod rows;
pub(super) mod tree;

use bitmaps::{Bitmaps, Crosswise};
use pairs::Pairs;
use rows::Blocks;
use tree::Forest;

use crate::runtime::buffer::Buffer;
use crate::tidlist::Column;

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Form {
    /// The baskets themselves.
    Root,
    /// No baskets, as the children count nothing.
    #[default]
    Bare,
    Pairs,
    Rows,
    Tree,
    Bitmaps,
}

/// How many columns a table has, and how many of them, from the first, form its tail.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub columns: u32,
    pub tail: u32,
    /// Whether a node needs whole rows, rather than the part before its own column.
    pub whole_rows: bool,
}

impl Shape {
    /// How many columns, from the first, the node of column `at` is counted against.
    #[inline]
    pub fn counted(self, at: usize) -> usize {
        if self.whole_rows { self.columns as usize } else { at }
    }
}

/// The baskets of a node, cut down to the items that still matter. Of the fields for the forms,
/// only those of `form` hold them; the others keep their memory for the next use.
#[derive(Default)]
pub struct Table {
    pub form: Form,
    pub shape: Shape,
    pub columns: Buffer<Column>,
    /// Whether the children are visited from the last to the first.
    pub backwards: bool,
    pub pairs: Pairs,
    pub blocks: Blocks,
    pub forest: Forest,
    pub bitmaps: Bitmaps,
    /// Empty unless it speeds up counting in the bitmaps.
    pub crosswise: Crosswise,
}
