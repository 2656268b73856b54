//! What the operations work on: everything in a machine but its frames.

use crate::console::Console;
use crate::fault::{Fault, Outcome};
use crate::heap::{Heap, Kind, Layout};
use crate::interrupt::Interrupter;
use crate::machine::Options;
use crate::ops::Type;
use crate::value::Value;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use std::sync::Arc;
use toyc_bytecode::{ConstId, Constant, FuncId, GlobalId, Program, ShapeId};

pub struct Runtime {
    pub heap: Heap,
    pub(crate) program: Arc<Program>,
    /// None of these values ever moves.
    pub(crate) constants: PrimaryMap<ConstId, Value>,
    /// The one value of each top-level function.
    pub(crate) functions: PrimaryMap<FuncId, Value>,
    pub(crate) globals: PrimaryMap<GlobalId, Value>,
    pub(crate) layouts: SecondaryMap<ShapeId, Option<Layout>>,
    pub(crate) type_names: [Option<Value>; Type::COUNT],
    args: Option<Value>,
    pub(crate) console: Box<dyn Console>,
    pub(crate) deferred: Option<Box<Fault>>,
    pub(crate) random: fastrand::Rng,
    pub(crate) interrupter: Interrupter,
    /// Where text is put together, kept so that `print` and `str` need not allocate.
    pub(crate) scratch: String,
    pub(crate) options: Options,
}

impl Runtime {
    pub(crate) fn new(options: Options, console: Box<dyn Console>) -> Runtime {
        Runtime {
            heap: Heap::new(&options),
            program: Arc::default(),
            constants: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            layouts: SecondaryMap::new(),
            type_names: [None; Type::COUNT],
            args: None,
            console,
            deferred: None,
            random: fastrand::Rng::with_seed(options.seed),
            interrupter: Interrupter::default(),
            scratch: String::new(),
            options,
        }
    }

    /// Makes the values of whatever `program` has beyond the one loaded before.
    pub(crate) fn load(&mut self, program: Arc<Program>) -> Outcome<()> {
        for id in program.functions.keys().skip(self.functions.len()) {
            let made =
                self.heap.permanently(|heap| heap.new_object(Kind::Function, id.as_u32(), &[]));
            self.functions.push(made?);
        }
        for constant in program.constants.values().skip(self.constants.len()) {
            let value = self.make_constant(constant)?;
            self.constants.push(value);
        }
        while self.globals.len() < program.globals.len() {
            self.globals.push(Value::UNSET);
        }
        self.program = program;
        Ok(())
    }

    fn make_constant(&mut self, constant: &Constant) -> Outcome {
        // A trampoline tests for this in each round, and one object compares quickest with itself.
        if matches!(constant, Constant::Str(text) if text == Type::Function.name()) {
            return self.type_name(Type::Function);
        }
        self.heap.permanently(|heap| match constant {
            Constant::Unset => Ok(Value::UNSET),
            Constant::Nil => Ok(Value::NIL),
            Constant::Bool(is) => Ok(Value::bool(*is)),
            Constant::Int(n) => heap.new_big(n.clone()),
            Constant::Float(x) => heap.new_float(*x),
            Constant::Str(text) => heap.new_text(text),
            Constant::Function(id) => Ok(self.functions[*id]),
            Constant::Builtin(builtin) => Ok(Value::builtin(*builtin)),
            Constant::Args => {
                if let Some(args) = self.args {
                    return Ok(args);
                }
                let texts = self.options.args.iter().map(|arg| heap.new_text(arg));
                let texts: Vec<Value> = texts.collect::<Outcome<_>>()?;
                Ok(*self.args.insert(heap.new_list(&[&texts])?))
            }
        })
    }
}
