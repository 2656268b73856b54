//! The function being rewritten, and what its syntax says about its calls of itself.

mod checks;
mod text;

pub use text::listed;

use super::floats::Floats;
use super::style::{Spellings, Style};
use super::{Facts, Outcome, Refusal};
use crate::Compilation;
use crate::recursion::CallGraph;
use crate::resolve::{Parent, Resolution, VarId, VariableKind};
use crate::syntax::{self, Block, DefId, Definition, ExprId, ExprKind, StmtId, StmtKind, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{CallSite, Span};

/// How deep in an expression a call may be, and how many continuations may nest. Nobody could
/// read the result past this, and it bounds the rewriter's own stack.
pub const DEEPEST: usize = 100;

pub struct Function<'c> {
    pub tree: &'c Tree,
    pub names: &'c Resolution,
    pub graph: &'c CallGraph<'c>,
    pub def: DefId,
    pub definition: &'c Definition,
    pub name: &'c str,
    pub source: &'c str,
    pub style: Style<'c>,
    /// Its calls of itself, outside any inner function.
    pub calls: Vec<&'c CallSite>,
    compilation: &'c Compilation,
    facts: &'c Facts,
    end: Option<Span>,
    /// The expressions and statements that are, or contain, one of `calls`.
    holding_exprs: FxHashSet<ExprId>,
    holding_stmts: FxHashSet<StmtId>,
    /// The function and all those inside it.
    scopes: Vec<DefId>,
    /// Every name that they mention.
    taken: FxHashSet<&'c str>,
    /// Each header, simple statement and `end`, in order.
    clauses: Vec<Span>,
}

