//! An outline of source code: lines and blocks with their comments, but with no columns yet.

use super::style::Style;
use std::collections::BTreeMap;
use toyc_bytecode::Span;

#[derive(Clone, Debug)]
pub enum Code {
    Line(Line),
    Block { branches: Vec<Branch>, end: Option<Line>, is_function: bool },
}

/// A header and its body.
pub type Branch = (Line, Vec<Code>);

/// A simple statement, a header or an `end`.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// The comment lines before it. An empty one is a blank line.
    pub above: Vec<String>,
    /// The comment after it, with the space before that.
    pub beside: String,
    /// Whether it goes on the line of whatever is before it, as in `if c then return 1`.
    pub is_joined: bool,
    /// The indentation that the later lines of `text` were written for.
    pub indent: String,
}

impl Line {
    pub fn new(text: impl Into<String>) -> Line {
        Line { text: text.into(), ..Line::default() }
    }

    /// Other text in the same place, with the same comments.
    pub fn saying(self, text: impl Into<String>) -> Line {
        Line { text: text.into(), ..self }
    }

    /// Takes over the comments of a line that is not going to be written.
    pub fn adopt(&mut self, other: Line) {
        self.above.splice(0..0, other.above);
        self.beside.insert_str(0, &other.beside);
        if self.indent.is_empty() {
            self.indent = other.indent;
        }
    }
}

impl Code {
    pub fn line(text: impl Into<String>) -> Code {
        Code::Line(Line::new(text))
    }

    pub fn block(branches: Vec<Branch>, end: Option<String>) -> Code {
        Code::Block { branches, end: end.map(Line::new), is_function: false }
    }

    pub fn function(header: Line, body: Vec<Code>, end: Option<Line>) -> Code {
        Code::Block { branches: vec![(header, body)], end, is_function: true }
    }

    pub fn first_line(&mut self) -> &mut Line {
        match self {
            Code::Line(line) => line,
            Code::Block { branches, .. } => &mut branches[0].0,
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Code::Block { is_function: true, .. })
    }
}

/// `code`, with the comments of the line that it stands for.
pub fn in_place_of(line: Line, mut code: Vec<Code>) -> Vec<Code> {
    if let Some(first) = code.iter_mut().find(|code| !code.is_function()) {
        first.first_line().adopt(line);
    }
    code
}

/// Replacements for parts of the source. Where they nest, the outermost counts.
#[derive(Clone, Debug, Default)]
pub struct Edits(BTreeMap<(u32, std::cmp::Reverse<u32>), String>);

impl Edits {
    pub fn replace(&mut self, span: Span, text: String) {
        self.0.insert((span.start, std::cmp::Reverse(span.end)), text);
    }

    pub fn replaces(&self, span: Span) -> bool {
        self.0.contains_key(&(span.start, std::cmp::Reverse(span.end)))
    }

    /// The part of `source` in `span`, edited.
    pub fn apply(&self, source: &str, span: Span) -> String {
        let (mut text, mut from) = (String::new(), span.start);
        let mut push = |piece: &str| {
            // `f(n)mod 2` must not become `amod 2`.
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            text.extend((text.ends_with(is_word) && piece.starts_with(is_word)).then_some(' '));
            text.push_str(piece);
        };
        let within = self.0.range((span.start, std::cmp::Reverse(span.end))..);
        for (&(start, end), new) in within.take_while(|((start, _), _)| *start < span.end) {
            if start >= from {
                push(&source[from as usize..start as usize]);
                push(new);
                from = end.0;
            }
        }
        push(&source[from as usize..span.end as usize]);
        text
    }
}

/// The text of `code`, with no line ending after it. The first line is at `indent`.
pub fn print(code: &[Code], indent: &str, style: &Style) -> String {
    let mut printer = Printer { style, lines: Vec::new(), beside: String::new() };
    for item in code {
        printer.item(item, indent, style.is_flat && item.is_function(), false);
    }
    printer.finish_line();
    printer.lines.join(style.newline)
}

struct Printer<'a> {
    style: &'a Style<'a>,
    lines: Vec<String>,
    /// What goes at the end of the last line, once nothing more is joined to it.
    beside: String,
}

impl Printer<'_> {
    fn item(&mut self, code: &Code, indent: &str, is_flat: bool, needs_end: bool) {
        let (branches, end) = match code {
            Code::Line(line) => return self.statement(line, indent, false),
            Code::Block { branches, end, .. } => (branches, end),
        };
        // One branch that has outgrown its line opens up them all.
        let was_joined = |line: &Code| matches!(line, Code::Line(Line { is_joined: true, .. }));
        let is_one_liner = |body: &[Code]| matches!(body, [only] if was_joined(only));
        let is_compact = branches.iter().all(|(_, body)| is_one_liner(body));
        let inner =
            if is_flat { indent.to_owned() } else { format!("{indent}{}", self.style.step) };
        for (index, (header, body)) in branches.iter().enumerate() {
            self.line(header, indent, index > 0 && is_compact && header.is_joined);
            match &body[..] {
                [Code::Line(only)] if is_compact => self.statement(only, &inner, true),
                _ => {
                    for (index, item) in body.iter().enumerate() {
                        // Or it would take the `end` of the flat body.
                        self.item(item, &inner, false, is_flat && index + 1 == body.len());
                    }
                }
            }
        }
        match end {
            // In a flat body, an `end` under a one-liner would close the body.
            Some(end) => {
                self.line(end, indent, is_compact && (end.is_joined || self.style.is_flat))
            }
            None if needs_end && !is_compact => {
                self.line(&Line::new(self.style.keyword("end")), indent, false);
            }
            None => {}
        }
    }

    fn statement(&mut self, line: &Line, indent: &str, is_joined: bool) {
        self.line(line, indent, is_joined);
        if self.style.has_semicolons && !line.text.is_empty() {
            self.lines.last_mut().into_iter().for_each(|last| last.push(';'));
        }
    }

    fn line(&mut self, line: &Line, indent: &str, is_joined: bool) {
        let indented = |text: &String| match text.is_empty() {
            true => String::new(),
            false => format!("{indent}{text}"),
        };
        let above = line.above.iter().map(indented);
        let moved = |end: char| (format!("{end}{}", line.indent), format!("{end}{indent}"));
        let (old, new) = moved(if self.style.newline == "\r" { '\r' } else { '\n' });
        let text = if is_joined { line.text.clone() } else { line.text.replace(&old, &new) };
        match self.lines.pop_if(|_| is_joined) {
            Some(last) => {
                self.lines.extend(above);
                self.lines.push(format!("{last} {text}"));
            }
            None => {
                self.finish_line();
                self.lines.extend(above);
                self.lines.push(indented(&text));
            }
        }
        self.beside.push_str(&line.beside);
    }

    fn finish_line(&mut self) {
        let beside = std::mem::take(&mut self.beside);
        self.lines.last_mut().into_iter().for_each(|last| last.push_str(&beside));
    }
}
