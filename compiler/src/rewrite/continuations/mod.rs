//! `--to continuations`: whatever waits for a call becomes a closure, which the call is handed.
//!
//! This file cuts statements in two at each call. What comes after the cut is written first, as
//! the closure, and then the call that takes it.

mod loops;
mod scopes;
mod values;

use super::code::{Code, Edits, Line, in_place_of};
use super::function::Function;
use super::{Outcome, Refusal};
use crate::resolve::{Parent, VarId};
use crate::syntax::{ExprId, Stmt, StmtId, StmtKind};
use loops::Jumps;
use rustc_hash::{FxHashMap, FxHashSet};
use scopes::Scope;
use toyc_bytecode::Span;

pub fn rewrite(f: &Function) -> Outcome<Vec<Code>> {
    f.check_some_call_waits()?;
    let mut writer = Writer::new(f)?;
    let (k, helper) = (writer.k.clone(), writer.helper.clone());
    let done = match writer.has_result {
        true => format!("{0} => {0}", f.fresh("result", |_| false)),
        false => format!("() => {}", f.style.nil()),
    };
    // The function's own inner functions stay in its own scope.
    let is_definition = |stmt: &StmtId| matches!(f.tree[*stmt].kind, StmtKind::Function(_));
    let (definitions, statements): (Vec<StmtId>, Vec<StmtId>) =
        f.definition.body.statements.iter().copied().partition(is_definition);
    let body = writer.scope(None, |writer| {
        let mut code = writer.sequence(&definitions, None)?;
        code.extend(writer.sequence(&statements, Some(&writer.finish(None, &k)))?);
        Ok(code)
    })?;
    let is_first = f.has_optional_params();
    let mut second = f.helper(&helper, std::slice::from_ref(&k), is_first, body);
    let purpose = match writer.has_result {
        true => format!("Hands its result to `{k}`, which does whatever was waiting for it."),
        false => format!("Calls `{k}` when it is done, to do whatever was waiting for it."),
    };
    second.first_line().above.push(format!("{} {purpose}", f.style.comment));
    Ok(vec![f.wrapper(&helper, &[done], is_first), second])
}

struct Writer<'a> {
    f: &'a Function<'a>,
    helper: String,
    k: String,
    /// Whether continuations take a value. A procedure's do not.
    has_result: bool,
    /// The parts of the current statement that have been worked out, as the names that hold them.
    edits: Edits,
    /// The new names that the current code can see.
    visible: Vec<String>,
    /// The inner functions so far, which may end up in one scope from different branches.
    defined: FxHashSet<String>,
    /// From the first mention of each variable to the last.
    extents: FxHashMap<VarId, Span>,
    /// The function being written, and those around it.
    scopes: Vec<Scope>,
    /// How many `if`s are around the current code.
    depth: usize,
    /// The loops around the current code that have become functions.
    loops: Vec<Jumps>,
}

/// Writes the code that goes on once part of a statement has its value.
type Resume<'r, 'a> = &'r mut dyn FnMut(&mut Writer<'a>) -> Outcome<Vec<Code>>;

