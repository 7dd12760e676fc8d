//! `vetbox check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::explain;
use super::options::{PluginOptions, SandboxOptions};
use crate::check::output::Format;
use crate::check::{Inputs, Local, Remote, Selection};
use crate::globs::Globs;
use crate::registry::{self, Plugin, Sources};
use crate::text;

const EXAMPLES: &str = "\
Examples:
  vetbox check .                                        Everything that Git does not ignore
  helm template ./chart | vetbox check -                Standard input, as stdin.yaml
  vetbox check app.yaml --data crds/ --stored live/     With CRDs, as an update of live/
  vetbox check hub.toml --as spoa-hub-config.toml       A file whose name no plugin claims
  vetbox check . --format sarif > vetbox.sarif          For code scanning

Exits with 0 without errors, 1 with errors in the files, and 2 if it could not check them.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A file or folder that the files may refer to, but that is not checked; may be repeated
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    /// A file or folder with the earlier versions of Kubernetes objects; may be repeated
    #[arg(long, value_name = "PATH")]
    stored: Vec<PathBuf>,
    /// The folder under which configs know relative data files, such as /etc/haproxy
    #[arg(long, value_name = "DIR")]
    staged_root: Option<String>,
    /// Route the one file under this name
    #[arg(long = "as", value_name = "WIRE_PATH")]
    label: Option<String>,
    /// Leave out the files and folders that match, when searching folders; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Run only this plugin; may be repeated
    #[arg(long = "plugin", value_name = "NAME", conflicts_with = "socket")]
    only: Vec<String>,
    /// Send the files to the validator on this Unix socket instead
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Drop the findings with this rule code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    plugins: PluginOptions,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let exclude =
        args.exclude.iter().map(|glob| glob.trim_end_matches('/').to_owned()).collect::<Vec<_>>();
    let exclude = Globs::try_from(exclude).map_err(anyhow::Error::msg)?;
    let inputs = Inputs::find(&Selection {
        paths: args.paths,
        data: args.data,
        stored: args.stored,
        label: args.label,
        exclude,
    })?;
    let (sources, limits, staged_root) =
        (args.plugins.sources(), args.sandbox.limits(), args.staged_root);

    let (run, plugins) = if let Some(socket) = args.socket {
        let results =
            super::block_on(Remote { socket, timeout: limits.time, staged_root }.check(&inputs))?;
        (
            results
                .into_run(&inputs, &args.ignore, |_| "the server has no plugin for it".to_owned()),
            Vec::new(),
        )
    } else {
        let plugins = choose(&sources, &args.only)?;
        let local =
            Local { plugins, code_store: args.sandbox.code_store(&sources)?, limits, staged_root };
        let results = super::block_on(local.check(&inputs))?;
        let run = results.into_run(&inputs, &args.ignore, |path| {
            registry::why_unchecked(local.plugins.iter(), path)
        });
        (run, local.plugins)
    };

    super::print(&args.format.render(&run, &explain::rules(&plugins), args.deny_warnings))?;
    if run.summary.checked == 0 && run.summary.errors == 0 {
        bail!(
            "nothing was checked: no plugin took any of the files; `vetbox plugin list` shows what each claims"
        );
    }
    Ok(run.summary.exit_code(args.deny_warnings).into())
}

fn choose(sources: &Sources, only: &[String]) -> Result<Vec<Plugin>> {
    let entries = sources.scan()?;
    let names = || entries.iter().map(|entry| entry.name.as_str());
    if let Some(unknown) = only.iter().find(|wanted| !names().any(|name| name == *wanted)) {
        bail!(
            "there is no plugin '{unknown}'; `vetbox plugin list` shows them{}",
            text::did_you_mean(unknown, names())
        );
    }
    entries
        .iter()
        .filter(|entry| only.is_empty() || only.contains(&entry.name))
        .map(Plugin::describe)
        .collect()
}
