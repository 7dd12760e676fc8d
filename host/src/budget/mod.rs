//! The one memory budget of a serving process, and how it is shared out.

mod pool;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use pool::Reserve;
pub use pool::{Lease, Pool};

use crate::protocol::{DECODING_FACTOR, MAX_FRAME_SIZE};
use crate::size::Size;

pub const DEFAULT_BUDGET: usize = 256 << 20;
pub const MIN_BUDGET: usize = 64 << 20;
/// Work up to these sizes has a reserve that larger work cannot take.
const SMALL_FRAME: usize = 64 << 10;
const SMALL_GUEST: usize = 4 << 20;

/// The shares are separate so that a request holding a frame never waits for its own frame's bytes.
#[derive(Debug)]
pub struct Budget {
    pub total: usize,
    /// The binary, threads, connections and idle sandbox slots.
    pub process: usize,
    /// Compiled code that no file backs, and mounted data files.
    pub resident: Arc<Pool>,
    pub cache: usize,
    /// Frames being read, and requests being answered.
    pub frames: Arc<Pool>,
    /// Running guests, and the compiler while the server is serving.
    pub guests: Arc<Pool>,
    /// What the calls of one plugin may hold together.
    pub plugin_share: usize,
}

impl Budget {
    pub fn new(total: usize) -> Result<Self> {
        ensure!(
            total >= MIN_BUDGET,
            "a memory budget of {} is too small; give --memory-budget, and the container, {} or more",
            Size(total),
            Size(MIN_BUDGET)
        );
        let mebibytes = |bytes: usize| bytes >> 20 << 20;
        let (process, resident, cache) =
            (mebibytes(total / 8), mebibytes(total / 32 * 5), mebibytes(total / 32));
        let frames = mebibytes(total / 8).max(DECODING_FACTOR * MAX_FRAME_SIZE + (1 << 20));
        let guests = total - process - resident - cache - frames;
        let plugin_share = mebibytes(guests / 4 * 3);
        Ok(Self {
            total,
            process,
            resident: Pool::new(resident),
            cache,
            frames: Pool::with_shares(
                frames,
                frames,
                Reserve { total: frames / 32, for_each: SMALL_FRAME },
            ),
            guests: Pool::with_shares(
                guests,
                plugin_share,
                Reserve { total: guests / 6, for_each: SMALL_GUEST },
            ),
            plugin_share,
        })
    }

    /// The most memory that one call can be allowed. The rest of the share is the host's side of it.
    pub fn largest_guest(&self) -> usize {
        self.plugin_share - (MAX_FRAME_SIZE + (2 << 20)).min(self.plugin_share / 4)
    }
}

/// The tightest memory limit on this process's cgroup or any above it, in version 1 or 2.
pub fn cgroup_limit() -> Option<usize> {
    limit_below(Path::new("/sys/fs/cgroup"), &fs::read_to_string("/proc/self/cgroup").ok()?)
}

fn limit_below(root: &Path, memberships: &str) -> Option<usize> {
    // Version 1 writes "no limit" as a number near 2^63.
    const UNLIMITED: usize = 1 << 60;
    let limits = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (base, name) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let read = |group: &Path| {
            fs::read_to_string(base.join(group).join(name)).ok()?.trim().parse::<usize>().ok()
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    });
    limits.min().filter(|&limit| limit < UNLIMITED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_to_the_total() {
        for total in [MIN_BUDGET, DEFAULT_BUDGET, 1_000_000_000] {
            let b = Budget::new(total).unwrap();
            assert_eq!(
                b.process
                    + b.resident.capacity()
                    + b.cache
                    + b.frames.capacity()
                    + b.guests.capacity(),
                total
            );
        }
        assert!(
            Budget::new(DEFAULT_BUDGET).unwrap().largest_guest()
                >= crate::sandbox::DEFAULT_MEMORY_LIMIT
        );
    }

    #[test]
    fn reads_both_cgroup_versions() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("pod/memory.max", "1000\n"),
            ("pod/box/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/box/memory.limit_in_bytes", "2000\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let limits = ["0::/pod/box", "3:cpu:/pod\n4:memory:/box", "4:memory:/"]
            .map(|text| limit_below(root.path(), text));
        assert_eq!(limits, [Some(1000), Some(2000), None]);
    }
}
