//! How many workers the machine, container or cluster job can carry.

use std::path::Path;
use std::{env, fs, thread};

use sysinfo::System;

const MIB: u64 = 1 << 20;
/// This much memory is left for the build's JVM, the engine and the JVM that takes timings.
const RESERVED_MEMORY: u64 = 768 * MIB;
const MEMORY_PER_WORKER: u64 = 768 * MIB;

pub fn affordable_workers() -> usize {
    // The standard library allows for the affinity mask and for cgroups' CPU quotas.
    let cpus = thread::available_parallelism().map_or(1, |cpus| cpus.get() as u64);
    let cpus = slurm("SLURM_CPUS_ON_NODE").map_or(cpus, |granted| granted.min(cpus));

    let mut system = System::new();
    system.refresh_memory();
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [
        cgroup_memory(&membership, Path::new("/sys/fs/cgroup")),
        slurm("SLURM_MEM_PER_NODE").map(|mebibytes| mebibytes.saturating_mul(MIB)),
    ];
    workers_within(cpus, limits.into_iter().flatten().fold(system.total_memory(), u64::min))
}

fn workers_within(cpus: u64, memory: u64) -> usize {
    cpus.min(memory.saturating_sub(RESERVED_MEMORY) / MEMORY_PER_WORKER).max(1) as usize
}

/// Slurm writes 0 for "no limit".
fn slurm(variable: &str) -> Option<u64> {
    env::var(variable).ok()?.parse().ok().filter(|&granted| granted > 0)
}

/// The tightest limit on this process's cgroup or any above it, in either version of cgroups.
fn cgroup_memory(membership: &str, mount: &Path) -> Option<u64> {
    let limit_files = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (hierarchy, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        Some(Path::new(group).ancestors().map(move |group| hierarchy.join(group).join(file)))
    });
    limit_files.flatten().filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcer_of_cpu_and_memory_decides() {
        assert_eq!(workers_within(2, 24_000 * MIB), 2);
        assert_eq!(workers_within(64, 4096 * MIB), 4);
        assert_eq!(workers_within(64, 256 * MIB), 1);
    }

    #[test]
    fn a_limit_on_an_enclosing_cgroup_counts() {
        let mount = tempfile::tempdir().unwrap();
        let limits = [("job/step/memory.max", "max\n"), ("job/memory.max", "4096\n")];
        for (file, limit) in limits.into_iter().chain([("memory/memory.limit_in_bytes", "512\n")]) {
            let file = mount.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        assert_eq!(cgroup_memory("0::/job/step\n", mount.path()), Some(4096));
        assert_eq!(cgroup_memory("5:cpu:/job\n4:memory:/docker/abc\n", mount.path()), Some(512));
        assert_eq!(cgroup_memory("0::/\n", mount.path()), None);
    }
}
