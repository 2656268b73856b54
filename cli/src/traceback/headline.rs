//! The diagnostic above the frames: the cause, the place, the values and a hint.

use super::frames::Stack;
use crate::compile::Compiled;
use crate::diagnostic::Diagnostic;
use crate::engine::{Ending, Settings};
use crate::text::{self, PAGE_WIDTH};
use crate::{figures, watchdog::Alarm};
use codespan_reporting::diagnostic::Label;
use toyc_bytecode::{Origin, Span};
use toyc_compiler::Sources;
use toyc_vm::{Culprit, Failure, FailureKind, Machine};

pub fn of(
    ending: &Ending,
    machine: &Machine,
    stack: &Stack,
    compiled: &Compiled,
    settings: &Settings,
) -> Diagnostic {
    let sources = compiled.sources();
    let origin = machine.frames().next().map(|frame| &frame.function().origins[frame.site().pc]);
    let stopped_here = || vec!["the program was here".to_owned()];
    let (title, mut remarks, hint) = match ending {
        Ending::Failed(failure) => {
            let (title, limit, hint) = describe(failure, stack, settings);
            let values = failure.culprits.iter().filter_map(|it| value_of(it, origin?, sources));
            (title, values.chain(limit).collect(), hint)
        }
        Ending::Stopped(Alarm::Timeout(limit)) => {
            (format!("timed out after {}", figures::time(*limit)), stopped_here(), None)
        }
        Ending::Stopped(Alarm::CtrlC) | Ending::Finished => {
            ("interrupted".to_owned(), stopped_here(), None)
        }
    };
    remarks.dedup();

    let mut diagnostic = Diagnostic::error().with_message(title);
    if let Some(&Origin { span, .. }) = origin {
        let mut label = Label::primary(span.source, span.range());
        if text::width(&remarks.join(", ")) <= room_after(span, sources) {
            label.message = std::mem::take(&mut remarks).join(", ");
        }
        diagnostic.labels.push(label);
    }
    diagnostic.with_notes(remarks).with_notes_iter(hint.map(|hint| format!("hint: {hint}")))
}

/// The title, the limit that was reached, and the hint.
fn describe(
    failure: &Failure,
    stack: &Stack,
    settings: &Settings,
) -> (String, Option<String>, Option<String>) {
    let (message, hint) = (failure.message.clone(), failure.hint.clone());
    match &failure.kind {
        FailureKind::Error | FailureKind::Output(_) => (message, None, hint),
        FailureKind::Raised => (format!("raised and never caught: {message}"), None, hint),
        FailureKind::Input(error) => {
            (format!("cannot read the input: {}", text::cause(error)), None, hint)
        }
        FailureKind::OutOfMemory => {
            let limit = figures::bytes(settings.vm.max_memory as u64);
            let advice = format!("Stack and heap share {limit}. Change that with --max-memory.");
            (message, None, hint.or(Some(advice)))
        }
        FailureKind::StackOverflow => {
            let limit = figures::counted(settings.vm.max_depth as u64, "frame");
            (message, Some(format!("over the limit of {limit}")), Some(overflow_hint(stack)))
        }
    }
}

fn overflow_hint(stack: &Stack) -> String {
    match stack.waiting_on_tail_calls() {
        kept if kept * 2 > stack.depth() => {
            "Frames that wait on a tail call have nothing left to do. \
             With the pass (--tco=all, the default) they would be reused."
        }
        _ => {
            "A frame has to stay while it has work to do after its call. \
             Check that the recursion reaches its base case, or raise --max-depth."
        }
    }
    .to_owned()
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
    let underline = sources.text(span).lines().next().map_or(0, text::width);
    PAGE_WIDTH.saturating_sub(GUTTER + sources.position(span).column + underline)
}
