//! Bytecode to Cranelift IR, in one pass.
//!
//! The translator walks the instructions in order with a [`State`]: for each register, the SSA
//! value that it holds and what is known about it. A jump leaves an [`Edge`] waiting at its
//! target. Inlining a call is walking the callee with one more [`Activation`]. Loops need no
//! fixed point, because the profile says what types to expect at their headers.

mod allocation;
mod appending;
mod arith;
mod base_cases;
mod branchless;
mod builtins;
mod callees;
mod calls;
mod carried;
mod compare;
mod copies;
mod counts;
mod division;
mod emit;
mod guards;
mod hoisting;
mod infinities;
mod inlining;
mod instructions;
mod known;
mod leave;
mod literals;
mod loops;
mod maps;
mod memory;
mod mixed;
mod modular;
mod powers;
mod raising;
mod records;
mod splices;
mod state;
mod strings;
mod survey;
mod type_tests;
mod unmade;

use crate::analysis::Facts;
use crate::context::Context;
use crate::exit::Exit;
use crate::profile::Profile;
use crate::world::World;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, FuncRef};
use cranelift_codegen::isa::CallConv;
use emit::Area;
use foldhash::{HashMap, HashSet};
use state::{Edge, Slot, State, Type};
use std::collections::BTreeMap;
use std::mem::offset_of;
use toyc_bytecode::{FuncId, Function, Instr, Operand, Program, Reg};
use toyc_vm::Site;

/// One native frame stands for at most this many more of the interpreter's.
pub const MAX_INLINED_FRAMES: usize = 8;
const MAX_PARAMS: usize = 24;
/// Together with the limit on inlining, this keeps a frame's values within the scratch area.
const MAX_REGISTERS: usize = 400;
/// After this many attempts to leave objects unmade, all are made.
const MAX_ATTEMPTS: usize = 3;
/// A unit of up to this many IR instructions needs no draft.
const SMALL_SIZE: usize = 700;

pub struct Request<'a> {
    pub site: Site,
    pub strategy: Strategy,
    pub profile: &'a Profile,
    pub effort: Effort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Small code, which is ready soon.
    Draft,
    /// Gives up as soon as the code is so large that a draft should come first.
    FullIfSmall,
    Full,
}

impl Request<'_> {
    fn is_draft(&self) -> bool {
        self.effort == Effort::Draft
    }

    /// Past this many IR instructions, the rest of a function is left to the interpreter.
    /// Cranelift gets through about five hundred in a millisecond, so only code that has been seen
    /// to run may take long.
    fn max_size(&self, has_run: bool) -> usize {
        match (self.effort, self.strategy) {
            (Effort::FullIfSmall, _) => SMALL_SIZE,
            (_, Strategy::Specialised) if has_run => 120_000,
            _ => 12_000,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// For any values, with no profile. It leaves once it is hot.
    General,
    /// For what the profile has seen, with calls inlined.
    Specialised,
    /// For reading: it assumes integers, and inlines nothing.
    Plain,
}

/// What the backend provides.
#[derive(Clone, Copy)]
pub struct Links {
    pub itself: FuncRef,
    pub preserving_stub: usize,
    pub c_convention: CallConv,
}

/// The code has the addresses of the exits built in, so this must outlive it.
#[derive(Default)]
pub struct Translated {
    /// The functions that the code is expected to call, which have to be compiled with it.
    pub needs: Vec<FuncId>,
    /// The functions that it has a copy of. News of any other would not change it.
    pub functions: HashSet<FuncId>,
    #[allow(clippy::vec_box)]
    pub exits: Vec<Box<Exit>>,
    /// Where the code may leave over something that the program would never have done.
    pub gambles: Vec<Site>,
    pub is_draft: bool,
}

/// How many parameters the code for a site takes. Code that starts at a loop reads the frame.
pub fn params_at(program: &Program, site: Site) -> usize {
    if site.pc == 0 { program.functions[site.function].params.into() } else { 0 }
}

pub fn can_translate(function: &Function) -> bool {
    usize::from(function.params) <= MAX_PARAMS && usize::from(function.registers) <= MAX_REGISTERS
}

struct Translator<'a> {
    cursor: FuncCursor<'a>,
    world: &'a World,
    request: &'a Request<'a>,
    links: Links,
    /// The depth of the outermost frame.
    depth: ir::Value,
    /// What holds at the cursor. `None` where control cannot reach.
    state: Option<State>,
    /// Outermost first. Never empty.
    activations: Vec<Activation<'a>>,
    /// For a block that one conditional branch leads to, that branch.
    branches: HashMap<Block, ir::Inst>,
    /// Takes the address of an [`Exit`], and leaves.
    leaving: Block,
    /// During a gamble, the exit that every guard takes.
    pinned_exit: Option<Block>,
    /// How many floats have been tagged in a way that may allocate.
    boxed_floats: usize,
    unmade: Vec<unmade::Unmade>,
    /// The instructions that have to make their objects. `None` for all of them.
    escaping: Option<&'a [Site]>,
    out: Translated,
}

/// A frame that the code stands for.
struct Activation<'a> {
    /// The function that it is running. A tail call puts another here.
    body: Body<'a>,
    /// Where its registers start among the state's slots.
    base: usize,
    /// The functions that it has run so far, each a tail call of the one before.
    chain: Vec<calls::Link>,
    /// Where no more than that is being inlined.
    base_case: Option<base_cases::BaseCase>,
}

