//! The memory that this process can really get.

use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Returns the least of the system's free memory, the container's limit and that of `ulimit`.
pub(super) fn memory() -> Option<u64> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let free = system.ok().map(|system| system.available_memory()).filter(|&bytes| bytes > 0);
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let container = control_group_limit(&groups, Path::new("/sys/fs/cgroup"));
    [free, container, address_space_limit()].into_iter().flatten().min()
}

/// Returns the lowest limit on Linux's control groups that a process is in, or on those above them.
///
/// `sysinfo` gives up at a group without a memory controller, and so misses a batch job's limit above it.
fn control_group_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (folder, file) = match controllers {
            "" => (mount.into(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mount.join(controllers), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        // In a container only the top of the path may exist. No limit is written as "max".
        let read = |group: &Path| {
            std::fs::read_to_string(Path::join(&folder, group).join(file)).ok()?.trim().parse().ok()
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

/// Half of the addresses that `ulimit` allows go to memory that is only reserved.
#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|resource| Some(getrlimit(resource).current? / 2))
        .min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

#[test]
fn the_lowest_limit_above_a_group_counts() {
    let mount = tempfile::tempdir().unwrap();
    for (file, limit) in [
        ("jobs/memory.max", "500\n"),
        ("jobs/7/memory.max", "max\n"),
        ("memory/memory.limit_in_bytes", "300\n"),
    ] {
        let file = mount.path().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, limit).unwrap();
    }
    let limit = |groups| control_group_limit(groups, mount.path());
    assert_eq!(limit("0::/jobs/7\n"), Some(500));
    assert_eq!(limit("5:cpu:/jobs\n4:memory:/docker/1f\n0::/\n"), Some(300));
    assert_eq!(limit("0::/other\n"), None);
}
