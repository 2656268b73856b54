//! A rewrite prints what the original prints, or is refused.
//!
//! These call the compiler, so that the command's own trial run cannot hide a wrong rewrite.

use fastrand::Rng;
use lang_tests::generator::generate;
use lang_tests::{Captured, files_under};
use std::fs;
use std::ops::Range;
use std::sync::Arc;
use toyc_compiler::recursion::Recursion;
use toyc_compiler::rewrite::{Form, Rewriter};
use toyc_compiler::{Compilation, TcoMode, compile_file};
use toyc_vm::{Machine, Options, Stop};

#[test]
fn generated_functions() {
    check_seeds(0..300);
}

#[test]
#[ignore = "slow"]
fn thousands_of_generated_functions() {
    check_seeds(300..2000);
}

fn check_seeds(seeds: Range<u64>) {
    for form in Form::EVERY {
        let mut done = 0;
        for seed in seeds.clone() {
            let source =
                Writer { rng: Rng::with_seed(seed), form, kind: 0, effects: false }.program();
            done += check(&source, &[form]);
        }
        assert!(
            2 * done > seeds.clone().count(),
            "--to {} took only {done} functions",
            form.name()
        );
    }
}

#[test]
fn functions_of_generated_programs() {
    let programs = (0..150).map(generate).filter(|program| !program.sees_the_stack);
    let done: usize = programs.map(|program| check(&program.source, &Form::EVERY)).sum();
    assert!(done > 20, "only {done} were rewritten");
}

#[test]
fn functions_of_the_textbook_listings() {
    let paths =
        ["textbook", "layout"].map(|it| files_under(format!("lang-tests/cases/{it}"), "toy"));
    let sources = paths.iter().flatten().filter_map(|path| fs::read_to_string(path).ok());
    let plain = sources.filter(|source| !source.contains("# fails") && !source.contains("# flags"));
    let done: usize = plain.map(|source| check(&source, &Form::EVERY)).sum();
    assert!(done > 5, "only {done} were rewritten");
}

/// Rewrites each recursive function in each form, and counts those that were not refused.
fn check(source: &str, forms: &[Form]) -> usize {
    let compile = |text: &str| {
        compile_file("main.toy", text)
            .unwrap_or_else(|it| panic!("{source}\n{text}\n{:?}", it.errors))
    };
    let original = compile(source);
    let (recursion, expected) = (Recursion::of(&original, TcoMode::All), run(&original));
    let (rewriter, mut done) = (Rewriter::new(&original, &recursion), 0);
    for def in original.tree.definitions.keys().filter(|&def| recursion.verdict(def).is_some()) {
        for rewrite in forms.iter().filter_map(|&form| rewriter.rewrite(def, form).ok()) {
            let text = rewrite.applied_to(source);
            let rewritten = compile(&text);
            assert_eq!(run(&rewritten), expected, "\n{source}\nbecame\n{text}");
            assert!(text.matches("# note").count() >= source.matches("# note").count(), "{text}");
            let waiting = |compilation: &Compilation| {
                let calls = Recursion::of(compilation, TcoMode::All).calls;
                calls.iter().filter(|call| call.is_recursive && !call.is_tail).count()
            };
            let own =
                recursion.calls.iter().filter(|it| it.callee == Some(def) && it.caller == def);
            let cured = own.filter(|call| !call.is_tail).count() - rewrite.calls_left;
            assert_eq!(waiting(&rewritten), waiting(&original) - cured, "{text}");
            done += 1;
        }
    }
    done
}

/// The output, and whether it ran to the end.
fn run(compilation: &Compilation) -> (String, bool) {
    let output = Captured::default();
    let mut machine = Machine::new(Options::default(), Box::new(output.clone()));
    machine.load(Arc::new(compilation.program_for(TcoMode::All))).unwrap();
    machine.start(compilation.main.unwrap());
    let has_finished = matches!(machine.resume(), Stop::Finished);
    (output.take(), has_finished)
}

/// Writes a function that mostly suits a form, and now and then holds a trap.
struct Writer {
    rng: Rng,
    form: Form,
    /// Integers, strings or lists.
    kind: usize,
    effects: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn program(mut self) -> String {
        (self.kind, self.effects) = (self.rng.usize(..3), self.rng.u8(..3) == 0);
        let [first, second] = [["2", "3"], ["'p'", "'q'"], ["[7]", "[8]"]][self.kind];
        let mut lines = vec![format!("if n <= 0 then return {}", self.operand()), "r <= a".into()];
        lines.extend(self.block(2, true));
        // Strings and lists that feed back through several calls would soon fill the memory.
        let largest = if self.form == Form::Continuations && self.kind > 0 { 2 } else { 4 };
        let indent = self.pick(&["", "  ", "    "]);
        let body: String = lines.iter().map(|line| format!("{indent}{line}\n")).collect();
        format!(
            "g <= {first}\nfunction noisy(x)\n  global g\n  g <= x\n  print(x)\n  return x\n\
             function f(n, a, b = {second})\n{body}end\n\
             for n <= 0 to {largest}\n  try\n    print(f(n, {first}), f(n, {second}, {first}), g)\n  \
             catch\n    print('failed')\n"
        )
    }

