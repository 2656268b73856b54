//! A compiled program: its functions and the tables that their instructions index.

use crate::{Builtin, CallSite, Instr, Label, Origin, Reg, Span, Variable};
use cranelift_entity::{PrimaryMap, entity_impl};
use num_bigint::BigInt;

/// A program only ever grows, so a REPL can add to one that a VM has already loaded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub functions: PrimaryMap<FuncId, Function>,
    pub constants: PrimaryMap<ConstId, Constant>,
    /// The names of the top-level variables. Each starts unset.
    pub globals: PrimaryMap<GlobalId, String>,
    /// The names of record fields, each once.
    pub fields: PrimaryMap<FieldId, String>,
    /// The fields of each kind of record, in the order that its literal gives them.
    pub shapes: PrimaryMap<ShapeId, Vec<FieldId>>,
}

impl Program {
    /// Whether this is `earlier` with things added.
    pub fn extends(&self, earlier: &Program) -> bool {
        self.functions.values().as_slice().starts_with(earlier.functions.values().as_slice())
            && self.shapes.values().as_slice().starts_with(earlier.shapes.values().as_slice())
            && self.constants.len() >= earlier.constants.len()
            && self.globals.len() >= earlier.globals.len()
            && self.fields.len() >= earlier.fields.len()
    }
}

/// A frame's registers are its parameters, then its closure if it has one, then its other
/// variables, then temporaries. Only the first two groups hold anything on entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// As stacks show it: `<lambda>` for an unnamed function.
    pub name: String,
    pub kind: FunctionKind,
    /// How many parameters there are, a rest parameter included.
    pub params: u16,
    /// How many arguments a call must supply. The other parameters arrive unset.
    pub required: u16,
    /// Whether the last parameter is a list of the remaining arguments.
    pub rest: bool,
    pub registers: u16,
    pub code: Vec<Instr>,
    /// Innermost first.
    pub handlers: Vec<Handler>,

    /// The function's header.
    pub span: Span,
    /// Where each instruction came from.
    pub origins: Vec<Origin>,
    /// The variables that live in registers, by register: the parameters come first.
    pub variables: Vec<Variable>,
    /// Every `Call` and `TailCall`, in order.
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum FunctionKind {
    /// A file's top level, or an expression to evaluate. It is not counted as a frame.
    #[default]
    TopLevel,
    /// A function defined at the top level. There is only ever one value of it.
    Static,
    /// A function made by `NewClosure`. Each capture's `reg` is its index in the closure.
    Closure { captures: Vec<Variable> },
}

impl Function {
    /// The register in which a closure finds itself. It is never written.
    pub fn closure(&self) -> Option<Reg> {
        matches!(self.kind, FunctionKind::Closure { .. }).then_some(Reg(self.params))
    }

    /// How many registers hold a value on entry.
    pub fn inputs(&self) -> usize {
        usize::from(self.params) + usize::from(self.closure().is_some())
    }

    /// Whether a call may supply `count` arguments.
    pub fn accepts(&self, count: usize) -> bool {
        count >= usize::from(self.required) && (self.rest || count <= usize::from(self.params))
    }

    /// The handler that catches an error at `pc`.
    pub fn handler_at(&self, pc: usize) -> Option<&Handler> {
        self.handlers.iter().find(|handler| (handler.start.pc()..handler.end.pc()).contains(&pc))
    }

    pub fn call_at(&self, pc: usize) -> Option<&CallSite> {
        let found = self.calls.binary_search_by_key(&pc, |call| call.at.pc());
        found.ok().map(|index| &self.calls[index])
    }
}

/// A `try`: an error in `start..end` puts its value in `dst` and goes to `target`.
#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub target: Label,
    pub dst: Reg,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// What a variable holds before its first assignment. Programs never see it.
    Unset,
    Nil,
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Str(String),
    /// A [`FunctionKind::Static`] function.
    Function(FuncId),
    Builtin(Builtin),
    /// The list of command-line arguments.
    Args,
}

macro_rules! ids {
    ($($name:ident $prefix:literal),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids!(FuncId "function", ConstId "constant", GlobalId "global", FieldId "field", ShapeId "shape");
