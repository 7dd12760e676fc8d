//! Judges one case: first its findings, then whether its awkward variants make the plugin fail.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail};
use similar::TextDiff;

use super::cases::Case;
use super::{expected, probes};
use crate::author::project::read_text;
use crate::files;
use crate::package::Manifest;
use crate::request::{Request, SourceFile};
use crate::sandbox::{Call, Code, Limits, Outcome, Report, Usage};
use crate::text;

/// A case is truncated in as many places as this much fuel pays for, within the two bounds.
const FUEL_FOR_CUTS: u64 = 1_000_000_000;
const FEWEST_CUTS: u64 = 4;
const MOST_CUTS: u64 = 64;
const SHOWN_INPUT_BYTES: usize = 400;

#[derive(Default)]
pub struct Verdict {
    /// Why the case failed.
    pub fault: Option<String>,
    /// The change that `--bless` made.
    pub blessed: Option<String>,
    /// Of the case itself, if it ran.
    pub usage: Option<Usage>,
    /// Of the call that failed, or else of the case itself.
    pub log: String,
}

pub struct Runner<'a> {
    manifest: &'a Manifest,
    code: &'a Code,
    pub limits: Limits,
    bless: bool,
    /// The most that any case took.
    pub peak: Usage,
    pub probes: usize,
    /// The plugin's own rule codes that were reported and that its manifest lacks.
    pub undocumented: BTreeSet<String>,
}

impl<'a> Runner<'a> {
    pub fn new(manifest: &'a Manifest, code: &'a Code, limits: Limits, bless: bool) -> Self {
        Self {
            manifest,
            code,
            limits,
            bless,
            peak: Usage::default(),
            probes: 0,
            undocumented: BTreeSet::new(),
        }
    }

    pub async fn judge(&mut self, case: &Case) -> Verdict {
        let mut verdict = Verdict::default();
        let result = self.run(case, &mut verdict).await;
        Verdict { fault: result.err().map(|error| format!("{error:#}")), ..verdict }
    }

    async fn run(&mut self, case: &Case, verdict: &mut Verdict) -> Result<()> {
        let call = case.call(self.manifest, self.limits)?;
        let Outcome { result, usage, log } = self.code.call(&call).await;
        // A call that the clock stopped leaves no figures.
        verdict.usage = Some(usage).filter(|usage| usage.fuel > 0);
        verdict.log = log;
        self.peak.fuel = self.peak.fuel.max(usage.fuel);
        self.peak.memory = self.peak.memory.max(usage.memory);
        let report = match result {
            Ok(report) => report,
            Err(failure) => bail!("the plugin failed: {failure}"),
        };
        self.note_codes(&report);
        verdict.blessed =
            self.compare(case, &expected::render(&report, call.request.files[0].path()))?;
        self.probe(&call, usage, verdict).await
    }

    /// Returns the difference if it was blessed, and fails with it if not.
    fn compare(&self, case: &Case, found: &str) -> Result<Option<String>> {
        let path = case.expected_file();
        let stored = path.exists().then(|| read_text(&path)).transpose()?;
        let stored = stored.as_deref().map(expected::normalize);
        if stored.as_deref() == Some(found) {
            return Ok(None);
        }
        let difference = TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(stored.as_deref().unwrap_or(""), found)
            .unified_diff()
            .header(&path.display().to_string(), "found")
            .to_string();
        if self.bless {
            files::write_atomically(&path, found.as_bytes())?;
            return Ok(Some(difference));
        }
        match stored {
            Some(_) => bail!("{difference}if the new findings are right, run with --bless"),
            None => {
                bail!("{difference}{} is missing; run with --bless to write it", path.display())
            }
        }
    }

    async fn probe(&mut self, call: &Call, usage: Usage, verdict: &mut Verdict) -> Result<()> {
        let file = &call.request.files[0];
        let cuts = (FUEL_FOR_CUTS / usage.fuel.max(1)).clamp(FEWEST_CUTS, MOST_CUTS);
        for probe in probes::variants(file.content(), cuts as usize) {
            let request = Request {
                files: vec![SourceFile::new(file.path(), probe.text.as_str())],
                data: call.request.data.clone(),
                staged_root: call.request.staged_root.clone(),
            };
            let outcome = self.code.call(&Call { request: request.into(), ..call.clone() }).await;
            self.probes += 1;
            if let Err(failure) = outcome.result {
                verdict.log = outcome.log;
                let input = text::excerpt(&probe.text, SHOWN_INPUT_BYTES);
                bail!("given {}, the plugin failed: {failure}\nthe input: \"{input}\"", probe.name);
            }
        }
        Ok(())
    }

    /// A code in another namespace is another plugin's to document.
    fn note_codes(&mut self, report: &Report) {
        let Manifest { name, rules, .. } = self.manifest;
        let is_own =
            |code: &str| code.split_once('/').is_none_or(|(namespace, _)| namespace == name);
        let codes = report.findings.iter().map(|finding| &finding.code);
        self.undocumented
            .extend(codes.filter(|code| is_own(code) && !rules.contains_key(*code)).cloned());
    }
}
