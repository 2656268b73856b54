//! Name resolution: which variable each name means, and where each variable lives.
//!
//! It runs in three steps. `declare` finds each scope's variables, `bind` ties every use to one
//! of them, and `assigned` follows the control flow to learn which reads can find their variable
//! unset and which captured variables can still change.

mod assigned;
mod bind;
mod declare;
mod spelling;
mod traps;

use crate::syntax::{DefId, ExprId, ExprKind, Slashes, StmtId, Symbol, Tree};
use crate::{CompileError, MAX_ERRORS, Sources};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Builtin, Span};

/// How many top-level variables may live in registers.
const MAX_TOP_LEVEL_REGISTERS: usize = 200;

/// What the names of a [`Tree`] mean.
#[derive(Clone, Debug, Default)]
pub struct Resolution {
    pub variables: PrimaryMap<VarId, Variable>,
    pub scopes: SecondaryMap<DefId, Scope>,
    /// For each `Name`, whether it is read, assigned or declared.
    pub bindings: SecondaryMap<ExprId, Binding>,
    pub parents: SecondaryMap<ExprId, Parent>,
    /// The reads that only some paths have assigned.
    pub(crate) doubtful: EntitySet<ExprId>,
    /// The names of each scope. `None` is the top level, which all sources share.
    names: FxHashMap<(Option<DefId>, Symbol), VarId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(u32);
entity_impl!(VarId, "var");

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub parent: Option<DefId>,
    /// The variables that it owns, parameters first.
    pub variables: Vec<VarId>,
    /// The variables of enclosing functions that it, or a function inside it, uses.
    pub captures: Vec<VarId>,
    /// The named functions that stand directly in it.
    pub functions: Vec<DefId>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Symbol,
    /// Where it is first bound.
    pub span: Span,
    pub owner: DefId,
    pub kind: VariableKind,
    pub storage: Storage,
    pub is_top_level: bool,
    /// The targets that assign it in its owner's own code, in source order.
    pub assignments: Vec<Span>,
    /// Whether other code assigns it, through `global` or `nonlocal`.
    pub assigned_elsewhere: bool,
    /// Whether any code but its owner's mentions it.
    pub is_shared: bool,
    pub is_read: bool,
    /// Whether some read may find it unset.
    pub(crate) may_be_unset: bool,
    /// Whether a closure may hold it while it is unset.
    pub(crate) captured_unset: bool,
    /// Whether only `for` and `catch` assign it.
    only_counts: bool,
    /// Its index in its owner's [`Scope::variables`].
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Param,
    Plain,
    Function(DefId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A register of its owner. Closures hold copies.
    Register,
    /// A cell, which its owner and closures share.
    Cell,
    Global,
    /// Nowhere: it names a top-level function, which is a constant.
    Static,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// The expression is not a name.
    #[default]
    None,
    Variable(VarId),
    Builtin(Builtin),
    Args,
}

/// What an expression is a direct part of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Parent {
    #[default]
    None,
    Expr(ExprId),
    Stmt(StmtId),
    /// It is the default of the parameter with this name.
    Default(ExprId),
}

