//! Timing commands that must give the same answer.

use crate::runtime::Runtime;
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// Start-up is taken off every other time, so it is measured with more care.
pub const START_UP_RUNS: u16 = 21;

/// Seconds, for each runtime that ran.
pub type Times = HashMap<Runtime, f64>;

/// The median time of each command. They take turns, so that a drift in the machine's speed falls
/// on all of them alike. `answer_in` picks the part of an output that all must agree on.
pub fn race(
    mut entrants: Vec<(Runtime, Command)>,
    runs: u16,
    input: Option<&Path>,
    answer_in: fn(String) -> String,
) -> Result<Times, String> {
    let mut samples: HashMap<Runtime, Vec<f64>> = HashMap::new();
    let mut first_answer = None;
    for _ in 0..runs {
        for (runtime, command) in &mut entrants {
            if let Some(input) = input {
                command.stdin(File::open(input).map_err(|error| error.to_string())?);
            }
            let start = Instant::now();
            let output = output_of(command)?;
            samples.entry(*runtime).or_default().push(start.elapsed().as_secs_f64());
            let answer = answer_in(output);
            let (first, expected) = first_answer.get_or_insert_with(|| (*runtime, answer.clone()));
            if answer != *expected {
                let mut pairs = expected.lines().zip(answer.lines());
                let (expected, answer) = pairs.find(|(a, b)| a != b).unwrap_or((expected, &answer));
                return Err(format!("{first} says `{expected:.200}`, {runtime} `{answer:.200}`"));
            }
        }
    }
    Ok(samples.into_iter().map(|(runtime, samples)| (runtime, median(samples))).collect())
}

pub fn output_of(command: &mut Command) -> Result<String, String> {
    match command.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy_owned(output.stdout)),
        Ok(output) => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            Err(format!("{command:?} ended with {}\n{stderr}", output.status))
        }
        Err(error) => Err(format!("{command:?}: {error}")),
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}
