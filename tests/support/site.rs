//! A scratch folder with a `plugins` folder in it, and commands that run there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Server, VETBOX, guests};

pub struct Site(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    pub fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        fs::create_dir(site.path("plugins")).unwrap();
        site
    }

    /// With the scripted guest as plugin `a`, for `*.a`.
    pub fn scripted() -> Self {
        let site = Self::new();
        site.write("plugins/a.wasm", guests::scripted("*.a"));
        site
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// `vetbox` with the site's plugins alone. All tests share one cache of compiled code.
    pub fn vetbox(&self) -> Command {
        self.command(VETBOX)
    }

    /// Another program, in the environment of [`Self::vetbox`].
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_clear()
            .env("VETBOX_PLUGINS", "plugins")
            .env("VETBOX_NO_BUNDLED", "1");
        command.env("VETBOX_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled"));
        command.env("VETBOX_MEMORY_BUDGET", "256MiB");
        command
    }

    /// Like [`Self::vetbox`], with the bundled plugins too.
    pub fn bundled(&self) -> Command {
        let mut command = self.vetbox();
        command.env_remove("VETBOX_NO_BUNDLED");
        command
    }

    /// `arguments` are split at spaces.
    pub fn run(&self, arguments: &str) -> Ran {
        Self::finish(self.vetbox().args(arguments.split(' ')), "")
    }

    pub fn finish(command: &mut Command, input: &str) -> Ran {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// `flags` are split at spaces.
    pub fn serve(&self, flags: &str) -> Server {
        Server::start(self, self.vetbox().args(flags.split_whitespace()))
    }
}
