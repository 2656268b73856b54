//! Bytecode to Cranelift IR, in one pass.
//!
//! The translator walks the instructions in order with a [`State`]: for each register, the SSA
//! value that it holds and what is known about it. A jump leaves an [`Edge`] waiting at its
//! target. Inlining a call is walking the callee with one more [`Activation`]. Loops need no
//! fixed point, because the profile says what types to expect at their headers.

mod allocation;
mod arith;
mod branchless;
mod builtins;
mod calls;
mod carried;
mod compare;
mod counts;
mod emit;
mod guards;
mod hoisting;
mod inlining;
mod known;
mod leave;
mod loops;
mod maps;
mod memory;
mod records;
mod state;
mod strings;
mod survey;
mod unmade;

use crate::analysis::Facts;
use crate::context::Context;
use crate::exit::Exit;
use crate::helpers;
use crate::profile::{InstrProfile, Profile, Seen};
use crate::world::World;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, FuncRef};
use cranelift_codegen::isa::CallConv;
use emit::Area;
use foldhash::HashMap;
use state::{Edge, Slot, State, Type};
use std::collections::BTreeMap;
use std::mem::offset_of;
use toyc_bytecode::{FuncId, Function, Instr, Operand, Program, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Kind, Value};

/// One native frame stands for at most this many more of the interpreter's.
pub const MAX_INLINED_FRAMES: usize = 8;
const MAX_PARAMS: usize = 24;
/// Together with the limit on inlining, this keeps a frame's values within the scratch area.
const MAX_REGISTERS: usize = 400;
/// Past this many IR instructions, the rest of a function is left to the interpreter.
const MAX_SIZE: usize = 12_000;
/// After this many attempts to leave objects unmade, all are made.
const MAX_ATTEMPTS: usize = 3;

pub struct Request<'a> {
    pub site: Site,
    pub strategy: Strategy,
    pub profile: &'a Profile,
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
    /// The functions that the code calls without checking that they have any.
    pub needs: Vec<FuncId>,
    #[allow(clippy::vec_box)]
    pub exits: Vec<Box<Exit>>,
    /// Where the code may leave over something that the program would never have done.
    pub gambles: Vec<Site>,
}

/// How many parameters the code for a site takes. Code that starts at a loop reads the frame.
pub fn params_at(program: &Program, site: Site) -> usize {
    if site.pc == 0 { program.functions[site.function].params.into() } else { 0 }
}

