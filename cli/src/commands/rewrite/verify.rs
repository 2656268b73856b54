//! Runs a program before and after a rewrite, on the same input, and compares what it does.

use crate::compile::Compiled;
use crate::console::{Streams, Tape};
use crate::engine::{self, Ending};
use crate::exit::{Exit, Result};
use crate::figures::{self, count, counted};
use crate::options::RunOptions;
use crate::text;
use crate::watchdog::{Alarm, Watchdog};
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::rc::Rc;
use std::time::Duration;
use toyc_compiler::Compilation;
use toyc_vm::{FailureKind, Stats};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Refuses a rewrite that behaves differently. Otherwise gives sentences on what was compared.
pub fn compare(
    name: &str,
    [original, rewritten]: &[Compiled; 2],
    options: &RunOptions,
) -> Result<Vec<String>> {
    let subject = match options.program.expression()? {
        None if original.compilation.only_defines_functions => {
            let note =
                "nothing was run. To compare the two versions on a call, add -e and the call.";
            return Ok(vec![note.to_owned()]);
        }
        None => "the top level".to_owned(),
        Some(expression) if original.compilation.only_defines_functions => {
            format!("`{}`", text::one_line(expression, 40))
        }
        Some(expression) => format!("the top level and `{}`", text::one_line(expression, 40)),
    };
    let tape = Tape::new(io::stdin());
    let before = Run::of(original, options, &tape)?;
    if before.end == End::Timeout {
        let limit = figures::time(options.timeout.unwrap_or(TIMEOUT));
        return Ok(vec![format!(
            "nothing was compared: the original did not finish {subject} in {limit}."
        )]);
    }
    let after = Run::of(rewritten, options, &tape)?;
    let refuse = |before: String, after: String| {
        let message = format!("cannot rewrite `{name}`: the two versions differ on {subject}");
        Err(Exit::Failed
            .report(message, &format!("The original {before}, but the rewrite {after}.")))
    };
    let is_cut_short = before.end.is_limit() || before.reached_depth_limit;
    let verdict = match (&before.end, &after.end) {
        // The program caught the overflow, and went on in a way that the rewrite has no cause to.
        (end, End::Finished)
            if before.reached_depth_limit && !end.is_limit() && before.output != after.output =>
        {
            format!(
                "on {subject} the original overflows the stack and catches that, so the output was not compared."
            )
        }
        (one, other) if one != other && !is_cut_short => {
            return refuse(one.describe(), other.describe());
        }
        (one, other) => {
            match before.output.first_difference(&after.output, one.is_limit(), other.is_limit()) {
                Some((one, other)) => return refuse(one, other),
                None if is_cut_short && one != other => {
                    format!(
                        "on {subject} the original {}, and the rewrite {}.",
                        one.describe(),
                        other.describe()
                    )
                }
                None if *one != End::Finished => {
                    format!("on {subject} each version {}.", one.describe())
                }
                None if before.output.lines == 0 => {
                    format!("both versions ran {subject}, which printed nothing.")
                }
                None => {
                    let lines = counted(before.output.lines, "line");
                    format!("both versions ran {subject}, with the same output ({lines}).")
                }
            }
        }
    };
    let change = |of: fn(&Stats) -> u64| {
        format!("{} → {}", count(of(&before.stats)), count(of(&after.stats)))
    };
    let (peak, calls) = (change(|it| it.peak_frames as u64), change(|it| it.calls));
    Ok(vec![verdict, format!("peak frames {peak}, calls {calls}.")])
}

struct Run {
    end: End,
    output: Transcript,
    /// Of `-e` if there is one, and otherwise of the top level.
    stats: Stats,
    reached_depth_limit: bool,
}

#[derive(PartialEq, Eq)]
enum End {
    Finished,
    Error(String),
    Overflow,
    OutOfMemory,
    Timeout,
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
        let watchdog = Watchdog::start(machine.interrupter(), options.timeout.or(Some(TIMEOUT)));

        let Compilation { main, expression, .. } = *compiled.compilation;
        let (mut ending, mut peak) = (Ending::Finished, 0);
        for function in main.into_iter().chain(expression) {
            if matches!(ending, Ending::Finished) {
                machine.start(function);
                ending = Ending::of(machine.resume(), &watchdog);
                peak = peak.max(machine.stats().peak_frames);
            }
        }
        if matches!(ending, Ending::Finished) && expression.is_some() {
            ending = Ending::of(machine.print_result(), &watchdog);
        }
        let end = match ending {
            Ending::Finished => End::Finished,
            Ending::Stopped(Alarm::CtrlC) => return Err(Exit::Interrupted),
            Ending::Stopped(Alarm::Timeout(_)) => End::Timeout,
            Ending::Failed(failure) => match failure.kind {
                FailureKind::StackOverflow => End::Overflow,
                FailureKind::OutOfMemory => End::OutOfMemory,
                _ => End::Error(failure.message),
            },
        };
        let reached_depth_limit = peak >= settings.vm.max_depth;
        Ok(Run { end, output: output.take(), stats: machine.stats(), reached_depth_limit })
    }
}

impl End {
    /// Whether the run was cut short, so that nobody knows how it would have gone on.
    fn is_limit(&self) -> bool {
        !matches!(self, End::Finished | End::Error(_))
    }

    fn describe(&self) -> String {
        match self {
            End::Finished => "finishes".to_owned(),
            End::Error(message) => format!("fails with \"{}\"", text::clip(message, 60)),
            End::Overflow => "overflows the stack".to_owned(),
            End::OutOfMemory => "runs out of memory".to_owned(),
            End::Timeout => "runs out of time".to_owned(),
        }
    }
}

/// What a run printed, in bounded memory: the start of it, and a hash of it all.
#[derive(Default)]
struct Transcript {
    start: String,
    hasher: DefaultHasher,
    lines: u64,
}

impl Transcript {
    const MOST_KEPT: usize = 16 << 20;

    fn add(&mut self, text: &str) {
        self.hasher.write(text.as_bytes());
        self.lines += text.matches('\n').count() as u64;
        if self.start.len() < Self::MOST_KEPT {
            self.start.push_str(text);
        }
    }

    /// What each did where they part. One that was cut short may stop early.
    fn first_difference(
        &self,
        other: &Transcript,
        is_cut: bool,
        is_other_cut: bool,
    ) -> Option<(String, String)> {
        let (mut ours, mut theirs) = (self.start.lines(), other.start.lines());
        let describe = |line: Option<&str>| match line {
            Some(line) => format!("prints `{}`", text::clip(line, 40)),
            None => "prints no more".to_owned(),
        };
        loop {
            match (ours.next(), theirs.next()) {
                (None, _) if is_cut => return None,
                (_, None) if is_other_cut => return None,
                (None, None) if self == other => return None,
                (None, None) => {
                    return Some(("prints a great deal".into(), "ends differently".into()));
                }
                (one, other) if one != other => return Some((describe(one), describe(other))),
                _ => {}
            }
        }
    }
}

impl PartialEq for Transcript {
    fn eq(&self, other: &Transcript) -> bool {
        self.start == other.start && self.hasher.finish() == other.hasher.finish()
    }
}
