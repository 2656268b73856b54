//! The functions that native code calls. Each is a thin wrapper of one of the VM's operations.
//!
//! A helper that cannot succeed gives [`Value::NONE`]. Native code then leaves, and the
//! interpreter runs the same instruction and raises the error itself.
//!
//! # Safety
//! Every helper must be given the context that native code was entered with, and real values.

use crate::context::Context;
use crate::exit::Exit;
use std::sync::atomic::Ordering::Relaxed;
use toyc_bytecode::{Arith, Builtin, Comparison, Instr};
use toyc_vm::tier::{self, Fault, Outcome, Runtime, Target, Value};

/// How much may be allocated for each byte of native stack before a collection is worth the
/// cost of leaving.
const ALLOCATION_PER_STACK_BYTE: usize = 128;

/// A NaN that arithmetic does not make.
pub const FLOAT_FAILURE: u64 = u64::MAX;

impl Context {
    fn runtime(&mut self) -> &mut Runtime {
        // SAFETY: nothing else uses the interpreter while native code runs.
        unsafe { &mut (*self.vm).runtime }
    }

    #[inline(always)]
    fn operate(&mut self, operation: impl FnOnce(&mut Runtime, &[Value]) -> Outcome) -> u64 {
        // A deep recursion can return for a long time without meeting any other check.
        if self.runtime().interrupter().native_limit().load(Relaxed) == usize::MAX {
            return Value::NONE;
        }
        // SAFETY: a value is a word, and each caller reads only those that native code has stored.
        let operands = unsafe { &*(&raw const self.scratch[..] as *const [Value]) };
        let result = operation(self.runtime(), operands);
        if self.runtime().heap.collection_is_due() {
            self.make_room(0);
        }
        result.map_or(Value::NONE, Value::bits)
    }

    /// The nursery is full. Puts the collection off if the stack is deep, or else has native
    /// code leave at its next check.
    #[inline(never)]
    fn make_room(&mut self, bytes: usize) {
        let here = 0u8;
        let in_use = self.stack_base.saturating_sub((&raw const here).addr());
        let runtime = self.runtime();
        let allowed = if runtime.options().stress {
            96
        } else {
            in_use.saturating_mul(ALLOCATION_PER_STACK_BYTE)
        };
        if !runtime.heap.postpone_collection(allowed, bytes) {
            runtime.heap.request_collection();
            runtime.interrupter().native_limit().store(usize::MAX, Relaxed);
        }
    }
}

pub extern "C" fn arith(context: &mut Context, op: Arith, left: Value, right: Value) -> u64 {
    context.operate(|runtime, _| runtime.arith(op, left, right))
}

/// On the bits of two floats. It gives [`FLOAT_FAILURE`] if it fails.
pub extern "C" fn float_arith(_: &mut Context, op: Arith, left: u64, right: u64) -> u64 {
    let result = tier::float_arith(op, f64::from_bits(left), f64::from_bits(right));
    result.map_or(FLOAT_FAILURE, f64::to_bits)
}

/// `(a * b + term) mod modulus`, on tagged integers from 0 up. A tag is a factor of two.
pub extern "C" fn reduce_product(_: &mut Context, a: u64, b: u64, term: u64, modulus: u64) -> u64 {
    ((u128::from(a) * u128::from(b / 2) + u128::from(term)) % u128::from(modulus)) as u64
}

pub extern "C" fn compare(context: &mut Context, op: Comparison, left: Value, right: Value) -> u64 {
    context.operate(|runtime, _| runtime.compare(op, left, right).map(Value::bool))
}

pub extern "C" fn get_index(context: &mut Context, container: Value, index: Value) -> u64 {
    context.operate(|runtime, _| runtime.get_index(container, index))
}

pub extern "C" fn set_index(
    context: &mut Context,
    container: Value,
    index: Value,
    src: Value,
) -> u64 {
    context.operate(|runtime, _| runtime.set_index(container, index, src).map(|()| Value::NIL))
}

pub extern "C" fn slice(context: &mut Context, container: Value, from: Value, to: Value) -> u64 {
    context.operate(|runtime, _| runtime.slice(container, from, to))
}

/// Where the key's value is in the map; 0 if it has none, and `NONE` if the key is no key.
pub extern "C" fn find(_: &mut Context, map: Value, key: Value) -> u64 {
    // A key on the heap takes calls to hash and compare. Apart from them, no register is saved.
    #[inline(never)]
    extern "C" fn find_object(map: Value, key: Value) -> u64 {
        address_in(map, key)
    }
    #[inline(always)]
    fn address_in(map: Value, key: Value) -> u64 {
        let Some(map) = map.as_map() else { return Value::NONE };
        let Some(key) = key.as_key() else { return Value::NONE };
        map.slot(key).map_or(0, |slot| slot.expose_provenance() as u64)
    }
    if key.is_object() { find_object(map, key) } else { address_in(map, key) }
}

