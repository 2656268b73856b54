//! Takes apart each value that the function returns: a base case, or a call with its operands.

use super::USE_CONTINUATIONS;
use crate::resolve::{VarId, VariableKind};
use crate::rewrite::function::{DEEPEST, Function};
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::{Block, ExprId, ExprKind, StmtId, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Arith, Builtin, Span};

pub struct Survey<'a> {
    pub f: &'a Function<'a>,
    pub leaves: Vec<(ExprId, Leaf)>,
    /// The operator, and its first use.
    pub operator: Option<(Operator, Span)>,
    /// For `r <= f(n - 1)` and then `return n * r`: the value of each such `r`, and the
    /// assignments, which are not written again.
    stored: FxHashMap<ExprId, ExprId>,
    pub stores: FxHashSet<StmtId>,
    pub gives_nil: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Multiply,
    /// `min` or `max`.
    Extreme(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// Something that is combined with the result of a call.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub expr: ExprId,
    pub side: Side,
    /// The `-` before it, if it is subtracted.
    pub minus: Option<Span>,
    /// Whether the original works it out only once the call has returned.
    pub is_late: bool,
}

/// One value that the function can return: a base case, or a call with its operands.
pub struct Leaf {
    pub call: Option<ExprId>,
    /// Outermost first.
    pub operands: Vec<Operand>,
}

