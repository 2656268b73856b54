//! Times toy programs beside their twins in other languages, and prints Markdown tables.
//!
//! `cargo bench -p lang-tests --bench peers -- --help` lists the options.

mod markdown;
mod program;
mod runtime;
mod short_runs;
mod tables;
mod timing;

use clap::{Parser, ValueEnum};
use program::Program;
use runtime::Runtime;
use std::convert::identity;
use std::path::Path;
use std::process::ExitCode;
use timing::{START_UP_RUNS, Times};

#[derive(Parser)]
#[command(bin_name = "cargo bench -p lang-tests --bench peers --")]
struct Options {
    /// Run only the programs whose name contains one of these, or that have one as a tag
    filters: Vec<String>,
    /// The runtimes to compare [default: all]
    #[arg(long, value_delimiter = ',')]
    runtimes: Vec<Runtime>,
    /// Cut the programs short, and find where the default engine loses most to the interpreter
    #[arg(long, conflicts_with = "runtimes")]
    short: bool,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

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
    let mut programs = Program::all();
    if !options.filters.is_empty() {
        programs.retain(|program| options.filters.iter().any(|filter| program.matches(filter)));
    }
    if programs.is_empty() {
        return Err("no program has such a name or tag".to_owned());
    }

    if options.short {
        return short_runs::print(&programs, options.runs, scratch.path());
    }

    let mut runtimes = Runtime::value_variants().to_vec();
    runtimes.retain(|runtime| options.runtimes.is_empty() || options.runtimes.contains(runtime));
    let runtimes = Runtime::installed(runtimes);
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

fn measure(
    program: &Program,
    runtimes: &[Runtime],
    runs: u16,
    scratch: &Path,
) -> Result<Times, String> {
    let mut entrants = Vec::new();
    for &runtime in runtimes {
        if let Some(source) = program.source_for(runtime) {
            entrants.push((runtime, runtime.prepare(&source, scratch)?));
        }
    }
    timing::race(entrants, runs, None, identity).map_err(|why| format!("{}: {why}", program.name))
}
