//! Assignments: the right side is evaluated whole, and then each target in turn.

use super::Generator;
use crate::syntax::{ExprId, ExprKind};
use toyc_bytecode::{Arith, FieldId, Instr, Operand, Reg, Span};

/// The most targets for which it is worth searching for the fewest moves.
const MAX_SHUFFLE: usize = 16;

/// An element or a field whose parts have been evaluated.
#[derive(Clone, Copy)]
enum Part {
    Element { container: Reg, index: Operand, spans: [Span; 2] },
    Field { record: Reg, field: FieldId, span: Span },
}

impl Generator<'_> {
    pub(super) fn assign(&mut self, targets: &[ExprId], values: &[ExprId]) {
        if let Some(registers) = self.distinct_registers(targets) {
            return self.assign_registers(&registers, values);
        }
        let mut overwritten = rustc_hash::FxHashSet::default();
        let mut operands = Vec::with_capacity(values.len());
        for (&target, &value) in targets.iter().zip(values) {
            operands.push(match self.operand(value) {
                Operand::Reg(reg) if overwritten.contains(&reg) => {
                    Operand::Reg(self.copied(Operand::Reg(reg), self.tree[value].span))
                }
                operand => operand,
            });
            overwritten.extend(self.register_of(target));
        }
        for ((&target, &value), src) in targets.iter().zip(values).zip(operands) {
            self.scoped(|this| match this.part(target) {
                Some(part) => this.set_part(part, src, target, this.tree[value].span),
                None => this.store(target, src),
            });
        }
    }

    /// The registers of `targets`, if they are a few different variables that live in registers.
    fn distinct_registers(&self, targets: &[ExprId]) -> Option<Vec<Reg>> {
        let mut registers = Vec::new();
        for &target in targets {
            let reg = self.register_of(target).filter(|reg| !registers.contains(reg))?;
            registers.push(reg);
            if registers.len() > MAX_SHUFFLE {
                return None;
            }
        }
        Some(registers)
    }

    /// Computes each value straight into its variable where nothing could see it there early.
    fn assign_registers(&mut self, registers: &[Reg], values: &[ExprId]) {
        let mut moves: Vec<(Reg, Operand, Span)> = Vec::new();
        for (index, (&dst, &value)) in registers.iter().zip(values).enumerate() {
            let later = &values[index + 1..];
            let is_free = (later.is_empty() || self.open_tries == 0)
                && moves.iter().all(|&(_, src, _)| src != Operand::Reg(dst))
                && !later.iter().any(|&value| self.may_read(value, dst));
            if is_free {
                self.compute(value, dst);
                self.keep(value, dst);
            } else {
                moves.push((dst, self.operand(value), self.tree[value].span));
            }
        }
        while !moves.is_empty() {
            let is_read = |reg: Reg| {
                moves.iter().any(|&(dst, src, _)| dst != reg && src == Operand::Reg(reg))
            };
            match moves.iter().position(|&(dst, ..)| !is_read(dst)) {
                Some(ready) => {
                    let (dst, src, span) = moves.remove(ready);
                    self.copy(dst, src, span);
                }
                // What is left are cycles, and saving one value breaks one.
                None => moves[0].1 = Operand::Reg(self.copied(moves[0].1, moves[0].2)),
            }
        }
    }

    fn may_read(&self, value: ExprId, reg: Reg) -> bool {
        let mut reads = false;
        self.tree.walk(value, |expr| {
            reads |= matches!(self.tree[expr].kind, ExprKind::Lambda(_))
                || self.register_of(expr) == Some(reg);
        });
        reads
    }

    /// `target += value`, with the parts of the target evaluated once.
    pub(super) fn update(&mut self, target: ExprId, op: Arith, value: ExprId, span: Span) {
        let operands = [self.tree[target].span, self.tree[value].span];
        let part = self.part(target);
        let left = match part {
            Some(part) => Operand::Reg(self.get_part(part, operands[0])),
            None => self.operand(target),
        };
        // The old value is in the variable's own register, or in a temporary that is now free.
        let Operand::Reg(dst) = left else { unreachable!("a target is never a constant") };
        let right = self.operand(value);
        self.asm.emit_checked(Instr::Arith { op, dst, left, right }, span, operands);
        match part {
            Some(part) => self.set_part(part, left, target, span),
            None => self.store(target, left),
        }
    }

    fn part(&mut self, target: ExprId) -> Option<Part> {
        let tree = self.tree;
        match tree[target].kind {
            ExprKind::Index { container, index } => Some(Part::Element {
                container: self.register(container),
                index: self.operand(index),
                spans: [tree[container].span, tree[index].span],
            }),
            ExprKind::Field { record, field } => Some(Part::Field {
                record: self.register(record),
                field: self.tables.field(field, tree, self.program),
                span: tree[record].span,
            }),
            _ => None,
        }
    }

    fn get_part(&mut self, part: Part, whole: Span) -> Reg {
        let dst = self.temporary();
        match part {
            Part::Element { container, index, spans } => {
                self.asm.emit_checked(Instr::GetIndex { dst, container, index }, whole, spans);
            }
            Part::Field { record, field, span } => {
                self.asm.emit_checked(Instr::GetField { dst, record, field }, whole, [span]);
            }
        }
        dst
    }

    fn set_part(&mut self, part: Part, src: Operand, target: ExprId, value: Span) {
        let whole = self.tree[target].span;
        match part {
            Part::Element { container, index, spans: [list, at] } => {
                let instr = Instr::SetIndex { container, index, src };
                self.asm.emit_checked(instr, whole, [list, at, value]);
            }
            Part::Field { record, field, span } => {
                self.asm.emit_checked(Instr::SetField { record, field, src }, whole, [span, value]);
            }
        }
    }
}
