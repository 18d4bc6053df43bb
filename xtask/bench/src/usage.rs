//! What a process and all its descendants hold.

use std::iter;
use std::process::Child;

use itertools::Itertools;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub struct Usage {
    pub mebibytes: usize,
    pub threads: usize,
    pub handles: usize,
}

/// What a process holds without its descendants.
pub fn own_mebibytes(process: u32) -> usize {
    let (process, mut system) = (Pid::from_u32(process), System::new());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[process]),
        true,
        ProcessRefreshKind::nothing().with_memory(),
    );
    system.process(process).map_or(0, |process| (process.memory() >> 20) as usize)
}

impl Usage {
    pub fn of(child: &Child) -> Usage {
        let root = Pid::from_u32(child.id());
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().with_memory());
        let is_ours = |process: &&Process| {
            iter::successors(Some(process.pid()), |&pid| system.process(pid)?.parent()).any(|pid| pid == root)
        };
        let tasks = system.processes().values().filter(is_ours).collect_vec();
        let processes = tasks.iter().filter(|task| task.thread_kind().is_none());
        Usage {
            mebibytes: processes.clone().map(|process| (process.memory() >> 20) as usize).sum(),
            threads: tasks.len(),
            handles: processes.filter_map(|process| process.open_files()).sum(),
        }
    }
}
