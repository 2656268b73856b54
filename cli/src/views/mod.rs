//! Pictures of the stack, drawn from a [`crate::recording`].
//!
//! [`compare::show`], [`sweep::show`], [`trace::show`] and [`report::page`] are the ways in.

pub mod compare;
mod events;
mod expand;
mod graph;
mod growth;
mod plot;
pub mod report;
mod screen;
mod stack;
pub mod sweep;
pub mod trace;
mod tree;

use crate::figures::counted;
use crate::recording::{Outcome, Run};
use crate::text;
use toyc_compiler::TcoMode;

/// How a view that is also data is written.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The modes to set side by side: those asked for, or one and its opposite.
pub fn sides(asked: &[TcoMode]) -> Vec<TcoMode> {
    let is_first = |(index, mode): &(usize, &TcoMode)| !asked[..*index].contains(mode);
    let modes: Vec<TcoMode> = asked.iter().enumerate().filter(is_first).map(|it| *it.1).collect();
    match modes[..] {
        [] | [TcoMode::Off] => vec![TcoMode::All, TcoMode::Off],
        [mode] => vec![mode, TcoMode::Off],
        _ => modes,
    }
}

fn heading(mode: TcoMode) -> &'static str {
    match mode {
        TcoMode::All => "with TCO",
        TcoMode::SelfCalls => "--tco=self",
        TcoMode::Marked => "--tco=marked",
        TcoMode::Off => "without",
    }
}

/// The mode as a phrase in a sentence.
fn phrase(mode: TcoMode) -> String {
    match mode {
        TcoMode::All => "with TCO".to_owned(),
        TcoMode::Off => "without TCO".to_owned(),
        _ => format!("with {}", heading(mode)),
    }
}

/// How a run ended, in at most `columns`.
fn result(run: &Run, columns: usize) -> String {
    match (run.outcome, &run.result) {
        (Outcome::Ok, Some(value)) => text::clip(value, columns),
        (Outcome::Error, Some(message)) => text::clip(&format!("error: {message}"), columns),
        (outcome, _) => outcome.words().to_owned(),
    }
}

fn left_out(steps: u64) -> String {
    format!("… {} left out …", counted(steps, "step"))
}
