//! Strings of more than seven bytes.
//!
//! A string is a prefix of a buffer of UTF-8. Joining writes into the buffer's spare room when
//! no longer string shares it, so building a string piece by piece takes linear time.

use super::{Heap, Kind, Object, WORD};
use crate::fault::Outcome;
use crate::value::{Value, continuing_bytes};
use std::mem::MaybeUninit;

/// The fields of a string.
pub struct Text;

impl Text {
    pub const BYTES: usize = 0;
    pub const CHARS: usize = 1;
    /// A `Bytes` object: how many bytes are in use, then the bytes.
    pub const BUFFER: usize = 2;
    /// What has been worked out already: `nil`, the string's hash, or its *marks*. Those list the
    /// byte offset of every `STRIDE`th character, as far as a string that is not ASCII has been
    /// indexed, and strings that share a buffer share them.
    pub const MEMO: usize = 3;
    pub const FIELDS: usize = 4;
}

const STRIDE: usize = 32;

impl Value {
    #[inline(always)]
    pub fn as_text(&self) -> Option<&str> {
        let Some(text) = self.as_kind(Kind::Text) else { return self.as_short_text() };
        // SAFETY: the buffer starts with this many bytes of UTF-8, which never change.
        Some(unsafe {
            let bytes =
                std::slice::from_raw_parts(data(text.child(Text::BUFFER)), text.size(Text::BYTES));
            str::from_utf8_unchecked(bytes)
        })
    }

    /// A string's length in characters.
    #[inline]
    pub(crate) fn text_len(self) -> Option<usize> {
        match self.as_kind(Kind::Text) {
            Some(text) => Some(text.size(Text::CHARS)),
            None => self.short_chars(),
        }
    }

    /// `None` unless both are long strings.
    #[inline(always)]
    pub(crate) fn same_long_text(self, other: Value) -> Option<bool> {
        self.as_kind(Kind::Text).and(other.as_kind(Kind::Text))?;
        let (a, b) = (self.as_text()?.as_bytes(), other.as_text()?.as_bytes());
        // The ends are all of most strings, and tell most others apart, with no call of `memcmp`.
        let ends =
            |text: &[u8]| (text.first_chunk::<8>().copied(), text.last_chunk::<8>().copied());
        Some(a.len() == b.len() && ends(a) == ends(b) && (a.len() <= 16 || self == other || a == b))
    }

    /// A long string's hash, which `hash` need work out only once.
    #[inline]
    pub(super) fn text_hash(self, hash: impl FnOnce(&str) -> u64) -> Option<u64> {
        let text = self.as_kind(Kind::Text)?;
        let memo = text.get(Text::MEMO);
        let kept = if memo.is_int() {
            memo
        } else {
            Value::from_doubled((hash(self.as_text()?) << 1) as i64)
        };
        if memo == Value::NIL {
            text.init(Text::MEMO, kept);
        }
        Some(kept.bits() >> 1)
    }
}

