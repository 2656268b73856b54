//! Times toy programs beside their twins in other languages, and prints Markdown tables.
//!
//! `cargo bench -p lang-tests -- --help` lists the options.

mod program;
mod runtime;
mod tables;

use clap::{Parser, ValueEnum};
use program::Program;
use runtime::Runtime;
use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

#[derive(Parser)]
#[command(bin_name = "cargo bench -p lang-tests --")]
struct Options {
    /// Run only the programs whose name contains one of these, or that have one as a tag
    filters: Vec<String>,
    /// The runtimes to compare [default: all]
    #[arg(long, value_delimiter = ',')]
    runtimes: Vec<Runtime>,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Seconds, for each runtime that ran.
type Times = HashMap<Runtime, f64>;

fn main() -> ExitCode {
    match benchmark(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn benchmark(options: &Options) -> Result<(), String> {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let mut runtimes = Runtime::value_variants().to_vec();
    runtimes.retain(|runtime| options.runtimes.is_empty() || options.runtimes.contains(runtime));
    runtimes.retain(|runtime| {
        let installed = runtime.is_installed();
        if !installed {
            eprintln!("note: skipping {runtime}, which is not installed");
        }
        installed
    });
    let mut programs = Program::all();
    if !options.filters.is_empty() {
        programs.retain(|program| options.filters.iter().any(|filter| program.matches(filter)));
    }
    if programs.is_empty() {
        return Err("no program has such a name or tag".to_owned());
    }

    const START_UP_RUNS: u16 = 21;
    let start_up = measure(&Program::empty(), &runtimes, START_UP_RUNS, scratch.path())?;
    let mut results = Vec::new();
    for program in programs {
        eprintln!("running {}", program.name);
        let whole = measure(&program, &runtimes, options.runs, scratch.path())?;
        let net = whole.iter().map(|(runtime, time)| (*runtime, time - start_up[runtime]));
        results.push(tables::Row { program, net: net.collect(), whole });
    }
    println!("Medians of {} interleaved runs.", options.runs);
    tables::print(&runtimes, &start_up, &results);
    Ok(())
}

/// The runtimes take turns, so that a drift in the machine's speed falls on all of them alike.
fn measure(
    program: &Program,
    runtimes: &[Runtime],
    runs: u16,
    scratch: &Path,
) -> Result<Times, String> {
    let mut entrants = Vec::new();
    for &runtime in runtimes {
        if let Some(source) = program.source_for(runtime) {
            entrants.push((runtime, runtime.prepare(&source, scratch)?, Vec::new()));
        }
    }
    let mut first_answer = None;
    for _ in 0..runs {
        for (runtime, command, samples) in &mut entrants {
            let start = Instant::now();
            let answer = output_of(command)?;
            samples.push(start.elapsed().as_secs_f64());
            let (first, expected) = first_answer.get_or_insert_with(|| (*runtime, answer.clone()));
            if answer != *expected {
                let name = &program.name;
                return Err(format!("{name}: {first} says {expected:?}, {runtime} {answer:?}"));
            }
        }
    }
    Ok(entrants.into_iter().map(|(runtime, _, samples)| (runtime, median(samples))).collect())
}

fn output_of(command: &mut Command) -> Result<String, String> {
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            Err(format!("{command:?} ended with {}\n{stderr}", output.status))
        }
        Err(error) => Err(format!("{command:?}: {error}")),
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}
