//! Indexing and slicing lists, maps and strings.

use super::convert::Number;
use super::malformed;
use super::types::{NIL_HINT, Type, counted, wrong_type};
use crate::fault::{Fault, Outcome};
use crate::runtime::Runtime;
use crate::value::Value;

impl Value {
    /// What `len` gives.
    #[inline]
    pub(crate) fn length(self) -> Option<usize> {
        let list = self.as_list().map(|list| list.len());
        list.or_else(|| self.text_len()).or_else(|| self.as_map().map(|map| map.len()))
    }
}

impl Runtime {
    #[inline]
    pub fn get_index(&mut self, container: Value, index: Value) -> Outcome {
        let position = || index.as_int().and_then(|at| usize::try_from(at).ok());
        let found = if let Some(map) = container.as_map() {
            index.as_key().and_then(|key| map.get(key))
        } else if let Some(list) = container.as_list() {
            position().and_then(|at| list.items().get(at).copied())
        } else if let Some(at) = position().filter(|&at| at < container.text_len().unwrap_or(0)) {
            return self.heap.substring(container, at, at + 1);
        } else {
            None
        };
        found.ok_or_else(|| self.bad_index(container, index))
    }

    #[inline]
    pub fn set_index(&mut self, container: Value, index: Value, item: Value) -> Outcome<()> {
        if let Some(map) = container.as_map() {
            let key = index.as_key().ok_or_else(|| self.bad_index(container, index))?;
            self.heap.insert(map, key, item)
        } else if let Some(list) = container.as_list() {
            self.heap.set_item(list, index, item).ok_or_else(|| {
                let appends = index == Value::size(list.len());
                let hint = "Lists start at 0, and assigning does not make one longer. To add an \
                            item, use `push`; to make n items, write `[0] * n`.";
                self.bad_index(container, index).maybe_hint(appends.then_some(hint))
            })
        } else if container.as_text().is_some() {
            let hint = "Make a new one instead: `s[:i] + c + s[i + 1:]`.";
            Err(Fault::error("a string cannot be changed", &[0]).hint(hint))
        } else {
            Err(self.bad_index(container, index))
        }
    }

    #[cold]
    pub(super) fn bad_index(&self, container: Value, index: Value) -> Box<Fault> {
        let (noun, part) = match Type::of(container) {
            Type::List => ("list", "item"),
            Type::String => ("string", "character"),
            Type::Map if index.as_key().is_none() => {
                return wrong_type("a map's key", "an integer, a string or a boolean", index, 1);
            }
            Type::Map => {
                let message = format!("the map has no key {}", self.brief(index, 40));
                return Fault::error(message, &[1])
                    .hint("Test for a key first, with `key in map`.");
            }
            other => {
                let hint = match other {
                    Type::Nil => Some(NIL_HINT),
                    Type::Record => Some(
                        "A record's fields are written `r.name`. A map's keys are quoted: `{\"name\": 1}`.",
                    ),
                    Type::Function => Some("To call a function, use parentheses: `f(x)`."),
                    _ => None,
                };
                return Fault::error(format!("cannot index {}", other.noun()), &[0])
                    .maybe_hint(hint);
            }
        };
        let Some(number) = Number::integer(&index) else {
            return wrong_type("an index", "an integer", index, 1);
        };
        let len = container.length().unwrap_or_default();
        let hint = if len == 0 {
            None
        } else if number.is_negative() {
            Some(format!("Indexes are never negative. The last {part} is at `len(x) - 1`."))
        } else if index == Value::size(len) {
            Some(format!("Indexes start at 0, so the last {part} is at {}.", len - 1))
        } else {
            None
        };
        let message = format!(
            "index {} is out of range for a {noun} of {}",
            self.brief(index, 24),
            counted(len, part)
        );
        Fault::error(message, &[0, 1]).maybe_hint(hint)
    }

    #[inline]
    pub fn slice(&mut self, container: Value, from: Value, to: Value) -> Outcome {
        let list = container.as_list();
        let len = list.map(|list| list.len()).or_else(|| container.text_len());
        let len =
            len.ok_or_else(|| wrong_type("what is sliced", "a list or a string", container, 0))?;
        let bound = |bound: Value, omitted: usize, operand: usize| match bound.as_int() {
            Some(at @ 0..) => Ok(usize::try_from(at).map_or(len, |at| at.min(len))),
            None if bound == Value::UNSET => Ok(omitted),
            _ => check_unusual_bound(bound, operand).map(|()| len),
        };
        let from = bound(from, 0, 1)?;
        let to = bound(to, len, 2)?.max(from);
        match list {
            Some(list) => self.heap.new_list(&[&list.items()[from..to]]),
            None => self.heap.substring(container, from, to),
        }
    }

    pub(super) fn extend(&mut self, list: Value, src: Value) -> Outcome<()> {
        let list = list.as_list().ok_or_else(malformed)?;
        let src =
            src.as_list().ok_or_else(|| wrong_type("what `...` spreads", "a list", src, 1))?;
        (0..src.len()).try_for_each(|index| self.heap.push(list, src.items()[index]))
    }
}

/// Succeeds only for an integer that is beyond any length.
#[cold]
fn check_unusual_bound(bound: Value, operand: usize) -> Outcome<()> {
    match Number::integer(&bound) {
        None => Err(wrong_type("a slice's bound", "an integer", bound, operand)),
        Some(number) if number.is_negative() => {
            let hint = "To count from the end, write `len(x) - 1`.";
            Err(Fault::error("a slice's bound cannot be negative", &[operand]).hint(hint))
        }
        Some(_) => Ok(()),
    }
}
