//! An item with its count.

/// An item of a table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Column {
    pub item: u32,
    /// How many of the table's baskets hold the item.
    pub count: u32,
    /// The item's position in the table that this one is projected from.
    pub source: u32,
}
