//! `vetbox plugin test`: the author's cases, in the sandbox that a server uses.

mod cases;
mod expected;
mod probes;
mod runner;

use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

use super::build;
use super::project::Project;
use crate::cli;
use crate::package::Package;
use crate::sandbox::{CodeStore, Limits, Sandbox, Usage, Workload};
use crate::size::Size;
use crate::text::printable;
use runner::{Runner, Verdict};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const NOTABLE: Style = AnsiColor::Yellow.on_default();

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder with the plugin.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write what the plugin finds into the .expected files
    #[arg(long)]
    bless: bool,
    /// Show the plugin's log and output for passing cases too
    #[arg(long)]
    log: bool,
}

/// Exits with 1 if a case fails.
pub fn run(args: Args, limits: Limits, store: CodeStore) -> Result<ExitCode> {
    let project = Project::open(&args.dir)?;
    let cases = cases::find(&project)?;
    build::refresh(&project)?;
    let (package, _) = Package::read(&project.output())?;
    let sandbox = Sandbox::new(Workload::Command, store)?;

    cli::block_on(async {
        let code = cli::load(&sandbox, &package).await;
        let code = code.with_context(|| format!("cannot load {}", package.origin))?;
        let mut runner = Runner::new(&project.manifest, &code, limits, args.bless);
        let mut failed = 0;
        for case in &cases {
            let verdict = runner.judge(case).await;
            failed += usize::from(verdict.fault.is_some());
            cli::print(&describe(&case.file.to_string_lossy(), &verdict, args.log))?;
        }
        let passed = cases.len() - failed;
        cli::print(&format!("{}{passed} passed, {failed} failed\n", summarize(&runner)))?;
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}

fn describe(name: &str, verdict: &Verdict, always_log: bool) -> String {
    let (style, word) = match verdict {
        Verdict { fault: Some(_), .. } => (BAD, "FAILED"),
        Verdict { blessed: Some(_), .. } => (NOTABLE, "blessed"),
        _ => (GOOD, "ok"),
    };
    let mut text = format!("{style}{word:7}{style:#} {}", printable(name));
    if let Some(Usage { fuel, memory }) = verdict.usage {
        text += &format!(" (fuel {}, memory {})", grouped(fuel), Size(memory));
    }
    text += "\n";
    for line in verdict.blessed.iter().chain(&verdict.fault).flat_map(|details| details.lines()) {
        let style = match line.chars().next() {
            Some('-') => BAD,
            Some('+') => GOOD,
            _ => Style::new(),
        };
        text += &format!("    {style}{}{style:#}\n", printable(line));
    }
    if (always_log || verdict.fault.is_some()) && !verdict.log.trim().is_empty() {
        text += "    the plugin's log and output:\n";
        // The log is escaped already, including the tabs that indent Go's tracebacks.
        let log = verdict.log.trim_matches('\n').replace("\n\\t", "\n    ");
        text.extend(log.lines().map(|line| format!("    | {line}\n")));
    }
    text
}

fn summarize(runner: &Runner) -> String {
    let Runner { peak, limits, probes, undocumented, .. } = runner;
    let warn = |code| {
        format!(
            "{NOTABLE}warning{NOTABLE:#} plugin.toml lacks [rules.\"{code}\"], which `vetbox explain` shows\n"
        )
    };
    format!(
        "{}\ntried {probes} empty, truncated and non-ASCII variants\n\
         most fuel:   {} of {} ({:.2}%)\n\
         most memory: {} of {} ({:.0}%)\n",
        undocumented.iter().map(warn).collect::<String>(),
        grouped(peak.fuel),
        grouped(limits.fuel),
        100.0 * peak.fuel as f64 / limits.fuel as f64,
        Size(peak.memory),
        Size(limits.memory),
        100.0 * peak.memory as f64 / limits.memory as f64
    )
}

/// `1,234,567`.
fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
