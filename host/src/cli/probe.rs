//! `vetbox probe`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::options::{SOCKET_VARIABLE, milliseconds};
use crate::client::{Client, Request, SourceFile};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if the server answered, and 1 if it did not.")]
pub struct Args {
    /// The server's Unix socket
    #[arg(long, value_name = "PATH", env = SOCKET_VARIABLE)]
    validate_socket: PathBuf,
    /// How long to wait for the answer
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = milliseconds())]
    timeout_ms: u64,
}

pub fn run(args: &Args) -> Result<()> {
    // A lone data file is valid whichever plugins are loaded, so one broken plugin does not restart the rest.
    let request = Request { data: vec![SourceFile::new("probe", "")], ..Request::default() };
    let client = Client::new(&args.validate_socket, 1, Duration::from_millis(args.timeout_ms));
    let reply = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(client.validate(&request))?;
    if let Some(error) = reply.errors.first() {
        bail!("the server refused the probe: {}", error.message);
    }
    Ok(())
}
