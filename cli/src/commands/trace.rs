//! `toyc trace`.

use crate::exit::{Exit, Result};
use crate::lookup::{self, Unknown};
use crate::options::{RunOptions, with_default_timeout};
use crate::recording::{Steps, Subject};
use crate::views;
use crate::views::trace::{self, EVERY_STEP, Format, View};
use toyc_compiler::TcoMode;

#[derive(clap::Args)]
#[command(mut_arg("timeout", with_default_timeout))]
pub struct Trace {
    #[command(flatten)]
    options: RunOptions,
    /// stack, expand or tree [default: stack]
    #[arg(long, default_value = "stack", hide_default_value = true, hide_possible_values = true)]
    view: View,
    /// Show the runs with and without the pass side by side
    #[arg(long)]
    both: bool,
    /// Show these steps: 100..150, 100.. or ..150
    #[arg(long, value_name = "A..B", value_parser = steps, conflicts_with = "all")]
    steps: Option<Steps>,
    /// Show only the steps of this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show every step, as it happens
    #[arg(long)]
    all: bool,
    /// text, json, svg or dot [default: text]
    #[arg(long, default_value = "text", hide_default_value = true, hide_possible_values = true)]
    format: Format,
}

impl Trace {
    pub fn execute(self) -> Result {
        let modes = if self.both {
            two_sides(&self.options)?.into()
        } else {
            vec![self.options.tco.mode()]
        };
        let subject = Subject::from_options(&self.options, &[])?;
        if let Some(wanted) = &self.function {
            lookup::functions_named(&subject.compilation.program, wanted)
                .map_err(Unknown::report)?;
        }
        let Trace { view, format, function, .. } = self;
        let steps = if self.all { Some(EVERY_STEP) } else { self.steps };
        trace::show(&subject, &modes, &trace::Trace { view, format, steps, function })
    }
}

/// The modes for a view that has room for two.
pub fn two_sides(options: &RunOptions) -> Result<[TcoMode; 2]> {
    views::sides(&options.tco.modes).try_into().map_err(|_| {
        let hint = "Give --tco at most twice. `toyc compare` takes more.";
        Exit::Usage.report("this view shows two runs side by side", hint)
    })
}

fn steps(text: &str) -> std::result::Result<Steps, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    // Traces print their numbers with commas, so those may be pasted.
    let number = |text: &str, default: u64| match text.trim().replace([',', '_'], "").as_str() {
        "" => Ok(default),
        digits => digits.parse().map_err(|_| "expected step numbers, such as 100..150"),
    };
    let steps = number(first, 1)?.max(1)..=number(last, u64::MAX)?;
    if steps.is_empty() {
        Err("steps count from 1, and the earlier comes first")
    } else {
        Ok(steps)
    }
}
