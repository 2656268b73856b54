//! Faults within one token: foreign symbols, broken strings and doubtful numbers.

use super::habits::COMMENT_HINT;
use super::token::{Kind, Token};
use crate::error::{CompileError, excerpt};
use toyc_bytecode::Span;

/// Reading digits takes quadratic time.
const MAX_DIGITS: usize = 500_000;

const PRIME_HINT: &str = "a name holds letters, digits and `_`: write `x2` or `next_x`";

pub fn check(token: Token, text: &str) -> Option<CompileError> {
    let (range, spelling) = (token.span.range(), &text[token.span.range()]);
    let (before, after) = (&text[..range.start], &text[range.end..]);
    match token.kind {
        Kind::Invalid if spelling.starts_with('\'') && before.ends_with(char::is_alphanumeric) => {
            let prime = Span { end: token.span.start + 1, ..token.span };
            Some(if before.trim_end_matches(char::is_alphabetic).ends_with('\'') {
                CompileError::new("an apostrophe has ended this string early", prime, "")
                    .hint(r#"write the string in double quotes, or the apostrophe as `\'`"#)
            } else {
                CompileError::new("a name cannot end in `'`", prime, "").hint(PRIME_HINT)
            })
        }
        Kind::Invalid
            if spelling == "?"
                && before.ends_with(char::is_alphabetic)
                && after.starts_with('(') =>
        {
            let hint = "a name holds letters, digits and `_`: write `is_even` for `even?`";
            Some(CompileError::new("a name cannot end in `?`", token.span, "").hint(hint))
        }
        Kind::Invalid => Some(invalid(spelling, token.span)),
        Kind::Plus | Kind::Minus => glued_sign(before, spelling, after, token.span),
        Kind::Int | Kind::Float => number(spelling, token.span),
        Kind::Str if spelling.contains('\\') => {
            let escape = unescape(spelling).err()?;
            let title = format!("`\\{}` is not an escape", excerpt(&escape.to_string()));
            Some(CompileError::new(title, token.span, "in this string").hint(
                r#"the escapes are `\n`, `\t`, `\\`, `\"` and `\'`; write `\\` for a backslash"#,
            ))
        }
        _ => None,
    }
}

/// A sign that is attached to the assignment before it, and may have been meant as part of it.
fn glued_sign(before: &str, sign: &str, after: &str, span: Span) -> Option<CompileError> {
    let with = |bytes: u32| Span { start: span.start - bytes, ..span };
    if sign == "-" && before.ends_with("<-") {
        let error = CompileError::new("`<--` can be read in two ways", with(2), "");
        return Some(
            error.hint("to assign, write `x <- 2`; for a negative value, write `x <- -2`"),
        );
    }
    (before.ends_with(" =") && after.starts_with(' ')).then(|| {
        CompileError::new(format!("`={sign}` can be read in two ways"), with(1), "").hint(format!(
            "to change a variable, write `x {sign}= 1`; for a sign, write `x = {sign}1`"
        ))
    })
}

/// The value of a string literal, or the character of its first unknown escape.
pub fn unescape(literal: &str) -> Result<String, char> {
    let mut chars = literal.chars();
    chars.next();
    chars.next_back();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        value.push(match (c == '\\').then(|| chars.next()).flatten() {
            None => c,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(quoted @ ('\\' | '"' | '\'' | '“' | '”' | '‘' | '’')) => quoted,
            Some(unknown) => return Err(unknown),
        });
    }
    Ok(value)
}

fn number(spelling: &str, span: Span) -> Option<CompileError> {
    if spelling.len() > MAX_DIGITS {
        let label = format!("a literal may have up to {MAX_DIGITS} digits");
        let error = CompileError::new("this number is too long", span, label);
        return Some(error.hint("compute it, or read it with `int(input())`"));
    }
    matches!(spelling.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]).then(|| {
        let label = "is this a number of its own, or part of a larger one?";
        CompileError::new("a number cannot start with a zero", span, label).hint(
            "a comma separates values, so write ten thousand as `10000` or `10_000`;\n\
             for a number of its own, drop the leading zeros",
        )
    })
}

fn invalid(spelling: &str, span: Span) -> CompileError {
    let first = spelling.chars().next().unwrap_or_default();
    if matches!(first, '"' | '\'' | '“' | '‘') {
        let label = "the line ends before its closing quote";
        return CompileError::new("this string is never closed", span, label)
            .hint("close it with the quote that matches its first; write `\\n` for a line break");
    }
    let hint = match spelling {
        "++" => "to count up, write `i += 1` as a statement, or `i + 1` as a value",
        "/*" => "start each line of a comment with `#` or `//`",
        ".." => {
            "count with `for i <= 1 to n`, and slice with `a[i:j]` (which leaves out `j`);\n\
             a parameter is just a name, and lists start at index 0"
        }
        "->" | "→" | "↦" | "λ" => {
            "assign with `x <= 1`, read a field with `node.next`, and write a \
             function as `x => x + 1`; a header has no result type"
        }
        "/=" | "%=" | "^=" => "write it out, as in `x <= x / 2`; \"not equal\" is `!=`",
        "<->" | "↔" | "⇄" => "to swap two values, write `a, b <= b, a`",
        "<<" | ">>" => "to shift, write `n * 2^k` or `n div 2^k`",
        "⌊" | "⌋" => "write `floor(x)`, or `a div b` to divide and round down",
        "⌈" | "⌉" => "write `ceil(x)`",
        "√" => "write `sqrt(x)`",
        "÷" => "write `a / b`, or `a div b` to divide and round down",
        "|" => "write `or` for logic, `abs(x)` for a magnitude or `len(x)` for a length",
        "&" | "∧" => "write `and`; join strings with `+`",
        "∨" => "write `or`",
        "¬" | "~" => "write `not`, or `!=` for \"not equal\"",
        "∈" => "write `in`",
        "∉" => "write `not (x in xs)`",
        "∅" => "write `[]` for an empty list, or `{}` for an empty map",
        "?" => "to choose between two values, write `if c then a else b`",
        "²" | "³" | "ⁿ" => "write a power with `^`, as in `n^2`",
        "⩽" | "≦" => "write `<=` or `≤`",
        "⩾" | "≧" => "write `>=` or `≥`",
        "⟵" | "⇐" | "≔" => "assign with `<=` or `←`",
        "—" | "‐" | "‑" | "－" => "to subtract, write `-`",
        "”" | "’" | "`" | "„" | "「" => "write a string as \"text\"",
        "′" => PRIME_HINT,
        "\u{338}" => "for \"not equal\", write `!=`, or `≠` as one character",
        "\\" => "to go on to the next line, put the expression in parentheses",
        "▹" | "▻" | "⊳" | "►" | "▶" => COMMENT_HINT,
        "≡" => "compare with `=`, as in `n mod 2 = 0`",
        _ if matches!(first, '-' | '−' | '–') => {
            "to count down, write `n -= 1` as a statement, or `n - 1` as a value;\n\
             to negate twice, write `-(-n)`; a comment starts with `#`"
        }
        _ if ('！'..='～').contains(&first) => "this is a full-width form: type the plain one",
        _ => "remove it, or put it in a string or a comment",
    };
    let title = if first == '`' {
        "backquotes are not part of the language".into()
    } else if first.is_ascii_graphic() || first.escape_debug().len() == 1 {
        format!("`{spelling}` is not part of the language")
    } else {
        format!("the character U+{:04X} is not part of the language", u32::from(first))
    };
    CompileError::new(title, span, "").hint(hint)
}
