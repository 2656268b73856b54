//! Comparisons and branches. Each side of a branch learns what the comparison implies.

use super::Translator;
use super::guards::Int;
use super::infinities::are_ints_and_infinities;
use super::state::{Edge, Range, Slot, State, Type};
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::Comparison;
use toyc_vm::tier::{Kind, Layout, Value};

/// A side of a branch is rare if the other has been taken this many times as often.
const RARE: u32 = 16;

/// A condition that has not been emitted yet, so that it can be emitted in either sense.
#[derive(Clone, Copy)]
pub enum Test {
    Known(bool),
    Ints(IntCC, Int, Int),
    Words(IntCC, ir::Value, ir::Value),
    Floats(FloatCC, ir::Value, ir::Value),
}

impl Test {
    pub fn ints(condition: IntCC, a: Int, b: Int) -> Test {
        let is_possible = |condition: IntCC| implied(condition, a.range, b.range).is_some();
        match (is_possible(condition), is_possible(condition.complement())) {
            (true, true) => Test::Ints(condition, a, b),
            (holds, _) => Test::Known(holds),
        }
    }

    /// The test that holds when this one gives `is`.
    pub fn giving(self, is: bool) -> Test {
        match self {
            _ if is => self,
            Test::Known(holds) => Test::Known(!holds),
            Test::Ints(condition, a, b) => Test::Ints(condition.complement(), a, b),
            Test::Words(condition, a, b) => Test::Words(condition.complement(), a, b),
            Test::Floats(condition, a, b) => Test::Floats(condition.complement(), a, b),
        }
    }

    /// Tells a state in which the test holds what follows from that.
    fn teach(self, state: &mut State) {
        if let Test::Ints(condition, a, b) = self
            && let Some((left, right)) = implied(condition, a.range, b.range)
        {
            state.learn(a.value, Int { range: left, ..a }.slot());
            state.learn(b.value, Int { range: right, ..b }.slot());
        }
    }
}

/// What is left of two ranges where `condition` holds, unless it cannot.
fn implied(condition: IntCC, a: Range, b: Range) -> Option<(Range, Range)> {
    let below = |a: Range, b: Range, gap: i64| {
        (Range { high: a.high.min(b.high - gap), ..a }, Range { low: b.low.max(a.low + gap), ..b })
    };
    let without = |range: Range, other: Range| match other.constant() {
        Some(n) => Range {
            low: range.low + i64::from(range.low == n),
            high: range.high - i64::from(range.high == n),
        },
        None => range,
    };
    let (a, b) = match condition {
        IntCC::Equal => (a.meet(b), a.meet(b)),
        IntCC::NotEqual => (without(a, b), without(b, a)),
        IntCC::SignedLessThan => below(a, b, 1),
        IntCC::SignedLessThanOrEqual => below(a, b, 0),
        _ => return implied(condition.swap_args(), b, a).map(|(b, a)| (a, b)),
    };
    (!a.is_empty() && !b.is_empty()).then_some((a, b))
}

