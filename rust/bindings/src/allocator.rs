//! The allocator: huge pages for large blocks only.
//!
//! Page faults make fresh memory several times slower to fill than huge pages do, and mimalloc
//! asks the system for those. But it would spread each thread's small blocks over many megabytes of
//! them, so small blocks are left to the system's allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 512 << 10;

pub struct BySize;

fn allocator_for(size: usize) -> &'static dyn GlobalAlloc {
    if size < LARGE { &System } else { &MiMalloc }
}

// SAFETY: a block's size decides its allocator, so each block returns to the one that made it.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe { allocator_for(layout.size()).alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe { allocator_for(layout.size()).alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { allocator_for(layout.size()).dealloc(block, layout) }
    }
}
