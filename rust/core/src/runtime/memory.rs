//! How much memory the process can still take.
//!
//! Systems that overcommit grant any allocation and kill the process when it is touched, so large
//! needs are checked beforehand.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Asking the system takes about as long as filling a megabyte, so small needs are not checked.
pub const CHECKED_FROM: u64 = 128 << 20;

/// By how many bytes `bytes`, and a margin, exceed the free memory.
pub fn shortfall(bytes: u64) -> u64 {
    if bytes < CHECKED_FROM {
        return 0;
    }
    bytes.saturating_add(CHECKED_FROM).saturating_sub(free())
}

fn free() -> u64 {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return isize::MAX as u64;
    }
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // A container's file cache can be reclaimed, so only its processes' own memory counts as used.
    let container = system.cgroup_limits();
    let container = container.map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    let addresses = address_limit()
        .map_or(u64::MAX, |limit| limit.saturating_sub(addresses_in_use(&mut system)));
    system.available_memory().min(container).min(addresses)
}

/// The limit set by `ulimit -v`.
fn address_limit() -> Option<u64> {
    #[cfg(unix)]
    if let Ok((soft, _)) = rlimit::Resource::AS.get() {
        return (soft != rlimit::INFINITY).then_some(soft);
    }
    None
}

fn addresses_in_use(system: &mut System) -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else {
        return 0;
    };
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid).map_or(0, |it| it.virtual_memory())
}
