//! What the compiler knows of the machine that its code will run in. It is a copy, so that
//! compiling can go on in another thread.

use crate::analysis::Facts;
use crate::context::Context;
use crate::seen::Seen;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use std::sync::{Arc, OnceLock};
use toyc_bytecode::{ConstId, FieldId, FuncId, FunctionKind, GlobalId, Instr, Program};
use toyc_vm::Site;
use toyc_vm::tier::{Counts, Heap, Interpreter};

pub struct World {
    pub program: Arc<Program>,
    pub constants: PrimaryMap<ConstId, (u64, Seen)>,
    pub max_depth: usize,
    /// Whether to keep the counts of `--stats`.
    pub counts: bool,
    /// For tests: gamble wherever it is possible, whether or not it pays.
    pub stress: bool,
    pub addresses: Addresses,
    facts: PrimaryMap<FuncId, OnceLock<Box<Facts>>>,
    places: PrimaryMap<FieldId, OnceLock<Box<[u8]>>>,
    assignments: OnceLock<SecondaryMap<GlobalId, Assignments>>,
}

/// None of these changes while the code that has them built in can run.
pub struct Addresses {
    pub context: usize,
    pub table: usize,
    pub stack_limit: usize,
    pub globals: usize,
    pub heap: usize,
    pub nursery: usize,
    pub counts: usize,
}

#[derive(Clone, Default)]
enum Assignments {
    #[default]
    None,
    One(Site),
    Several,
}

impl World {
    pub fn of(vm: &mut Interpreter, context: &Context) -> World {
        let program = Arc::clone(vm.runtime.program());
        let constant =
            |id: ConstId| (vm.runtime.constant(id).bits(), Seen::of(vm.runtime.constant(id)));
        World {
            constants: program.constants.keys().map(constant).collect(),
            max_depth: vm.runtime.options().max_depth,
            counts: vm.runtime.options().count,
            stress: vm.runtime.options().stress,
            addresses: Addresses {
                context: std::ptr::from_ref(context).expose_provenance(),
                table: context.table.as_ptr().expose_provenance(),
                stack_limit: vm.runtime.interrupter().native_limit().as_ptr().expose_provenance(),
                globals: program
                    .globals
                    .keys()
                    .next()
                    .map_or(0, |first| address(vm.runtime.global(first))),
                heap: address::<Heap>(&mut vm.runtime.heap),
                nursery: vm.runtime.heap.nursery_address(),
                counts: address::<Counts>(&mut vm.counts),
            },
            facts: program.functions.keys().map(|_| OnceLock::new()).collect(),
            places: program.fields.keys().map(|_| OnceLock::new()).collect(),
            assignments: OnceLock::new(),
            program,
        }
    }

    pub fn facts(&self, function: FuncId) -> &Facts {
        self.facts[function].get_or_init(|| Box::new(Facts::of(&self.program.functions[function])))
    }

    /// By shape, how many words after the header the field is, or zero. The last is always zero.
    pub fn places_of(&self, field: FieldId) -> &[u8] {
        self.places[field].get_or_init(|| {
            let shapes = self.program.shapes.values();
            let found = shapes.map(|names| names.iter().take(255).position(|&it| it == field));
            found.map(|index| index.map_or(0, |index| index as u8 + 1)).chain([0]).collect()
        })
    }

    /// Whether the global can be assigned only once in a run.
    pub fn is_fixed(&self, global: GlobalId) -> bool {
        let Assignments::One(site) =
            self.assignments.get_or_init(|| self.find_assignments())[global]
        else {
            return false;
        };
        self.program.functions[site.function].kind == FunctionKind::TopLevel
            && !self.facts(site.function).is_in_loop(site.pc)
    }

    fn find_assignments(&self) -> SecondaryMap<GlobalId, Assignments> {
        let mut found = SecondaryMap::new();
        for (function, code) in self.program.functions.iter().map(|(id, it)| (id, &it.code)) {
            for (pc, instr) in code.iter().enumerate() {
                if let Instr::SetGlobal { global, .. } = *instr {
                    found[global] = match found[global] {
                        Assignments::None => Assignments::One(Site { function, pc }),
                        _ => Assignments::Several,
                    };
                }
            }
        }
        found
    }
}

fn address<T>(place: &mut T) -> usize {
    std::ptr::from_mut(place).expose_provenance()
}
