//! Plugins' raw answers, least recently used first out, bounded in bytes.

use std::sync::Arc;

use lru::LruCache;

use crate::digest::Digest;
use crate::finding::Finding;
use crate::sandbox::{Failure, Report};

/// The table's node, the key and the allocations around an answer.
const ENTRY_OVERHEAD: usize = 256;

pub type Answer = Arc<Result<Report, Failure>>;

pub struct Cache {
    entries: LruCache<Digest, (Answer, usize)>,
    bytes: usize,
    capacity: usize,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self { entries: LruCache::unbounded(), bytes: 0, capacity }
    }

    pub fn get(&mut self, key: &Digest) -> Option<Answer> {
        self.entries.get(key).map(|(answer, _)| answer.clone())
    }

    /// Keeps an answer, unless the same call might give another, or it would push out too much.
    pub fn insert(&mut self, key: Digest, answer: &Answer) {
        let weight = ENTRY_OVERHEAD
            + match &**answer {
                Ok(report) => {
                    let declined =
                        report.declined.iter().map(|path| 2 * size_of::<String>() + path.len());
                    report.findings.iter().map(Finding::weight).chain(declined).sum()
                }
                Err(failure) if failure.is_repeatable() => failure.to_string().len(),
                Err(_) => return,
            };
        if weight > self.capacity / 4 {
            return;
        }
        self.bytes += weight;
        self.bytes -=
            self.entries.put(key, (answer.clone(), weight)).map_or(0, |(_, weight)| weight);
        while self.bytes > self.capacity {
            let Some((_, (_, weight))) = self.entries.pop_lru() else { break };
            self.bytes -= weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_the_least_recently_used() {
        let mut cache = Cache::new(4 * ENTRY_OVERHEAD);
        for key in 0..5 {
            cache.get(&[0; 32]);
            cache.insert([key; 32], &Arc::new(Ok(Report::default())));
        }
        assert_eq!(
            [0, 1, 2, 3, 4].map(|key| cache.get(&[key; 32]).is_some()),
            [true, false, true, true, true]
        );
    }

    #[test]
    fn keeps_only_failures_that_would_repeat() {
        let mut cache = Cache::new(1 << 20);
        cache.insert([0; 32], &Arc::new(Err(Failure::OutOfFuel)));
        cache.insert([1; 32], &Arc::new(Err(Failure::OutOfTime)));
        assert_eq!([0, 1].map(|key| cache.get(&[key; 32]).is_some()), [true, false]);
    }
}
