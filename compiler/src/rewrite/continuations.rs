//! `--to continuations`: whatever waits for a call becomes a closure, which the call is handed.
//!
//! The closure is a lambda if it is one expression, and an inner function if it has statements.
//! Those would make each variable that they assign their own, so they declare it `nonlocal`.

use super::code::{Code, Edits, Line, in_place_of};
use super::function::{DEEPEST, Function, listed};
use super::{Outcome, Refusal};
use crate::error::excerpt;
use crate::recursion::Effects;
use crate::resolve::{Parent, VarId, VariableKind};
use crate::syntax::{ExprId, ExprKind, Logic, StmtId, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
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
}

#[derive(Default)]
struct Scope {
    assigned: BTreeSet<VarId>,
    /// The variables that continuations inside it assign, and that something must own.
    wanted: BTreeSet<VarId>,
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
        let f = self.f;
        f.copy_statement(root, &mut |stmt| {
            self.note_targets(stmt);
            let StmtKind::Return { value, .. } = f.tree[stmt].kind else { return Ok(None) };
            let value = value.map(|value| self.text(f.tree.unwrapped(value)));
            let text = f.style.returning(&self.finish(value.as_deref(), &self.k));
            Ok(Some(vec![Code::Line(f.line(f.tree[stmt].span).saying(text))]))
        })
    }

    fn note_targets(&mut self, stmt: StmtId) {
        let targets = self.f.tree[stmt].kind.targets().iter();
        let variables = targets.filter_map(|&target| self.f.names.variable(target));
        self.scopes.last_mut().expect("there is always a scope").assigned.extend(variables);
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

    fn lives_within(&self, id: VarId, range: Span) -> bool {
        let variable = &self.f.names.variables[id];
        self.f.owns(id)
            && variable.kind == VariableKind::Plain
            && !variable.is_shared
            && range.contains(self.extents[&id])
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
            // Several paths meet after the `if`, so what follows it gets a name.
            let (mut code, mut join) = (Vec::new(), next.map(str::to_owned));
            if let [second, later @ ..] = rest {
                let range = writer.range(*second, later);
                let body = writer.scope(Some(range), |writer| writer.sequence(rest, next))?;
                join = Some(
                    match writer
                        .returned(&body)
                        .filter(|value| !value.contains("=>") && value.len() < 60)
                    {
                        Some(value) => value.to_owned(),
                        None => writer.define("rest", "", body, &mut code) + "()",
                    },
                );
            }
            let mut block = writer.branches(stmt, first, join.as_deref())?;
            let is_complete = |branches: &[(Line, Vec<Code>)]| {
                branches.len() + first > arms.len()
                    || arms[first + 1..].iter().any(|it| f.holds_call(it.condition))
            };
            let goes_on =
                matches!(&mut block, Code::Block { branches, .. } if !is_complete(branches));
            code.push(block);
            code.extend(join.filter(|_| goes_on).into_iter().flat_map(|it| writer.returning(&it)));
            Ok(code)
        })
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

    /// The code that hands the value of `expr` to the continuation `k`.
    fn value(&mut self, expr: ExprId, k: &str, range: Span) -> Outcome<Vec<Code>> {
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
            let [when, then, otherwise] = ["if", "then", "else"].map(|word| style.keyword(word));
            return self.returning(&format!("{when} {condition} {then} {yes} {otherwise} {no}"));
        }
        let yes = (Line::new(style.if_header("if", &condition)), yes);
        vec![Code::block(vec![yes, (Line::new(style.else_header()), no)], style.if_end())]
    }

    fn call(&self, call: ExprId, k: &str) -> Vec<Code> {
        let args = self.f.arguments(call).iter().map(|&arg| self.text(arg));
        let args = listed(args, &[k.to_owned()], self.f.has_optional_params());
        self.returning(&format!("{}({args})", self.helper))
    }

    /// Whether `expr` holds a recursive call that has not been made yet.
    fn is_waiting(&self, expr: ExprId) -> bool {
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
    fn evaluate(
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

    fn check_depth(&self, place: Span) -> Outcome<()> {
        if self.scopes.len() + self.depth <= DEEPEST && self.visible.len() <= 10 * DEEPEST {
            return Ok(());
        }
        let label = format!("the continuations would nest more than {DEEPEST} deep");
        Err(Refusal::new("too many calls wait for one another", place, label))
    }

    /// A closure for the source in `range`: any definition that it needs, and its value.
    fn continuation(
        &mut self,
        param: Option<&str>,
        range: Span,
        body: Resume<'_, 'a>,
    ) -> Outcome<(Vec<Code>, String)> {
        let (body, param) = (self.scope(Some(range), body)?, param.unwrap_or(""));
        let mut code = Vec::new();
        let Some(value) = self.returned(&body).filter(|_| !has_comments(&body)) else {
            let name = self.define("after", param, body, &mut code);
            return Ok((code, name));
        };
        // `v => k(v)` is just `k`.
        let passed_on = value.strip_suffix(&format!("({param})"));
        let closure = match passed_on.filter(|&it| it == self.k || self.defined.contains(it)) {
            Some(name) => name.to_owned(),
            None if param.is_empty() => format!("() => {value}"),
            None => format!("{param} => {value}"),
        };
        Ok((code, closure))
    }

    /// Adds an inner function to `code`, and gives its name.
    fn define(&mut self, stem: &str, param: &str, body: Vec<Code>, code: &mut Vec<Code>) -> String {
        let (style, count) = (&self.f.style, self.defined.len());
        // Counting on from the last keeps thousands of branches from trying every earlier name.
        let stem = if count > DEEPEST { format!("{stem}{count}_") } else { stem.to_owned() };
        let name = self.f.fresh(&stem, |name| self.defined.contains(name));
        self.defined.insert(name.clone());
        let header = Line::new(style.function_header(&name, param));
        code.push(Code::function(header, body, style.function_end().map(Line::new)));
        name
    }

    /// The body of a function that covers `range` of the source, or for `None`, of the helper.
    fn scope(
        &mut self,
        range: Option<Span>,
        write: impl FnOnce(&mut Self) -> Outcome<Vec<Code>>,
    ) -> Outcome<Vec<Code>> {
        let (f, seen) = (self.f, self.visible.len());
        self.scopes.push(Scope::default());
        self.check_depth(range.unwrap_or(f.definition.span))?;
        let body = write(self)?;
        self.visible.truncate(seen);
        let Scope { assigned, wanted } = self.scopes.pop().unwrap_or_default();
        let mut code = Vec::new();
        for &id in assigned.union(&wanted) {
            let (variable, name) = (&f.names.variables[id], f.variable_name(id));
            if range.is_some_and(|range| !self.lives_within(id, range)) {
                let word =
                    f.style.keyword(if variable.is_top_level { "global" } else { "nonlocal" });
                code.extend(assigned.contains(&id).then(|| Code::line(format!("{word} {name}"))));
                self.scopes.last_mut().into_iter().for_each(|outer| outer.wanted.extend([id]));
            } else if f.owns(id) && variable.kind == VariableKind::Plain && !assigned.contains(&id)
            {
                if variable.may_be_unset {
                    let title = format!("`{}` may be read before it is assigned", excerpt(name));
                    return Err(Refusal::new(title, variable.span, "")
                        .hint("give it a value at the top of the function"));
                }
                code.push(Code::line(f.style.assigning(name, &f.style.nil())));
            }
        }
        for mut item in body {
            lift_definitions(&mut item, &mut code);
            code.push(item);
        }
        Ok(code)
    }
}

fn has_comments(code: &[Code]) -> bool {
    let is_commented =
        |line: &Line| !line.beside.is_empty() || line.above.iter().any(|it| !it.is_empty());
    code.iter().any(|item| matches!(item, Code::Line(line) if is_commented(line)))
}

/// Moves the functions that are defined in the branches of `item` to `out`, as the language asks.
fn lift_definitions(item: &mut Code, out: &mut Vec<Code>) {
    let Code::Block { branches, is_function: false, .. } = item else { return };
    for (_, body) in branches {
        body.iter_mut().for_each(|inner| lift_definitions(inner, out));
        out.extend(body.extract_if(.., |inner| inner.is_function()));
    }
}

/// Refuses the statements that a continuation cannot be cut out of.
fn check_statements(f: &Function) -> Outcome<()> {
    let (tree, mut refusal) = (f.tree, None);
    tree.walk_block(&f.definition.body, &mut |id| {
        let (stmt, holds_call) = (&tree[id], f.stmt_holds_call(id));
        let found = match &stmt.kind {
            _ if refusal.is_some() => return,
            kind if kind.is_loop() && holds_call => Refusal::new(
                "it calls itself inside a loop",
                f.bodies(id)[0].header,
                "this goes on after the call",
            )
            .hint("write the loop as recursion first"),
            StmtKind::Try { body, .. } => {
                let mut returns = false;
                tree.walk_block(body, &mut |it| {
                    returns |= matches!(tree[it].kind, StmtKind::Return { .. })
                });
                if !returns && !holds_call {
                    return;
                }
                let label = "this would catch the errors of the waiting work too";
                Refusal::new("it returns or calls itself inside a `try`", body.header, label)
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
