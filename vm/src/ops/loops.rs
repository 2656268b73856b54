//! What `for` loops do between their rounds.

use super::convert::Number;
use super::types::wrong_type;
use crate::fault::{Fault, Outcome};
use crate::runtime::Runtime;
use crate::value::Value;
use toyc_bytecode::{Arith, Builtin, Comparison, Direction};

impl Value {
    /// The item of a list or string at `position`, with the position after it. In a string,
    /// positions count bytes.
    #[inline(always)]
    pub fn next_item(self, position: Value) -> Option<(Value, Value)> {
        let at = usize::try_from(position.as_int()?).ok()?;
        if let Some(list) = self.as_list() {
            return Some((*list.items().get(at)?, Value::size(at + 1)));
        }
        let text = self.as_text()?;
        match *text.as_bytes().get(at)? {
            byte @ ..0x80 => Some((Value::ascii_character(byte), Value::size(at + 1))),
            first => {
                let end = at + first.leading_ones() as usize;
                Some((Value::short_text(text.get(at..end)?)?, Value::size(end)))
            }
        }
    }
}

impl Runtime {
    pub(super) fn range_is_empty(
        &mut self,
        first: Value,
        limit: Value,
        step: Value,
        direction: Direction,
    ) -> Outcome<bool> {
        let parts = [
            ("a `for` loop's bound", first),
            ("a `for` loop's bound", limit),
            ("a `for` loop's step", step),
        ];
        for (operand, (what, value)) in parts.into_iter().enumerate() {
            let hint = value.as_any_float().map(|x| match x.is_finite() {
                true => "Round it with `floor`, or divide with `div` instead of `/`.",
                false => "For a loop with no end, write `while true`.",
            });
            Number::integer(&value)
                .ok_or_else(|| wrong_type(what, "an integer", value, operand).maybe_hint(hint))?;
        }
        if self.compare(Comparison::LessEqual, step, Value::size(0))? {
            let hint = "To count down, write `for i <= n downto 1`.";
            return Err(Fault::error("a `for` loop's step must be positive", &[2]).hint(hint));
        }
        self.is_past(first, limit, direction)
    }

    /// The counter's next value, unless the loop is over.
    pub fn count_on(
        &mut self,
        counter: Value,
        limit: Value,
        step: Value,
        direction: Direction,
    ) -> Outcome<Option<Value>> {
        let op = if direction == Direction::Up { Arith::Add } else { Arith::Subtract };
        let next = self.arith(op, counter, step)?;
        Ok((!self.is_past(next, limit, direction)?).then_some(next))
    }

    fn is_past(&mut self, counter: Value, limit: Value, direction: Direction) -> Outcome<bool> {
        let op = if direction == Direction::Up { Comparison::Greater } else { Comparison::Less };
        self.compare(op, counter, limit)
    }

    pub(super) fn items_to_walk(&mut self, value: Value) -> Outcome {
        if value.as_list().is_some() || value.as_text().is_some() {
            Ok(value)
        } else if value.as_map().is_some() {
            self.builtin(Builtin::Keys, &[value])
        } else {
            let hint = Number::of(&value).map(|_| "To count, write `for i <= 1 to n`.");
            Err(wrong_type("what `for … in` walks", "a list, a string or a map", value, 0)
                .maybe_hint(hint))
        }
    }
}
