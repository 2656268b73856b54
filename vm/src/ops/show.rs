//! Values as text.

use super::convert::Number;
use crate::fault::{Fault, Outcome};
use crate::heap::{Field, Kind};
use crate::runtime::Runtime;
use crate::value::Value;
use core::fmt::NumBuffer;
use num_bigint::BigInt;
use num_traits::Signed;
use std::fmt::Write;

/// How much of a raised value or an assertion's message is kept.
const MESSAGE_CHARS: usize = 2000;

impl Runtime {
    /// Hands `consume` the text of `values` as `print` shows them.
    pub(crate) fn with_text(
        &mut self,
        values: &[Value],
        separator: &str,
        consume: impl FnOnce(&mut Runtime, &mut String) -> Outcome,
    ) -> Outcome {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        let mut writer =
            Writer { runtime: self, text: &mut text, limit: self.options.max_memory, brief: false };
        let written = values.iter().enumerate().try_for_each(|(index, value)| {
            if index > 0 {
                writer.text.push_str(separator);
            }
            match value.as_text() {
                Some(plain) => writer.text.push_str(plain),
                None => writer.value(*value)?,
            }
            writer.has_room()
        });
        let result = match written {
            Some(()) => consume(self, &mut text),
            None if self.interrupter.is_requested() => Err(Fault::interrupted()),
            None => Err(Fault::out_of_memory()),
        };
        if text.capacity() <= 1 << 20 {
            self.scratch = text;
        }
        result
    }

    /// The value as it prints inside a list, cut to `max_chars`. The time taken depends on that
    /// limit and not on the value's size.
    pub(crate) fn brief(&self, value: Value, max_chars: usize) -> String {
        let mut text = String::new();
        self.write_brief(&mut text, value, max_chars);
        text
    }

    pub(crate) fn write_brief(&self, text: &mut String, value: Value, max_chars: usize) {
        let start = text.len();
        let limit = max_chars.saturating_mul(char::MAX_LEN_UTF8).saturating_add(start);
        // Running out of room only means that there is something to cut.
        let _ = Writer { runtime: self, text, limit, brief: true }.value(value);
        clip(text, start, max_chars);
    }

    /// A raised value as an error message.
    pub(crate) fn message(&self, value: Value) -> String {
        let Some(text) = value.as_text() else { return self.brief(value, MESSAGE_CHARS) };
        let mut message = text.chars().take(MESSAGE_CHARS + 1).collect();
        clip(&mut message, 0, MESSAGE_CHARS);
        message
    }
}

fn clip(text: &mut String, start: usize, max_chars: usize) {
    if text.len() - start <= max_chars {
        return;
    }
    let mut past = text[start..].char_indices().skip(max_chars.saturating_sub(1));
    if let (Some((offset, _)), Some(_)) = (past.next(), past.next()) {
        text.truncate(start + offset);
        text.push('…');
    }
}

/// Each method gives `None` once the text has passed its limit.
struct Writer<'a> {
    runtime: &'a Runtime,
    text: &'a mut String,
    limit: usize,
    brief: bool,
}

/// A container that is being written. They are kept on a list because nesting can be deeper
/// than the native stack.
struct Open {
    container: Value,
    next: usize,
}