impl Translator<'_> {
    pub(super) fn compare(
        &mut self,
        op: Comparison,
        left: Slot,
        right: Slot,
        seen: &InstrProfile,
    ) -> Test {
        if let Some(test) = self.compare_with_literal(op, left, right, seen) {
            return test;
        }
        let (a, b) = (left.likely(seen.operands[0]), right.likely(seen.operands[1]));
        let (on_ints, on_floats) = match op {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::GreaterEqual => {
                (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual)
            }
            Comparison::In => return self.contains(right, left, seen),
        };
        let (numbers, atoms) = (Seen::NUMBERS, Seen::ATOMS);
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        // These equal nothing but themselves, whatever the other side is.
        let is_unique = |slot: Slot| match (slot, slot.ty()) {
            (Slot::Constant(_, known), _) if known.only(atoms) => true,
            (_, Type::Object(class)) => {
                Layout::of_class(class).is_some() || class as u8 == Kind::Function as u8
            }
            (_, ty) => ty == Type::Bool || ty == Type::Ascii,
        };

        if is_equality && (is_unique(left) || is_unique(right)) {
            self.same_word(left, right).giving(op == Comparison::Equal)
        } else if a.only(Seen::INTS) && b.only(Seen::INTS) {
            let (x, y) = (self.int(left, a), self.int(right, b));
            Test::ints(on_ints, x, y)
        } else if are_ints_and_infinities(a, b) {
            self.compare_ranks(on_ints, (left, a), (right, b))
        } else if a.only(numbers)
            && b.only(numbers)
            && (a.only(Seen::FLOATS) || b.only(Seen::FLOATS))
        {
            self.compare_floats(on_floats, (left, a), (right, b))
        } else if is_equality && (a.only(atoms) || b.only(atoms)) {
            let atom = self.tagged(if a.only(atoms) { left } else { right });
            let is_not_atom = self.is_not_atom(atom);
            self.leave_if(is_not_atom);
            self.same_word(left, right).giving(op == Comparison::Equal)
        } else if is_equality
            && (a.only(Seen::INTS) || b.only(Seen::INTS))
            && !a.any(Seen::FLOAT)
            && !b.any(Seen::FLOAT)
        {
            // Nothing but a float equals an integer without being the same word, and no float on
            // the heap is as near to 1 as that.
            let (int, other, seen) =
                if a.only(Seen::INTS) { (left, right, a) } else { (right, left, b) };
            let (int, other) = (self.int(int, seen).value, self.tagged(other));
            let is_not_float = self.is_not_float(other);
            let is_float = self.test(IntCC::Equal, is_not_float, 0);
            self.leave_if(is_float);
            Test::Words(on_ints, int, other)
        } else if a.only(Seen::SHORT_TEXTS) && b.only(Seen::SHORT_TEXTS) {
            Test::Words(on_ints.unsigned(), self.short_rank(left), self.short_rank(right))
        } else if is_equality && [a, b].iter().all(|it| it.only_with(atoms, Kind::Text)) {
            self.same_text(left, right).giving(op == Comparison::Equal)
        } else {
            let (x, y) = (self.tagged(left), self.tagged(right));
            let in_general = |this: &mut Self| {
                let test = match a.only(numbers) && b.only(numbers) {
                    true => this.compare_floats(on_floats, (left, a), (right, b)),
                    false => this.compare_slowly(op, x, y),
                };
                this.condition(test)
            };
            let as_words = |this: &mut Self| this.cursor.ins().icmp(on_ints, x, y);
            let holds = if a.any(Seen::INTS) && b.any(Seen::INTS) {
                let not_ints = self.are_not_ints(x, y);
                self.either(not_ints, false, in_general, as_words)
            } else {
                in_general(self)
            };
            self.is_set(holds)
        }
    }

    /// The test that holds where a condition is not zero.
    pub(super) fn is_set(&mut self, condition: ir::Value) -> Test {
        Test::Words(IntCC::NotEqual, condition, self.cursor.ins().iconst(I8, 0))
    }

    fn compare_floats(&mut self, op: FloatCC, left: (Slot, Seen), right: (Slot, Seen)) -> Test {
        self.require_exact(left.0, left.1);
        self.require_exact(right.0, right.1);
        let [x, y] = self.floats(left, right);
        Test::Floats(op, x, y)
    }

    fn contains(&mut self, container: Slot, item: Slot, seen: &InstrProfile) -> Test {
        let keys = Seen::INTS | Seen::ATOMS | Seen::OBJECT;
        if self.is_map(container, seen.operands[1]) && item.likely(seen.operands[0]).only(keys) {
            return self.has_key(container, item, seen.operands[0]);
        }
        if let Some(test) = self.is_among_characters(container, item, seen.operands[0]) {
            return test;
        }
        let (item, container) = (self.tagged(item), self.tagged(container));
        self.compare_slowly(Comparison::In, item, container)
    }

    pub(super) fn compare_slowly(
        &mut self,
        op: Comparison,
        left: ir::Value,
        right: ir::Value,
    ) -> Test {
        let op = self.word(op as u64);
        let result = self.helper(helpers::compare as *const (), &[op, left, right]);
        self.is_word(Slot::Held(result, Type::Any), Value::TRUE)
    }

    /// Whether the slot is this very value, which is not a number.
    pub(super) fn is_word(&mut self, slot: Slot, word: Value) -> Test {
        self.same_word(slot, Slot::word(word))
    }

    /// One of the two is not a number.
    fn same_word(&mut self, left: Slot, right: Slot) -> Test {
        let possible = |slot: Slot| slot.likely(Seen::ANYTHING).kinds;
        match (left, right) {
            (Slot::Constant(a, _), Slot::Constant(b, _)) => Test::Known(a == b),
            _ if possible(left) & possible(right) == 0 => Test::Known(false),
            _ => Test::Words(IntCC::Equal, self.tagged(left), self.tagged(right)),
        }
    }

    /// Whether what has to be a boolean is `is`.
    pub(super) fn is_boolean(&mut self, slot: Slot, is: bool) -> Test {
        match slot {
            _ if slot.ty() == Type::Bool => {}
            Slot::Held(word, Type::Any) => {
                let as_false = self
                    .cursor
                    .ins()
                    .band_imm_s(word, !(Value::TRUE.bits() ^ Value::FALSE.bits()) as i64);
                let is_other = self.test(IntCC::NotEqual, as_false, Value::FALSE.bits() as i64);
                self.leave_if(is_other);
                self.learn(word, Slot::Held(word, Type::Bool));
            }
            _ => self.leave_always(),
        }
        self.is_word(slot, Value::bool(is))
    }

    pub(super) fn jump_if(&mut self, condition: Slot, is: bool, target: usize) {
        let test = self.is_word(condition, Value::bool(is));
        self.branch(test, true, target);
        if self.state.is_some() && condition.ty() != Type::Bool {
            let is_the_other = self.is_word(condition, Value::bool(!is));
            self.require(is_the_other, true);
        }
    }

    /// `Err` if the result is already known.
    fn emit_test(&mut self, test: Test) -> Result<ir::Value, bool> {
        Ok(match test {
            Test::Known(holds) => return Err(holds),
            Test::Ints(condition, a, b) => self.cursor.ins().icmp(condition, a.value, b.value),
            Test::Words(condition, a, b) => self.cursor.ins().icmp(condition, a, b),
            Test::Floats(condition, a, b) => self.cursor.ins().fcmp(condition, a, b),
        })
    }

    /// One where the test holds, and zero elsewhere.
    pub(super) fn condition(&mut self, test: Test) -> ir::Value {
        self.emit_test(test).unwrap_or_else(|holds| self.cursor.ins().iconst(I8, i64::from(holds)))
    }

    pub(super) fn boolean(&mut self, test: Test) -> Slot {
        match self.emit_test(test) {
            Err(holds) => Slot::word(Value::bool(holds)),
            Ok(condition) => {
                let (yes, no) = (self.word(Value::TRUE.bits()), self.word(Value::FALSE.bits()));
                Slot::Held(self.cursor.ins().select(condition, yes, no), Type::Bool)
            }
        }
    }

    /// Leaves unless the test gives `is`.
    pub(super) fn require(&mut self, test: Test, is: bool) {
        match self.emit_test(test.giving(!is)) {
            Err(false) => {}
            Err(true) => self.leave_always(),
            Ok(fails) => self.leave_if(fails),
        }
        test.giving(is).teach(self.state());
    }

    /// Goes to `target` where the test gives `is`, and carries on elsewhere.
    pub(super) fn branch(&mut self, test: Test, is: bool, target: usize) {
        self.branch_after(test.giving(is), target, |_| {});
    }

    /// Where the test holds, does `on_the_way` and goes to `target`.
    pub(super) fn branch_after(
        &mut self,
        test: Test,
        target: usize,
        on_the_way: impl FnOnce(&mut Self),
    ) {
        let (facts, pc) = (self.body().facts, self.body().pc);
        // A loop's exit is rare, but what follows it is not, so only a body's own tests are judged.
        let is_judged = target > pc && facts.innermost_loop(pc) == facts.innermost_loop(target);
        let [went_on, jumped] =
            self.seen().filter(|_| is_judged).map_or([0; 2], |seen| seen.branch.outcomes);
        // The side that carries on from a fork is laid out first. And Cranelift moves nothing out
        // of a loop once it has been through the loop's exit.
        let jumps_first = target <= pc || (is_judged && jumped.saturating_mul(4) >= went_on);
        let (jumping, going_on) = match self.emit_test(test.giving(!jumps_first)) {
            Err(holds) if holds == jumps_first => return,
            Err(_) => {
                on_the_way(self);
                return self.goto(target);
            }
            Ok(condition) => {
                let (other, this) = (Some(self.fork(condition)), self.suspend());
                if jumps_first { (this, other) } else { (other, this) }
            }
        };
        let take_up = |this: &mut Self, edge: Option<Edge>, holds: Test, is_rare: bool| {
            edge.into_iter().for_each(|edge| this.take_up(edge));
            if is_rare {
                this.mark_cold();
            }
            holds.teach(this.state());
        };
        take_up(self, jumping, test, jumped.saturating_mul(RARE) < went_on);
        on_the_way(self);
        self.goto(target);
        take_up(self, going_on, test.giving(false), went_on.saturating_mul(RARE) < jumped);
    }
}