/// One copy of a function's code.
struct Body<'a> {
    id: FuncId,
    function: &'a Function,
    facts: &'a Facts,
    pc: usize,
    /// The edges that wait at each instruction not yet reached.
    waiting: BTreeMap<usize, Vec<Edge>>,
    /// Whether the frame gives `nil` whatever this returns.
    discards: bool,
    /// How many instructions each of its calls may inline.
    budget: usize,
    hoisted: hoisting::Hoisted,
}

/// `None` if the function is too large to be worth it.
pub fn translate(
    func: &mut ir::Function,
    world: &World,
    request: &Request,
    links: Links,
) -> Option<Translated> {
    can_translate(&world.program.functions[request.site.function]).then_some(())?;
    let (blank, mut escaping) = (func.clone(), Vec::new());
    for count in 0..=MAX_ATTEMPTS {
        let known = (count < MAX_ATTEMPTS).then_some(&escaping[..]);
        match attempt(func, world, request, links, known) {
            _ if request.effort == Effort::FullIfSmall && func.dfg.num_insts() > SMALL_SIZE => {
                break;
            }
            Ok(translated) => return Some(translated),
            Err(escaped) => escaping.extend(escaped),
        }
        func.clone_from(&blank);
    }
    None
}

/// Fails with the instructions whose objects have to be made after all.
fn attempt<'a>(
    func: &'a mut ir::Function,
    world: &'a World,
    request: &'a Request,
    links: Links,
    escaping: Option<&'a [Site]>,
) -> Result<Translated, Vec<Site>> {
    let Site { function: id, pc } = request.site;
    let function = &world.program.functions[id];
    let mut cursor = FuncCursor::new(func);
    let (entry, leaving) = (cursor.func.dfg.make_block(), cursor.func.dfg.make_block());
    let count = cursor.func.signature.params.len();
    let given: Vec<ir::Value> =
        (0..count).map(|_| cursor.func.dfg.append_block_param(entry, I64)).collect();
    cursor.insert_block(entry);
    let state = Some(State::default());
    let mut this = Translator {
        cursor,
        world,
        request,
        links,
        depth: given[0],
        state,
        activations: Vec::new(),
        branches: HashMap::default(),
        leaving,
        pinned_exit: None,
        boxed_floats: 0,
        unmade: Vec::new(),
        escaping,
        out: Translated { is_draft: request.is_draft(), ..Translated::default() },
    };
    this.define_leaving();

    let body = this.new_body(id, false, this.budget());
    this.activations.push(Activation { body, base: 0, chain: Vec::new(), base_case: None });
    if pc == 0 {
        let inputs = given[1..=function.inputs()].iter().map(|&value| Slot::Held(value, Type::Any));
        this.begin_body(&inputs.collect::<Vec<Slot>>());
        this.check_on_entry();
        this.run_body();
    } else {
        this.begin_body(&[]);
        let frame =
            this.load_at(Area::Context, world.addresses.context + offset_of!(Context, frame));
        for reg in world.facts(id).kept(pc).iter() {
            let value = this.load(Area::Context, frame, 8 * i32::from(reg.0));
            this.set(reg, Slot::Held(value, Type::Any));
        }
        this.body_mut().pc = pc;
        this.goto(pc);
        this.walk(0, None);
    }
    let escaped = this.escaped();
    if escaped.is_empty() { Ok(this.out) } else { Err(escaped) }
}

impl<'a> Translator<'a> {
    /// Translates from `pc` to the end of the loop `scope`, or of the function.
    fn walk(&mut self, mut pc: usize, scope: Option<usize>) {
        let (function, facts) = (self.body().function, self.body().facts);
        let end = scope.map_or(function.code.len(), |scope| facts.loops[scope].end);
        loop {
            if self.state.is_none() {
                let Some((&next, _)) = self.body().waiting.range(pc..end.max(pc)).next() else {
                    return;
                };
                pc = next;
            }
            if pc == end {
                return self.goto(pc);
            }
            if let Some(inner) = facts.loop_inside(scope, pc) {
                self.goto(pc);
                self.translate_loop(inner);
                pc = facts.loops[inner].end;
                continue;
            }
            self.arrive(pc);
            if self.state.is_some() && !self.declines() {
                self.instruction(&function.code[pc]);
            }
            pc += 1;
        }
    }

    fn site(&self) -> Site {
        Site { function: self.body().id, pc: self.body().pc }
    }

    fn activation(&mut self) -> &mut Activation<'a> {
        let innermost = self.activations.len() - 1;
        &mut self.activations[innermost]
    }

    fn body(&self) -> &Body<'a> {
        &self.activations[self.activations.len() - 1].body
    }

    fn body_mut(&mut self) -> &mut Body<'a> {
        &mut self.activation().body
    }

    fn slot_index(&self, reg: Reg) -> usize {
        self.activations[self.activations.len() - 1].base + reg.index()
    }

    fn get(&self, reg: Reg) -> Slot {
        let held = self.state.as_ref().and_then(|state| state.slots[self.slot_index(reg)]);
        held.expect("the verifier has checked that the register is written")
    }

    fn set(&mut self, reg: Reg, slot: Slot) {
        let index = self.slot_index(reg);
        self.state().slots[index] = Some(slot);
    }

    fn state(&mut self) -> &mut State {
        self.state.as_mut().expect("control reaches the cursor")
    }

    fn operand(&self, operand: Operand) -> Slot {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Const(constant) => {
                Slot::Constant(self.world.constants[constant].0, self.world.constants[constant].1)
            }
        }
    }

    fn operands(&self, instr: &Instr) -> Vec<Slot> {
        let mut slots = Vec::new();
        instr.for_each_operand(|operand| slots.push(self.operand(operand)));
        slots
    }
}
