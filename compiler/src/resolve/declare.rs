//! Finds the variables of each scope: its parameters, its functions and the names it assigns.

use super::{Binding, Resolver, Storage, VarId, Variable, VariableKind};
use crate::CompileError;
use crate::syntax::{DefId, DefinitionKind, ExprId, StmtKind, Symbol};
use rustc_hash::FxHashMap;
use toyc_bytecode::Span;

/// Where `global` or `nonlocal` sends a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outer {
    Global,
    Nonlocal,
}

impl Resolver<'_> {
    pub(super) fn declare(&mut self, def: DefId) {
        let (tree, definition) = (self.tree, &self.tree[def]);
        let scope = (definition.kind != DefinitionKind::TopLevel).then_some(def);
        if def == self.unit.root {
            for &name in self.unit.bound {
                let variable = self.add_variable(scope, name, definition.span, VariableKind::Plain);
                let variable = &mut self.out.variables[variable];
                (variable.storage, variable.assigned_elsewhere) = (Storage::Global, true);
            }
        }
        for param in &definition.params {
            let (name, span) = self.name_of(param.name);
            let variable = self.add_variable(scope, name, span, VariableKind::Param);
            self.out.bindings[param.name] = Binding::Variable(variable);
        }
        for &stmt in &definition.body.statements {
            if let StmtKind::Function(function) = tree[stmt].kind {
                self.declare_function(def, scope, function);
            }
        }
        let outer = self.outer_names(def, scope);
        tree.walk_block(&definition.body, &mut |stmt| {
            for &target in tree[stmt].kind.targets() {
                let Some(name) = tree.name(target) else { continue };
                let scope = match outer.get(&name) {
                    None => scope,
                    Some(Outer::Global) => None,
                    Some(Outer::Nonlocal) => continue,
                };
                if !self.out.names.contains_key(&(scope, name)) {
                    self.add_variable(scope, name, tree[target].span, VariableKind::Plain);
                }
            }
        });
    }

    pub(super) fn name_of(&self, expr: ExprId) -> (Symbol, Span) {
        (self.tree.name(expr).expect("the grammar allows only a name"), self.tree[expr].span)
    }

    /// Adds a variable to a function's scope, or to the top level.
    pub(super) fn add_variable(
        &mut self,
        scope: Option<DefId>,
        name: Symbol,
        span: Span,
        kind: VariableKind,
    ) -> VarId {
        let owner = scope.unwrap_or(self.unit.root);
        let storage = match (scope, kind) {
            (Some(_), _) => Storage::Register,
            (None, VariableKind::Function(_)) if !self.unit.is_open => Storage::Static,
            (None, _) => Storage::Global,
        };
        let variable = self.out.variables.push(Variable {
            name,
            span,
            owner,
            kind,
            storage,
            is_top_level: scope.is_none(),
            assignments: Vec::new(),
            assigned_elsewhere: false,
            is_shared: false,
            is_read: false,
            may_be_unset: false,
            captured_unset: false,
            only_counts: true,
            index: self.out.scopes[owner].variables.len(),
        });
        self.out.scopes[owner].variables.push(variable);
        self.out.names.insert((scope, name), variable);
        variable
    }

    fn declare_function(&mut self, parent: DefId, scope: Option<DefId>, function: DefId) {
        let DefinitionKind::Named { name: expr, .. } = self.tree[function].kind else { return };
        let ((name, span), kind) = (self.name_of(expr), VariableKind::Function(function));
        self.out.scopes[function].parent = Some(parent);
        self.out.scopes[parent].functions.push(function);
        let variable = match self.out.names.get(&(scope, name)) {
            None => self.add_variable(scope, name, span, kind),
            Some(&variable) => {
                let earlier = &mut self.out.variables[variable];
                let first = earlier.span;
                if first.source == span.source || earlier.storage != Storage::Global {
                    self.report(name, |this| {
                        CompileError::new(
                            format!("`{}` is defined twice", this.show(name)),
                            span,
                            "",
                        )
                        .label(first, "the first definition")
                        .hint("rename one of them; a function has one header and one body")
                    });
                } else {
                    (earlier.kind, earlier.span) = (kind, span);
                }
                variable
            }
        };
        self.out.bindings[expr] = Binding::Variable(variable);
    }

    /// The names that `def` declares `global` or `nonlocal`.
    fn outer_names(&mut self, def: DefId, scope: Option<DefId>) -> FxHashMap<Symbol, Outer> {
        let (tree, mut outer) = (self.tree, FxHashMap::default());
        tree.walk_block(&tree[def].body, &mut |stmt| {
            let (names, place, word) = match &tree[stmt].kind {
                StmtKind::Global(names) => (names, Outer::Global, "global"),
                StmtKind::Nonlocal(names) => (names, Outer::Nonlocal, "nonlocal"),
                _ => return,
            };
            for &expr in names {
                let (name, span) = self.name_of(expr);
                let (title, shown) = (format!("cannot be `{word}`"), self.show(name));
                let error = CompileError::new(format!("`{shown}` {title}"), span, "");
                if let Some(&own) = scope.and_then(|_| self.out.names.get(&(scope, name))) {
                    let error =
                        error.label(self.out.variables[own].span, "this function defines it");
                    self.report(name, |_| error.hint("rename one of the two"));
                } else if outer.insert(name, place).is_some_and(|earlier| earlier != place) {
                    self.report(name, |_| {
                        error.hint("declare it `global` or `nonlocal`, not both")
                    });
                }
            }
        });
        outer
    }
}
