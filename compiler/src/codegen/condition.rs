//! Conditions, which become jumps and never a boolean in a register.

use super::Generator;
use crate::syntax::{ExprId, ExprKind, Link, Logic};
use toyc_bytecode::{Constant, Instr, Label, Reg};

impl Generator<'_> {
    /// Goes to `target` if `expr` is `is`, and otherwise on to the next instruction.
    pub(super) fn jump_if(&mut self, expr: ExprId, is: bool, target: Label) {
        let (tree, next_free) = (self.tree, self.next_free);
        let expr = tree.unwrapped(expr);
        let span = tree[expr].span;
        match (&tree[expr].kind, tree.boolean(expr)) {
            (_, Some(value)) if value == is => self.asm.jump(target, span),
            (_, Some(_)) => {}
            (ExprKind::Not(operand), _) => self.jump_if(*operand, !is, target),
            (ExprKind::Logic { op, .. }, _) => self.jump_on_logic(expr, *op, is, target),
            (ExprKind::Compare { first, links }, _) => {
                self.jump_on_chain(*first, links, is, target)
            }
            _ => {
                let condition = self.register(expr);
                self.asm.emit_checked(Instr::JumpIf { condition, is, target }, span, [span]);
            }
        }
        self.next_free = next_free;
    }

    fn jump_on_logic(&mut self, mut expr: ExprId, op: Logic, is: bool, target: Label) {
        let mut later = Vec::new();
        while let ExprKind::Logic { op: inner, left, right } = self.tree[expr].kind
            && inner == op
        {
            later.push(right);
            expr = left;
        }
        // An operand with the deciding value settles the whole.
        let (deciding, past) = (op == Logic::Or, self.asm.label());
        for next in later.into_iter().rev() {
            self.jump_if(expr, deciding, if deciding == is { target } else { past });
            expr = next;
        }
        self.jump_if(expr, is, target);
        self.asm.bind(past);
    }

    fn jump_on_chain(&mut self, first: ExprId, links: &[Link], is: bool, target: Label) {
        let past = self.asm.label();
        let (mut left, mut left_span) = (self.operand(first), self.tree[first].span);
        for (index, link) in links.iter().enumerate() {
            let (right, right_span) = (self.operand(link.right), self.tree[link.right].span);
            let (is, target) = if index + 1 == links.len() {
                (is, target)
            } else {
                (false, if is { past } else { target })
            };
            let instr = Instr::JumpCompare { op: link.op, left, right, is, target };
            self.asm.emit_checked(instr, left_span.to(right_span), [left_span, right_span]);
            (left, left_span) = (right, right_span);
        }
        self.asm.bind(past);
    }

    /// A comparison whose result is wanted as a value.
    pub(super) fn comparison(&mut self, expr: ExprId, dst: Reg) {
        let (tree, span) = (self.tree, self.tree[expr].span);
        if let ExprKind::Compare { first, ref links } = tree[expr].kind
            && let [link] = links[..]
        {
            let (left, right) = (self.operand(first), self.operand(link.right));
            let instr = Instr::Compare { op: link.op, dst, left, right };
            return self.asm.emit_checked(instr, span, [tree[first].span, tree[link.right].span]);
        }
        let (fails, done) = (self.asm.label(), self.asm.label());
        let [yes, no] = [true, false].map(|value| self.constant(Constant::Bool(value)));
        self.jump_if(expr, false, fails);
        self.copy(dst, yes, span);
        self.asm.jump(done, span);
        self.asm.bind(fails);
        self.copy(dst, no, span);
        self.asm.bind(done);
    }
}
