//! From the syntax tree to bytecode. Every call is a `Call`: tail calls come from a later pass.
//!
//! A frame holds the parameters, the closure, the other variables, and then temporaries, which
//! are taken and freed like a stack. No expression can assign a variable that lives in a
//! register (a closure that could would have put it in a cell), so such variables are always
//! used in place. And only the last instruction of an expression writes its destination, so a
//! value can be computed straight into the variable that receives it.

mod assembler;
mod assign;
mod condition;
mod expr;
mod stmt;
mod tables;
mod variables;

pub(crate) use tables::{Kept, Tables};

use crate::CompileError;
use crate::resolve::{Resolution, Storage, VarId, VariableKind};
use crate::syntax::{DefId, DefinitionKind, Tree};
use crate::tail_calls::Positions;
use assembler::Assembler;
use rustc_hash::FxHashMap;
use toyc_bytecode::{
    Constant, Function, FunctionKind, Instr, Label, Operand, Program, Reg, Span, Variable,
};
use variables::Place;

/// Adds `definitions`, which are in source order, to `program`.
pub(crate) fn generate(
    tree: &Tree,
    names: &Resolution,
    positions: &Positions,
    definitions: &[DefId],
    tables: &mut Tables,
    program: &mut Program,
) -> Vec<CompileError> {
    tables.prepare(tree, names, definitions, program);
    let mut errors = Vec::new();
    for &def in definitions {
        let id = tables.function(def);
        let generator = Generator {
            tree,
            names,
            positions,
            tables,
            program,
            def,
            asm: Assembler::default(),
            places: FxHashMap::default(),
            first_temporary: 0,
            next_free: 0,
            frame_size: 0,
            loops: Vec::new(),
            open_tries: 0,
        };
        match generator.function() {
            Ok(function) => program.functions[id] = function,
            Err(error) => errors.push(error),
        }
    }
    errors
}

/// Generates one function.
struct Generator<'a> {
    tree: &'a Tree,
    names: &'a Resolution,
    positions: &'a Positions,
    tables: &'a mut Tables,
    program: &'a mut Program,
    def: DefId,
    asm: Assembler,
    /// Where this function finds its own and its captured variables.
    places: FxHashMap<VarId, Place>,
    // Registers are counted past their limit, which is checked once at the end.
    first_temporary: usize,
    next_free: usize,
    frame_size: usize,
    loops: Vec<Loop>,
    open_tries: usize,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy)]
struct Loop {
    exit: Label,
    next: Label,
}

