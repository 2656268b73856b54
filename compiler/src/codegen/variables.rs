//! Reading, writing and capturing variables, wherever they live.

use super::{Generator, Kept};
use crate::Slot;
use crate::resolve::{Binding, Storage, VarId, VariableKind};
use crate::syntax::{DefId, ExprId};
use toyc_bytecode::{Constant, FuncId, GlobalId, Instr, Operand, Reg, Span, Variable};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Reg),
    /// The register holds the variable's cell.
    Cell(Reg),
    Capture {
        closure: Reg,
        index: u16,
        in_cell: bool,
    },
    Global(GlobalId),
    /// A top-level function.
    Constant(FuncId),
}

impl Generator<'_> {
    /// Gives a register to one of this function's variables, if it lives in the frame.
    pub(super) fn place_own(&mut self, id: VarId) -> Option<Variable> {
        let variable = &self.names.variables[id];
        let in_cell = variable.storage == Storage::Cell;
        (in_cell || variable.storage == Storage::Register).then(|| {
            let reg = self.temporary();
            self.places.insert(id, if in_cell { Place::Cell(reg) } else { Place::Register(reg) });
            Variable { name: self.tree[variable.name].into(), reg, in_cell }
        })
    }

    pub(super) fn place_capture(&mut self, id: VarId, closure: Reg, index: u16) -> Variable {
        let variable = &self.names.variables[id];
        // Inside a function, its own name is a copy of its closure register.
        let in_cell = variable.storage == Storage::Cell && !self.is_inside(variable.kind);
        self.places.insert(id, Place::Capture { closure, index, in_cell });
        Variable { name: self.tree[variable.name].into(), reg: Reg(index), in_cell }
    }

    /// The place of the variable that `name` is.
    pub(super) fn place_of(&self, name: ExprId) -> Place {
        let id = self.names.variable(name).expect("the name is a variable");
        let variable = &self.names.variables[id];
        match (self.tables.globals[id], variable.storage, variable.kind) {
            (Some(global), ..) => Place::Global(global),
            (_, Storage::Static, VariableKind::Function(def)) => {
                Place::Constant(self.tables.function(def))
            }
            _ => self.places[&id],
        }
    }

    /// The register of `expr`, if it is a variable that lives in one.
    pub(super) fn register_of(&self, expr: ExprId) -> Option<Reg> {
        match self.names.variable(expr).map(|_| self.place_of(expr))? {
            Place::Register(reg) => Some(reg),
            _ => None,
        }
    }

    /// The value of `name`, if it is a built-in or a top-level function.
    pub(super) fn named_constant(&self, name: ExprId) -> Option<Constant> {
        match self.names.bindings[name] {
            Binding::None => None,
            Binding::Builtin(builtin) => Some(Constant::Builtin(builtin)),
            Binding::Args => Some(Constant::Args),
            Binding::Variable(_) => match self.place_of(name) {
                Place::Constant(function) => Some(Constant::Function(function)),
                _ => None,
            },
        }
    }

    /// Reads a variable that lives in `reg`.
    pub(super) fn read_in_place(&mut self, name: ExprId, reg: Reg) -> Operand {
        self.tables.kept[name] = Some(Kept::Variable(Slot::Register(reg)));
        if self.names.doubtful.contains(name) {
            self.check_set(name, reg);
        }
        Operand::Reg(reg)
    }

    /// Reads the variable `name` into `dst`.
    pub(super) fn load(&mut self, name: ExprId, dst: Reg) {
        let span = self.tree[name].span;
        let (cell, is_doubtful) = match self.place_of(name) {
            Place::Register(_) | Place::Constant(_) => {
                let src = self.operand(name);
                return self.copy(dst, src, span);
            }
            Place::Global(global) => return self.asm.emit(Instr::GetGlobal { dst, global }, span),
            Place::Capture { closure, index, in_cell: false } => {
                self.tables.kept[name] = Some(Kept::Variable(Slot::Capture(index)));
                return self.asm.emit(Instr::GetCapture { dst, closure, index }, span);
            }
            Place::Cell(cell) => (cell, self.names.doubtful.contains(name)),
            Place::Capture { closure, index, in_cell: true } => {
                let cell = self.get_capture(closure, index, span);
                let variable = self.names.variable(name).map(|id| &self.names.variables[id]);
                (cell, variable.is_some_and(|variable| variable.captured_unset))
            }
        };
        // A variable must not be left unset by a check that fails.
        let value =
            if is_doubtful && dst.index() < self.first_temporary { self.temporary() } else { dst };
        self.asm.emit(Instr::GetCell { dst: value, cell }, span);
        if is_doubtful {
            self.check_set(name, value);
        }
        self.copy(dst, Operand::Reg(value), span);
    }

    fn get_capture(&mut self, closure: Reg, index: u16, span: Span) -> Reg {
        let dst = self.temporary();
        self.asm.emit(Instr::GetCapture { dst, closure, index }, span);
        dst
    }

    fn check_set(&mut self, name: ExprId, src: Reg) {
        let span = self.tree[name].span;
        let text = self.tree.name(name).map_or("", |name| &self.tree[name]);
        let name = self.tables.constant(Constant::Str(text.into()), self.program);
        self.asm.emit_checked(Instr::CheckSet { src, name }, span, [span]);
    }

    /// Writes `src` to the variable `name`.
    pub(super) fn store(&mut self, name: ExprId, src: Operand) {
        let span = self.tree[name].span;
        self.scoped(|this| {
            let instr = match this.place_of(name) {
                Place::Register(dst) => return this.copy(dst, src, span),
                Place::Global(global) => Instr::SetGlobal { global, src },
                Place::Cell(cell) => Instr::SetCell { cell, src },
                Place::Capture { closure, index, .. } => {
                    Instr::SetCell { cell: this.get_capture(closure, index, span), src }
                }
                Place::Constant(_) => unreachable!("resolution refuses to assign a function"),
            };
            this.asm.emit(instr, span);
        });
    }

    /// Assigns the variable `name` whatever `generate` puts in the register that it is given.
    pub(super) fn store_with(&mut self, name: ExprId, generate: impl FnOnce(&mut Self, Reg)) {
        self.scoped(|this| {
            let dst = this.register_of(name).unwrap_or_else(|| this.temporary());
            generate(this, dst);
            this.store(name, Operand::Reg(dst));
        });
    }

    /// Makes a closure of `function`. It takes the cells themselves, not what they hold.
    pub(super) fn closure(&mut self, function: DefId, dst: Reg, span: Span) {
        let captures = self.names.scopes[function].captures.iter().map(|id| {
            Operand::Reg(match self.places[id] {
                Place::Register(reg) | Place::Cell(reg) => reg,
                Place::Capture { closure, index, .. } => self.get_capture(closure, index, span),
                Place::Global(_) | Place::Constant(_) => unreachable!("only locals are captured"),
            })
        });
        let captures = captures.collect();
        let function = self.tables.function(function);
        self.asm.emit(Instr::NewClosure { dst, function, captures }, span);
    }
}
