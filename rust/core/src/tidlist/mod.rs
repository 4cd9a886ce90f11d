//! The vector kernels that count sets of baskets, and the choice of CPU features.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod code;
mod column;
mod cpu;
pub mod kernels;
mod sort;

pub use code::Code;
pub use column::Column;
pub use cpu::{Cpu, prefetch};
pub use sort::{SORT_PADDING, sort_row};
