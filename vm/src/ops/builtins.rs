//! The built-in functions, but for the three that look at frames.

use super::compare::order;
use super::convert::Number;
use super::malformed;
use super::types::{Type, condition, wrong_type};
use crate::fault::{FailureKind, Fault, Outcome};
use crate::heap::{List, Map, WORD};
use crate::runtime::Runtime;
use crate::value::Value;
use core::fmt::NumBuffer;
use num_bigint::{BigInt, BigUint};
use std::cmp::Ordering;
use std::io;
use toyc_bytecode::Builtin;

/// Checks the types of one built-in's arguments.
#[derive(Clone, Copy)]
struct Arguments<'a>(Builtin, &'a [Value]);

impl<'a> Arguments<'a> {
    #[inline(always)]
    fn get<T>(
        self,
        index: usize,
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Outcome<T> {
        read(&self.1[index]).ok_or_else(|| self.wrong(index, expected))
    }

    #[cold]
    fn wrong(self, index: usize, expected: &str) -> Box<Fault> {
        let which = if self.1.len() == 1 { "" } else { ["first ", "second "][index] };
        wrong_type(
            &format!("the {which}argument of `{}`", self.0.name()),
            expected,
            self.1[index],
            index,
        )
    }

    fn list(self) -> Outcome<List> {
        self.get(0, "a list", |value| value.as_list())
    }

    fn map(self) -> Outcome<Map> {
        self.get(0, "a map", |value| value.as_map())
    }

    fn text(self, index: usize) -> Outcome<&'a str> {
        self.get(index, "a string", Value::as_text)
    }

    fn number(self) -> Outcome<Number<'a>> {
        self.get(0, "a number", Number::of)
    }
}

impl Runtime {
    /// Calls a built-in with a number of arguments that it takes.
    pub fn builtin(&mut self, builtin: Builtin, args: &[Value]) -> Outcome {
        self.builtin_inline(builtin, args)
    }

    /// For a caller that knows which built-in it is, and so is left with only that part of this.
    #[inline(always)]
    pub fn builtin_inline(&mut self, builtin: Builtin, args: &[Value]) -> Outcome {
        let typed = Arguments(builtin, args);
        match (builtin, args) {
            (Builtin::Print, _) => self.print(args),
            (Builtin::Input, []) => self.input(),
            (Builtin::Len, [_]) => {
                typed.get(0, "a list, a string or a map", |it| it.length()).map(Value::size)
            }
            (Builtin::Push, &[_, item]) => self.heap.push(typed.list()?, item).map(|()| Value::NIL),
            (Builtin::Pop, [_]) => typed
                .list()?
                .pop()
                .ok_or_else(|| Fault::error("cannot pop from an empty list", &[0])),
            (Builtin::Keys, [_]) => {
                let map = typed.map()?;
                self.heap.list_from(map.len(), map.iter().map(|(key, _)| key))
            }
            (Builtin::Remove, &[value, key]) => {
                let map = typed.map()?;
                let removed = key.as_key().and_then(|key| self.heap.remove(map, key));
                removed.ok_or_else(|| self.bad_index(value, key))
            }
            (Builtin::Join, [_, _]) => self.text_of(typed.list()?.items(), typed.text(1)?),
            (Builtin::Split, [_, _]) => self.split(typed.text(0)?, typed.text(1)?),
            (Builtin::Str, &[value]) if let Some(digits) = value.short_digits() => Ok(digits),
            (Builtin::Str, &[value]) if value.as_text().is_some() => Ok(value),
            (Builtin::Str, [value]) => match value.as_int() {
                Some(n) => self.heap.new_text(n.format_into(&mut NumBuffer::new())),
                None => self.text_of(args, ""),
            },
            (Builtin::Int, &[value]) => match value.as_text() {
                Some(text) => self.parse_int(text),
                None => self.round("int", value, f64::trunc),
            },
            (Builtin::Float, &[value]) => self.convert_to_float(value),
            (Builtin::Type, &[value]) => self.type_name(Type::of(value)),
            (Builtin::Abs, &[value]) => {
                if typed.number()?.to_float().is_sign_negative() {
                    self.negate(value)
                } else {
                    Ok(value)
                }
            }
            (Builtin::Min, _) => extreme(typed, Ordering::Less),
            (Builtin::Max, _) => extreme(typed, Ordering::Greater),
            (Builtin::Floor, &[value]) => self.round("floor", value, f64::floor),
            (Builtin::Ceil, &[value]) => self.round("ceil", value, f64::ceil),
            (Builtin::Sqrt, [_]) => self.sqrt(typed.number()?),
            (Builtin::Random, [_, _]) => {
                let bound = |index: usize| typed.get(index, "an integer", Number::integer);
                self.random(bound(0)?, bound(1)?)
            }
            (Builtin::Assert, &[holds, ref message @ ..]) => match (condition(holds)?, message) {
                (true, _) => Ok(Value::NIL),
                (false, &[message]) => {
                    Err(Fault::error(format!("assertion failed: {}", self.message(message)), &[]))
                }
                (false, _) => Err(Fault::error("assertion failed", &[])),
            },
            _ => Err(malformed()),
        }
    }

