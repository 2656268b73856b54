//! Sources other than a file: an expression, the entries of a REPL, a debugger's questions.

use pretty_assertions::assert_eq;
use toyc_bytecode::{FuncId, disassemble, verify};
use toyc_compiler::{Compilation, Input, Request, compile, compile_file, is_incomplete};

fn input(text: &str) -> Input<'_> {
    Input { name: "input", text }
}

fn code(compiled: &Compilation, function: FuncId) -> Vec<String> {
    verify(&compiled.program).unwrap();
    let lines = disassemble(&compiled.program, function).lines;
    lines.iter().map(|line| format!("{} {}", line.mnemonic, line.operands).trim().into()).collect()
}

const LOOP: &str = "n <= 0\nfor i <= 1 to 3\n    n += i";

#[test]
fn an_expression_needs_no_file() {
    let compiled =
        compile(Request { expression: Some(input("1 = 2")), ..Request::default() }).unwrap();
    assert_eq!(compiled.main, None);
    assert_eq!(code(&compiled, compiled.expression.unwrap()), ["COMPARE %0 ← 1 = 2", "RETURN %0"]);
}

#[test]
fn a_variable_that_the_expression_reads_stays_global() {
    let request = Request { file: Some(input(LOOP)), ..Request::default() };
    let globals =
        |request| compile(request).unwrap().program.globals.values().cloned().collect::<Vec<_>>();
    assert_eq!(globals(request), [""; 0]);
    assert_eq!(globals(Request { expression: Some(input("n")), ..request }), ["n"]);
    assert_eq!(globals(Request { keep_globals: true, ..request }), ["n", "i"]);
}

#[test]
fn only_the_expression_sees_a_bound_name() {
    let request =
        Request { expression: Some(input("(() => n)()")), bound: &["n"], ..Request::default() };
    let compiled = compile(Request { file: Some(input("n <= 1")), ..request }).unwrap();
    assert_eq!(compiled.program.globals.keys().skip(1).collect::<Vec<_>>(), compiled.bound);
    assert!(compile(Request { file: Some(input("print(n)")), ..request }).is_err());
}

#[test]
fn a_file_may_only_define_functions() {
    let only_defines = |text| compile_file("a.toy", text).unwrap().only_defines_functions;
    assert!(only_defines("function f() return 1"));
    assert!(!only_defines("function f() return 1\nf()"));
    assert!(!only_defines("# nothing"));
}

#[test]
fn entries_call_functions_through_globals() {
    let mut session = Compilation::default();
    session.add_entry(input("function f(n)\n    return if n = 0 then g() else f(n - 1)")).unwrap();
    let before = session.program.clone();
    let calls = &before.functions.values().last().unwrap().calls;
    assert_eq!(calls.iter().map(|call| call.is_self_call).collect::<Vec<_>>(), [false, true]);
    for _ in 0..2 {
        let entry = session.add_entry(input("function g() return 1\ng()")).unwrap();
        let expected = ["SETGLOBAL g ← g", "GETGLOBAL %0 ← g", "CALL %0 ← %0()", "RETURN %0"];
        assert_eq!(code(&session, entry), expected);
    }
    assert_eq!(session.program.globals, before.globals);
    assert!(
        before.functions.iter().all(|(id, function)| session.program.functions[id] == *function)
    );
}

#[test]
fn an_entry_assigns_where_it_could_compare() {
    let mut session = Compilation::default();
    let mut enter =
        |text| session.add_entry(input(text)).map(|entry| code(&session, entry)).unwrap();
    assert_eq!(enter("x = 1"), ["SETGLOBAL x ← 1", "RETURN"]);
    assert_eq!(enter("x == 1").last().unwrap(), "RETURN %0");
    assert_eq!(enter("if true then 1 else 2"), ["RETURN 1"]);
    assert_eq!(enter("if true then x = 2 else x = 3"), ["SETGLOBAL x ← 2", "RETURN"]);
}

#[test]
fn a_failed_entry_changes_nothing() {
    let mut session = Compilation::default();
    session.add_entry(input("x <= 1")).unwrap();
    let before = session.program.clone();
    let failure = session.add_entry(input("y <= 2\nprint(z)")).unwrap_err();
    assert_eq!(failure.sources.text(failure.errors[0].span()), "z");
    assert_eq!(session.program, before);
    assert!(session.add_entry(input("y")).is_err());
}

#[test]
fn an_open_block_or_bracket_is_incomplete() {
    let open = ["f(1,", "if x", "function f()\n    return 1", "function f()\nreturn 1", "try f()"];
    let closed =
        ["", "1 +", "f(1))", "if x then f()", "function f()\n  return 1\nend", "if x\n  f()\ng()"];
    assert_eq!(open.map(is_incomplete), [true; 5]);
    assert_eq!(closed.map(is_incomplete), [false; 6]);
}

#[test]
fn an_added_expression_takes_locals_as_parameters() {
    let mut compiled = compile_file("a.toy", "k <= 1\nn <= 2\nfunction f(x) return x").unwrap();
    let added = compiled.add_expression(input("f(n + k)"), &["n"]).unwrap();
    let expected = ["GETGLOBAL %2 ← k", "ADD %2 ← n + %2", "CALL %1 ← f(%2)", "RETURN %1"];
    assert_eq!(code(&compiled, added), expected);
    assert_eq!(compiled.program.functions[added].params, 1);
}

#[test]
fn later_sources_cannot_reach_registers_or_replace_constants() {
    let mut compiled = compile_file("a.toy", &format!("{LOOP}\nfunction f() return 1")).unwrap();
    assert!(compiled.add_expression(input("n"), &[]).is_err());
    for entry in ["n <= 1", "f <= 1", "function f() return 2"] {
        assert!(compiled.add_entry(input(entry)).is_err());
    }
}
