//! The few things that vetbox asks of the operating system beyond files and sockets.

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setpriority_process, setrlimit};

/// A third of a normal thread's weight. Any less, and background work would sit on memory that others wait for.
const BACKGROUND_NICENESS: i32 = 5;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Makes a process give way to others. Priority is a courtesy, so a refusal is ignored.
pub fn lower_priority(process: u32) {
    setpriority_process(Pid::from_raw(process as i32), BACKGROUND_NICENESS).ok();
}

/// Only Linux keeps a priority for each thread.
pub fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        lower_priority(0);
    }
}

/// Allows up to `wanted` open files, and returns how many are allowed.
pub fn allow_open_files(wanted: u64) -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(wanted);
    let raised = wanted.min(maximum.unwrap_or(wanted));
    if raised > current
        && setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum }).is_ok()
    {
        return raised;
    }
    current.min(wanted)
}

/// Makes glibc give large blocks back at once and share its heaps between threads. Otherwise freed
/// frames stay resident, outside the memory budget, and each thread reserves 64 MiB of addresses.
pub fn keep_heap_small() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (parameter, value) in [
        (libc::M_MMAP_THRESHOLD, 256 << 10),
        (libc::M_TRIM_THRESHOLD, 2 << 20),
        (libc::M_ARENA_MAX, 2),
    ] {
        // SAFETY: `mallopt` only sets a tuning parameter, and may be called at any time.
        unsafe { libc::mallopt(parameter, value) };
    }
}
