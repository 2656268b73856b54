//! `toyc rewrite`, from outside. The listings in `../rewrites` hold a test for each trap.

use expect_test::expect_file;
use lang_tests::{Outcome, repository_root, run_program, toyc};
use pretty_assertions::assert_eq;
use std::fs;

const ADD: &str =
    "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\nend\n";
const FACT: &str = "function f(n)\n    if n = 0 then return 1\n    return n * f(n - 1)\nend\n";
const SUM: &str = "function f(n)\n    if n = 0 then return 0\n    return f(n - 1) + n\nend\n";
const FIB: &str =
    "function f(n)\n    if n < 2 then return n\n    return f(n - 1) + f(n - 2)\nend\n";

fn rewrite(source: &str, form: &str, options: &[&str]) -> Outcome {
    run_program("rewrite", source, &[&["--to", form], options].concat())
}

#[track_caller]
fn rewritten(source: &str, form: &str) -> String {
    let outcome = rewrite(source, form, &[]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stdout
}

/// Each listing with what became of it. Those that were rewritten must print what they did.
fn listings(form: &str) -> String {
    let all = fs::read_to_string(repository_root().join(format!("lang-tests/rewrites/{form}.txt")));
    let all = all.unwrap();
    let transcripts = all.split("=== ").skip(1).map(|listing| {
        let (title, source) = listing.split_once('\n').unwrap();
        let outcome = rewrite(source, form, &[]);
        if outcome.status == 0 {
            let [before, after] = [source, &outcome.stdout].map(|it| run_program("run", it, &[]));
            assert!(before.status == 0 && !before.stdout.is_empty(), "{title}: {}", before.stderr);
            assert_eq!((after.stdout, after.stderr), (before.stdout, before.stderr), "{title}");
        } else {
            assert_eq!((outcome.status, &*outcome.stdout), (1, ""), "{title}: {}", outcome.stderr);
        }
        format!("=== {title}\n{}\n", outcome.transcript())
    });
    transcripts.collect()
}

#[test]
fn to_loop() {
    expect_file!["snapshots/rewrite/loop.txt"].assert_eq(&listings("loop"));
}

#[test]
fn to_accumulator() {
    expect_file!["snapshots/rewrite/accumulator.txt"].assert_eq(&listings("accumulator"));
}

#[test]
fn to_continuations() {
    expect_file!["snapshots/rewrite/continuations.txt"].assert_eq(&listings("continuations"));
}

#[test]
fn a_loop_makes_no_calls() {
    let source = rewritten(ADD, "loop");
    assert!(!run_program("dump", &source, &[]).stdout.contains("CALL"));
    let run = run_program("run", &source, &["-e", "Add(100000, 1)", "--no-tco", "--stats=json"]);
    assert_eq!((&*run.stdout, run.counts().unwrap().calls), ("100001\n", 1));
}

#[test]
fn the_peak_becomes_constant() {
    for (source, form, call, value) in [
        (FACT, "accumulator", "f(100000) mod 100003", "50001\n"),
        (SUM, "accumulator", "f(100000)", "5000050000\n"),
        (FIB, "continuations", "f(20)", "6765\n"),
    ] {
        let run = run_program("run", &rewritten(source, form), &["-e", call, "--stats=json"]);
        assert_eq!((&*run.stdout, run.counts().unwrap().peak_frames), (value, 1));
    }
}

#[test]
fn line_endings_and_indentation_are_kept() {
    let expected = rewritten(ADD, "loop");
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), ("    ", "\t"), ("    ", "\u{3000}\u{3000}")] {
        assert_eq!(rewritten(&ADD.replace(from, to), "loop"), expected.replace(from, to));
    }
    assert_eq!(rewritten(ADD.trim_end(), "loop"), expected.trim_end());
}

#[test]
fn a_listing_as_pasted_from_a_page() {
    let pasted = "  function tri(n)\n\n\u{3000}if n < 1\n\n\u{3000}\u{3000} return 0\n\n  end\n\n  return n+tri(n-1)\n\n  end\n";
    for form in ["accumulator", "continuations"] {
        assert_eq!(run_program("run", &rewritten(pasted, form), &["-e", "tri(4)"]).stdout, "10\n");
    }
}

#[test]
fn escape_characters_pass_into_a_pipe_but_not_into_a_message() {
    let source =
        format!("# \x1b[31mred\n{}", FACT.replace("n * f(n - 1)", "n * f(n - 1) # \x1b[2J"));
    let text = rewritten(&source, "accumulator");
    assert!(text.starts_with("# \x1b[31mred\n") && text.contains(" # \x1b[2J\n"), "{text}");
    let refusal = rewrite(&source, "loop", &["--color=never"]).stderr;
    assert!(refusal.contains("␛[2J") && !refusal.contains('\x1b'), "{refusal}");
}

