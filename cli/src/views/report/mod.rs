//! One page that needs no network: both stacks step by step, with everything else that is known.

mod chart;
mod listing;
mod timeline;

use super::compare::Comparison;
use super::screen::Screen;
use super::sweep::{Sizes, Sweep};
use super::tree::{Selection, Tree};
use super::{graph, phrase, trace};
use crate::exit::Result;
use crate::figures::count;
use crate::recording::Subject;
use crate::text;
use askama::Template;
use chart::Chart;
use listing::{Code, SourceLine};
use std::path::Path;
use timeline::Timeline;
use toyc_bytecode::SourceId;
use toyc_compiler::TcoMode;

const STYLE: &str = include_str!("../../../templates/report.css");
const SCRIPT: &str = include_str!("../../../templates/report.js");

const TREE_CALLS: usize = 150;
const OUTPUT_LINES: usize = 200;
const LONGEST_LINE: usize = 160;

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    title: String,
    subtitle: String,
    headings: [String; 2],
    figures: Vec<(&'static str, Vec<String>)>,
    remarks: Vec<String>,
    /// What the animation leaves out.
    omissions: Vec<String>,
    source: Vec<SourceLine>,
    depth: Chart,
    growth: Option<GrowthSection>,
    tree: String,
    code: Code,
    output: Vec<String>,
    /// The timeline, as JSON that cannot end the element that holds it.
    data: String,
}

struct GrowthSection {
    chart: Chart,
    rows: Vec<Vec<String>>,
    remarks: Vec<String>,
}

/// Runs the program and gives the page. With `sizes`, the animation is of the smallest.
/// `is_for_stdout` keeps the program's output out of the page's way.
pub fn page(
    subject: &Subject,
    modes: [TcoMode; 2],
    sizes: Option<&Sizes>,
    is_for_stdout: bool,
) -> Result<String> {
    let shown = Subject { size: sizes.map(|it| it.values[0]), ..subject.clone() };
    let comparison = Comparison::new(&shown, &modes, Screen::new().echo(!is_for_stdout))?;
    comparison.verdict()?;
    let growth = sizes.map(|sizes| Sweep::new(subject, &modes, sizes)).transpose()?.map(|sweep| {
        GrowthSection {
            chart: Chart::of_growth(&sweep),
            rows: sweep.rows(),
            remarks: sweep.remarks(),
        }
    });

    let run = &comparison.sides[0].run;
    let timeline = Timeline::new(&shown, &comparison)?;
    let selection = Selection { steps: trace::EVERY_STEP, function: None, most_calls: TREE_CALLS };
    let tree = Tree::new(&shown, run, &selection)?;

    let mut output: Vec<String> = (run.transcript.kept.lines().take(OUTPUT_LINES))
        .map(|line| text::clip(&line.replace('\t', "    "), LONGEST_LINE))
        .collect();
    let unshown = run.transcript.lines.saturating_sub(output.len() as u64);
    output.extend((unshown > 0).then(|| format!("… and {} more", count(unshown))));

    let (title, subtitle) = titles(subject, sizes);
    let page = Page {
        title,
        subtitle,
        headings: modes.map(|mode| phrase(mode).replacen('w', "W", 1)),
        figures: comparison.rows(40),
        remarks: comparison.remarks(),
        omissions: timeline.omissions,
        source: listing::source(&run.compiled, run.mode, &timeline.lines),
        depth: Chart::of_depth(&comparison),
        growth,
        tree: graph::svg(&[("", &tree)]),
        code: Code::new(&comparison, &timeline.functions),
        output,
        data: text::safe_json(&timeline.data.to_string()).replace('<', "\\u003c"),
    };
    Ok(page.render().expect("a string takes every write"))
}

/// The expression and the file, or the file alone.
fn titles(subject: &Subject, sizes: Option<&Sizes>) -> (String, String) {
    let compilation = &subject.compilation;
    let file = compilation.main.map(|_| {
        let name = &compilation.sources.get(SourceId(0)).name;
        text::clip(Path::new(name).file_name().and_then(|it| it.to_str()).unwrap_or(name), 60)
    });
    if !subject.has_value {
        return (file.unwrap_or_default(), String::new());
    }
    let source = compilation.program.functions[subject.target].span.source;
    let size = sizes.map(|it| format!("{} = {}", text::clip(&it.name, 12), it.values[0]));
    let subtitle: Vec<String> = size.into_iter().chain(file).collect();
    (text::one_line(&compilation.sources.get(source).text, 80), subtitle.join(" · "))
}
