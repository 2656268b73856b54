//! Integers among infinities, as in a table of distances or a best score so far. Which of the
//! two a value is cannot be foreseen, so none of this branches on it.

use super::Translator;
use super::compare::Test;
use super::known::Place;
use super::state::{Range, Slot, Type};
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::Arith;
use toyc_vm::tier::Value;

const INFINITIES: [(u16, f64); 2] =
    [(Seen::INFINITY, f64::INFINITY), (Seen::MINUS_INFINITY, f64::NEG_INFINITY)];

/// Whether the operands have been integers and infinities, and nothing else.
pub fn are_ints_and_infinities(a: Seen, b: Seen) -> bool {
    let both = Seen::kinds(a.kinds | b.kinds);
    both.only(Seen::INTS | Seen::INFINITIES) && both.any(Seen::INTS) && both.any(Seen::INFINITIES)
}

/// The infinity, if there has been just one among integers.
pub fn only_infinity(a: Seen, b: Seen) -> Option<f64> {
    let found = INFINITIES.iter().find(|it| (a.kinds | b.kinds) & Seen::INFINITIES == it.0)?;
    are_ints_and_infinities(a, b).then_some(found.1)
}

/// Whether it has been a *distance*: a small integer from 0 up, or else infinity. As a word,
/// infinity is above all of those, so distances compare as they are.
fn is_distance(seen: Seen) -> bool {
    seen.only(Seen::SMALL | Seen::INFINITY)
}

impl Translator<'_> {
    fn distance(&mut self, slot: Slot) -> ir::Value {
        if let Type::Int(_) = slot.ty() {
            return self.int_within(slot, Range::SMALL).value;
        }
        let word = self.tagged(slot);
        let (_, finite) = self.zero_for(f64::INFINITY, word);
        let is_other = self.is_not_int(finite, Range::SMALL);
        self.leave_if(is_other);
        word
    }

    pub(super) fn compare_ranks(
        &mut self,
        condition: IntCC,
        left: (Slot, Seen),
        right: (Slot, Seen),
    ) -> Test {
        let are_distances = is_distance(left.1) && is_distance(right.1);
        let [x, y] = [left, right].map(|(slot, seen)| match are_distances {
            true if self.known(Place::SumOfDistances(slot.into())).is_some() => self.tagged(slot),
            true => self.distance(slot),
            false => self.rank(slot, seen),
        });
        Test::Words(condition, x, y)
    }

    /// A number that sorts as the slot does. An untagged integer leaves room at both ends.
    fn rank(&mut self, slot: Slot, seen: Seen) -> ir::Value {
        if !seen.any(Seen::INFINITIES) {
            let int = self.int(slot, seen);
            return self.cursor.ins().sshr_imm_u(int.value, 1);
        }
        let mut finite = self.tagged(slot);
        let mut rank = self.cursor.ins().sshr_imm_u(finite, 1);
        for (_, infinity) in INFINITIES.into_iter().filter(|it| seen.any(it.0)) {
            let is_infinite;
            (is_infinite, finite) = self.zero_for(infinity, finite);
            let end = self.word(infinity as i64 as u64);
            rank = self.cursor.ins().select(is_infinite, end, rank);
        }
        let is_other = self.is_not_int(finite, Range::ALL);
        self.leave_if(is_other);
        rank
    }

    pub(super) fn add_or_infinity(
        &mut self,
        (left, a): (Slot, Seen),
        (right, b): (Slot, Seen),
        infinity: f64,
    ) -> Slot {
        if is_distance(a) && is_distance(b) {
            let [x, y] = [left, right].map(|slot| self.distance(slot));
            let (sum, infinity) = (self.cursor.ins().iadd(x, y), self.word(word_of(infinity)));
            let sum = Slot::Held(self.cursor.ins().umin(sum, infinity), Type::Any);
            self.remember(Place::SumOfDistances(sum.into()), sum);
            return sum;
        }
        let [(x_is_infinite, x), (y_is_infinite, y)] = [left, right].map(|slot| {
            let word = self.tagged(slot);
            self.zero_for(infinity, word)
        });
        let is_other = self.are_not_ints(x, y);
        self.leave_if(is_other);
        let (sum, overflows) = self.checked(Arith::Add, x, y);
        self.leave_if(overflows);
        let infinity = self.word(word_of(infinity));
        let sum = self.cursor.ins().select(x_is_infinite, infinity, sum);
        Slot::Held(self.cursor.ins().select(y_is_infinite, infinity, sum), Type::Any)
    }

    /// Whether the word is this infinity, and the word with zero in place of that.
    fn zero_for(&mut self, infinity: f64, word: ir::Value) -> (ir::Value, ir::Value) {
        let (is_infinite, zero) =
            (self.test(IntCC::Equal, word, word_of(infinity) as i64), self.word(0));
        (is_infinite, self.cursor.ins().select(is_infinite, zero, word))
    }
}

fn word_of(infinity: f64) -> u64 {
    Value::float(infinity).expect("an infinity fits in a word").bits()
}
