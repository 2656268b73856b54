//! The steps that the page animates, as the JSON that `report.js` describes.

use crate::exit::Result;
use crate::figures::{count, counted};
use crate::recording::{Entry, Frame, Observer, Playback, Run, Step, Subject, Windows, pair};
use crate::views::compare::{Comparison, Side};
use crate::views::{phrase, result};
use crate::{recording::Outcome, text};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use toyc_bytecode::{FuncId, SourceId};

/// How many steps of a long run are kept: at its start, on each side of its deepest point, and
/// at its end. A run of no more than these together is kept whole.
const HEAD: u64 = 500;
const AROUND_DEEPEST: u64 = 100;
const TAIL: u64 = 300;
const LONGEST_WORK: usize = 40;

#[derive(Default)]
pub struct Timeline {
    pub data: Value,
    pub omissions: Vec<String>,
    /// The lines and functions that the steps visit.
    pub lines: BTreeSet<usize>,
    pub functions: BTreeSet<FuncId>,
    /// Neighbouring steps share most of their frames and texts, so each is written once.
    texts: Table,
    frames: Table,
}

#[derive(Default)]
struct Table {
    items: Vec<Value>,
    indexes: HashMap<Value, usize>,
}

impl Timeline {
    pub fn new(subject: &Subject, comparison: &Comparison) -> Result<Timeline> {
        let mut timeline = Timeline::default();
        let [left, right] = &comparison.sides[..] else { unreachable!("a page has two sides") };
        let is_left_deeper = left.run.stats.peak_frames > right.run.stats.peak_frames;
        let deeper = if is_left_deeper { left } else { right };
        let deepest = deeper.profile.deepest_call(subject, &deeper.run)?;
        let left_entries = timeline.record(subject, left, deepest)?;
        let right_entries = timeline.record(subject, right, deepest)?;
        let is_deepest = |entry: &Entry| matches!(entry, Entry::Step(it) if it.event.kind.is_call() && Some(it.calls) == deepest);

        let (mut moments, mut deepest_moment) = (Vec::new(), 0);
        for row in pair(left_entries.into_iter(), right_entries.into_iter()) {
            if row.iter().flatten().any(is_deepest) {
                deepest_moment = moments.len();
            }
            let cells = row.iter().zip([&left.run, &right.run]).map(|(entry, run)| match entry {
                Some(Entry::Step(step)) => timeline.step(step, run),
                Some(Entry::Gap(steps)) => json!({ "note": counted(*steps, "step") + " left out" }),
                None => Value::Null,
            });
            moments.push(cells.collect::<Value>());
        }
        moments.push(json!([ending(&left.run), ending(&right.run)]));
        timeline.data = json!({
            "moments": moments,
            "deepest": deepest_moment,
            "outer": Step::OUTER,
            "steps": [left.run.steps, right.run.steps],
            "charted": left.profile.steps().max(right.profile.steps()),
            "frames": std::mem::take(&mut timeline.frames.items),
            "texts": std::mem::take(&mut timeline.texts.items),
        });
        Ok(timeline)
    }

    /// Both sides keep the steps around the same `deepest` call, so that they can be compared there.
    fn record(
        &mut self,
        subject: &Subject,
        side: &Side,
        deepest: Option<u64>,
    ) -> Result<Vec<Entry>> {
        let Side { run, profile } = side;
        let deepest =
            deepest.map(|call| profile.step_of_call(subject, run, call)).transpose()?.flatten();
        let is_short = run.steps <= HEAD + 2 * AROUND_DEEPEST + TAIL;
        let ranges = [
            Some(1..=if is_short { run.steps } else { HEAD }),
            deepest.map(|step| step.saturating_sub(AROUND_DEEPEST)..=step + AROUND_DEEPEST),
            profile.cut_at.is_none().then(|| run.steps.saturating_sub(TAIL - 1)..=run.steps),
        ];
        let windows = Windows::new(ranges.into_iter().flatten(), Some(run.steps));
        let mut playback = Playback::new(Observer::replay(subject, run)?, windows);
        let entries: Vec<Entry> = playback.by_ref().collect();
        playback.observer.finish(subject)?;

        let kept = entries.iter().filter(|entry| matches!(entry, Entry::Step(_))).count() as u64;
        if kept < run.steps {
            self.omissions.push(format!(
                "Of the {} {}, {} are left out.",
                counted(run.steps, "step"),
                phrase(run.mode),
                count(run.steps - kept)
            ));
        }
        Ok(entries)
    }

    fn step(&mut self, step: &Step, run: &Run) -> Value {
        let (event, functions) = (step.event, &run.compiled.program.functions);
        let header = functions[event.function].span;
        let site = event.from.map(|site| functions[site.function].origins[site.pc].span);
        // A call that the expression makes has no line in the file, so the function's stands in.
        let span = site.into_iter().chain([header]).find(|span| span.source == SourceId(0));
        let line = span.map(|span| run.compiled.sources().line(span));
        self.lines.extend(line);
        self.functions.insert(event.function);
        let frames: Vec<usize> = step.frames.iter().map(|frame| self.frame(frame)).collect();
        json!({
            "event": event.kind.key(),
            "step": event.number,
            "depth": event.depth,
            "line": line,
            "value": self.texts.index(json!(step.value)),
            "frames": frames,
            "calledAt": step.split().1.called_at,
        })
    }

    fn frame(&mut self, frame: &Frame) -> usize {
        let work = match frame.is_idle {
            true => String::new(),
            false => text::clip(&frame.waiting.to_string(), LONGEST_WORK),
        };
        let (call, work) = (self.texts.index(json!(frame.call)), self.texts.index(json!(work)));
        self.frames.index(json!([call, work, frame.reuses.unwrap_or(0)]))
    }
}

fn ending(run: &Run) -> Value {
    let note = match (run.outcome, &run.result) {
        (Outcome::Ok, Some(_)) => format!("result: {}", result(run, 60)),
        _ => result(run, 60),
    };
    json!({ "note": note, "ending": run.outcome.key() })
}

impl Table {
    fn index(&mut self, item: Value) -> usize {
        *self.indexes.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
