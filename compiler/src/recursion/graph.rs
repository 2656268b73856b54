//! Which functions can lead to which, in groups of those that can lead to each other.

use super::Effects;
use crate::resolve::{Parent, Resolution, VarId, VariableKind};
use crate::syntax::{DefId, ExprId, ExprKind, StmtKind, Tree};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub(crate) struct CallGraph<'c> {
    pub tree: &'c Tree,
    pub names: &'c Resolution,
    edges: SecondaryMap<DefId, Vec<Edge>>,
    /// The strongly connected components. Each comes after all those that it can reach.
    groups: Vec<Vec<DefId>>,
    group_of: SecondaryMap<DefId, usize>,
    /// For each group, what a call of one of its functions may do, through its callees too.
    effects: Vec<Effects>,
    /// The variables that only ever hold one lambda, and the reverse.
    lambda_in: FxHashMap<VarId, DefId>,
    holder_of: FxHashMap<DefId, VarId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: DefId,
    /// If not, the function is used as a value, which anything may then call.
    pub is_call: bool,
}

impl<'c> CallGraph<'c> {
    pub fn new(tree: &'c Tree, names: &'c Resolution) -> CallGraph<'c> {
        let lambda_in: FxHashMap<_, _> = held_lambdas(tree, names).collect();
        let holder_of = lambda_in.iter().map(|(&variable, &lambda)| (lambda, variable)).collect();
        let (edges, groups, group_of, effects) = Default::default();
        let mut graph =
            CallGraph { tree, names, edges, groups, group_of, effects, lambda_in, holder_of };
        let mut own_effects = SecondaryMap::<DefId, Effects>::new();
        for def in tree.definitions.keys() {
            let mut edges = Vec::new();
            tree.walk_definition(def, |expr| {
                own_effects[def] |= Effects::of_node(&graph, def, expr);
                edges.extend(graph.edge_at(expr));
            });
            graph.edges[def] = edges;
        }
        graph.find_groups();
        for (group, members) in graph.groups.iter().enumerate() {
            graph.effects.push(Effects::NONE);
            for &member in members {
                graph.effects[group] |= own_effects[member];
                for edge in &graph.edges[member] {
                    let reached = graph.effects[graph.group_of[edge.to]];
                    graph.effects[group] |= reached;
                }
            }
        }
        graph
    }

    /// The function that `expr` is, where the text alone tells.
    pub fn function(&self, expr: ExprId) -> Option<DefId> {
        let expr = self.tree.unwrapped(expr);
        if let ExprKind::Lambda(lambda) = self.tree[expr].kind {
            return Some(lambda);
        }
        let held = || self.lambda_in.get(&self.names.variable(expr)?).copied();
        self.names.function(expr).or_else(held)
    }

    /// The function that `expr` calls, if it is a call and the text alone tells.
    pub fn callee(&self, expr: ExprId) -> Option<DefId> {
        match self.tree[expr].kind {
            ExprKind::Call { callee, .. } => self.function(callee),
            _ => None,
        }
    }

    pub fn name(&self, def: DefId) -> &'c str {
        match self.holder_of.get(&def) {
            Some(&holder) => &self.tree[self.names.variables[holder].name],
            None => self.tree.function_name(def),
        }
    }

    /// Whether `lambda` is the only value of some variable.
    pub fn is_held(&self, lambda: DefId) -> bool {
        self.holder_of.contains_key(&lambda)
    }

    pub fn edges(&self, from: DefId) -> &[Edge] {
        &self.edges[from]
    }

    pub fn groups(&self) -> &[Vec<DefId>] {
        &self.groups
    }

    pub fn group(&self, def: DefId) -> usize {
        self.group_of[def]
    }

    /// Whether the two are one function, or each can lead to the other.
    pub fn are_mutual(&self, one: DefId, other: DefId) -> bool {
        self.group(one) == self.group(other)
    }

    pub fn effects(&self, def: DefId) -> Effects {
        self.effects[self.group(def)]
    }

    /// The expression or statement that uses the value of `expr`, beyond any parentheses.
    pub fn user(&self, mut expr: ExprId) -> Parent {
        loop {
            match self.names.parents[expr] {
                Parent::Expr(parent) if matches!(self.tree[parent].kind, ExprKind::Paren(_)) => {
                    expr = parent;
                }
                user => return user,
            }
        }
    }

    /// Whether `call` stands alone, so that its result is dropped.
    pub fn is_statement(&self, call: ExprId) -> bool {
        let Parent::Stmt(stmt) = self.user(call) else { return false };
        matches!(self.tree[stmt].kind, StmtKind::Expr(_))
    }

    fn edge_at(&self, expr: ExprId) -> Option<Edge> {
        if !matches!(self.tree[expr].kind, ExprKind::Name(_) | ExprKind::Lambda(_)) {
            return None;
        }
        let to = self.function(expr)?;
        let is_call = match self.user(expr) {
            Parent::Expr(user) => matches!(
                self.tree[user].kind,
                ExprKind::Call { callee, .. } if self.tree.unwrapped(callee) == expr
            ),
            _ => false,
        };
        Some(Edge { to, is_call })
    }

    /// Tarjan's algorithm, with a stack of its own, since a chain of calls may be any length.
    fn find_groups(&mut self) {
        const PLACED: usize = usize::MAX;
        // The lowest place in `open` that each function is known to reach, counted from 1.
        let mut lowest = SecondaryMap::<DefId, usize>::new();
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in self.tree.definitions.keys() {
            let mut unseen = (lowest[root] == 0).then_some(root);
            loop {
                if let Some(def) = unseen.take() {
                    open.push(def);
                    lowest[def] = open.len();
                    path.push((def, open.len(), self.edges[def].iter().peekable()));
                }
                let Some(&mut (def, place, ref mut edges)) = path.last_mut() else { break };
                match edges.peek() {
                    Some(edge) if lowest[edge.to] == 0 => unseen = Some(edge.to),
                    Some(edge) => {
                        lowest[def] = lowest[def].min(lowest[edge.to]);
                        edges.next();
                    }
                    None => {
                        path.pop();
                        if lowest[def] == place {
                            let members = open.split_off(place - 1);
                            for &member in &members {
                                lowest[member] = PLACED;
                                self.group_of[member] = self.groups.len();
                            }
                            self.groups.push(members);
                        }
                    }
                }
            }
        }
    }
}

/// Each `name <= lambda` that is the only assignment of its variable.
fn held_lambdas(tree: &Tree, names: &Resolution) -> impl Iterator<Item = (VarId, DefId)> {
    let assignments = tree.stmts.values().filter_map(|stmt| match &stmt.kind {
        StmtKind::Assign { targets, values, .. } => Some(targets.iter().zip(values)),
        _ => None,
    });
    assignments.flatten().filter_map(|(&target, &value)| {
        let ExprKind::Lambda(lambda) = tree[tree.unwrapped(value)].kind else { return None };
        let id = names.variable(target)?;
        let variable = &names.variables[id];
        let is_only = variable.assignments.len() == 1 && !variable.assigned_elsewhere;
        (is_only && variable.kind == VariableKind::Plain).then_some((id, lambda))
    })
}
