//! Very large programs compile, and absurdly deep ones are refused, all on an 8 MB stack.

use toyc_compiler::syntax::MAX_NESTING;
use toyc_compiler::{TcoMode, compile_file};

/// The title of the first error, if there is one.
fn outcome(text: String) -> Option<String> {
    let compile = move || match compile_file("big.toy", &text) {
        Ok(compiled) => {
            toyc_bytecode::verify(&compiled.program_for(TcoMode::All)).unwrap();
            let calls = compiled.program.functions.values().flat_map(|function| &function.calls);
            for call in calls.clone().take(3).chain(calls.rev().take(3)) {
                assert!(compiled.pending(call, &|_| Some("1".into())).to_string().len() < 1000);
            }
            None
        }
        Err(failure) => Some(failure.errors[0].title.clone()),
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(compile).unwrap().join().unwrap()
}

#[track_caller]
fn compiles(text: String) {
    assert_eq!(outcome(text), None);
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn returning(value: &str) -> String {
    format!("function f(x)\n    return {value}\n")
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    returning(&format!("{}f(x){}", open.repeat(depth), close.repeat(depth)))
}

const NESTINGS: [(&str, &str); 12] = [
    ("(", ")"),
    ("[", "]"),
    ("f(", ")"),
    ("abs(", ")"),
    ("{a: ", "}"),
    ("{1: ", "}"),
    ("x[", "]"),
    ("- ", ""),
    ("not ", ""),
    ("x ^ ", ""),
    ("y => ", ""),
    ("if x then ", " else x"),
];

#[test]
fn long_chains() {
    for link in [" + x", " * 2 - x", " and x", " or x < 1", "[0].next(x)", " < x"] {
        compiles(returning(&format!("f(x){}", link.repeat(100_000))));
    }
    compiles(format!("print(1{})", " + 1".repeat(100_000)));
}

#[test]
fn long_else_if_chains() {
    let arms = each(5000, |n| format!("    else if x = {n}\n        return f({n})\n"));
    compiles(format!("function f(x)\n    if x < 0\n        return 0\n{arms}"));
    compiles(returning(&(each(5000, |n| format!("if x = {n} then f({n}) else ")) + "0")));
}

#[test]
fn many_locals_and_arguments() {
    let locals = each(1000, |n| format!("    v{n} <= x + {n}\n"));
    compiles(format!(
        "function f(x)\n{locals}    return () => [{}]",
        each(1000, |n| format!("v{n},"))
    ));
    let names = each(300, |n| format!("p{n},"));
    compiles(format!("function f({names})\n    return f({names})"));
}

#[test]
fn long_literals() {
    compiles(format!("xs <= [{}]", each(200_000, |n| format!("{n},"))));
    compiles(returning(&format!("[{}]", "f(x),".repeat(200_000))));
    compiles(returning(&format!("{{{}}}", each(70_000, |n| format!("{n}: x + 1, // {n}th\n")))));
}

#[test]
fn many_variables_each_with_a_comment_and_a_branch() {
    compiles(each(30_000, |n| {
        format!("value{n} <= 1 // remark{n}\nif value{n} > 1 then print()\n")
    }));
}

#[test]
fn a_long_body() {
    compiles(format!("x <= 0\nif x = 0\n{}", "    x <= x + 1\n".repeat(40_000)));
}

#[test]
fn many_functions_and_constants() {
    compiles(each(70_000, |n| format!("function f{n}()\n    return \"{n}\"\n")));
}

#[test]
fn deep_expressions() {
    for (open, close) in NESTINGS {
        compiles(nested(open, close, MAX_NESTING - 2));
    }
    compiles(nested("f(1 + (x and ", "))", 200));
}

#[test]
fn deep_blocks_around_a_deep_expression() {
    let depth = MAX_NESTING - 2;
    let value = format!("{}x{}", "f(".repeat(depth), ")".repeat(depth));
    for header in ["if x", "while x", "for i <= 1 to x", "for y in x", "function g()"] {
        let (headers, ends) = (format!("{header}\n").repeat(depth), "end\n".repeat(depth));
        compiles(format!("function f(x)\n{headers}return {value}\n{ends}end"));
    }
}

#[test]
fn absurd_depth_is_refused() {
    let blocks = "if true\n".repeat(100_000) + &"end\n".repeat(100_000);
    let expressions = NESTINGS.map(|(open, close)| nested(open, close, 100_000));
    for text in expressions.into_iter().chain([blocks]) {
        assert_eq!(outcome(text).as_deref(), Some("this is nested too deeply"));
    }
    assert_eq!(outcome("(".repeat(100_000)).as_deref(), Some("this `(` is never closed"));
}

#[test]
fn running_out_of_registers_is_refused() {
    let call = format!("function f(...xs)\n    return f({})", "1,".repeat(70_000));
    let locals = format!("function f()\n{}", each(70_000, |n| format!("    v{n} <= 1\n")));
    for text in [call, locals] {
        assert!(outcome(text).unwrap().contains("more than 65,534"));
    }
}

#[test]
fn an_absurd_number_is_refused() {
    let text = format!("x <= {}", "9".repeat(600_000));
    assert_eq!(outcome(text).as_deref(), Some("this number is too long"));
}
