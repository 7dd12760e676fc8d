//! One plugin: its manifest and its operator file, joined.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::operator::{self, MAX_OPERATOR_FILE_SIZE, Mode, OperatorFile, OperatorLimits, Pin};
use super::{Entry, bundled};
use crate::finding::{Finding, Severity, code};
use crate::globs::Globs;
use crate::package::{Manifest, Outline, Package};
use crate::sandbox::{Failure, Limits, Report};
use crate::toml_file::TomlFile;
use crate::{files, text};

#[derive(Debug)]
pub struct Plugin {
    /// The file's name, which need not be the manifest's: two versions can then run side by side.
    pub name: String,
    /// `bundled`, or the component's path.
    pub origin: String,
    pub operator_file: Option<PathBuf>,
    /// An error says why the plugin will not load. It then fails the files that it claims.
    pub package: Result<Package, String>,
    /// Empty if the component has none.
    pub manifest: Manifest,
    pub mode: Mode,
    pub files: Globs,
    pub data_files: Globs,
    pub allow_secrets: Globs,
    pub ignore: Vec<String>,
    pub settings: Arc<str>,
    limits: OperatorLimits,
}

impl Plugin {
    /// Reads a plugin's files. It fails if its globs are unknown or its operator file is wrong.
    pub fn describe(entry: &Entry) -> Result<Self> {
        let name = &entry.name;
        let operator_file = entry.operator_file.as_ref().map(|file| file.path.clone());
        let label = operator_file
            .as_ref()
            .map_or(format!("{name}.toml"), |path| path.display().to_string());
        let text = match &operator_file {
            Some(path) => String::from_utf8(files::read(path, MAX_OPERATOR_FILE_SIZE)?)
                .map_err(|_| anyhow!("{label}:1: the file is not UTF-8; save it as UTF-8"))?,
            None => String::new(),
        };
        let toml = TomlFile::new(&label, &text);
        let operator: OperatorFile = toml.deserialize()?;
        if entry.is_orphan() {
            let hint = text::did_you_mean(name, bundled::ALL.iter().map(|plugin| plugin.name));
            bail!(
                "{label}:1: there is no plugin '{name}'; put {name}.wasm beside this file, or remove it{hint}"
            );
        }

        let origin = entry
            .component
            .as_ref()
            .map_or("bundled".to_owned(), |file| file.path.display().to_string());
        Manifest::check_name(name).with_context(|| origin.clone())?;
        let (mut package, manifest) = open(entry);
        if manifest.is_none() && operator.files.is_none() && operator.mode != Mode::Off {
            let cause = package.map_or_else(
                |error| format!("{error:#}"),
                |_| format!("it has no manifest; build it with `vetbox plugin build`, or set `files` in {label}"),
            );
            bail!("{origin}: cannot tell which files this plugin checks: {cause}");
        }
        let manifest = manifest.unwrap_or_default();

        package = package.and_then(|package| check_pin(package, operator.sha256.as_ref()));
        let files = operator.files.unwrap_or_else(|| manifest.files.clone());
        let settings = Value::Object(operator.settings);
        let in_use = operator.mode != Mode::Off && !files.patterns().is_empty();
        if let Some(schema) =
            manifest.settings_schema.as_ref().filter(|_| in_use && package.is_ok())
        {
            match operator::check_settings(&toml, &settings, schema) {
                Ok(Ok(())) => {}
                Ok(Err(error)) if operator_file.is_some() => return Err(error),
                Ok(Err(error)) => package = Err(error.context("it needs settings")),
                Err(error) => package = Err(error),
            }
        }
        Ok(Self {
            name: name.clone(),
            origin,
            operator_file,
            package: package.map_err(|error| text::excerpt(&format!("{error:#}"), 1000)),
            mode: operator.mode,
            files,
            data_files: operator.data_files.unwrap_or_else(|| manifest.data_files.clone()),
            manifest,
            allow_secrets: operator.allow_secrets,
            ignore: operator.ignore,
            settings: settings.to_string().into(),
            limits: operator.limits,
        })
    }

    /// Whether any file can reach the plugin.
    pub fn is_in_use(&self) -> bool {
        self.mode != Mode::Off && !self.files.patterns().is_empty()
    }

    pub fn claims(&self, path: &str) -> bool {
        self.mode != Mode::Off && self.files.matches(path)
    }

    /// The operator's limits, or else the defaults. A plugin's time can only be shorter than the default.
    pub fn limits(&self, default: Limits) -> Limits {
        let time = self
            .limits
            .timeout_ms
            .map_or(default.time, |ms| default.time.min(Duration::from_millis(ms.get())));
        let fuel_for_time =
            (u128::from(default.fuel) * time.as_millis() / default.time.as_millis().max(1)) as u64;
        Limits {
            fuel: self.limits.fuel.map_or(fuel_for_time, NonZeroU64::get),
            memory: self.limits.memory.map_or(default.memory, |size| size.0),
            time,
        }
    }

    /// A report's findings, after the operator's ignored codes and mode.
    pub fn findings<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = Finding> + 'a {
        let kept = report.findings.iter().filter(|finding| !self.ignore.contains(&finding.code));
        kept.map(|finding| Finding {
            severity: finding.severity.max(self.worst_severity()),
            ..finding.clone()
        })
    }

    /// `check::remote` knows this finding by its wording, as replies do not show its code.
    pub fn failure_on(&self, path: &str, failure: &Failure) -> Finding {
        let message = format!("validator {} failed: {failure}", self.name);
        Finding::on_file(self.worst_severity(), path, code::VALIDATOR_FAILED, message)
    }

    pub fn worst_severity(&self) -> Severity {
        if self.mode == Mode::Enforce { Severity::Error } else { Severity::Warning }
    }
}

/// A component that will not load may still have a manifest, which tells whose files fail.
fn open(entry: &Entry) -> (Result<Package>, Option<Manifest>) {
    let mut manifest = None;
    let mut inspect = |package: Package, bytes: &[u8]| {
        let outline = Outline::parse(bytes)?;
        let parsed = outline.manifest().map(|parsed| manifest = parsed);
        outline.interface_version()?;
        parsed.map(|()| package)
    };
    let package = match (&entry.component, bundled::find(&entry.name)) {
        (Some(file), _) => {
            Package::read(&file.path).and_then(|(package, bytes)| inspect(package, &bytes))
        }
        (None, Some(bundled)) => inspect(bundled.package(), bundled.bytes),
        (None, None) => Err(anyhow!("it does not exist")),
    };
    (package, manifest)
}

fn check_pin(package: Package, pin: Option<&Pin>) -> Result<Package> {
    let Some(Pin(pinned)) = pin else { return Ok(package) };
    ensure!(
        *pinned == package.digest,
        "its sha256 is {}, but {}.toml pins {}; restore the plugin, or update the pin",
        hex::encode(package.digest),
        package.name,
        hex::encode(pinned)
    );
    Ok(package)
}
