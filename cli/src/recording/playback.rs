//! The steps of a run that a view asks for, with the rest counted.

use super::{Observer, Outcome, Run, Step, Subject};
use crate::exit::Result;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// Step numbers, counted from 1.
pub type Steps = RangeInclusive<u64>;

#[derive(Clone)]
pub enum Entry {
    Step(Step),
    /// This many steps are left out.
    Gap(u64),
}

/// Which steps to play.
#[derive(Clone)]
pub struct Windows {
    /// In order of their starts. They may overlap.
    ranges: VecDeque<Steps>,
    /// The length of the run, if it is known.
    total: Option<u64>,
    /// Only this function's steps are played, and gaps count only those.
    function: Option<String>,
    /// For a function: the step after which its gap comes, and the size of that gap.
    skipped: Option<(u64, u64)>,
}

impl Windows {
    pub fn new(ranges: impl IntoIterator<Item = Steps>, total: Option<u64>) -> Windows {
        let end = total.unwrap_or(u64::MAX);
        let mut ranges: Vec<Steps> = ranges
            .into_iter()
            .map(|range| *range.start().max(&1)..=*range.end().min(&end))
            .filter(|range| !range.is_empty())
            .collect();
        ranges.sort_by_key(|range| *range.start());
        Windows { ranges: ranges.into(), total, function: None, skipped: None }
    }

    pub fn only(self, function: Option<&str>) -> Windows {
        Windows { function: function.map(str::to_owned), ..self }
    }

    /// The first and last `each` steps of one function. Finding them takes an observed pass.
    pub fn ends_of(subject: &Subject, run: &Run, function: &str, each: usize) -> Result<Windows> {
        let mut observer = Observer::replay(subject, run)?;
        let (mut head, mut tail, mut skipped) = (Vec::new(), VecDeque::new(), 0);
        while observer.steps() < run.steps
            && (head.len() < each || run.outcome != Outcome::Timeout)
            && let Some(event) = observer.advance()
        {
            if observer.function(event.function).name != function {
                continue;
            }
            if head.len() < each {
                head.push(event.number);
            } else {
                tail.push_back(event.number);
                skipped += tail.drain(..tail.len().saturating_sub(each)).count() as u64;
            }
        }
        let head_end = head.last().copied().unwrap_or(0);
        if observer.steps() < run.steps {
            // The end is out of reach, so whose the remaining steps are is unknown.
            tail.clear();
            skipped = run.steps - head_end;
        }
        observer.finish(subject)?;
        let steps = head.into_iter().chain(tail).map(|step| step..=step);
        let windows = Windows::new(steps, Some(run.steps)).only(Some(function));
        Ok(Windows { skipped: Some((head_end, skipped)), ..windows })
    }
}

/// An iterator that runs the program as it goes, so it holds one step at a time.
pub struct Playback {
    pub observer: Observer,
    windows: Windows,
    /// The last step that has been played or counted.
    reached: u64,
}

impl Playback {
    pub fn new(observer: Observer, windows: Windows) -> Playback {
        Playback { observer, windows, reached: 0 }
    }

    /// Leaves out the steps up to `last`.
    fn leave_out(&mut self, last: u64) -> Option<Entry> {
        let steps = last.saturating_sub(self.reached);
        let skipped = self.windows.skipped.take_if(|(after, _)| *after <= self.reached);
        self.reached += steps;
        let counted = if self.windows.function.is_some() { skipped?.1 } else { steps };
        (counted > 0).then_some(Entry::Gap(counted))
    }
}

impl Iterator for Playback {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        while let Some(range) = self.windows.ranges.front().cloned() {
            if self.reached >= *range.end() {
                self.windows.ranges.pop_front();
                continue;
            }
            if let Some(gap) = self.leave_out(range.start() - 1) {
                return Some(gap);
            }
            self.observer.seek(self.reached);
            let Some(step) = self.observer.step() else { break };
            self.reached = step.event.number;
            let name = &self.observer.function(step.event.function).name;
            if self.windows.function.as_ref().is_none_or(|wanted| wanted == name) {
                return Some(Entry::Step(step));
            }
        }
        self.windows.ranges.clear();
        let total = self.windows.total.filter(|_| !self.observer.is_interrupted())?;
        self.leave_out(total)
    }
}
