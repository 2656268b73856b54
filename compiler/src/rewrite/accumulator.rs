//! `--to accumulator`: the operands that wait for a call are combined on the way down instead.
//!
//! `a + (b + (c + base))` becomes `((a + b) + c) + base`, so the operator has to be associative.
//! It need not commute: what stands before the call and what stands after it are kept apart,
//! unless they are known to be numbers.

use super::code::{Code, Edits, Line};
use super::function::{Function, listed};
use super::operands::{Operands, Type};
use super::{Outcome, Refusal};
use crate::recursion::Effects;
use crate::resolve::{VarId, VariableKind};
use crate::syntax::{Block, ExprId, ExprKind, Literal, StmtId, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Arith, Builtin, Span};

const USE_CONTINUATIONS: &str = "`--to continuations` keeps the work as it is, and in its order";

pub fn rewrite(f: &Function) -> Outcome<Vec<Code>> {
    f.check_some_call_waits()?;
    let mut survey = Survey::new(f);
    survey.block(&f.definition.body)?;
    let plan = Plan::new(survey)?;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Add,
    Multiply,
    /// `min` or `max`.
    Extreme(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Before,
    After,
}

/// Something that is combined with the result of a call.
#[derive(Clone, Copy, Debug)]
struct Operand {
    expr: ExprId,
    side: Side,
    /// The `-` before it, if it is subtracted.
    minus: Option<Span>,
    /// Whether the original works it out only once the call has returned.
    is_late: bool,
}

/// One value that the function can return: a base case, or a call with its operands.
struct Leaf {
    call: Option<ExprId>,
    /// Outermost first.
    operands: Vec<Operand>,
}

/// Takes apart each value that the function returns.
struct Survey<'a> {
    f: &'a Function<'a>,
    leaves: Vec<(ExprId, Leaf)>,
    /// The operator, and its first use.
    operator: Option<(Operator, Span)>,
    /// For `r <= f(n - 1)` and then `return n * r`: the value of each such `r`, and the
    /// assignments, which are not written again.
    stored: FxHashMap<ExprId, ExprId>,
    stores: FxHashSet<StmtId>,
    gives_nil: bool,
}

impl<'a> Survey<'a> {
    fn new(f: &'a Function<'a>) -> Survey<'a> {
        let (leaves, stored, stores) = Default::default();
        let gives_nil = f.may_go_on(&f.definition.body.statements);
        Survey { f, leaves, operator: None, stored, stores, gives_nil }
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
        let is_simple = self.f.holds_call(value)
            && !self.f.holds_call(result)
            && size <= super::function::DEEPEST;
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

/// The two functions that are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The first call, where there is no empty value to start from: its operand is the start.
    Entry,
    Helper,
}

struct Plan<'a> {
    f: &'a Function<'a>,
    survey: Survey<'a>,
    operator: Operator,
    sign: &'a str,
    /// One, or one for each side.
    accumulators: Vec<(Side, String)>,
    /// The value that the operator leaves unchanged.
    identity: Option<&'static str>,
    /// Whether combining the identity with any base case is sure to give that base case.
    starts_empty: bool,
    helper: String,
    /// Whether the accumulators come first among the arguments.
    is_extra_first: bool,
}

impl<'a> Plan<'a> {
    fn new(survey: Survey<'a>) -> Outcome<Plan<'a>> {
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
