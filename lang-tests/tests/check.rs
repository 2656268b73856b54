//! `toyc check`, and the warnings that every command prints.

use expect_test::expect_file;
use lang_tests::generator::generate;
use lang_tests::{files_under, run_program, toyc};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use std::fs;

fn json_of(source: &str, options: &[&str]) -> (i32, Value) {
    let outcome = run_program("check", source, &[&["--format", "json"], options].concat());
    (outcome.status, serde_json::from_str(&outcome.stdout).unwrap())
}

const REASONS: &str = "\
function operand(n)
    return if n = 0 then 1 else n * operand(n - 1)
function stored(n)
    if n = 0 then return 0
    r <= stored(n - 1)
    return r
function argument(n)
    return if n = 0 then 0 else abs(argument(n - 1))
function guarded(n)
    try
        return guarded(n - 1)
    catch
        return guarded(n + 1)
function looping(n)
    for i <= 1 to n
        looping(i - 1)
function even(n)
    return n = 0 or odd(n - 1)
function odd(n)
    return n != 0 and not not even(n - 1)
function outer(n)
    return if n = 0 then operand(5) else outer(n - 1)
function each(g, xs)
    for x in xs
        g(x)
function visit(tree)
    each(child => visit(child), tree)
階乘 <= n => if n = 0 then 1 else n * 階乘(n - 1)
";

#[test]
fn reasons_and_verdicts() {
    let text = run_program("check", REASONS, &[]).transcript();
    expect_file!["snapshots/check/reasons.txt"].assert_eq(&text);
}

#[test]
fn json_keys() {
    let (status, found) = json_of(REASONS, &[]);
    let first = json!({
        "line": 2, "column": 37, "caller": "operand", "callee": "operand", "tail": false,
        "reason": "`n * _` still has to run", "recursive": true, "blocker_line": 2,
        "file": "main.toy",
    });
    assert_eq!((status, &found["calls"][0], &found["diagnostics"]), (0, &first, &json!([])));
    let function =
        json!({"name": "operand", "line": 1, "stack": "grows", "rewrite": "accumulator"});
    assert_eq!(found["functions"][0], function);

    let (status, found) = json_of("x <= 1\nprnt(x)\n", &[]);
    let error = &found["diagnostics"][0];
    assert_eq!((status, &found["calls"]), (3, &json!([])));
    assert_eq!((&error["severity"], &error["line"]), (&json!("error"), &json!(2)));
}

/// The line of each call and whether it is a tail call, from both commands.
fn assert_agrees_with_dump(source: &str, mode: &str) -> usize {
    let dump = run_program("dump", source, &[mode]);
    if dump.status != 0 {
        return 0;
    }
    let (mut line, mut dumped) = (0, Vec::new());
    for row in dump.stdout.lines() {
        match row.split_once(" │").and_then(|(number, _)| number.trim().parse().ok()) {
            Some(number) => line = number,
            None if row.get(6..).is_some_and(|it| it.starts_with("TAILCALL")) => dumped.push(line),
            None => {}
        }
    }
    let found = json_of(source, &["--all", mode]).1;
    let tail_calls = found["calls"].as_array().unwrap().iter().filter(|call| call["tail"] == true);
    let checked: Vec<u64> = tail_calls.map(|call| call["line"].as_u64().unwrap()).collect();
    dumped.sort();
    assert_eq!(checked, dumped, "{source}");
    checked.len()
}

#[test]
fn tail_calls_are_those_that_dump_shows() {
    let paths = [files_under("lang-tests/cases", "toy"), files_under("examples", "toy")].concat();
    let cases = paths.iter().filter_map(|path| fs::read_to_string(path).ok());
    let sources = cases.chain((0..40).map(|seed| generate(seed).source));
    let total: usize = sources.map(|source| assert_agrees_with_dump(&source, "--tco=all")).sum();
    assert!(total > 200, "only {total} tail calls");
    assert_eq!(assert_agrees_with_dump(REASONS, "--tco=self"), 2);
}

#[test]
fn warnings() {
    let source = "\
function gcd(a, b)
    if b = 0 then return a
    gcd(b, a mod b)
function fact(n)
    return n * fact(n - 1)
function late(n)
    r <= late(n - 1)
    return if n = 0 then 0 else r
function ping(n)
    return pong(n)
function pong(n)
    return ping(n)
function stuck(n)
    if n = 0 then return 0
    return stuck(n)
function digits(n)
    if n = 0 then return 0
    return n mod 10 + digits(n / 10)
print(1)
";
    let run = run_program("run", source, &[]);
    expect_file!["snapshots/check/warnings.txt"].assert_eq(&run.transcript());
    assert_eq!(run_program("check", source, &[]).stderr, run.stderr);
    assert_eq!(json_of(source, &[]).1["diagnostics"].as_array().unwrap().len(), 6);
}

#[test]
fn no_false_alarms() {
    let innocent = "\
function countdown(n)
    if n = 0 then return 0
    print(n)
    countdown(n - 1)
function quiet(n)
    if n = 0 then return nil
    quiet(n - 1)
function guard(n)
    if n < 0 then raise n
function until_raised(n)
    guard(n)
    return until_raised(n - 1)
function stream(n)
    return {head: n, tail: () => stream(n + 1)}
function collatz(n)
    if n = 1 then return 0
    return 1 + (if n mod 2 = 0 then collatz(n / 2) else collatz(3 * n + 1))
function halvings(x)
    return if x < 1 then 0 else 1 + halvings(x / 2)
function roll()
    return random(1, 6) = 6 or roll()
countdown(3)
";
    assert_eq!(run_program("check", innocent, &[]).stderr, "");
    for path in files_under("examples", "toy") {
        let outcome = toyc(["check".as_ref(), path.as_os_str()]).run();
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{}", path.display());
    }
}

#[test]
fn a_cycle_of_70_000_functions() {
    let function = |i| format!("function f{i}(n)\n return n = 0 or f{}(n - 1)\n", (i + 1) % 70_000);
    let outcome = run_program("check", &(0..70_000).map(function).collect::<String>(), &[]);
    assert_eq!(outcome.stdout.matches(": constant stack").count(), 70_000);
}

#[test]
fn a_long_line_is_clipped_and_made_safe() {
    let padding = "x".repeat(100_000);
    let source =
        format!("function f(n)\n return n = 0 or ['{padding}\x1b[2J', f(n - 1), '{padding}']\n");
    let text = run_program("check", &source, &[]).stdout;
    assert!(text.len() < 600 && text.contains("␛[2J', f(n - 1)"), "{text}");
    assert_eq!(json_of(&source, &[]).1["calls"][0]["column"], 100_027);
}

#[test]
fn json_escapes_what_a_terminal_would_obey() {
    let name = "a\u{9b}\u{202e}.toy";
    let text = toyc(["check", name, "--format=json"]).file(name, REASONS).run().stdout;
    assert!(!text.contains(['\u{9b}', '\u{202e}']), "{text}");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["calls"][0]["file"], name);
}
