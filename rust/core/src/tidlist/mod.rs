//! Sets of baskets as bitmaps, and the vector kernels that count them.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod bitmaps;
mod cpu;
pub mod kernels;
mod pack;

pub use bitmaps::{Bitmaps, Column};
pub use cpu::Cpu;
pub use pack::{Masks, Packer};
