//! The types that programs see, and how errors speak of them.

use crate::fault::{Fault, Outcome};
use crate::heap::Kind;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Integer,
    Float,
    Boolean,
    Nil,
    String,
    List,
    Map,
    Record,
    Function,
}

impl Type {
    pub const COUNT: usize = Type::Function as usize + 1;

    pub fn of(value: Value) -> Type {
        match value.as_object() {
            Some(object) => Type::of_kind(object.header().kind()),
            None if value.is_int() => Type::Integer,
            None if value.is_float() => Type::Float,
            None if value.as_bool().is_some() => Type::Boolean,
            None if value.as_text().is_some() => Type::String,
            None if value.as_builtin().is_some() => Type::Function,
            None => Type::Nil,
        }
    }

    pub fn of_kind(kind: Kind) -> Type {
        match kind {
            Kind::BigInt => Type::Integer,
            Kind::Float => Type::Float,
            Kind::Text => Type::String,
            Kind::List => Type::List,
            Kind::Map => Type::Map,
            Kind::Record | Kind::FloatRecord => Type::Record,
            Kind::Function => Type::Function,
            Kind::Array | Kind::Bytes | Kind::Cell => Type::Nil,
        }
    }

    /// What `type` gives.
    pub fn name(self) -> &'static str {
        self.noun().rsplit(' ').next().unwrap_or_default()
    }

    /// The name as it stands in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Type::Integer => "an integer",
            Type::Float => "a float",
            Type::Boolean => "a boolean",
            Type::Nil => "nil",
            Type::String => "a string",
            Type::List => "a list",
            Type::Map => "a map",
            Type::Record => "a record",
            Type::Function => "a function",
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Type::Integer | Type::Float)
    }
}

pub(super) const NIL_HINT: &str =
    "A function that ends without `return` gives nil. Is one missing?";
const DIV_HINT: &str = "`/` always gives a float. For whole-number division, write `div`.";

/// `what` must be `expected`, but operand number `operand` is `found`.
pub(super) fn wrong_type(what: &str, expected: &str, found: Value, operand: usize) -> Box<Fault> {
    let found = Type::of(found);
    let hint = match found {
        Type::Nil => Some(NIL_HINT),
        Type::Float if expected.contains("integer") => Some(DIV_HINT),
        _ => None,
    };
    Fault::error(format!("{what} must be {expected}, not {}", found.noun()), &[operand])
        .maybe_hint(hint)
}

/// A condition's truth.
pub fn condition(value: Value) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| {
        let hint = match Type::of(value) {
            Type::Integer | Type::Float => "Say what to test, as in `n != 0`.",
            Type::String | Type::List | Type::Map => "Say what to test, as in `len(x) > 0`.",
            Type::Function => {
                "To test a function's result, call it: `f(x)`. To compare, write `>=`, not `=>`."
            }
            Type::Nil => {
                "To test for nil, write `x != nil`. If this is a call, is a `return` missing?"
            }
            _ => "Say what to test, as in `x != nil`.",
        };
        wrong_type("a condition", "a boolean", value, 0).hint(hint)
    })
}

/// `count` things, with the noun in the right number.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
