//! Compile errors, as data.

use crate::Sources;
use codespan_reporting::diagnostic::{self, Diagnostic, LabelStyle, Severity};
use toyc_bytecode::{SourceId, Span};

/// The most errors that one run reports.
pub const MAX_ERRORS: usize = 20;

/// What is wrong with a program, where, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub title: String,
    /// Never empty. The first is the place of the fault, and the others give context.
    pub labels: Vec<ErrorLabel>,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorLabel {
    pub span: Span,
    pub text: String,
}

/// A text that did not compile: its errors in source order, and the sources they point into.
#[derive(Clone, Debug)]
pub struct Failure {
    pub errors: Vec<CompileError>,
    pub sources: Sources,
}

impl CompileError {
    pub fn new(title: impl Into<String>, span: Span, label: impl Into<String>) -> CompileError {
        CompileError { title: title.into(), labels: Vec::new(), hint: None }.label(span, label)
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> CompileError {
        self.labels.push(ErrorLabel { span, text: text.into() });
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> CompileError {
        self.hint = Some(hint.into());
        self
    }

    /// The place of the fault.
    pub fn span(&self) -> Span {
        self.labels[0].span
    }

    /// The form that `codespan-reporting` renders, with [`Sources`] as its files.
    pub fn to_diagnostic(&self, severity: Severity) -> Diagnostic<SourceId> {
        let labels = self.labels.iter().enumerate().map(|(index, ErrorLabel { span, text })| {
            let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            diagnostic::Label::new(style, span.source, span.range()).with_message(text)
        });
        Diagnostic::new(severity)
            .with_message(&self.title)
            .with_labels(labels.collect())
            .with_notes(self.hint.iter().map(|hint| format!("hint: {hint}")).collect())
    }
}

impl Failure {
    pub(crate) fn new(mut errors: Vec<CompileError>, sources: &Sources) -> Failure {
        errors.sort_by_key(|error| (error.span().source, error.span().start));
        errors.dedup_by_key(|error| error.span());
        errors.truncate(MAX_ERRORS);
        Failure { errors, sources: sources.clone() }
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<SourceId>> {
        self.errors.iter().map(|error| error.to_diagnostic(Severity::Error))
    }
}

/// Source text made fit for a message: short, on one line and free of control characters.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut short: String = chars.by_ref().take(LONGEST).collect();
    short.extend(chars.next().map(|_| '…'));
    short
}

/// `1 argument`, `2 arguments`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
