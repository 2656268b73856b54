//! What the default engine costs a run that ends before its native code has paid for itself.

use crate::markdown::{line, print_table};
use crate::program::Program;
use crate::runtime::Runtime::{Auto, Interpreter};
use crate::timing::{Times, race};
use regex_lite::Regex;
use std::convert::identity;
use std::fs;
use std::path::Path;

/// Seconds in the interpreter. Every program has drawn level long before this.
const LONGEST: f64 = 0.04;
/// A size is timed only if it takes this many times as long as the last one that was.
const SPACING: f64 = 1.2;

pub fn print(programs: &[Program], runs: u16, scratch: &Path) -> Result<(), String> {
    let headings = ["Program", "Interpreter, ms", "Default, ms", "Slower, %"];
    let mut table = vec![headings.map(str::to_owned).to_vec()];
    for program in programs {
        let Some(full) = program.size else { continue };
        eprintln!("running {}", program.name);
        let number = Regex::new(&format!(r"\b{full}\b")).expect("the pattern is valid");
        let time = |size: u32, runs: u16| {
            let text = number.replace_all(&program.text, size.to_string());
            time_both(&text, runs, scratch).map_err(|why| format!("{}: {why}", program.name))
        };
        // The worst of many noisy ratios is too high, so that size is timed afresh.
        let times = time(worst_size(full, runs, time)?, runs.saturating_mul(5))?;
        let figures = [times[&Interpreter] * 1e3, times[&Auto] * 1e3, loss(&times) * 100.0];
        table.push(line(&program.name, figures.into_iter().map(Some), 1));
    }
    print_table("Each program at its worst size", &table);
    Ok(())
}

fn worst_size(
    full: u32,
    runs: u16,
    time: impl Fn(u32, u16) -> Result<Times, String>,
) -> Result<u32, String> {
    let (mut worst, mut last) = ((f64::MIN, full), 0.0);
    let sizes = std::iter::successors(Some(1), |size: &u32| Some(size + size.div_ceil(16)));
    for size in sizes.take_while(|&size| size <= full) {
        if last > LONGEST {
            break;
        }
        if time(size, 1)?[&Interpreter] > last * SPACING {
            let times = time(size, runs)?;
            last = times[&Interpreter];
            if loss(&times) > worst.0 {
                worst = (loss(&times), size);
            }
        }
    }
    Ok(worst.1)
}

fn loss(times: &Times) -> f64 {
    times[&Auto] / times[&Interpreter] - 1.0
}

fn time_both(text: &str, runs: u16, scratch: &Path) -> Result<Times, String> {
    let path = scratch.join("short.toy");
    fs::write(&path, text).map_err(|error| error.to_string())?;
    let entrants = [Interpreter, Auto].map(|by| Ok((by, by.prepare(&path, scratch)?)));
    race(entrants.into_iter().collect::<Result<_, String>>()?, runs, None, identity)
}
