//! Choosing a form for an op from the values that it has just been given.

use super::Interpreter;
use super::forms::Form;
use super::op::{CONSTANT, Op};
use super::steps::exact_float;
use crate::heap::{Header, Kind};
use crate::value::Value;
use toyc_bytecode::{Args, Arith, Builtin, Callee, Comparison, Direction, FuncId, Instr, Operand};

/// After this many changes of form, an op takes the most general one.
const MAX_CHANGES: u8 = 8;

/// Which of the first two operands are registers.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    RR,
    RK,
    KR,
    KK,
}

impl Interpreter {
    pub(super) fn quicken(&mut self, function: FuncId, instr: &Instr, operands: &[Value]) {
        // SAFETY: `ip` is an op, and no step is running.
        let op = unsafe { &mut *self.ip };
        let form = self.choose(op, instr, operands);
        if form != op.own_form {
            op.changes = op.changes.saturating_add(1);
            op.set_form(form);
            self.routines[function].changed = true;
        }
    }

    /// Fuses the running function. By the time that it is hot, its ops have found their forms.
    pub(super) fn fuse_if_hot(&mut self, fuel_burnt: usize) {
        let Some(site) = self.site() else { return };
        let routine = &self.routines[site.function];
        // Waiting in proportion to the function's size keeps this linear, however short the slices.
        self.burnt += fuel_burnt;
        if self.burnt >= routine.ops().len() && routine.changed {
            self.burnt = 0;
            self.fuse(site.function);
        }
    }

    /// Gives each op one handler with the op that usually follows it.
    pub(super) fn fuse(&mut self, function: FuncId) {
        let routine = &mut self.routines[function];
        routine.changed = false;
        for (address, instr) in routine.ops().zip(&self.runtime.program.functions[function].code) {
            // SAFETY: these are ops, and no step is running. One that falls through has a next.
            unsafe {
                let follower = match (instr, (*address).form) {
                    (_, Form::Slow | Form::Mark) => continue,
                    (
                        Instr::Call { .. }
                        | Instr::TailCall { .. }
                        | Instr::Jump { .. }
                        | Instr::ForNext { .. },
                        _,
                    ) => (*address).target,
                    _ if instr.falls_through() => address.add(1),
                    _ => continue,
                };
                let form = (*address).form;
                (*address).handler =
                    form.fused_with((*follower).own_form).unwrap_or(form.handler());
            }
        }
    }

