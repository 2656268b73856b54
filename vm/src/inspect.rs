//! Looking at the frames and values of a machine that has stopped.

use crate::heap::{Kind, WORD};
use crate::interpreter::{Interpreter, RawFrame};
use crate::machine::Site;
use crate::ops::Type;
use crate::value::Value;
use toyc_bytecode::{Function, FunctionKind, Reg};

/// A live frame, or the top level.
#[derive(Clone, Copy)]
pub struct Frame<'m> {
    vm: &'m Interpreter,
    raw: RawFrame,
}

impl<'m> Frame<'m> {
    pub(crate) fn new(vm: &'m Interpreter, raw: RawFrame) -> Frame<'m> {
        Frame { vm, raw }
    }

    /// The next instruction, or in a waiting frame the call that it waits for.
    pub fn site(self) -> Site {
        self.raw.site
    }

    pub fn function(self) -> &'m Function {
        &self.vm.runtime.program.functions[self.raw.site.function]
    }

    pub fn is_top_level(self) -> bool {
        self.function().kind == FunctionKind::TopLevel
    }

    /// Whether a tail call made as a statement has settled that the frame gives `nil`.
    pub fn discards_result(self) -> bool {
        self.raw.discards_result()
    }

    /// The stack that the frame takes, its return address included. A waiting frame shares its
    /// highest registers with its callee, and they count as the callee's.
    pub fn bytes(self) -> usize {
        (1 + self.raw.kept.unwrap_or(self.function().registers.into())) * WORD
    }

    /// The value of a variable, or of a temporary that is still needed, looking through a cell.
    /// `None` if it is unset, or if native code has run the frame and had no more use for it.
    pub fn register(self, reg: Reg) -> Option<ValueRef<'m>> {
        ValueRef::of_variable(self.vm, self.vm.register_in(self.raw, reg)?)
    }

    /// The value of a variable that the frame's closure has captured.
    pub fn capture(self, index: usize) -> Option<ValueRef<'m>> {
        let closure = self.vm.register_in(self.raw, self.function().closure()?)?;
        ValueRef::of_variable(self.vm, closure.as_object()?.field(index)?)
    }

    /// The arguments that the call supplied. This is meant for the moment of its event: later,
    /// the parameters may have been assigned or given their defaults.
    pub fn arguments(self) -> impl Iterator<Item = ValueRef<'m>> {
        let function = self.function();
        let named = function.params - u16::from(function.rest);
        let rest = function.rest.then(|| self.register(Reg(named))?.value.as_list()).flatten();
        let extra = (0..).map_while(move |index| rest?.items().get(index).copied());
        (0..named)
            .map_while(move |index| self.register(Reg(index)))
            .chain(extra.map(move |it| ValueRef::new(self.vm, it)))
    }
}

/// A value, borrowed from a machine.
#[derive(Clone, Copy)]
pub struct ValueRef<'m> {
    vm: &'m Interpreter,
    value: Value,
}

impl<'m> ValueRef<'m> {
    pub(crate) fn new(vm: &'m Interpreter, value: Value) -> ValueRef<'m> {
        ValueRef { vm, value }
    }

    pub(crate) fn of_variable(vm: &'m Interpreter, held: Value) -> Option<ValueRef<'m>> {
        let value = held.as_kind(Kind::Cell).and_then(|cell| cell.field(0)).unwrap_or(held);
        (value != Value::UNSET).then_some(ValueRef { vm, value })
    }

    pub(crate) fn value_in(self, vm: &Interpreter) -> Value {
        assert!(std::ptr::eq(self.vm, vm), "the value belongs to another machine");
        self.value
    }

    /// The value as it prints inside a list, cut with `…` to `max_chars`. The time taken depends
    /// on that limit and not on the value; an integer far beyond it is shown as `≈1.2345e+678`.
    pub fn show(self, max_chars: usize) -> String {
        self.vm.runtime.brief(self.value, max_chars)
    }

    /// Appends what [`ValueRef::show`] gives.
    pub fn write(self, text: &mut String, max_chars: usize) {
        self.vm.runtime.write_brief(text, self.value, max_chars);
    }

    pub fn type_name(self) -> &'static str {
        Type::of(self.value).name()
    }

    pub fn is_nil(self) -> bool {
        self.value == Value::NIL
    }

    pub fn as_bool(self) -> Option<bool> {
        self.value.as_bool()
    }

    /// The integer, if it fits in 63 bits.
    pub fn as_int(self) -> Option<i64> {
        self.value.as_int()
    }

    /// The code of a toy function or closure.
    pub fn as_function(self) -> Option<&'m Function> {
        self.value.as_function().map(|id| &self.vm.runtime.program.functions[id])
    }
}
