//! `toyc compare`, with and without `--sweep`.

use lang_tests::{ENGINES, Outcome, run_program, toyc};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

const ADD: &str = "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\n";

fn runs(outcome: &Outcome) -> Vec<Value> {
    let json: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    json["runs"].as_array().unwrap().clone()
}

fn compare(source: &str, options: &[&str]) -> (i32, Vec<Value>) {
    let outcome = run_program("compare", source, &[options, &["--format=json"]].concat());
    (outcome.status, runs(&outcome))
}

fn column(runs: &[Value], key: &str) -> Value {
    runs.iter().map(|run| run[key].clone()).collect()
}

fn growth(source: &str, expression: &str, sizes: &str) -> Value {
    column(
        &compare(source, &["-e", expression, "--sweep", sizes, "--engine=interpreter"]).1,
        "growth",
    )
}

#[test]
fn an_overflow_on_one_side_is_a_result() {
    let (status, runs) = compare(ADD, &["-e", "Add(5000, 0)", "--max-depth=1000"]);
    assert_eq!(status, 0);
    assert_eq!(column(&runs, "tco"), json!(["all", "off"]));
    assert_eq!(column(&runs, "outcome"), json!(["ok", "stack_overflow"]));
    assert_eq!(column(&runs, "result"), json!(["5000", null]));
    assert_eq!(column(&runs, "calls"), json!([5001, 1000]));
    assert_eq!(column(&runs, "tail_calls"), json!([5000, 0]));
    assert_eq!(column(&runs, "peak_frames"), json!([1, 1000]));
}

#[test]
fn stack_bytes_are_the_interpreters_on_every_engine() {
    let options = ["-e", "Add(50000, 0)", "--no-tco", "--engine=interpreter", "--stats=json"];
    let expected = run_program("run", ADD, &options).stats().unwrap()["peak_stack_bytes"].clone();
    for engine in ENGINES {
        let (_, runs) = compare(ADD, &["-e", "Add(50000, 0)", engine]);
        assert_eq!(runs[1]["peak_stack_bytes"], expected, "{engine}");
    }
}

#[test]
fn kept_frames_keep_their_data() {
    let runs = runs(&toyc(["compare", "examples/garbage.toy", "--format=json"]).run());
    let heap = |side: usize| runs[side]["peak_heap_bytes"].as_u64().unwrap();
    assert!(heap(1) > 50 * heap(0), "{runs:?}");
}

#[test]
fn endless_tail_recursion_ends_at_the_time_out() {
    let options = ["-e", "Add(-1, 0)", "--timeout=0.5", "--max-depth=100"];
    let (status, runs) = compare(ADD, &options);
    assert_eq!((status, column(&runs, "outcome")), (0, json!(["timeout", "stack_overflow"])));
    assert_eq!(column(&runs, "peak_frames"), json!([1, 100]));
}

#[test]
fn the_programs_own_error_is_a_failure() {
    let outcome = run_program("compare", ADD, &["-e", "Add(2, 0) div 0", "--format=json"]);
    assert_eq!(
        (outcome.status, column(&runs(&outcome), "outcome")),
        (1, json!(["error", "error"]))
    );
    assert_eq!(outcome.stderr.matches("error: division by zero").count(), 1);
}

#[test]
fn the_modes_given_are_the_columns() {
    let modes = |options: &[&str]| column(&compare(ADD, options).1, "tco");
    assert_eq!(modes(&["--tco=self"]), json!(["self", "off"]));
    assert_eq!(modes(&["--no-tco"]), json!(["all", "off"]));
    assert_eq!(modes(&["--no-tco", "--tco=marked", "--tco=all"]), json!(["off", "marked", "all"]));
}

#[test]
fn both_runs_get_the_same_input_and_seed_and_output_appears_once() {
    let source = "print(\"got\", input(), input(), input(), random(1, 1000000000))\n";
    let outcome = toyc(["compare", "main.toy"]).file("main.toy", source).stdin("a\nb\n").run();
    assert_eq!(outcome.stdout.matches("got a b nil").count(), 1, "{}", outcome.stdout);
    assert!(!outcome.stdout.contains("differs"), "{}", outcome.stdout);
}

#[test]
fn a_difference_in_output_is_shown() {
    let source = "function f(n)\n    print(n, depth())\n    if n > 0 then f(n - 1)\nf(2)\n";
    let shown = run_program("compare", source, &[]).stdout;
    let expected = "The output differs at line 2:\n  with TCO       1 1\n  without        1 2\n";
    assert!(shown.ends_with(expected), "{shown}");

    let quiet = source.replace(", depth()", "");
    let shown = run_program("compare", &quiet, &["--max-depth=2"]).stdout;
    assert!(shown.ends_with("The run without TCO printed only 2 of the 3 lines.\n"), "{shown}");
}

