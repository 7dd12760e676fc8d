//! Calls one plugin on many files: in a few large batches, split only to pin a failure on its file.

use std::ops::Range;
use std::sync::Arc;

use crate::request::{Request, SourceFile};
use crate::sandbox::{Call, Code, Failure, Limits, Report};

/// A batch is worth a core of its own from this size.
const MIN_BATCH_BYTES: usize = 64 << 10;
/// Every batch looks through all the data files, so their number must not grow with the run.
const MAX_BATCHES: usize = 8;
/// A call gets its limits once more for each time this fits in its files.
const BYTES_PER_BUDGET: usize = 2 << 20;
/// A 32-bit guest cannot use more.
const MAX_MEMORY: usize = u32::MAX as usize;
/// A batch stops splitting after pinning this many crashes, so a plugin that fails on everything ends soon.
const MAX_PINNED: usize = 256;
/// A timeout is that much slower to pin.
const CRASHES_PER_TIMEOUT: usize = 64;

/// One plugin's part of a run.
pub struct Job {
    pub code: Arc<Code>,
    pub settings: Arc<str>,
    pub limits: Limits,
    pub staged_root: Option<String>,
    /// Both are sorted by path. `data` includes those of `files` that the plugin wants as data too.
    pub files: Vec<Arc<SourceFile>>,
    pub data: Vec<Arc<SourceFile>>,
}

impl Job {
    /// Ranges of `files`, of about equal size.
    pub fn batches(&self, cores: usize) -> Vec<Range<usize>> {
        let target = (size(&self.files) / cores.min(MAX_BATCHES)).max(MIN_BATCH_BYTES);
        let (mut batches, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (index, file) in self.files.iter().enumerate() {
            bytes += file.content().len();
            if bytes > target || index + 1 == self.files.len() {
                batches.push(start..index + 1);
                (start, bytes) = (index + 1, 0);
            }
        }
        batches
    }

    /// The result for each part that the batch ended up in.
    pub async fn run(&self, batch: Range<usize>) -> Vec<(Range<usize>, Result<Report, Failure>)> {
        let (mut waiting, mut results, mut pinned) = (vec![batch], Vec::new(), 0);
        while let Some(part) = waiting.pop() {
            let result = self.code.call(&self.call(&self.files[part.clone()])).await.result;
            if let Err(failure) = &result {
                if part.len() > 1 && pinned < MAX_PINNED {
                    let middle = part.start + part.len() / 2;
                    waiting.extend([middle..part.end, part.start..middle]);
                    continue;
                }
                pinned += if failure.is_timeout() { CRASHES_PER_TIMEOUT } else { 1 };
            }
            results.push((part, result));
        }
        results
    }

    fn call(&self, files: &[Arc<SourceFile>]) -> Call {
        let in_batch = |other: &SourceFile| {
            files.binary_search_by(|file| file.path().cmp(other.path())).is_ok()
        };
        let data: Vec<_> = self.data.iter().filter(|file| !in_batch(file)).cloned().collect();
        // Data files are mostly only searched, which is far cheaper than checking them.
        let budgets = 1 + (size(files) + size(&data) / 8) / BYTES_PER_BUDGET;
        let limits = Limits {
            fuel: self.limits.fuel.saturating_mul(budgets as u64),
            memory: self.limits.memory.saturating_mul(budgets).min(MAX_MEMORY),
            time: self.limits.time.saturating_mul(budgets as u32),
        };
        let request =
            Request { files: files.to_vec(), data, staged_root: self.staged_root.clone() };
        Call { request: Arc::new(request), settings: self.settings.clone(), limits }
    }
}

fn size(files: &[Arc<SourceFile>]) -> usize {
    files.iter().map(|file| file.content().len()).sum()
}
