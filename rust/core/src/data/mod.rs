//! Baskets, and the ways to make them.

pub(crate) mod baskets;
pub mod encode;
pub(crate) mod item_lists;
pub mod sample;
mod select;
mod values;
