//! Likely mistakes in a recursion: a dropped result, no way out, and `/` for `div`.
//!
//! A false alarm teaches people to ignore warnings, so each of these stays silent when in doubt.

use super::{Call, CallGraph, Effects, Recursion};
use crate::error::{CompileError, MAX_ERRORS, excerpt};
use crate::resolve::{Parent, VarId};
use crate::syntax::{Block, DefId, ExprId, ExprKind, Literal, StmtKind};
use crate::{Compilation, Sources, TcoMode};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Arith, Builtin, Comparison, FunctionKind, Span};

/// In source order.
pub(crate) fn warnings(compilation: &Compilation) -> Vec<CompileError> {
    let mut functions = compilation.program.functions.values();
    if functions.all(|it| it.kind == FunctionKind::TopLevel || it.calls.is_empty()) {
        return Vec::new();
    }
    let recursion = Recursion::of(compilation, TcoMode::All);
    let graph = &recursion.graph;
    let mut by_group: Vec<&Call> = recursion.calls.iter().filter(|it| it.is_recursive).collect();
    by_group.sort_by_key(|call| (graph.group(call.caller), call.caller));
    let unwanted = results_unwanted(graph, &recursion.calls);

    let mut finder = Finder { graph, sources: &compilation.sources, found: Vec::new() };
    for calls in by_group.chunk_by(|one, other| graph.are_mutual(one.caller, other.caller)) {
        let group = graph.group(calls[0].caller);
        let is_endless = finder.no_way_out(&graph.groups()[group], calls);
        if !unwanted.contains(&group) {
            finder.dropped_results(&graph.groups()[group], calls);
        }
        for calls in calls.chunk_by(|one, other| one.caller == other.caller) {
            let is_mutual = graph.groups()[group].len() > 1;
            if !(is_endless || is_mutual && finder.no_way_out(&[calls[0].caller], calls)) {
                finder.no_progress(calls);
                finder.float_division(calls);
            }
        }
        if finder.found.len() >= MAX_ERRORS {
            break;
        }
    }
    finder.found.sort_by_key(CompileError::span);
    finder.found.truncate(MAX_ERRORS);
    finder.found
}

/// The groups that are called from outside, but only ever by call statements.
fn results_unwanted(graph: &CallGraph, calls: &[Call]) -> FxHashSet<usize> {
    let mut is_wanted = FxHashMap::<usize, bool>::default();
    for call in calls {
        if let Some(callee) = call.callee.filter(|_| !call.is_recursive) {
            *is_wanted.entry(graph.group(callee)).or_default() |= !graph.is_statement(node(call));
        }
    }
    is_wanted.into_iter().filter_map(|(group, is_wanted)| (!is_wanted).then_some(group)).collect()
}

fn node(call: &Call) -> ExprId {
    ExprId::from_u32(call.site.node)
}

struct Finder<'a> {
    graph: &'a CallGraph<'a>,
    sources: &'a Sources,
    found: Vec<CompileError>,
}

/// What running some code comes to first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Recurses,
    GoesOn,
    MayLeave,
}

