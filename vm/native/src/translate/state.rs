//! What the translator knows at a point in the code, and what is left of it where paths meet.

use super::Translator;
use super::counts::Tally;
use super::known::Place;
use crate::seen::Seen;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder};
use toyc_bytecode::{Instr, RegSet};
use toyc_vm::tier::Value;

#[derive(Clone, Default)]
pub struct State {
    /// The registers of every activation, outermost first.
    pub slots: Vec<Option<Slot>>,
    /// A block that leaves to a point since which nothing has been changed, and how many
    /// instructions ago that was. The interpreter can run them again, so guards share it.
    pub exit: Option<(Block, usize)>,
    pub known: Vec<(Place, Slot)>,
    /// Whether the path is seldom taken, and so is laid out after the rest.
    pub is_rare: bool,
    /// Whether it has taken room in the nursery since the top of the innermost loop.
    pub has_allocated: bool,
    pub tally: Tally,
}

/// What a register holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Constant(u64, Seen),
    Held(ir::Value, Type),
    /// One of the translator's unmade objects.
    Unmade {
        index: usize,
        class: u32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Any,
    /// Still in its tagged form, which adds and compares as it is.
    Int(Range),
    /// The only type that is not a tagged word.
    Float,
    Bool,
    /// A short string in which each character is one byte.
    Ascii,
    Object(u32),
}

