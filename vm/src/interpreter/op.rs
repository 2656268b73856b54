//! Instructions in the form in which the interpreter runs them.

use super::calls::Destination;
use super::cpu::Handler;
use super::forms::Form;
use super::stack::Link;
use crate::machine::Site;
use crate::value::Value;
use cranelift_entity::{PrimaryMap, packed_option::PackedOption};
use std::cell::OnceCell;
use toyc_bytecode::{Callee, ConstId, Flow, FuncId, Function, Instr, Label, Operand};

/// One instruction, decoded, in one cache line.
#[repr(C, align(64))]
pub struct Op {
    pub handler: Handler,
    /// What `handler` starts with: `own_form`, unless the op is marked.
    pub form: Form,
    pub own_form: Form,
    /// How often the op has changed form. One that cannot settle gets a general form.
    pub changes: u8,
    /// An operator or a built-in, for a form that serves several.
    pub selector: u8,
    pub dst: u16,
    /// The first three operands: a register, or [`CONSTANT`] and the value in `constants`.
    /// A call has its callee, the distance to the callee's frame, and its argument count.
    pub regs: [u16; 3],
    /// What the form expects or needs: an object's class, a callee's frame size, a count.
    pub cache: u32,
    pub constants: [Value; 3],
    /// Where a jump or a direct call goes. Other forms keep another address here.
    pub target: *mut Op,
    pub function: PackedOption<FuncId>,
    pub pc_and_flags: u32,
}

const _: () = assert!(size_of::<Op>() == 64);

/// In place of a register. No frame is large enough to have this one.
pub const CONSTANT: u16 = u16::MAX;

const STARTS_STATEMENT: u32 = 1 << 31;
const IS_DEBUGGER: u32 = 1 << 30;
const SKIPS_ONE: u32 = 1 << 29;

impl Op {
    fn blank(form: Form) -> Op {
        Op {
            handler: form.handler(),
            form,
            own_form: form,
            changes: 0,
            selector: 0,
            dst: 0,
            regs: [CONSTANT; 3],
            cache: 0,
            constants: [Value::NIL; 3],
            target: std::ptr::null_mut(),
            function: None.into(),
            pc_and_flags: 0,
        }
    }

    pub fn boot() -> Vec<Op> {
        vec![Op { regs: [CONSTANT, 1, 0], ..Op::blank(Form::Slow) }, Op::blank(Form::Finish)]
    }

    #[inline(always)]
    pub fn site(&self) -> Option<Site> {
        let pc = (self.pc_and_flags & (SKIPS_ONE - 1)) as usize;
        self.function.expand().map(|function| Site { function, pc })
    }

    pub fn starts_statement(&self) -> bool {
        self.pc_and_flags & STARTS_STATEMENT != 0
    }

    pub fn is_debugger(&self) -> bool {
        self.pc_and_flags & IS_DEBUGGER != 0
    }

    /// Whether the op's target is the one after the next, as it is for most base cases.
    #[inline(always)]
    pub fn skips_one(&self) -> bool {
        self.pc_and_flags & SKIPS_ONE != 0
    }

    /// For a call: how many words above its own frame the callee's begins.
    #[inline(always)]
    pub fn frame_offset(&self) -> usize {
        self.regs[1].into()
    }

    pub fn set_form(&mut self, form: Form) {
        self.own_form = form;
        self.mark(self.form == Form::Mark);
    }

    pub fn mark(&mut self, is_marked: bool) {
        self.form = if is_marked { Form::Mark } else { self.own_form };
        self.handler = self.form.handler();
    }
}

/// A function's ops, and what a call needs to know about it.
#[repr(align(64))]
pub struct Routine {
    pub entry: *mut Op,
    /// The argument count that needs no default and no rest list, if there is one.
    pub exact_args: u32,
    /// The registers, and one more: a call through a value stores its callee after the
    /// arguments without asking whether the callee wants it.
    pub frame_words: u32,
    /// Whether an op has changed form since neighbours were last fused.
    pub changed: bool,
    flow: OnceCell<Box<Flow>>,
    ops: Vec<Op>,
}

impl Routine {
    pub fn lower(
        id: FuncId,
        function: &Function,
        constants: &PrimaryMap<ConstId, Value>,
    ) -> Routine {
        let mut ops = Vec::<Op>::with_capacity(function.code.len());
        let entry = ops.as_mut_ptr();
        for (pc, (instr, origin)) in function.code.iter().zip(&function.origins).enumerate() {
            let mut op = Op::blank(Form::Slow);
            op.function = id.into();
            op.pc_and_flags = pc as u32
                | if origin.starts_statement { STARTS_STATEMENT } else { 0 }
                | if matches!(instr, Instr::Debugger) { IS_DEBUGGER } else { 0 }
                | if instr.target() == Some(Label::at(pc + 2)) { SKIPS_ONE } else { 0 };
            op.dst = instr.dst().map_or(0, |dst| dst.0);
            op.target = entry.wrapping_add(instr.target().map_or(0, |label| label.pc()));
            if let Instr::Call { callee, args, .. } | Instr::TailCall { callee, args, .. } = *instr
            {
                let callee = if let Callee::Value(reg) = callee { reg.0 } else { CONSTANT };
                op.regs = [callee, args.link.0 + 1, args.count];
                op.selector = Link::short_offset_bits(op.regs[1]);
                op.dst = instr.dst().unwrap_or(args.link).0;
            } else {
                let mut places = op.regs.iter_mut().zip(&mut op.constants);
                instr.for_each_operand(|operand| match (places.next(), operand) {
                    (Some((place, _)), Operand::Reg(reg)) => *place = reg.0,
                    (Some((_, place)), Operand::Const(constant)) => *place = constants[constant],
                    (None, _) => {}
                });
            }
            ops.push(op);
        }
        Routine {
            entry,
            exact_args: if function.rest { u32::MAX } else { function.params.into() },
            frame_words: u32::from(function.registers) + 1,
            changed: false,
            flow: OnceCell::new(),
            ops,
        }
    }

    #[inline(always)]
    pub fn destination(&self) -> Destination {
        Destination { entry: self.entry, frame_words: self.frame_words as usize }
    }

    /// `function` is the one that was lowered.
    pub fn flow(&self, function: &Function) -> &Flow {
        self.flow.get_or_init(|| Box::new(Flow::of(function)))
    }

    /// The address of each op. They are reached only through `entry`, as running code does.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = *mut Op> + use<> {
        let entry = self.entry;
        (0..self.ops.len()).map(move |pc| entry.wrapping_add(pc))
    }

    pub fn reset(&mut self) {
        for op in self.ops() {
            // SAFETY: no op is running.
            let op = unsafe { &mut *op };
            (op.own_form, op.changes) = (Form::Slow, 0);
            op.mark(false);
        }
    }
}