impl Finder<'_> {
    fn quote(&self, span: Span) -> String {
        excerpt(self.sources.text(span))
    }

    fn name(&self, def: DefId) -> String {
        excerpt(self.graph.name(def))
    }

    /// `gcd(b, a mod b)` where `return gcd(b, a mod b)` was meant.
    fn dropped_results(&mut self, members: &[DefId], calls: &[&Call]) {
        // Where a call does nothing but give a value, dropping it is a mistake in any position.
        let is_pure = self.graph.effects(members[0]) == Effects::NONE;
        let mut dropped = calls.iter().filter(|call| is_pure || call.is_tail);
        let Some(call) = dropped.find(|call| self.graph.is_statement(node(call))) else { return };
        let Some(value) = members.iter().find_map(|&def| self.value_returned(def)) else { return };
        let outcome = match call.is_tail {
            true => format!("so `{}` gives nil here", self.name(call.caller)),
            false => "nothing uses it".to_owned(),
        };
        let title = "the result of this recursive call is dropped";
        let hint = format!("to pass the result on, write `return {}`", self.quote(call.site.span));
        let warning = CompileError::new(title, call.site.span, outcome);
        self.found.push(warning.label(value, "this returns a value").hint(hint));
    }

    /// A `return` in `def` that gives something other than `nil` or a recursive result.
    fn value_returned(&self, def: DefId) -> Option<Span> {
        let CallGraph { tree, names, .. } = *self.graph;
        let mut found = None;
        tree.walk_block(&tree[def].body, &mut |stmt| {
            let StmtKind::Return { value: Some(value), .. } = tree[stmt].kind else { return };
            let value = tree.unwrapped(value);
            let is_value = match tree[value].kind {
                ExprKind::Literal(Literal::Nil) => false,
                ExprKind::Call { .. } => names.builtin_called(tree, value).is_some_and(|builtin| {
                    use Builtin::{Assert, Print, PrintStack, Push};
                    !matches!(builtin, Print | PrintStack | Push | Assert)
                }),
                _ => true,
            };
            found = found.or(is_value.then_some(tree[stmt].span));
        });
        found
    }

    /// Warns if every path through each of `members` calls one of them, and says whether it did.
    fn no_way_out(&mut self, members: &[DefId], calls: &[&Call]) -> bool {
        let stays_within = |callee: DefId| members.len() > 1 || callee == members[0];
        let inner = calls.iter().filter(|call| call.callee.is_some_and(stays_within));
        let nodes: FxHashSet<ExprId> = inner.clone().map(|call| node(call)).collect();
        let is_endless = !self.graph.effects(members[0]).has_any(Effects::RAISES)
            && (members.iter())
                .all(|&def| self.fate(&self.graph.tree[def].body, &nodes) == Fate::Recurses);
        let Some(call) = inner.min_by_key(|call| call.site.span).filter(|_| is_endless) else {
            return false;
        };
        let name = self.name(call.caller);
        let title = format!("`{name}` has no way out of its recursion");
        let label = "every path leads to a recursive call";
        let hint = "add a base case that returns before the call";
        self.found.push(CompileError::new(title, call.site.span, label).hint(hint));
        true
    }

    fn fate(&self, block: &Block, calls: &FxHashSet<ExprId>) -> Fate {
        let tree = self.graph.tree;
        let fate_of = |kind: &StmtKind| {
            let mut recurses = false;
            match kind {
                StmtKind::If { arms, .. } => recurses = self.must_call(arms[0].condition, calls),
                StmtKind::Repeat { .. } => {}
                _ => kind.for_each_expr(|expr| recurses |= self.must_call(expr, calls)),
            }
            let mut fate = match kind {
                _ if recurses => return Fate::Recurses,
                StmtKind::If { otherwise: Some(_), .. } => Fate::Recurses,
                StmtKind::Return { .. } | StmtKind::Try { .. } => Fate::MayLeave,
                StmtKind::Break | StmtKind::Continue => Fate::MayLeave,
                _ => Fate::GoesOn,
            };
            kind.for_each_block(|body| fate = fate.max(self.fate(body, calls)));
            fate
        };
        let mut fates = block.statements.iter().map(|&stmt| fate_of(&tree[stmt].kind));
        fates.find(|&fate| fate != Fate::GoesOn).unwrap_or(Fate::GoesOn)
    }

    /// Whether evaluating `root` makes one of `calls`, whichever way its conditions go.
    fn must_call(&self, root: ExprId, calls: &FxHashSet<ExprId>) -> bool {
        let tree = self.graph.tree;
        let (mut exprs, mut certain) = (Vec::new(), FxHashSet::default());
        tree.walk(root, |expr| exprs.push(expr));
        for &expr in exprs.iter().rev() {
            let must = |part: ExprId| certain.contains(&part);
            let mut is_certain = calls.contains(&expr);
            match tree[expr].kind {
                ExprKind::Logic { left, .. } => is_certain = must(left),
                ExprKind::Compare { first, ref links } => {
                    is_certain = must(first) || must(links[0].right);
                }
                ExprKind::Conditional { condition, yes, no } => {
                    is_certain = must(condition) || (must(yes) && must(no));
                }
                ref kind => kind.for_each_part(|part| is_certain |= must(part)),
            }
            certain.extend(is_certain.then_some(expr));
        }
        certain.contains(&root)
    }

    /// Each parameter of the caller with its argument, if `call` is a call of the caller itself.
    fn own_arguments(&self, call: &Call) -> impl Iterator<Item = (VarId, ExprId)> {
        let CallGraph { tree, names, .. } = *self.graph;
        let args = match &tree[node(call)].kind {
            ExprKind::Call { args, .. } if call.callee == Some(call.caller) => &args[..],
            _ => &[],
        };
        let params = tree[call.caller].params.iter().filter(|param| !param.rest).zip(args);
        params.filter_map(|(param, &arg)| Some((names.variable(param.name)?, tree.unwrapped(arg))))
    }

    /// `f(n)` in `f(n)`, where nothing else changes either.
    fn no_progress(&mut self, calls: &[&Call]) {
        let (CallGraph { tree, names, .. }, def) = (self.graph, calls[0].caller);
        let is_same = |&(param, arg): &(VarId, ExprId)| {
            names.variable(arg) == Some(param) && names.variables[param].assignments.is_empty()
        };
        let repeats = |call: &&&Call| {
            call.callee == Some(def)
                && self.own_arguments(call).filter(is_same).count() == tree[def].params.len()
        };
        let is_pure = self.graph.effects(def) == Effects::NONE;
        let Some(call) = calls.iter().find(repeats).filter(|_| is_pure) else { return };
        let title = format!("`{}` has no way out once it makes this call", self.name(def));
        let warning = CompileError::new(title, call.site.span, "the arguments are unchanged");
        self.found.push(warning.hint("pass arguments that are a step nearer to the base case"));
    }

    /// `digits(n / 10)` in a function that stops at `n = 0`.
    fn float_division(&mut self, calls: &[&Call]) {
        let CallGraph { tree, names, .. } = *self.graph;
        let mut arguments = calls.iter().flat_map(|call| self.own_arguments(call));
        let division = arguments.find_map(|(param, arg)| match tree[arg].kind {
            ExprKind::Arith { op: Arith::Divide, left, right, .. } => {
                let is_whole = !matches!(tree[right].kind, ExprKind::Literal(Literal::Float(_)));
                (is_whole && names.variable(left) == Some(param)).then_some((param, arg, right))
            }
            _ => None,
        });
        drop(arguments);
        let Some((param, division, divisor)) = division else { return };
        let Some(stop) = self.exact_stop(calls[0].caller, param) else { return };
        let (name, divisor) = (excerpt(&tree[names.variables[param].name]), tree[divisor].span);
        let title = format!("`/` keeps the fraction, so `{name}` can miss its base case");
        let warning = CompileError::new(title, tree[division].span, "this gives a float")
            .label(stop, "this expects whole numbers");
        let hint = format!("to divide and round down, write `{name} div {}`", self.quote(divisor));
        self.found.push(warning.hint(hint));
    }

    /// The test of `param` that a shrinking fraction slips past, if `def` has no better one.
    fn exact_stop(&self, def: DefId, param: VarId) -> Option<Span> {
        use Comparison::{Equal, Greater, LessEqual, NotEqual};
        let CallGraph { tree, names, .. } = *self.graph;
        let (mut stop, mut in_tests, mut has_other_test) = (None, FxHashSet::default(), false);
        let is_param = |expr: ExprId| names.variable(tree.unwrapped(expr)) == Some(param);
        tree.walk_definition(def, |expr| {
            if let ExprKind::Compare { first, ref links } = tree[expr].kind
                && let ExprKind::Literal(Literal::Int(bound)) = tree[links[0].right].kind
                && matches!((links[0].op, bound), (Equal | NotEqual, _) | (Greater | LessEqual, 0))
                && is_param(first)
            {
                stop = stop.or(Some(tree[expr].span));
            } else if let ExprKind::Compare { .. } = tree[expr].kind {
                // `n < 1` ends the recursion, and after `n mod 2 = 0` the division is exact.
                in_tests.insert(expr);
            } else if matches!(names.parents[expr], Parent::Expr(it) if in_tests.contains(&it)) {
                in_tests.insert(expr);
                has_other_test |= is_param(expr);
            }
        });
        stop.filter(|_| !has_other_test)
    }
}
