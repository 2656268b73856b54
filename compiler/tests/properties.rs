//! Whatever the text, the compiler gives verified bytecode or errors that can be shown.

use codespan_reporting::term::{Config, emit_into_string};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config as Cases, RngSeed};
use toyc_bytecode::{Function, Instr, Label, Operand, Program, Reg, disassemble, verify};
use toyc_compiler::{Compilation, Input, TcoMode, compile_file, is_incomplete};

const WORDS: &[&str] = &[
    "a", "b", "f", "len", "1", "2.5", "\"s\"", "true", "nil", "(", ")", "[", "]", "{", "}", ",",
    ":", ";", ".", "...", "=>", "<=", "<-", "=", "←", "+=", "+", "-", "*", "^", "<", "and", "not",
    "in", "if", "then", "else", "elif", "end", "endif", "while", "do", "for", "each", "to", "by",
    "repeat", "until", "try", "catch", "return", "break", "continue", "raise", "function",
    "tailrec", "global", "%", "case", "returns", "//", "#", "\n", "\n", "\n  ", "\r\t", "\u{3000}",
    "\u{200B}", "階",
];

const LINES: &[&str] = &[
    "function f(a, b = a)",
    "function g()",
    "if a",
    "else if b",
    "else",
    "while a < b",
    "while true",
    "for a <= 1 to b",
    "for c in a",
    "repeat",
    "until a",
    "try",
    "catch c",
    "end",
    "end",
    "a <= 1",
    "b <= () => a + c",
    "a, b <= b, a",
    "c += f(a)",
    "return f(c)",
    "return",
    "break",
    "continue",
    "nonlocal a",
    "global b",
    "g()",
    "if a then c <= 2",
    "if b then break else raise c",
];

const SAMPLE: &str = "
function f(n, seen = [], ...rest)
    total <= 0
    for i <= 1 to n
        try
            total += f(i - 1, {a: i}.a) // a comment
        catch e
            push(seen, () => e)
    return if total > 9 and n in seen then f(...rest) else total
print(f(3))
";

fn check(text: &str) {
    is_incomplete(text);
    let (mut session, input) = (Compilation::default(), Input { name: "any.toy", text });
    let entered = session.add_entry(input).map(|_| session.clone());
    let evaluated = session.add_expression(input, &["a", "b"]).map(|_| session);
    for outcome in [compile_file("any.toy", text), entered, evaluated] {
        match outcome {
            Ok(compiled) => check_compiled(&compiled),
            Err(failure) => {
                assert!(!failure.errors.is_empty());
                for diagnostic in failure.diagnostics() {
                    emit_into_string(&Config::default(), &failure.sources, &diagnostic).unwrap();
                }
            }
        }
    }
}

fn check_compiled(compiled: &Compilation) {
    verify(&compiled.program).unwrap();
    verify(&compiled.program_for(TcoMode::All)).unwrap();
    for (id, function) in &compiled.program.functions {
        assert_eq!(disassemble(&compiled.program, id).lines.len(), function.code.len());
        check_loops(function);
        for call in &function.calls {
            assert!(compiled.pending(call, &|_| Some("-1".into())).to_string().contains('_'));
            assert_eq!(compiled.reason(call).is_some(), call.blocker.is_some());
        }
    }
}

/// No jump enters a loop anywhere but at its first instruction.
fn check_loops(function: &Function) {
    let jumps = function.code.iter().enumerate();
    let jumps: Vec<_> = jumps.filter_map(|(pc, instr)| Some((pc, instr.target()?.pc()))).collect();
    for &(_, first) in jumps.iter().filter(|(from, to)| to <= from) {
        let enters = |&(from, to): &(usize, usize)| {
            from < first
                && jumps.iter().any(|&(last, head)| head == first && first < to && to <= last)
        };
        assert!(!jumps.iter().any(enters), "{:#?}", function.code);
    }
}

/// Statements that nest properly, so that most programs reach the generator.
fn block() -> impl Strategy<Value = String> {
    let simple = select(vec![
        "a <= 1",
        "c <= a",
        "b <= () => a + c",
        "a, b <= b, f(a)",
        "a += 1",
        "f(a)",
        "print(c)",
        "if a then return f(b)",
        "if a or b then break",
        "if c then continue",
        "if a then raise b",
    ]);
    simple.prop_map(str::to_owned).prop_recursive(4, 24, 3, |inner| {
        let shapes = select(vec![
            ("", "", ""),
            ("if a", "else", "end"),
            ("if false", "else if c", "end"),
            ("while a and b", "", "end"),
            ("while true", "", "end"),
            ("for c <= a to b", "", "end"),
            ("for a in b", "", "end"),
            ("repeat", "", "until c or a"),
            ("try", "catch c", "end"),
        ]);
        (shapes, inner.clone(), inner)
            .prop_map(|((open, middle, close), a, b)| [open, &a, middle, &b, close].join("\n"))
    })
}

fn damage(program: &mut Program, place: Index, kind: u8, number: u16) {
    let function = program.functions.values_mut().nth(1).unwrap();
    let (pc, reg) = (place.index(function.code.len()), Reg(number));
    match kind {
        0 => function.code[pc] = Instr::Jump { target: Label::at(number.into()) },
        1 => function.code[pc] = Instr::Move { dst: reg, src: Operand::Reg(Reg(0)) },
        2 => function.code[pc] = Instr::Return { value: Operand::Reg(reg) },
        3 => function.code.swap(0, pc),
        4 => function.code.truncate(pc),
        5 => function.registers = number,
        6 => function.params = number,
        _ => function.handlers[0].end = Label::at(number.into()),
    }
}

proptest! {
    #![proptest_config(Cases {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Cases::default()
    })]

    #[test]
    fn the_lexer_takes_any_text(text in prop::collection::vec(any::<char>(), 0..30)) {
        check(&String::from_iter(text));
    }

    #[test]
    fn the_parser_takes_any_tokens(words in prop::collection::vec(select(WORDS), 0..10)) {
        check(&words.join(" "));
        check(&words.concat());
    }

    #[test]
    fn the_layout_pass_takes_any_lines(
        lines in prop::collection::vec((select(vec!["", "", "  ", "    ", "\t"]), select(LINES)), 0..8),
    ) {
        check(&lines.iter().flat_map(|&(indent, line)| [indent, line, "\n"]).collect::<String>());
    }

    #[test]
    fn a_slip_in_a_program_is_handled(place in any::<Index>(), cut in 0..6_usize, word in select(WORDS)) {
        let at = place.index(SAMPLE.len() - cut);
        check(&[&SAMPLE[..at], word, &SAMPLE[at + cut..]].concat());
    }

    #[test]
    fn generated_code_verifies(body in block()) {
        check(&format!("function f(a, b = 0)\nif b then c <= 0\nwhile b\n{body}\nend\nend"));
    }

    #[test]
    fn the_verifier_takes_any_damage(place in any::<Index>(), kind in 0..8_u8, number in 0..40_u16) {
        let mut program = compile_file("sample.toy", SAMPLE).unwrap().program;
        damage(&mut program, place, kind, number);
        if verify(&program).is_ok() {
            for (id, function) in &program.functions {
                prop_assert!(toyc_bytecode::Flow::of(function).held(0).iter().count() <= function.inputs());
                disassemble(&program, id);
            }
        }
    }
}