impl<'a> Survey<'a> {
    pub fn of(f: &'a Function<'a>) -> Outcome<Survey<'a>> {
        let (leaves, stored, stores) = Default::default();
        let gives_nil = f.may_go_on(&f.definition.body.statements);
        let mut survey = Survey { f, leaves, operator: None, stored, stores, gives_nil };
        survey.block(&f.definition.body).map(|()| survey)
    }

    fn block(&mut self, block: &Block) -> Outcome<()> {
        let (f, mut late_value) = (self.f, None);
        for (index, &stmt) in block.statements.iter().enumerate() {
            let kind = &f.tree[stmt].kind;
            match *kind {
                StmtKind::Return { value: Some(value), .. } => {
                    self.value(value, late_value.take())?
                }
                StmtKind::Return { .. } => self.gives_nil = true,
                StmtKind::Function(_) => {}
                StmtKind::Try { ref body, .. }
                    if self.first_call(body.header.to(self.end_of(body))).is_some() =>
                {
                    let title = "it calls itself inside a `try`";
                    return Err(Refusal::new(title, body.header, "this must stay to catch errors"));
                }
                _ => {
                    late_value = self.store(stmt, block.statements.get(index + 1).copied());
                    let mut stray = None;
                    kind.for_each_expr(|expr| stray = stray.or(self.first_call(f.tree[expr].span)));
                    if let Some(call) = stray.filter(|_| late_value.is_none()) {
                        return Err(self.not_an_operand(call));
                    }
                    f.bodies(stmt).into_iter().try_for_each(|body| self.block(body))?;
                }
            }
        }
        Ok(())
    }

    fn end_of(&self, block: &Block) -> Span {
        block.statements.last().map_or(block.header, |&last| self.f.tree[last].span)
    }

    fn first_call(&self, within: Span) -> Option<usize> {
        let index = self.f.calls.partition_point(|call| call.span.start < within.start);
        self.f.calls.get(index).is_some_and(|call| call.span.start < within.end).then_some(index)
    }

    fn not_an_operand(&self, call: usize) -> Refusal {
        let call = self.f.calls[call];
        let (title, label) = match call.blocker {
            Some(_) => ("more waits than a returned `+`, `*`, `min` or `max`", self.f.reason(call)),
            None => ("a call statement drops the result", "the function gives nil here".into()),
        };
        Refusal::new(title, call.span, label).hint(USE_CONTINUATIONS)
    }

    /// If `stmt` only keeps a result for the `return` after it, gives the name that reads it there.
    fn store(&mut self, stmt: StmtId, next: Option<StmtId>) -> Option<ExprId> {
        let Function { tree, names, .. } = *self.f;
        let (
            StmtKind::Assign { targets, values, .. },
            &StmtKind::Return { value: Some(result), .. },
        ) = (&tree[stmt].kind, &tree[next?].kind)
        else {
            return None;
        };
        let (&[target], &[value]) = (&targets[..], &values[..]) else { return None };
        let is_local = |&id: &VarId| {
            let variable = &names.variables[id];
            self.f.owns(id) && variable.kind == VariableKind::Plain && !variable.is_shared
        };
        let variable = names.variable(target).filter(is_local)?;
        let (mut reads, mut size) = (Vec::new(), 0);
        tree.walk(result, |expr| {
            size += 1;
            reads.extend((names.variable(expr) == Some(variable)).then_some(expr));
        });
        let is_simple = self.f.holds_call(value) && !self.f.holds_call(result) && size <= DEEPEST;
        let (&[read], true) = (&reads[..], is_simple) else { return None };
        self.stored.insert(read, value);
        self.stores.insert(stmt);
        Some(read)
    }

    /// Adds the leaves of a returned value, in which `read` stands for a stored result.
    fn value(&mut self, value: ExprId, read: Option<ExprId>) -> Outcome<()> {
        let f = self.f;
        if let ExprKind::Conditional { condition, yes, no } = f.tree[f.tree.unwrapped(value)].kind
            && f.holds_call(value)
            && !f.holds_call(condition)
        {
            return [yes, no].into_iter().try_for_each(|branch| self.value(branch, None));
        }
        let leaf = match f.holds_call(value) || read.is_some() {
            true => self.spine(value, read)?,
            false => Leaf { call: None, operands: Vec::new() },
        };
        self.leaves.push((value, leaf));
        Ok(())
    }

    /// Follows the operators from `value` down to its call.
    fn spine(&mut self, value: ExprId, mut read: Option<ExprId>) -> Outcome<Leaf> {
        let (f, tree) = (self.f, self.f.tree);
        let whole = read.map_or(tree[value].span, |read| tree[self.stored[&read]].span);
        let first = self.first_call(whole).unwrap_or(0);
        if let Some(second) = f.calls.get(first + 1).filter(|call| whole.contains(call.span)) {
            return Err(Refusal::new(
                "one result needs two recursive calls",
                second.span,
                "the second",
            )
            .label(f.calls[first].span, "the first")
            .hint("only one of them can be last; `--to continuations` handles both"));
        }
        let (mut expr, mut operands) = (tree.unwrapped(value), Vec::new());
        while !f.is_self_call(expr) {
            if read.take_if(|read| *read == expr).is_some() {
                expr = tree.unwrapped(self.stored[&expr]);
                continue;
            }
            let leads = |part: ExprId| {
                read.map_or(f.holds_call(part), |read| tree[part].span.contains(tree[read].span))
            };
            let (operator, sign, left, right) =
                match (&tree[expr].kind, f.names.builtin_called(tree, expr)) {
                    (&ExprKind::Arith { op: Arith::Subtract, sign, left, right }, _)
                        if leads(left) =>
                    {
                        (Operator::Add, sign, left, right)
                    }
                    (&ExprKind::Arith { op, sign, left, right }, _) => match op {
                        Arith::Add => (Operator::Add, sign, left, right),
                        Arith::Multiply => (Operator::Multiply, sign, left, right),
                        _ => {
                            let sign = f.text(sign);
                            let title = format!("`{sign}` cannot be regrouped");
                            let label =
                                format!("`a {sign} (b {sign} c)` is not `(a {sign} b) {sign} c`");
                            return Err(
                                Refusal::new(title, tree[expr].span, label).hint(USE_CONTINUATIONS)
                            );
                        }
                    },
                    (
                        ExprKind::Call { callee, args },
                        Some(builtin @ (Builtin::Min | Builtin::Max)),
                    ) if args.len() == 2
                        && args.iter().all(|&it| !matches!(tree[it].kind, ExprKind::Spread(_))) =>
                    {
                        (Operator::Extreme(builtin), tree[*callee].span, args[0], args[1])
                    }
                    _ => return Err(self.not_an_operand(first)),
                };
            let is_minus = matches!(tree[expr].kind, ExprKind::Arith { op: Arith::Subtract, .. });
            self.note_operator(operator, sign)?;
            let (inner, other, side) =
                if leads(left) { (left, right, Side::After) } else { (right, left, Side::Before) };
            let is_late = side == Side::After || read.is_some();
            operands.push(Operand { expr: other, side, minus: is_minus.then_some(sign), is_late });
            expr = tree.unwrapped(inner);
        }
        Ok(Leaf { call: Some(expr), operands })
    }

    fn note_operator(&mut self, operator: Operator, sign: Span) -> Outcome<()> {
        let (first, place) = *self.operator.get_or_insert((operator, sign));
        if first == operator {
            return Ok(());
        }
        let (one, other) = (self.f.text(place), self.f.text(sign));
        let title = format!("both `{one}` and `{other}` wait for a call");
        Err(Refusal::new(title, sign, "an accumulator can stand for only one operator")
            .label(place, "")
            .hint(USE_CONTINUATIONS))
    }
}
