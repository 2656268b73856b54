//! What a traceback recovers by replaying, and what it says when it cannot.

use lang_tests::{ENGINES, Outcome, run_program, toyc};
use pretty_assertions::assert_eq;

const ADD: &str = "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\n";

/// The traceback, which must be short and the same on every engine.
fn traceback(source: &str, options: &[&str]) -> String {
    let [first, others @ ..] = ENGINES.map(|engine| {
        let outcome = run_program("run", source, &[options, &[engine]].concat());
        assert_eq!(outcome.status, 1, "{}", outcome.stderr);
        outcome.stderr[outcome.stderr.find("error: ").unwrap()..].to_owned()
    });
    others.iter().for_each(|other| assert_eq!(*other, first));
    assert!(first.lines().count() < 40, "{first}");
    assert!(first.lines().all(|line| line.chars().count() <= 80), "{first}");
    first
}

/// Compares words, whatever the wrapping and the alignment.
#[track_caller]
fn assert_says(text: &str, expected: &str) {
    let words: Vec<&str> = text.split_whitespace().collect();
    assert!(words.join(" ").contains(expected), "`{expected}` is not in\n{text}");
}

#[test]
fn a_chain_through_three_functions_is_remembered() {
    let source = "function a(n) return b(n - 1)\nfunction b(n) return c(n - 1)\n\
                  function c(n)\n    if n = 0 then return 1 div n\n    return a(n - 1)\na(50)";
    assert_says(
        &traceback(source, &[]),
        "in c(0) main.toy:4 ↑ replaced b(1), a(2), c(3) … a(50): 50 tail calls in the top level",
    );
}

#[test]
fn arguments_are_those_of_the_call() {
    let source =
        "function f(n, xs, d = 7)\n    n <= 0\n    push(xs, 1)\n    return 1 div n\nf(5, [])";
    assert_says(&traceback(source, &[]), "in f(5, []) main.toy:4");
}

#[test]
fn frames_that_have_gone_leave_no_trace() {
    let source = format!(
        "{ADD}function bad(n)\n    if n = 0 then raise 1\n    return bad(n - 1)\n\
         function f(n)\n    try\n        bad(9)\n    catch\n        Add(30000, 0)\n    return 1 div n\n\
         function g(n) return f(n - 1)\ng(1)"
    );
    assert_says(
        &traceback(&source, &[]),
        "in f(0) main.toy:12 ↑ replaced g(1): 1 tail call in the",
    );
}

#[test]
fn a_replay_repeats_no_output_and_gets_the_same_input_and_random_numbers() {
    let source = "function f(line, r)\n    print(line, r)\n    if line = nil then raise r\n    \
                  return f(input(), random(1, 10^9))\nf(input(), 0)";
    let Outcome { stdout, stderr, .. } =
        toyc(["run", "a.toy", "--seed=4"]).file("a.toy", source).stdin("x\ny\n").run();
    let ["x", "0", "y", second, "nil", third] = stdout.split_whitespace().collect::<Vec<_>>()[..]
    else {
        panic!("{stdout}")
    };
    let frame = format!(r#"in f(nil, {third}) a.toy:3 ↑ replaced f("y", {second}), f("x", 0): 2"#);
    assert_says(&stderr, &frame);
}

#[test]
fn a_deep_cycle_of_reused_frames_stays_short() {
    let link = |n| {
        let next = (n + 1) % 11;
        format!(
            "function link{n}(k, n, padding)\n    if k > 0 then return link{n}(k - 1, n, padding)\n    \
             return 1 div n + link{next}(9, n - 1, padding)\n"
        )
    };
    let source = (0..11).map(link).collect::<String>() + "link0(0, 500, \"x\" * 99)";
    assert_says(&traceback(&source, &[]), "in link5(0, 0, ");
}

#[test]
fn a_million_frames_of_a_cycle_fold() {
    let source = "function a(n) return 1 + b(n)\nfunction b(n) return 1 + c(n)\n\
                  function c(n) return 1 div n + a(n - 1)\na(333332)";
    let outcome = run_program("run", source, &[]);
    assert_says(&outcome.stderr, "the 3 frames above repeat 333,332 more times, out to a(333332)");
}

#[test]
fn an_overflow_names_its_cause() {
    let pair = "function even(n) return n = 0 or odd(n - 1)\nfunction odd(n) return even(n - 1)\n\
                function main() return [even(1000)]\nmain()";
    let mixed = "function f(n) return g(n + 1)\nfunction g(n) return 2 * f(n)\nf(0)";
    let circle = "function f(n) return 1 + f((n + 1) mod 3)\nf(0)";
    for (source, mode, expected) in [
        (pair, "off", "--no-tco keeps every frame. = hint: So far this runs in 2 frames with the"),
        (pair, "self", "--tco=self reuses a frame only when a function calls itself"),
        (pair, "marked", "Write `return continue`"),
        (mixed, "off", "`f(n)` is not in tail position: `2 * _` still has to run"),
        (circle, "all", "`f(2)` comes round every 3 calls with the same arguments"),
    ] {
        assert_says(&traceback(source, &["--tco", mode, "--max-depth=99"]), expected);
    }
}

#[test]
fn arguments_that_only_look_alike_are_not_called_the_same() {
    let source = "function f(s) return 1 + f(s + \"a\")\nf(\"a\" * 99)";
    assert!(!traceback(source, &["--max-depth=99"]).contains("same arguments"));
}

#[test]
fn a_time_out_shows_the_latest_calls_and_counts_only_the_real_run() {
    for engine in ["--engine=interpreter", "--engine=native"] {
        let options = ["-e", "Add(-1, 0)", "--timeout=0.5", "--stats=json", engine];
        let outcome = run_program("run", ADD, &options);
        let last = outcome.counts().unwrap().calls + 4;
        let call = |n| format!("Add(-{n}, {})", n - 1);
        let frame = format!("in {} main.toy:2 ↑ replaced {}, ", call(last), call(last - 1));
        assert_says(&outcome.stderr, &frame);
    }
}

#[test]
fn without_a_replay_only_certain_values_are_shown() {
    let source = "function f(kept, changed)\n    while kept > 0\n        changed += 1\n    return changed\nf(7, 0)";
    let stderr = run_program("run", source, &["--timeout=0.3"]).stderr;
    assert_says(&stderr, "in f(7, ?)");
    assert_says(&stderr, "An interrupted run is not replayed");
}
