//! The page's line charts. Lines are given in percent, so they stretch while their labels do not.

use crate::figures::{count, counted};
use crate::text;
use crate::views::compare::{Comparison, Side};
use crate::views::sweep::Sweep;

/// How many stretches the longest run is drawn in.
const STRETCHES: u64 = 400;

pub struct Chart {
    /// The `points` of a polyline for each side.
    pub lines: Vec<String>,
    pub top: String,
    pub first: String,
    pub last: String,
}

impl Chart {
    /// Both runs on one axis of steps, so the run with fewer returns to make ends sooner.
    pub fn of_depth(comparison: &Comparison) -> Chart {
        let steps = comparison.sides.iter().map(|side| side.profile.steps()).max().unwrap_or(0);
        let (longest, top) = (steps.max(1) as f64, comparison.peak().max(1));
        let line = |Side { profile, .. }: &Side| {
            let stretches = profile.steps().clamp(1, STRETCHES) as usize;
            let width = profile.steps() as f64 / longest / stretches as f64;
            let stairs =
                profile.depths(stretches).into_iter().enumerate().flat_map(|(at, depth)| {
                    [at, at + 1].map(|edge| (edge as f64 * width, depth as f64 / top as f64))
                });
            points([(0.0, 0.0)].into_iter().chain(stairs).chain([(stretches as f64 * width, 0.0)]))
        };
        Chart {
            lines: comparison.sides.iter().map(line).collect(),
            top: counted(top as u64, "frame"),
            first: "start".to_owned(),
            last: format!("step {}", count(steps)),
        }
    }

    pub fn of_growth(sweep: &Sweep) -> Chart {
        let series: Vec<_> = sweep.series.iter().map(|series| series.finished()).collect();
        let first = f64::from(sweep.sizes.values[0]);
        let last = series.iter().flatten().map(|point| point.0).fold(first, f64::max);
        let top = series.iter().flatten().map(|point| point.1).fold(1.0, f64::max);
        let place = |&(n, peak): &(f64, f64)| ((n - first) / (last - first).max(1.0), peak / top);
        let label = |n: f64| format!("{} = {}", text::clip(&sweep.sizes.name, 12), count(n as u64));
        Chart {
            lines: series.iter().map(|series| points(series.iter().map(place))).collect(),
            top: counted(top as u64, "frame"),
            first: label(first),
            last: label(last),
        }
    }
}

/// From shares of the width and the height, measured from the bottom left.
fn points(shares: impl Iterator<Item = (f64, f64)>) -> String {
    shares.map(|(x, y)| format!("{:.2},{:.2} ", 100.0 * x, 100.0 * (1.0 - y))).collect()
}
