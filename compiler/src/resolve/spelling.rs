//! Unknown names: what their writer may have meant.

use super::Resolver;
use crate::CompileError;
use crate::syntax::{DefId, HYPHEN_HINT, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Builtin, Span};

/// Names longer than this are not worth comparing.
const LONGEST: usize = 64;

#[derive(Default)]
pub(super) struct Speller {
    /// The name of every variable, gathered on first use.
    names: Option<Vec<(Symbol, Word)>>,
    near: FxHashMap<String, Vec<Symbol>>,
}

struct Word {
    lower: String,
    length: usize,
    /// A bit for each character, which rules most pairs out at once.
    letters: u64,
}

impl Word {
    fn new(name: &str) -> Word {
        let lower = name.to_lowercase();
        let letters = lower.chars().fold(0, |bits, c| bits | 1 << (u32::from(c) % 61));
        Word { length: lower.chars().count(), letters, lower }
    }

    /// How many slips turn `meant` into this word, if they are few for its length.
    fn slips_from(&self, meant: &Word) -> Option<usize> {
        let allowed = (self.length / 3).min(2);
        let is_close = self.length <= LONGEST
            && self.length.abs_diff(meant.length) <= allowed
            && (self.letters ^ meant.letters).count_ones() as usize <= 2 * allowed;
        is_close.then(|| strsim::osa_distance(&self.lower, &meant.lower)).filter(|&n| n <= allowed)
    }
}

impl Resolver<'_> {
    /// The variable in sight of `def` whose name is closest to `name`.
    pub(super) fn near_miss(&mut self, def: DefId, name: &str) -> Option<Symbol> {
        let Speller { names, near } = &mut self.speller;
        let names = names.get_or_insert_with(|| {
            let mut seen = FxHashSet::default();
            let all = self.out.variables.values().map(|variable| variable.name);
            all.filter(|&name| seen.insert(name)).map(|n| (n, Word::new(&self.tree[n]))).collect()
        });
        let near = near.entry(name.to_owned()).or_insert_with(|| {
            let word = Word::new(name);
            let slips = |(symbol, meant): &(Symbol, Word)| Some((word.slips_from(meant)?, *symbol));
            let mut near: Vec<_> = names.iter().filter_map(slips).collect();
            near.sort_unstable();
            near.into_iter().map(|(_, symbol)| symbol).collect()
        });
        near.iter().copied().find(|&symbol| self.out.lookup(Some(def), symbol).is_some())
    }

    pub(super) fn unknown_name(&mut self, def: DefId, name: Symbol, span: Span) -> CompileError {
        let (text, shown) = (&self.tree[name], self.show(name));
        let source = &self.sources.get(span.source).text;
        let (before, after) = (&source[..span.start as usize], &source[span.end as usize..]);
        let is_hyphenated =
            after.strip_prefix('-').is_some_and(|s| s.starts_with(char::is_alphabetic))
                || before.strip_suffix('-').is_some_and(|s| s.ends_with(char::is_alphabetic));
        let word = Word::new(text);
        let built_in = Builtin::ALL.iter().map(|builtin| builtin.name()).chain(["args"]);
        let built_in = built_in.filter_map(|name| Some((word.slips_from(&Word::new(name))?, name)));
        let own = self.near_miss(def, text).map(|meant| self.show(meant));
        let advice =
            if is_hyphenated && word.length > 1 { Some(HYPHEN_HINT) } else { foreign(&word.lower) };
        let advice = advice.filter(|_| own.is_none());
        let meant = own.or_else(|| Some(built_in.min()?.1.to_owned())).filter(|_| advice.is_none());
        let elsewhere = self.out.variables.values().find(|variable| variable.name == name);
        let error = CompileError::new(format!("unknown name `{shown}`"), span, "");
        match (meant, advice, elsewhere) {
            (_, _, Some(local)) if local.span.source == span.source => error
                .label(local.span, "this one belongs to its own function")
                .hint("pass the value as an argument or return it, or declare it `global` there"),
            (Some(meant), ..) => {
                CompileError { title: format!("{}: did you mean `{meant}`?", error.title), ..error }
            }
            (_, Some(advice), _) => error.hint(advice),
            _ if after.starts_with(['(', '（']) => {
                error.hint(format!("define it with `function {shown}(…)`"))
            }
            _ => error.hint("assign it before it is used, or make it a parameter"),
        }
    }
}

/// What to write instead of a name that other languages or textbooks take for granted.
fn foreign(name: &str) -> Option<&'static str> {
    Some(match name {
        "range" | "xrange" | "enumerate" => "count with `for i <= 0 to n - 1`",
        "length" | "size" | "strlen" => "write `len(a)` or `a.length`",
        "append" | "enqueue" => "write `push(list, item)`",
        "swap" | "exchange" => "to swap two values, write `a, b <= b, a`",
        "inf" | "infinity" => "write `∞`",
        "output" | "println" | "printf" | "puts" | "console" | "display" | "write" | "writeln" => {
            "write `print(value)`"
        }
        "math" => "the built-in functions have no prefix: write `floor(x)` or `sqrt(x)`",
        "pow" => "write `a ^ b`",
        "ceiling" => "write `ceil(x)`",
        "undefined" | "nothing" => "write `nil`",
        "list" | "array" => "make a list with `[]`, or `[0] * n`",
        "dict" => "make a map with `{}`",
        "error" | "exception" | "valueerror" => "any value can be raised: `raise \"message\"`",
        _ => return None,
    })
}