impl<'a> Writer<'a> {
    fn new(f: &'a Function<'a>) -> Outcome<Writer<'a>> {
        let tree = f.tree;
        check_statements(f)?;
        let has_result = f.find(|expr| match f.graph.user(expr) {
            _ if tree.unwrapped(expr) != expr => false,
            Parent::Stmt(stmt) => match tree[stmt].kind {
                StmtKind::Return { .. } => !f.is_self_call(expr),
                StmtKind::Expr(_) => false,
                _ => f.is_self_call(expr),
            },
            _ => f.is_self_call(expr),
        });
        let mut extents = FxHashMap::<VarId, Span>::default();
        tree.walk_definition(f.def, |expr| {
            let (Some(id), span) = (f.names.variable(expr), tree[expr].span) else { return };
            let extent = extents.entry(id).or_insert(span);
            (extent.start, extent.end) = (extent.start.min(span.start), extent.end.max(span.end));
        });
        let k = f.fresh("k", |_| false);
        Ok(Writer {
            f,
            helper: f.helper_name("cps"),
            has_result: has_result.is_some(),
            edits: Edits::default(),
            visible: vec![k.clone()],
            k,
            defined: FxHashSet::default(),
            extents,
            scopes: Vec::new(),
            depth: 0,
            loops: Vec::new(),
        })
    }

    /// The call of the continuation `k` that stands for returning `value`.
    fn finish(&self, value: Option<&str>, k: &str) -> String {
        match value {
            None if self.has_result => format!("{k}({})", self.f.style.nil()),
            _ => format!("{k}({})", value.unwrap_or("")),
        }
    }

    fn returning(&self, value: &str) -> Vec<Code> {
        vec![Code::line(self.f.style.returning(value))]
    }

    /// The value, if `code` does nothing but return one.
    fn returned<'c>(&self, code: &'c [Code]) -> Option<&'c str> {
        let [Code::Line(line)] = code else { return None };
        line.text.strip_prefix(&self.f.style.returning(""))
    }

    fn text(&self, expr: ExprId) -> String {
        self.edits.apply(self.f.source, self.f.tree[expr].span)
    }

    fn new_name(&mut self, stems: &[&str]) -> String {
        let is_taken = |name: &str| self.visible.iter().any(|it| it == name);
        let names = stems.iter().map(|stem| self.f.fresh(stem, is_taken));
        let name = names.min_by_key(String::len).unwrap_or_default();
        self.visible.push(name.clone());
        name
    }

    /// The code for `statements`, which ends by returning `next` if they come to their end.
    fn sequence(&mut self, statements: &[StmtId], next: Option<&str>) -> Outcome<Vec<Code>> {
        let (f, mut code) = (self.f, Vec::new());
        for (index, &stmt) in statements.iter().enumerate() {
            let rest = &statements[index + 1..];
            match &f.tree[stmt].kind {
                _ if !f.stmt_holds_call(stmt) => code.extend(self.plain(stmt)?),
                StmtKind::If { .. } if !self.interrupts(stmt, 0) => {
                    code.push(self.branches(stmt, 0, None)?);
                }
                StmtKind::If { .. } => {
                    code.extend(self.conditional(stmt, 0, rest, next)?);
                    return Ok(code);
                }
                kind if kind.is_loop() => {
                    code.extend(self.repetition(stmt, rest, next)?);
                    return Ok(code);
                }
                _ => {
                    code.extend(self.simple(stmt, rest, next)?);
                    return Ok(code);
                }
            }
        }
        code.extend(
            next.filter(|_| f.may_go_on(statements)).into_iter().flat_map(|it| self.returning(it)),
        );
        Ok(code)
    }

    /// A statement with no recursive call left in it.
    fn plain(&mut self, root: StmtId) -> Outcome<Vec<Code>> {
        let (f, mut inner_loop_end) = (self.f, 0);
        f.copy_statement(root, &mut |stmt| {
            self.note_targets(stmt);
            let Stmt { kind, span, .. } = &f.tree[stmt];
            let jumps = self.loops.last().filter(|_| span.start >= inner_loop_end);
            let value = match (kind, jumps) {
                (StmtKind::Return { value, .. }, _) => {
                    let value = value.map(|value| self.text(f.tree.unwrapped(value)));
                    self.finish(value.as_deref(), &self.k)
                }
                (StmtKind::Break, Some(jumps)) => jumps.leave.clone(),
                (StmtKind::Continue, Some(jumps)) => jumps.again.clone(),
                _ => {
                    inner_loop_end = inner_loop_end.max(if kind.is_loop() { span.end } else { 0 });
                    return Ok(None);
                }
            };
            Ok(Some(vec![Code::Line(f.line(*span).saying(f.style.returning(&value)))]))
        })
    }

    /// The source from `stmt` to the end of the statements after it.
    fn range(&self, stmt: StmtId, rest: &[StmtId]) -> Span {
        self.f.tree[stmt].span.to(self.f.tree[*rest.last().unwrap_or(&stmt)].span)
    }

    /// A simple statement that holds a recursive call, and the statements after it.
    fn simple(&mut self, stmt: StmtId, rest: &[StmtId], next: Option<&str>) -> Outcome<Vec<Code>> {
        let (f, tree) = (self.f, self.f.tree);
        let (line, range) = (f.line(tree[stmt].span), self.range(stmt, rest));
        let finish = |writer: &mut Writer, text: String| {
            writer.note_targets(stmt);
            let goes_on = f.may_go_on(&[stmt]);
            Ok([vec![Code::line(text)], writer.sequence(rest, next.filter(|_| goes_on))?].concat())
        };
        let whole = |writer: &Writer| writer.edits.apply(f.source, tree[stmt].span);
        let mut code = match tree[stmt].kind {
            StmtKind::Return { value: Some(value), .. } => {
                self.value(value, &self.k.clone(), range)?
            }
            StmtKind::Expr(call) if f.is_self_call(tree.unwrapped(call)) => {
                let call = tree.unwrapped(call);
                self.evaluate(f.arguments(call), range, &mut |writer| {
                    let unused = writer.has_result.then(|| writer.new_name(&["_"]));
                    let (code, k) = writer.continuation(unused.as_deref(), range, &mut |it| {
                        it.sequence(rest, next)
                    })?;
                    Ok([code, writer.call(call, &k)].concat())
                })?
            }
            StmtKind::Assign { ref targets, ref values, .. } => {
                match self.own_result(targets, values, range) {
                    Some((variable, call)) => {
                        self.evaluate(f.arguments(call), range, &mut |writer| {
                            let (code, k) = writer.continuation(
                                Some(f.variable_name(variable)),
                                range,
                                &mut |it| {
                                    it.note_targets(stmt);
                                    it.sequence(rest, next)
                                },
                            )?;
                            Ok([code, writer.call(call, &k)].concat())
                        })?
                    }
                    None => {
                        self.evaluate(values, range, &mut |writer| finish(writer, whole(writer)))?
                    }
                }
            }
            // The old value is read before the call, which may change it.
            StmtKind::Update { target, sign, value, .. } if !f.is_private(target) => {
                let name = f.text(tree[target].span);
                let operator = f.text(sign).trim_end_matches('=');
                self.evaluate(&[target, value], range, &mut |writer| {
                    let (old, new) = (writer.text(target), writer.text(value));
                    let new = if f.is_atom(value) { new } else { format!("({new})") };
                    finish(writer, f.style.assigning(name, &format!("{old} {operator} {new}")))
                })?
            }
            ref kind => {
                let mut exprs = Vec::new();
                kind.for_each_expr(|expr| exprs.push(expr));
                self.evaluate(&exprs, range, &mut |writer| finish(writer, whole(writer)))?
            }
        };
        if let [Code::Line(only)] = &mut code[..] {
            only.is_joined = line.is_joined && matches!(tree[stmt].kind, StmtKind::Return { .. });
        }
        Ok(in_place_of(line, code))
    }

    /// For `half <= f(n)`, where `half` can simply be the parameter of the continuation.
    fn own_result(
        &self,
        targets: &[ExprId],
        values: &[ExprId],
        range: Span,
    ) -> Option<(VarId, ExprId)> {
        let (&[target], &[value]) = (targets, values) else { return None };
        let (variable, call) = (self.f.names.variable(target)?, self.f.tree.unwrapped(value));
        let is_innermost = !self.f.arguments(call).iter().any(|&arg| self.f.holds_call(arg));
        (self.f.is_self_call(call) && is_innermost && self.lives_within(variable, range))
            .then_some((variable, call))
    }

    /// Whether what follows an `if` has to wait for a call in its arms from `first` on.
    fn interrupts(&self, stmt: StmtId, first: usize) -> bool {
        let f = self.f;
        let StmtKind::If { arms, .. } = &f.tree[stmt].kind else { return false };
        arms[first..].iter().any(|arm| self.is_waiting(arm.condition))
            || f.bodies(stmt)[first..].iter().any(|body| {
                body.statements.iter().any(|&it| f.stmt_holds_call(it))
                    && f.may_go_on(&body.statements)
            })
    }

    /// An `if` from its arm `first` on, and the statements after it.
    fn conditional(
        &mut self,
        stmt: StmtId,
        first: usize,
        rest: &[StmtId],
        next: Option<&str>,
    ) -> Outcome<Vec<Code>> {
        let f = self.f;
        let StmtKind::If { arms, .. } = &f.tree[stmt].kind else { unreachable!("it is an `if`") };
        let range = Span { start: arms[first].body.header.start, ..self.range(stmt, rest) };
        self.evaluate(&[arms[first].condition], range, &mut |writer| {
            if !writer.interrupts(stmt, first) {
                let next = next.filter(|_| !rest.is_empty() || f.may_go_on(&[stmt]));
                let block = writer.branches(stmt, first, None)?;
                return Ok([vec![block], writer.sequence(rest, next)?].concat());
            }
            let mut code = Vec::new();
            let join = writer.join(rest, next, &mut code)?;
            let block = writer.branches(stmt, first, join.as_deref())?;
            let is_complete = |branches: &[(Line, Vec<Code>)]| {
                branches.len() + first > arms.len()
                    || arms[first + 1..].iter().any(|it| f.holds_call(it.condition))
            };
            let goes_on = matches!(&block, Code::Block { branches, .. } if !is_complete(branches));
            code.push(block);
            code.extend(join.filter(|_| goes_on).into_iter().flat_map(|it| writer.returning(&it)));
            Ok(code)
        })
    }

    /// What each of several paths returns to go on with `rest`. It may add a function to `code`.
    fn join(
        &mut self,
        rest: &[StmtId],
        next: Option<&str>,
        code: &mut Vec<Code>,
    ) -> Outcome<Option<String>> {
        let [first, later @ ..] = rest else { return Ok(next.map(str::to_owned)) };
        let body =
            self.scope(Some(self.range(*first, later)), |writer| writer.sequence(rest, next))?;
        if let Some(value) = self.short_value(&body).filter(|value| !value.contains("=>")) {
            return Ok(Some(value.to_owned()));
        }
        let name = self.function_name("rest");
        code.push(self.definition(&name, "", body));
        Ok(Some(name + "()"))
    }

    /// The arms of an `if` from `first` on. Each that comes to its end returns `next`.
    fn branches(&mut self, stmt: StmtId, first: usize, next: Option<&str>) -> Outcome<Code> {
        let f = self.f;
        let StmtKind::If { arms, .. } = &f.tree[stmt].kind else { unreachable!("it is an `if`") };
        self.depth += 1;
        self.check_depth(f.tree[stmt].span)?;
        let mut branches = Vec::new();
        for (index, body) in f.bodies(stmt).into_iter().enumerate().skip(first) {
            let (seen, condition) = (self.visible.len(), arms.get(index).map(|arm| arm.condition));
            if condition.is_some_and(|condition| self.is_waiting(condition)) {
                branches.push((
                    Line::new(f.style.else_header()),
                    self.conditional(stmt, index, &[], next)?,
                ));
                break;
            }
            let mut header = f.line(body.header).saying(self.edits.apply(f.source, body.header));
            if let Some(condition) = condition.filter(|_| index == first && first > 0) {
                let after = Span { start: f.tree[condition].span.start, ..body.header };
                header.text =
                    format!("{} {}", f.style.keyword("if"), self.edits.apply(f.source, after));
            }
            branches.push((header, self.sequence(&body.statements, next)?));
            self.visible.truncate(seen);
        }
        self.depth -= 1;
        Ok(f.block(stmt, branches))
    }
}