impl Writer<'_> {
    fn has_room(&self) -> Option<()> {
        // Shared lists can take exponentially long to print, so a long text can be interrupted.
        let gives_up =
            !self.brief && self.text.len() > 1 << 20 && self.runtime.interrupter.is_requested();
        (self.text.len() <= self.limit && !gives_up).then_some(())
    }

    fn value(&mut self, mut value: Value) -> Option<()> {
        if brackets(value).is_none() {
            return self.scalar(value);
        }
        let mut path: Vec<Open> = Vec::new();
        let mut on_path = foldhash::HashSet::default();
        loop {
            match brackets(value) {
                None => self.scalar(value)?,
                Some((open, _)) if on_path.insert(value.bits()) => {
                    self.text.push(open);
                    path.push(Open { container: value, next: 0 });
                }
                Some((open, close)) => self.text.extend([open, '.', '.', '.', close]),
            }
            value = loop {
                self.has_room()?;
                let Some(open) = path.last_mut() else { return Some(()) };
                match self.next_item(open) {
                    Some(Field::Value(item)) => break item,
                    Some(Field::Float(x)) => float(self.text, x),
                    None => {
                        self.text.extend(brackets(open.container).map(|(_, close)| close));
                        on_path.remove(&open.container.bits());
                        path.pop();
                    }
                }
            };
        }
    }

    /// Writes what comes before the container's next item, and gives the item.
    fn next_item(&mut self, open: &mut Open) -> Option<Field> {
        let comma = if open.next == 0 { "" } else { ", " };
        let (index, item) = if let Some(list) = open.container.as_list() {
            let item = *list.items().get(open.next)?;
            self.text.push_str(comma);
            (open.next, Field::Value(item))
        } else if let Some(map) = open.container.as_map() {
            let (index, key, item) = map.entry_from(open.next)?;
            self.text.push_str(comma);
            self.scalar(key)?;
            self.text.push_str(": ");
            (index, Field::Value(item))
        } else {
            let record = open.container.as_record()?;
            let name =
                &self.runtime.program.fields[*self.runtime.fields_of(record).get(open.next)?];
            self.text.extend([comma, name, ": "]);
            (open.next, record.get(open.next)?)
        };
        open.next = index + 1;
        Some(item)
    }

    fn scalar(&mut self, value: Value) -> Option<()> {
        match (Number::of(&value), value.as_text()) {
            (Some(Number::Small(n)), _) => self.text.push_str(n.format_into(&mut NumBuffer::new())),
            (Some(Number::Big(n)), _)
                if self.brief
                    && n.bits() / 4
                        > (self.limit - self.text.len().min(self.limit)) as u64 / 4 + 64 =>
            {
                approximately(self.text, n);
            }
            (Some(Number::Big(n)), _) => write!(self.text, "{n}").ok()?,
            (Some(Number::Float(x)), _) => float(self.text, x),
            (_, Some(text)) => self.quoted(text)?,
            _ => self.text.push_str(match value {
                Value::NIL => "nil",
                Value::TRUE => "true",
                Value::FALSE => "false",
                Value::UNSET => "<unset>",
                _ => "<function>",
            }),
        }
        Some(())
    }

    fn quoted(&mut self, text: &str) -> Option<()> {
        self.text.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => self.text.extend(['\\', character]),
                '\n' => self.text.push_str("\\n"),
                '\t' => self.text.push_str("\\t"),
                _ => self.text.push(character),
            }
            self.has_room()?;
        }
        self.text.push('"');
        Some(())
    }
}

fn brackets(value: Value) -> Option<(char, char)> {
    match value.as_object()?.header().kind() {
        Kind::List => Some(('[', ']')),
        Kind::Map | Kind::Record | Kind::FloatRecord => Some(('{', '}')),
        _ => None,
    }
}

/// The shortest digits that read back as `x`, laid out as Python's `repr` does.
fn float(text: &mut String, x: f64) {
    if !x.is_finite() {
        return text.push_str(if x.is_nan() {
            "nan"
        } else if x > 0.0 {
            "inf"
        } else {
            "-inf"
        });
    }
    // The library breaks ties as Python does, which Rust's own formatting does not. It pads no
    // exponent, and turns to one a power of ten later.
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(x.abs());
    let sign = if x.is_sign_negative() { "-" } else { "" };
    let _ = if let Some((digits, exponent)) = shortest.split_once('e') {
        write!(text, "{sign}{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
    } else if let Some((first, rest)) = shortest.strip_prefix("0.0000").map(|it| it.split_at(1)) {
        write!(text, "{sign}{first}{}{rest}e-05", if rest.is_empty() { "" } else { "." })
    } else {
        write!(text, "{sign}{shortest}")
    };
}

/// A huge integer's size, without the cost of finding its digits.
fn approximately(text: &mut String, n: &BigInt) {
    let dropped = n.bits() - 64;
    let log = Number::Big(&(n >> dropped)).to_float().abs().log10()
        + dropped as f64 * std::f64::consts::LOG10_2;
    // The nudge keeps a number that rounds up to the next power of ten from showing as `10.0000`.
    let exponent = (log + 2e-6).floor();
    let sign = if n.is_negative() { "-" } else { "" };
    let _ = write!(text, "≈{sign}{:.4}e+{exponent}", 10f64.powf(log - exponent));
}
