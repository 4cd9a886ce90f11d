//! Item codes and column numbers of either width.

use std::hash::Hash;

use bytemuck::Pod;
use num_traits::{AsPrimitive, PrimInt};

/// An integer with room for every item code or column, and a larger value. The narrower, the faster.
pub trait Code: PrimInt + Default + Hash + Pod + Into<u32> + Send + Sync + 'static {
    fn of(item: u32) -> Self;
}

impl<C: PrimInt + Default + Hash + Pod + Into<u32> + Send + Sync + 'static> Code for C
where
    u32: AsPrimitive<C>,
{
    #[inline(always)]
    fn of(item: u32) -> Self {
        item.as_()
    }
}
