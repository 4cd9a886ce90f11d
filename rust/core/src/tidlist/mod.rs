//! Sets of baskets as bitmaps, and the vector kernels that count them.

mod bitmaps;
mod cpu;
mod pack;

pub use bitmaps::{Bitmaps, Column};
pub use cpu::Cpu;
pub use pack::{Masks, Packer};