/// Bounds on an integer, both included.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ALL: Range = Range { low: Value::MIN_INT, high: Value::MAX_INT };
    pub const NATURAL: Range = Range { low: 0, high: Value::MAX_INT };
    /// One instruction tests for these, tag and all. Every length is one, and so no sum or
    /// product of two can overflow.
    pub const SMALL: Range = Range { low: 0, high: (1 << 30) - 1 };

    pub fn of(n: i64) -> Range {
        Range { low: n, high: n }
    }

    /// The range to expect of integers of these kinds.
    pub fn expected(seen: Seen) -> Range {
        match seen.kinds & Seen::INTS {
            Seen::SMALL => Range::SMALL,
            kinds if kinds != 0 && kinds & Seen::NEGATIVE == 0 => Range::NATURAL,
            _ => Range::ALL,
        }
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn meet(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn join(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Type {
    /// The type to expect where these values have been seen.
    pub fn expected(seen: Seen) -> Type {
        match seen.class() {
            Some(class) => Type::Object(class),
            None if seen.only(Seen::INTS) => Type::Int(Range::expected(seen)),
            None if seen.only(Seen::FLOATS) => Type::Float,
            None if seen.only(Seen::BOOL) => Type::Bool,
            None if seen.only(Seen::ASCII) => Type::Ascii,
            None => Type::Any,
        }
    }

    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            (Type::Int(a), Type::Int(b)) => Type::Int(a.join(b)),
            _ if self == other => self,
            _ => Type::Any,
        }
    }

    pub fn machine_type(self) -> ir::Type {
        if self == Type::Float { F64 } else { I64 }
    }
}

impl Slot {
    /// A value that is no object.
    pub fn word(value: Value) -> Slot {
        Slot::Constant(value.bits(), Seen::of(value))
    }

    pub fn ty(self) -> Type {
        match self {
            Slot::Constant(bits, seen) if seen.only(Seen::INTS) => {
                Type::Int(Range::of(bits as i64 >> 1))
            }
            Slot::Constant(_, seen) => Type::expected(seen),
            Slot::Held(_, ty) => ty,
            Slot::Unmade { class, .. } => Type::Object(class),
        }
    }

    /// What two paths know of it together, if it is the same value on both.
    pub fn join(self, other: Slot) -> Option<Slot> {
        match (self, other) {
            (Slot::Held(a, x), Slot::Held(b, y)) if a == b => Some(Slot::Held(a, x.join(y))),
            _ => (self == other).then_some(self),
        }
    }

    /// What it will be: what is known, or failing that what has been `seen` in its place.
    pub fn likely(self, seen: Seen) -> Seen {
        match self {
            Slot::Constant(_, known) => known,
            Slot::Held(_, Type::Any) => seen,
            Slot::Held(_, Type::Int(_)) if seen.any(Seen::INTS) => {
                Seen::kinds(seen.kinds & Seen::INTS)
            }
            Slot::Held(_, Type::Int(_)) => Seen::kinds(Seen::INTS),
            Slot::Held(_, Type::Float) => Seen::kinds(Seen::FLOAT),
            Slot::Held(_, Type::Bool) => Seen::kinds(Seen::BOOL),
            Slot::Held(_, Type::Ascii) => Seen::kinds(Seen::ASCII),
            Slot::Held(_, Type::Object(class)) | Slot::Unmade { class, .. } => Seen::object(class),
        }
    }

    /// Whether it may refer to the heap, other than to a constant.
    pub fn may_be_young(self) -> bool {
        matches!(self, Slot::Held(_, Type::Any | Type::Object(_) | Type::Float))
    }
}

/// A path that has been put aside: a block that has no terminator yet, and what holds there.
pub struct Edge {
    block: Block,
    pub state: State,
}

impl Translator<'_> {
    /// Puts the current path aside.
    pub(super) fn suspend(&mut self) -> Option<Edge> {
        Some(Edge { state: self.state.take()?, block: self.cursor.current_block()? })
    }

    pub(super) fn take_up(&mut self, edge: Edge) {
        self.cursor.goto_bottom(edge.block);
        self.state = Some(edge.state);
    }

    /// Splits the path: carries on where `condition` is zero, and gives the other side.
    pub(super) fn fork(&mut self, condition: ir::Value) -> Edge {
        let (taken, next) = (self.new_block(), self.new_block());
        let branch = self.cursor.ins().brif(condition, taken, &[], next, &[]);
        self.branches.extend([(taken, branch), (next, branch)]);
        self.cursor.goto_bottom(next);
        Edge { block: taken, state: self.state().clone() }
    }

    pub(super) fn goto(&mut self, pc: usize) {
        if let Some(edge) = self.suspend() {
            self.body_mut().waiting.entry(pc).or_default().push(edge);
        }
    }

    /// Joins the current path with those that wait at `pc`.
    pub(super) fn arrive(&mut self, pc: usize) {
        self.body_mut().pc = pc;
        let Some(mut edges) = self.body_mut().waiting.remove(&pc) else { return };
        edges.extend(self.suspend());
        // An inlined function that returns `true` or `false` goes straight to where that leads.
        if let Instr::JumpIf { condition, is, target } = self.body().function.code[pc]
            && target.pc() > pc
            && !self.body().facts.is_header(pc)
        {
            let index = self.slot_index(condition);
            for (known, next) in [(is, target.pc()), (!is, pc + 1)] {
                let decided = edges.extract_if(.., |edge| {
                    edge.state.slots[index] == Some(Slot::word(Value::bool(known)))
                });
                let decided: Vec<Edge> = decided.collect();
                decided
                    .into_iter()
                    .for_each(|edge| self.body_mut().waiting.entry(next).or_default().push(edge));
            }
        }
        let (kept, base) = (self.body().facts.kept(pc), self.activation().base);
        edges.iter_mut().for_each(|edge| edge.state.retain(base, &kept));
        self.merge(edges);
    }

    /// Carries on from where `edges` meet.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) {
        if edges.len() <= 1 {
            return edges.pop().into_iter().for_each(|edge| self.take_up(edge));
        }
        let mut merged = edges[0].state.clone();
        for Edge { state, .. } in &edges {
            merged.exit =
                merged.exit.filter(|_| state.exit.map(|it| it.0) == merged.exit.map(|it| it.0));
            merged.is_rare &= state.is_rare;
            merged.has_allocated &= state.has_allocated;
            merged.known.retain_mut(|(place, slot)| {
                let other = state.known.iter().find(|it| it.0 == *place);
                other.and_then(|other| slot.join(other.1)).map(|joined| *slot = joined).is_some()
            });
        }

        let block = if merged.is_rare { self.cold_block() } else { self.new_block() };
        let mut params = Vec::new();
        for (index, slot) in merged.slots.iter_mut().enumerate() {
            let incoming: Option<Vec<Slot>> =
                edges.iter().map(|edge| edge.state.slots[index]).collect();
            *slot = incoming.map(|incoming| {
                let ty = incoming.iter().fold(incoming[0].ty(), |ty, slot| ty.join(slot.ty()));
                let same = incoming.iter().try_fold(incoming[0], |joined, &slot| joined.join(slot));
                same.unwrap_or_else(|| {
                    params.push((index, ty));
                    Slot::Held(
                        self.cursor.func.dfg.append_block_param(block, ty.machine_type()),
                        ty,
                    )
                })
            });
        }
        let tallies: Vec<Tally> = edges.iter().map(|edge| edge.state.tally).collect();
        merged.tally = self.merge_tallies(&tallies, block);
        for edge in edges {
            self.take_up(edge);
            self.jump_with(block, &params, None, merged.tally);
        }
        self.take_up(Edge { block, state: merged });
    }

    /// Ends the path by going to `block`. It takes these slots as these types, then `extra`, and
    /// then its tally.
    pub(super) fn jump_with(
        &mut self,
        block: Block,
        params: &[(usize, Type)],
        extra: Option<ir::Value>,
        tally: Tally,
    ) {
        let mut args = Vec::new();
        for &(index, ty) in params {
            // A variable that is only being kept alive may have gone on this path.
            let slot = self.state().slots[index].unwrap_or(Slot::word(Value::UNSET));
            args.push(BlockArg::Value(self.as_type(slot, ty)));
        }
        args.extend(extra.map(BlockArg::Value));
        args.extend(self.carry_tally(tally, block).into_iter().map(BlockArg::Value));
        self.cursor.ins().jump(block, &args);
        self.state = None;
    }

    /// Every register that holds `value` now holds `slot`, which says more about it.
    pub(super) fn learn(&mut self, value: ir::Value, slot: Slot) {
        self.state().learn(value, slot);
    }
}

impl State {
    pub fn learn(&mut self, value: ir::Value, slot: Slot) {
        let holders = self
            .slots
            .iter_mut()
            .flatten()
            .chain(self.known.iter_mut().map(|it| &mut it.1))
            .filter(|it| matches!(it, Slot::Held(held, _) if *held == value));
        holders.for_each(|holder| *holder = slot);
    }

    /// Forgets the registers of the frame at `base` that are not in `kept`.
    pub fn retain(&mut self, base: usize, kept: &RegSet) {
        for (index, slot) in self.slots[base..].iter_mut().enumerate() {
            *slot = slot.filter(|_| kept.contains(toyc_bytecode::Reg(index as u16)));
        }
    }
}
