//! The forms in which a search holds the baskets of a node.

mod repeats;
pub(crate) mod root;
pub(super) mod rows;
