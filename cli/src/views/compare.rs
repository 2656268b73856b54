//! The same program in several modes: a table of what each run cost, and what to make of it.

use super::screen::Screen;
use super::{Format, heading, phrase, result};
use crate::exit::Result;
use crate::figures::{bytes, count, counted, time};
use crate::recording::{Echo, Outcome, Profile, Run, Subject, verdict};
use crate::stats;
use crate::terminal::{CALL, HEADING, TAIL_CALL, paint};
use crate::text::{self, PAGE_WIDTH};
use anstyle::Style;
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use toyc_compiler::TcoMode;

/// A run shorter than this is timed three times, and the best time counts.
const BRIEF: Duration = Duration::from_millis(20);
const LABELS: usize = 17;
const GUTTER: usize = 3;

pub fn show(subject: &Subject, modes: &[TcoMode], format: Format) -> Result {
    let screen = Screen::new();
    let comparison = Comparison::new(subject, modes, screen.echo(format == Format::Text))?;
    match format {
        Format::Text => comparison.write(&screen)?,
        Format::Json => screen.line(&text::safe_json(&comparison.to_json().to_string()))?,
    }
    screen.flush()?;
    comparison.verdict()
}

pub struct Comparison {
    pub sides: Vec<Side>,
}

pub struct Side {
    pub run: Run,
    pub profile: Profile,
}

impl Comparison {
    /// Only the first run's output goes to `echo`.
    pub fn new(subject: &Subject, modes: &[TcoMode], mut echo: Echo) -> Result<Comparison> {
        let side = |&mode| {
            let (start, echo) = (Instant::now(), std::mem::replace(&mut echo, Echo::Nowhere));
            let mut run = Run::to_compare(subject, mode, echo)?;
            // Cold caches would make whichever side ran first look the slower.
            if run.outcome == Outcome::Ok && start.elapsed() < BRIEF {
                for _ in 0..2 {
                    run.time = run.time.min(Run::new(subject, mode, Echo::Nowhere)?.time);
                }
            }
            Ok(Side { profile: Profile::new(subject, &run)?, run })
        };
        Ok(Comparison { sides: modes.iter().map(side).collect::<Result<_>>()? })
    }

    pub fn verdict(&self) -> Result {
        verdict(self.sides.iter().map(|side| &side.run))
    }

    /// Each row's label, and its figure for each side in at most `columns`.
    pub fn rows(&self, columns: usize) -> Vec<(&'static str, Vec<String>)> {
        let row = |label, cell: &dyn Fn(&Side) -> String| {
            (label, self.sides.iter().map(cell).collect::<Vec<_>>())
        };
        let peak_frames = |side: &Side| {
            let figure = count(side.run.stats.peak_frames as u64);
            let marked = format!("{figure} (the limit)");
            let is_limit = side.run.outcome == Outcome::StackOverflow && marked.len() <= columns;
            if is_limit { marked } else { figure }
        };
        vec![
            row("result", &|side| result(&side.run, columns)),
            row("peak frames", &peak_frames),
            row("peak stack", &|side| bytes(side.profile.stats.peak_stack_bytes as u64)),
            row("peak heap", &|side| bytes(side.profile.stats.peak_heap_bytes as u64)),
            row("calls", &|side| count(side.run.stats.calls)),
            row("tail calls", &|side| count(side.run.stats.tail_calls)),
            row("time", &|side| time(side.run.time)),
        ]
    }

