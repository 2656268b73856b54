//! A run step by step, alone or beside another.

use super::compare::output_difference;
use super::screen::{Screen, fit, pad, width};
use super::tree::{Selection, Tree};
use super::{events, expand, graph, heading, left_out, result, stack};
use crate::exit::{Exit, Result};
use crate::figures::count;
use crate::recording::{
    Echo, Entry, Kind, Observer, Outcome, Playback, Row, Run, Step, Steps, Subject, Windows, pair,
    verdict,
};
use crate::terminal::{HEADING, QUIET, paint};
use crate::text::{self, PAGE_WIDTH};
use crate::watchdog::{Alarm, Watchdog};
use toyc_compiler::TcoMode;

/// A run of up to this many steps is shown whole.
const SHORT_RUN: u64 = 100;
/// How many steps are shown at each end of a longer one.
const EACH_END: u64 = 20;
/// How many calls a tree has: as text, as a picture, and when steps are asked for.
const TEXT_TREE: usize = 60;
const PICTURE_TREE: usize = 200;
const LARGEST_TREE: usize = 100_000;
/// How many rows are looked at to choose the widths of two columns.
const SAMPLE_ROWS: usize = 200;
const DIVIDER: &str = " ┃ ";

#[derive(Clone, Default)]
pub struct Trace {
    pub view: View,
    pub format: Format,
    /// `None` shows the start and the end of a long run.
    pub steps: Option<Steps>,
    /// Show only the steps of functions of this name.
    pub function: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    #[default]
    Stack,
    Expand,
    Tree,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Svg,
    Dot,
}

pub const EVERY_STEP: Steps = 1..=u64::MAX;

/// Traces a run in one mode, or in two side by side.
pub fn show(subject: &Subject, modes: &[TcoMode], trace: &Trace) -> Result {
    let tracer = Tracer { subject, modes, trace, screen: Screen::new() };
    let runs = match (trace.format, trace.view) {
        (Format::Json, _) => tracer.events()?,
        (Format::Text, View::Stack | View::Expand) => tracer.steps()?,
        _ => tracer.trees()?,
    };
    if let [run] = &runs[..] {
        // Nobody may be reading, and a stopped run has waited long enough.
        if run.outcome != Outcome::Timeout || !tracer.is_live() {
            tracer.screen.flush()?;
        }
        return run.explain();
    }
    tracer.screen.flush()?;
    verdict(runs.iter())
}

struct Tracer<'a> {
    subject: &'a Subject,
    modes: &'a [TcoMode],
    trace: &'a Trace,
    screen: Screen,
}

