//! Sets of baskets as bitmaps, and the vector kernels that count them.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bitmaps;
mod cpu;
mod crosswise;
pub mod kernels;
mod pack;

pub use bitmaps::{Bitmaps, Column};
pub use cpu::{Cpu, prefetch};
pub use crosswise::{BLOCK, Chosen, Crosswise};
pub use pack::{Masks, Packer};
