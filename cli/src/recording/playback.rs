//! The steps of a run that a view asks for, with the rest counted.

use super::{Observer, Run, Step, Subject};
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
    /// For a function: how many of its steps lie before each range but the first.
    skipped: u64,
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
        Windows { ranges: ranges.into(), total, function: None, skipped: 0 }
    }

    pub fn only(self, function: Option<&str>) -> Windows {
        Windows { function: function.map(str::to_owned), ..self }
    }

    /// The first and last `each` steps of one function. Finding them takes an observed pass.
    pub fn ends_of(subject: &Subject, run: &Run, function: &str, each: usize) -> Result<Windows> {
        let mut observer = Observer::replay(subject, run)?;
        let (mut head_end, mut tail, mut count) = (0, VecDeque::new(), 0);
        while observer.steps() < run.steps
            && let Some(event) = observer.advance()
        {
            if observer.function(event.function).name != function {
                continue;
            }
            count += 1;
            if count <= each {
                head_end = event.number;
            } else {
                tail.push_back(event.number);
                tail.drain(..tail.len().saturating_sub(each));
            }
        }
        observer.finish(subject)?;
        let skipped = count.saturating_sub(each + tail.len()) as u64;
        let tail = tail.front().zip(tail.back()).map(|(&first, &last)| first..=last);
        let windows = Windows::new([1..=head_end].into_iter().chain(tail), Some(run.steps));
        Ok(Windows { skipped, ..windows.only(Some(function)) })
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
        let (first, steps) = (self.reached == 0, last.saturating_sub(self.reached));
        self.reached += steps;
        let counted = match self.windows.function {
            None => steps,
            Some(_) if first || steps == 0 => 0,
            Some(_) => std::mem::take(&mut self.windows.skipped),
        };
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