impl<'c> Function<'c> {
    /// Refuses a function that no form could take.
    pub(super) fn new(
        compilation: &'c Compilation,
        graph: &'c CallGraph<'c>,
        spellings: &Spellings<'c>,
        facts: &'c Facts,
        def: DefId,
    ) -> Outcome<Function<'c>> {
        let Compilation { tree, resolution: names, sources, program, .. } = compilation;
        let definition = &tree[def];
        let sites = &program.functions[compilation.function_of(def)].calls;
        let mut calls: Vec<&CallSite> = sites.iter().filter(|site| site.is_self_call).collect();
        calls.sort_by_key(|site| site.span);
        let source = &sources.get(definition.span.source).text;
        let around = names.scopes[def].parent.map_or(&[][..], |it| &tree[it].body.statements);
        let at = around.partition_point(|&stmt| tree[stmt].span.start < definition.span.start);
        let end = around.get(at).and_then(|&stmt| tree[stmt].end);
        let mut function = Function {
            tree,
            names,
            graph,
            def,
            definition,
            name: tree.function_name(def),
            source,
            style: Style::of(compilation, spellings, def, end),
            calls,
            compilation,
            facts,
            end,
            holding_exprs: FxHashSet::default(),
            holding_stmts: FxHashSet::default(),
            scopes: vec![def],
            taken: FxHashSet::default(),
            clauses: vec![definition.body.header],
        };
        function.find_names();
        function.check_recursive()?;
        function.check_blind_to_frames()?;
        function.check_defaults()?;
        function.find_holders()?;
        function.survey(&definition.body);
        function.clauses.extend(end);
        Ok(function)
    }

    fn find_names(&mut self) {
        let (tree, mut next) = (self.tree, 0);
        while let Some(&scope) = self.scopes.get(next) {
            next += 1;
            let scope_names = &self.names.scopes[scope];
            self.scopes.extend(&scope_names.functions);
            let variables = scope_names.variables.iter().map(|&id| self.names.variables[id].name);
            self.taken.extend(variables.map(|name| &tree[name]));
            tree.walk_definition(scope, |expr| match tree[expr].kind {
                ExprKind::Name(name) => self.taken.extend([&tree[name]]),
                ExprKind::Lambda(lambda) => self.scopes.push(lambda),
                _ => {}
            });
        }
    }

    fn find_holders(&mut self) -> Outcome<()> {
        let mut depths = FxHashMap::default();
        for call in &self.calls {
            let (mut expr, mut path) = (Some(ExprId::from_u32(call.node)), Vec::new());
            while let Some(part) =
                expr.filter(|it| !depths.contains_key(it) && path.len() <= DEEPEST)
            {
                path.push(part);
                expr = match self.names.parents[part] {
                    Parent::Expr(parent) => Some(parent),
                    _ => None,
                };
            }
            let known = expr.and_then(|expr| depths.get(&expr)).copied().unwrap_or(0);
            if known + path.len() > DEEPEST {
                let label = format!("more than {DEEPEST} operations are around this");
                return Err(Refusal::new("a call is nested too deeply", call.span, label));
            }
            depths.extend(path.into_iter().rev().zip(known + 1..));
        }
        self.holding_exprs = depths.into_keys().collect();
        Ok(())
    }

    /// Records the clauses of `block` and the statements that hold a call. Says if there is one.
    fn survey(&mut self, block: &Block) -> bool {
        let (tree, mut any) = (self.tree, false);
        for &id in &block.statements {
            let (stmt, mut holds) = (&tree[id], false);
            stmt.kind.for_each_expr(|expr| holds |= self.holds_call(expr));
            let bodies = self.bodies(id);
            self.clauses.extend(bodies.is_empty().then_some(stmt.span));
            for body in bodies {
                self.clauses.push(body.header);
                holds |= self.survey(body);
            }
            self.clauses.extend(stmt.end);
            self.holding_stmts.extend(holds.then_some(id));
            any |= holds;
        }
        any
    }

    /// The first expression of its own code that `is_wanted`.
    pub fn find(&self, mut is_wanted: impl FnMut(ExprId) -> bool) -> Option<ExprId> {
        let mut found = None;
        self.tree.walk_definition(self.def, |expr| {
            found = found.or_else(|| is_wanted(expr).then_some(expr));
        });
        found
    }

    /// Its calls of itself that are not in tail position.
    pub fn waiting(&self) -> impl Iterator<Item = &'c CallSite> {
        self.calls.iter().copied().filter(|call| call.blocker.is_some())
    }

    /// The pass's reason why `call` is not a tail call.
    pub fn reason(&self, call: &CallSite) -> String {
        self.compilation.reason(call).unwrap_or_default()
    }

    pub fn floats(&self) -> &Floats {
        self.facts.floats.get_or_init(|| Floats::find(self.graph))
    }

    /// Whether any value in the program can be a map.
    pub fn has_maps(&self) -> bool {
        let is_map = |expr: &syntax::Expr| matches!(expr.kind, ExprKind::Map(_));
        *self.facts.has_maps.get_or_init(|| self.tree.exprs.values().any(is_map))
    }

    pub fn is_self_call(&self, expr: ExprId) -> bool {
        self.graph.callee(expr) == Some(self.def)
    }

    /// Whether `expr` is a call of itself that the pass found in tail position.
    pub fn is_tail_call(&self, expr: ExprId) -> bool {
        let found = self.calls.binary_search_by_key(&self.tree[expr].span, |call| call.span);
        found.is_ok_and(|index| self.calls[index].blocker.is_none())
    }

    pub fn has_tail_call_in(&self, span: Span) -> bool {
        let from = self.calls.partition_point(|call| call.span.start < span.start);
        let mut within = self.calls[from..].iter().take_while(|call| call.span.start < span.end);
        within.any(|call| call.blocker.is_none() && span.contains(call.span))
    }

    pub fn holds_call(&self, expr: ExprId) -> bool {
        self.holding_exprs.contains(&expr)
    }

    pub fn stmt_holds_call(&self, stmt: StmtId) -> bool {
        self.holding_stmts.contains(&stmt)
    }

    /// Its parameters, then its other variables.
    pub fn variables(&self) -> impl Iterator<Item = VarId> + use<'c> {
        self.names.scopes[self.def].variables.iter().copied()
    }

    pub fn owns(&self, variable: VarId) -> bool {
        self.names.variables[variable].owner == self.def
    }

    pub fn variable_name(&self, variable: VarId) -> &'c str {
        &self.tree[self.names.variables[variable].name]
    }

    /// Whether `expr` is a name whose value no call can change.
    pub fn is_private(&self, expr: ExprId) -> bool {
        let is_private = |id: VarId| {
            let variable = &self.names.variables[id];
            matches!(variable.kind, VariableKind::Function(_)) || !variable.assigned_elsewhere
        };
        self.tree.name(expr).is_some() && self.names.variable(expr).is_none_or(is_private)
    }

    /// The functions inside it, at any depth.
    pub fn inner_functions(&self) -> &[DefId] {
        &self.scopes[1..]
    }

    pub fn arguments(&self, call: ExprId) -> &'c [ExprId] {
        match &self.tree[call].kind {
            ExprKind::Call { args, .. } => args,
            _ => &[],
        }
    }

    /// The bodies of a statement, that of a function included.
    pub fn bodies(&self, stmt: StmtId) -> Vec<&'c Block> {
        let mut bodies = Vec::new();
        match &self.tree[stmt].kind {
            StmtKind::Function(def) => bodies.push(&self.tree[*def].body),
            kind => kind.for_each_block(|body| bodies.push(body)),
        }
        bodies
    }

    /// The last statement that runs, which a definition does not.
    pub fn last(&self, statements: &[StmtId]) -> Option<StmtId> {
        let runs = |&&stmt: &&StmtId| !matches!(self.tree[stmt].kind, StmtKind::Function(_));
        statements.iter().rfind(runs).copied()
    }

    /// Whether running `statements` may go on to whatever follows them.
    pub fn may_go_on(&self, statements: &[StmtId]) -> bool {
        let Some(last) = self.last(statements) else { return true };
        match self.tree[last].kind {
            StmtKind::Return { .. } | StmtKind::Raise(_) => false,
            StmtKind::Break | StmtKind::Continue => false,
            StmtKind::If { otherwise: Some(_), .. } | StmtKind::Try { .. } => {
                self.bodies(last).iter().any(|body| self.may_go_on(&body.statements))
            }
            _ => true,
        }
    }

    /// Whether `expr` binds tighter than any operator.
    pub fn is_atom(&self, expr: ExprId) -> bool {
        use ExprKind as E;
        !matches!(
            self.tree[expr].kind,
            E::Arith { .. }
                | E::Logic { .. }
                | E::Compare { .. }
                | E::Conditional { .. }
                | E::Not(_)
                | E::Negate(_)
                | E::Lambda(_)
        )
    }

    /// Whether calls differ in length, so that an extra parameter cannot go last.
    pub fn has_optional_params(&self) -> bool {
        self.definition.required() < self.definition.params.len()
    }
}