#[inline]
fn count_chars(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

#[inline(always)]
fn data(buffer: Object) -> *mut u8 {
    buffer.slot(1).cast()
}

fn capacity(buffer: Object) -> usize {
    (buffer.header().fields() - 1) * WORD
}

/// The byte offset of character `index`, or the length if there is none.
fn walk(text: &str, mut index: usize) -> usize {
    let mut passed = 0;
    for &word in text.as_bytes().as_chunks::<8>().0 {
        let Some(left) = index.checked_sub(8 - continuing_bytes(u64::from_ne_bytes(word))) else {
            break;
        };
        (index, passed) = (left, passed + 8);
    }
    (passed..text.len()).filter(|&at| text.is_char_boundary(at)).nth(index).unwrap_or(text.len())
}

impl Heap {
    #[inline]
    pub(crate) fn new_text(&mut self, text: &str) -> Outcome {
        if let Some(short) = Value::short_text(text) {
            return Ok(short);
        }
        self.long_text(text, count_chars(text))
    }

    #[inline]
    fn long_text(&mut self, text: &str, chars: usize) -> Outcome {
        let buffer = self.new_buffer(text.len())?;
        self.append_text(buffer, text, chars, Value::NIL)
    }

    /// `left + right`, two strings that have this many `chars` between them.
    pub(crate) fn join_texts(&mut self, left: Value, right: Value, chars: usize) -> Outcome {
        if let Some(short) = left.join_short(right) {
            return Ok(short);
        }
        let (head, tail) =
            (left.as_text().unwrap_or_default(), right.as_text().unwrap_or_default());
        let bytes = head.len() + tail.len();
        let (buffer, marks) = match left
            .as_kind(Kind::Text)
            .map(|text| (text.child(Text::BUFFER), text.get(Text::MEMO)))
        {
            Some((buffer, marks)) if buffer.size(0) == head.len() && bytes <= capacity(buffer) => {
                (buffer, if marks.is_int() { Value::NIL } else { marks })
            }
            _ => {
                let growing = head.len() >= 32.max(tail.len());
                let buffer = self.new_buffer(if growing { bytes + bytes / 2 } else { bytes })?;
                append_bytes(buffer, head);
                (buffer, Value::NIL)
            }
        };
        self.append_text(buffer, tail, chars, marks)
    }

    /// The characters `from..to` of a string that has them.
    #[inline]
    pub(crate) fn substring(&mut self, value: Value, from: usize, to: usize) -> Outcome {
        let text = value.as_text().unwrap_or_default();
        let part = if value.text_len() == Some(text.len()) {
            &text[from..to]
        } else {
            let start = self.byte_offset(value, from)?;
            let near = to - from <= STRIDE;
            &text[start..if near {
                start + walk(&text[start..], to - from)
            } else {
                self.byte_offset(value, to)?
            }]
        };
        Value::short_text(part).map_or_else(|| self.long_text(part, to - from), Ok)
    }

    fn byte_offset(&mut self, value: Value, index: usize) -> Outcome<usize> {
        let text = value.as_text().unwrap_or_default();
        let Some(object) = value.as_kind(Kind::Text).filter(|_| index > STRIDE) else {
            return Ok(walk(text, index));
        };
        let from_end = object.size(Text::CHARS) - index;
        if from_end <= STRIDE {
            let after: usize = text.chars().rev().take(from_end).map(char::len_utf8).sum();
            return Ok(text.len() - after);
        }
        if !object.get(Text::MEMO).is_object() {
            let marks = self.new_list(&[&[Value::size(0)]])?;
            self.store(object, Text::MEMO, marks);
        }
        let marks = object.get(Text::MEMO).as_list().expect("the marks are a list");
        let mark_at = |index: usize| (marks.items()[index].bits() >> 1) as usize;
        while marks.len() <= index / STRIDE {
            let last = mark_at(marks.len() - 1);
            self.push(marks, Value::size(last + walk(&text[last..], STRIDE)))?;
        }
        let mark = mark_at(index / STRIDE);
        Ok(mark + walk(&text[mark..], index % STRIDE))
    }

    #[inline]
    fn new_buffer(&mut self, bytes: usize) -> Outcome<Object> {
        let buffer = self.allocate(Kind::Bytes, 0, 1 + bytes.div_ceil(WORD))?;
        buffer.init(0, Value::size(0));
        Ok(buffer)
    }

    /// Adds `tail` to the buffer, and makes the string of `chars` characters that it then holds.
    #[inline]
    fn append_text(&mut self, buffer: Object, tail: &str, chars: usize, marks: Value) -> Outcome {
        let text = self.allocate(Kind::Text, 0, Text::FIELDS)?;
        append_bytes(buffer, tail);
        text.init(Text::BYTES, buffer.get(0));
        text.init(Text::CHARS, Value::size(chars));
        text.init(Text::BUFFER, buffer.value());
        text.init(Text::MEMO, marks);
        Ok(text.value())
    }
}

#[inline(always)]
fn append_bytes(buffer: Object, text: &str) {
    let used = buffer.size(0);
    assert!(used + text.len() <= capacity(buffer));
    // SAFETY: there is room, and no string covers the bytes past `used`.
    let room = unsafe { std::slice::from_raw_parts_mut(data(buffer).add(used).cast(), text.len()) };
    copy_bytes(text.as_bytes(), room);
    buffer.init(0, Value::size(used + text.len()));
}

/// Two copies that may overlap take less time than a call of `memcpy`.
#[inline(always)]
fn copy_bytes(from: &[u8], to: &mut [MaybeUninit<u8>]) {
    let mut copy_ends = |size: usize| {
        to[..size].write_copy_of_slice(&from[..size]);
        to[from.len() - size..][..size].write_copy_of_slice(&from[from.len() - size..]);
    };
    match from.len() {
        1 => copy_ends(1),
        2..4 => copy_ends(2),
        4..8 => copy_ends(4),
        8..16 => copy_ends(8),
        16..=32 => copy_ends(16),
        _ => _ = to.write_copy_of_slice(from),
    }
}
