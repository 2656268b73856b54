//! A sweep as a plot in characters. Both axes are linear, so linear growth is a straight line.

use super::heading;
use super::sweep::Sweep;
use crate::figures::count;
use crate::terminal::{CALL, QUIET, TAIL_CALL, paint};
use crate::text;
use toyc_compiler::TcoMode;

const ROWS: usize = 10;
const COLUMNS: usize = 56;
/// Where the marks of two series fall together.
const SHARED: char = '*';

/// Nothing, if there is too little to plot.
pub fn draw(sweep: &Sweep) -> Vec<String> {
    let series: Vec<_> = sweep.series.iter().map(|it| (it.mode, it.finished())).collect();
    let all = || series.iter().flat_map(|(_, points)| points);
    let first = all().map(|point| point.0).fold(f64::MAX, f64::min);
    let last = all().map(|point| point.0).fold(0.0, f64::max);
    let top = all().map(|point| point.1).fold(1.0, f64::max);
    if first >= last {
        return Vec::new();
    }
    let column_of = |n: f64| ((n - first) / (last - first) * (COLUMNS - 1) as f64).round() as usize;
    let row_of = |peak: f64| (peak / top * (ROWS - 1) as f64).round() as usize;

    let mut grid = [[' '; COLUMNS]; ROWS];
    for pair in series.iter().flat_map(|(_, points)| points.windows(2)) {
        let (from, to) = (column_of(pair[0].0), column_of(pair[1].0));
        for offset in 0..to - from {
            let along = offset as f64 / (to - from) as f64;
            grid[row_of(pair[0].1 + (pair[1].1 - pair[0].1) * along)][from + offset] = '·';
        }
    }
    for (mode, points) in &series {
        for &(n, peak) in points {
            let cell = &mut grid[row_of(peak)][column_of(n)];
            *cell = if [' ', '·', mark(*mode)].contains(cell) { mark(*mode) } else { SHARED };
        }
    }

    let top = count(top as u64);
    let margin = top.len();
    let mut lines: Vec<String> = (grid.iter().enumerate().rev())
        .map(|(row, cells)| {
            let (label, axis) = match row {
                0 => ("0", '┤'),
                row if row == ROWS - 1 => (top.as_str(), '┤'),
                _ => ("", '│'),
            };
            format!("{label:>margin$} {axis}{}", cells.iter().map(styled).collect::<String>())
        })
        .collect();
    lines.push(format!("{:margin$} └{}", "", "─".repeat(COLUMNS)));
    let first = format!("{} = {}", text::clip(&sweep.sizes.name, 12), count(first as u64));
    let room = COLUMNS - text::width(&first);
    lines.push(format!("{:margin$}  {first}{:>room$}", "", count(last as u64)));

    let mut keys: Vec<_> = series.iter().map(|(mode, _)| (mark(*mode), heading(*mode))).collect();
    if grid.as_flattened().contains(&SHARED) {
        keys.push((SHARED, if series.len() == 2 { "both" } else { "several" }));
    }
    let keys: Vec<_> = keys.iter().map(|(mark, name)| format!("{} {name}", styled(mark))).collect();
    lines.push(format!("{:margin$}  {}", "", keys.join("   ")));
    lines
}

fn mark(mode: TcoMode) -> char {
    match mode {
        TcoMode::All => 'o',
        TcoMode::SelfCalls => 's',
        TcoMode::Marked => 'm',
        TcoMode::Off => 'x',
    }
}

fn styled(cell: &char) -> String {
    match *cell {
        ' ' | SHARED => cell.to_string(),
        '·' => paint(QUIET, "·"),
        _ if *cell == mark(TcoMode::Off) => paint(CALL, &cell.to_string()),
        _ => paint(TAIL_CALL, &cell.to_string()),
    }
}
