//! Runs a program before and after a rewrite, on the same input, and compares what it does.

use crate::compile::Compiled;
use crate::console::{Streams, Tape};
use crate::engine::{self, Ending};
use crate::exit::{Exit, Result};
use crate::figures::{self, count, counted};
use crate::options::RunOptions;
use crate::recording::{DEFAULT_TIMEOUT, Outcome, Transcript};
use crate::text;
use crate::watchdog::Watchdog;
use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use toyc_vm::Stats;

/// Refuses a rewrite that behaves differently. Otherwise gives sentences on what was compared.
pub fn compare(
    name: &str,
    [original, rewritten]: &[Compiled; 2],
    options: &RunOptions,
) -> Result<Vec<String>> {
    let expression = options.program.expression()?.map(|it| text::one_line(it, 40));
    let subject = match (original.compilation.only_defines_functions, expression) {
        (true, None) => {
            return Ok(vec![
                "nothing was run. To compare the two versions, add -e and a call.".into(),
            ]);
        }
        (true, Some(expression)) => format!("`{expression}`"),
        (false, None) => "the top level".to_owned(),
        (false, Some(expression)) => format!("the top level and `{expression}`"),
    };
    let tape = Tape::new(io::stdin());
    let before = Run::of(original, options, &tape)?;
    if before.outcome == Outcome::Timeout {
        let limit = figures::time(options.timeout.unwrap_or(DEFAULT_TIMEOUT));
        return Ok(vec![format!(
            "nothing was compared: the original did not finish {subject} in {limit}."
        )]);
    }
    let after = Run::of(rewritten, options, &tape)?;
    let verdict = judge(&before, &after, &subject).map_err(|[before, after]| {
        let message = format!("cannot rewrite `{name}`: the two versions differ on {subject}");
        Exit::Failed.report(message, &format!("The original {before}, but the rewrite {after}."))
    })?;
    let change = |of: fn(&Stats) -> u64| {
        format!("{} → {}", count(of(&before.stats)), count(of(&after.stats)))
    };
    let (peak, calls) = (change(|it| it.peak_frames as u64), change(|it| it.calls));
    Ok(vec![verdict, format!("peak frames {peak}, calls {calls}.")])
}

/// A sentence on how the runs agree, or else what each did where they part.
fn judge(before: &Run, after: &Run, subject: &str) -> std::result::Result<String, [String; 2]> {
    let (endings, outputs) = ([before.ending(), after.ending()], first_difference(before, after));
    let [one, other] = &endings;
    let ends_alike = (before.outcome, &before.error) == (after.outcome, &after.error);
    match outputs {
        None if ends_alike && before.outcome == Outcome::Ok => Ok(match before.output.lines {
            0 => format!("both versions ran {subject}, which printed nothing."),
            lines => format!(
                "both versions ran {subject}, with the same output ({}).",
                counted(lines, "line")
            ),
        }),
        None if ends_alike => Ok(format!("on {subject} each version {one}.")),
        None if before.was_cut_short() => {
            Ok(format!("on {subject} the original {one}, and the rewrite {other}."))
        }
        // The program caught the overflow, and went on in a way that the rewrite has no cause to.
        _ if before.reached_depth_limit
            && !after.reached_depth_limit
            && after.outcome == Outcome::Ok =>
        {
            Ok(format!(
                "on {subject} the original catches a stack overflow, so the output was not compared."
            ))
        }
        Some(lines) if ends_alike || before.was_cut_short() => Err(lines),
        _ => Err(endings),
    }
}

/// What each run printed where they part. One that was cut short may stop early.
fn first_difference(before: &Run, after: &Run) -> Option<[String; 2]> {
    if before.output.is_same_as(&after.output) {
        return None;
    }
    let (mut ours, mut theirs) = (before.output.kept.lines(), after.output.kept.lines());
    let mut pairs = std::iter::repeat_with(|| [ours.next(), theirs.next()]);
    match pairs.find(|[one, other]| one != other || one.is_none())? {
        [None, _] if before.was_cut_short() => None,
        [None, None] => Some(["prints a great deal".into(), "prints something else".into()]),
        lines => Some(lines.map(|line| match line {
            Some(line) => format!("prints `{}`", text::clip(line, 40)),
            None => "prints no more".to_owned(),
        })),
    }
}

struct Run {
    outcome: Outcome,
    error: Option<String>,
    /// With the value of `-e` as its last line.
    output: Transcript,
    /// Of `-e` if there is one, and otherwise of the top level.
    stats: Stats,
    reached_depth_limit: bool,
}

impl Run {
    fn of(compiled: &Compiled, options: &RunOptions, tape: &Tape) -> Result<Run> {
        let output = Rc::new(RefCell::new(Transcript::default()));
        let sink = Rc::clone(&output);
        let console =
            Streams { input: tape.reader(), output: move |text: &str| sink.borrow_mut().add(text) };
        let mut settings = options.settings(true);
        settings.vm.measure_heap = false;
        let mut machine = engine::build(&compiled.program, &settings, Box::new(console))?;
        let watchdog =
            Watchdog::start(machine.interrupter(), options.timeout.or(Some(DEFAULT_TIMEOUT)));

        let mut peak = 0;
        let ending =
            engine::run(&mut machine, &compiled.compilation, &watchdog, |_, machine, _| {
                peak = peak.max(machine.stats().peak_frames);
            });
        Ok(Run {
            outcome: Outcome::of(&ending).ok_or(Exit::Interrupted)?,
            error: if let Ending::Failed(failure) = ending { Some(failure.message) } else { None },
            output: output.take(),
            stats: machine.stats(),
            reached_depth_limit: peak >= settings.vm.max_depth,
        })
    }

    /// Whether it met a limit, so that nobody knows how it would have gone on.
    fn was_cut_short(&self) -> bool {
        !matches!(self.outcome, Outcome::Ok | Outcome::Error)
    }

    fn ending(&self) -> String {
        match self.outcome {
            Outcome::Ok => "finishes".to_owned(),
            Outcome::Error => {
                format!("fails with \"{}\"", text::clip(self.error.as_deref().unwrap_or(""), 60))
            }
            Outcome::StackOverflow => "overflows the stack".to_owned(),
            Outcome::OutOfMemory => "runs out of memory".to_owned(),
            Outcome::Timeout => "runs out of time".to_owned(),
        }
    }
}
