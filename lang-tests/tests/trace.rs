//! `toyc trace`. The manual's examples pin the layouts; these pin what the layouts say.

use lang_tests::{Outcome, run_program};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

const SOURCE: &str = "\
function Add(a, b)
    if a = 0 then return b
    return Add(a - 1, b + 1)
function fib(n)
    if n <= 2 then return 1
    return fib(n - 1) + fib(n - 2)
function fact(n)
    if n = 0 then return 1
    return n * fact(n - 1)
function sum(n)
    if n = 0 then return 0
    return n + sum(n - 1)
function 倒數(數)
    if 數 = 0 then return \"完\"
    return 倒數(數 - 1)
function fill(list, n, by = 1)
    n <= n - by
    push(list, n)
    return len(list)
function fail(n)
    if n = 0 then raise \"oops\"
    return 1 + fail(n - 1)
function guard()
    try
        return fail(1)
    catch
        return 0
function rounds(log, n, times)
    push(log, n)
    n <= n + 1
    for i <= 1 to times
        Add(1000, 0)
    return n
";

fn trace(expression: &str, options: &[&str]) -> Outcome {
    run_program("trace", SOURCE, &[&["-e", expression], options].concat())
}

fn events(expression: &str, options: &[&str]) -> Vec<Value> {
    let lines = trace(expression, &[options, &["--format=json"]].concat()).stdout;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_shows(outcome: &Outcome, parts: &[&str]) {
    for part in parts {
        assert!(
            outcome.stdout.contains(part),
            "no {part:?} in\n{}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
    let widest = outcome.stdout.lines().map(columns).max();
    assert!(widest <= Some(80), "too wide:\n{}", outcome.stdout);
}

fn columns(text: &str) -> usize {
    text.chars().map(|c| if ('一'..='鿿').contains(&c) { 2 } else { 1 }).sum()
}

#[test]
fn fib_goes_down_and_up_with_its_work_waiting() {
    let calls = events("fib(4)", &[]).into_iter().filter(|event| event["event"] == "call");
    assert_eq!(calls.map(|call| call["depth"].clone()).collect::<Value>(), json!([1, 2, 3, 3, 2]));
    assert_shows(&trace("fib(4)", &[]), &["fib(3) 1 + _ │ fib(1)", "fib(4) 2 + _ │ fib(2)"]);
}

#[test]
fn the_pass_keeps_one_frame_of_four() {
    let stacked = "Add(3, 0) │ Add(2, 1) │ Add(1, 2) │ Add(0, 3)";
    assert_shows(&trace("Add(3, 0)", &["--no-tco"]), &[stacked]);
    assert!(!trace("Add(3, 0)", &[]).stdout.contains('│'));
}

#[test]
fn expansion_grows_and_collapses() {
    let outcome = trace("1 + fact(5)", &["--view=expand"]);
    assert_shows(
        &outcome,
        &["\n1 + (5 * (4 * (3 * fact(2))))\n", "\n1 + (5 * 24)\n1 + 120\n121\n"],
    );
}

#[test]
fn arguments_are_those_supplied_as_they_were_at_the_call() {
    assert_eq!(
        events("fill([\"a\"], 5)", &[]),
        [
            json!({"event": "call", "depth": 1, "function": "fill", "args": ["[\"a\"]", "5"]}),
            json!({"event": "return", "depth": 1, "function": "fill", "args": ["[\"a\"]", "5"], "value": "2"}),
        ]
    );
}

#[test]
fn a_caught_error_unwinds_and_an_uncaught_one_fails() {
    let kinds: Value = events("guard()", &[]).iter().map(|it| it["event"].clone()).collect();
    assert_eq!(kinds, json!(["call", "call", "call", "unwind", "unwind", "return"]));
    assert_shows(&trace("guard()", &[]), &["guard() try _ │ fail(1) ✗ \"oops\""]);

    for options in [&[][..], &["--all"], &["--format=json"], &["--view=tree"], &["--both"]] {
        let outcome = trace("fail(2)", options);
        assert_shows(&outcome, &["fail"]);
        assert!(outcome.status == 1 && outcome.stderr.contains("oops"), "{outcome:?}");
    }
}

#[test]
fn a_long_run_shows_its_ends_and_counts_the_rest() {
    let outcome = trace("sum(400000)", &[]);
    let last = "800,002 return       1  sum(400000) ⇒ 80000200000";
    assert_shows(
        &outcome,
        &["… 799,962 steps left out …", "sum(400000) 400000 + _ │ sum(399999) ⇒", last],
    );
    assert!(outcome.stdout.lines().count() < 90);
}

#[test]
fn a_window_reached_at_full_speed_has_the_steps_of_the_stream() {
    let shown = trace("fib(28)", &["--steps=600001..600012"]).stdout;
    let shown = shown.lines().filter(|line| line.starts_with("600,")).map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        json!([words[1], words[2].parse::<u64>().unwrap()])
    });
    let streamed = events("fib(28)", &["--steps=600001..600012"]);
    assert_eq!(streamed.len(), 12);
    let streamed: Value = streamed.iter().map(|it| json!([it["event"], it["depth"]])).collect();
    assert_eq!(shown.collect::<Value>(), streamed);
}

#[test]
fn an_argument_that_was_not_seen_is_never_guessed() {
    assert_shows(&trace("rounds([], 7, 1)", &[]), &["rounds([], 7, 1) ⇒ 8"]);
    assert_shows(&trace("rounds([], 7, 600)", &[]), &["rounds(log, n, 600) ⇒ 8"]);
}

#[test]
fn one_function_can_be_picked() {
    let outcome = trace("sum(30) + fib(15) + sum(30)", &["--function=sum"]);
    assert_shows(&outcome, &["… 84 steps left out …"]);
    assert!(!outcome.stdout.contains("fib"), "{}", outcome.stdout);
    assert_eq!(events("fib(5) + sum(2)", &["--function=sum"]).len(), 6);
    assert_eq!(trace("fib(5)", &["--function=fob"]).status, 2);
}

#[test]
fn all_leaves_nothing_out() {
    let outcome = trace("Add(500, 0)", &["--all", "--both"]);
    assert_shows(&outcome, &["Add(250, 250)"]);
    assert_eq!(outcome.stdout.matches(" ⇒ 500").count(), 1 + 501);
}

#[test]
fn endless_tail_recursion_shows_its_start() {
    for options in [&["--timeout=0.3"][..], &["--timeout=0.3", "--function=Add"]] {
        let outcome = trace("Add(-1, 0)", options);
        assert_shows(&outcome, &["Add(-2, 1)", "steps left out", "peak frames 1"]);
        assert!(outcome.status == 1 && outcome.stderr.contains("timed out"), "{outcome:?}");
    }
}

#[test]
fn columns_line_up_with_chinese_names() {
    for view in ["--view=stack", "--view=expand", "--view=tree"] {
        let outcome = trace("倒數(30)", &["--both", view]);
        assert_shows(&outcome, &["倒數(0)"]);
        let divider = |line: &str| columns(line.split_once('┃').unwrap().0);
        let first = outcome.stdout.lines().next().map(divider);
        assert!(
            outcome.stdout.lines().all(|line| Some(divider(line)) == first),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn huge_values_are_shortened() {
    for view in ["--view=stack", "--view=expand", "--view=tree"] {
        for both in [&[][..], &["--both"]] {
            let options = [&[view], both].concat();
            assert_shows(
                &trace("[fill([\"x\" * 100000] * 1000, 10 ^ 5000)] * 99", &options),
                &["…"],
            );
        }
    }
}

#[test]
fn the_tree_marks_tail_calls_and_repeats_in_every_format() {
    let expression = "fib(4) + Add(1, 0)";
    let text = trace(expression, &["--view=tree"]);
    assert_shows(&text, &["└─ fib(2) ⇒ 1  repeated", "↳ Add(0, 1) ⇒ 1  tail call"]);
    let svg = trace(expression, &["--format=svg"]).stdout;
    let count = |text: &str, part: &str| text.matches(part).count();
    assert_eq!(["<g ", "node repeat", "node tail"].map(|part| count(&svg, part)), [7, 1, 1]);
    let dot = trace(expression, &["--format=dot"]).stdout;
    assert_eq!([" -> ", "filled", "style=dashed"].map(|part| count(&dot, part)), [5, 1, 1]);
    assert_shows(&trace("fib(15)", &["--view=tree"]), &["fib(15) ⇒ 610", "… 1,159 calls left out"]);
}
