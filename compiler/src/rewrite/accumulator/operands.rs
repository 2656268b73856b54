//! What the text tells about a value: its type, and whether it matters when it is worked out.

use crate::recursion::Effects;
use crate::resolve::VarId;
use crate::rewrite::function::Function;
use crate::syntax::{ExprId, ExprKind, Literal};
use rustc_hash::FxHashSet;
use toyc_bytecode::{Arith, Builtin, Comparison};

/// The types that `+` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    String,
    List,
}

pub struct Operands<'a> {
    f: &'a Function<'a>,
    /// The parameters that the function counts with.
    numbers: FxHashSet<VarId>,
}

impl<'a> Operands<'a> {
    pub fn of(f: &'a Function<'a>) -> Operands<'a> {
        let (tree, mut numbers) = (f.tree, FxHashSet::default());
        let is_integer =
            |expr: ExprId| matches!(tree[expr].kind, ExprKind::Literal(Literal::Int(_)));
        let mut note = |expr: ExprId| numbers.extend(f.names.variable(tree.unwrapped(expr)));
        tree.walk_definition(f.def, |expr| match tree[expr].kind {
            ExprKind::Arith {
                op: Arith::Subtract | Arith::Div | Arith::Mod, left, right, ..
            } => {
                [left, right].into_iter().for_each(&mut note);
            }
            ExprKind::Arith { op: Arith::Add, left, right, .. } if is_integer(right) => note(left),
            ExprKind::Compare { first, ref links } if is_integer(links[0].right) => {
                use Comparison::{Equal, In, NotEqual};
                if !matches!(links[0].op, Equal | NotEqual | In) {
                    note(first);
                }
            }
            _ => {}
        });
        numbers.retain(|&id| f.owns(id) && f.names.variables[id].assignments.len() <= 1);
        Operands { f, numbers }
    }

    /// The type of `expr`, if it has just one. A list is then always a new one.
    pub fn type_of(&self, mut expr: ExprId) -> Option<Type> {
        let Function { tree, names, .. } = *self.f;
        // Only the left operand is followed by a loop, since only that chain has no bound.
        let mut is_product = false;
        let leftmost = loop {
            expr = tree.unwrapped(expr);
            match tree[expr].kind {
                ExprKind::Arith {
                    op: op @ (Arith::Add | Arith::Multiply), left, right, ..
                } => {
                    match (op, self.type_of(right)) {
                        (Arith::Add, None) => {}
                        (Arith::Multiply, Some(Type::Number)) => {}
                        (Arith::Multiply, None) => is_product = true,
                        (_, known) => break known,
                    }
                    expr = left;
                }
                ExprKind::Arith { .. } | ExprKind::Negate(_) => break Some(Type::Number),
                ExprKind::Literal(Literal::Str(_)) => break Some(Type::String),
                ExprKind::Literal(Literal::Nil | Literal::Bool(_)) => break None,
                ExprKind::Literal(_) => break Some(Type::Number),
                ExprKind::List(_) => break Some(Type::List),
                ExprKind::Name(_) => {
                    break self.numbers.contains(&names.variable(expr)?).then_some(Type::Number);
                }
                _ => {
                    use Builtin::{Abs, Ceil, Floor, Int, Join, Len, Random, Str};
                    break match names.builtin_called(tree, expr)? {
                        Len | Int | Abs | Floor | Ceil | Random => Some(Type::Number),
                        Str | Join => Some(Type::String),
                        _ => None,
                    };
                }
            }
        };
        // A number times something unknown may be a repeated string.
        leftmost.filter(|&it| !is_product || it != Type::Number)
    }

    pub fn effects(&self, expr: ExprId) -> Effects {
        Effects::of(self.f.graph, self.f.def, expr)
    }

    /// Whether `expr` may be worked out before a recursive call that it used to come after.
    pub fn may_move_earlier(&self, expr: ExprId) -> bool {
        let (f, tree) = (self.f, self.f.tree);
        let effects = f.graph.effects(f.def);
        if self.effects(expr) != Effects::NONE {
            return false;
        }
        if !effects.has_any(Effects::INTERACTS | Effects::CHANGES) {
            return true;
        }
        // It must read nothing that the call may change, and must not fail before it has printed.
        let mut is_steady = true;
        tree.walk(expr, |part| {
            is_steady &= match tree[part].kind {
                ExprKind::Literal(_) | ExprKind::Paren(_) | ExprKind::Negate(_) => true,
                ExprKind::List(_) => true,
                ExprKind::Name(_) => f.is_private(part),
                ExprKind::Arith { op: Arith::Div | Arith::Mod, right, .. } => {
                    matches!(tree[right].kind, ExprKind::Literal(Literal::Int(1..)))
                }
                ExprKind::Arith { .. } => {
                    !effects.has_any(Effects::CHANGES) || part == expr && self.is_immutable(part)
                }
                ExprKind::Call { ref args, .. } => {
                    f.names.builtin_called(tree, part) == Some(Builtin::Str)
                        && (!effects.has_any(Effects::CHANGES) || self.is_immutable(args[0]))
                }
                _ => false,
            };
        });
        is_steady
    }

    fn is_immutable(&self, expr: ExprId) -> bool {
        matches!(self.type_of(expr), Some(Type::Number | Type::String))
    }
}
