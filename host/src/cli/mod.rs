//! The command line.

mod check;
mod explain;
mod logging;
mod options;
mod plugin;
mod probe;
mod serve;

use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::package::Package;
use crate::sandbox::{self, Code, Compiler, Sandbox};
use crate::text;

const EXAMPLES: &str = "\
Examples:
  vetbox check .                                  Check every file that a plugin claims
  helm template ./chart | vetbox check -          Check rendered manifests
  vetbox serve --validate-socket /run/v.sock      Answer HAPTIC (the word `serve` may be left out)
  vetbox plugin new my-rules                      Start a validator of your own
  vetbox explain seclang/unknown-directive        Read about a finding";

/// Checks config files with validators that run as sandboxed WebAssembly components.
#[derive(Parser)]
#[command(name = "vetbox", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check files and folders
    Check(check::Args),
    /// Answer HAPTIC's validation requests on a Unix socket
    Serve(serve::Args),
    /// Ask a running server for a verdict, as a Kubernetes exec probe
    Probe(probe::Args),
    /// Write, build, test and inspect plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Describe a rule code
    Explain(explain::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(name = sandbox::WORKER_COMMAND, hide = true)]
    CompileWorker { memory_limit: u64 },
}

/// Runs vetbox with these arguments, the program's name first.
///
/// A server compiles by starting its own executable again, so that has to call this function too.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = Cli::parse_from(with_default_command(arguments.into_iter().collect())).command;
    if !matches!(command, Command::Serve(_)) {
        logging::for_people();
    }
    let succeeded = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    let result = match command {
        Command::Check(args) => check::run(args),
        Command::Serve(args) => Ok(serve::run(args)),
        Command::Probe(args) => {
            Ok(probe::run(&args).map_or_else(|error| fail(&error, 1), |()| ExitCode::SUCCESS))
        }
        Command::Plugin(command) => plugin::run(command),
        Command::Explain(args) => succeeded(explain::run(&args)),
        Command::Completions { shell } => succeeded(completions(shell)),
        Command::CompileWorker { memory_limit } => succeeded(sandbox::compile_worker(memory_limit)),
    };
    result.unwrap_or_else(|error| fail(&error, 2))
}

/// HAPTIC's chart starts a validator with flags alone.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let serves = match arguments.get(1).and_then(|first| first.to_str()) {
        Some("-h" | "--help" | "-V" | "--version") => false,
        Some(first) => first.starts_with('-'),
        None => arguments.len() == 1 && std::env::var_os(options::SOCKET_VARIABLE).is_some(),
    };
    if serves {
        arguments.insert(1, "serve".into());
    }
    arguments
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vetbox", &mut script);
    print(&String::from_utf8(script)?)
}

fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    // With standard error gone too, the status is all that can be said.
    writeln!(std::io::stderr(), "error: {}", text::printable_lines(&format!("{error:#}"))).ok();
    ExitCode::from(status)
}

/// Writes to standard output, with colour only where it is wanted. A reader that has left is no error.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Loads a plugin for a command. Compiling takes long enough for silence on a terminal to look like a hang.
pub(crate) async fn load(sandbox: &Sandbox, package: &Package) -> Result<Arc<Code>> {
    if let Some(code) = sandbox.load_compiled(package) {
        return code;
    }
    if std::io::stderr().is_terminal() {
        anstream::eprintln!("compiling the plugin {} (only the first time)", package.name);
    }
    sandbox.load(package, &Compiler::InProcess).await
}

/// Runs a command's asynchronous part, with a thread for each core.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let threads = crate::system::cores();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()?
        .block_on(work)
}
