//! Times every operator, built-in and command at two sizes, to find the slow and the superlinear.
//!
//! `cargo bench -p lang-tests --bench breadth -- --help` lists the options.

mod markdown;
mod probe;
mod runtime;
mod timing;

use clap::Parser;
use probe::Probe;
use runtime::Runtime::{self, Auto, Interpreter, Lua, Python};
use std::process::ExitCode;
use timing::{START_UP_RUNS, Times};

const RUNTIMES: [Runtime; 4] = [Auto, Interpreter, Python, Lua];
const SCALE: usize = 10;
/// Below this many seconds a time is mostly the noise of starting a process.
const SHORTEST: f64 = 0.001;

#[derive(Parser)]
#[command(bin_name = "cargo bench -p lang-tests --bench breadth --")]
struct Options {
    /// Run only the probes whose name contains one of these
    filters: Vec<String>,
    /// Multiply every size by this
    #[arg(long, default_value_t = 1.0)]
    size: f64,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// One probe's times, with start-up taken off.
struct Row {
    name: String,
    small: Times,
    large: Times,
}

fn main() -> ExitCode {
    let problems = benchmark(&Options::parse()).unwrap_or_else(|problem| vec![problem]);
    problems.iter().for_each(|problem| eprintln!("error: {problem}"));
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Gives the problems of single probes, which do not stop the others.
fn benchmark(options: &Options) -> Result<Vec<String>, String> {
    let mut probes = Probe::all();
    if !options.filters.is_empty() {
        probes.retain(|probe| options.filters.iter().any(|filter| probe.name.contains(filter)));
    }
    if probes.is_empty() {
        return Err("no probe has such a name".to_owned());
    }

    let runtimes = Runtime::installed(RUNTIMES.to_vec());
    let start_up = Probe::empty().measure(0, &runtimes, START_UP_RUNS)?;
    let (mut rows, mut problems) = (Vec::new(), Vec::new());
    for probe in probes {
        eprintln!("running {}", probe.name);
        let size = (probe.size as f64 * options.size).ceil() as usize;
        let net = |size: usize| -> Result<Times, String> {
            let whole = probe.measure(size, &runtimes, options.runs)?.into_iter();
            Ok(whole.map(|(by, time)| (by, (time - start_up[&by]).max(SHORTEST))).collect())
        };
        match net(size).and_then(|small| Ok((small, net(size * SCALE)?))) {
            Ok((small, large)) => rows.push(Row { name: probe.name, small, large }),
            Err(problem) => problems.push(format!("{}: {problem}", probe.name)),
        }
    }
    rows.sort_by(|a, b| b.badness().total_cmp(&a.badness()));
    print(&rows);
    Ok(problems)
}

fn print(rows: &[Row]) {
    let headings = "probe,auto,interpreter,Python,Lua,\
                    auto/peer,interpreter/peer,auto growth,interpreter growth,peer growth";
    let mut table = vec![headings.split(',').map(str::to_owned).collect()];
    table.extend(rows.iter().map(|row| {
        let times = RUNTIMES.map(|runtime| row.large.get(&runtime).map(|time| time * 1e3));
        let ratios = [Auto, Interpreter].map(|engine| row.ratio(engine));
        let growths = [Some(Auto), Some(Interpreter), row.peer()].map(|by| row.growth(by?));
        markdown::line(&row.name, times.into_iter().chain(ratios).chain(growths), 2)
    }));
    markdown::print_table("Milliseconds at the larger size, worst first", &table);
    println!("\nThe peer is the faster of Python and Lua. Linear growth is {SCALE}.");
    println!("Start-up is taken off, and a time under a millisecond counts as one.");
}

impl Row {
    fn peer(&self) -> Option<Runtime> {
        let peers = [Python, Lua].into_iter().filter(|peer| self.large.contains_key(peer));
        peers.min_by(|a, b| self.large[a].total_cmp(&self.large[b]))
    }

    fn ratio(&self, engine: Runtime) -> Option<f64> {
        Some(self.large.get(&engine)? / self.large[&self.peer()?])
    }

    fn growth(&self, runtime: Runtime) -> Option<f64> {
        Some(self.large.get(&runtime)? / self.small.get(&runtime)?)
    }

    /// How many times slower than the peer an engine is, or how many times faster its time grows
    /// than it must, whichever is worse.
    fn badness(&self) -> f64 {
        let needed = self.peer().and_then(|peer| self.growth(peer)).unwrap_or(0.0);
        let excess = |engine| Some(self.growth(engine)? / needed.max(SCALE as f64));
        // Nearly everything grows in proportion, which must not hide the ratios below 1.
        let superlinear = |engine| excess(engine).filter(|&excess| excess > 1.5);
        let faults = [Auto, Interpreter].map(|engine| [self.ratio(engine), superlinear(engine)]);
        faults.into_iter().flatten().flatten().fold(0.0, f64::max)
    }
}
