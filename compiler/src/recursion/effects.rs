//! What code may do besides giving a value. The answer errs towards "it may".

use super::CallGraph;
use crate::resolve::Parent;
use crate::syntax::{DefId, ExprId, ExprKind, StmtKind};
use std::ops::{BitOr, BitOrAssign};
use toyc_bytecode::Builtin;

/// A set of effects. Run-time errors, which nearly any operation can meet, are not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    /// It prints, reads input or draws a random number.
    pub const INTERACTS: Effects = Effects(1);
    /// It changes a container, or a variable of another scope.
    pub const CHANGES: Effects = Effects(2);
    /// It has a `raise` or an `assert`.
    pub const RAISES: Effects = Effects(4);
    /// It asks about the stack itself.
    pub const SEES_FRAMES: Effects = Effects(8);
    /// What a call of an unknown function may do.
    const UNKNOWN: Effects = Effects(Self::INTERACTS.0 | Self::CHANGES.0 | Self::RAISES.0);

    pub fn has_any(self, of: Effects) -> bool {
        self.0 & of.0 != 0
    }

    /// The effects of evaluating all of `root`, which stands in `def`.
    pub fn of(graph: &CallGraph, def: DefId, root: ExprId) -> Effects {
        let mut effects = Effects::NONE;
        graph.tree.walk(root, |expr| {
            effects |= Effects::of_node(graph, def, expr);
            effects |= graph.callee(expr).map_or(Effects::NONE, |callee| graph.effects(callee));
        });
        effects
    }

    /// The effects of `expr` and of the statement that it belongs to, without those of its
    /// parts or of a known function that it calls.
    pub(super) fn of_node(graph: &CallGraph, def: DefId, expr: ExprId) -> Effects {
        let CallGraph { tree, names, .. } = *graph;
        let own = match tree[expr].kind {
            ExprKind::Call { callee, .. } if graph.function(callee).is_none() => {
                names.builtin_called(tree, expr).map_or(Effects::UNKNOWN, Effects::of_builtin)
            }
            _ => Effects::NONE,
        };
        let Parent::Stmt(stmt) = names.parents[expr] else { return own };
        let is_target = tree[stmt].kind.targets().binary_search(&expr).is_ok();
        let is_local = names.variable(expr).is_some_and(|id| names.variables[id].owner == def);
        match tree[stmt].kind {
            StmtKind::Raise(_) => own | Effects::RAISES,
            _ if is_target && !is_local => own | Effects::CHANGES,
            _ => own,
        }
    }

    fn of_builtin(builtin: Builtin) -> Effects {
        match builtin {
            Builtin::Assert => Effects::RAISES,
            _ if builtin.mutates() => Effects::CHANGES,
            _ if builtin.sees_frames() => Effects::SEES_FRAMES,
            _ if builtin.does_io() || builtin == Builtin::Random => Effects::INTERACTS,
            _ => Effects::NONE,
        }
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        *self = *self | other;
    }
}