/// Refuses the statements that a continuation cannot be cut out of.
fn check_statements(f: &Function) -> Outcome<()> {
    let (tree, mut refusal, mut loop_end) = (f.tree, None, 0);
    tree.walk_block(&f.definition.body, &mut |id| {
        let (stmt, holds_call) = (&tree[id], f.stmt_holds_call(id));
        let found = match &stmt.kind {
            _ if refusal.is_some() => return,
            StmtKind::While { condition, .. } | StmtKind::Repeat { condition, .. }
                if f.holds_call(*condition) =>
            {
                Refusal::new(
                    "it calls itself in the condition of a loop",
                    tree[*condition].span,
                    "",
                )
                .hint("make the call in the loop's body, and leave with `break`")
            }
            kind if kind.is_loop() && holds_call => return loop_end = loop_end.max(stmt.span.end),
            StmtKind::Try { body, .. } => {
                let mut returns = false;
                tree.walk_block(body, &mut |it| {
                    returns |= match tree[it].kind {
                        StmtKind::Break | StmtKind::Continue => stmt.span.start < loop_end,
                        ref kind => matches!(kind, StmtKind::Return { .. }),
                    };
                });
                if !returns && !holds_call {
                    return;
                }
                let label = "this would catch the errors of the waiting work too";
                Refusal::new("it leaves a `try` early, or calls itself in one", body.header, label)
            }
            StmtKind::Global(_) | StmtKind::Nonlocal(_) if stmt.span > f.calls[0].span => {
                Refusal::new("a declaration follows a recursive call", stmt.span, "")
                    .hint("move it to the top of the function")
            }
            StmtKind::Update { target, .. } if holds_call && tree.name(*target).is_none() => {
                Refusal::new("it updates an element with a recursive result", stmt.span, "")
                    .hint("keep the result in a variable first")
            }
            StmtKind::Assign { targets, .. } if targets.iter().any(|&it| f.holds_call(it)) => {
                Refusal::new("it calls itself in the target of an assignment", stmt.span, "")
                    .hint("keep the result in a variable first")
            }
            _ => return,
        };
        refusal = Some(found);
    });
    refusal.map_or(Ok(()), Err)
}