#[test]
fn choosing_the_function() {
    let both = format!("{ADD}{FACT}");
    assert!(rewritten(&both, "loop").ends_with(FACT));
    assert!(rewritten(&both, "accumulator").starts_with(ADD));

    let two = format!("{ADD}{}", ADD.replace("Add", "Plus"));
    let unsure = rewrite(&two, "loop", &[]);
    assert!(unsure.status == 1 && unsure.stderr.contains("--function: Add, Plus"), "{unsure:?}");
    assert!(rewrite(&two, "loop", &["--function", "Plus"]).stdout.starts_with(ADD));
    assert_eq!(rewrite(&two, "loop", &["--function", "Minus"]).status, 2);
    assert_eq!(rewrite("print(1)", "loop", &[]).status, 1);
    assert_eq!(rewrite("print(", "loop", &[]).status, 3);

    let inner = |name| {
        format!(
            "function {name}()\n  function go(n)\n    return n = 0 or go(n - 1)\n  return go(3)\n"
        )
    };
    let nested = inner("one") + &inner("two");
    assert!(rewrite(&nested, "loop", &["--function", "go"]).stderr.contains("one.go, two.go"));
    assert!(rewrite(&nested, "loop", &["--function", "two.go"]).stdout.starts_with(&inner("one")));
}

#[test]
fn both_versions_get_the_same_input() {
    let source = format!("{SUM}print(f(int(input())), random(1, 1000000))\n");
    let command = toyc(["rewrite", "main.toy", "--to=accumulator"]).file("main.toy", source);
    let notes = command.stdin("40\n").run().stderr;
    assert!(notes.contains("same output (1 line)") && notes.contains("frames 41 → 1"), "{notes}");
}

#[test]
fn an_original_that_meets_a_limit_is_no_difference() {
    let notes = |source: &str, form, options: &[&str]| {
        let outcome = rewrite(source, form, options);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome.stderr.replace("\n      ", " ")
    };
    let overflow = notes(SUM, "accumulator", &["-e", "f(500)", "--max-depth=100"]);
    assert!(overflow.contains("the original overflows the stack, and the rewrite finishes"));
    let catching = format!("{SUM}try\n    print(f(500))\ncatch\n    print(0)\n");
    assert!(
        notes(&catching, "accumulator", &["--max-depth=100"]).contains("catches a stack overflow")
    );
    assert!(notes(ADD, "loop", &["-e", "Add(-1, 0)", "--timeout=0.1"]).contains("did not finish"));
}

#[test]
fn a_rewrite_that_meets_a_limit_is_refused() {
    let outcome = rewrite(FIB, "continuations", &["-e", "f(15)", "--no-tco", "--max-depth=100"]);
    assert_eq!((outcome.status, &*outcome.stdout), (1, ""));
    assert!(outcome.stderr.contains("the rewrite overflows"), "{}", outcome.stderr);
}

#[test]
fn very_large_functions() {
    let each = |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    let function = |body: String| format!("function f(x)\n if x = 0 then return 0\n{body}\n");
    let terms = "x + ".repeat(100_000);
    let ladder = each(5000, &|i| format!(" else if x = {}\n  return 1 + f(x - 1)\n", i + 2));
    let nest = each(200, &|i| format!("{:1$}if x > 0\n", "", i + 1));
    let bodies = [
        (format!(" return {terms}f(x - 1)"), [1, 0, 0]),
        (format!(" return f(x - 1) + {terms}x"), [1, 1, 1]),
        (format!(" return f({terms}x - 100000 * x - 1)"), [0, 1, 1]),
        (format!(" if x = 1\n  return f(0)\n{ladder} return 0"), [0, 0, 0]),
        (format!("{nest}{:201}return 1 + f(x - 1)\n return f(0)", ""), [0, 0, 1]),
        (" f(0)\n print(x)\n".repeat(5000), [1, 1, 1]),
        (format!(" return [{}]", "f(0), ".repeat(20_000)), [1, 1, 1]),
    ];
    for (index, (body, statuses)) in bodies.into_iter().enumerate() {
        let source = function(body);
        let forms = ["loop", "accumulator", "continuations"];
        let outcomes = forms.map(|form| rewrite(&source, form, &["-e", "f(3)"]));
        assert!(outcomes.iter().all(|outcome| outcome.stderr.len() < 2000));
        assert_eq!(outcomes.map(|outcome| outcome.status), statuses, "body {index}");
        let check = run_program("check", &source, &[]);
        assert!(check.status == 0 && check.stdout.lines().all(|line| line.chars().count() <= 80));
    }
}
