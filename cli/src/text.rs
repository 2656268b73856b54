//! Fitting text to a terminal. Whatever came from the user goes through [`safe`] first.

use std::borrow::Cow;
use std::io;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width that every view is laid out for.
pub const PAGE_WIDTH: usize = 80;

/// `text` with a visible stand-in for each character that a terminal would obey.
pub fn safe(text: &str) -> String {
    text.chars().map(safe_char).collect()
}

pub fn safe_char(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or('�'),
        // The other controls, line separators, and the marks that reorder text.
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '�',
        _ => c,
    }
}

/// JSON with escapes in place of the characters that a terminal would obey.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    if json.bytes().all(|byte| byte < 0x7f) {
        return Cow::Borrowed(json);
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c < '\x7f' || safe_char(c) == c {
            safe.push(c);
        } else {
            safe += &format!("\\u{:04x}", u32::from(c));
        }
    }
    Cow::Owned(safe)
}

/// Source text as one safe line of at most `columns`, with each run of spaces made one.
pub fn one_line(source: &str, columns: usize) -> String {
    let words: Vec<&str> = source.split_whitespace().take(columns).collect();
    clip(&words.join(" "), columns)
}

/// `text` made safe, and cut with `…` if it is wider than `columns`.
pub fn clip(text: &str, columns: usize) -> String {
    let (mut kept, mut used, mut fits_with_mark) = (String::new(), 0, 0);
    for c in text.chars().map(safe_char) {
        used += c.width().unwrap_or(0);
        // The second test bounds a flood of characters that have no width.
        if used > columns || kept.len() > 16 * columns {
            kept.truncate(fits_with_mark);
            kept.push('…');
            break;
        }
        kept.push(c);
        if used < columns {
            fits_with_mark = kept.len();
        }
    }
    kept
}

/// The columns that `text` takes. A Chinese character takes two.
pub fn width(text: &str) -> usize {
    text.width()
}

/// `text` with spaces added on the right to fill `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    text.to_owned() + &" ".repeat(columns.saturating_sub(width(text)))
}

/// Breaks one line at spaces into lines of at most `columns`.
pub fn wrap(line: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in line.split(' ') {
        match lines.last_mut() {
            Some(last) if width(last) + 1 + width(word) <= columns => *last += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// What went wrong, without the system's error number: `no such file or directory`.
pub fn cause(error: &io::Error) -> String {
    let message = error.to_string();
    match message.split_once(" (os error") {
        Some((words, _)) => words.to_lowercase(),
        None => message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(clip("abcde", 5), "abcde");
        assert_eq!(clip("abcdef", 5), "abcd…");
        assert_eq!(clip("尾遞迴", 6), "尾遞迴");
        assert_eq!(clip("尾遞迴", 4), "尾…");
        assert_eq!(clip("\x1b[2J\u{9b}", 9), "␛[2J�");
    }
}
