//! Peak depth against the size of the input.

use super::growth::Growth;
use super::screen::Screen;
use super::{Format, heading, phrase, plot};
use crate::exit::Result;
use crate::figures::count;
use crate::recording::{Echo, Outcome, Run, Subject, verdict};
use crate::terminal::{HEADING, paint};
use crate::text;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use std::str::FromStr;
use std::time::{Duration, Instant};
use toyc_compiler::TcoMode;

const MOST_SIZES: usize = 200;
/// A sweep that is over sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub fn show(subject: &Subject, modes: &[TcoMode], sizes: &Sizes, format: Format) -> Result {
    let (screen, sweep) = (Screen::new(), Sweep::new(subject, modes, sizes)?);
    match format {
        Format::Text => sweep.write(&screen)?,
        Format::Json => screen.line(&text::safe_json(&sweep.to_json().to_string()))?,
    }
    screen.flush()?;
    sweep.verdict()
}

/// A name for the expression to use, and the values to give it, in rising order.
#[derive(Clone)]
pub struct Sizes {
    pub name: String,
    pub values: Vec<u32>,
}

pub struct Sweep {
    pub sizes: Sizes,
    pub series: Vec<Series>,
    /// The first run that finished and the first that met an error.
    examples: Vec<Run>,
}

pub struct Series {
    pub mode: TcoMode,
    /// They stop at the first time-out, since larger sizes would only time out too.
    pub points: Vec<Point>,
    pub growth: Growth,
}

pub struct Point {
    pub n: u32,
    pub outcome: Outcome,
    pub peak_frames: usize,
    calls: u64,
    ended_in_prelude: bool,
}

impl Sweep {
    pub fn new(subject: &Subject, modes: &[TcoMode], sizes: &Sizes) -> Result<Sweep> {
        let runs = Some((modes.len() * sizes.values.len()) as u64);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {msg}");
        let bar = ProgressBar::with_draw_target(runs, ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        let start = Instant::now();

        let mut sweep = Sweep { sizes: sizes.clone(), series: Vec::new(), examples: Vec::new() };
        for &mode in modes {
            let mut points = Vec::new();
            for &n in &sizes.values {
                if bar.is_hidden() && start.elapsed() > PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.set_message(format!("{} = {}, {}", sizes.name, count(n.into()), phrase(mode)));
                let sized = Subject { size: Some(n), ..subject.clone() };
                let run = Run::to_compare(&sized, mode, Echo::Nowhere)?;
                bar.inc(1);
                let Run { outcome, stats, ended_in_prelude, .. } = run;
                let (peak_frames, calls) = (stats.peak_frames, stats.calls);
                points.push(Point { n, outcome, peak_frames, calls, ended_in_prelude });
                if sweep.examples.iter().all(|example| example.outcome != outcome) {
                    sweep.examples.push(run);
                }
                if outcome == Outcome::Timeout {
                    break;
                }
            }
            sweep.series.push(Series { mode, growth: growth(&points), points });
        }
        Ok(sweep)
    }

    fn verdict(&self) -> Result {
        verdict(self.examples.iter())
    }

    /// The table: a row of headings, one for each size, and one that names the growth.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let row = |label: String, cell: &dyn Fn(&Series) -> String| {
            [label].into_iter().chain(self.series.iter().map(cell)).collect()
        };
        let peaks = self.sizes.values.iter().enumerate().map(|(index, &n)| {
            row(count(n.into()), &|series| match series.points.get(index) {
                Some(point) if point.outcome == Outcome::Ok => count(point.peak_frames as u64),
                Some(point) => point.outcome.words().to_owned(),
                None => "not run".to_owned(),
            })
        });
        let mut rows = vec![row(text::clip(&self.sizes.name, 12), &|it| heading(it.mode).into())];
        rows.extend(peaks);
        rows.push(row("growth".to_owned(), &|series| series.growth.name().to_owned()));
        rows
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for Series { mode, points, .. } in &self.series {
            if points.iter().any(|point| point.ended_in_prelude) {
                remarks.push(format!(
                    "The runs {} ended in the file's top level, before the expression began.",
                    phrase(*mode)
                ));
            }
        }
        let error = self.examples.iter().find(|run| run.outcome == Outcome::Error);
        let message = error.and_then(|run| run.result.as_deref());
        remarks.extend(message.map(|it| format!("The first error was: {}", text::clip(it, 200))));
        remarks
    }

    fn write(&self, screen: &Screen) -> Result {
        let rows = self.rows();
        let widest = |column: usize| rows.iter().map(|row| text::width(&row[column])).max();
        screen.line("peak frames")?;
        for (index, row) in rows.iter().enumerate() {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let gutter = if column == 0 { 0 } else { 3 };
                " ".repeat(gutter + widest(column).unwrap_or(0) - text::width(cell)) + cell
            });
            let (line, is_heading) = (cells.collect::<String>(), index % (rows.len() - 1) == 0);
            screen.line(&if is_heading { paint(HEADING, &line) } else { line })?;
        }
        for lines in [plot::draw(self), self.remarks()] {
            if !lines.is_empty() {
                screen.line("")?;
            }
            lines.iter().try_for_each(|line| screen.line(line))?;
        }
        Ok(())
    }

    fn to_json(&self) -> Value {
        let point = |it: &Point| {
            let outcome = it.outcome.key();
            json!({ "n": it.n, "outcome": outcome, "peak_frames": it.peak_frames, "calls": it.calls })
        };
        let series = |it: &Series| {
            let points: Vec<Value> = it.points.iter().map(point).collect();
            json!({ "tco": it.mode.name(), "points": points, "growth": it.growth.name() })
        };
        json!({ "runs": self.series.iter().map(series).collect::<Vec<_>>() })
    }
}

