//! The long run of generated programs.

use clap::Parser;
use lang_tests::{differential, generator};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

/// Compares the engines and the --tco modes on generated programs
#[derive(Parser)]
struct Options {
    /// How many programs
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Print the programs instead of running them
    #[arg(long)]
    print: bool,
    /// How many threads [default: one for each core]
    #[arg(long)]
    jobs: Option<usize>,
}

const BATCH: u64 = 500;

fn main() -> ExitCode {
    let Options { count, first, print, jobs } = Options::parse();
    let end = first.saturating_add(count);
    if print {
        (first..end)
            .for_each(|seed| println!("# seed {seed}\n{}", generator::generate(seed).source));
        return ExitCode::SUCCESS;
    }
    let next = AtomicU64::new(first);
    let work = || {
        while let start = next.fetch_add(BATCH, Relaxed)
            && start < end
        {
            // Named beforehand, in case a fault in native code ends the process.
            let seeds = start..end.min(start + BATCH);
            eprintln!("seeds {seeds:?}");
            if let Err(difference) = differential::check_seeds(seeds) {
                println!("{difference:?}");
                process::exit(1);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from)) {
            scope.spawn(work);
        }
    });
    println!("{count} programs, no difference");
    ExitCode::SUCCESS
}
