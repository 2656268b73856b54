//! The page's source and bytecode, cut to the parts that matter when they are long.

use super::LONGEST_LINE;
use crate::compile::Compiled;
use crate::figures::counted;
use crate::text;
use crate::views::compare::Comparison;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use toyc_bytecode::{FuncId, Line, SourceId, disassemble};
use toyc_compiler::TcoMode;

const MOST_LINES: usize = 800;
const MOST_FUNCTIONS: usize = 12;
const MOST_INSTRUCTIONS: usize = 120;

pub struct SourceLine {
    /// `None` for a note of lines that are left out.
    pub number: Option<usize>,
    /// Each piece of text, and whether it is a call that the pass makes a tail call.
    pub pieces: Vec<(String, bool)>,
}

/// The whole source, or of a long one the `visited` lines and their neighbours.
pub fn source(compiled: &Compiled, mode: TcoMode, visited: &BTreeSet<usize>) -> Vec<SourceLine> {
    let source = compiled.sources().get(SourceId(0));
    let count = source.last_line();
    let reach = if count <= MOST_LINES { count } else { MOST_LINES / 2 / (visited.len() + 1) };
    let near = |&line: &usize| line.saturating_sub(reach).max(1)..=(line + reach).min(count);
    let kept: BTreeSet<usize> = visited.iter().chain(&[1]).flat_map(near).collect();

    let mut tail_calls: BTreeMap<usize, Vec<Range<usize>>> = BTreeMap::new();
    let calls = compiled.program.functions.values().flat_map(|function| &function.calls);
    for call in calls.filter(|call| mode.eliminates(call) && call.span.source == SourceId(0)) {
        tail_calls.entry(compiled.sources().line(call.span)).or_default().push(call.span.range());
    }

    let gap = |lines: usize| {
        let note = format!("… {} left out", counted(lines as u64, "line"));
        (lines > 0).then(|| SourceLine { number: None, pieces: vec![(note, false)] })
    };
    let (mut lines, mut previous) = (Vec::new(), 0);
    for number in kept {
        lines.extend(gap(number - 1 - std::mem::replace(&mut previous, number)));
        let start = source.line_range(number).map_or(0, |range| range.start);
        let marks = tail_calls.get(&number).map_or(&[][..], Vec::as_slice);
        let text = source.line_text(number).unwrap_or_default();
        let is_marked = |offset: usize| marks.iter().any(|mark| mark.contains(&(start + offset)));
        lines.push(SourceLine { number: Some(number), pieces: pieces(text, is_marked) });
    }
    lines.extend(gap(count - previous));
    lines
}

fn pieces(line: &str, is_marked: impl Fn(usize) -> bool) -> Vec<(String, bool)> {
    let mut pieces: Vec<(String, bool)> = Vec::new();
    for (index, (offset, c)) in line.char_indices().take(LONGEST_LINE + 1).enumerate() {
        let shown = match c {
            _ if index == LONGEST_LINE => '…',
            '\t' => c,
            _ => text::safe_char(c),
        };
        match pieces.last_mut() {
            Some((text, marked)) if *marked == is_marked(offset) => text.push(shown),
            _ => pieces.push((shown.to_string(), is_marked(offset))),
        }
    }
    pieces
}

/// The bytecode of the functions that ran, on both sides.
pub struct Code {
    pub functions: Vec<FunctionCode>,
    pub left_out: usize,
}

pub struct FunctionCode {
    pub title: String,
    /// Each instruction's label, and its text on each side.
    pub rows: Vec<(String, [String; 2])>,
    pub left_out: usize,
}

impl Code {
    pub fn new(comparison: &Comparison, functions: &BTreeSet<FuncId>) -> Code {
        let function = |&id: &FuncId| {
            let [left, right] =
                [0, 1].map(|side| disassemble(&comparison.sides[side].run.compiled.program, id));
            let text = |line: &Line| text::clip(&line.to_string(), 72);
            // However long the function, the instructions that differ are the point.
            let rows: Vec<_> = (left.lines.iter().zip(&right.lines).enumerate())
                .filter(|(pc, (left, right))| *pc < MOST_INSTRUCTIONS || left != right)
                .map(|(_, (a, b))| (a.label.clone().unwrap_or_default(), [text(a), text(b)]))
                .take(2 * MOST_INSTRUCTIONS)
                .collect();
            let left_out = left.lines.len() - rows.len();
            FunctionCode { title: text::clip(&left.title, 72), rows, left_out }
        };
        Code {
            functions: functions.iter().take(MOST_FUNCTIONS).map(function).collect(),
            left_out: functions.len().saturating_sub(MOST_FUNCTIONS),
        }
    }
}
