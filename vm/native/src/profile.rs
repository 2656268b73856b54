//! What the interpreter has been seen to do. Native code is specialised to it.
//!
//! The interpreter itself records nothing. Once a run is hot, each instruction is stepped
//! through a few times, and its operands and result are noted here.

use crate::seen::{Seen, function_of};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use toyc_bytecode::{Callee, FuncId, Instr, Operand, Reg, ShapeId};
use toyc_vm::tier::{Interpreter, Layout, Value};
use toyc_vm::{Site, Stop};

#[derive(Clone, Default)]
pub struct Profile {
    instrs: HashMap<Site, InstrProfile>,
    /// For function entries and loop headers: what each live register held.
    headers: HashMap<Site, HeaderProfile>,
    /// For calls of function values: every function that has been called there.
    callees: HashMap<Site, BTreeSet<FuncId>>,
    layouts: HashMap<ShapeId, Layout>,
    /// Where native code has gambled on work that lay ahead, and has kept leaving over it.
    lost_gambles: HashSet<Site>,
    pub news: News,
    /// The last instruction that was stepped.
    previous: Option<Site>,
}

/// When something new was last seen, and where.
#[derive(Clone, Default)]
pub struct News {
    /// Goes up with each piece of news.
    pub version: u64,
    latest: HashMap<FuncId, u64>,
}

impl News {
    fn note(&mut self, site: Site, is_new: bool) {
        if is_new {
            self.version += 1;
            self.latest.insert(site.function, self.version);
        }
    }

    pub fn is_any_since(&self, version: u64, functions: &HashSet<FuncId>) -> bool {
        functions.iter().filter_map(|it| self.latest.get(it)).any(|&latest| latest > version)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct InstrProfile {
    pub operands: [Seen; 3],
    pub result: Seen,
    /// For a global: the last value read. For a call that spreads a list: a bit for each length.
    /// For an item of a long list: the last index.
    pub detail: Option<u64>,
    /// Above zero if it often reads an item that is unlikely to be in the processor's cache.
    pub scatter: i32,
    pub branch: BranchProfile,
    /// How often it has been stepped through since its operands last held anything new.
    pub repeats: u32,
}

impl InstrProfile {
    pub fn has_spread(&self, length: usize) -> bool {
        self.detail.is_some_and(|lengths| lengths & 1_u64.unbounded_shl(length as u32) != 0)
    }

    /// Says whether the list's length was news.
    fn note_spread(&mut self, list: Value) -> bool {
        let length = list.as_list().map_or(u32::MAX, |list| list.items().len() as u32);
        let lengths = self.detail.unwrap_or(0) | 1_u64.unbounded_shl(length);
        self.detail.replace(lengths) != Some(lengths)
    }

    fn note_index(&mut self, list: Value, index: Value) {
        const CACHED_ITEMS: usize = 1 << 17;
        if let Some((list, index)) = list.as_list().zip(index.as_int())
            && list.items().len() > CACHED_ITEMS
        {
            let before = self.detail.replace(index as u64);
            let is_far = before.is_some_and(|before| before.abs_diff(index as u64) > 1);
            self.scatter = self.scatter.saturating_add(if is_far { 3 } else { -1 });
        }
    }
}

/// A small branch predictor, as a stand-in for the processor's.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BranchProfile {
    /// How often it has gone on, and how often it has jumped.
    pub outcomes: [u32; 2],
    /// The last four outcomes, a bit each.
    history: u8,
    /// For each history, the outcome that last followed it.
    guesses: u16,
    misses: u32,
}

impl BranchProfile {
    fn note(&mut self, jumped: bool) {
        let (count, bit) = (&mut self.outcomes[usize::from(jumped)], 1 << self.history);
        *count = count.saturating_add(1);
        if (self.guesses & bit != 0) != jumped {
            (self.guesses, self.misses) = (self.guesses ^ bit, self.misses.saturating_add(1));
        }
        self.history = (self.history << 1 | u8::from(jumped)) & 15;
    }

    /// A few misses go to learning any pattern. The bar is low, because a needless branch can
    /// cost several times what needlessly doing without one does.
    pub fn is_erratic(self) -> bool {
        self.misses.saturating_sub(8) > self.outcomes[0] / 12 + self.outcomes[1] / 12
    }
}

#[derive(Clone, Default)]
pub struct HeaderProfile {
    pub always: Vec<Seen>,
    /// When coming round again. A sum often starts as the integer 0 and is a float from then on.
    pub again: Vec<Seen>,
}

impl Profile {
    pub fn instr(&self, site: Site) -> Option<&InstrProfile> {
        self.instrs.get(&site)
    }

    /// How many instructions have been seen to run.
    pub fn size(&self) -> usize {
        self.instrs.len()
    }

