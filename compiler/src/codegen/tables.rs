//! What the generator remembers from one function, and one source, to the next.

use crate::resolve::{Resolution, Storage, VarId};
use crate::syntax::{DefId, ExprId, Symbol, Tree};
use crate::{Slot, fold};
use cranelift_entity::SecondaryMap;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use toyc_bytecode::{
    Builtin, ConstId, Constant, FieldId, FuncId, Function, GlobalId, Program, Reg, ShapeId,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub functions: SecondaryMap<DefId, Option<FuncId>>,
    pub globals: SecondaryMap<VarId, Option<GlobalId>>,
    /// Where the value of an expression can be found while its frame waits for a call.
    pub kept: SecondaryMap<ExprId, Option<Kept>>,
    /// The expressions that are constant integers.
    pub(super) integers: SecondaryMap<ExprId, Option<i64>>,
    folded: usize,
    constants: FxHashMap<Key, ConstId>,
    fields: FxHashMap<Symbol, FieldId>,
    shapes: FxHashMap<Vec<FieldId>, ShapeId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kept {
    /// It names a variable that cannot change while the frame waits.
    Variable(Slot),
    /// From when it is computed until it is used.
    Temporary(Reg),
}

/// A [`Constant`] that can be hashed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Unset,
    Nil,
    Args,
    Bool(bool),
    Int(BigInt),
    FloatBits(u64),
    Str(String),
    Function(FuncId),
    Builtin(Builtin),
}

impl Tables {
    /// Numbers the new functions and globals, and folds the new expressions.
    pub(super) fn prepare(
        &mut self,
        tree: &Tree,
        names: &Resolution,
        definitions: &[DefId],
        program: &mut Program,
    ) {
        for &def in definitions {
            self.functions[def] = Some(program.functions.push(Function::default()));
            for &id in &names.scopes[def].variables {
                let variable = &names.variables[id];
                if variable.storage == Storage::Global {
                    self.globals[id] = Some(program.globals.push(tree[variable.name].into()));
                }
            }
        }
        // Parts come before their wholes, so one pass folds a chain of any length.
        for (id, expr) in tree.exprs.iter().skip(self.folded) {
            self.integers[id] = fold::integer(&expr.kind, |part| self.integers[part]);
        }
        self.folded = tree.exprs.len();
    }

    pub fn function(&self, def: DefId) -> FuncId {
        self.functions[def].expect("functions are numbered before any is generated")
    }

    pub(super) fn constant(&mut self, constant: Constant, program: &mut Program) -> ConstId {
        let key = match &constant {
            Constant::Unset => Key::Unset,
            Constant::Nil => Key::Nil,
            Constant::Args => Key::Args,
            Constant::Bool(value) => Key::Bool(*value),
            Constant::Int(value) => Key::Int(value.clone()),
            Constant::Float(value) => Key::FloatBits(value.to_bits()),
            Constant::Str(value) => Key::Str(value.clone()),
            Constant::Function(id) => Key::Function(*id),
            Constant::Builtin(builtin) => Key::Builtin(*builtin),
        };
        *self.constants.entry(key).or_insert_with(|| program.constants.push(constant))
    }

    pub(super) fn field(&mut self, name: Symbol, tree: &Tree, program: &mut Program) -> FieldId {
        *self.fields.entry(name).or_insert_with(|| program.fields.push(tree[name].into()))
    }

    pub(super) fn shape(&mut self, fields: Vec<FieldId>, program: &mut Program) -> ShapeId {
        *self.shapes.entry(fields).or_insert_with_key(|fields| program.shapes.push(fields.clone()))
    }
}
