//! The diagnostic above the frames: the cause, the place, the values and a hint.

use super::Run;
use super::frames::Stack;
use super::recursion::{self, Diagnosis};
use crate::diagnostic::Diagnostic;
use crate::engine::Ending;
use crate::text::{self, PAGE_WIDTH};
use crate::{figures, watchdog::Alarm};
use codespan_reporting::diagnostic::Label;
use toyc_bytecode::{Origin, Span};
use toyc_compiler::Sources;
use toyc_vm::{Culprit, Failure, FailureKind};

pub fn of(ending: &Ending, stack: &Stack, run: Run) -> Diagnostic {
    let sources = run.compiled.sources();
    let innermost = stack.machine.frames().next();
    let origin = innermost.map(|frame| &frame.function().origins[frame.site().pc]);
    let stopped =
        |title| (title, vec!["the program was here".to_owned()], recursion::of_interruption(stack));
    let (title, mut remarks, Diagnosis { culprit, notes, hint }) = match ending {
        Ending::Failed(failure) => {
            let (title, limit, diagnosis) = describe(failure, stack, run);
            let values = failure.culprits.iter().filter_map(|it| value_of(it, origin?, sources));
            (title, values.chain(limit).collect(), diagnosis)
        }
        Ending::Stopped(Alarm::Timeout(limit)) => {
            stopped(format!("timed out after {}", figures::time(*limit)))
        }
        Ending::Stopped(Alarm::CtrlC) | Ending::Finished => stopped("interrupted".to_owned()),
    };
    remarks.dedup();

    let mut diagnostic = Diagnostic::error().with_message(title);
    if let Some(&Origin { span, .. }) = origin {
        let mut label = Label::primary(span.source, span.range());
        if text::width(&remarks.join(", ")) <= room_after(span, sources) {
            label.message = std::mem::take(&mut remarks).join(", ");
        }
        diagnostic.labels.push(label);
        if let Some(other) = culprit.filter(|&culprit| culprit != span) {
            let label = Label::secondary(other.source, other.range());
            diagnostic.labels.push(label.with_message("frames pile up here"));
        }
    }
    let hint = hint.map(|hint| format!("hint: {hint}"));
    diagnostic.with_notes(remarks).with_notes(notes).with_notes_iter(hint)
}

/// The title, the limit that was reached, and the advice.
fn describe(failure: &Failure, stack: &Stack, run: Run) -> (String, Option<String>, Diagnosis) {
    let message = failure.message.clone();
    let advice =
        |fallback| Diagnosis { hint: failure.hint.clone().or(fallback), ..Diagnosis::default() };
    match &failure.kind {
        FailureKind::Error | FailureKind::Output(_) => (message, None, advice(None)),
        FailureKind::Raised => (format!("raised and never caught: {message}"), None, advice(None)),
        FailureKind::Input(error) => {
            (format!("cannot read the input: {}", text::cause(error)), None, advice(None))
        }
        FailureKind::OutOfMemory => {
            let limit = figures::bytes(run.settings.vm.max_memory as u64);
            let hint = format!("Stack and heap share {limit}. Change that with --max-memory.");
            (message, None, advice(Some(hint)))
        }
        FailureKind::StackOverflow => {
            let limit = figures::counted(run.settings.vm.max_depth as u64, "frame");
            (
                message,
                Some(format!("over the limit of {limit}")),
                recursion::of_overflow(stack, run),
            )
        }
    }
}

/// "`n` is 0", unless the source says that much by itself.
fn value_of(culprit: &Culprit, origin: &Origin, sources: &Sources) -> Option<String> {
    const LONGEST_OPERAND: usize = 24;
    let written = sources.text(*origin.operands.get(culprit.operand)?);
    (!written.is_empty() && written != culprit.value)
        .then(|| format!("`{}` is {}", text::one_line(written, LONGEST_OPERAND), culprit.value))
}

/// The columns that are left for a label's text, after its underline.
fn room_after(span: Span, sources: &Sources) -> usize {
    const GUTTER: usize = 8;
    let underline = text::width(sources.first_line(span));
    PAGE_WIDTH.saturating_sub(GUTTER + sources.position(span).column + underline)
}
