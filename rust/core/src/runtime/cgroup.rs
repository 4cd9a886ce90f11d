//! The memory limits of the process's control groups, as containers, Slurm and systemd set them.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// Version 1 has no word for "no limit", and gives a number near 2⁶³.
const UNLIMITED: u64 = 1 << 60;

/// What one version of control groups calls things.
struct Version {
    /// Its controller in `/proc/self/cgroup`.
    controller: &'static str,
    file_system: &'static str,
    usual_mount: &'static str,
    limit_file: &'static str,
    /// The lines of `memory.stat` that cannot be reclaimed, as the cache of files can.
    used: [&'static str; 2],
}

const VERSIONS: [Version; 2] = [
    Version {
        controller: "memory",
        file_system: "cgroup",
        usual_mount: "sys/fs/cgroup/memory",
        limit_file: "memory.limit_in_bytes",
        used: ["total_rss", "total_shmem"],
    },
    Version {
        controller: "",
        file_system: "cgroup2",
        usual_mount: "sys/fs/cgroup",
        limit_file: "memory.max",
        used: ["anon", "shmem"],
    },
];

/// The least room that the process's group or an ancestor has left, if any has a limit.
///
/// `root` stands for `/`. `own_use` gives the process's memory, which each group holds at least.
pub fn room(root: &Path, own_use: impl Fn() -> u64) -> Option<u64> {
    let memberships = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let mounts = read_to_string(root.join("proc/self/mountinfo")).unwrap_or_default();
    let rooms = VERSIONS.iter().filter_map(|version| {
        let (mount, group) = version.locate(&memberships, &mounts)?;
        let folders = group.ancestors().map(|group| root.join(&mount).join(group));
        folders.filter_map(|folder| version.room_in(&folder, &own_use)).min()
    });
    rooms.min()
}

impl Version {
    /// Where the hierarchy is mounted, and the process's group below that. Both are relative.
    fn locate(&self, memberships: &str, mounts: &str) -> Option<(PathBuf, PathBuf)> {
        let has_controller = |list: &str| list.split(',').any(|name| name == self.controller);
        let group = memberships.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            has_controller(controllers).then_some(Path::new(group))
        })?;
        // A container may see only a part of the hierarchy, which starts at `top`.
        let mounted = mounts.lines().find_map(|line| {
            let (place, kind) = line.split_once(" - ")?;
            let (mut place, mut kind) = (place.split(' ').skip(3), kind.split(' '));
            let (top, mount) = (place.next()?, place.next()?.trim_start_matches('/'));
            let ours = kind.next()? == self.file_system
                && (self.controller.is_empty() || has_controller(kind.nth(1)?));
            Some((mount, group.strip_prefix(top).ok().filter(|_| ours)?))
        });
        let (mount, group) = mounted.or(Some(self.usual_mount).zip(group.strip_prefix("/").ok()))?;
        Some((mount.into(), group.into()))
    }

    fn room_in(&self, folder: &Path, own_use: impl Fn() -> u64) -> Option<u64> {
        let limit = read_to_string(folder.join(self.limit_file)).ok()?.trim().parse::<u64>().ok();
        let limit = limit.filter(|&limit| limit < UNLIMITED)?;
        let statistics = read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let lines = statistics.lines().filter_map(|line| line.split_once(' '));
        let used = lines.filter(|(name, _)| self.used.contains(name));
        let used: u64 = used.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum();
        Some(limit.saturating_sub(used.max(own_use())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room_with(name: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = std::env::temp_dir().join(format!("basketry-{name}-{}", std::process::id()));
        for (path, text) in files {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        }
        let found = room(&root, || 10);
        std::fs::remove_dir_all(root).unwrap();
        found
    }

    #[test]
    fn the_tightest_ancestor_decides() {
        let files = [
            ("proc/self/cgroup", "0::/jobs/7/step\n"),
            ("sys/fs/cgroup/jobs/7/step/memory.max", "max\n"),
            ("sys/fs/cgroup/jobs/7/memory.max", "500\n"),
            ("sys/fs/cgroup/jobs/memory.max", "900\n"),
            ("sys/fs/cgroup/jobs/memory.stat", "anon 600\nfile 250\nshmem 20\nanon_thp 9\n"),
        ];
        assert_eq!(room_with("ancestors", &files), Some(280));
        assert_eq!(room_with("own", &files[..3]), Some(490));
        assert_eq!(room_with("none", &files[..2]), None);
    }

    #[test]
    fn a_container_sees_a_part_of_version_1() {
        let files = [
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/a/job\n0::/\n"),
            ("proc/self/mountinfo", "40 36 0:36 /docker/a /groups rw - cgroup cgroup rw,memory\n"),
            ("groups/memory.limit_in_bytes", "9223372036854771712\n"),
            ("groups/job/memory.limit_in_bytes", "500\n"),
            ("groups/job/memory.stat", "rss 1\ntotal_cache 300\ntotal_rss 100\n"),
        ];
        assert_eq!(room_with("container", &files), Some(400));
    }
}