/// The next item of a list or string, with its next position as the answer; "unset" at the end.
pub extern "C" fn next_item(context: &mut Context, items: Value, position: Value) -> u64 {
    let (item, next) = items.next_item(position).unwrap_or((Value::UNSET, position));
    context.answer = next.bits();
    item.bits()
}

/// Any other instruction, on `count` operands in the scratch area. A `ForNext` gives its next
/// counter, or `nil`.
pub extern "C" fn apply(context: &mut Context, instr: &Instr, count: usize) -> u64 {
    context.operate(|runtime, operands| match (instr, &operands[..count]) {
        (&Instr::ForNext { direction, .. }, &[counter, limit, step]) => {
            runtime.count_on(counter, limit, step, direction).map(|next| next.unwrap_or(Value::NIL))
        }
        (_, operands) => runtime.apply(instr, operands),
    })
}

/// Calls `callee` on `count` operands in the scratch area.
pub extern "C" fn builtin(context: &mut Context, callee: Value, count: usize) -> u64 {
    context.operate(|runtime, operands| call_builtin(runtime, callee, &operands[..count]))
}

/// Calls `callee` on the items of `list`.
pub extern "C" fn spread_builtin(context: &mut Context, callee: Value, list: Value) -> u64 {
    context.operate(|runtime, _| {
        let mut args = vec![list];
        runtime.spread(&mut args)?;
        call_builtin(runtime, callee, &args)
    })
}

/// Fails unless `callee` is a built-in that needs no frames.
#[inline]
fn call_builtin(runtime: &mut Runtime, callee: Value, args: &[Value]) -> Outcome {
    match runtime.target(callee, args.len())? {
        Target::Builtin(builtin) if !builtin.sees_frames() => {
            runtime.builtin(builtin, args).map_err(|fault| runtime.defer(fault))
        }
        _ => Err(Fault::interrupted()),
    }
}

/// The helper of a built-in that takes less time than choosing it does. It has two parameters.
pub fn for_builtin(builtin: Builtin, count: usize) -> Option<*const ()> {
    extern "C" fn one<const B: usize, const N: usize>(
        context: &mut Context,
        first: Value,
        second: Value,
    ) -> u64 {
        context.operate(|runtime, _| runtime.builtin_inline(Builtin::ALL[B], &[first, second][..N]))
    }
    Some(match (builtin, count) {
        (Builtin::Len, 1) => one::<{ Builtin::Len as usize }, 1> as *const (),
        (Builtin::Str, 1) => one::<{ Builtin::Str as usize }, 1> as *const (),
        (Builtin::Int, 1) => one::<{ Builtin::Int as usize }, 1> as *const (),
        (Builtin::Remove, 2) => one::<{ Builtin::Remove as usize }, 2> as *const (),
        (Builtin::Random, 2) => one::<{ Builtin::Random as usize }, 2> as *const (),
        _ => return None,
    })
}

/// Keeps the values that a frame has put in the scratch area as it leaves.
pub extern "C" fn depart(context: &mut Context, exit: &Exit) {
    context.departed.extend_from_slice(&context.scratch[..exit.words]);
    context.departed.push(std::ptr::from_ref(exit).expose_provenance() as u64);
}

/// The frames that have left are not wanted after all.
pub extern "C" fn drop_departed(context: &mut Context) {
    context.departed.clear();
}

// The helpers below are for rare paths, and are called through a stub that saves every register.

pub extern "C" fn refill(context: &mut Context, bytes: usize) {
    context.make_room(bytes);
}

pub extern "C" fn box_float(context: &mut Context, bits: u64) {
    context.answer =
        context.runtime().heap.new_float(f64::from_bits(bits)).unwrap_or(Value::UNSET).bits();
    if context.runtime().heap.collection_is_due() {
        context.make_room(0);
    }
}

pub extern "C" fn push(context: &mut Context, list: Value, item: Value) {
    let Some(list) = list.as_list() else { return context.answer = Value::NONE };
    context.answer = context.operate(|runtime, _| runtime.heap.push(list, item).map(|()| item));
}

/// # Safety
/// `slot` must be a field of a live object.
pub unsafe extern "C" fn write(context: &mut Context, slot: *mut Value, value: Value) {
    // SAFETY: the caller's promise.
    unsafe { context.runtime().heap.write(slot, value) }
}