    fn choose(&mut self, op: &mut Op, instr: &Instr, operands: &[Value]) -> Form {
        let pick = |first_is_reg: Form, otherwise: Form| {
            if op.regs[0] == CONSTANT { otherwise } else { first_is_reg }
        };
        let settled = op.changes < MAX_CHANGES;
        let is_list = settled
            && op.regs[0] != CONSTANT
            && operands.first().is_some_and(|it| it.as_list().is_some());
        match *instr {
            Instr::Move { .. } => pick(Form::MoveR, Form::MoveK),
            Instr::Return { .. } | Instr::ReturnNothing => pick(Form::ReturnR, Form::ReturnK),
            Instr::Arith { op: operator, .. } => arith(op, operator, operands[0], operands[1]),
            Instr::Negate { .. } => Form::Negate,
            Instr::Not { .. } => Form::Not,
            Instr::Compare { op: operator, .. } => {
                op.selector = operator as u8;
                Form::AnyCompare
            }
            Instr::Jump { .. } => Form::Jump,
            Instr::JumpIf { is: true, .. } => Form::JumpIfTrue,
            Instr::JumpIf { is: false, .. } => Form::JumpIfFalse,
            Instr::JumpIfGiven { .. } => Form::JumpIfGiven,
            Instr::JumpCompare { op: operator, is, .. } => {
                jump(op, operator, is, operands[0], operands[1])
            }
            Instr::ForStart { direction: Direction::Up, .. } => Form::ForStartUp,
            Instr::ForStart { direction: Direction::Down, .. } => Form::ForStartDown,
            Instr::ForNext { direction: Direction::Down, .. } => Form::ForDown,
            Instr::ForNext { limit, step, .. } => {
                match (limit, step, operands[1].both_ints(operands[2])) {
                    (Operand::Reg(_), Operand::Const(_), true) => Form::ForUpRK,
                    (Operand::Const(_), Operand::Const(_), true) => Form::ForUpKK,
                    _ => Form::ForUp,
                }
            }
            Instr::EachStart { .. } => Form::EachStart,
            Instr::EachNext { .. } if is_list => Form::EachNext,
            Instr::EachNext { .. } => Form::AnyEachNext,
            Instr::GetGlobal { global, .. } | Instr::SetGlobal { global, .. } => {
                op.target = std::ptr::from_mut(&mut self.runtime.globals[global]).cast();
                if instr.dst().is_some() { Form::GetGlobal } else { Form::SetGlobal }
            }
            Instr::CheckSet { .. } => Form::CheckSet,
            Instr::GetCell { .. } => field(op, Form::GetField, Header::new(Kind::Cell, 0, 1), 0),
            Instr::SetCell { .. } => field(op, Form::SetField, Header::new(Kind::Cell, 0, 1), 0),
            Instr::GetCapture { index, .. } => {
                field(op, Form::GetField, operands[0].untag_object().header(), index.into())
            }
            Instr::GetField { field: id, .. } | Instr::SetField { field: id, .. } => {
                let form = if instr.dst().is_some() { Form::GetField } else { Form::SetField };
                match self.runtime.find_field(operands[0], id) {
                    Some((record, index)) if settled || form == Form::SetField => {
                        let is_new_class =
                            op.own_form == form && op.cache != record.header().class();
                        op.changes = op.changes.saturating_add(is_new_class.into());
                        op.selector = record.raw_index(index).map_or(0, |raw| (raw - index) as u8);
                        field(op, form, record.header(), index)
                    }
                    None if is_list
                        && form == Form::GetField
                        && self.runtime.program.fields[id] == "length" =>
                    {
                        Form::ListLength
                    }
                    _ if form == Form::GetField => {
                        op.cache = id.as_u32();
                        Form::AnyGetField
                    }
                    _ => Form::Slow,
                }
            }
            Instr::NewCell { ref src, .. } => {
                object(op, Header::new(Kind::Cell, 0, 1), std::slice::from_ref(src))
            }
            Instr::NewClosure { function, ref captures, .. } => {
                object(op, Header::new(Kind::Function, function.as_u32(), captures.len()), captures)
            }
            Instr::NewRecord { shape, ref values, .. } => {
                object(op, self.runtime.layout(shape, operands).header(values.len()), values)
            }
            Instr::NewList { ref items, .. } => object(op, Header::new(Kind::List, 0, 0), items),
            Instr::GetIndex { index: Operand::Reg(_), .. } if is_list => Form::GetItemR,
            Instr::GetIndex { .. } if is_list => Form::GetItemK,
            Instr::GetIndex { .. } => Form::AnyGetIndex,
            Instr::SetIndex { index, src, .. } if is_list => match (index, src) {
                (Operand::Reg(_), Operand::Reg(_)) => Form::SetItemRR,
                (Operand::Reg(_), Operand::Const(_)) => Form::SetItemRK,
                _ => Form::SetItem,
            },
            Instr::SetIndex { .. } => Form::AnySetIndex,
            Instr::Builtin { builtin, spread: false, .. } => match (builtin, operands) {
                (Builtin::Len, _) if is_list => Form::ListLength,
                (Builtin::Push, _) if is_list => Form::Push,
                (Builtin::Pop, _) if is_list => Form::Pop,
                (Builtin::Sqrt, &[x])
                    if settled && op.regs[0] != CONSTANT && exact_float(x).is_some() =>
                {
                    Form::Sqrt
                }
                (Builtin::Min, &[a, b]) if settled && a.both_ints(b) => Form::IntMin,
                (Builtin::Max, &[a, b]) if settled && a.both_ints(b) => Form::IntMax,
                _ if builtin.sees_frames() || builtin.does_io() || operands.len() > 2 => Form::Slow,
                _ => {
                    (op.selector, op.cache) = (builtin as u8, operands.len() as u32);
                    Form::AnyBuiltin
                }
            },
            Instr::Call { callee, args, .. } => {
                self.call(op, callee, args, operands, Form::CallDirect, Form::CallValue)
            }
            Instr::TailCall { callee, args, discard } => {
                let (direct, value) = match args.count {
                    _ if discard => (Form::DiscardDirect, Form::DiscardValue),
                    1 => (Form::TailDirect1, Form::TailValue1),
                    2 => (Form::TailDirect2, Form::TailValue2),
                    3 => (Form::TailDirect3, Form::TailValue3),
                    4 => (Form::TailDirect4, Form::TailValue),
                    _ => (Form::TailDirect, Form::TailValue),
                };
                self.call(op, callee, args, operands, direct, value)
            }
            Instr::Debugger => Form::Nothing,
            Instr::Builtin { .. }
            | Instr::Extend { .. }
            | Instr::NewMap { .. }
            | Instr::Slice { .. }
            | Instr::Raise { .. } => Form::Slow,
        }
    }

    fn call(
        &self,
        op: &mut Op,
        callee: Callee,
        args: Args,
        operands: &[Value],
        direct: Form,
        value: Form,
    ) -> Form {
        let (function, form) = match callee {
            Callee::Direct(function) => (Some(function), direct),
            Callee::Value(_) => (operands[0].as_function(), value),
        };
        let routine = function.map(|function| &self.routines[function]);
        let Some(routine) =
            routine.filter(|it| !args.spread && it.exact_args == u32::from(args.count))
        else {
            return Form::Slow;
        };
        (op.constants[0], op.target, op.cache) = (Value::NIL, routine.entry, routine.frame_words);
        form
    }
}

fn shape(op: &Op) -> Shape {
    match (op.regs[0] == CONSTANT, op.regs[1] == CONSTANT) {
        (false, false) => Shape::RR,
        (false, true) => Shape::RK,
        (true, false) => Shape::KR,
        (true, true) => Shape::KK,
    }
}

