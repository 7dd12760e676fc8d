//! Checks a run's files with a running validator, one file a request, as the controller does.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::{StreamExt, stream};

use super::Results;
use super::decode::Encoding;
use super::inputs::{Input, Inputs, Role};
use crate::client::{Client, Diagnostic, Reply};
use crate::finding::{Finding, Position, Severity, code};
use crate::package::Manifest;
use crate::request::Request;
use crate::size::Size;
use crate::text;

/// The controller's default.
const CONNECTIONS: usize = 4;
/// Up to this size, the run's other files go along as data. They are sent again with every request.
const MAX_SHARED_BYTES: usize = 1 << 20;

pub struct Remote {
    pub socket: PathBuf,
    pub timeout: Duration,
    pub staged_root: Option<String>,
}

impl Remote {
    pub async fn check(&self, inputs: &Inputs) -> Result<Results> {
        inputs.read_ahead(|_| true)?;
        let mut results = Results::default();
        let (mut files, mut data) = (Vec::new(), Vec::new());
        for input in inputs.all() {
            match input.read() {
                Ok((_, Encoding::Unknown)) if input.role != Role::Named => {}
                Ok((file, _)) if input.role == Role::Data => data.push(file.clone()),
                Ok((file, encoding)) => files.push((input, file.clone(), encoding)),
                Err(finding) => results.findings.push(finding),
            }
        }
        if files.iter().map(|(_, file, _)| file.content().len()).sum::<usize>() <= MAX_SHARED_BYTES
        {
            data.extend(files.iter().map(|(_, file, _)| file.clone()));
        } else if files.len() > 1 {
            tracing::warn!(
                "the files are over {} together, so each goes alone; name what they refer to with --data",
                Size(MAX_SHARED_BYTES)
            );
        }

        let client = Client::new(&self.socket, CONNECTIONS, self.timeout);
        let calls = files.iter().map(|(input, file, encoding)| {
            let data = data.iter().filter(|other| other.path() != file.path()).cloned().collect();
            let request =
                Request { files: vec![file.clone()], data, staged_root: self.staged_root.clone() };
            let client = &client;
            async move { (input, encoding, client.validate(&request).await) }
        });
        let mut replies = stream::iter(calls).buffered(CONNECTIONS);
        while let Some((input, encoding, reply)) = replies.next().await {
            match reply {
                Ok(reply) => results.add_reply(input, *encoding, reply),
                Err(error) => bail!("cannot check {}: {error:#}", input.shown),
            }
        }
        Ok(results)
    }
}

impl Results {
    fn add_reply(&mut self, input: &Input, encoding: Encoding, reply: Reply) {
        let errors = reply.errors.into_iter().map(|diagnostic| (Severity::Error, diagnostic));
        let warnings = reply.warnings.into_iter().map(|diagnostic| (Severity::Warning, diagnostic));
        let (unmatched, findings): (Vec<_>, Vec<_>) = errors
            .chain(warnings)
            .partition(|(_, diagnostic)| diagnostic.message.starts_with("no validator matches "));
        self.findings.extend(
            findings
                .into_iter()
                .map(|(severity, diagnostic)| to_finding(severity, diagnostic, &input.label)),
        );
        if unmatched.is_empty() {
            // Nothing says which encodings the other side's consumer reads, so only UTF-8 passes.
            self.findings.extend(encoding.refusal(
                &Manifest::default(),
                Severity::Error,
                &input.label,
            ));
            self.checked.insert(input.label.clone());
        }
    }
}

/// Recovers a code from the wording of `Plugin::failure_on` and `Diagnostic::from_finding`.
fn to_finding(severity: Severity, diagnostic: Diagnostic, asked: &str) -> Finding {
    let Diagnostic { path, line, column, message } = diagnostic;
    let failed = message
        .strip_prefix("validator ")
        .and_then(|rest| rest.split_once(' '))
        .is_some_and(|(_, rest)| rest.starts_with("failed: "));
    // Another vetbox ends its messages with the rule's code.
    let coded = message
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .filter(|(_, code)| code.contains('/') && code::is_for_plugins(code));
    let (message, code) = match coded {
        _ if failed || (path.is_empty() && severity == Severity::Error && line == 0) => {
            (message.as_str(), code::VALIDATOR_FAILED)
        }
        Some(coded) => coded,
        None if message.starts_with("this file was withheld from ") => {
            (message.as_str(), code::WITHHELD)
        }
        None => (message.as_str(), code::REMOTE),
    };
    let finding = Finding::on_file(
        severity,
        if path.is_empty() { asked } else { &path },
        code,
        text::excerpt(message, 4200),
    );
    // The wire cannot say which lines hold secrets.
    Finding { start: Position { line, column }, hide_source: true, ..finding }
}
