//! The runtimes, and how each one is started.

use crate::timing::output_of;
use clap::ValueEnum;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Runtime {
    /// `toyc run --engine=interpreter`
    Interpreter,
    /// `toyc run`
    Auto,
    /// `toyc run --stats`
    Stats,
    /// Lua 5.4
    Lua,
    /// LuaJIT's interpreter
    LuajitJoff,
    Luajit,
    /// Chez Scheme at its default, safe optimisation level
    Chez,
    Node,
    /// `gcc -O2`, with no overflow or bounds checks
    Gcc,
    Python,
}

impl Runtime {
    /// The endings of the files that it can run, the preferred one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Interpreter | Self::Auto | Self::Stats => &["toy"],
            Self::Lua => &["lua"],
            Self::LuajitJoff | Self::Luajit => &["luajit.lua", "lua"],
            Self::Chez => &["ss"],
            Self::Node => &["js"],
            Self::Gcc => &["c"],
            Self::Python => &["py"],
        }
    }

    fn invocation(self) -> (PathBuf, &'static [&'static str]) {
        let toyc = || lang_tests::binary().to_owned();
        match self {
            Self::Interpreter => (toyc(), &["run", "--engine=interpreter"]),
            Self::Auto => (toyc(), &["run"]),
            Self::Stats => (toyc(), &["run", "--stats"]),
            Self::Lua => ("lua5.4".into(), &[]),
            Self::LuajitJoff => ("luajit".into(), &["-joff"]),
            Self::Luajit => ("luajit".into(), &[]),
            Self::Chez => ("chezscheme".into(), &["--program"]),
            // In kilobytes, and just under the usual 8 MiB that the system gives a process.
            Self::Node => ("node".into(), &["--stack-size=7000"]),
            Self::Gcc => ("gcc".into(), &["-O2"]),
            Self::Python => ("python3".into(), &[]),
        }
    }

    /// Leaves out, with a note, those that cannot be started.
    pub fn installed(mut runtimes: Vec<Runtime>) -> Vec<Runtime> {
        runtimes.retain(|runtime| {
            let installed = Command::new(runtime.invocation().0).arg("--version").output().is_ok();
            if !installed {
                eprintln!("note: skipping {runtime}, which is not installed");
            }
            installed
        });
        runtimes
    }

    /// The command to time. C is compiled now, into `scratch`.
    pub fn prepare(self, source: &Path, scratch: &Path) -> Result<Command, String> {
        let (program, options) = self.invocation();
        let mut command = Command::new(program);
        command.args(options).arg(source);
        if self != Self::Gcc {
            return Ok(command);
        }
        let executable = scratch.join("twin");
        output_of(command.arg("-o").arg(&executable))?;
        Ok(Command::new(executable))
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no runtime is hidden").get_name())
    }
}