    fn block(&mut self, depth: u32, must_return: bool) -> Vec<String> {
        let mut lines = Vec::new();
        for _ in 0..self.rng.usize(usize::from(!must_return)..3) {
            let indented = |lines: Vec<String>| lines.into_iter().map(|line| format!("  {line}"));
            let may_wait = self.form == Form::Continuations || self.rng.u8(..12) == 0;
            match self.rng.u8(..8) {
                0 | 1 if depth > 0 => {
                    let mut is_closed = false;
                    for header in ["if", "else if", "else"].into_iter().take(self.rng.usize(1..4)) {
                        let test =
                            if header == "else" { String::new() } else { self.test(may_wait) };
                        lines.push(format!("{header} {test}"));
                        // Only the last statement may return on every path, or code would be dead.
                        let is_final = header == "else" && depth == 2 && must_return;
                        let returns = self.rng.bool() && (header != "else" || is_final);
                        is_closed |= is_final && returns;
                        lines.extend(indented(self.block(depth - 1, returns)));
                    }
                    lines.push("end".into());
                    if is_closed {
                        return lines;
                    }
                }
                2 if depth > 0 => {
                    let counter = format!("i{depth}");
                    lines.push(match self.rng.u8(..3) {
                        0 => format!("for {counter} <= 1 to n mod 3"),
                        1 => format!("for {counter} <= n downto 1 by 2"),
                        _ => format!("for {counter} in [1, 2]"),
                    });
                    let leave = self.pick(&["break", "continue", "print(n)"]);
                    lines.push(format!("  if {counter} + n = 4 then {leave}"));
                    lines.extend(indented(self.block(0, false)));
                    lines.push("end".into());
                }
                3 => lines.push(format!("if {} then return {}", self.test(false), self.result())),
                4 if may_wait => lines.push(self.call()),
                5 if may_wait => {
                    let target = self.pick(&["r <=", "a <=", "r +="]);
                    lines.push(format!("{target} {}  # note", self.result()));
                }
                _ => lines.push(format!("{} <= {}", self.pick(&["r", "a", "b"]), self.operand())),
            }
        }
        lines.extend(must_return.then(|| format!("return {}  # note", self.result())));
        lines
    }

    fn test(&mut self, may_wait: bool) -> String {
        match self.rng.u8(..4) {
            0 if may_wait => format!("n > 1 and {} = a", self.call()),
            _ => self.pick(&["n mod 2 = 0", "n = 3", "n < 2", "a = b"]),
        }
    }

    fn operand(&mut self) -> String {
        match self.rng.u8(..8) {
            0 if self.effects => "noisy(a)".into(),
            1 if self.effects => "g".into(),
            _ => self.pick(
                [
                    &["n", "1", "0", "a", "b", "(n + 2)", "n mod 3"][..],
                    &["str(n)", "''", "'x'", "a", "b"],
                    &["[n]", "[]", "a", "b"],
                ][self.kind],
            ),
        }
    }

    fn call(&mut self) -> String {
        let other = self.operand();
        format!(
            "f({})",
            self.pick(&["n - 1, b, a", "n - 1, a", "n - 2, a, b", &format!("n - 1, {other}, a")])
        )
    }

    fn result(&mut self) -> String {
        let (call, x, y) = (self.call(), self.operand(), self.operand());
        let op = if self.kind == 0 && self.rng.u8(..8) == 0 {
            self.pick(&["*", "-"])
        } else {
            "+".into()
        };
        let shapes = match self.form {
            Form::Loop => 0..3,
            Form::Accumulator => 1..7,
            Form::Continuations => 1..10,
        };
        match self.rng.u8(shapes) {
            0 | 1 => call,
            2 => format!("if {} then {x} else {call}", self.test(false)),
            3 | 4 => format!("{x} {op} {call}"),
            5 => format!("{call} {op} {x}"),
            6 => format!("{x} + {call} {op} {y}"),
            7 => format!("{call} {op} {x} + f(n - 2, a)"),
            8 => format!("f(n - 2, {call}) + r"),
            _ => format!("{x} {op} (if {} then {call} else {y})", self.test(true)),
        }
    }
}
