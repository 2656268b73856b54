//! Decides whether the operands can be regrouped, and into which accumulators.

use super::USE_CONTINUATIONS;
use super::operands::{Operands, Type};
use super::survey::{Operand, Operator, Side, Survey};
use crate::recursion::Effects;
use crate::rewrite::function::Function;
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::ExprId;

pub struct Plan<'a> {
    pub f: &'a Function<'a>,
    pub survey: Survey<'a>,
    pub operator: Operator,
    pub sign: &'a str,
    /// One, or one for each side.
    pub accumulators: Vec<(Side, String)>,
    /// The value that the operator leaves unchanged.
    pub identity: Option<&'static str>,
    /// Whether combining the identity with any base case is sure to give that base case.
    pub starts_empty: bool,
    pub helper: String,
    /// Whether the accumulators come first among the arguments.
    pub is_extra_first: bool,
}

impl<'a> Plan<'a> {
    pub fn new(survey: Survey<'a>) -> Outcome<Plan<'a>> {
        let (f, facts) = (survey.f, Operands::of(survey.f));
        let Some((operator, sign)) = survey.operator else {
            let call = f.waiting().next().unwrap_or(f.calls[0]);
            return Err(Refusal::new("there is nothing to accumulate", call.span, f.reason(call))
                .hint("write `return` and the call in one statement, and it is a tail call"));
        };
        let operands = || survey.leaves.iter().flat_map(|(_, leaf)| &leaf.operands);
        let bases = || survey.leaves.iter().filter(|(_, leaf)| leaf.call.is_none()).map(|it| it.0);
        let values = || bases().chain(operands().map(|operand| operand.expr));
        check_no_floats(f, values())?;
        let is_subtracted = operands().any(|operand| operand.minus.is_some());
        let types = values().filter_map(|expr| Some((facts.type_of(expr)?, expr)));
        let known = match operator {
            Operator::Multiply => {
                if let Some((_, expr)) = { types }.find(|&(it, _)| it != Type::Number) {
                    let title = "here `*` repeats a string or a list";
                    return Err(Refusal::new(title, f.tree[expr].span, "").hint(USE_CONTINUATIONS));
                }
                Some(Type::Number)
            }
            _ if is_subtracted => Some(Type::Number),
            _ => {
                let mut types = types.map(|(it, _)| it);
                let agreed = types.next().filter(|&first| types.all(|other| other == first));
                operands().find_map(|operand| facts.type_of(operand.expr)).or(agreed)
            }
        };
        operands().try_for_each(|operand| check_order(f, &facts, operand, known))?;

        let identity = match (operator, known) {
            (Operator::Multiply, _) => Some("1"),
            (Operator::Add, Some(Type::Number)) => Some("0"),
            (Operator::Add, Some(Type::String)) => {
                let quoted = |expr: ExprId| f.text(f.tree[expr].span).starts_with('\'');
                Some(if values().any(quoted) { "''" } else { "\"\"" })
            }
            (Operator::Add, Some(Type::List)) => Some("[]"),
            _ => None,
        };
        let has_side = |side| operands().any(|operand| operand.side == side);
        let name = |stem| f.fresh(stem, |_| false);
        let accumulators = match (has_side(Side::Before), has_side(Side::After)) {
            _ if known == Some(Type::Number) => vec![(Side::Before, name("acc"))],
            (true, true) if identity.is_none() => {
                let label = "numbers could share one accumulator, but strings and lists could not";
                let title = "values of unknown type stand on both sides of the call";
                return Err(Refusal::new(title, sign, label).hint(USE_CONTINUATIONS));
            }
            (true, true) => vec![(Side::Before, name("prefix")), (Side::After, name("suffix"))],
            (true, _) => vec![(Side::Before, name("acc"))],
            _ => vec![(Side::After, name("acc"))],
        };
        // An operand before the call is worked out before the arguments, and may have to stay so.
        let is_order_seen = survey.leaves.iter().any(|(_, leaf)| {
            let args = leaf.call.map_or(&[][..], |call| f.arguments(call)).iter().copied();
            let early = leaf.operands.iter().filter(|it| !it.is_late).map(|it| it.expr);
            early.clone().next().is_some()
                && early.chain(args).any(|expr| facts.effects(expr) != Effects::NONE)
        });
        let starts_empty = !survey.gives_nil && bases().all(|base| facts.type_of(base) == known);
        Ok(Plan {
            f,
            operator,
            sign: if operator == Operator::Add { "+" } else { f.text(sign) },
            accumulators,
            identity,
            starts_empty: starts_empty && identity.is_some(),
            helper: f.helper_name("acc"),
            is_extra_first: is_order_seen || f.has_optional_params(),
            survey,
        })
    }
}

fn check_no_floats(f: &Function, mut values: impl Iterator<Item = ExprId>) -> Outcome<()> {
    let found = values.find_map(|expr| Some((f.tree[expr].span, f.floats().origin(expr)?)));
    let Some((value, origin)) = found else { return Ok(()) };
    let title = "floats round differently when they are regrouped";
    let refusal = match value.contains(origin) {
        true => Refusal::new(title, origin, "this gives a float"),
        false => Refusal::new(title, value, "this may be a float").label(origin, "because of this"),
    };
    Err(refusal.hint(USE_CONTINUATIONS))
}

/// Refuses an operand for which it matters that it is used before the deeper calls run.
fn check_order(
    f: &Function,
    facts: &Operands,
    operand: &Operand,
    known: Option<Type>,
) -> Outcome<()> {
    let span = f.tree[operand.expr].span;
    if operand.is_late && !facts.may_move_earlier(operand.expr) {
        let label = "this would run before the call instead of after it";
        return Err(Refusal::new("side effects would change their order", span, label)
            .hint(USE_CONTINUATIONS));
    }
    let may_be_shared_list = matches!(known, None | Some(Type::List))
        && facts.type_of(operand.expr).is_none()
        && f.graph.effects(f.def).has_any(Effects::CHANGES);
    if may_be_shared_list {
        let label = "if this is a list, the call may change it before it is joined";
        return Err(Refusal::new("side effects would change their order", span, label)
            .hint(USE_CONTINUATIONS));
    }
    Ok(())
}
