//! Finding the work that an innermost loop need not do in every round.

use super::Translator;
use crate::analysis::Loop;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use foldhash::HashMap;
use toyc_bytecode::{Arith, Builtin, Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Kind, Layout};

/// How far into a loop to look.
const MAX_SURVEYED: usize = 100;
/// A longer loop could keep an interrupt waiting, and hardly notices a check for one.
const MAX_BOUNDED: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It gives the same value in every round.
    Fixed,
    /// It gives an integer that only ever moves one way, as the loop's counter does.
    Moving,
    /// It indexes something fixed.
    Indexes,
    /// It indexes a fixed list at a moving index, so it is in range if it is at both ends.
    Sweeps,
}

pub struct Survey {
    /// By instruction, in order.
    pub roles: Vec<(usize, Role)>,
    /// The register that nothing changes but the `ForNext` at the loop's end.
    pub counter: Option<Reg>,
    pub resizes_lists: bool,
    /// Whether it is short, and can have no more rounds than some list or string is long.
    pub is_bounded: bool,
}

/// What is known of the registers part of the way through a round.
struct Round<'a> {
    this: &'a Loop,
    counter: Option<Reg>,
    /// Each with the instruction that wrote it.
    written: Vec<(Reg, usize, Role)>,
}

impl Round<'_> {
    fn role(&self, operand: Operand) -> Option<Role> {
        match operand {
            Operand::Reg(reg) if self.counter == Some(reg) => Some(Role::Moving),
            Operand::Reg(reg) if self.this.assigned.contains(reg) => {
                self.written.iter().find(|it| it.0 == reg).map(|it| it.2)
            }
            _ => Some(Role::Fixed),
        }
    }

    fn is_fixed(&self, reg: Reg) -> bool {
        self.role(Operand::Reg(reg)) == Some(Role::Fixed)
    }
}

impl<'a> Translator<'a> {
    /// `this` has no loops or calls in it. A `cautious` survey takes in only what every round is
    /// sure to do.
    pub(super) fn survey(&self, this: &Loop, cautious: bool) -> Survey {
        // An item can be loaded once only if every list that is stored to can be told from its own.
        let hopeful = (!cautious).then(|| self.survey_with(this, false, true)).filter(|survey| {
            let has_role = |pc: usize| survey.roles.iter().any(|it| it.0 == pc);
            self.code_of_loop(this)
                .all(|(pc, it)| !matches!(it, Instr::SetIndex { .. }) || has_role(pc))
        });
        hopeful.unwrap_or_else(|| self.survey_with(this, cautious, false))
    }

    fn survey_with(&self, this: &Loop, cautious: bool, lists_differ: bool) -> Survey {
        let (function, code) = (self.body().function, self.code_of_loop(this));
        let counter =
            self.counter_of(this).filter(|_| !cautious && !self.calls(this, Builtin::Pop));
        let mut round = Round { this, counter, written: Vec::new() };
        // For each label, the first instruction that can jump to it.
        let mut labels: HashMap<usize, usize> =
            function.handlers.iter().map(|handler| (handler.target.pc(), 0)).collect();
        let (mut roles, mut is_scaled) = (Vec::new(), false);
        // Whether a test has been passed that may be there to guard what moves, or what is fixed.
        let (mut guards_moving, mut guards_fixed) = (false, false);

        for (pc, instr) in code.clone().take(MAX_SURVEYED) {
            if let Some(&from) = labels.get(&pc) {
                round.written.retain(|it| it.1 < from);
            }
            let seen = self.seen_at(Site { pc, ..self.site() });
            let role = seen.and_then(|seen| self.role_of(instr, &seen, &round, lists_differ));
            let role = match instr {
                _ if !guards_moving || (!guards_fixed && role == Some(Role::Fixed)) => role,
                Instr::GetIndex { .. } | Instr::SetIndex { .. } => role.and(Some(Role::Indexes)),
                _ => None,
            };
            roles.extend(role.map(|role| (pc, role)));
            round.written.retain(|it| instr.writes().all(|written| written != it.0));
            if let (Some(dst), Some(role @ (Role::Fixed | Role::Moving))) = (instr.dst(), role) {
                round.written.push((dst, pc, role));
                is_scaled |= role == Role::Moving
                    && matches!(instr, Instr::Arith { op: Arith::Multiply, .. });
            }
            if let Some(target) = instr.target() {
                labels.entry(target.pc()).or_insert(pc);
                let (mut tests_data, mut is_fixed) = (!instr.falls_through(), true);
                instr.for_each_operand(|operand| {
                    tests_data |= round.role(operand).is_none();
                    is_fixed &= round.role(operand) == Some(Role::Fixed);
                });
                guards_moving |= cautious || !tests_data;
                guards_fixed |= cautious || (!tests_data && is_fixed);
            }
        }

        let resizes_lists = self.resizes_lists(this);
        let goes_back =
            |it: &(usize, &Instr)| it.1.target().is_some_and(|to| to.pc() == this.header);
        let is_bounded = match function.code[this.header] {
            _ if this.end - this.header > MAX_BOUNDED => false,
            Instr::EachNext { index, .. }
                if roles.first() == Some(&(this.header, Role::Indexes)) =>
            {
                !resizes_lists && self.writes_of(this, index) == 1
            }
            _ => {
                roles.iter().any(|it| it.1 == Role::Sweeps)
                    && !is_scaled
                    && code.filter(goes_back).count() == 1
            }
        };
        Survey { roles, counter, resizes_lists, is_bounded }
    }

