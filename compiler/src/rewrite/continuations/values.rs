//! Expressions: makes their recursive calls one at a time, in the order of evaluation.

use super::{Resume, Writer};
use crate::recursion::Effects;
use crate::resolve::Parent;
use crate::rewrite::code::{Code, Line};
use crate::rewrite::function::listed;
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::{ExprId, ExprKind, Logic};
use toyc_bytecode::Span;

impl<'a> Writer<'a> {
    /// The code that hands the value of `expr` to the continuation `k`.
    pub(super) fn value(&mut self, expr: ExprId, k: &str, range: Span) -> Outcome<Vec<Code>> {
        let (f, expr) = (self.f, self.f.tree.unwrapped(expr));
        let constant = |writer: &Writer, value| {
            writer.returning(&writer.finish(Some(&f.style.boolean(value)), k))
        };
        match f.tree[expr].kind {
            _ if !self.is_waiting(expr) => {
                Ok(self.returning(&self.finish(Some(&self.text(expr)), k)))
            }
            ExprKind::Conditional { condition, yes, no } if self.is_choice(expr) => {
                self.evaluate(&[condition], range, &mut |writer| {
                    let (yes, no) = (writer.value(yes, k, range)?, writer.value(no, k, range)?);
                    Ok(writer.choice(condition, yes, no))
                })
            }
            ExprKind::Logic { op, left, right } if self.is_choice(expr) => {
                self.evaluate(&[left], range, &mut |writer| {
                    let right = writer.value(right, k, range)?;
                    Ok(match op {
                        Logic::And => writer.choice(left, right, constant(writer, false)),
                        Logic::Or => writer.choice(left, constant(writer, true), right),
                    })
                })
            }
            _ if f.is_self_call(expr) => {
                self.evaluate(f.arguments(expr), range, &mut |writer| Ok(writer.call(expr, k)))
            }
            _ => self.evaluate(&[expr], range, &mut |writer| writer.value(expr, k, range)),
        }
    }

    fn choice(&self, condition: ExprId, yes: Vec<Code>, no: Vec<Code>) -> Vec<Code> {
        let style = &self.f.style;
        let condition = self.f.standalone(condition, self.text(condition));
        if let (Some(yes), Some(no)) = (self.returned(&yes), self.returned(&no)) {
            return self.returning(&style.choosing(&condition, yes, no));
        }
        let yes = (Line::new(style.if_header(&condition)), yes);
        vec![Code::block(vec![yes, (Line::new(style.else_header()), no)], style.if_end())]
    }

    pub(super) fn call(&self, call: ExprId, k: &str) -> Vec<Code> {
        let args = self.f.arguments(call).iter().map(|&arg| self.text(arg));
        let args = listed(args, &[k.to_owned()], self.f.has_optional_params());
        self.returning(&format!("{}({args})", self.helper))
    }

    /// Whether `expr` holds a recursive call that has not been made yet.
    pub(super) fn is_waiting(&self, expr: ExprId) -> bool {
        let node = &self.f.tree[expr];
        if !self.f.holds_call(expr) || self.edits.replaces(node.span) {
            return false;
        }
        let mut is_waiting = self.f.is_self_call(expr);
        node.kind.for_each_part(|part| is_waiting = is_waiting || self.is_waiting(part));
        is_waiting
    }

    /// Whether `expr` makes a recursive call on only some paths.
    fn is_choice(&self, expr: ExprId) -> bool {
        match self.f.tree[expr].kind {
            ExprKind::Conditional { yes, no, .. } => self.is_waiting(yes) || self.is_waiting(no),
            ExprKind::Logic { right, .. } => self.is_waiting(right),
            _ => false,
        }
    }

    /// Makes the recursive calls in `exprs`, from left to right, and then resumes.
    pub(super) fn evaluate(
        &mut self,
        exprs: &[ExprId],
        range: Span,
        resume: Resume<'_, 'a>,
    ) -> Outcome<Vec<Code>> {
        let (f, mut code, mut parts) = (self.f, Vec::new(), exprs.to_vec());
        let mut innermost = None;
        while let Some(index) = parts.iter().position(|&part| self.is_waiting(part)) {
            for &earlier in &parts[..index] {
                code.extend(self.keep(earlier)?);
            }
            let expr = *innermost.insert(parts[index]);
            parts.clear();
            if let ExprKind::Compare { links, .. } = &f.tree[expr].kind
                && links[1..].iter().any(|link| f.holds_call(link.right))
            {
                return Err(Refusal::new(
                    "it calls itself in a chain of comparisons",
                    f.tree[expr].span,
                    "",
                )
                .hint("join the comparisons with `and`"));
            }
            if !self.is_choice(expr) {
                f.tree[expr].kind.for_each_part(|part| parts.push(part));
            }
        }
        let Some(expr) = innermost else { return resume(self) };

        let name = self.new_name(&["a", "b", "c", "d", "v", "w"]);
        let before = self.edits.clone();
        let (definition, mut k) = self.continuation(Some(&name), range, &mut |writer| {
            writer.edits.replace(f.tree[expr].span, name.clone());
            // A name needs none of the parentheses that the expression did.
            if let Parent::Expr(around) = f.names.parents[expr]
                && f.tree.unwrapped(around) == expr
            {
                writer.edits.replace(f.tree[around].span, name.clone());
            }
            writer.evaluate(exprs, range, resume)
        })?;
        // The call itself is written with its own parts, not with the name of its result.
        self.edits = before;
        code.extend(definition);
        if self.is_choice(expr) && k.contains("=>") {
            let shared = self.new_name(&["next"]);
            code.push(Code::line(f.style.assigning(&shared, &k)));
            k = shared;
        }
        code.extend(self.value(expr, &k, range)?);
        Ok(code)
    }

    /// Works out `expr` now, if it could give another value once a later call has run.
    fn keep(&mut self, expr: ExprId) -> Outcome<Option<Code>> {
        let (f, inner) = (self.f, self.f.tree.unwrapped(expr));
        let is_steady = f.graph.effects(f.def) == Effects::NONE
            || self.edits.replaces(f.tree[expr].span)
            || self.edits.replaces(f.tree[inner].span)
            || f.is_private(inner)
            || matches!(f.tree[inner].kind, ExprKind::Literal(_) | ExprKind::Lambda(_));
        if is_steady {
            return Ok(None);
        }
        self.check_depth(f.tree[expr].span)?;
        let (name, text) = (self.new_name(&["first"]), self.text(expr));
        let (value, kept) = match f.tree[expr].kind {
            ExprKind::Spread(_) => (format!("[{text}]"), format!("...{name}")),
            _ => (f.standalone(expr, text), name.clone()),
        };
        self.edits.replace(f.tree[expr].span, kept);
        Ok(Some(Code::line(f.style.assigning(&name, &value))))
    }
}