impl Tracer<'_> {
    /// Whether steps are written as the program runs, rather than from a replay.
    fn is_live(&self) -> bool {
        let is_linear = self.trace.format == Format::Text && self.trace.view != View::Tree;
        self.trace.format == Format::Json || (is_linear && self.trace.steps == Some(EVERY_STEP))
    }

    /// The program's output is shown once.
    fn echo(&self, mode: TcoMode) -> Echo {
        let echo = self.screen.echo(self.trace.format == Format::Text);
        if mode == self.modes[0] { echo } else { Echo::Nowhere }
    }

    fn run_each(&self) -> Result<Vec<Run>> {
        let run = if self.modes.len() == 1 { Run::new } else { Run::to_compare };
        let runs = self.modes.iter().map(|&mode| run(self.subject, mode, self.echo(mode)));
        let runs: Vec<Run> = runs.collect::<Result<_>>()?;
        if self.trace.format == Format::Text && runs[0].transcript.lines > 0 {
            self.screen.line("")?;
        }
        Ok(runs)
    }

    fn events(&self) -> Result<Vec<Run>> {
        let (steps, function) = (self.trace.steps.clone(), self.trace.function.as_deref());
        let (steps, mut runs) = (steps.unwrap_or(EVERY_STEP), Vec::new());
        for &mode in self.modes {
            let mut observer = Observer::live(self.subject, mode, self.echo(mode))?
                .with_longest_value(events::LONGEST_VALUE);
            let tco = (self.modes.len() > 1).then(|| mode.name());
            events::stream(&self.screen, &mut observer, &steps, function, tco)?;
            self.screen.flush()?;
            runs.extend(observer.finish(self.subject)?);
        }
        Ok(runs)
    }

    fn trees(&self) -> Result<Vec<Run>> {
        let runs = self.run_each()?;
        let selection = Selection {
            most_calls: match (&self.trace.steps, self.trace.format) {
                (Some(_), _) => LARGEST_TREE,
                (None, Format::Text) => TEXT_TREE,
                (None, _) => PICTURE_TREE,
            },
            steps: self.trace.steps.clone().unwrap_or(EVERY_STEP),
            function: self.trace.function.as_deref(),
        };
        let trees = runs.iter().map(|run| Tree::new(self.subject, run, &selection));
        let trees: Vec<Tree> = trees.collect::<Result<_>>()?;
        let title = |run: &Run| if runs.len() > 1 { heading(run.mode) } else { "" };
        let titled: Vec<_> = runs.iter().map(title).zip(&trees).collect();
        match (self.trace.format, &trees[..]) {
            (Format::Svg, _) => self.screen.raw(&(graph::svg(&titled) + "\n"))?,
            (Format::Dot, _) => self.screen.raw(&graph::dot(&titled))?,
            (_, [left, right]) => {
                let needs = |tree: &Tree| tree.lines(PAGE_WIDTH).iter().map(|it| width(it)).max();
                let columns = self.begin_columns([left, right].map(|it| needs(it).unwrap_or(0)))?;
                self.write_columns(columns, [left.lines(columns[0]), right.lines(columns[1])])?;
                self.write_totals(&runs, Some(columns))?;
            }
            (_, trees) => {
                trees[0].lines(PAGE_WIDTH).iter().try_for_each(|line| self.screen.line(line))?;
                self.write_totals(&runs, None)?;
            }
        }
        Ok(runs)
    }

    fn steps(&self) -> Result<Vec<Run>> {
        let mut runs = if self.is_live() { Vec::new() } else { self.run_each()? };
        let windows: Vec<Windows> =
            runs.iter().map(|it| self.windows(it)).collect::<Result<_>>()?;
        let mut playbacks = Vec::new();
        for (run, windows) in runs.iter().zip(windows) {
            playbacks.push(Playback::new(Observer::replay(self.subject, run)?, windows));
        }
        for &mode in &self.modes[runs.len()..] {
            let windows = Windows::new([EVERY_STEP], None).only(self.trace.function.as_deref());
            let observer = Observer::live(self.subject, mode, self.echo(mode))?;
            playbacks.push(Playback::new(observer, windows));
        }

        let written = match &mut playbacks[..] {
            [left, right] => self.write_both(left, right).map(Some),
            playbacks => self.write_entries(&mut playbacks[0], runs.first()).map(|()| None),
        };
        let written = written.and_then(|columns| self.screen.flush().map(|()| columns));
        // Watches end in the reverse of the order in which they began.
        let mut finished = Vec::new();
        for playback in playbacks.into_iter().rev() {
            if written.is_ok() {
                finished.extend(playback.observer.finish(self.subject)?);
            }
        }
        let columns = written?;
        runs.extend(finished.into_iter().rev());
        if runs.len() > 1 || runs[0].outcome != Outcome::Timeout || !self.is_live() {
            self.write_totals(&runs, columns)?;
        }
        Ok(runs)
    }

    fn windows(&self, run: &Run) -> Result<Windows> {
        let (total, function) = (Some(run.steps), self.trace.function.as_deref());
        let (head, tail) = (1..=EACH_END, run.steps.saturating_sub(EACH_END - 1)..=run.steps);
        Ok(match (&self.trace.steps, function) {
            (Some(steps), _) => Windows::new([steps.clone()], total).only(function),
            _ if run.steps <= SHORT_RUN => Windows::new([EVERY_STEP], total).only(function),
            // A replay would take longer than the run had, so it could not reach the end.
            (None, None) if run.outcome == Outcome::Timeout => Windows::new([head], total),
            (None, None) => Windows::new([head, tail], total),
            (None, Some(name)) => Windows::ends_of(self.subject, run, name, EACH_END as usize)?,
        })
    }

    fn write_entries(&self, entries: impl Iterator<Item = Entry>, run: Option<&Run>) -> Result {
        let digits = |n: u64| count(n).len();
        let last =
            |run: &Run| run.steps.min(self.trace.steps.as_ref().map_or(u64::MAX, |it| *it.end()));
        let shown = run.filter(|run| run.outcome != Outcome::Timeout);
        let numbers = shown.map_or(6, |run| digits(last(run)).max(4));
        let depths = run.map_or(0, |run| digits(run.stats.peak_frames as u64)).max(5);
        let mut entries = entries.peekable();
        if self.trace.view == View::Stack && entries.peek().is_some() {
            let stack = "stack (outermost first; _ is the awaited result)";
            let headings = format!("{:>numbers$} event  {:>depths$}  {stack}", "step", "depth");
            self.screen.line(&paint(QUIET, &headings))?;
        }
        let mut repeats = Repeats::default();
        for entry in entries {
            let margin = match (&entry, self.trace.view) {
                (Entry::Step(Step { event, .. }), View::Stack) => {
                    let kind = if event.kind == Kind::TailCall { "tail" } else { event.kind.key() };
                    let (number, depth) = (count(event.number), count(event.depth as u64));
                    format!("{number:>numbers$} {kind:6} {depth:>depths$}  ")
                }
                (Entry::Gap(_), View::Stack) => " ".repeat(numbers + 1),
                (Entry::Step(step), _) if repeats.is_repeat(step) => continue,
                _ => String::new(),
            };
            let (indent, mut margin) = (margin.len(), Some(margin));
            for line in self.cell(&entry, PAGE_WIDTH - indent) {
                let margin = format!("{:indent$}", margin.take().unwrap_or_default());
                self.screen.line(&(paint(QUIET, &margin) + &line))?;
            }
        }
        // The top level may have had work of its own to do on the last result.
        match run.filter(|run| self.trace.view == View::Expand && run.outcome == Outcome::Ok) {
            Some(run @ Run { result: Some(value), .. }) if !repeats.ends_with(value) => {
                self.screen.line(&result(run, PAGE_WIDTH))
            }
            _ => Ok(()),
        }
    }

    fn write_both(&self, left: &mut Playback, right: &mut Playback) -> Result<[usize; 2]> {
        // Ctrl-C reaches only the latest watch, so one more has to speak for both machines.
        let watchdog = Watchdog::start(left.observer.interrupter(), Some(self.subject.timeout));
        let is_wanted = || watchdog.alarm() != Some(Alarm::CtrlC);
        let columns = self.write_rows(pair(left, right).take_while(|_| is_wanted()))?;
        if is_wanted() { Ok(columns) } else { self.screen.flush().and(Err(Exit::Interrupted)) }
    }

    fn write_rows(&self, mut rows: impl Iterator<Item = Row>) -> Result<[usize; 2]> {
        let cell = |row: &Row, side: usize, columns| {
            row[side].as_ref().map(|entry| self.cell(entry, columns)).unwrap_or_default()
        };
        // A live run's output would get ahead of its steps.
        let sample: Vec<Row> =
            rows.by_ref().take(if self.is_live() { 0 } else { SAMPLE_ROWS }).collect();
        let needs = |side| {
            sample.iter().flat_map(|row| cell(row, side, PAGE_WIDTH)).map(|it| width(&it)).max()
        };
        let columns = self.begin_columns([0, 1].map(|side| needs(side).unwrap_or(PAGE_WIDTH)))?;
        let mut repeats = [Repeats::default(), Repeats::default()];
        for row in sample.into_iter().chain(rows) {
            let is_old = [0, 1].map(|side| match &row[side] {
                Some(Entry::Step(step)) if self.trace.view == View::Expand => {
                    repeats[side].is_repeat(step)
                }
                entry => entry.is_none(),
            });
            if is_old != [true, true] {
                self.write_columns(columns, [0, 1].map(|side| cell(&row, side, columns[side])))?;
            }
        }
        Ok(columns)
    }

    fn cell(&self, entry: &Entry, columns: usize) -> Vec<String> {
        match (entry, self.trace.view) {
            (Entry::Gap(steps), _) => vec![fit(paint(QUIET, &left_out(*steps)), columns)],
            (Entry::Step(step), View::Expand) => vec![expand::line(step, columns)],
            (Entry::Step(step), _) => stack::lines(step, columns),
        }
    }

    /// Shares out the page, given what each side would like, and writes the headings.
    fn begin_columns(&self, needs: [usize; 2]) -> Result<[usize; 2]> {
        const NARROWEST: usize = 22;
        let room = PAGE_WIDTH - text::width(DIVIDER);
        let left = needs[0].min((room / 2).max(room.saturating_sub(needs[1])));
        let left = left.clamp(NARROWEST, room - NARROWEST);
        let columns = [left, if left == room / 2 { left } else { room - left }];
        self.write_columns(
            columns,
            [0, 1].map(|side| vec![paint(HEADING, heading(self.modes[side]))]),
        )?;
        Ok(columns)
    }

    fn write_columns(&self, columns: [usize; 2], [left, right]: [Vec<String>; 2]) -> Result {
        (0..left.len().max(right.len())).try_for_each(|row| {
            let [left, right] = [&left, &right].map(|it| it.get(row).map_or("", String::as_str));
            self.screen.line(&format!("{}{DIVIDER}{right}", pad(left, columns[0])))
        })
    }

    fn write_totals(&self, runs: &[Run], columns: Option<[usize; 2]>) -> Result {
        let ending = |run: &Run, columns: usize| match (run.outcome, &run.result) {
            (Outcome::Ok, Some(_)) => format!("result {}", result(run, columns - 7)),
            _ => result(run, columns),
        };
        let peak = |run: &Run| format!("peak frames {}", count(run.stats.peak_frames as u64));
        if let (Some(columns), [left, right]) = (columns, runs) {
            let both = |cell: &dyn Fn(&Run, usize) -> String| {
                self.write_columns(
                    columns,
                    [vec![cell(left, columns[0])], vec![cell(right, columns[1])]],
                )
            };
            both(&|_, _| String::new())?;
            both(&ending)?;
            both(&|run, _| peak(run))?;
            let difference = output_difference(left, right).unwrap_or_default();
            return difference.lines().try_for_each(|line| self.screen.paragraph(line));
        }
        let run = &runs[0];
        if self.trace.view == View::Expand || run.ended_in_prelude {
            return Ok(());
        }
        if run.steps > 0 {
            self.screen.line("")?;
        }
        let (calls, tail_calls) = (count(run.stats.calls), count(run.stats.tail_calls));
        let totals = format!("calls {calls}   tail calls {tail_calls}   {}", peak(run));
        let ending = if run.outcome == Outcome::Ok {
            ending(run, PAGE_WIDTH)
        } else {
            run.outcome.words().into()
        };
        let fits = text::width(&ending) + 3 + totals.len() <= PAGE_WIDTH;
        self.screen.line(&format!("{ending}{}{totals}", if fits { "   " } else { "\n" }))?;
        if self.trace.steps.is_none() && run.steps > SHORT_RUN && self.trace.function.is_none() {
            let hint = "To see more, add --steps A..B, --function NAME or --all.";
            self.screen.line(&paint(QUIET, hint))?;
        }
        Ok(())
    }
}

/// A return followed by a call reads as one substitution: `1 + fib(1)` is both.
#[derive(Default)]
struct Repeats {
    last_return: Option<String>,
}

impl Repeats {
    fn is_repeat(&mut self, step: &Step) -> bool {
        let line: String = anstream::adapter::strip_str(&expand::line(step, usize::MAX)).collect();
        let is_repeat = self.last_return.take().is_some_and(|last| last == line);
        self.last_return = (!step.event.kind.is_call()).then_some(line);
        is_repeat
    }

    fn ends_with(&self, value: &str) -> bool {
        self.last_return.as_deref() == Some(value)
    }
}