    fn role_of(
        &self,
        instr: &Instr,
        seen: &InstrProfile,
        round: &Round,
        lists_differ: bool,
    ) -> Option<Role> {
        let code = self.code_of_loop(round.this).map(|it| it.1);
        let is_overwritten = code.clone().any(|other| overwrites(other, instr));
        let class = seen.operands[0].class();
        let (on_list, on_text) =
            (class == Some(Kind::List as u32), class == Some(Kind::Text as u32));
        let is_fixed = match *instr {
            Instr::Move { src, .. } => return round.role(src),
            Instr::Arith { op, left, right, .. } => match (round.role(left)?, round.role(right)?) {
                (Role::Fixed, Role::Fixed) => {
                    seen.result.only(Seen::INTS) || seen.result.only(Seen::FLOATS)
                }
                (Role::Moving, Role::Moving) => false,
                _ => {
                    let keeps_order = matches!(op, Arith::Add | Arith::Subtract | Arith::Multiply);
                    return (keeps_order && seen.result.only(Seen::INTS)).then_some(Role::Moving);
                }
            },
            Instr::GetGlobal { .. } => seen.detail.is_some() && !is_overwritten,
            Instr::GetCapture { closure, .. } => round.is_fixed(closure),
            Instr::GetField { record, .. } if class.and_then(Layout::of_class).is_some() => {
                round.is_fixed(record) && !is_overwritten
            }
            Instr::Builtin { builtin: Builtin::Len, ref args, spread: false, .. } => {
                round.role(args[0]) == Some(Role::Fixed)
                    && (on_text || (on_list && !self.resizes_lists(round.this)))
            }
            Instr::GetIndex { container, index, .. } if on_text && round.is_fixed(container) => {
                return round.role(index).filter(|&it| it == Role::Fixed).or(Some(Role::Indexes));
            }
            Instr::GetIndex { container, index, .. } | Instr::SetIndex { container, index, .. }
                if on_list && round.is_fixed(container) =>
            {
                // A list that has no name of its own may well be the row that is stored to.
                let is_named = !round.this.assigned.contains(container);
                let is_apart = lists_differ && (is_named || seen.result.class() == class);
                let changes = |other: &Instr| match *other {
                    Instr::SetIndex { container: to, .. } => {
                        !is_apart || (is_named && to == container)
                    }
                    Instr::Builtin { builtin, .. } => builtin == Builtin::Pop,
                    _ => false,
                };
                let stays = !code.clone().any(changes);
                return Some(match round.role(index) {
                    Some(Role::Fixed) if stays && instr.dst().is_some() => Role::Fixed,
                    Some(Role::Moving) => Role::Sweeps,
                    _ => Role::Indexes,
                });
            }
            Instr::EachNext { items, .. } if (on_list || on_text) && round.is_fixed(items) => {
                return Some(Role::Indexes);
            }
            _ => false,
        };
        is_fixed.then_some(Role::Fixed)
    }

    fn counter_of(&self, this: &Loop) -> Option<Reg> {
        let (pc, last) = self.code_of_loop(this).next_back()?;
        let Instr::ForNext { counter, limit, step, .. } = *last else { return None };
        let stays = |it: Operand| !matches!(it, Operand::Reg(reg) if this.assigned.contains(reg));
        let seen = self.seen_at(Site { pc, ..self.site() })?;
        let is_small = seen.operands.iter().all(|it| it.only(Seen::INTS));
        (is_small && stays(limit) && stays(step) && self.writes_of(this, counter) == 1)
            .then_some(counter)
    }

    fn code_of_loop(
        &self,
        this: &Loop,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Instr)> + Clone + use<'a> {
        (this.header..this.end).zip(&self.body().function.code[this.header..this.end])
    }

    fn writes_of(&self, this: &Loop, reg: Reg) -> usize {
        let handlers = self.body().function.handlers.iter();
        let caught = handlers.filter(|it| (this.header..this.end).contains(&it.target.pc()));
        let written = self.code_of_loop(this).flat_map(|(_, instr)| instr.writes());
        written.chain(caught.map(|it| it.dst)).filter(|&it| it == reg).count()
    }

    fn calls(&self, this: &Loop, wanted: Builtin) -> bool {
        self.code_of_loop(this)
            .any(|(_, instr)| matches!(*instr, Instr::Builtin { builtin, .. } if builtin == wanted))
    }

    fn resizes_lists(&self, this: &Loop) -> bool {
        self.calls(this, Builtin::Push)
            || self.calls(this, Builtin::Pop)
            || self.code_of_loop(this).any(|(_, instr)| matches!(instr, Instr::Extend { .. }))
    }
}

/// Whether `store` may change the global or the field that `load` reads.
fn overwrites(store: &Instr, load: &Instr) -> bool {
    match (store, load) {
        (Instr::SetGlobal { global: set, .. }, Instr::GetGlobal { global, .. }) => set == global,
        (Instr::SetField { field: set, .. }, Instr::GetField { field, .. }) => set == field,
        _ => false,
    }
}
