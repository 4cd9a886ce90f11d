//! How much memory the process can still take.
//!
//! Systems that overcommit grant any allocation and kill the process when it is touched. So large
//! needs are checked beforehand, and small ones that add up are caught by a watch on what is left.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::cgroup;

/// Asking the system takes about as long as filling a megabyte, so small needs are not checked.
pub const CHECKED_FROM: u64 = 16 << 20;
/// What a need must leave free.
const MARGIN: u64 = 64 << 20;
/// A running call is stopped once less than this is free.
const RESERVE: u64 = 48 << 20;
/// The allocator reserves addresses in large blocks, so smaller needs may take no new ones.
const ADDRESSES_FROM: u64 = 128 << 20;
/// The bytes that all threads together are taken to fill in a millisecond, at most.
const FILLED_PER_MILLISECOND: u64 = 8 << 20;

/// By how many bytes `bytes`, and a margin, exceed the free memory.
pub fn shortfall(bytes: u64) -> u64 {
    if bytes < CHECKED_FROM {
        return 0;
    }
    let addresses = match address_limit().filter(|_| bytes >= ADDRESSES_FROM) {
        Some(limit) => limit.saturating_sub(own(Process::virtual_memory) + MARGIN),
        None => u64::MAX,
    };
    bytes.saturating_add(MARGIN).saturating_sub(free().min(addresses))
}

/// Watches the free memory during one call.
#[derive(Default)]
pub struct Watch {
    /// What was free when it was first seen to be below the reserve.
    first_low: Option<u64>,
}

impl Watch {
    /// How long the free memory is sure to last, or else how many bytes are missing. The system is
    /// asked again only when that time is up.
    pub fn look(&mut self) -> Result<Duration, u64> {
        static SAFE_UNTIL: Mutex<Option<Instant>> = Mutex::new(None);
        let now = Instant::now();
        // Another call may be asking, or have been while the process was forked.
        let mut safe_until = SAFE_UNTIL.try_lock().ok();
        if let Some(until) = safe_until.as_deref().copied().flatten().filter(|&until| until > now) {
            return Ok(until - now);
        }
        let free = free();
        // A call that takes no more may go on: it can be using what an earlier one left behind.
        if free < RESERVE && free <= self.first_low.get_or_insert(free).saturating_sub(RESERVE / 8)
        {
            return Err(RESERVE - free);
        }
        let lasts = free.saturating_sub(RESERVE) / FILLED_PER_MILLISECOND;
        let lasts = Duration::from_millis(lasts.clamp(2, 250));
        safe_until.iter_mut().for_each(|until| **until = Some(now + lasts));
        Ok(lasts)
    }
}

fn free() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // A system that cannot be asked reports no memory at all.
    let machine =
        if system.total_memory() == 0 { u64::MAX >> 1 } else { system.available_memory() };
    let root = std::env::var_os("BASKETRY_CGROUP_ROOT").map_or("/".into(), PathBuf::from);
    machine.min(cgroup::room(&root, || own(Process::memory)).unwrap_or(u64::MAX))
}

/// The limit set by `ulimit -v`.
fn address_limit() -> Option<u64> {
    #[cfg(unix)]
    if let Ok((soft, _)) = rlimit::Resource::AS.get() {
        return (soft != rlimit::INFINITY).then_some(soft);
    }
    None
}

/// A figure on the memory of this process.
fn own(figure: fn(&Process) -> u64) -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else {
        return 0;
    };
    let (mut system, memory) = (System::new(), ProcessRefreshKind::nothing().with_memory());
    let process = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(process, false, memory.without_tasks());
    system.process(pid).map_or(0, figure)
}