impl Resolution {
    /// The variable that `expr` names.
    pub fn variable(&self, expr: ExprId) -> Option<VarId> {
        match self.bindings[expr] {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The named function that `expr` names.
    pub fn function(&self, expr: ExprId) -> Option<DefId> {
        match self.variables[self.variable(expr)?].kind {
            VariableKind::Function(def) => Some(def),
            _ => None,
        }
    }

    /// The built-in that `expr` calls by name, if it is such a call.
    pub fn builtin_called(&self, tree: &Tree, expr: ExprId) -> Option<Builtin> {
        let ExprKind::Call { callee, .. } = tree[expr].kind else { return None };
        match self.bindings[tree.unwrapped(callee)] {
            Binding::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// The variable that `name` means inside `scope`, or at the top level.
    pub fn lookup(&self, scope: Option<DefId>, name: Symbol) -> Option<VarId> {
        let scopes = scope.into_iter().flat_map(|scope| self.outward(scope)).map(Some);
        scopes.chain([None]).find_map(|scope| self.names.get(&(scope, name)).copied())
    }

    /// `scope`, then each scope around it.
    pub fn outward(&self, scope: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// Whether the code within `span` assigns `variable`, which its function owns.
    pub fn assigns_within(&self, variable: VarId, span: Span) -> bool {
        let assignments = &self.variables[variable].assignments;
        let first = assignments.partition_point(|target| target.start < span.start);
        assignments.get(first).is_some_and(|&target| span.contains(target))
    }

    /// Gives registers to the top-level variables that loops use and that nothing else can see.
    pub(crate) fn keep_in_registers(&mut self, tree: &Tree, root: DefId) {
        let (mut room, mut loop_end) = (MAX_TOP_LEVEL_REGISTERS, 0);
        tree.walk_block(&tree[root].body, &mut |stmt| {
            let stmt = &tree[stmt];
            if stmt.kind.is_loop() {
                loop_end = loop_end.max(stmt.span.end);
            }
            if stmt.span.start >= loop_end {
                return;
            }
            stmt.kind.for_each_expr(|expr| {
                tree.walk(expr, |expr| {
                    let Some(variable) = self.variable(expr) else { return };
                    let variable = &mut self.variables[variable];
                    if room > 0 && variable.storage == Storage::Global && !variable.is_shared {
                        variable.storage = Storage::Register;
                        room -= 1;
                    }
                });
            });
        });
    }
}

/// One parsed source, ready to resolve.
pub(crate) struct Unit<'a> {
    pub root: DefId,
    /// Its definitions, `root` included, in source order.
    pub definitions: &'a [DefId],
    pub slashes: &'a [Slashes],
    /// Globals that only this source sees.
    pub bound: &'a [Symbol],
    /// Whether later sources may define and redefine top-level names, as in a REPL.
    pub is_open: bool,
}

struct Resolver<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
    unit: &'a Unit<'a>,
    out: &'a mut Resolution,
    captured: FxHashSet<(DefId, VarId)>,
    /// The names that have had an error, which one mistake should not repeat.
    reported: FxHashSet<Symbol>,
    /// Built on first use.
    slips: Option<spelling::SlipIndex>,
    errors: Vec<CompileError>,
}

pub(crate) fn resolve(
    tree: &Tree,
    sources: &Sources,
    unit: &Unit,
    out: &mut Resolution,
) -> Vec<CompileError> {
    let (captured, reported, slips, errors) = Default::default();
    let mut resolver = Resolver { tree, sources, unit, out, captured, reported, slips, errors };
    unit.definitions.iter().for_each(|&def| resolver.declare(def));
    unit.definitions.iter().for_each(|&def| resolver.bind(def));
    resolver.check_slashes();
    let names_are_sound = resolver.errors.is_empty();
    unit.definitions.iter().for_each(|&def| resolver.follow_assignments(def));
    if names_are_sound {
        unit.definitions.iter().for_each(|&def| resolver.check_unread_locals(def));
        unit.definitions.iter().for_each(|&def| resolver.check_assigned_result(def));
        resolver.check_methods();
    }
    resolver.errors
}

impl Resolver<'_> {
    /// Reports the first error about `name`. Errors cost time, so they are built on demand.
    fn report(&mut self, name: Symbol, error: impl FnOnce(&Self) -> CompileError) {
        if self.errors.len() < MAX_ERRORS && self.reported.insert(name) {
            let error = error(self);
            self.errors.push(error);
        }
    }

    /// A name as a message shows it.
    fn show(&self, name: Symbol) -> String {
        crate::error::excerpt(&self.tree[name])
    }

    fn quote(&self, span: Span) -> String {
        crate::error::excerpt(self.sources.text(span))
    }
}
