//! The closures themselves, and which of them owns each variable.
//!
//! A closure is a lambda if it is one short expression, and otherwise an inner function. That
//! would make each variable that it assigns its own, so it declares the shared ones `nonlocal`.

use super::{Resume, Writer};
use crate::error::excerpt;
use crate::resolve::{VarId, VariableKind};
use crate::rewrite::code::{Code, Line};
use crate::rewrite::function::DEEPEST;
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::StmtId;
use std::collections::BTreeSet;
use toyc_bytecode::Span;

#[derive(Default)]
pub(super) struct Scope {
    assigned: BTreeSet<VarId>,
    /// The variables that continuations inside it assign, and that something must own.
    wanted: BTreeSet<VarId>,
}

impl<'a> Writer<'a> {
    pub(super) fn note_targets(&mut self, stmt: StmtId) {
        let targets = self.f.tree[stmt].kind.targets().iter();
        let variables = targets.filter_map(|&target| self.f.names.variable(target));
        self.scopes.last_mut().expect("there is always a scope").assigned.extend(variables);
    }

    /// Whether nothing outside `range`, and no earlier round of a loop, uses the variable.
    pub(super) fn lives_within(&self, id: VarId, range: Span) -> bool {
        let variable = &self.f.names.variables[id];
        self.f.owns(id)
            && variable.kind == VariableKind::Plain
            && !variable.is_shared
            && !variable.may_be_unset
            && range.contains(self.extents[&id])
    }

    pub(super) fn check_depth(&self, place: Span) -> Outcome<()> {
        if self.scopes.len() + self.depth <= DEEPEST && self.visible.len() <= 10 * DEEPEST {
            return Ok(());
        }
        let label = format!("the continuations would nest more than {DEEPEST} deep");
        Err(Refusal::new("too many calls wait for one another", place, label))
    }

    /// A closure for the source in `range`: any definition that it needs, and its value.
    pub(super) fn continuation(
        &mut self,
        param: Option<&str>,
        range: Span,
        body: Resume<'_, 'a>,
    ) -> Outcome<(Vec<Code>, String)> {
        let (body, param) = (self.scope(Some(range), body)?, param.unwrap_or(""));
        let mut code = Vec::new();
        let Some(value) = self.short_value(&body) else {
            let name = self.function_name("after");
            code.push(self.definition(&name, param, body));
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

    /// The value, if `body` only returns one, and would read well inside another line.
    pub(super) fn short_value<'c>(&self, body: &'c [Code]) -> Option<&'c str> {
        const LONGEST: usize = 56;
        let [Code::Line(line)] = body else { return None };
        let has_comments = !line.beside.is_empty() || line.above.iter().any(|it| !it.is_empty());
        self.returned(body).filter(|value| !has_comments && value.chars().count() <= LONGEST)
    }

    pub(super) fn function_name(&mut self, stem: &str) -> String {
        let count = self.defined.len();
        // Counting on from the last keeps thousands of branches from trying every earlier name.
        let stem = if count > DEEPEST { format!("{stem}{count}_") } else { stem.to_owned() };
        let name = self.f.fresh(&stem, |name| self.defined.contains(name));
        self.defined.insert(name.clone());
        name
    }

    pub(super) fn definition(&self, name: &str, param: &str, body: Vec<Code>) -> Code {
        let header = Line::new(self.f.style.function_header(name, param));
        Code::function(header, body, self.f.style.function_end().map(Line::new))
    }

    /// The body of a function that covers `range` of the source, or for `None`, of the helper.
    pub(super) fn scope(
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

/// Moves the functions that are defined in the branches of `item` to `out`, as the language asks.
fn lift_definitions(item: &mut Code, out: &mut Vec<Code>) {
    let Code::Block { branches, is_function: false, .. } = item else { return };
    for (_, body) in branches {
        body.iter_mut().for_each(|inner| lift_definitions(inner, out));
        out.extend(body.extract_if(.., |inner| inner.is_function()));
    }
}