/// Whether the registers among the operands are floats. If so, decodes the constant among them.
fn prepare_floats(op: &mut Op, a: Value, b: Value) -> bool {
    let (variable, constant) = match shape(op) {
        Shape::RR => return a.both_floats(b),
        Shape::RK => (a, b),
        Shape::KR => (b, a),
        Shape::KK => return false,
    };
    let Some(decoded) = exact_float(constant) else { return false };
    // SAFETY: this place is no operand, and is only ever read back as bits.
    op.constants[2] = unsafe { Value::from_bits(decoded.to_bits()) };
    variable.is_float()
}

fn arith(op: &mut Op, operator: Arith, a: Value, b: Value) -> Form {
    use Form::*;
    op.selector = operator as u8;
    let (settled, shape) = (op.changes < MAX_CHANGES, shape(op));
    let (ints, floats, mixed) = match operator {
        Arith::Add => ([AddRR, AddRK, AddKR], [FloatAddRR, FloatAddRK, FloatAddKR], MixedAdd),
        Arith::Subtract => (
            [SubtractRR, SubtractRK, SubtractKR],
            [FloatSubtractRR, FloatSubtractRK, FloatSubtractKR],
            MixedSubtract,
        ),
        Arith::Multiply => (
            [MultiplyRR, MultiplyRK, MultiplyKR],
            [FloatMultiplyRR, FloatMultiplyRK, FloatMultiplyKR],
            MixedMultiply,
        ),
        Arith::Divide => {
            ([MixedDivide; 3], [FloatDivideRR, FloatDivideRK, FloatDivideKR], MixedDivide)
        }
        Arith::Div => ([DivAny; 3], [AnyArith; 3], AnyArith),
        Arith::Mod => ([ModRR, ModRK, AnyArith], [AnyArith; 3], AnyArith),
        Arith::Power => return AnyArith,
    };
    // A fast form that has just missed on operands of its own kind has met a result that is not.
    let unless_missed = |op: &Op, form: Form| if form == op.own_form { AnyArith } else { form };
    if shape == Shape::KK {
        AnyArith
    } else if settled && a.both_ints(b) {
        let by_power_of_two = shape == Shape::RK && b.doubled() > 0 && b.bits().is_power_of_two();
        op.cache = (b.bits() >> 1).trailing_zeros();
        match operator {
            Arith::Mod if by_power_of_two => LowBits,
            Arith::Div if by_power_of_two => HighBits,
            _ => unless_missed(op, ints[shape as usize]),
        }
    } else if settled && prepare_floats(op, a, b) {
        floats[shape as usize]
    } else if exact_float(a).and(exact_float(b)).is_some() {
        mixed
    } else {
        AnyArith
    }
}

fn jump(op: &mut Op, operator: Comparison, is: bool, a: Value, b: Value) -> Form {
    use Comparison::*;
    use Form::*;
    (op.selector, op.cache) = (operator as u8, is.into());
    let shape = shape(op);
    if op.changes >= MAX_CHANGES || !matches!(shape, Shape::RR | Shape::RK) {
        return AnyJump;
    }
    let forms = match (operator, is) {
        (In, _) => return AnyJump,
        (Equal, true) | (NotEqual, false) if b.is_atom() => [SameRR, SameRK],
        (Equal, false) | (NotEqual, true) if b.is_atom() => [NotSameRR, NotSameRK],
        _ if a.both_ints(b) => match (operator, is) {
            (Equal, true) | (NotEqual, false) => [EqualRR, EqualRK],
            (Less, true) | (GreaterEqual, false) => [LessRR, LessRK],
            (LessEqual, true) | (Greater, false) => [LessEqualRR, LessEqualRK],
            (Greater, true) | (LessEqual, false) => [GreaterRR, GreaterRK],
            (GreaterEqual, true) | (Less, false) => [GreaterEqualRR, GreaterEqualRK],
            _ => [NotEqualRR, NotEqualRK],
        },
        _ if !prepare_floats(op, a, b) => return AnyJump,
        (Less, _) => [FloatLessRR, FloatLessRK],
        (LessEqual, _) => [FloatLessEqualRR, FloatLessEqualRK],
        (Greater, _) => [FloatGreaterRR, FloatGreaterRK],
        (GreaterEqual, _) => [FloatGreaterEqualRR, FloatGreaterEqualRK],
        (Equal | NotEqual, _) => return AnyJump,
    };
    forms[shape as usize]
}

fn field(op: &mut Op, form: Form, header: Header, index: usize) -> Form {
    let Ok(index) = u16::try_from(index) else { return Form::Slow };
    (op.cache, op.regs[2]) = (header.class(), index);
    form
}

fn object(op: &mut Op, header: Header, operands: &[Operand]) -> Form {
    let Ok(count) = u8::try_from(operands.len()) else { return Form::Slow };
    (op.selector, op.cache) = (count, header.class());
    op.target = operands.as_ptr().cast_mut().cast();
    match count {
        _ if header.kind() == Kind::List => Form::NewList,
        _ if header.kind() == Kind::FloatRecord => Form::NewFloatRecord,
        1 => Form::NewObject1,
        2 => Form::NewObject2,
        3 => Form::NewObject3,
        _ => Form::NewObject,
    }
}
