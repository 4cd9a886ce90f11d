//! Baskets, and the ways to make them.

pub(crate) mod baskets;
pub mod encode;
pub mod sample;
mod select;
mod values;
