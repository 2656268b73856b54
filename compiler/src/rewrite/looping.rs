//! `--to loop`: a tail call of the function itself becomes assignments and another round.
//!
//! A call has fresh variables and a loop has not. Most of the refusals come from that.

use super::code::{Branch, Code, Line, in_place_of};
use super::function::Function;
use super::{Outcome, Refusal};
use crate::error::excerpt;
use crate::resolve::{Parent, VarId, VariableKind};
use crate::syntax::{Block, ExprId, ExprKind, Literal, Logic, StmtId, StmtKind};
use rustc_hash::FxHashSet;
use toyc_bytecode::CallSite;

pub fn rewrite(f: &Function) -> Outcome<Vec<Code>> {
    let calls: Vec<&CallSite> = f.calls.iter().copied().filter(|it| it.blocker.is_none()).collect();
    if calls.is_empty() {
        let title = "none of its calls of itself is a tail call";
        return Err(Refusal::new(title, f.calls[0].span, f.reason(f.calls[0]))
            .hint("make it one first, with `--to accumulator` or `--to continuations`"));
    }
    check_nil_result(f, &calls)?;
    let flag = f.fresh("again", |_| false);
    let mut writer = Writer { f, flag, flag_uses: 0, changed: FxHashSet::default() };
    let body = writer.body(&f.definition.body, Place::Last)?;
    check_fresh_variables(f, &writer.changed)?;

    // A function cannot be defined inside a loop.
    let (mut code, mut body): (Vec<Code>, Vec<Code>) =
        body.into_iter().partition(Code::is_function);
    if writer.flag_uses > 0 {
        body.insert(0, Code::line(f.style.assigning(&writer.flag, &f.style.boolean(false))));
    }
    let header = Line::new(f.style.while_header(&f.style.boolean(true)));
    code.push(Code::block(vec![(header, body)], f.style.while_end()));
    Ok(vec![f.with_body(code)])
}

/// After a call statement the function gives `nil`, whatever a later round would return.
fn check_nil_result(f: &Function, calls: &[&CallSite]) -> Outcome<()> {
    let tree = f.tree;
    let is_statement = |call: &&&CallSite| f.graph.is_statement(ExprId::from_u32(call.node));
    let Some(call) = calls.iter().find(is_statement) else { return Ok(()) };
    let returns_value = |expr: ExprId| {
        let (Parent::Stmt(stmt), value) = (f.names.parents[expr], tree.unwrapped(expr)) else {
            return false;
        };
        matches!(tree[stmt].kind, StmtKind::Return { .. })
            && !matches!(tree[value].kind, ExprKind::Literal(Literal::Nil))
            && !f.is_self_call(value)
    };
    let Some(value) = f.find(returns_value) else { return Ok(()) };
    Err(Refusal::new("a call statement drops the result", call.span, "the function gives nil here")
        .label(tree[value].span, "a loop would give this instead")
        .hint("if the result is wanted, write `return` before the call"))
}

/// Refuses whatever could tell a new round from a new call. The loop assigns `changed`.
fn check_fresh_variables(f: &Function, changed: &FxHashSet<VarId>) -> Outcome<()> {
    for id in f.variables() {
        let (variable, name) = (&f.names.variables[id], || excerpt(f.variable_name(id)));
        let varies = changed.contains(&id)
            || !variable.assignments.is_empty()
            || variable.assigned_elsewhere;
        let mut inner = f.inner_functions().iter();
        if variable.is_shared
            && varies
            && let Some(&closure) = inner.find(|&&it| f.names.scopes[it].captures.contains(&id))
        {
            let label = format!("each call gives this its own `{}`", name());
            let title = format!("a closure captures `{}`", name());
            return Err(Refusal::new(title, f.tree[closure].body.header, label)
                .hint("in a loop, all the closures would share one variable"));
        }
        if variable.kind == VariableKind::Plain && variable.may_be_unset {
            let title = format!("`{}` may be read before it is assigned", name());
            let label = "a loop would find the value of the round before";
            return Err(Refusal::new(title, variable.span, label)
                .hint("give it a value at the top of the function"));
        }
    }
    for scope in f.inner_functions().iter().chain([&f.def]) {
        let mut values = f.graph.edges(*scope).iter().filter(|edge| !edge.is_call);
        let is_named_inside = |def| f.names.scopes[f.def].functions.contains(&def);
        if let Some(edge) = values.find(|edge| is_named_inside(edge.to)) {
            let label = "each call makes a new one, and a loop would not";
            let title = "an inner function is used as a value";
            return Err(Refusal::new(title, f.tree[edge.to].body.header, label));
        }
    }
    Ok(())
}