impl Generator<'_> {
    fn function(mut self) -> Result<Function, CompileError> {
        let definition = &self.tree[self.def];
        let header = definition.body.header;
        let (kind, variables) = self.lay_out_frame();
        self.prologue();
        self.block(&definition.body);
        self.asm.emit(Instr::ReturnNothing, self.last_line());
        let captures = self.names.scopes[self.def].captures.len();
        if self.frame_size.max(captures) >= usize::from(u16::MAX) {
            let title = "this code needs more than 65,534 variables and pending values at once";
            return Err(CompileError::new(title, header, "")
                .hint("split it into functions, or keep the values in a list"));
        }
        Ok(Function {
            name: self.tree.function_name(self.def).into(),
            kind,
            params: definition.params.len() as u16,
            required: definition.required() as u16,
            rest: definition.has_rest(),
            registers: self.frame_size as u16,
            span: header,
            variables,
            ..self.asm.finish()
        })
    }

    /// The `end` of the function, or else the place where its code stops.
    fn last_line(&self) -> Span {
        let definition = &self.tree[self.def];
        let last = definition.body.statements.last().map(|&last| self.tree[last].span);
        let span = if definition.is_function() { Some(definition.span) } else { last };
        span.map_or(definition.body.header, |span| Span { start: span.end, ..span })
    }

    /// Gives each variable its place.
    fn lay_out_frame(&mut self) -> (FunctionKind, Vec<Variable>) {
        let (names, definition) = (self.names, &self.tree[self.def]);
        let scope = &names.scopes[self.def];
        let is_nested = scope.parent.is_some_and(|parent| self.tree[parent].is_function());
        let is_closure = is_nested || definition.kind == DefinitionKind::Lambda;
        let (params, locals) = scope.variables.split_at(definition.params.len());
        let mut variables: Vec<_> = params.iter().filter_map(|&id| self.place_own(id)).collect();
        let kind = if is_closure {
            let closure = self.temporary();
            if let DefinitionKind::Named { name, .. } = definition.kind {
                self.places.extend(names.variable(name).map(|id| (id, Place::Register(closure))));
            }
            let captures = scope.captures.iter().enumerate();
            let captures =
                captures.map(|(index, &id)| self.place_capture(id, closure, index as u16));
            FunctionKind::Closure { captures: captures.collect() }
        } else if definition.is_function() {
            FunctionKind::Static
        } else {
            FunctionKind::TopLevel
        };
        variables.extend(locals.iter().filter_map(|&id| self.place_own(id)));
        self.first_temporary = self.next_free;
        (kind, variables)
    }

    /// Fills in defaults, makes cells, and makes the named functions, which are visible throughout.
    fn prologue(&mut self) {
        let (tree, names) = (self.tree, self.names);
        let (definition, scope) = (&tree[self.def], &names.scopes[self.def]);
        for (param, id) in definition.params.iter().zip(&scope.variables) {
            let (Place::Register(reg) | Place::Cell(reg)) = self.places[id] else { continue };
            let span = tree[param.name].span;
            if let Some(default) = param.default {
                let given = self.asm.label();
                self.asm.emit(Instr::JumpIfGiven { param: reg, target: given }, span);
                self.compute(default, reg);
                self.asm.bind(given);
            }
            if names.variables[*id].storage == Storage::Cell {
                self.asm.emit(Instr::NewCell { dst: reg, src: Operand::Reg(reg) }, span);
            }
        }
        for id in &scope.variables[definition.params.len()..] {
            let instr = match self.places.get(id) {
                Some(&Place::Cell(dst)) => {
                    Instr::NewCell { dst, src: self.constant(Constant::Unset) }
                }
                Some(&Place::Register(dst)) if names.variables[*id].may_be_unset => {
                    Instr::Move { dst, src: self.constant(Constant::Unset) }
                }
                _ => continue,
            };
            self.asm.emit(instr, definition.body.header);
        }
        for &function in &scope.functions {
            let DefinitionKind::Named { name, .. } = tree[function].kind else { continue };
            let span = tree[function].body.header;
            match self.place_of(name) {
                Place::Constant(_) => {}
                Place::Global(global) => {
                    let src = self.constant(Constant::Function(self.tables.function(function)));
                    self.asm.emit(Instr::SetGlobal { global, src }, span);
                }
                _ => self.store_with(name, |this, dst| this.closure(function, dst, span)),
            }
        }
    }

    /// Whether this function is `function` or lies inside it.
    fn is_inside(&self, function: VariableKind) -> bool {
        matches!(function, VariableKind::Function(def)
            if self.names.outward(self.def).any(|scope| scope == def))
    }

    fn constant(&mut self, constant: Constant) -> Operand {
        Operand::Const(self.tables.constant(constant, self.program))
    }

    /// Takes the lowest free register.
    fn temporary(&mut self) -> Reg {
        let reg = Reg(self.next_free.min(usize::from(u16::MAX)) as u16);
        self.next_free += 1;
        self.frame_size = self.frame_size.max(self.next_free);
        reg
    }

    /// Runs `generate`, then frees the temporaries that it took.
    fn scoped(&mut self, generate: impl FnOnce(&mut Self)) {
        let next_free = self.next_free;
        generate(self);
        self.next_free = next_free;
    }

    fn copy(&mut self, dst: Reg, src: Operand, span: Span) {
        if src != Operand::Reg(dst) {
            self.asm.emit(Instr::Move { dst, src }, span);
        }
    }

    /// A new temporary that holds `src`.
    fn copied(&mut self, src: Operand, span: Span) -> Reg {
        let dst = self.temporary();
        self.copy(dst, src, span);
        dst
    }
}
