//! Running the real `toyc` binary.

use crate::{mask_unstable, repository_root};
use serde_json::Value;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;
use std::{env, fs, thread};
use tempfile::TempDir;

pub const ENGINES: [&str; 3] = ["--engine=auto", "--engine=interpreter", "--engine=native"];

/// Far beyond any real run. It turns a hang into a failure.
const LONGEST_RUN: Duration = Duration::from_secs(120);

/// Prepares `toyc ARGS`. It runs in the repository's root unless it is given files of its own.
pub fn toyc(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Toyc {
    let mut command = Command::new(binary());
    command.args(args).current_dir(repository_root());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    Toyc { command, stdin: Vec::new(), folder: None }
}

/// Saves `source` as `main.toy` and runs `toyc COMMAND main.toy OPTIONS`.
pub fn run_program(command: &str, source: &str, options: &[&str]) -> Outcome {
    toyc([command, "main.toy"].iter().chain(options)).file("main.toy", source).run()
}

pub struct Toyc {
    command: Command,
    stdin: Vec<u8>,
    folder: Option<TempDir>,
}

impl Toyc {
    /// Puts a file in a temporary folder, and runs the command there.
    pub fn file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = self.folder.get_or_insert_with(|| TempDir::new().expect("a temporary folder"));
        fs::write(folder.path().join(name), contents).expect("the folder is writable");
        self.command.current_dir(folder.path());
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.stdin = input.as_ref().to_vec();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    /// For tests that hold the pipes or send signals themselves. The files live as long as `self`.
    pub fn command(&mut self) -> &mut Command {
        &mut self.command
    }

    /// Runs to the end. A panic, a signal or a hang fails the test, whatever it expected.
    pub fn run(mut self) -> Outcome {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().expect("toyc starts");
        let mut pipe = child.stdin.take().expect("stdin is piped");
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let (closed, has_closed) = mpsc::channel();
        let (stdout, stderr) = thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || pipe.write_all(&self.stdin).ok());
            let stdout = scope.spawn(|| io::read_to_string(stdout.expect("stdout is piped")));
            scope.spawn(move || closed.send(io::read_to_string(stderr.expect("stderr is piped"))));
            let stderr = has_closed.recv_timeout(LONGEST_RUN).unwrap_or_else(|_| {
                child.kill().map(|()| format!("killed: still running after {LONGEST_RUN:?}"))
            });
            (stdout.join().expect("reading does not panic"), stderr)
        });
        let (stdout, stderr) = (stdout.expect("stdout is UTF-8"), stderr.expect("stderr is UTF-8"));
        let ending = child.wait().expect("toyc ends");
        let Some(status @ (0..=3 | 130)) = ending.code() else {
            panic!("{:?} ended with {}\n{stderr}", self.command, ending);
        };
        Outcome { status, stdout, stderr, folder: self.folder }
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    folder: Option<TempDir>,
}

impl Outcome {
    /// Everything that the command did, with unstable figures masked: the text of a snapshot.
    pub fn transcript(&self) -> String {
        mask_unstable(&format!("{}{}[status {}]\n", self.stdout, self.stderr, self.status))
    }

    /// The last line of stderr under `--stats=json`, if the program ran.
    pub fn stats(&self) -> Option<Value> {
        serde_json::from_str(self.stderr.lines().last()?).ok()
    }

    pub fn counts(&self) -> Option<Counts> {
        let stats = self.stats()?;
        Some(Counts {
            calls: stats["calls"].as_u64()?,
            tail_calls: stats["tail_calls"].as_u64()?,
            peak_frames: stats["peak_frames"].as_u64()?,
        })
    }

    /// The line and column of the first error's primary label.
    pub fn error_place(&self) -> Option<(usize, usize)> {
        let mut lines = self.stderr.lines().skip_while(|line| !line.starts_with("error"));
        let mut parts = lines.find(|line| line.contains("┌─"))?.rsplit(':');
        let column = parts.next()?.parse().ok()?;
        Some((parts.next()?.parse().ok()?, column))
    }

    /// A file in the temporary folder that the command ran in.
    pub fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.as_ref()?.path().join(name)).ok()
    }
}

/// The figures that every engine must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub calls: u64,
    pub tail_calls: u64,
    pub peak_frames: u64,
}

/// An up-to-date `toyc` in the profile of the running test, or the one that `$TOYC` names.
pub fn binary() -> &'static Path {
    static BINARY: LazyLock<PathBuf> =
        LazyLock::new(|| env::var_os("TOYC").map_or_else(build, PathBuf::from));
    &BINARY
}

/// Cargo builds a binary only for its own package's tests, so this package has to ask for it.
fn build() -> PathBuf {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let output = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--workspace", "--bin=toyc", "--profile", profile])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(repository_root())
        .output()
        .expect("cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .find_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from))
        .expect("cargo names the binary")
}
