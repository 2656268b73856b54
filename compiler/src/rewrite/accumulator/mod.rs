//! `--to accumulator`: the operands that wait for a call are combined on the way down instead.
//!
//! `a + (b + (c + base))` becomes `((a + b) + c) + base`, so the operator has to be associative.
//! It need not commute: what stands before the call and what stands after it are kept apart,
//! unless they are known to be numbers.

mod operands;
mod plan;
mod survey;

use super::Outcome;
use super::code::{Code, Edits, Line};
use super::function::{Function, listed};
use crate::syntax::{ExprId, ExprKind, Literal, StmtKind};
use plan::Plan;
use survey::{Operand, Operator, Side, Survey};
use toyc_bytecode::Arith;

const USE_CONTINUATIONS: &str = "`--to continuations` keeps the work as it is, and in its order";

pub fn rewrite(f: &Function) -> Outcome<Vec<Code>> {
    f.check_some_call_waits()?;
    let plan = Plan::new(Survey::of(f)?)?;

    let entry = match plan.identity.filter(|_| plan.starts_empty) {
        Some(identity) => {
            let empty = vec![identity.to_owned(); plan.accumulators.len()];
            f.wrapper(&plan.helper, &empty, plan.is_extra_first)
        }
        None => f.with_body(plan.body(Part::Entry)?),
    };
    let names: Vec<String> = plan.accumulators.iter().map(|(_, name)| name.clone()).collect();
    let mut helper = f.helper(&plan.helper, &names, plan.is_extra_first, plan.body(Part::Helper)?);
    let (mark, sign) = (f.style.comment, plan.sign);
    helper.first_line().above.extend([
        format!("{mark} Regroups the `{sign}`, which is exact for integers, strings and lists,"),
        format!("{mark} but not for floats."),
    ]);
    Ok(vec![entry, helper])
}

/// The two functions that are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The first call, where there is no empty value to start from: its operand is the start.
    Entry,
    Helper,
}

impl Plan<'_> {
    fn body(&self, part: Part) -> Outcome<Vec<Code>> {
        let (f, mut edits) = (self.f, Edits::default());
        for (value, leaf) in &self.survey.leaves {
            let text = match leaf.call {
                Some(call) => self.call(call, &leaf.operands, part),
                None if part == Part::Entry => continue,
                None => self.base(*value),
            };
            edits.replace(f.tree[*value].span, text);
        }
        // Where the original gave nil, its caller failed on that. So must the helper.
        let nil = f.style.returning(&self.finished(f.style.nil()));
        let mut store = None;
        let mut body = f.copy(&f.definition.body, &mut |stmt| {
            let (span, kind) = (f.tree[stmt].span, &f.tree[stmt].kind);
            let text = match *kind {
                _ if self.survey.stores.contains(&stmt) => {
                    store = Some(f.line(span));
                    return Ok(Some(Vec::new()));
                }
                StmtKind::Return { value: Some(value), .. } => {
                    f.style.returning(&edits.apply(f.source, f.tree[value].span))
                }
                StmtKind::Return { .. } if part == Part::Helper => nil.clone(),
                _ => return Ok(None),
            };
            let mut line = f.line(span).saying(text);
            store.take().into_iter().for_each(|store| line.adopt(store));
            Ok(Some(vec![Code::Line(line)]))
        })?;
        if part == Part::Helper && f.may_go_on(&f.definition.body.statements) {
            let beside = format!("  {} no case applies: an error, as before", f.style.comment);
            body.push(Code::Line(Line { beside, ..Line::new(nil) }));
        }
        Ok(body)
    }

    fn call(&self, call: ExprId, operands: &[Operand], part: Part) -> String {
        let f = self.f;
        if part == Part::Entry && operands.is_empty() {
            return f.text(f.tree[call].span).to_owned();
        }
        let grown = self.accumulators.iter().map(|(side, name)| {
            let own = operands.iter().filter(|it| self.accumulators.len() == 1 || it.side == *side);
            let start = (part == Part::Helper).then(|| name.clone());
            let total = own.fold(start, |total, it| Some(self.add(total, it, *side)));
            total.unwrap_or_else(|| self.identity.unwrap_or_default().to_owned())
        });
        let args = f.arguments(call).iter().map(|&arg| f.text(f.tree[arg].span).to_owned());
        format!(
            "{}({})",
            self.helper,
            listed(args, &grown.collect::<Vec<_>>(), self.is_extra_first)
        )
    }

    /// `total` with one more operand, which goes on the side nearer to the call.
    fn add(&self, total: Option<String>, operand: &Operand, side: Side) -> String {
        let text = self.operand(operand.expr);
        match (total, operand.minus) {
            (total, Some(minus)) => {
                let text = self.f.text(self.f.tree[operand.expr].span);
                format!("{} {} {text}", total.as_deref().unwrap_or("0"), self.f.text(minus))
            }
            (None, None) => text,
            (Some(total), None) => self.joined(&total, &text, side),
        }
    }

    fn joined(&self, total: &str, new: &str, side: Side) -> String {
        let (left, right) = if side == Side::Before { (total, new) } else { (new, total) };
        match self.operator {
            Operator::Extreme(_) => format!("{}({left}, {right})", self.sign),
            _ => format!("{left} {} {right}", self.sign),
        }
    }

    /// The text of `expr`, in parentheses if the operator would otherwise take it apart.
    fn operand(&self, expr: ExprId) -> String {
        let (f, text) = (self.f, self.f.text(self.f.tree[expr].span));
        let is_whole = match (self.operator, &f.tree[expr].kind) {
            (Operator::Extreme(_), _) | (_, ExprKind::Negate(_)) => true,
            (Operator::Add, ExprKind::Arith { .. }) => true,
            (_, &ExprKind::Arith { op: Arith::Multiply, left, .. }) => f.is_atom(left),
            (_, ExprKind::Arith { op, .. }) => *op == Arith::Power,
            _ => f.is_atom(expr),
        };
        if is_whole { text.to_owned() } else { format!("({text})") }
    }

    fn base(&self, value: ExprId) -> String {
        let is_identity = match &self.f.tree[self.f.tree.unwrapped(value)].kind {
            ExprKind::Literal(Literal::Int(value)) => self.identity == Some(&value.to_string()),
            ExprKind::Literal(Literal::Str(text)) => text.is_empty(),
            ExprKind::List(items) => items.is_empty(),
            _ => false,
        };
        match &self.accumulators[..] {
            [(_, only)]
                if is_identity && (self.starts_empty || self.operator == Operator::Multiply) =>
            {
                only.clone()
            }
            [(_, prefix), (_, suffix)] if is_identity && self.starts_empty => {
                self.joined(prefix, suffix, Side::Before)
            }
            _ => self.finished(self.operand(value)),
        }
    }

    /// The final result, given that of the base case.
    fn finished(&self, base: String) -> String {
        self.accumulators.iter().fold(base, |inner, (side, name)| self.joined(name, &inner, *side))
    }
}
