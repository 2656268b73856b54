//! The instruction set.

use crate::{Builtin, ConstId, FieldId, FuncId, GlobalId, ShapeId};
use cranelift_entity::entity_impl;

/// One step of a function. An instruction reads all of its operands before it writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Instr {
    /// `dst ← src`
    Move { dst: Reg, src: Operand },
    /// `dst ← left op right`
    Arith { op: Arith, dst: Reg, left: Operand, right: Operand },
    /// `dst ← -src`
    Negate { dst: Reg, src: Reg },
    /// `dst ← left op right`, a boolean
    Compare { op: Comparison, dst: Reg, left: Operand, right: Operand },
    /// `dst ← not src`
    Not { dst: Reg, src: Reg },

    /// `goto target`
    Jump { target: Label },
    /// `if condition = is goto target`; fails unless `condition` is a boolean
    JumpIf { condition: Reg, is: bool, target: Label },
    /// `if (left op right) = is goto target`
    JumpCompare { op: Comparison, left: Operand, right: Operand, is: bool, target: Label },
    /// `if the caller supplied param goto target`, over the code of its default
    JumpIfGiven { param: Reg, target: Label },
    /// `if first is past limit goto exit`; fails unless all are integers and `step` is positive
    ForStart { first: Operand, limit: Operand, step: Operand, direction: Direction, exit: Label },
    /// `if counter ± step is not past limit { counter ← counter ± step; goto body }`
    ForNext { counter: Reg, limit: Operand, step: Operand, direction: Direction, body: Label },
    /// `dst ←` what `for … in src` walks: the list or string itself, or a list of a map's keys
    EachStart { dst: Reg, src: Reg },
    /// `if index < len(items) { dst ← items[index]; index ← index + 1 } else goto exit`.
    /// In a string, `index` counts bytes.
    EachNext { dst: Reg, items: Reg, index: Reg, exit: Label },

    /// `dst ← global`; fails if it is unset
    GetGlobal { dst: Reg, global: GlobalId },
    /// `global ← src`
    SetGlobal { global: GlobalId, src: Operand },
    /// Fails if `src` is unset, calling it by the string constant `name`.
    CheckSet { src: Reg, name: ConstId },
    /// `dst ← cell(src)`: the home of a captured variable that can change
    NewCell { dst: Reg, src: Operand },
    /// `dst ← *cell`
    GetCell { dst: Reg, cell: Reg },
    /// `*cell ← src`
    SetCell { cell: Reg, src: Operand },
    /// `dst ← function, holding a copy of each of captures`
    NewClosure { dst: Reg, function: FuncId, captures: Box<[Operand]> },
    /// `dst ← closure.captures[index]`, where `closure` is [`crate::Function::closure`]
    GetCapture { dst: Reg, closure: Reg, index: u16 },

    /// `dst ← [items…]`
    NewList { dst: Reg, items: Box<[Operand]> },
    /// `list ← list + src`, in place; fails unless `src` is a list
    Extend { list: Reg, src: Reg },
    /// `dst ← {}`
    NewMap { dst: Reg },
    /// `dst ← {shape[0]: values[0], …}`
    NewRecord { dst: Reg, shape: ShapeId, values: Box<[Operand]> },
    /// `dst ← container[index]`
    GetIndex { dst: Reg, container: Reg, index: Operand },
    /// `container[index] ← src`
    SetIndex { container: Reg, index: Operand, src: Operand },
    /// `dst ← container[from:to]`; an omitted bound is the constant `Unset`
    Slice { dst: Reg, container: Reg, from: Operand, to: Operand },
    /// `dst ← record.field`; `length` also gives the length of a list, string or map
    GetField { dst: Reg, record: Reg, field: FieldId },
    /// `record.field ← src`
    SetField { record: Reg, field: FieldId, src: Operand },

    /// `dst ← builtin(args…)`, with no frame. With `spread`, the one operand lists the arguments.
    Builtin { dst: Reg, builtin: Builtin, args: Box<[Operand]>, spread: bool },
    /// `dst ← callee(args…)` in a new frame. A call statement has no `dst`.
    Call { dst: Option<Reg>, callee: Callee, args: Args },
    /// `return callee(args…)` in this frame. With `discard` the frame's result is `nil`,
    /// whatever the rest of the chain returns.
    TailCall { callee: Callee, args: Args, discard: bool },
    /// `return value`
    Return { value: Operand },
    /// A bare `return`, or the end of the function: gives `nil`.
    ReturnNothing,
    /// `raise value`
    Raise { value: Operand },
    /// Stops a debugger, and otherwise does nothing.
    Debugger,
}

/// A slot of the current frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u16);

impl Reg {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// The number of an instruction in its function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "L");

impl Label {
    pub fn at(pc: usize) -> Label {
        cranelift_entity::EntityRef::new(pc)
    }

