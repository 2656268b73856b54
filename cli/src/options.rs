//! The options that commands share. A command takes a group with `#[command(flatten)]`.

use crate::compile::{self, Compiled};
use crate::engine::{Engine, Settings};
use crate::exit::{Exit, Result};
use crate::recording::DEFAULT_TIMEOUT;
use crate::source_file::SourceFile;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use std::path::PathBuf;
use std::time::Duration;
use toyc_compiler::{Input, Request, TcoMode};

/// For every command that runs a program.
#[derive(Args, Clone)]
pub struct RunOptions {
    #[command(flatten)]
    pub program: ProgramOptions,
    /// What the program sees as `args`
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    pub args: Vec<String>,
    #[command(flatten)]
    pub tco: TcoOptions,
    /// The most frames at once [default: 1000000]
    #[arg(long, value_name = "N", value_parser = frames)]
    pub max_depth: Option<usize>,
    /// The most stack and heap together [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<usize>,
    /// Stop a run after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The seed of `random` [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// auto, interpreter or native [default: auto]
    #[arg(long, default_value = "auto", hide_default_value = true, hide_possible_values = true)]
    pub engine: Engine,
    /// For tests: collect at every allocation, and compile speculatively at once.
    #[arg(long, hide = true)]
    pub stress: bool,
}

impl RunOptions {
    /// `measured` says whether the machine's stats will be read.
    pub fn settings(&self, measured: bool) -> Settings {
        let defaults = toyc_vm::Options::default();
        let vm = toyc_vm::Options {
            max_depth: self.max_depth.unwrap_or(defaults.max_depth),
            max_memory: self
                .max_memory
                .unwrap_or(defaults.max_memory.min(toyc_vm::affordable_memory())),
            seed: self.seed.unwrap_or(defaults.seed),
            args: self.args.clone(),
            count: measured,
            measure_heap: measured,
            stress: self.stress,
        };
        Settings { engine: self.engine, vm }
    }
}

/// The help of `--timeout`, for the commands that never wait for ever.
pub fn with_default_timeout(timeout: Arg) -> Arg {
    timeout.help(format!("Stop each run after this long [default: {}]", DEFAULT_TIMEOUT.as_secs()))
}

/// Which program: a file, an expression or both.
#[derive(Args, Clone)]
pub struct ProgramOptions {
    /// The program, or - for standard input
    pub file: Option<PathBuf>,
    /// Evaluate this after the file's top level
    #[arg(short = 'e', value_name = "EXPR", allow_hyphen_values = true)]
    expression: Vec<String>,
}

impl ProgramOptions {
    /// Reads and compiles the program, and prints its errors or warnings.
    pub fn compile(&self, mode: TcoMode) -> Result<Compiled> {
        self.with_request(compile::compile).map(|compilation| Compiled::new(compilation, mode))
    }

    /// Reads the program, for a command that has more to ask of the compiler.
    /// Standard input can be read only once.
    pub fn with_request<T>(&self, compile: impl FnOnce(Request) -> Result<T>) -> Result<T> {
        let expression = self.expression()?.map(|text| Input { name: "-e", text });
        let file = self.file.as_deref().map(SourceFile::read).transpose()?;
        let file = file.as_ref().map(|SourceFile { name, text }| Input { name, text });
        if file.is_none() && expression.is_none() {
            let hint = "Name a file, or give an expression with -e.";
            return Err(Exit::Usage.report("no program", hint));
        }
        compile(Request { file, expression, ..Request::default() })
    }

    pub fn expression(&self) -> Result<Option<&str>> {
        match &self.expression[..] {
            [] | [_] => Ok(self.expression.first().map(String::as_str)),
            _ => Err(Exit::Usage
                .report("-e is given more than once", "To see several values, write -e '[a, b]'.")),
        }
    }
}

/// Every `--tco=MODE` and `--no-tco`, in the order given.
#[derive(Clone)]
pub struct TcoOptions {
    pub modes: Vec<TcoMode>,
}

impl TcoOptions {
    /// The last one given.
    pub fn mode(&self) -> TcoMode {
        self.modes.last().copied().unwrap_or_default()
    }
}

// Written out, because the derived form would forget the order of the two options.
impl Args for TcoOptions {
    fn augment_args(command: Command) -> Command {
        let mode = |name: &'static str| {
            let names = PossibleValuesParser::new(TcoMode::EVERY.map(TcoMode::name));
            let parser = names.try_map(|name| {
                TcoMode::EVERY.into_iter().find(|mode| mode.name() == name).ok_or("no such mode")
            });
            Arg::new(name).long(name).action(ArgAction::Append).value_parser(parser)
        };
        let off = mode("no-tco").num_args(0).default_missing_value("off");
        let any = mode("tco").value_name("MODE").hide_possible_values(true);
        command
            .arg(off.help("Give every call a frame of its own"))
            .arg(any.help("Tail calls to optimise: all, self, marked or off"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TcoOptions {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |name| Some(matches.indices_of(name)?.zip(matches.get_many::<TcoMode>(name)?));
        let mut modes: Vec<_> = ["tco", "no-tco"].into_iter().filter_map(given).flatten().collect();
        modes.sort_by_key(|(index, _)| *index);
        Ok(TcoOptions { modes: modes.into_iter().map(|(_, mode)| *mode).collect() })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

fn frames(text: &str) -> std::result::Result<usize, &'static str> {
    text.replace('_', "")
        .parse()
        .map_err(|_| "expected a whole number, such as 1000000 or 1_000_000")
}

/// `512M`, `1.5GiB` or a number of bytes. The units are powers of 1,024.
fn size(text: &str) -> std::result::Result<usize, &'static str> {
    const EXPECTED: &str = "expected a size such as 64K, 512M or 2G";
    let number = text.trim_end_matches(char::is_alphabetic);
    let power = match text[number.len()..].to_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 1,
        "M" | "MB" | "MIB" => 2,
        "G" | "GB" | "GIB" => 3,
        "T" | "TB" | "TIB" => 4,
        _ => return Err(EXPECTED),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| EXPECTED)? * 1024f64.powi(power);
    if (1.0..isize::MAX as f64).contains(&bytes) { Ok(bytes as usize) } else { Err(EXPECTED) }
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a number of seconds above 0, such as 2.5")
}
