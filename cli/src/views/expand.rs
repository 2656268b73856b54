//! One step as a substitution: all the waiting work, nested around the call or value in hand.

use super::screen::{fit, width};
use super::stack::{Fold, folds};
use crate::recording::{Kind, Step};
use crate::terminal::{HEADING, TAIL_CALL, paint};
use toyc_compiler::Pending;

pub fn line(step: &Step, columns: usize) -> String {
    let call = &step.split().1.call;
    let inner = match step.event.kind {
        Kind::Call => paint(HEADING, call),
        Kind::TailCall => paint(TAIL_CALL, call),
        Kind::Return => paint(HEADING, &step.value),
        Kind::Unwind => paint(HEADING, &format!("raise {}", step.value)),
    };
    let ellipsis = Pending {
        before: "… ".into(),
        after: " …".into(),
        is_operation: true,
        ..Default::default()
    };
    let draw = |Fold { outer, hidden, inner: nearer }: Fold| {
        let layers = (outer.iter().map(|frame| &frame.waiting))
            .chain((hidden > 0).then_some(&ellipsis))
            .chain(nearer.iter().map(|frame| &frame.waiting));
        let work = layers.fold(Pending::clone(&step.top_level), |work, layer| work.around(layer));
        let is_signed = step.event.kind == Kind::Return && step.value.starts_with('-');
        let needs_parens = work.hole_is_operand && (is_signed || step.event.kind == Kind::Unwind);
        if needs_parens { work.fill(&format!("({inner})")) } else { work.fill(&inner) }
    };
    let fitting = folds(step).map(draw).find(|line| width(line) <= columns);
    fitting.unwrap_or_else(|| {
        let is_nested = step.event.depth > 1 || !step.top_level.is_empty();
        fit(if is_nested { ellipsis.fill(&inner) } else { inner.clone() }, columns)
    })
}
