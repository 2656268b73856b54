//! Runs one generated program in several ways that must agree, inside this process.

use crate::generator::{Generated, generate};
use crate::{Captured, Counts};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, panic};
use toyc_compiler::{Compilation, TcoMode, compile_file};
use toyc_native::{Mode, NativeTier};
use toyc_vm::{Machine, Options, Site, Stop};

#[derive(Clone, Copy, Debug)]
enum Engine {
    Interpreter,
    Auto,
    Native,
}

/// Gives the machine its native tier, as `toyc --engine` does.
fn equip(machine: &mut Machine, engine: Engine) {
    match engine {
        Engine::Interpreter => {}
        Engine::Auto => machine.set_tier(Box::new(NativeTier::new(Mode::Auto))),
        Engine::Native => machine.set_tier(Box::new(NativeTier::new(Mode::Eager))),
    }
}

/// Checks each seed in turn, and stops at the first whose program shows a difference.
pub fn check_seeds(seeds: Range<u64>) -> Result<Totals, Difference> {
    let mut totals = Totals::default();
    for seed in seeds {
        let generated = generate(seed);
        let checked = panic::catch_unwind(|| check(seed, &generated));
        let reference = checked
            .unwrap_or_else(|_| Err("a run panicked".to_owned()))
            .map_err(|details| Difference { seed, source: generated.source, details })?;
        totals.programs += 1;
        totals.finished += u64::from(reference.failure.is_none());
        totals.tail_calls += reference.counts.map_or(0, |counts| counts.tail_calls);
    }
    Ok(totals)
}

/// Evidence that the programs did something.
#[derive(Debug, Default)]
pub struct Totals {
    pub programs: u64,
    pub finished: u64,
    pub tail_calls: u64,
}

pub struct Difference {
    seed: u64,
    source: String,
    details: String,
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}\nseed {}: {}", self.source, self.seed, self.details)
    }
}

#[derive(Clone, Copy, Debug)]
struct Setup {
    mode: TcoMode,
    engine: Engine,
    max_depth: usize,
    stress: bool,
    count: bool,
}

#[derive(Debug, PartialEq)]
struct Observed {
    output: String,
    /// The message, the place and the depth.
    failure: Option<(String, Option<Site>, usize)>,
    counts: Option<Counts>,
}

fn check(seed: u64, generated: &Generated) -> Result<Observed, String> {
    let program = compile_file("generated.toy", &generated.source)
        .map_err(|failure| format!("it does not compile: {:?}", failure.errors))?;
    let plain = Setup {
        mode: TcoMode::All,
        engine: Engine::Interpreter,
        max_depth: Options::default().max_depth,
        stress: false,
        count: true,
    };
    let mut rng = fastrand::Rng::with_seed(!seed);
    let partial = if rng.bool() { TcoMode::SelfCalls } else { TcoMode::Marked };

    // The mode may change the frames, and nothing else.
    let with_pass = run(&program, plain);
    for mode in [TcoMode::Off, partial].into_iter().filter(|_| !generated.sees_the_stack) {
        let setup = Setup { mode, ..plain };
        let other = run(&program, setup);
        let message = |run: &Observed| run.failure.as_ref().map(|failure| failure.0.clone());
        if other.output != with_pass.output || message(&other) != message(&with_pass) {
            return Err(describe((plain, &with_pass), (setup, &other)));
        }
    }

    // The engine may change nothing. Compiling is the slow part, so each seed tries one mode.
    let base = Setup {
        mode: [TcoMode::All, TcoMode::All, TcoMode::Off, partial][rng.usize(..4)],
        max_depth: if rng.u8(..5) == 0 { rng.usize(1..60) } else { plain.max_depth },
        ..plain
    };
    let reference = run(&program, base);
    for setup in [
        Setup { stress: true, ..base },
        Setup { engine: Engine::Auto, count: rng.bool(), ..base },
        Setup { engine: Engine::Auto, stress: true, ..base },
        Setup { engine: Engine::Native, count: rng.bool(), stress: rng.u8(..4) == 0, ..base },
    ] {
        let mut other = run(&program, setup);
        other.counts = other.counts.or(reference.counts);
        if other != reference {
            return Err(describe((base, &reference), (setup, &other)));
        }
    }
    Ok(with_pass)
}

fn run(compilation: &Compilation, setup: Setup) -> Observed {
    let Setup { max_depth, stress, count, .. } = setup;
    let output = Captured::default();
    let options = Options { max_depth, stress, count, ..Options::default() };
    let mut machine = Machine::new(options, Box::new(output.clone()));
    equip(&mut machine, setup.engine);
    machine
        .load(Arc::new(compilation.program_for(setup.mode)))
        .expect("compiled code passes the verifier");
    machine.start(compilation.main.expect("a file has a top level"));
    let failure = match machine.resume() {
        Stop::Finished => None,
        Stop::Failed(failure) => {
            let site = machine.frames().next().map(|frame| frame.site());
            Some((failure.message, site, machine.depth()))
        }
        Stop::Interrupted => panic!("nothing interrupted the machine"),
    };
    let stats = machine.stats();
    let counts = count.then_some(Counts {
        calls: stats.calls,
        tail_calls: stats.tail_calls,
        peak_frames: stats.peak_frames as u64,
    });
    Observed { output: output.take(), failure, counts }
}

/// Both sides, each with the first line of its output that the other lacks.
fn describe(one: (Setup, &Observed), other: (Setup, &Observed)) -> String {
    let agreed = one.1.output.lines().zip(other.1.output.lines()).take_while(|(a, b)| a == b);
    let line = agreed.count();
    let [one, other] = [one, other].map(|(setup, Observed { output, failure, counts })| {
        let differing = output.lines().nth(line);
        format!("{setup:?}\n  line {}: {differing:?}\n  {failure:?}\n  {counts:?}", line + 1)
    });
    format!("these runs differ\n{one}\n{other}")
}
