//! The one list of the forms that an op can take. The handlers all come from it.
//!
//! In a name, `R` is an operand in a register and `K` a constant.

use super::cpu::Source::{Const, Either, Reg};
use super::cpu::{self, Cpu, Exit, Flow, Handler, Step};
use crate::value::Value;
use toyc_bytecode::Arith::{Add, Div, Divide, Mod, Multiply, Subtract};
use toyc_bytecode::Comparison::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
use toyc_bytecode::Direction::{Down, Up};

macro_rules! forms {
    ($cpu:ident; $($name:ident => $step:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Form { $($name),* }

        mod step { $(pub struct $name;)* }

        $(impl Step for step::$name {
            const FORM: Form = Form::$name;

            #[inline(always)]
            #[allow(unused_variables)]
            fn step($cpu: &mut Cpu) -> Option<Flow> {
                $step
            }
        })*

        impl Form {
            /// The handler that goes on to the next op.
            pub fn handler(self) -> Handler {
                match self { $(Form::$name => cpu::threaded::<step::$name>),* }
            }

            /// The handler that returns after one op.
            #[inline]
            pub fn single(self) -> Handler {
                static HANDLERS: &[Handler] = &[$(cpu::single::<step::$name>),*];
                HANDLERS[self as usize]
            }
        }
    };
}

forms! { cpu;
    Slow => None,
    Mark => Some(Flow::Exit(Exit::Mark)),
    Finish => Some(Flow::Exit(Exit::Poll)),
    Nothing => cpu.next(),

    MoveR => cpu.give(cpu.get(Reg(0))),
    MoveK => cpu.give(cpu.get(Const(0))),

    AddRR => cpu.int_arith(Add, Reg(0), Reg(1)),
    AddRK => cpu.int_arith(Add, Reg(0), Const(1)),
    AddKR => cpu.int_arith(Add, Const(0), Reg(1)),
    SubtractRR => cpu.int_arith(Subtract, Reg(0), Reg(1)),
    SubtractRK => cpu.int_arith(Subtract, Reg(0), Const(1)),
    SubtractKR => cpu.int_arith(Subtract, Const(0), Reg(1)),
    MultiplyRR => cpu.int_arith(Multiply, Reg(0), Reg(1)),
    MultiplyRK => cpu.int_arith(Multiply, Reg(0), Const(1)),
    MultiplyKR => cpu.int_arith(Multiply, Const(0), Reg(1)),
    DivAny => cpu.int_arith(Div, Either(0), Either(1)),
    ModRR => cpu.int_arith(Mod, Reg(0), Reg(1)),
    ModRK => cpu.int_arith(Mod, Reg(0), Const(1)),
    LowBits => cpu.low_bits(),
    HighBits => cpu.high_bits(),

    FloatAddRR => cpu.float_arith(Add, Reg(0), Reg(1)),
    FloatAddRK => cpu.float_arith(Add, Reg(0), Const(1)),
    FloatAddKR => cpu.float_arith(Add, Const(0), Reg(1)),
    FloatSubtractRR => cpu.float_arith(Subtract, Reg(0), Reg(1)),
    FloatSubtractRK => cpu.float_arith(Subtract, Reg(0), Const(1)),
    FloatSubtractKR => cpu.float_arith(Subtract, Const(0), Reg(1)),
    FloatMultiplyRR => cpu.float_arith(Multiply, Reg(0), Reg(1)),
    FloatMultiplyRK => cpu.float_arith(Multiply, Reg(0), Const(1)),
    FloatMultiplyKR => cpu.float_arith(Multiply, Const(0), Reg(1)),
    FloatDivideRR => cpu.float_arith(Divide, Reg(0), Reg(1)),
    FloatDivideRK => cpu.float_arith(Divide, Reg(0), Const(1)),
    FloatDivideKR => cpu.float_arith(Divide, Const(0), Reg(1)),
    MixedAdd => cpu.mixed_arith(Add),
    MixedSubtract => cpu.mixed_arith(Subtract),
    MixedMultiply => cpu.mixed_arith(Multiply),
    MixedDivide => cpu.mixed_arith(Divide),
    AnyArith => cpu.any_arith(),
    Negate => cpu.negate(),

    Not => cpu.give(Value::bool(!cpu.get(Reg(0)).as_bool()?)),
    AnyCompare => cpu.any_compare(),

    Jump => cpu.go(cpu.op().target, Flow::Next),
    JumpIfTrue => cpu.jump_if(true),
    JumpIfFalse => cpu.jump_if(false),
    JumpIfGiven => cpu.branch(cpu.get(Reg(0)) != Value::UNSET),
    EqualRR => cpu.int_jump(Equal, Reg(1)),
    EqualRK => cpu.int_jump(Equal, Const(1)),
    NotEqualRR => cpu.int_jump(NotEqual, Reg(1)),
    NotEqualRK => cpu.int_jump(NotEqual, Const(1)),
    LessRR => cpu.int_jump(Less, Reg(1)),
    LessRK => cpu.int_jump(Less, Const(1)),
    LessEqualRR => cpu.int_jump(LessEqual, Reg(1)),
    LessEqualRK => cpu.int_jump(LessEqual, Const(1)),
    GreaterRR => cpu.int_jump(Greater, Reg(1)),
    GreaterRK => cpu.int_jump(Greater, Const(1)),
    GreaterEqualRR => cpu.int_jump(GreaterEqual, Reg(1)),
    GreaterEqualRK => cpu.int_jump(GreaterEqual, Const(1)),
    FloatLessRR => cpu.float_jump(Less, Reg(1)),
    FloatLessRK => cpu.float_jump(Less, Const(1)),
    FloatLessEqualRR => cpu.float_jump(LessEqual, Reg(1)),
    FloatLessEqualRK => cpu.float_jump(LessEqual, Const(1)),
    FloatGreaterRR => cpu.float_jump(Greater, Reg(1)),
    FloatGreaterRK => cpu.float_jump(Greater, Const(1)),
    FloatGreaterEqualRR => cpu.float_jump(GreaterEqual, Reg(1)),
    FloatGreaterEqualRK => cpu.float_jump(GreaterEqual, Const(1)),
    SameRR => cpu.atom_jump(true, Reg(1)),
    SameRK => cpu.atom_jump(true, Const(1)),
    NotSameRR => cpu.atom_jump(false, Reg(1)),
    NotSameRK => cpu.atom_jump(false, Const(1)),
    AnyJump => cpu.any_jump(),

    ForStartUp => cpu.for_start(Greater),
    ForStartDown => cpu.for_start(Less),
    ForUpRK => cpu.for_next(Up, Reg(1), Const(2)),
    ForUpKK => cpu.for_next(Up, Const(1), Const(2)),
    ForUp => cpu.for_next(Up, Either(1), Either(2)),
    ForDown => cpu.for_next(Down, Either(1), Either(2)),
    EachStart => cpu.give(cpu.get(Reg(0)).as_list()?.value()),
    EachNext => cpu.each_next(),
    AnyEachNext => cpu.any_each_next(),

    GetGlobal => cpu.get_global(),
    SetGlobal => cpu.set_global(),
    CheckSet => (cpu.get(Reg(0)) != Value::UNSET).then(|| cpu.next())?,
    GetField => cpu.get_field(),
    AnyGetField => cpu.any_get_field(),
    SetField => cpu.set_field(),
    GetItemR => cpu.get_item(Reg(1)),
    GetItemK => cpu.get_item(Const(1)),
    SetItemRR => cpu.set_item(Reg(1), Reg(2)),
    SetItemRK => cpu.set_item(Reg(1), Const(2)),
    SetItem => cpu.set_item(Either(1), Either(2)),
    AnyGetIndex => cpu.any_get_index(),
    AnySetIndex => cpu.any_set_index(),

    NewObject1 => cpu.new_object(1, 0),
    NewObject2 => cpu.new_object(2, 0),
    NewObject3 => cpu.new_object(3, 0),
    NewObject => cpu.new_object(cpu.op().selector.into(), 0),
    NewFloatRecord => cpu.new_float_record(),
    NewList => cpu.new_list(),

    ListLength => cpu.give(Value::size(cpu.get(Reg(0)).as_list()?.len())),
    Push => cpu.push(),
    Pop => cpu.give(cpu.get(Reg(0)).as_list()?.pop()?),
    Sqrt => cpu.sqrt(),
    IntMin => cpu.int_extreme(LessEqual),
    IntMax => cpu.int_extreme(GreaterEqual),
    AnyBuiltin => cpu.any_builtin(),

    CallDirect => cpu.call_direct(),
    CallValue => cpu.call_value(),
    TailDirect1 => cpu.tail_call_direct(Some(1)),
    TailDirect2 => cpu.tail_call_direct(Some(2)),
    TailDirect3 => cpu.tail_call_direct(Some(3)),
    TailDirect4 => cpu.tail_call_direct(Some(4)),
    TailDirect => cpu.tail_call_direct(None),
    TailValue1 => cpu.tail_call_value(Some(1)),
    TailValue2 => cpu.tail_call_value(Some(2)),
    TailValue3 => cpu.tail_call_value(Some(3)),
    TailValue => cpu.tail_call_value(None),
    DiscardDirect => cpu.discarding(|cpu| cpu.tail_call_direct(None)),
    DiscardValue => cpu.discarding(|cpu| cpu.tail_call_value(None)),
    ReturnR => cpu.pop_frame(cpu.get(Reg(0))),
    ReturnK => cpu.pop_frame(cpu.get(Const(0))),
}

/// Declares a handler for each pair of a form on the left and a form on the right.
macro_rules! fusions {
    ($([$($first:ident)*] then $seconds:tt)*) => {
        impl Form {
            /// A handler that runs this form and then `second`, if there is one.
            #[cfg_attr(not(threaded), allow(unused_variables))]
            pub fn fused_with(self, second: Form) -> Option<Handler> {
                #[cfg(threaded)]
                {
                    $($(if self == Form::$first {
                        fusions!(@pick $first, second, $seconds);
                    })*)*
                }
                None
            }
        }
    };
    (@pick $first:ident, $form:ident, [$($second:ident)*]) => {
        match $form {
            $(Form::$second => return Some(cpu::fused::<step::$first, step::$second>),)*
            _ => {}
        }
    };
}

fusions! {
    // Integer and list work, and what usually follows it.
    [MoveR MoveK AddRR AddRK SubtractRR SubtractRK MultiplyRR MultiplyRK ModRR ModRK LowBits
     HighBits GetGlobal GetField GetItemR]
    then
    [MoveR AddRR AddRK SubtractRR SubtractRK MultiplyRR MultiplyRK ModRK GetGlobal GetField GetItemR
     SetItemRR SetGlobal Jump ForUpRK ForUpKK EqualRK NotEqualRK NotEqualRR LessEqualRR GreaterEqualRR
     CallDirect CallValue TailDirect1 TailDirect2 TailDirect3 TailValue1 TailValue2 ReturnR]

    // The test at the top of a function or a loop.
    [CallDirect CallValue TailDirect1 TailDirect2 TailDirect3 TailDirect4 TailValue1 TailValue2
     TailValue3 Jump ForUpRK ForUpKK]
    then
    [EqualRK NotEqualRK NotEqualRR LessEqualRR GreaterRR GreaterRK GreaterEqualRR GreaterEqualRK
     SameRK NotSameRK GetField GetItemR GetGlobal AddRR SubtractRK MultiplyRK MultiplyRR]

    // What a test guards.
    [EqualRR EqualRK NotEqualRR NotEqualRK LessRR LessEqualRR LessEqualRK GreaterRR GreaterRK
     GreaterEqualRR GreaterEqualRK SameRK NotSameRK JumpIfFalse JumpIfTrue]
    then
    [ReturnR ReturnK MoveR AddRR AddRK SubtractRK GetField GetItemR]

    [SetItemRR SetItemRK SetField SetGlobal] then [Jump ForUpRK ForUpKK ForUp AddRR AddRK SetItemRR GetField]
    [NewObject1 NewObject2 NewObject3] then [ReturnR TailDirect2 TailDirect3]

    [FloatAddRR FloatSubtractRR FloatMultiplyRR FloatMultiplyRK FloatMultiplyKR FloatDivideRR GetField GetItemR]
    then
    [FloatAddRR FloatAddRK FloatSubtractRR FloatMultiplyRR FloatMultiplyKR FloatDivideRR
     FloatLessEqualRK FloatLessRK FloatGreaterRK]
    [FloatAddRR FloatSubtractRR FloatMultiplyRR] then [MoveR GetField SetField ForUpRK ForUpKK]
}
