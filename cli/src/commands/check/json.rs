//! `toyc check --format json`. Each entry has a line of its own.

use super::Finding;
use crate::text;
use serde_json::{Value, json};
use std::io::{self, Write};
use toyc_bytecode::{Blocker, Span};
use toyc_compiler::recursion::{Call, Recursion, Verdict};
use toyc_compiler::rewrite::Form;
use toyc_compiler::{Compilation, CompileError, Failure, Position, Sources};

pub fn write(
    out: &mut dyn Write,
    compilation: &Compilation,
    recursion: &Recursion,
    findings: &[Finding],
) -> io::Result<()> {
    let sources = &compilation.sources;
    let mut calls: Vec<&Call> = findings.iter().flat_map(|it| &it.calls).copied().collect();
    calls.sort_by_key(|call| call.site.span);
    let mut columns = Columns::default();
    let calls = calls.into_iter().map(|call| {
        let Position { line, column } = columns.position(sources, call.site.span);
        let written = || text::clip(sources.text(call.callee_span), text::PAGE_WIDTH);
        json!({
            "line": line,
            "column": column,
            "caller": recursion.name(call.caller),
            "callee": call.site.name.clone().unwrap_or_else(written),
            "tail": call.is_tail,
            "reason": recursion.reason(call),
            "recursive": call.is_recursive,
            "blocker_line": call.site.blocker.and_then(Blocker::span).map(|it| sources.line(it)),
            "file": sources.get(call.site.span.source).name,
        })
    });
    let functions = findings.iter().filter_map(|finding| {
        Some(json!({
            "name": recursion.name(finding.def),
            "line": sources.line(compilation.tree[finding.def].span),
            "stack": match finding.verdict? {
                Verdict::Constant | Verdict::ConstantApartFrom(_) => "constant",
                Verdict::MayGrow => "may_grow",
                Verdict::Grows(_) => "grows",
            },
            "rewrite": finding.suggestion.map(Form::name),
        }))
    });
    let warnings = compilation.warnings.iter().map(|it| diagnostic(it, "warning", sources));
    write_lists(out, calls, functions, warnings)
}

pub fn write_failure(out: &mut dyn Write, failure: &Failure) -> io::Result<()> {
    let errors = failure.errors.iter().map(|it| diagnostic(it, "error", &failure.sources));
    write_lists(out, std::iter::empty(), std::iter::empty(), errors)
}

fn diagnostic(error: &CompileError, severity: &str, sources: &Sources) -> Value {
    let Position { line, column } = sources.position(error.span());
    json!({
        "severity": severity,
        "line": line,
        "column": column,
        "message": error.title,
        "hint": error.hint,
        "file": sources.get(error.span().source).name,
    })
}

fn write_lists(
    out: &mut dyn Write,
    mut calls: impl Iterator<Item = Value>,
    mut functions: impl Iterator<Item = Value>,
    mut diagnostics: impl Iterator<Item = Value>,
) -> io::Result<()> {
    let lists: [(&str, &mut dyn Iterator<Item = Value>); 3] = [
        ("{\"calls\": [", &mut calls),
        (", \"functions\": [", &mut functions),
        (", \"diagnostics\": [", &mut diagnostics),
    ];
    for (opening, entries) in lists {
        write!(out, "{opening}")?;
        let mut is_empty = true;
        for entry in entries {
            let comma = if std::mem::take(&mut is_empty) { "" } else { "," };
            write!(out, "{comma}\n  {}", text::safe_json(&entry.to_string()))?;
        }
        write!(out, "{}]", if is_empty { "" } else { "\n" })?;
    }
    writeln!(out, "}}")
}

/// Finds positions in source order, counting on from the last, since a line may be very long.
#[derive(Default)]
struct Columns(Option<(Span, Position)>);

impl Columns {
    fn position(&mut self, sources: &Sources, span: Span) -> Position {
        let position = match self.0 {
            Some((last, Position { line, column }))
                if last.source == span.source && line == sources.line(span) =>
            {
                let between = sources.text(Span { end: span.start, ..last });
                Position { line, column: column + between.chars().count() }
            }
            _ => sources.position(span),
        };
        self.0.insert((span, position)).1
    }
}
