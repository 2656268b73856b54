//! Source lines with marks under them. It takes the same time for each mark, however long the line.

use crate::terminal::{QUIET, paint};
use crate::text::{self, PAGE_WIDTH};
use anstyle::Style;
use std::io::{self, Write};
use std::ops::Range;
use toyc_bytecode::Span;
use toyc_compiler::Sources;

pub struct Mark {
    span: Span,
    /// Also underlined, as far as it is on the same line.
    around: Option<Span>,
    sign: char,
    style: Style,
    label: String,
}

impl Mark {
    pub fn call(span: Span, around: Option<Span>, style: Style, label: String) -> Mark {
        Mark { span, around, sign: '^', style, label }
    }

    pub fn context(span: Span, label: &str) -> Mark {
        Mark { span, around: None, sign: '-', style: QUIET, label: label.to_owned() }
    }
}

pub fn write(out: &mut dyn Write, sources: &Sources, mut marks: Vec<Mark>) -> io::Result<()> {
    marks.sort_by_key(|mark| (mark.span.source, mark.span.start));
    marks.dedup_by(|one, other| one.span == other.span && one.label == other.label);
    let digits =
        marks.iter().map(|mark| sources.line(mark.span)).max().unwrap_or(0).to_string().len();
    let (digits, mut last_shown) = (digits.max(3), None);
    let (room, gutter) = (PAGE_WIDTH - digits - 3, paint(QUIET, &format!("{:digits$} │", "")));
    for mark in &marks {
        let (source, number) = (sources.get(mark.span.source), sources.line(mark.span));
        let start = source.line_range(number).map_or(0, |line| line.start);
        let line = start..start + source.line_text(number).map_or(0, str::len);
        let shown = window(&source.text, line.clone(), mark.span.start as usize, room);
        let (mut code, mut signs) = (String::new(), String::new());
        if !source.text[line.start..shown.start].trim_end().is_empty() {
            (code, signs) = ("…".into(), " ".into());
        }
        for (offset, c) in source.text[shown.clone()].char_indices() {
            let c = if c == '\t' { ' ' } else { text::safe_char(c) };
            let covers = |span: Span| span.range().contains(&(shown.start + offset));
            let sign = match mark.around {
                _ if covers(mark.span) => mark.sign,
                Some(around) if covers(around) => '-',
                _ => ' ',
            };
            code.push(c);
            signs.extend(std::iter::repeat_n(sign, text::width(c.encode_utf8(&mut [0; 4]))));
        }
        code.extend((shown.end < line.end).then_some('…'));
        if last_shown.replace((mark.span.source, shown.clone())) != Some((mark.span.source, shown))
        {
            writeln!(out, "{} {}", paint(QUIET, &format!("{number:digits$} │")), code.trim_end())?;
        }

        let (signs, label) = (signs.trim_end(), text::safe(&mark.label));
        if signs.len() + 1 + text::width(&label) <= room {
            writeln!(out, "{gutter} {}", paint(mark.style, &format!("{signs} {label}")))?;
            continue;
        }
        writeln!(out, "{gutter} {}", paint(mark.style, signs))?;
        let indent =
            signs.find(mark.sign).unwrap_or(0).min(room.saturating_sub(text::width(&label)));
        for row in text::wrap(&label, room) {
            writeln!(out, "{gutter} {:indent$}{}", "", paint(mark.style, &text::clip(&row, room)))?;
        }
    }
    Ok(())
}

/// The part of `line` to show in `room` columns: without its indentation, and with `at` in it.
fn window(source: &str, line: Range<usize>, at: usize, room: usize) -> Range<usize> {
    const KEPT_BEFORE: usize = 20;
    let fitting = |from: usize| {
        let mut used = 0;
        let mut chars = source[from..line.end].char_indices();
        let beyond = chars.find(|&(_, c)| {
            used += text::width(c.encode_utf8(&mut [0; 4])).max(1);
            used > room - 2
        });
        from..beyond.map_or(line.end, |(offset, _)| from + offset)
    };
    let is_near = at - line.start <= 4 * room;
    let code = is_near.then(|| fitting(at - source[line.start..at].trim_start().len()));
    code.filter(|code| code.end == line.end || at + KEPT_BEFORE / 2 < code.end).unwrap_or_else(
        || {
            let before = source[line.start..at].char_indices().rev().take(KEPT_BEFORE).last();
            fitting(before.map_or(at, |(offset, _)| line.start + offset))
        },
    )
}
