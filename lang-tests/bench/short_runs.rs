//! What the default engine costs a run that ends before its native code has paid for itself.

use crate::markdown::{line, print_table};
use crate::program::Program;
use crate::runtime::Runtime::{self, Auto, Interpreter};
use crate::timing::{Times, median, race};
use regex_lite::Regex;
use std::convert::identity;
use std::fs;
use std::ops::Range;
use std::path::Path;

/// Seconds in the interpreter. Before these nothing is spent, and after them it has been won back.
const WINDOW: Range<f64> = 0.004..0.035;

/// Each size takes at least this many times as long as the one before.
const SPACING: f64 = 1.12;

/// How many of a program's sizes get five times the runs.
const FINALISTS: usize = 3;

/// A program at one size, and its times so far.
struct Trial {
    text: String,
    pairs: Vec<Times>,
}

pub fn print(programs: &[Program], runs: u16, scratch: &Path) -> Result<(), String> {
    let time = |program: &Program, text: &str, engines: &[Runtime]| {
        time_once(text, engines, scratch).map_err(|why| format!("{}: {why}", program.name))
    };
    let mut all: Vec<(&Program, Vec<Trial>)> = Vec::new();
    for program in programs {
        let Some(full) = program.size else { continue };
        eprintln!("sizing {}", program.name);
        let number = Regex::new(&format!(r"\b{full}\b")).expect("the pattern is valid");
        let text = |size: u32| number.replace_all(&program.text, size.to_string()).into_owned();
        let sizes = sizes_in_window(full, |size| {
            Ok(time(program, &text(size), &[Interpreter])?[&Interpreter])
        })?;
        all.push((
            program,
            sizes.into_iter().map(|size| Trial { text: text(size), pairs: Vec::new() }).collect(),
        ));
    }

    // The worst of many rough figures is mostly the unluckiest. So the worst few are timed again.
    for (sizes, runs) in [(usize::MAX, u32::from(runs)), (FINALISTS, 4 * u32::from(runs))] {
        all.iter_mut().for_each(|(_, trials)| trials.truncate(sizes));
        // All take turns, so that a few seconds in which the machine is busy do not fall on one.
        for run in 1..=runs {
            eprintln!("run {run} of {runs}");
            for (program, trials) in &mut all {
                for trial in trials {
                    trial.pairs.push(time(program, &trial.text, &[Interpreter, Auto])?);
                }
            }
        }
        for (_, trials) in &mut all {
            trials.sort_by(|a, b| summarise(&b.pairs)[1].total_cmp(&summarise(&a.pairs)[1]));
        }
    }

    let headings = ["Program", "Interpreter, ms", "Default, % slower"];
    let mut table = vec![headings.map(str::to_owned).to_vec()];
    for (program, trials) in all {
        let worst = trials.first().map(|it| summarise(&it.pairs));
        table.extend(worst.map(|figures| line(&program.name, figures.into_iter().map(Some), 1)));
    }
    print_table("Each program at its worst size", &table);
    Ok(())
}

fn sizes_in_window(
    full: u32,
    time: impl Fn(u32) -> Result<f64, String>,
) -> Result<Vec<u32>, String> {
    let (mut sizes, mut wanted, mut size) = (Vec::new(), WINDOW.start, 1);
    while size <= full && wanted < WINDOW.end {
        // One run may be slow by chance.
        let mut least = f64::MAX;
        for _ in 0..3 {
            if least > wanted {
                least = least.min(time(size)?);
            }
        }
        if least > wanted {
            sizes.push(size);
            wanted = least * SPACING;
        }
        size += size.div_ceil(16);
    }
    Ok(sizes)
}

/// The interpreter's milliseconds, and the percentage that the default engine adds.
fn summarise(pairs: &[Times]) -> [f64; 2] {
    let of = |figure: fn(&Times) -> f64| median(pairs.iter().map(figure).collect());
    [
        of(|pair| pair[&Interpreter] * 1e3),
        of(|pair| (pair[&Auto] / pair[&Interpreter] - 1.0) * 100.0),
    ]
}

fn time_once(text: &str, engines: &[Runtime], scratch: &Path) -> Result<Times, String> {
    let path = scratch.join("short.toy");
    fs::write(&path, text).map_err(|error| error.to_string())?;
    let entrants = engines.iter().map(|&engine| Ok((engine, engine.prepare(&path, scratch)?)));
    race(entrants.collect::<Result<_, String>>()?, 1, None, identity)
}
