//! The socket's file.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tokio::net::UnixListener;

/// Removes the file when dropped, unless another server has replaced it.
pub struct SocketFile {
    path: PathBuf,
    inode: u64,
}

/// Removes a socket that nobody listens on. Anything else at the path is an error.
pub fn clear(path: &Path) -> Result<()> {
    let shown = path.display();
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let folder =
                path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
            ensure!(
                folder.is_dir(),
                "cannot listen on {shown}: its folder does not exist; create or mount it"
            );
            return Ok(());
        }
        other => other.with_context(|| format!("cannot listen on {shown}"))?,
    };
    ensure!(
        metadata.file_type().is_socket(),
        "{shown} exists and is not a socket; remove it, or choose another path"
    );
    match UnixStream::connect(path) {
        Ok(_) => {
            bail!("another server is already listening on {shown}; stop it, or choose another path")
        }
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
        Err(error) => Err(error),
    }
    .with_context(|| format!("cannot replace the socket {shown}"))
}

pub fn bind(path: &Path) -> Result<(UnixListener, SocketFile)> {
    clear(path)?;
    let listener =
        UnixListener::bind(path).with_context(|| format!("cannot listen on {}", path.display()))?;
    Ok((listener, SocketFile { path: path.to_owned(), inode: fs::metadata(path)?.ino() }))
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        let ours =
            fs::symlink_metadata(&self.path).is_ok_and(|metadata| metadata.ino() == self.inode);
        if ours && let Err(error) = fs::remove_file(&self.path) {
            tracing::warn!(%error, "cannot remove the socket");
        }
    }
}
