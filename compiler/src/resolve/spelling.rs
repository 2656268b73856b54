//! Unknown names: what their writer may have meant.

use super::Resolver;
use crate::CompileError;
use crate::syntax::{DefId, HYPHEN_HINT, Symbol};
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};
use toyc_bytecode::{Builtin, Span};

/// Names longer than this are not worth comparing.
const LONGEST: usize = 64;

/// How many variables, innermost first, a suggestion is chosen from.
const MOST_COMPARED: usize = 20_000;

/// Each variable's name under its [`Word::shortenings`], sorted. Names one slip apart share one.
pub(super) type SlipIndex = Vec<(u64, Symbol)>;

/// A name, with its letter case ignored.
struct Word {
    lower: String,
    length: usize,
}

impl Word {
    fn new(name: &str) -> Word {
        let lower = name.to_lowercase();
        Word { length: lower.chars().count(), lower }
    }

    /// How many slips turn `meant` into this word, if they are few for its length.
    fn slips_from(&self, meant: &str) -> Option<usize> {
        let allowed = (self.length / 3).min(2);
        let is_close =
            self.length <= LONGEST && self.length.abs_diff(meant.chars().count()) <= allowed;
        let slips = is_close.then(|| strsim::osa_distance(&self.lower, &meant.to_lowercase()));
        slips.filter(|&slips| slips <= allowed)
    }

    /// The hashes of the word itself, and of it without each of its characters.
    fn shortenings(&self) -> impl Iterator<Item = u64> {
        (0..=self.length).take(LONGEST + 1).map(|dropped| {
            let mut hasher = FxHasher::default();
            let kept = self.lower.chars().enumerate().filter(|&(at, _)| at != dropped);
            kept.for_each(|(_, c)| c.hash(&mut hasher));
            hasher.finish()
        })
    }
}

impl Resolver<'_> {
    /// Whether `name` is one slip from a variable in sight of `def`. Any number of comments may
    /// ask, so this cannot afford to compare all names.
    pub(super) fn is_slip(&mut self, def: DefId, name: &str) -> bool {
        let index = self.slips.get_or_insert_with(|| {
            let names: FxHashSet<Symbol> = self.out.variables.values().map(|v| v.name).collect();
            let mut index = SlipIndex::new();
            for name in names {
                index.extend(Word::new(&self.tree[name]).shortenings().map(|hash| (hash, name)));
            }
            index.sort_unstable();
            index
        });
        let word = Word::new(name);
        word.shortenings().any(|hash| {
            let alike = &index[index.partition_point(|&(other, _)| other < hash)..];
            alike.iter().take_while(|&&(other, _)| other == hash).any(|&(_, meant)| {
                word.slips_from(&self.tree[meant]).is_some_and(|slips| slips <= 1)
                    && self.out.lookup(Some(def), meant).is_some()
            })
        })
    }

    /// The variable in sight of `def` whose name is closest to `word`.
    fn closest_variable(&self, def: DefId, word: &Word) -> Option<Symbol> {
        let own = self.out.outward(def).flat_map(|scope| &self.out.scopes[scope].variables);
        let top_level = self.out.variables.values().filter(|variable| variable.is_top_level);
        let variables = own.map(|&id| &self.out.variables[id]).chain(top_level);
        let names = variables.take(MOST_COMPARED).map(|variable| variable.name);
        let near = names.filter_map(|name| Some((word.slips_from(&self.tree[name])?, name)));
        near.filter(|&(_, name)| self.out.lookup(Some(def), name).is_some())
            .min()
            .map(|(_, name)| name)
    }

    pub(super) fn unknown_name(&self, def: DefId, name: Symbol, span: Span) -> CompileError {
        let (text, shown) = (&self.tree[name], self.show(name));
        let source = &self.sources.get(span.source).text;
        let (before, after) = (&source[..span.start as usize], &source[span.end as usize..]);
        let is_hyphenated =
            after.strip_prefix('-').is_some_and(|s| s.starts_with(char::is_alphabetic))
                || before.strip_suffix('-').is_some_and(|s| s.ends_with(char::is_alphabetic));
        let word = Word::new(text);
        let built_in = Builtin::ALL.iter().map(|builtin| builtin.name()).chain(["args"]);
        let built_in = built_in.filter_map(|name| Some((word.slips_from(name)?, name)));
        let own = self.closest_variable(def, &word).map(|meant| self.show(meant));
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
                let idiom =
                    list_idiom(&word.lower).map(|it| format!(", or for a list `xs`, write `{it}`"));
                error.hint(format!(
                    "define it with `function {shown}(…)`{}",
                    idiom.unwrap_or_default()
                ))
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

/// What stands for a function that texts on recursion take for granted.
fn list_idiom(function: &str) -> Option<&'static str> {
    Some(match function {
        "head" | "first" | "car" => "xs[0]",
        "tail" | "rest" | "cdr" => "xs[1:]",
        "cons" => "[x] + xs",
        "empty" | "isempty" | "is_empty" => "len(xs) = 0",
        _ => return None,
    })
}