impl Series {
    /// `(n, peak)` for each run that finished.
    pub fn finished(&self) -> Vec<(f64, f64)> {
        finished(&self.points)
    }
}

fn finished(points: &[Point]) -> Vec<(f64, f64)> {
    let finished = points.iter().filter(|point| point.outcome == Outcome::Ok);
    finished.map(|point| (f64::from(point.n), point.peak_frames as f64)).collect()
}

fn growth(points: &[Point]) -> Growth {
    let overflows = points.iter().any(|point| point.outcome == Outcome::StackOverflow);
    match Growth::of(&finished(points)) {
        Growth::Constant if overflows => Growth::Unclear,
        growth => growth,
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Sizes, String> {
        const EXPECTED: &str = "expected a name and sizes, such as n=10..10000 or n=10,50,200";
        let (name, sizes) = text.split_once('=').ok_or(EXPECTED)?;
        let name = name.trim();
        let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && name.starts_with(|c: char| !c.is_numeric());
        if !is_name {
            return Err(EXPECTED.to_owned());
        }
        let size = |text: &str| {
            let digits = text.trim().replace('_', "");
            if digits.len() > 1 && digits.starts_with('0') {
                return Err("commas separate sizes, so write 10000 and not 10,000".to_owned());
            }
            let most = count(u32::MAX.into());
            digits.parse::<u32>().map_err(|_| format!("{EXPECTED}, each from 0 to {most}"))
        };
        let mut values = match sizes.split_once("..") {
            Some((first, last)) => match (size(first)?, size(last)?) {
                (first, last) if first <= last => spread(first, last),
                _ => return Err("the smaller size comes first".to_owned()),
            },
            None => sizes.split(',').map(size).collect::<std::result::Result<_, _>>()?,
        };
        values.sort_unstable();
        values.dedup();
        if values.len() > MOST_SIZES {
            return Err(format!("there may be at most {MOST_SIZES} sizes"));
        }
        Ok(Sizes { name: name.to_owned(), values })
    }
}

/// About ten sizes from `first` to `last`: round ones at even ratios, or even steps in a short range.
fn spread(first: u32, last: u32) -> Vec<u32> {
    let round = |digits: &[u32]| -> Vec<u32> {
        let powers = (0..10).map(|exponent| 10u32.pow(exponent));
        let all =
            powers.flat_map(|power| digits.iter().filter_map(move |it| it.checked_mul(power)));
        all.filter(|n| (first + 1..last).contains(n)).chain([first, last]).collect()
    };
    if last - first <= 12 {
        return (first..=last).collect();
    }
    match round(&[1, 2, 5]) {
        sizes if sizes.len() > 14 => round(&[1]),
        sizes if sizes.len() >= 7 => sizes,
        _ => (0..10).map(|step| first + (u64::from(last - first) * step / 9) as u32).collect(),
    }
}
