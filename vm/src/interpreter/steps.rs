//! The fast paths of everything but calls. Arguments are constants wherever a step is used, so
//! each form compiles to just the code for its own case.

use super::cpu::Source::{Const, Either, Reg};
use super::cpu::{Cpu, Flow, Source};
use crate::heap::{Header, Kind, Layout, List, Object};
use crate::ops::{float_arith, holds, int_arith};
use crate::runtime::Runtime;
use crate::value::Value;
use toyc_bytecode::{Arith, Builtin, Comparison, Direction, FieldId, Operand};

/// What an operation on its way back to a step gives: one word, so that the step's own call of
/// the next handler can still be a jump.
#[derive(Clone, Copy)]
struct Answer(u64);

impl Answer {
    fn of<E>(outcome: Result<Value, E>) -> Answer {
        Answer(outcome.map_or(Value::NONE, Value::bits))
    }

    #[inline(always)]
    fn value(self) -> Option<Value> {
        // SAFETY: any other word came from a value just now.
        (self.0 != Value::NONE).then(|| unsafe { Value::from_bits(self.0) })
    }
}

impl Cpu<'_> {
    /// Two small integers. A constant was checked when the form was chosen.
    #[inline(always)]
    fn ints(&self, left: Source, right: Source) -> Option<(Value, Value)> {
        let (a, b) = (self.get(left), self.get(right));
        let both = match (left, right) {
            (_, Const(_)) => a.is_int(),
            (Const(_), _) => b.is_int(),
            _ => a.both_ints(b),
        };
        both.then_some((a, b))
    }

    /// Two floats. A constant is kept decoded in the op's spare place.
    #[inline(always)]
    fn floats(&self, left: Source, right: Source) -> Option<(f64, f64)> {
        let (a, b, decoded) =
            (self.get(left), self.get(right), f64::from_bits(self.get(Const(2)).bits()));
        // Taking the last step's result as it is saves tagging and untagging it in between.
        let regs = self.op().regs;
        match (left, right, self.last_float) {
            (Reg(_), Const(_), Some((reg, x))) if regs[0] == reg => return Some((x, decoded)),
            (Reg(_), Reg(_), Some((reg, x))) if regs[0] == reg => return Some((x, b.as_float()?)),
            (_, Reg(_), Some((reg, y))) if regs[1] == reg => {
                return Some((if let Const(_) = left { decoded } else { a.as_float()? }, y));
            }
            _ => {}
        }
        match (left, right) {
            (_, Const(_)) => Some((a.as_float()?, decoded)),
            (Const(_), _) => Some((decoded, b.as_float()?)),
            _ => a.both_floats(b).then(|| (a.untag_float(), b.untag_float())),
        }
    }

    #[inline(always)]
    pub fn int_arith(&mut self, op: Arith, left: Source, right: Source) -> Option<Flow> {
        let (a, b) = self.ints(left, right)?;
        self.give(int_arith(op, a, b)?)
    }

    /// `mod` by a constant power of two.
    #[inline(always)]
    pub fn low_bits(&mut self) -> Option<Flow> {
        let (a, b) = self.ints(Reg(0), Const(1))?;
        self.give(Value::from_doubled(a.doubled() & (b.doubled() - 2)))
    }

    /// `div` by a constant power of two.
    #[inline(always)]
    pub fn high_bits(&mut self) -> Option<Flow> {
        let (a, _) = self.ints(Reg(0), Const(1))?;
        self.give(Value::from_doubled(a.doubled() >> self.op().cache & !1))
    }

    #[inline(always)]
    pub fn float_arith(&mut self, op: Arith, left: Source, right: Source) -> Option<Flow> {
        let (a, b) = self.floats(left, right)?;
        let result = float_arith(op, a, b)?;
        self.last_float = Some((self.op().dst, result));
        self.give(Value::float(result)?)
    }

    /// Arithmetic that gives a float, on any mixture of floats and integers.
    #[inline(always)]
    pub fn mixed_arith(&mut self, op: Arith) -> Option<Flow> {
        let (a, b) = (self.get(Either(0)), self.get(Either(1)));
        if op != Arith::Divide && a.both_ints(b) {
            return self.give(int_arith(op, a, b)?);
        }
        self.give(Value::float(float_arith(op, exact_float(a)?, exact_float(b)?)?)?)
    }

    #[inline(always)]
    pub fn any_arith(&mut self) -> Option<Flow> {
        #[inline(never)]
        fn arith(runtime: &mut Runtime, op: u8, a: Value, b: Value) -> Answer {
            // SAFETY: `quicken` stored an `Arith` in the selector.
            Answer::of(runtime.arith(unsafe { std::mem::transmute::<u8, Arith>(op) }, a, b))
        }
        let (op, a, b) = (self.op().selector, self.get(Either(0)), self.get(Either(1)));
        let answer = arith(&mut self.vm.runtime, op, a, b);
        self.give_answer(answer)
    }

    #[inline(always)]
    fn give_answer(&mut self, answer: Answer) -> Option<Flow> {
        let flow = self.give(answer.value()?)?;
        self.after_operation(flow)
    }

    #[inline(always)]
    pub fn negate(&mut self) -> Option<Flow> {
        let value = self.get(Reg(0));
        match value.as_float() {
            Some(x) => self.give(Value::float(-x)?),
            None => self.give(int_arith(
                Arith::Subtract,
                Value::size(0),
                value.is_int().then_some(value)?,
            )?),
        }
    }

    #[inline(always)]
    pub fn int_jump(&mut self, op: Comparison, right: Source) -> Option<Flow> {
        let (a, b) = self.ints(Reg(0), right)?;
        self.branch(holds(op, a.doubled(), b.doubled()))
    }

    #[inline(always)]
    pub fn float_jump(&mut self, op: Comparison, right: Source) -> Option<Flow> {
        let (a, b) = self.floats(Reg(0), right)?;
        // With NaN about, "not less" is not "greater or equal", so the sense stays separate.
        self.branch(holds(op, a, b) == (self.op().cache != 0))
    }

    /// Compares with something that equals only the very same word.
    #[inline(always)]
    pub fn atom_jump(&mut self, is: bool, right: Source) -> Option<Flow> {
        let (a, b) = (self.get(Reg(0)), self.get(right));
        (matches!(right, Const(_)) || b.is_atom()).then_some(())?;
        self.branch((a == b) == is)
    }

    #[inline(always)]
    fn any_comparison(&mut self) -> Answer {
        #[inline(never)]
        fn compare(runtime: &mut Runtime, op: u8, a: Value, b: Value) -> Answer {
            // SAFETY: `quicken` stored a `Comparison` in the selector.
            let op = unsafe { std::mem::transmute::<u8, Comparison>(op) };
            Answer::of(runtime.compare(op, a, b).map(Value::bool))
        }
        let (op, a, b) = (self.op().selector, self.get(Either(0)), self.get(Either(1)));
        compare(&mut self.vm.runtime, op, a, b)
    }

    #[inline(always)]
    pub fn any_compare(&mut self) -> Option<Flow> {
        let answer = self.any_comparison();
        self.give_answer(answer)
    }

    #[inline(always)]
    pub fn any_jump(&mut self) -> Option<Flow> {
        let answer = self.any_comparison().value()?;
        let flow = self.branch(answer == Value::bool(self.op().cache != 0))?;
        self.after_operation(flow)
    }

    #[inline(always)]
    pub fn jump_if(&mut self, is: bool) -> Option<Flow> {
        let condition = self.get(Reg(0));
        if condition == Value::bool(is) {
            return self.branch(true);
        }
        (condition == Value::bool(!is)).then(|| self.next())?
    }

    #[inline(always)]
    pub fn for_start(&mut self, past: Comparison) -> Option<Flow> {
        let ((first, limit), step) = (self.ints(Either(0), Either(1))?, self.get(Either(2)));
        step.as_int().filter(|&step| step > 0)?;
        self.branch(holds(past, first.doubled(), limit.doubled()))
    }

    #[inline(always)]
    pub fn for_next(&mut self, direction: Direction, limit: Source, step: Source) -> Option<Flow> {
        let ((counter, limit), step) = (self.ints(Reg(0), limit)?, self.ints(Reg(0), step)?.1);
        let (op, within) = match direction {
            Direction::Up => (Arith::Add, Comparison::LessEqual),
            Direction::Down => (Arith::Subtract, Comparison::GreaterEqual),
        };
        let next = int_arith(op, counter, step)?;
        if !holds(within, next.doubled(), limit.doubled()) {
            return self.next().and(Some(Flow::Branched));
        }
        self.set(self.op().regs[0], next);
        self.go(self.op().target, Flow::Next)
    }

    #[inline(always)]
    pub fn each_next(&mut self) -> Option<Flow> {
        let index = self.get(Reg(1));
        let Some(slot) = self.get(Reg(0)).as_list()?.slot(index) else { return self.branch(true) };
        self.set(self.op().regs[1], Value::from_doubled(index.doubled() + 2));
        // SAFETY: the slot is one of the list's.
        self.give(unsafe { *slot })
    }

    #[inline(always)]
    pub fn any_each_next(&mut self) -> Option<Flow> {
        /// Stores the next position itself, so that its answer is one word.
        #[inline(never)]
        fn next_item(items: Value, position: &mut Value) -> Answer {
            let next = items.next_item(*position).inspect(|&(_, after)| *position = after);
            Answer::of(next.map(|(item, _)| item).ok_or(()))
        }
        // SAFETY: see `Cpu`.
        let position = unsafe { &mut *self.fp.add(self.op().regs[1].into()) };
        match next_item(self.get(Reg(0)), position).value() {
            Some(item) => self.give(item),
            None => self.branch(true),
        }
    }

    #[inline(always)]
    fn global(&self) -> *mut Value {
        self.op().target.cast()
    }

    #[inline(always)]
    pub fn get_global(&mut self) -> Option<Flow> {
        // SAFETY: globals move only when a program is loaded, which resets every form.
        let value = unsafe { *self.global() };
        (value != Value::UNSET).then(|| self.give(value))?
    }

    #[inline(always)]
    pub fn set_global(&mut self) -> Option<Flow> {
        // SAFETY: as in `get_global`.
        unsafe { *self.global() = self.get(Either(0)) };
        self.next()
    }

    /// The field that the op has cached, if operand 0 is of the class that it was cached for.
    #[inline(always)]
    fn cached_field(&self) -> Option<*mut Value> {
        let object = self.get(Reg(0)).as_object()?;
        (object.header().class() == self.op().cache).then(|| object.slot(self.op().regs[2].into()))
    }

    /// Reads from a record, a cell or a closure.
    #[inline(always)]
    pub fn get_field(&mut self) -> Option<Flow> {
        let field = self.cached_field()?;
        // SAFETY: all objects of a class have the same fields.
        let mut value = unsafe { *field };
        if value == Value::RAW_FLOAT {
            std::hint::cold_path();
            // SAFETY: the field's second word is this far on.
            value = Value::float(unsafe { *field.add(self.op().selector.into()).cast() })?;
        }
        self.give(value)
    }

    /// For a place that meets records of several shapes, or asks a string's `length`.
    #[inline(always)]
    pub fn any_get_field(&mut self) -> Option<Flow> {
        #[inline(never)]
        fn get_field(runtime: &mut Runtime, record: Value, field: u32) -> Answer {
            Answer::of(runtime.get_field(record, FieldId::from_u32(field)))
        }
        let (record, field) = (self.get(Reg(0)), self.op().cache);
        let answer = get_field(&mut self.vm.runtime, record, field);
        self.give_answer(answer)
    }

    #[inline(always)]
    pub fn set_field(&mut self) -> Option<Flow> {
        self.store(self.cached_field()?, self.get(Either(1)))
    }

    #[inline(always)]
    fn store(&mut self, slot: *mut Value, value: Value) -> Option<Flow> {
        // SAFETY: both callers pass a field of a live object.
        unsafe { self.vm.runtime.heap.try_write(slot, value) }.then(|| self.next())?
    }

    #[inline(always)]
    pub fn get_item(&mut self, index: Source) -> Option<Flow> {
        // SAFETY: the slot is one of the list's.
        self.give(unsafe { *self.get(Reg(0)).as_list()?.slot(self.get(index))? })
    }

    #[inline(always)]
    pub fn set_item(&mut self, index: Source, src: Source) -> Option<Flow> {
        self.store(self.get(Reg(0)).as_list()?.slot(self.get(index))?, self.get(src))
    }

    #[inline(always)]
    pub fn any_get_index(&mut self) -> Option<Flow> {
        #[inline(never)]
        fn get_index(runtime: &mut Runtime, container: Value, index: Value) -> Answer {
            Answer::of(runtime.get_index(container, index))
        }
        let (container, index) = (self.get(Reg(0)), self.get(Either(1)));
        let answer = get_index(&mut self.vm.runtime, container, index);
        self.give_answer(answer)
    }

    #[inline(always)]
    pub fn any_set_index(&mut self) -> Option<Flow> {
        #[inline(never)]
        fn set_index(runtime: &mut Runtime, container: Value, index: Value, src: Value) -> bool {
            runtime.set_index(container, index, src).is_ok()
        }
        let (container, index, src) = (self.get(Reg(0)), self.get(Either(1)), self.get(Either(2)));
        set_index(&mut self.vm.runtime, container, index, src).then_some(())?;
        let flow = self.next()?;
        self.after_operation(flow)
    }

    #[inline(always)]
    pub fn push(&mut self) -> Option<Flow> {
        let (list, item) = (self.get(Reg(0)).as_list()?, self.get(Either(1)));
        self.vm.runtime.heap.try_push(list, item).then(|| self.give(Value::NIL))?
    }

    #[inline(always)]
    pub fn sqrt(&mut self) -> Option<Flow> {
        let x = exact_float(self.get(Reg(0))).filter(|&x| x >= 0.0)?;
        self.give(Value::float(x.sqrt())?)
    }

    /// `min` or `max` of two integers: the first, if it is `wanted` to the second.
    #[inline(always)]
    pub fn int_extreme(&mut self, wanted: Comparison) -> Option<Flow> {
        let (a, b) = self.ints(Either(0), Either(1))?;
        self.give(if holds(wanted, a.doubled(), b.doubled()) { a } else { b })
    }

    /// A built-in with up to two arguments, whose failure can safely be met again.
    #[inline(always)]
    pub fn any_builtin(&mut self) -> Option<Flow> {
        #[inline(never)]
        fn builtin(runtime: &mut Runtime, which: u8, count: u32, a: Value, b: Value) -> Answer {
            Answer::of(runtime.builtin(Builtin::ALL[usize::from(which)], &[a, b][..count as usize]))
        }
        let (which, count) = (self.op().selector, self.op().cache);
        let (a, b) = (self.get(Either(0)), self.get(Either(1)));
        let answer = builtin(&mut self.vm.runtime, which, count, a, b);
        self.give_answer(answer)
    }

    #[inline(always)]
    pub fn new_float_record(&mut self) -> Option<Flow> {
        self.new_object(self.op().selector.into(), Layout::of_class(self.op().cache)?.raw_words())
    }

    /// Makes a record, a closure or a cell of `count` operands.
    #[inline(always)]
    pub fn new_object(&mut self, count: usize, raw_words: usize) -> Option<Flow> {
        let header = Header::with_class(self.op().cache, count + raw_words);
        let address = self.vm.runtime.heap.bump(1 + count + raw_words)?;
        // SAFETY: `bump` made the room.
        let object = unsafe { Object::place(address, header) };
        self.fill(object, count);
        self.give(object.value())
    }

    #[inline(always)]
    pub fn new_list(&mut self) -> Option<Flow> {
        let count = self.op().selector.into();
        let capacity = List::literal_capacity(count);
        let address = self.vm.runtime.heap.bump(List::words(capacity))?;
        // SAFETY: `bump` made the room.
        let (list, array) = unsafe { List::place(address, count, capacity) };
        self.fill(array, count);
        self.give(list.value())
    }

    /// Copies the instruction's `count` operands to the object's fields.
    #[inline(always)]
    fn fill(&mut self, object: Object, count: usize) {
        debug_assert!(object.header().kind() < Kind::Bytes);
        // SAFETY: the object has `count` fields. Where there are more operands than an op holds,
        // its target is the instruction's own list of them, whose constants exist.
        unsafe {
            for n in 0..3 {
                if n < count {
                    *object.slot(n) = self.get(Either(n));
                }
            }
            for n in 3..count {
                *object.slot(n) = match *self.op().target.cast::<Operand>().add(n) {
                    Operand::Reg(reg) => self.reg(reg.0),
                    Operand::Const(id) => *self.vm.runtime.constants.get(id).unwrap_unchecked(),
                };
            }
        }
    }
}

/// A float, or an integer that is exactly one.
#[inline(always)]
pub fn exact_float(value: Value) -> Option<f64> {
    match value.as_int() {
        Some(n) => (-(1 << 53)..=1 << 53).contains(&n).then_some(n as f64),
        None => value.as_float(),
    }
}
