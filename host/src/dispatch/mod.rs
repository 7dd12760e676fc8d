//! A server's request in, its verdict out: routing, the cache, turns at the sandbox, and merging.

mod cache;
mod findings;
mod runner;
mod scheduler;
mod validator;

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;

pub use runner::Runner;
pub use scheduler::Scheduler;
pub use validator::Validator;

use crate::budget::Lease;
use crate::finding::{Finding, Severity, code};
use crate::registry::Mode;
use crate::request::{Request, SourceFile};
use crate::sandbox::{Failure, Report};
use crate::text;
use findings::Findings;
use validator::Route;

/// What happens to a file that no plugin checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Unmatched {
    Error,
    Warn,
    Allow,
}

/// What the server serves with. A request keeps the one that it started with.
#[derive(Default)]
pub struct Lineup {
    pub validators: Vec<Arc<Validator>>,
    pub mounted: Arc<Mounted>,
}

/// The files of `serve --data`.
#[derive(Default)]
pub struct Mounted {
    pub files: Vec<Arc<SourceFile>>,
    pub memory: Vec<Lease>,
}

pub enum Verdict {
    /// Sorted, and few enough for one reply.
    Findings(Vec<Finding>),
    /// A plugin ran out of fuel or time, and no other found an error.
    TimedOut,
}

pub struct Dispatcher {
    lineup: RwLock<Arc<Lineup>>,
    runner: Arc<Runner>,
    unmatched: Unmatched,
}

/// One plugin's part of a verdict.
#[derive(Default)]
struct Answer {
    findings: Findings,
    /// Kept apart, because they are only reported beside other errors.
    timeouts: Findings,
    /// The indices of the request's files that need no other validator.
    settled: Vec<usize>,
}

impl Dispatcher {
    pub fn new(runner: Runner, unmatched: Unmatched) -> Self {
        Self { lineup: RwLock::default(), runner: Arc::new(runner), unmatched }
    }

    pub fn lineup(&self) -> Arc<Lineup> {
        self.lineup.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_lineup(&self, lineup: Lineup) {
        *self.lineup.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(lineup);
    }

    /// `memory` pays for the request, and is held for as long as any guest uses its files.
    /// Dropping the future stops the work, unless an identical request still waits for it.
    pub async fn dispatch(&self, mut request: Request, memory: Lease, started: Instant) -> Verdict {
        let (lineup, memory) = (self.lineup(), Arc::new(memory));
        // Mounted files go last, so a data file of the request wins over one with its path.
        request.data.extend(lineup.mounted.files.iter().cloned());
        request.sort_data();

        let routes = lineup
            .validators
            .iter()
            .filter_map(|validator| Some((validator, validator.route(&request)?)));
        let answers =
            routes.map(|(validator, route)| self.ask(validator, route, &request, &memory, started));

        let (mut findings, mut timeouts) = (Findings::default(), Findings::default());
        let mut settled = vec![false; request.files.len()];
        for answer in join_all(answers).await {
            findings.merge(answer.findings);
            timeouts.merge(answer.timeouts);
            answer.settled.into_iter().for_each(|index| settled[index] = true);
        }
        let unchecked = request.files.iter().zip(settled).filter(|(_, settled)| !settled);
        findings.extend(unchecked.filter_map(|(file, _)| self.unmatched(file.path(), &lineup)));
        if timeouts.has_errors() && !findings.has_errors() {
            return Verdict::TimedOut;
        }
        findings.merge(timeouts);
        Verdict::Findings(findings.finish(request.files.first().map_or("", |file| file.path())))
    }

    async fn ask(
        &self,
        validator: &Arc<Validator>,
        route: Route,
        request: &Request,
        memory: &Arc<Lease>,
        started: Instant,
    ) -> Answer {
        let plugin = &validator.plugin;
        let path = |index: &usize| request.files[*index].path();
        let mut answer = Answer::default();
        answer.findings.extend(route.withheld.iter().map(|index| validator.withheld(path(index))));

        let result = match route.shown.is_empty() {
            true => Arc::new(Ok(Report::default())),
            false => {
                let deadline = deadline(started, validator.limits.time);
                let result = tokio::time::timeout_at(
                    deadline,
                    self.runner.run(validator, route.visible, memory),
                )
                .await;
                let result = result.unwrap_or_else(|_| Arc::new(Err(Failure::OutOfTime)));
                self.runner.record(&plugin.name, &result);
                result
            }
        };
        match &*result {
            Ok(report) => answer.findings.extend(plugin.findings(report)),
            Err(failure) => {
                let list =
                    if failure.is_timeout() { &mut answer.timeouts } else { &mut answer.findings };
                list.extend(
                    route.shown.iter().map(|index| plugin.failure_on(path(index), failure)),
                );
            }
        }
        if plugin.mode == Mode::Enforce {
            let declined =
                |index: &usize| (*result).as_ref().is_ok_and(|report| report.declines(path(index)));
            answer.settled = route
                .shown
                .into_iter()
                .filter(|index| !declined(index))
                .chain(route.withheld)
                .collect();
        }
        answer
    }

    fn unmatched(&self, path: &str, lineup: &Lineup) -> Option<Finding> {
        let severity = match self.unmatched {
            Unmatched::Error => Severity::Error,
            Unmatched::Warn => Severity::Warning,
            Unmatched::Allow => return None,
        };
        let plugins = lineup.validators.iter().map(|validator| &validator.plugin);
        let reason = crate::registry::why_unchecked(plugins, path);
        let finding = Finding::on_file(
            severity,
            path,
            code::UNMATCHED,
            // `check::remote` knows this finding by its first three words.
            format!("no validator matches {}", text::printable(path)),
        );
        Some(finding.with_help(format!(
            "{reason}: add a plugin for it, narrow the sender's `files`, or set --unmatched"
        )))
    }
}

/// A little before `timeout` is up, because the controller's clock started before ours.
pub fn deadline(started: Instant, timeout: Duration) -> Instant {
    started + timeout - (timeout / 20).min(Duration::from_millis(250))
}