    pub fn header(&self, site: Site) -> Option<&HeaderProfile> {
        self.headers.get(&site)
    }

    pub fn callees(&self, site: Site) -> impl Iterator<Item = FuncId> {
        self.callees.get(&site).into_iter().flatten().copied()
    }

    pub fn layout(&self, shape: ShapeId) -> Option<Layout> {
        self.layouts.get(&shape).copied()
    }

    pub fn has_lost(&self, site: Site) -> bool {
        self.lost_gambles.contains(&site)
    }

    pub fn note_lost_gamble(&mut self, site: Site) {
        self.news.note(site, self.lost_gambles.insert(site));
    }

    /// The next step does not follow on from the last.
    pub fn interrupt(&mut self) {
        self.previous = None;
    }

    /// Steps the interpreter, and notes what the instruction at `site` was given and gave.
    pub fn step(&mut self, vm: &mut Interpreter, site: Site, is_header: bool) -> Option<Stop> {
        if is_header {
            self.note_header(vm, site);
        }
        let instr = &vm.runtime.program().functions[site.function].code[site.pc];
        let mut is_new = false;
        let noted = self.instrs.entry(site).or_insert_with(|| {
            is_new = true;
            InstrProfile::default()
        });
        let (mut places, mut first, mut last) = (noted.operands.iter_mut(), None, Value::NIL);
        instr.for_each_operand(|operand| {
            last = match operand {
                // SAFETY: an instruction's operands are live.
                Operand::Reg(reg) => unsafe { vm.register(reg) },
                Operand::Const(constant) => vm.runtime.constant(constant),
            };
            first = first.or(Some(last));
            is_new |= places.next().is_some_and(|seen| seen.add(last));
        });
        match instr {
            Instr::Call { callee, args, .. } | Instr::TailCall { callee, args, .. } => {
                is_new |= args.spread && noted.note_spread(last);
                if let Callee::Value(_) = callee
                    && let Some(function) = first.and_then(|it| function_of(Seen::of(it).class()?))
                {
                    is_new |= self.callees.entry(site).or_default().insert(function);
                }
            }
            Instr::GetIndex { .. } => noted.note_index(first.unwrap_or(last), last),
            _ => {}
        }
        self.news.note(site, is_new);
        noted.repeats = if is_new { 0 } else { noted.repeats.saturating_add(1) };

        let (depth, may_jump) = (vm.depth(), instr.target().is_some());
        let stop = vm.step();
        let next = vm.site().filter(|_| stop.is_none());
        if vm.depth() < depth || (!may_jump && next == Some(Site { pc: site.pc + 1, ..site })) {
            self.note_result(vm);
        } else if may_jump {
            noted.branch.note(next != Some(Site { pc: site.pc + 1, ..site }));
        }
        vm.finish_unwinding();
        self.previous = Some(site);
        stop
    }

    /// The instruction before the next one has just written its result.
    pub fn note_result(&mut self, vm: &Interpreter) {
        let Some(next) = vm.site() else { return };
        let site = Site { pc: next.pc - 1, ..next };
        let instr = &vm.runtime.program().functions[site.function].code[site.pc];
        let (Some(dst), Some(noted)) = (instr.dst(), self.instrs.get_mut(&site)) else { return };
        // SAFETY: the register has just been written.
        let result = unsafe { vm.register(dst) };
        self.news.note(site, noted.result.add(result));
        match *instr {
            Instr::GetGlobal { .. } => noted.detail = Some(result.bits()),
            Instr::NewRecord { shape, .. } => {
                self.layouts
                    .extend(noted.result.class().and_then(Layout::of_class).map(|it| (shape, it)));
            }
            _ => {}
        }
    }

    fn note_header(&mut self, vm: &Interpreter, site: Site) {
        let functions = &vm.runtime.program().functions;
        let is_first_round =
            self.previous.is_some_and(|from| match functions[from.function].code[from.pc] {
                Instr::TailCall { .. } => false,
                Instr::Call { .. } => true,
                _ => from.function != site.function || from.pc < site.pc,
            });
        let is_later_round = self.previous.is_some() && !is_first_round;
        let noted = self.headers.entry(site).or_insert_with(|| {
            let unseen = vec![Seen::default(); functions[site.function].registers.into()];
            HeaderProfile { always: unseen.clone(), again: unseen }
        });
        vm.flow(site.function).live(site.pc).iter().for_each(|reg: Reg| {
            // SAFETY: the register is live.
            let value = unsafe { vm.register(reg) };
            let is_new = noted.always[reg.index()].add(value)
                | (is_later_round && noted.again[reg.index()].add(value));
            self.news.note(site, is_new);
        });
    }
}