    /// What the figures mean, and where they need a word of caution.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks: Vec<String> = self.effect_of_the_pass().into_iter().collect();
        remarks.extend(self.why_frames_stay());
        for Side { run, profile } in &self.sides {
            let side = phrase(run.mode);
            if run.ended_in_prelude {
                remarks.push(format!(
                    "The run {side} ended in the file's top level, before the expression began."
                ));
            } else if let Some(calls) = profile.cut_at {
                remarks.push(format!(
                    "For the run {side}, the bytes and the depth over time cover only its first {}.",
                    counted(calls, "call")
                ));
            }
        }
        let first = &self.sides[0].run;
        remarks.extend(self.sides[1..].iter().filter_map(|it| output_difference(first, &it.run)));
        remarks
    }

    /// The greatest depth of any side, which is the top of every chart.
    pub fn peak(&self) -> usize {
        self.sides.iter().map(|side| side.run.stats.peak_frames).max().unwrap_or(0)
    }

    fn leanest(&self) -> &Side {
        let key = |side: &&Side| (side.run.stats.peak_frames, side.run.stats.tail_calls == 0);
        self.sides.iter().min_by_key(key).expect("a comparison has sides")
    }

    fn effect_of_the_pass(&self) -> Option<String> {
        let run = &self.leanest().run;
        let (calls, tail_calls) = (run.stats.calls, run.stats.tail_calls);
        if calls == 0 || self.sides.iter().any(|side| side.run.ended_in_prelude) {
            return None;
        }
        if tail_calls == 0 {
            return Some(
                "No call reused a frame, so the optimisation changes nothing here.".into(),
            );
        }
        let reused = format!(
            "In the run {}, {} of {} reused a frame.",
            phrase(run.mode),
            count(tail_calls),
            counted(calls, "call")
        );
        let has_overflow = self.sides.iter().any(|it| it.run.outcome == Outcome::StackOverflow);
        Some(match run.outcome {
            Outcome::Timeout if has_overflow => format!(
                "{reused} Tail calls never overflow, so if it should have finished by now, \
                 check that they reach a base case."
            ),
            _ if run.stats.peak_frames == self.peak() => {
                format!("{reused} The peak is the same, because other calls set it.")
            }
            _ => reused,
        })
    }

    /// Names the call that makes even the best side's stack grow.
    fn why_frames_stay(&self) -> Option<String> {
        let Side { run, profile } = self.leanest();
        let site = profile.deep_site.filter(|_| run.stats.peak_frames > 2)?;
        let call = run.compiled.program.functions[site.function].call_at(site.pc)?;
        let sources = run.compiled.sources();
        let reason = run.compiled.compilation.reason(call)?;
        Some(format!(
            "Frames wait for `{}` on line {}, which is not a tail call: {}.",
            text::one_line(sources.text(call.span), 40),
            sources.line(call.span),
            text::clip(&reason, 120)
        ))
    }

    fn write(&self, screen: &Screen) -> Result {
        let room = (PAGE_WIDTH - LABELS + GUTTER) / self.sides.len() - GUTTER;
        let mut rows = self.rows(room);
        rows.insert(0, ("", self.sides.iter().map(|it| heading(it.run.mode).to_owned()).collect()));
        let line = |side: &Side| sparkline(&side.profile.depths(room.min(24)), self.peak());
        rows.push(("depth over time", self.sides.iter().map(line).collect()));
        let cells = rows.iter().flat_map(|(_, cells)| cells);
        let column = cells.map(|cell| text::width(cell)).max().unwrap_or(0) + GUTTER;

        if self.sides[0].run.transcript.lines > 0 {
            screen.line("")?;
        }
        for (label, cells) in &rows {
            let cells = cells.iter().zip(&self.sides).map(|(cell, side)| {
                let style = match *label {
                    "" => HEADING,
                    "peak frames" | "depth over time" if side.run.mode == TcoMode::Off => CALL,
                    "peak frames" | "depth over time" => TAIL_CALL,
                    _ => Style::new(),
                };
                paint(style, cell) + &" ".repeat(column - text::width(cell))
            });
            screen.line(&format!("{label:LABELS$}{}", cells.collect::<String>()))?;
        }
        let remarks = self.remarks();
        if !remarks.is_empty() {
            screen.line("")?;
        }
        remarks.iter().flat_map(|remark| remark.lines()).try_for_each(|line| screen.paragraph(line))
    }

    fn to_json(&self) -> Value {
        let first = &self.sides[0].run;
        let side = |Side { run, profile }: &Side| {
            let mut entry = json!({ "tco": run.mode.name(), "outcome": run.outcome.key() });
            if let Value::Object(stats) = stats::to_json(&profile.stats, run.time) {
                stats.into_iter().for_each(|(key, value)| entry[key] = value);
            }
            if let Some(result) = &run.result {
                entry[if run.outcome == Outcome::Ok { "result" } else { "error" }] = json!(result);
            }
            entry
        };
        json!({
            "runs": self.sides.iter().map(side).collect::<Vec<_>>(),
            "same_output": self.sides.iter().all(|it| it.run.transcript.is_same_as(&first.transcript)),
        })
    }
}

/// One frame is the lowest bar, and `top` frames the highest.
fn sparkline(depths: &[usize], top: usize) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let level = |depth: usize| depth.saturating_sub(1) as f64 * 7.0 / (top.max(2) - 1) as f64;
    depths.iter().map(|&depth| BARS[(level(depth).round() as usize).min(7)]).collect()
}

/// Where `other` first printed something that `shown` did not.
pub fn output_difference(shown: &Run, other: &Run) -> Option<String> {
    let (ours, theirs) = (&shown.transcript, &other.transcript);
    if ours.is_same_as(theirs) {
        return None;
    }
    let (mut left, mut right) =
        (ours.kept.split_terminator('\n'), theirs.kept.split_terminator('\n'));
    let mut alike = 0;
    let lines = loop {
        match (left.next(), right.next()) {
            (Some(left), Some(right)) if left == right => alike += 1,
            lines => break lines,
        }
    };
    let side = phrase(other.mode);
    if theirs.lines == 0 {
        return Some(format!("The run {side} printed nothing."));
    }
    if alike == theirs.lines {
        let all = counted(ours.lines, "line");
        return Some(format!("The run {side} printed only {} of the {all}.", count(alike)));
    }
    if (lines.0.is_none() && ours.is_cut()) || (lines.1.is_none() && theirs.is_cut()) {
        return Some(format!(
            "The output differs after line {}: the run {side} printed {}, not {}.",
            count(alike),
            counted(theirs.lines, "line"),
            if ours.lines == theirs.lines { "all alike".to_owned() } else { count(ours.lines) }
        ));
    }
    // A long line is shown from a little before the place where the two part.
    let (left, right) = (lines.0.unwrap_or_default(), lines.1.unwrap_or_default());
    let shared = left.chars().zip(right.chars()).take_while(|(left, right)| left == right).count();
    let quote = |run: &Run, line: Option<&str>| {
        let line = match line {
            Some(line) if shared > 30 => {
                "…".chars().chain(line.chars().skip(shared - 20)).take(100).collect()
            }
            line => line.unwrap_or("(nothing)").to_owned(),
        };
        format!("  {:15}{}", heading(run.mode), text::clip(&line, PAGE_WIDTH - LABELS))
    };
    let (left, right) = (quote(shown, lines.0), quote(other, lines.1));
    Some(format!("The output differs at line {}:\n{left}\n{right}", count(alike + 1)))
}
