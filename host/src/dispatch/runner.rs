//! Gets one plugin's answer: from the cache, from an identical call in flight, or from the sandbox.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use futures::future::{BoxFuture, FutureExt, WeakShared};
use tokio::sync::Semaphore;

use super::cache::{Answer, Cache};
use super::{Scheduler, Validator};
use crate::budget::{Budget, Lease, Pool};
use crate::digest::Digest;
use crate::finding::Severity;
use crate::metrics::Metrics;
use crate::request::Request;
use crate::sandbox::{Call, Code, FUEL_SLICE, Failure};

pub struct Runner {
    known: Mutex<Known>,
    slots: Arc<Semaphore>,
    memory: Arc<Pool>,
    scheduler: Scheduler,
    metrics: Option<Arc<Metrics>>,
}

struct Known {
    cache: Cache,
    /// Weak, so that a call stops once nobody waits for it.
    in_flight: HashMap<Digest, WeakShared<BoxFuture<'static, Answer>>>,
}

impl Runner {
    pub fn new(
        slots: usize,
        budget: &Budget,
        scheduler: Scheduler,
        metrics: Option<Arc<Metrics>>,
    ) -> Self {
        let known =
            Mutex::new(Known { cache: Cache::new(budget.cache), in_flight: HashMap::new() });
        Self {
            known,
            slots: Arc::new(Semaphore::new(slots)),
            memory: budget.guests.clone(),
            scheduler,
            metrics,
        }
    }

    pub async fn run(
        self: &Arc<Self>,
        validator: &Arc<Validator>,
        visible: Request,
        memory: &Arc<Lease>,
    ) -> Answer {
        let code = match &validator.code {
            Ok(code) => code,
            Err(cause) => return Arc::new(Err(Failure::NotLoaded(cause.clone()))),
        };
        let count = |result| {
            self.metrics
                .iter()
                .for_each(|metrics| metrics.cache_lookup(&validator.plugin.name, result))
        };
        let key = validator.cache_key(&visible);
        let call = {
            let mut known = self.known();
            if let Some(answer) = known.cache.get(&key) {
                count("hit");
                return answer;
            }
            if let Some(call) = known.in_flight.get(&key).and_then(WeakShared::upgrade) {
                count("joined");
                call
            } else {
                count("miss");
                let flight = Flight { runner: self.clone(), key, _request_memory: memory.clone() };
                let call = flight.fly(validator.clone(), code.clone(), visible).boxed().shared();
                known.in_flight.extend(call.downgrade().map(|weak| (key, weak)));
                call
            }
        };
        call.await
    }

    /// Counts an answer, and logs a failure by its kind alone: its words may quote a file.
    pub fn record(&self, plugin: &str, answer: &Answer) {
        let outcome = match &**answer {
            Ok(report) => report
                .findings
                .iter()
                .map(|finding| finding.severity)
                .min()
                .map_or("valid", Severity::as_str),
            Err(failure) => {
                tracing::warn!(plugin, cause = failure.kind(), "validator failed");
                failure.kind()
            }
        };
        self.metrics.iter().for_each(|metrics| metrics.answer(plugin, outcome));
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A call in flight, which leaves the table when it ends or is abandoned.
struct Flight {
    runner: Arc<Runner>,
    key: Digest,
    _request_memory: Arc<Lease>,
}

impl Flight {
    async fn fly(self, validator: Arc<Validator>, code: Arc<Code>, visible: Request) -> Answer {
        let runner = &self.runner;
        // The plugin's own turn comes first, so that its queue holds none of the shared slots.
        let permits = (
            validator.turns.clone().acquire_owned().await,
            runner.slots.clone().acquire_owned().await,
        );
        let call = Call {
            request: Arc::new(visible),
            settings: validator.plugin.settings.clone(),
            limits: validator.limits,
        };
        let (pool, group) = (runner.memory.clone(), validator.group);
        let work = async move {
            let (outcome, spent) = code.call_until_dropped(&call, Some((&pool, group))).await;
            // The reply need not wait for the wipe, but the slot is not free until after it.
            tokio::spawn(async move { drop((spent, permits)) });
            outcome
        };

        let started = Instant::now();
        // Cleared until the call ends, so that one which is abandoned does not count as quick.
        let outcome = match validator.quick.swap(false, Relaxed) {
            true => runner.scheduler.start_here(work).await,
            false => runner.scheduler.start_elsewhere(work).await,
        };
        let outcome = outcome
            .unwrap_or_else(|| Failure::Unexpected("the host lost its call".to_owned()).into());
        validator.quick.store(outcome.usage.fuel < FUEL_SLICE, Relaxed);

        let plugin = validator.plugin.name.as_str();
        runner
            .metrics
            .iter()
            .for_each(|metrics| metrics.call(plugin, outcome.usage, started.elapsed()));
        tracing::debug!(
            plugin,
            fuel = outcome.usage.fuel,
            memory = outcome.usage.memory,
            "call ended"
        );
        if !outcome.log.is_empty() {
            tracing::trace!(plugin, output = outcome.log, "plugin output");
        }
        let answer = Arc::new(outcome.result);
        runner.known().cache.insert(self.key, &answer);
        answer
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        self.runner.known().in_flight.remove(&self.key);
    }
}
