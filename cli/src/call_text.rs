//! A call as text, `name(a, b)`, short enough to stand in a line with others.

use crate::text;
use toyc_bytecode::Function;

/// How many characters of a value the views show.
pub const SHORT_VALUE: usize = 28;
const LONGEST_NAME: usize = 32;
/// The columns that the arguments share, and as many arguments as could fit in them.
const ROOM: usize = 44;
const MOST_ARGUMENTS: usize = 15;

/// Appends a call. A replay does this a million times, so it allocates nothing of its own.
pub fn write<T>(
    text: &mut String,
    name: &str,
    arguments: impl Iterator<Item = T>,
    write_argument: impl Fn(&mut String, T),
) {
    match name.len() {
        ..=LONGEST_NAME => text.push_str(name),
        _ => text.push_str(&text::clip(name, LONGEST_NAME)),
    }
    text.push('(');
    for (index, argument) in arguments.enumerate() {
        if index > 0 {
            text.push_str(", ");
        }
        if index == MOST_ARGUMENTS {
            text.push('…');
            break;
        }
        write_argument(text, argument);
    }
    text.push(')');
}

/// How many characters each argument may take, where there is no time to measure them.
pub fn even_share(function: &Function) -> usize {
    (ROOM / usize::from(function.params).max(1)).max(SHORT_VALUE / 2)
}

/// A call whose widest arguments give way first, since the narrow ones tell calls apart.
pub fn fitted(name: &str, arguments: impl Iterator<Item = impl AsRef<str>>) -> String {
    const SHORTEST: usize = 8;
    let arguments: Vec<_> = arguments.take(MOST_ARGUMENTS + 1).collect();
    let call = |each| {
        let mut call = String::new();
        write(&mut call, name, arguments.iter(), |call, it| {
            *call += &text::clip(it.as_ref(), each)
        });
        call
    };
    let columns = text::width(name).min(LONGEST_NAME) + "()".len() + ROOM;
    let mut ever_shorter = [SHORT_VALUE, 18, 12, SHORTEST].into_iter().map(call);
    let fitting = ever_shorter.find(|call| text::width(call) <= columns);
    fitting.unwrap_or_else(|| text::clip(&call(SHORTEST), columns - 1) + ")")
}
