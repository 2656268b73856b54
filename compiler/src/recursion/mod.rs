//! Recursion: which calls can lead back to their caller, and what that does to the stack.
//!
//! Whether a call is a tail call is not decided here. That is read from the pass's [`CallSite`]s.

mod effects;
mod graph;
mod warnings;

pub(crate) use effects::Effects;
pub(crate) use graph::CallGraph;
pub(crate) use warnings::warnings;

use crate::syntax::{DefId, DefinitionKind, ExprId, ExprKind};
use crate::{Compilation, TcoMode};
use toyc_bytecode::{CallSite, Span};

/// Every call of a toy function in a program, and a verdict on each recursive function.
pub struct Recursion<'c> {
    /// In source order.
    pub calls: Vec<Call<'c>>,
    compilation: &'c Compilation,
    mode: TcoMode,
    pub(crate) graph: CallGraph<'c>,
    /// For each of the graph's groups.
    verdicts: Vec<Option<Verdict>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'c> {
    pub site: &'c CallSite,
    pub caller: DefId,
    /// The function that is called, where the text alone tells.
    pub callee: Option<DefId>,
    /// The expression before the arguments.
    pub callee_span: Span,
    /// Whether the callee can lead back to the caller.
    pub is_recursive: bool,
    /// Whether the pass makes it reuse the frame.
    pub is_tail: bool,
}

/// What a function's recursion does to the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Constant,
    /// Its own recursion adds no frames, but it can reach this function, whose recursion may.
    ConstantApartFrom(DefId),
    /// It recurses through a function value, and some call of such a value keeps its frame.
    MayGrow,
    /// A recursive call in this function keeps its frame.
    Grows(DefId),
}

impl<'c> Recursion<'c> {
    pub fn of(compilation: &'c Compilation, mode: TcoMode) -> Recursion<'c> {
        let graph = CallGraph::new(&compilation.tree, &compilation.resolution);
        let mut calls = Vec::new();
        for (id, function) in compilation.program.functions.iter() {
            let caller = compilation.definition_of(id);
            calls.extend(function.calls.iter().filter_map(|site| {
                let node = ExprId::from_u32(site.node);
                let ExprKind::Call { callee, .. } = compilation.tree[node].kind else {
                    return None;
                };
                let (callee_span, callee) = (compilation.tree[callee].span, graph.function(callee));
                let is_recursive = callee.is_some_and(|callee| graph.are_mutual(caller, callee));
                let is_tail = mode.eliminates(site);
                Some(Call { site, caller, callee, callee_span, is_recursive, is_tail })
            }));
        }
        calls.sort_by_key(|call| call.site.span);
        let verdicts = judge(&graph, &calls);
        Recursion { calls, compilation, mode, graph, verdicts }
    }

    /// `None` for a function that is not recursive.
    pub fn verdict(&self, function: DefId) -> Option<Verdict> {
        self.verdicts[self.graph.group(function)]
    }

    /// Why `call` keeps its caller's frame, as a phrase.
    pub fn reason(&self, call: &Call) -> Option<String> {
        let by_mode = || format!("`--tco={}` keeps the frame all the same", self.mode.name());
        (!call.is_tail).then(|| self.compilation.reason(call.site).unwrap_or_else(by_mode))
    }

    /// A function's own name, or that of the one variable that holds a lambda.
    pub fn name(&self, function: DefId) -> &'c str {
        self.graph.name(function)
    }

    /// `function`, or for a lambda with no name, the nearest code around it that has one.
    pub fn named_around(&self, function: DefId) -> DefId {
        let has_name = |&def: &DefId| {
            self.compilation.tree[def].kind != DefinitionKind::Lambda || self.graph.is_held(def)
        };
        self.compilation.resolution.outward(function).find(has_name).unwrap_or(function)
    }
}

fn judge(graph: &CallGraph, calls: &[Call]) -> Vec<Option<Verdict>> {
    let mut verdicts = vec![None; graph.groups().len()];
    let mut waits_on_value = vec![false; verdicts.len()];
    for call in calls {
        let group = graph.group(call.caller);
        waits_on_value[group] |= call.callee.is_none() && !call.is_tail;
        if call.is_recursive && !matches!(verdicts[group], Some(Verdict::Grows(_))) {
            let verdict =
                if call.is_tail { Verdict::Constant } else { Verdict::Grows(call.caller) };
            verdicts[group] = Some(verdict);
        }
    }
    let mut reaches_growth = vec![None; verdicts.len()];
    for (group, members) in graph.groups().iter().enumerate() {
        let mut passes_itself = false;
        for edge in members.iter().flat_map(|&member| graph.edges(member)) {
            let other = graph.group(edge.to);
            passes_itself |= other == group && !edge.is_call;
            waits_on_value[group] |= waits_on_value[other];
            reaches_growth[group] = reaches_growth[group].or(reaches_growth[other]);
        }
        verdicts[group] = match verdicts[group] {
            grows @ Some(Verdict::Grows(_)) => grows,
            _ if passes_itself && waits_on_value[group] => Some(Verdict::MayGrow),
            None => None,
            Some(constant) => {
                Some(reaches_growth[group].map_or(constant, Verdict::ConstantApartFrom))
            }
        };
        if matches!(verdicts[group], Some(Verdict::Grows(_) | Verdict::MayGrow)) {
            reaches_growth[group] = members.iter().max().copied();
        }
    }
    verdicts
}