#[test]
fn a_side_that_never_reaches_the_expression_says_so() {
    let source = format!("{ADD}print(Add(500, 0))\n");
    let shown = run_program("compare", &source, &["-e", "Add(1, 0)", "--max-depth=100"]).stdout;
    assert!(shown.contains("without TCO ended in the file's top level"), "{shown}");
}

#[test]
fn a_sweep_gives_each_point() {
    let (_, runs) =
        compare(ADD, &["-e", "Add(n, 0)", "--sweep=n=200,10,50,5000", "--max-depth=999"]);
    let points = runs[1]["points"].as_array().unwrap();
    assert_eq!(column(points, "n"), json!([10, 50, 200, 5000]));
    assert_eq!(column(points, "peak_frames"), json!([11, 51, 201, 999]));
    assert_eq!(points[3]["outcome"], "stack_overflow");
    assert_eq!(column(&runs, "growth"), json!(["constant", "linear"]));
}

#[test]
fn a_sweep_names_the_growth() {
    let source = format!(
        "{ADD}function search(x, lo, hi)
    if lo > hi then return -1
    mid <= (lo + hi) div 2
    if mid = x then return mid
    if mid < x then return search(x, mid + 1, hi)
    return search(x, lo, mid - 1)
"
    );
    for (expression, sizes, without) in [
        ("Add(n, 0)", "n=10..10000", "linear"),
        ("Add(n, 0)", "n=0..8", "linear"),
        ("Add(n div 7, 0)", "n=100..300", "linear"),
        ("search(-1, 0, n - 1)", "n=10..10000", "logarithmic"),
        ("search(n, 0, n - 1)", "n=1..1000000000", "logarithmic"),
        ("search(0, 0, n - 1)", "n=16,256,4096", "logarithmic"),
        ("search(0, 0, n - 1)", "n=10,50,200", "logarithmic"),
        ("Add(n * n, 0)", "n=2..200", "superlinear"),
        ("Add(2 ^ n, 0)", "n=1..12", "superlinear"),
        ("Add(min(n, 30), 0)", "n=10..10000", "constant"),
        ("Add(floor(sqrt(n)), 0)", "n=10..10000", "unclear"),
        ("Add(n mod 97, 0)", "n=10..10000", "unclear"),
        ("Add(n, 0)", "n=10,50", "unclear"),
    ] {
        let expected = json!(["constant", without]);
        assert_eq!(growth(&source, expression, sizes), expected, "{expression}, {sizes}");
    }
}

#[test]
fn a_sweep_tells_the_quicksorts_apart() {
    let example = include_str!("../../examples/quicksort.toy");
    let source = example.split_once("sorts <=").unwrap().0.to_owned()
        + "deepest <= 0\nfunction shuffled(n)\n    a <= []\n    for i <= 1 to n\n        \
           push(a, random(0, 10 ^ 9))\n    return a\n";
    for (sort, input, sizes, expected) in [
        ("two_calls", "ascending", "n=10,50,100,200", "linear"),
        ("two_calls", "descending", "n=10,50,100,200", "linear"),
        ("loop_on_right", "ascending", "n=10,50,100,200", "linear"),
        ("loop_on_right", "descending", "n=10,50,100,200", "linear"),
        ("smaller_half", "ascending", "n=10,50,100,200", "constant"),
        ("smaller_half", "descending", "n=10,50,100,200", "constant"),
        ("smaller_half", "shuffled", "n=10..2000", "logarithmic"),
    ] {
        let expression = format!("{sort}({input}(n), 0, n - 1)");
        assert_eq!(
            growth(&source, &expression, sizes),
            json!([expected, expected]),
            "{expression}"
        );
    }
}

#[test]
fn a_sweep_that_cannot_mean_anything_is_refused() {
    for (options, word) in [
        (&["--sweep=n=1..9"][..], "needs an expression"),
        (&["--sweep=n=1..9", "-e", "Add(3, 0)"], "does not use `n`"),
        (&["--sweep=n=9..1", "-e", "Add(n, 0)"], "smaller size comes first"),
        (&["--sweep=n=10,000", "-e", "Add(n, 0)"], "commas separate"),
        (&["--sweep=1..9", "-e", "Add(n, 0)"], "expected a name"),
    ] {
        let outcome = run_program("compare", ADD, options);
        assert!(outcome.status == 2 && outcome.stderr.contains(word), "{outcome:?}");
    }
}
