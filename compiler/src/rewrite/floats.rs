//! Which expressions a float may reach, as far as the program's text shows.
//!
//! Floats are followed from where they are made through variables, containers, arguments and
//! results. Order is ignored, and a container counts as a float if it may hold one.

use crate::recursion::CallGraph;
use crate::resolve::{Parent, VarId};
use crate::syntax::{DefId, ExprId, ExprKind, Literal, StmtId, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Arith, Builtin, Span};

/// For each expression that a float may reach, a place where that float is made.
pub struct Floats(FxHashMap<ExprId, Span>);

/// Something whose value many expressions read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(VarId),
    Result(DefId),
}

impl Floats {
    pub fn find(graph: &CallGraph) -> Floats {
        let tree = graph.tree;
        let made = tree.exprs.iter().filter(|&(expr, _)| makes_float(graph, expr));
        let mut waiting: Vec<(ExprId, Span)> = made.map(|(id, expr)| (id, expr.span)).collect();
        let mut reached = FxHashMap::default();
        if waiting.is_empty() {
            return Floats(reached);
        }
        let (mut readers, mut owners) =
            (FxHashMap::<Holder, Vec<ExprId>>::default(), FxHashMap::default());
        for def in tree.definitions.keys() {
            tree.walk_block(&tree[def].body, &mut |stmt| owners.extend([(stmt, def)]));
            tree.walk_definition(def, |expr| {
                let variable = graph.names.variable(expr).map(Holder::Variable);
                let holder = graph.function(expr).map(Holder::Result).or(variable);
                holder.into_iter().for_each(|holder| readers.entry(holder).or_default().push(expr));
            });
        }
        let mut filled = FxHashSet::default();
        while let Some((expr, origin)) = waiting.pop() {
            if reached.contains_key(&expr) {
                continue;
            }
            reached.insert(expr, origin);
            let (user, holder) = flow(graph, &owners, expr);
            waiting.extend(user.map(|user| (user, origin)));
            let readers = holder.filter(|&it| filled.insert(it)).and_then(|it| readers.get(&it));
            waiting.extend(readers.into_iter().flatten().map(|&reader| (reader, origin)));
        }
        Floats(reached)
    }

    /// Where a float that may reach `expr` is made.
    pub fn origin(&self, expr: ExprId) -> Option<Span> {
        self.0.get(&expr).copied()
    }
}

fn makes_float(graph: &CallGraph, expr: ExprId) -> bool {
    let tree = graph.tree;
    match tree[expr].kind {
        ExprKind::Literal(Literal::Float(_)) | ExprKind::Arith { op: Arith::Divide, .. } => true,
        ExprKind::Arith { op: Arith::Power, right, .. } => {
            matches!(tree[tree.unwrapped(right)].kind, ExprKind::Negate(_))
        }
        _ => matches!(graph.names.builtin_called(tree, expr), Some(Builtin::Float | Builtin::Sqrt)),
    }
}

/// Where the value of `expr` goes next: into the expression around it, or into a holder.
fn flow(
    graph: &CallGraph,
    owners: &FxHashMap<StmtId, DefId>,
    expr: ExprId,
) -> (Option<ExprId>, Option<Holder>) {
    let CallGraph { tree, names, .. } = *graph;
    // Storing into `a[i].next` counts as storing into `a`.
    let into = |target: ExprId| {
        let root = std::iter::successors(Some(target), |&it| tree[it].kind.subject()).last();
        (None, root.and_then(|root| names.variable(root)).map(Holder::Variable))
    };
    match names.parents[expr] {
        Parent::None => (None, None),
        Parent::Default(param) => into(param),
        Parent::Stmt(stmt) => match &tree[stmt].kind {
            StmtKind::Return { .. } => (None, owners.get(&stmt).copied().map(Holder::Result)),
            StmtKind::Assign { targets, values, .. } => {
                values.binary_search(&expr).map_or((None, None), |index| into(targets[index]))
            }
            StmtKind::Update { target, .. } | StmtKind::ForEach { item: target, .. } => {
                into(*target)
            }
            _ => (None, None),
        },
        Parent::Expr(user) => match &tree[user].kind {
            ExprKind::Compare { .. } | ExprKind::Not(_) => (None, None),
            ExprKind::Call { callee, args } if *callee != expr => {
                use Builtin::{Ceil, Floor, Int, Join, Keys, Len, Push, Str, Type};
                let index = args.binary_search(&expr).unwrap_or(0);
                let params = graph.function(*callee).map(|callee| &tree[callee].params);
                match (names.builtin_called(tree, user), params) {
                    (Some(Int | Floor | Ceil | Len | Str | Type | Join | Keys), _) => (None, None),
                    (Some(Push), _) => into(args[0]),
                    (_, Some(params)) => {
                        params.get(index).or(params.last()).map_or((None, None), |it| into(it.name))
                    }
                    _ => (Some(user), None),
                }
            }
            _ => (Some(user), None),
        },
    }
}
