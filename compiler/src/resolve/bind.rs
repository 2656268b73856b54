//! Ties each use of a name to a variable or a built-in.

use super::{Binding, Parent, Resolver, Storage, VarId, VariableKind};
use crate::CompileError;
use crate::syntax::{DefId, ExprId, ExprKind, StmtId, StmtKind, Symbol};
use toyc_bytecode::{Builtin, Span};

impl Resolver<'_> {
    /// Binds the names in `def`. The scopes around it are bound already.
    pub(super) fn bind(&mut self, def: DefId) {
        let (tree, definition) = (self.tree, &self.tree[def]);
        tree.walk_block(&definition.body, &mut |stmt| match &tree[stmt].kind {
            StmtKind::Global(names) => names.iter().for_each(|&name| self.bind_global(def, name)),
            StmtKind::Nonlocal(names) => {
                names.iter().for_each(|&name| self.bind_nonlocal(def, name))
            }
            _ => {}
        });
        for param in &definition.params {
            if let Some(default) = param.default {
                self.out.parents[default] = Parent::Default(param.name);
                self.bind_expr(def, default);
            }
        }
        tree.walk_block(&definition.body, &mut |stmt| self.bind_statement(def, stmt));
    }

    fn bind_global(&mut self, def: DefId, expr: ExprId) {
        let (name, span) = self.name_of(expr);
        match self.out.lookup(None, name).or_else(|| self.define_later(name, span)) {
            Some(variable) => self.alias(def, expr, variable),
            None => self.report(name, |this| this.unknown_name(def, name, span)),
        }
    }

    fn bind_nonlocal(&mut self, def: DefId, expr: ExprId) {
        let (name, span) = self.name_of(expr);
        let found = self.out.lookup(self.out.scopes[def].parent, name);
        match found.filter(|&variable| !self.out.variables[variable].is_top_level) {
            Some(variable) => self.alias(def, expr, variable),
            None => self.report(name, |this| {
                let name = this.show(name);
                let title = format!("no enclosing function has a variable `{name}`");
                CompileError::new(title, span, "")
                    .hint(format!("for a top-level variable, write `global {name}`"))
            }),
        }
    }

    fn alias(&mut self, def: DefId, expr: ExprId, variable: VarId) {
        self.out.names.entry((Some(def), self.out.variables[variable].name)).or_insert(variable);
        self.out.bindings[expr] = Binding::Variable(variable);
    }

    /// In a REPL, makes a global for a name that a later entry may define.
    fn define_later(&mut self, name: Symbol, span: Span) -> Option<VarId> {
        self.unit.is_open.then(|| self.add_variable(None, name, span, VariableKind::Plain))
    }

    fn bind_statement(&mut self, def: DefId, stmt: StmtId) {
        let kind = &self.tree[stmt].kind;
        let mut targets = kind.targets().iter().peekable();
        kind.for_each_expr(|expr| {
            self.out.parents[expr] = Parent::Stmt(stmt);
            if targets.next_if_eq(&&expr).is_some() && self.tree.name(expr).is_some() {
                self.bind_target(def, expr, kind);
            } else {
                self.bind_expr(def, expr);
            }
        });
    }

    fn bind_target(&mut self, def: DefId, target: ExprId, by: &StmtKind) {
        let (name, span) = self.name_of(target);
        // Only a `nonlocal` that has had its error leaves a target with no variable.
        let Some(id) = self.out.lookup(Some(def), name) else { return };
        self.mention(def, target, id);
        let variable = &mut self.out.variables[id];
        variable.is_read |= matches!(by, StmtKind::Update { .. });
        variable.only_counts &= !matches!(by, StmtKind::Assign { .. } | StmtKind::Update { .. });
        if variable.owner == def {
            variable.assignments.push(span);
        } else {
            variable.assigned_elsewhere = true;
        }
        let VariableKind::Function(_) = variable.kind else { return };
        let definition = variable.span;
        if definition.source != span.source && variable.storage == Storage::Global {
            variable.kind = VariableKind::Plain;
            return;
        }
        self.report(name, |this| {
            let title = format!("`{}` is a function, so it cannot be assigned", this.show(name));
            CompileError::new(title, span, "")
                .label(definition, "it is defined here")
                .hint("choose another name for the variable")
        });
    }

    fn bind_expr(&mut self, def: DefId, root: ExprId) {
        let tree = self.tree;
        tree.walk(root, |expr| {
            tree[expr].kind.for_each_part(|part| self.out.parents[part] = Parent::Expr(expr));
            match tree[expr].kind {
                ExprKind::Name(name) => self.bind_read(def, expr, name),
                ExprKind::Lambda(lambda) => self.out.scopes[lambda].parent = Some(def),
                ExprKind::Call { callee, ref args } => self.check_call(def, expr, callee, args),
                _ => {}
            }
        });
    }

    /// What `name` means in `def`.
    pub(super) fn meaning(&self, def: DefId, name: Symbol) -> Binding {
        self.out
            .lookup(Some(def), name)
            .map_or_else(|| built_in(&self.tree[name]), Binding::Variable)
    }

    fn bind_read(&mut self, def: DefId, expr: ExprId, name: Symbol) {
        let span = self.tree[expr].span;
        let variable = match self.meaning(def, name) {
            Binding::Variable(variable) => Some(variable),
            Binding::None if self.tree[def].is_function() => self.define_later(name, span),
            Binding::None => None,
            built_in => return self.out.bindings[expr] = built_in,
        };
        let Some(id) = variable else {
            // `FIND-MAX` is one mistake, not two.
            let follows_hyphen = |error: &CompileError| {
                error.span().end + 1 == span.start
                    && self.sources.text(error.span().to(span)).contains('-')
            };
            if !self.errors.last().is_some_and(follows_hyphen) {
                self.report(name, |this| this.unknown_name(def, name, span));
            }
            return;
        };
        self.mention(def, expr, id);
        self.out.variables[id].is_read = true;
    }

    /// Binds `expr` to a variable, which each function between here and its owner must capture.
    fn mention(&mut self, def: DefId, expr: ExprId, id: VarId) {
        self.out.bindings[expr] = Binding::Variable(id);
        let variable = &mut self.out.variables[id];
        variable.is_shared |= variable.owner != def;
        if variable.is_top_level && variable.storage == Storage::Register {
            let (name, span) = self.name_of(expr);
            return self.report(name, |this| {
                let title = format!("`{}` cannot be seen from here", this.show(name));
                CompileError::new(title, span, "it lives in the frame of the top level")
            });
        }
        if variable.is_top_level || variable.storage == Storage::Global {
            return;
        }
        // A function finds itself in its closure register.
        let (owner, kind, mut scope) = (variable.owner, variable.kind, def);
        while scope != owner
            && kind != VariableKind::Function(scope)
            && self.captured.insert((scope, id))
        {
            self.out.scopes[scope].captures.push(id);
            scope = self.out.scopes[scope].parent.unwrap_or(owner);
        }
    }
}

pub(super) fn built_in(name: &str) -> Binding {
    match Builtin::named(name) {
        Some(builtin) => Binding::Builtin(builtin),
        None if name == "args" => Binding::Args,
        None => Binding::None,
    }
}
