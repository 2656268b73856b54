//! Equality, order and `in`.

use super::convert::Number;
use super::types::{NIL_HINT, Type, wrong_type};
use crate::fault::{Fault, Outcome};
use crate::runtime::Runtime;
use crate::value::Value;
use std::cmp::Ordering;
use toyc_bytecode::Comparison;

/// Whether `a op b`, for any operator but `in`.
#[inline(always)]
pub fn holds<T: PartialOrd>(op: Comparison, a: T, b: T) -> bool {
    match op {
        Comparison::Equal | Comparison::In => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::LessEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterEqual => a >= b,
    }
}

impl Runtime {
    #[inline]
    pub fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Outcome<bool> {
        match op {
            Comparison::In => self.contains(right, left),
            Comparison::Equal => Ok(equal(left, right)),
            Comparison::NotEqual => Ok(!equal(left, right)),
            _ => Ok(order(left, right)?.is_some_and(|order| holds(op, order, Ordering::Equal))),
        }
    }

    #[inline]
    fn contains(&mut self, container: Value, item: Value) -> Outcome<bool> {
        match (container.as_map(), item.as_key()) {
            (Some(map), Some(key)) => Ok(map.get(key).is_some()),
            _ => self.search(container, item),
        }
    }

    fn search(&mut self, container: Value, item: Value) -> Outcome<bool> {
        if let Some(list) = container.as_list() {
            Ok(match item.is_atom() {
                true => list.items().contains(&item),
                false => list.items().iter().any(|&found| equal(found, item)),
            })
        } else if container.as_map().is_some() {
            // A whole float equals an integer, which may be a key.
            let whole = item.as_any_float().is_some_and(|x| x.fract() == 0.0);
            Ok(whole
                && self
                    .round("in", item, f64::trunc)
                    .and_then(|key| self.contains(container, key))?)
        } else if let Some(text) = container.as_text() {
            let part = item.as_text().ok_or_else(|| {
                wrong_type("what `in` looks for in a string", "a string", item, 0)
            })?;
            Ok(match *part.as_bytes() {
                [byte] => text.as_bytes().contains(&byte),
                _ => text.contains(part),
            })
        } else {
            Err(wrong_type("what `in` searches", "a list, a string or a map", container, 1))
        }
    }
}

/// `None` if either is NaN.
#[inline]
pub(super) fn order(left: Value, right: Value) -> Outcome<Option<Ordering>> {
    if let (Some(a), Some(b)) = (Number::of(&left), Number::of(&right)) {
        return Ok(order_numbers(a, b));
    }
    // UTF-8 sorts by code point.
    if let (Some(a), Some(b)) = (left.short_rank(), right.short_rank()) {
        return Ok(Some(a.cmp(&b)));
    }
    match (left.as_text(), right.as_text()) {
        (Some(a), Some(b)) => Ok(Some(a.cmp(b))),
        _ => Err(unordered(Type::of(left), Type::of(right))),
    }
}

fn unordered(left: Type, right: Type) -> Box<Fault> {
    let hint = match (left, right) {
        (Type::Nil, _) | (_, Type::Nil) => NIL_HINT,
        (Type::String, other) | (other, Type::String) if other.is_number() => {
            "`int(s)` turns a string into a number."
        }
        _ => "Only two numbers or two strings have an order.",
    };
    Fault::error(format!("cannot compare {} with {}", left.noun(), right.noun()), &[0, 1])
        .hint(hint)
}

#[inline]
fn order_numbers(a: Number, b: Number) -> Option<Ordering> {
    match (a, b) {
        (Number::Small(a), Number::Small(b)) => Some(a.cmp(&b)),
        (Number::Float(a), Number::Float(b)) => a.partial_cmp(&b),
        (Number::Float(x), _) | (_, Number::Float(x)) => match a
            .to_float()
            .partial_cmp(&b.to_float())?
        {
            // The integer may have been rounded to this float, or to infinity.
            Ordering::Equal if x.is_infinite() => {
                let finite = |it: Number| if matches!(it, Number::Float(_)) { x } else { 0.0 };
                finite(a).partial_cmp(&finite(b))
            }
            Ordering::Equal if x.abs() >= (1u64 << 53) as f64 => Some(a.to_big().cmp(&b.to_big())),
            order => Some(order),
        },
        _ => Some(a.to_big().cmp(&b.to_big())),
    }
}

#[inline(always)]
fn equal(left: Value, right: Value) -> bool {
    if are_plain(left, right) { left == right } else { equal_by_content(left, right) }
}

#[inline]
fn equal_by_content(left: Value, right: Value) -> bool {
    if let Some(same) = left.same_long_text(right) {
        return same;
    }
    // Pairs, rows and boards seldom have anything nested in them.
    if let Some((a, b)) = left.as_list().zip(right.as_list()) {
        let mut pairs = a.items().iter().zip(b.items());
        match pairs.find(|&(&a, &b)| a != b || !are_plain(a, b)) {
            None => return a.len() == b.len(),
            Some((&a, &b)) if are_plain(a, b) => return false,
            Some(_) => {}
        }
    }
    equal_in_general(left, right)
}

#[inline(never)]
fn equal_in_general(left: Value, right: Value) -> bool {
    let mut inside = None;
    equal_outside(left, right, &mut |pair| inside = Some(pair)) && inside.is_none_or(equal_inside)
}

/// Whether the words alone tell if the two are equal.
#[inline(always)]
fn are_plain(left: Value, right: Value) -> bool {
    left.both_ints(right) || left.is_atom() || right.is_atom()
}

/// Compares all but the contents of two lists or maps, which it hands to `later`.
fn equal_outside(left: Value, right: Value, later: &mut impl FnMut((Value, Value))) -> bool {
    if let (Some(a), Some(b)) = (Number::of(&left), Number::of(&right)) {
        return order_numbers(a, b) == Some(Ordering::Equal);
    }
    left == right
        || match (Type::of(left), Type::of(right)) {
            (Type::String, Type::String) => left.same_long_text(right) == Some(true),
            (Type::List, Type::List) | (Type::Map, Type::Map) => {
                later((left, right));
                left.length() == right.length()
            }
            _ => false,
        }
}

/// Nesting can be deeper than the native stack, so this keeps its own.
fn equal_inside(first: (Value, Value)) -> bool {
    let (mut first, mut pending) = (Some(first), Vec::new());
    // A pair that comes round again, through a cycle or sharing, has nothing new to show.
    // Small comparisons are spared the bookkeeping.
    let mut seen: Option<foldhash::HashSet<(u64, u64)>> = None;
    let mut unchecked: u32 = 16;
    while let Some((left, right)) = first.take().or_else(|| pending.pop()) {
        unchecked = unchecked.saturating_sub(1);
        if unchecked == 0 && !seen.get_or_insert_default().insert((left.bits(), right.bits())) {
            continue;
        }
        let mut same = |a: Value, b: Value| {
            if are_plain(a, b) {
                a == b
            } else {
                equal_outside(a, b, &mut |pair| pending.push(pair))
            }
        };
        let all_same =
            match (left.as_list().zip(right.as_list()), left.as_map().zip(right.as_map())) {
                (Some((a, b)), _) => a.items().iter().zip(b.items()).all(|(&a, &b)| same(a, b)),
                (_, Some((a, b))) => a.iter().all(|(key, value)| {
                    key.as_key().and_then(|key| b.get(key)).is_some_and(|other| same(value, other))
                }),
                _ => false,
            };
        if !all_same {
            return false;
        }
    }
    true
}
