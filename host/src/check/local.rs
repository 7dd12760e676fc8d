//! Checks a run's files in this process.

use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, stream};

use super::Results;
use super::batches::Job;
use super::decode::Encoding;
use super::inputs::{Input, Inputs, Role};
use crate::finding::Finding;
use crate::registry::{Mode, Plugin};
use crate::request::SourceFile;
use crate::sandbox::{Code, CodeStore, Failure, Limits, Report, Sandbox, Workload};
use crate::{cli, system, text};

pub struct Local {
    pub plugins: Vec<Plugin>,
    pub code_store: CodeStore,
    pub limits: Limits,
    pub staged_root: Option<String>,
}

/// A file that a plugin claims.
type Claimed<'a> = (&'a Arc<SourceFile>, Encoding);

impl Local {
    pub async fn check(&self, inputs: &Inputs) -> Result<Results> {
        let claims = |plugin: &Plugin, input: &Input| {
            input.role != Role::Data && plugin.claims(&input.label)
        };
        let needed: Vec<_> = self
            .plugins
            .iter()
            .filter(|plugin| inputs.all().any(|input| claims(plugin, input)))
            .collect();
        inputs.read_ahead(|input| {
            needed
                .iter()
                .any(|plugin| claims(plugin, input) || plugin.data_files.matches(&input.label))
        })?;

        let sandbox = Sandbox::new(Workload::Command, self.code_store.clone())?;
        let mut results = Results::default();
        let mut jobs = Vec::new();
        for plugin in needed {
            let mut claimed = Vec::new();
            for input in inputs.all().filter(|input| claims(plugin, input)) {
                match input.read() {
                    Ok(file) => claimed.push(file),
                    Err(finding) => results
                        .findings
                        .push(Finding { severity: plugin.worst_severity(), ..finding }),
                }
            }
            if claimed.is_empty() {
                continue;
            }
            let code = match &plugin.package {
                Ok(package) => cli::load(&sandbox, package)
                    .await
                    .map_err(|error| text::excerpt(&format!("{error:#}"), 1000)),
                Err(cause) => Err(cause.clone()),
            };
            match code {
                Ok(code) => jobs.push((
                    plugin,
                    Arc::new(self.job(plugin, code, &claimed, inputs, &mut results)),
                    claimed,
                )),
                Err(cause) => results.add(plugin, &claimed, Err(Failure::NotLoaded(cause))),
            }
        }

        let cores = system::cores();
        let batches = jobs.iter().flat_map(|(plugin, job, claimed)| {
            job.batches(cores).into_iter().map(move |batch| {
                    let job = job.clone();
                    async move {
                        (plugin, claimed, tokio::spawn(async move { job.run(batch).await }).await)
                    }
                })
        });
        let mut finished = stream::iter(batches).buffer_unordered(cores.min(sandbox.slots()));
        while let Some((plugin, claimed, parts)) = finished.next().await {
            for (part, result) in parts? {
                results.add(plugin, &claimed[part], result);
            }
        }
        Ok(results)
    }

    fn job(
        &self,
        plugin: &Plugin,
        code: Arc<Code>,
        claimed: &[Claimed],
        inputs: &Inputs,
        results: &mut Results,
    ) -> Job {
        let mut data = Vec::new();
        for input in inputs.all().filter(|input| plugin.data_files.matches(&input.label)) {
            match input.read() {
                // What the consumer could not read must not satisfy a reference either.
                Ok((_, Encoding::Unknown)) => {}
                Ok((_, Encoding::Utf16)) if !plugin.manifest.accepts_utf16 => {}
                Ok((file, _)) => data.push(file.clone()),
                Err(finding) if input.role == Role::Data => results.findings.push(finding),
                Err(_) => {}
            }
        }
        Job {
            code,
            settings: plugin.settings.clone(),
            limits: plugin.limits(self.limits),
            staged_root: self.staged_root.clone(),
            files: claimed.iter().map(|(file, _)| Arc::clone(file)).collect(),
            data,
        }
    }
}

impl Results {
    fn add(&mut self, plugin: &Plugin, files: &[Claimed], result: Result<Report, Failure>) {
        let report = match result {
            Ok(report) => report,
            Err(failure) => {
                let unpinned = files.len() > 1 && !matches!(failure, Failure::NotLoaded(_));
                let help = unpinned.then(|| {
                    format!(
                        "it failed too often to tell which of {} files is the cause",
                        files.len()
                    )
                });
                let on_file = |(file, _): &Claimed| Finding {
                    help: help.clone(),
                    ..plugin.failure_on(file.path(), &failure)
                };
                self.findings.extend(files.iter().map(on_file));
                return;
            }
        };
        self.findings.extend(plugin.findings(&report));
        for (file, encoding) in files {
            // The encoding of a declined file is nobody's business, unless it kept the plugin from reading it.
            if !report.declines(file.path()) || *encoding == Encoding::Unknown {
                self.findings.extend(encoding.refusal(
                    &plugin.manifest,
                    plugin.worst_severity(),
                    file.path(),
                ));
                if plugin.mode == Mode::Enforce {
                    self.checked.insert(file.path().to_owned());
                }
            }
        }
    }
}