    pub fn pc(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Const(ConstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A top-level function. The argument count is still checked when the call runs.
    Direct(FuncId),
    /// Whatever the register holds, a built-in included.
    Value(Reg),
}

/// The registers that a call hands over. The callee's frame begins at `link`, so a call
/// destroys every register from there up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Args {
    /// Left free for the return address. The arguments follow it.
    pub link: Reg,
    pub count: u16,
    /// The one argument is a list of the real arguments.
    pub spread: bool,
}

impl Args {
    pub fn regs(self) -> impl Iterator<Item = Reg> {
        (1..=self.count).map(move |offset| Reg(self.link.0.saturating_add(offset)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arith {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Power,
}

impl Arith {
    pub fn symbol(self) -> &'static str {
        match self {
            Arith::Add => "+",
            Arith::Subtract => "-",
            Arith::Multiply => "*",
            Arith::Divide => "/",
            Arith::Div => "div",
            Arith::Mod => "mod",
            Arith::Power => "^",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::LessEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterEqual => ">=",
            Comparison::In => "in",
        }
    }
}

/// Whether a `for` counts with `to` or `downto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Direction {
    Up,
    Down,
}

/// The label of an instruction that jumps, borrowed in the same way as the instruction.
macro_rules! jump_target {
    ($instr:expr) => {
        match $instr {
            Instr::Jump { target }
            | Instr::JumpIf { target, .. }
            | Instr::JumpCompare { target, .. }
            | Instr::JumpIfGiven { target, .. }
            | Instr::ForStart { exit: target, .. }
            | Instr::ForNext { body: target, .. }
            | Instr::EachNext { exit: target, .. } => Some(target),
            _ => None,
        }
    };
}

impl Instr {
    /// Visits what the instruction reads, in the order of its fields. [`crate::Origin::operands`]
    /// and run-time errors number operands in this order; a direct callee is not one.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        use Operand::Reg as R;
        let mut all = |operands: &[Operand]| operands.iter().copied().for_each(&mut visit);
        match *self {
            Instr::Jump { .. }
            | Instr::GetGlobal { .. }
            | Instr::NewMap { .. }
            | Instr::ReturnNothing
            | Instr::Debugger => {}
            Instr::Move { src, .. }
            | Instr::SetGlobal { src, .. }
            | Instr::NewCell { src, .. }
            | Instr::Return { value: src }
            | Instr::Raise { value: src } => all(&[src]),
            Instr::Negate { src, .. }
            | Instr::Not { src, .. }
            | Instr::JumpIf { condition: src, .. }
            | Instr::JumpIfGiven { param: src, .. }
            | Instr::EachStart { src, .. }
            | Instr::CheckSet { src, .. }
            | Instr::GetCell { cell: src, .. }
            | Instr::GetCapture { closure: src, .. }
            | Instr::GetField { record: src, .. } => all(&[R(src)]),
            Instr::Arith { left, right, .. }
            | Instr::Compare { left, right, .. }
            | Instr::JumpCompare { left, right, .. } => all(&[left, right]),
            Instr::ForStart { first, limit, step, .. } => all(&[first, limit, step]),
            Instr::ForNext { counter, limit, step, .. } => all(&[R(counter), limit, step]),
            Instr::EachNext { items, index, .. } => all(&[R(items), R(index)]),
            Instr::SetCell { cell: place, src } | Instr::SetField { record: place, src, .. } => {
                all(&[R(place), src]);
            }
            Instr::Extend { list, src } => all(&[R(list), R(src)]),
            Instr::GetIndex { container, index, .. } => all(&[R(container), index]),
            Instr::SetIndex { container, index, src } => all(&[R(container), index, src]),
            Instr::Slice { container, from, to, .. } => all(&[R(container), from, to]),
            Instr::NewClosure { captures: ref operands, .. }
            | Instr::NewList { items: ref operands, .. }
            | Instr::NewRecord { values: ref operands, .. }
            | Instr::Builtin { args: ref operands, .. } => all(operands),
            Instr::Call { callee, args, .. } | Instr::TailCall { callee, args, .. } => {
                if let Callee::Value(callee) = callee {
                    all(&[R(callee)]);
                }
                args.regs().for_each(|arg| all(&[R(arg)]));
            }
        }
    }

    /// Visits the registers among the operands.
    pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
        self.for_each_operand(|operand| {
            if let Operand::Reg(reg) = operand {
                visit(reg);
            }
        });
    }

    /// The register that receives the result, when control goes on to the next instruction.
    pub fn dst(&self) -> Option<Reg> {
        match *self {
            Instr::Move { dst, .. }
            | Instr::Arith { dst, .. }
            | Instr::Negate { dst, .. }
            | Instr::Compare { dst, .. }
            | Instr::Not { dst, .. }
            | Instr::EachStart { dst, .. }
            | Instr::EachNext { dst, .. }
            | Instr::GetGlobal { dst, .. }
            | Instr::NewCell { dst, .. }
            | Instr::GetCell { dst, .. }
            | Instr::NewClosure { dst, .. }
            | Instr::GetCapture { dst, .. }
            | Instr::NewList { dst, .. }
            | Instr::NewMap { dst }
            | Instr::NewRecord { dst, .. }
            | Instr::GetIndex { dst, .. }
            | Instr::Slice { dst, .. }
            | Instr::GetField { dst, .. }
            | Instr::Builtin { dst, .. } => Some(dst),
            Instr::Call { dst, .. } => dst,
            _ => None,
        }
    }

    /// Every register that the instruction may change: its `dst`, and a loop's counter.
    pub fn writes(&self) -> impl Iterator<Item = Reg> {
        let counter = match *self {
            Instr::ForNext { counter, .. } | Instr::EachNext { index: counter, .. } => {
                Some(counter)
            }
            _ => None,
        };
        self.dst().into_iter().chain(counter)
    }

    /// Where the instruction may jump.
    pub fn target(&self) -> Option<Label> {
        jump_target!(self).copied()
    }

    pub fn target_mut(&mut self) -> Option<&mut Label> {
        jump_target!(self)
    }

    /// Whether control may go on to the next instruction.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Instr::Jump { .. }
                | Instr::TailCall { .. }
                | Instr::Return { .. }
                | Instr::ReturnNothing
                | Instr::Raise { .. }
        )
    }
}