    pub(crate) fn type_name(&mut self, ty: Type) -> Outcome {
        if let Some(name) = self.type_names[ty as usize] {
            return Ok(name);
        }
        let name = self.heap.permanently(|heap| heap.new_text(ty.name()))?;
        Ok(*self.type_names[ty as usize].insert(name))
    }

    fn print(&mut self, values: &[Value]) -> Outcome {
        self.with_text(values, " ", |runtime, line| {
            line.push('\n');
            runtime.write(line)
        })
    }

    pub(crate) fn write(&mut self, text: &str) -> Outcome {
        self.deferred.take().map_or(Ok(()), Err)?;
        match self.console.write(text) {
            Ok(()) => Ok(Value::NIL),
            Err(error) => Err(Fault::new(FailureKind::Output(error), "cannot write the output")),
        }
    }

    fn input(&mut self) -> Outcome {
        self.deferred.take().map_or(Ok(()), Err)?;
        match self.console.read_line() {
            Ok(Some(line)) => self.heap.new_text(&line),
            Ok(None) => Ok(Value::NIL),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Err(Fault::interrupted()),
            Err(error) => Err(Fault::new(FailureKind::Input(error), "cannot read the input")),
        }
    }

    fn text_of(&mut self, values: &[Value], separator: &str) -> Outcome {
        self.with_text(values, separator, |runtime, text| runtime.heap.new_text(text))
    }

    /// An empty separator splits a string into its characters.
    pub(super) fn split(&mut self, text: &str, separator: &str) -> Outcome {
        if separator.is_empty() && text.is_ascii() {
            return self.heap.list_from(text.len(), text.bytes().map(Value::ascii_character));
        }
        let mut parts = Vec::new();
        let mut add = |part: &str| {
            self.heap.check_size(parts.len() * WORD)?;
            self.heap.new_text(part).map(|part| parts.push(part))
        };
        match (separator, separator.parse::<char>()) {
            ("", _) => text.split_inclusive(|_| true).try_for_each(&mut add)?,
            (_, Ok(single)) => text.split(single).try_for_each(&mut add)?,
            _ => text.split(separator).try_for_each(&mut add)?,
        }
        self.heap.new_list(&[&parts])
    }

    fn sqrt(&mut self, number: Number) -> Outcome {
        let root = match number {
            _ if number.is_negative() => {
                return Err(Fault::error("a negative number has no square root", &[0]));
            }
            // The root of an integer beyond a float's range can be within it.
            Number::Big(n) if n.bits() > 1000 => {
                let halved = (n.bits() - 500) / 2;
                Number::Big(&(n >> (2 * halved))).to_float().sqrt() * 2f64.powi(halved as i32)
            }
            _ => number.to_float().sqrt(),
        };
        self.heap.new_float(root)
    }

    #[inline(always)]
    fn random(&mut self, low: Number, high: Number) -> Outcome {
        match (low, high) {
            (Number::Small(low), Number::Small(high)) if low <= high => {
                Ok(Value::from_doubled(2 * self.random.i64(low..=high)))
            }
            _ => self.random_big(low, high),
        }
    }

    fn random_big(&mut self, low: Number, high: Number) -> Outcome {
        let low = low.to_big();
        let Some(span) = (&*high.to_big() - &*low).to_biguint() else {
            return Err(Fault::error(
                "the first argument of `random` is above the second",
                &[0, 1],
            ));
        };
        // Two spare digits make the bias of the remainder too small to see.
        let digits = (0..span.iter_u32_digits().len() + 2).map(|_| self.random.u32(..));
        let offset = BigUint::new(digits.collect()) % (span + 1u32);
        self.heap.new_big(&*low + BigInt::from(offset))
    }
}

/// `min` or `max` of the arguments, or of the items of the only one.
fn extreme(args: Arguments, wanted: Ordering) -> Outcome {
    let list = (args.1.len() == 1).then(|| args.get(0, "a list", |it| it.as_list())).transpose()?;
    let values = list.as_ref().map_or(args.1, List::items);
    let Some(&first) = values.first() else {
        return Err(Fault::error(format!("an empty list has no `{}`", args.0.name()), &[0]));
    };
    values[1..].iter().try_fold(first, |best, &value| match order(best, value) {
        Ok(order) => Ok(if order == Some(wanted.reverse()) { value } else { best }),
        Err(mut fault) => {
            fault.operands = (0..args.1.len().min(4)).collect();
            Err(fault)
        }
    })
}
