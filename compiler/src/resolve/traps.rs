//! Code that would run, but not with the meaning that its writer intended.

use super::bind::built_in;
use super::{Binding, Resolver, VariableKind};
use crate::error::{CompileError, MAX_ERRORS, counted};
use crate::syntax::{DefId, ExprId, ExprKind, StmtKind, Symbol};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;
use toyc_bytecode::{Builtin, Span};

pub(super) const OWN_NAME_HINT: &str =
    "to give a result, write `return value`; to keep a variable, give it another name";

impl Resolver<'_> {
    pub(super) fn check_call(&mut self, def: DefId, call: ExprId, callee: ExprId, args: &[ExprId]) {
        let tree = self.tree;
        let name = match tree[tree.unwrapped(callee)].kind {
            ExprKind::Name(name) => name,
            ExprKind::Literal(_) | ExprKind::Arith { .. } | ExprKind::Negate(_) => {
                let span = tree[callee].span;
                let title = format!("`{}` is not a function", self.quote(span));
                let error = CompileError::new(title, span, "the `(` after this calls it");
                return self.errors.push(error.hint("to multiply, write `*` before the `(`"));
            }
            _ => return,
        };
        let (function, arity) = match self.meaning(def, name) {
            Binding::Builtin(builtin) => (None, Some(builtin.arity())),
            Binding::Variable(variable) => match self.out.variables[variable].kind {
                VariableKind::Function(function) => {
                    let definition = &tree[function];
                    let most =
                        if definition.has_rest() { usize::MAX } else { definition.params.len() };
                    // In a REPL the function may be redefined before the call runs.
                    let may_change = self.unit.is_open
                        && self.out.variables[variable].is_top_level
                        && tree[def].is_function();
                    (Some(function), (!may_change).then(|| definition.required()..=most))
                }
                _ => (None, None),
            },
            _ => (None, None),
        };
        args.iter().for_each(|&arg| self.check_not_named(def, function, arg));
        let spreads =
            args.iter().filter(|&&arg| matches!(tree[arg].kind, ExprKind::Spread(_))).count();
        let given = args.len() - spreads;
        if let Some(arity) = arity
            && (given > *arity.end() || (spreads == 0 && given < *arity.start()))
            && self.errors.len() < MAX_ERRORS
        {
            self.errors.push(self.wrong_count(name, function, arity, given, tree[call].span));
        }
    }

    fn wrong_count(
        &self,
        name: Symbol,
        function: Option<DefId>,
        arity: RangeInclusive<usize>,
        given: usize,
        span: Span,
    ) -> CompileError {
        let takes = match arity.into_inner() {
            (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
            (least, most) if least == most => counted(least, "argument"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        let title = format!("`{}` takes {takes}, but this call gives {given}", self.show(name));
        let error = CompileError::new(title, span, "");
        let Some(function) = function.map(|function| &self.tree[function]) else {
            let own = "it is a built-in; a function of your own with this name would replace it";
            let is_input = &self.tree[name] == "input";
            return error.hint(if is_input { "show a prompt with `print` first" } else { own });
        };
        let hint = match function.params.get(given) {
            Some(missing) => format!(
                "pass a value for `{}`, or give that parameter a default",
                self.quote(self.tree[missing.name].span)
            ),
            None => "remove the extra arguments, or add parameters for them".into(),
        };
        error.label(function.body.header, "it is defined here").hint(hint)
    }

    /// Refuses `f(acc = n)`, which compares.
    fn check_not_named(&mut self, def: DefId, callee: Option<DefId>, arg: ExprId) {
        let tree = self.tree;
        // `acc = a or b` and `acc = a < b` start in the same way.
        let mut leftmost = arg;
        while let ExprKind::Logic { left, .. } = tree[leftmost].kind {
            leftmost = left;
        }
        let ExprKind::Compare { first, ref links } = tree[leftmost].kind else { return };
        let Some(name) = tree.name(first).filter(|_| self.sources.text(links[0].sign) == "=")
        else {
            return;
        };
        let mut params = callee.iter().flat_map(|&callee| &tree[callee].params);
        let is_param = leftmost == arg && params.any(|param| tree.name(param.name) == Some(name));
        let is_unknown = self.meaning(def, name) == Binding::None && !self.unit.is_open;
        if is_param || (is_unknown && !self.is_slip(def, &tree[name])) {
            self.reported.insert(name);
            let (shown, span) = (self.show(name), tree[arg].span);
            let value = self.quote(tree[links[0].right].span);
            let label = format!("this would compare `{shown}` with `{value}`");
            let error = CompileError::new("arguments go by position, not by name", span, label);
            self.errors.push(error.hint(format!(
                "to pass the value, write just `{value}`; to compare, write `{shown} == {value}`"
            )));
        }
    }

    /// Refuses each `//` comment that would be a valid division.
    pub(super) fn check_slashes(&mut self) {
        let (tree, definitions) = (self.tree, self.unit.definitions);
        for slashes in self.unit.slashes {
            let started =
                definitions.partition_point(|&def| tree[def].span.start <= slashes.after.start);
            let latest = definitions[started.saturating_sub(1)];
            let around =
                self.out.outward(latest).find(|&def| tree[def].span.contains(slashes.after));
            let def = around.unwrap_or(self.unit.root);
            let is_known = |name: &String| {
                tree.symbol(name).is_some_and(|name| self.out.lookup(Some(def), name).is_some())
                    || built_in(name) != Binding::None
                    || self.is_slip(def, name)
            };
            if slashes.names.iter().all(is_known) {
                self.errors.push(slashes.error());
            }
        }
    }

    /// Refuses `found <= true` in a function that meant the outer `found`.
    pub(super) fn check_unread_locals(&mut self, def: DefId) {
        let Some(parent) = self.out.scopes[def].parent else { return };
        for index in 0..self.out.scopes[def].variables.len() {
            let local = &self.out.variables[self.out.scopes[def].variables[index]];
            if local.kind != VariableKind::Plain || local.is_read || local.only_counts {
                continue;
            }
            let (name, span) = (local.name, local.span);
            let Some((outer, word)) = self.outer_variable(parent, name) else { continue };
            self.report(name, |this| {
                let name = this.show(name);
                let title = format!("this assigns a new local `{name}`, not the {word} one");
                CompileError::new(title, span, "nothing reads this local")
                    .label(outer, "this one would stay as it is")
                    .hint(format!(
                        "to change the outer variable, write `{word} {name}` in the function;\n\
                         to keep a local, give it another name"
                    ))
            });
        }
    }

    /// Refuses Pascal's `square <= n * n` in `square`, where nothing else uses that variable.
    pub(super) fn check_assigned_result(&mut self, def: DefId) {
        let (tree, names) = (self.tree, &*self.out);
        let mut own = names.scopes[def].variables.iter().map(|&id| (id, &names.variables[id]));
        let Some((id, local)) = own.find(|(_, it)| self.is_own_name(def, it.name)) else { return };
        let is_it = |expr| names.variable(expr) == Some(id);
        let mut is_meant =
            local.kind != VariableKind::Plain || local.is_shared || local.only_counts;
        tree.walk_block(&tree[def].body, &mut |stmt| match &tree[stmt].kind {
            StmtKind::Return { value: Some(_), .. } => is_meant = true,
            kind if matches!(kind.targets(), &[target] if is_it(target)) => {}
            kind => kind.for_each_expr(|root| tree.walk(root, |expr| is_meant |= is_it(expr))),
        });
        if !is_meant {
            let (name, span) = (local.name, local.span);
            self.report(name, |this| {
                let title = format!(
                    "assigning `{}` does not give the function its result",
                    this.show(name)
                );
                CompileError::new(title, span, "this is a local that is never used")
                    .hint(OWN_NAME_HINT)
            });
        }
    }

    pub(super) fn is_own_name(&self, def: DefId, name: Symbol) -> bool {
        self.tree.function_name(def) == &self.tree[name]
    }

    /// The variable `name` as `scope` sees it, and the keyword that lets inner functions assign it.
    pub(super) fn outer_variable(
        &self,
        scope: DefId,
        name: Symbol,
    ) -> Option<(Span, &'static str)> {
        let outer = &self.out.variables[self.out.lookup(Some(scope), name)?];
        let word = if outer.is_top_level { "global" } else { "nonlocal" };
        (!matches!(outer.kind, VariableKind::Function(_))).then_some((outer.span, word))
    }

    /// Refuses `a.push(x)`, where no record has such a field.
    pub(super) fn check_methods(&mut self) {
        let (tree, source) = (self.tree, self.tree[self.unit.root].span.source);
        let mut fields: Option<FxHashSet<Symbol>> = None;
        for expr in tree.exprs.values().rev().take_while(|expr| expr.span.source == source) {
            let ExprKind::Call { callee, ref args } = expr.kind else { continue };
            let ExprKind::Field { record, field } = tree[callee].kind else { continue };
            let builtin = match &tree[field] {
                "append" | "add" => Some(Builtin::Push),
                "length" | "size" => Some(Builtin::Len),
                "toString" => Some(Builtin::Str),
                name => Builtin::named(name),
            };
            let Some(builtin) = builtin else { continue };
            let fields = fields.get_or_insert_with(|| {
                let records = tree.exprs.values().filter_map(|expr| match &expr.kind {
                    ExprKind::Record(fields) => Some(fields),
                    _ => None,
                });
                records.flatten().map(|&(field, _)| field).collect()
            });
            if !fields.contains(&field) {
                self.report(field, |this| {
                    let all = std::iter::once(&record).chain(args).take(3);
                    let mut all: Vec<_> = all.map(|&arg| this.quote(tree[arg].span)).collect();
                    if builtin == Builtin::Join && all[0].starts_with(['"', '\'']) {
                        all.reverse();
                    }
                    let title = format!("`{}` is not a method", this.show(field));
                    CompileError::new(title, expr.span, "values have no methods").hint(format!(
                        "write `{}({})`",
                        builtin.name(),
                        all.join(", ")
                    ))
                });
            }
        }
    }
}