/// Where a statement stands, which decides how it starts the next round.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Nothing follows it, so the next round starts by itself.
    Last,
    Earlier,
    /// In a loop of the function's own, which `continue` would only repeat.
    InLoop,
}

struct Writer<'a> {
    f: &'a Function<'a>,
    /// The variable by which an inner loop asks for another round.
    flag: String,
    flag_uses: usize,
    changed: FxHashSet<VarId>,
}

impl Writer<'_> {
    fn body(&mut self, block: &Block, place: Place) -> Outcome<Vec<Code>> {
        let f = self.f;
        let (mut code, mut has_left) = (Vec::new(), false);
        let mut runs = block.statements.iter().rev().filter(|&&it| f.last(&[it]).is_some());
        // In `f(x)`, `return`, the call is what counts as last.
        let (last, before) = (runs.next().copied(), runs.next().copied());
        let skipped = last.filter(|_| before.is_some_and(|it| self.call_statement(it).is_some()));
        let last = if skipped.is_some() { before } else { last };
        for &stmt in block.statements.iter().filter(|&&stmt| Some(stmt) != skipped) {
            let is_last = Some(stmt) == last;
            let place = if place == Place::Last && !is_last { Place::Earlier } else { place };
            if !self.has_tail_call(stmt) {
                code.extend(f.copy_statement(stmt, &mut |_| Ok(None))?);
                continue;
            }
            let mut lines = self.statement(stmt, place)?;
            if let Some(skipped) = skipped.filter(|_| is_last) {
                lines = in_place_of(f.line(f.tree[skipped].span), lines);
            }
            code.extend(lines);
            has_left |=
                is_last && matches!(f.tree[stmt].kind, StmtKind::If { .. } | StmtKind::Expr(_));
        }
        if place == Place::Last && !has_left && f.may_go_on(&block.statements) {
            code.push(self.keyword("return"));
        }
        Ok(code)
    }

    fn keyword(&self, word: &str) -> Code {
        Code::line(self.f.style.keyword(word))
    }

    fn call_statement(&self, stmt: StmtId) -> Option<ExprId> {
        let StmtKind::Expr(call) = self.f.tree[stmt].kind else { return None };
        Some(self.f.tree.unwrapped(call)).filter(|&call| self.f.is_tail_call(call))
    }

    fn has_tail_call(&self, stmt: StmtId) -> bool {
        self.f.stmt_holds_call(stmt) && self.f.has_tail_call_in(self.f.tree[stmt].span)
    }

    fn statement(&mut self, stmt: StmtId, place: Place) -> Outcome<Vec<Code>> {
        let f = self.f;
        let kind = &f.tree[stmt].kind;
        let inner = match *kind {
            StmtKind::Return { value: Some(value), .. } | StmtKind::Expr(value) => {
                return Ok(in_place_of(f.line(f.tree[stmt].span), self.value(value, place)?));
            }
            StmtKind::Try { .. } if place == Place::Last => Place::Earlier,
            _ if kind.is_loop() => Place::InLoop,
            _ => place,
        };
        let (flag_uses, mut branches) = (self.flag_uses, Vec::new());
        for body in f.bodies(stmt) {
            branches.push((f.line(body.header), self.body(body, inner)?));
        }
        if matches!(kind, StmtKind::If { otherwise: None, .. }) && place == Place::Last {
            branches.push((Line::new(f.style.else_header()), vec![self.keyword("return")]));
        }
        let mut code = vec![f.block(stmt, branches)];
        if kind.is_loop() && self.flag_uses > flag_uses {
            let leave = self.keyword(if place == Place::InLoop { "break" } else { "continue" });
            code.push(self.branches(vec![(self.test(&self.flag), vec![leave])]));
        }
        Ok(code)
    }

    fn test(&self, condition: &str) -> Line {
        Line::new(self.f.style.if_header(condition))
    }

    fn branches(&self, branches: Vec<Branch>) -> Code {
        Code::block(branches, self.f.style.if_end())
    }

    /// The statements for `return value`.
    fn value(&mut self, value: ExprId, place: Place) -> Outcome<Vec<Code>> {
        let (f, inner) = (self.f, self.f.tree.unwrapped(value));
        let has_tail_call = |expr: ExprId| f.has_tail_call_in(f.tree[expr].span);
        let (condition, early, rest) = match f.tree[inner].kind {
            _ if !has_tail_call(inner) => {
                return Ok(vec![Code::line(f.style.returning(&f.source_of(value)))]);
            }
            ExprKind::Conditional { condition, yes, no } if has_tail_call(yes) => {
                let yes = (self.test(&f.source_of(condition)), self.value(yes, place)?);
                let no = (Line::new(f.style.else_header()), self.value(no, place)?);
                return Ok(vec![self.branches(vec![yes, no])]);
            }
            ExprKind::Conditional { condition, yes, no } => {
                (f.source_of(condition), f.source_of(yes), no)
            }
            ExprKind::Logic { op: Logic::Or, left, right } => {
                (f.source_of(left), f.style.boolean(true), right)
            }
            ExprKind::Logic { op: Logic::And, left, right } => {
                let (not, test) = (f.style.not(), f.text(f.tree[left].span));
                let is_plain = f.is_atom(left) && !test.contains(['\n', '\r']);
                let condition = if is_plain { not + test } else { format!("{not}({test})") };
                (condition, f.style.boolean(false), right)
            }
            _ => return self.next_round(inner, place),
        };
        let early = vec![Code::line(f.style.returning(&early))];
        let mut code = vec![self.branches(vec![(self.test(&condition), early)])];
        code.extend(self.value(rest, place)?);
        Ok(code)
    }

    fn next_round(&mut self, call: ExprId, place: Place) -> Outcome<Vec<Code>> {
        let style = &self.f.style;
        let mut code = self.assignments(call)?;
        match place {
            Place::Last if !code.is_empty() => {}
            Place::Last | Place::Earlier => code.push(self.keyword("continue")),
            Place::InLoop => {
                self.flag_uses += 1;
                code.push(Code::line(style.assigning(&self.flag, &style.boolean(true))));
                code.push(self.keyword("break"));
            }
        }
        Ok(code)
    }

    /// Gives each parameter the value that `call` would.
    fn assignments(&mut self, call: ExprId) -> Outcome<Vec<Code>> {
        let f = self.f;
        let (args, params) = (f.arguments(call), &f.definition.params);
        let (mut given, mut defaults) = (Vec::new(), Vec::new());
        let (mut assigned, mut is_tangled) = (FxHashSet::default(), false);
        for (index, (param, id)) in params.iter().zip(f.variables()).enumerate() {
            let own = args.get(index..if param.rest { args.len() } else { index + 1 });
            let own = own.unwrap_or_default();
            for &arg in own {
                f.tree.walk(arg, |expr| {
                    is_tangled |= f.names.variable(expr).is_some_and(|it| assigned.contains(&it));
                });
            }
            match (own, param.default) {
                _ if param.rest => {
                    let items: Vec<&str> = own.iter().map(|&it| f.text(f.tree[it].span)).collect();
                    given.push((f.variable_name(id), format!("[{}]", items.join(", "))));
                }
                (&[arg], _) if matches!(f.tree[arg].kind, ExprKind::Spread(_)) => {
                    let label = "only a run can tell which parameters this fills";
                    return Err(Refusal::new("a call spreads a list", f.tree[arg].span, label));
                }
                (&[arg], _) if f.names.variable(f.tree.unwrapped(arg)) == Some(id) => continue,
                (&[arg], _) => given.push((f.variable_name(id), f.source_of(arg))),
                (_, default) => {
                    defaults.extend(default.map(|it| (f.variable_name(id), f.source_of(it))));
                }
            }
            assigned.insert(id);
        }
        self.changed.extend(assigned);
        let assign = |(name, value): (&str, String)| Code::line(f.style.assigning(name, &value));
        let mut code: Vec<Code> = if is_tangled {
            let (names, values): (Vec<&str>, Vec<String>) = given.into_iter().unzip();
            vec![assign((&names.join(", "), values.join(", ")))]
        } else {
            given.into_iter().map(assign).collect()
        };
        // A default sees the new values of the parameters before it.
        code.extend(defaults.into_iter().map(assign));
        Ok(code)
    }
}