fn can_translate(function: &Function) -> bool {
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
    /// Where only a base case is being inlined: the paths that need the real call after all.
    declined: Option<Vec<Edge>>,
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
    for _ in 0..MAX_ATTEMPTS {
        match attempt(func, world, request, links, Some(&escaping)) {
            Ok(translated) => return Some(translated),
            Err(escaped) => escaping.extend(escaped),
        }
        func.clone_from(&blank);
    }
    attempt(func, world, request, links, None).ok()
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
        out: Translated::default(),
    };
    this.define_leaving();

    let body = this.new_body(id, false, inlining::BUDGET);
    this.activations.push(Activation { body, base: 0, chain: Vec::new(), declined: None });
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

    fn instruction(&mut self, instr: &'a Instr) {
        if self.request.strategy == Strategy::Plain {
            self.cursor.set_srcloc(ir::SourceLoc::new(self.body().pc as u32));
        }
        let seen = self.seen();
        let is_unsettled =
            matches!(*instr, Instr::NewRecord { shape, .. } if self.layout(shape).is_none());
        if self.cursor.func.dfg.num_insts() > MAX_SIZE
            || (seen.is_none() && (needs_profile(instr) || is_unsettled))
        {
            return self.leave();
        }
        // Arithmetic that has not run yet is most likely on integers.
        let seen = seen.unwrap_or(InstrProfile {
            operands: [Seen::kinds(Seen::INTS); 3],
            ..InstrProfile::default()
        });
        self.age_exit();
        if !self.avoid_branch(&seen) {
            self.carry_out(instr, seen);
        }
    }

    fn carry_out(&mut self, instr: &'a Instr, seen: InstrProfile) {
        let result = match *instr {
            _ if let Some(&result) = self.body().hoisted.results.get(&self.body().pc) => result,
            Instr::Move { src, .. } => self.operand(src),
            Instr::Arith { op, left, right, .. } => {
                self.arith(op, self.operand(left), self.operand(right), &seen)
            }
            Instr::Negate { src, .. } => self.negate(instr, self.get(src), &seen),
            Instr::Compare { op, left, right, .. } => {
                let test = self.compare(op, self.operand(left), self.operand(right), &seen);
                self.boolean(test)
            }
            Instr::Not { src, .. } => {
                let test = self.is_boolean(self.get(src), false);
                self.boolean(test)
            }

            Instr::Jump { target } => return self.goto(target.pc()),
            Instr::JumpIf { condition, is, target } => {
                return self.jump_if(self.get(condition), is, target.pc());
            }
            Instr::JumpCompare { op, left, right, is, target } => {
                let test = self.compare(op, self.operand(left), self.operand(right), &seen);
                return self.branch(test, is, target.pc());
            }
            Instr::JumpIfGiven { param, target } => {
                let test = self.is_word(self.get(param), Value::UNSET);
                return self.branch(test, false, target.pc());
            }
            Instr::ForStart { direction, exit, .. } => {
                return self.for_start(instr, direction, exit.pc(), &seen);
            }
            Instr::ForNext { counter, direction, body, .. } => {
                return self.for_next(instr, counter, direction, body.pc(), &seen);
            }
            Instr::EachStart { src, .. } if self.is_list(self.get(src), seen.operands[0]) => {
                self.object(self.get(src), Kind::List as u32);
                self.get(src)
            }
            Instr::EachNext { dst, items, index, exit } => {
                return self.each_next(dst, items, index, exit.pc(), seen.operands[0]);
            }

            Instr::GetGlobal { global, .. } => self.get_global(global, &seen),
            Instr::SetGlobal { global, src } => return self.set_global(global, self.operand(src)),
            Instr::CheckSet { src, .. } => {
                let test = self.is_word(self.get(src), Value::UNSET);
                return self.require(test, false);
            }
            Instr::NewCell { .. } => self.new_object(instr, Kind::Cell, 0),
            Instr::GetCell { cell, .. } => self.get_cell(self.get(cell)),
            Instr::SetCell { cell, src } => {
                return self.set_cell(self.get(cell), self.operand(src), seen.operands[1]);
            }
            Instr::NewClosure { function, .. } => {
                self.new_object(instr, Kind::Function, function.as_u32())
            }
            Instr::GetCapture { closure, index, .. } => self.capture(self.get(closure), index),

            Instr::NewList { ref items, .. } if items.len() <= allocation::MAX_FIELDS => {
                self.new_list(&self.operands(instr))
            }
            Instr::NewRecord { shape, .. } => self.new_record(instr, shape),
            Instr::GetIndex { container, index, .. } => {
                self.get_index(self.get(container), self.operand(index), &seen)
            }
            Instr::SetIndex { container, index, src } => {
                return self.set_index(
                    self.get(container),
                    self.operand(index),
                    self.operand(src),
                    &seen,
                );
            }
            Instr::Slice { .. } => {
                let args: Vec<_> =
                    self.operands(instr).into_iter().map(|it| self.tagged(it)).collect();
                Slot::Held(self.helper(helpers::slice as *const (), &args), Type::Any)
            }
            Instr::GetField { record, field, .. } => {
                self.get_field(instr, self.get(record), field, &seen)
            }
            Instr::SetField { record, field, src } => {
                return self.set_field(instr, self.get(record), field, self.operand(src), &seen);
            }

            Instr::Builtin { builtin, spread: false, .. } => {
                self.builtin(builtin, &self.operands(instr), &seen)
            }
            Instr::Builtin { .. } => return self.leave(),
            Instr::Call { callee, args, .. } => return self.call(callee, args, None, &seen),
            Instr::TailCall { callee, args, discard } => {
                return self.call(callee, args, Some(discard), &seen);
            }
            Instr::Return { value } => return self.give_back(self.operand(value)),
            Instr::ReturnNothing => return self.give_back(Slot::word(Value::NIL)),
            Instr::Raise { value } => return self.raise(self.operand(value)),
            Instr::Debugger => return,

            Instr::EachStart { .. }
            | Instr::NewList { .. }
            | Instr::Extend { .. }
            | Instr::NewMap { .. } => self.apply(instr),
        };
        instr.dst().into_iter().for_each(|dst| self.set(dst, result));
    }

    /// What the current instruction has been seen to do, if it has run.
    fn seen(&self) -> Option<InstrProfile> {
        self.seen_at(self.site())
    }

    fn seen_at(&self, site: Site) -> Option<InstrProfile> {
        match self.request.strategy {
            Strategy::Specialised => self.request.profile.instr(site).copied(),
            Strategy::Plain
                if !needs_profile(&self.world.program.functions[site.function].code[site.pc]) =>
            {
                None
            }
            _ => Some(InstrProfile {
                operands: [Seen::ANYTHING; 3],
                result: Seen::ANYTHING,
                ..InstrProfile::default()
            }),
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

/// Whether a guess would be so poor that it is better to leave, and come back with a profile.
fn needs_profile(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::Call { .. }
            | Instr::TailCall { .. }
            | Instr::Builtin { .. }
            | Instr::GetIndex { .. }
            | Instr::SetIndex { .. }
            | Instr::GetField { .. }
            | Instr::SetField { .. }
            | Instr::EachStart { .. }
            | Instr::EachNext { .. }
            | Instr::Slice { .. }
    )
}
