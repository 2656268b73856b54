//! Integer arithmetic that is small and cannot fail, and so can be done ahead of the run.

use crate::syntax::{ExprId, ExprKind, Literal};
use toyc_bytecode::Arith;

/// The value of an expression of this kind, given the values of its parts.
pub(crate) fn integer(kind: &ExprKind, value: impl Fn(ExprId) -> Option<i64>) -> Option<i64> {
    match *kind {
        ExprKind::Literal(Literal::Int(value)) => Some(value),
        ExprKind::Paren(inner) => value(inner),
        ExprKind::Negate(operand) => value(operand)?.checked_neg(),
        ExprKind::Arith { op, left, right, .. } => arith(op, value(left)?, value(right)?),
        _ => None,
    }
}

fn arith(op: Arith, left: i64, right: i64) -> Option<i64> {
    match op {
        Arith::Add => left.checked_add(right),
        Arith::Subtract => left.checked_sub(right),
        Arith::Multiply => left.checked_mul(right),
        // With a positive divisor, Euclid's division rounds toward minus infinity.
        Arith::Div => (right > 0).then(|| left.div_euclid(right)),
        Arith::Mod => (right > 0).then(|| left.rem_euclid(right)),
        Arith::Power => left.checked_pow(right.try_into().ok()?),
        Arith::Divide => None,
    }
}
