//! `toyc repl` driven from a pipe, and `toyc completions`.

use lang_tests::{Outcome, toyc};
use pretty_assertions::assert_eq;

const COUNT: &str =
    "function count(n)\n    if n = 0 then return depth()\n    return count(n - 1)\n";

fn repl(options: &[&str], input: &str) -> Outcome {
    let outcome = toyc(["repl"].iter().chain(options)).file("count.toy", COUNT).stdin(input).run();
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(!outcome.stdout.contains('\x1b') && !outcome.stderr.contains('\x1b'));
    outcome
}

#[track_caller]
fn assert_prints(input: &str, expected: &str) {
    let Outcome { stdout, stderr, .. } = repl(&[], input);
    assert_eq!(stdout + &stderr, expected);
}

#[test]
fn a_line_that_could_compare_assigns_and_says_so() {
    assert_prints(
        "x = 1\nx <= 3\nx == 3\n(x <= 2)\na = [x]\na[0] += 1\n\"text\"\nnil",
        "x is now 1\nx is now 3\ntrue\nfalse\na is now [3]\na is now [4]\n\"text\"\n",
    );
}

#[test]
fn listings_may_have_blank_lines_in_them() {
    let flat =
        "function gcd(a, b)\nif b = 0\n\u{3000}\u{3000}return a\nreturn gcd(b, a mod b)\nend\n";
    for ending in ["\n", "\n\n", "\r\n \r\n"] {
        let input =
            format!("\u{feff}{flat}gcd(12, 18)\n{COUNT}count(3)\nfor i = 1 to 2\n  print(i)\n");
        assert_prints(&input.replace('\n', ending), "6\n1\n1\n2\n");
    }
}

#[test]
fn earlier_callers_see_a_redefinition() {
    assert_prints(
        "function f() return g()\nfunction g() return 1\nf()\nfunction g() return 2\nf()",
        "1\n2\n",
    );
}

#[test]
fn faults_lose_nothing() {
    let faults = "1 div 0\nnope\n1 +\n:wat\n:load missing.toy\n:tco maybe\n:trace\ncount(-1)";
    let outcome = repl(&["count.toy", "--timeout=0.3"], &format!("x = 4\n{faults}\nx + count(2)"));
    assert_eq!(outcome.stdout, "x is now 4\n5\n");
    assert_eq!(outcome.stderr.matches("error: ").count(), faults.lines().count());
}

#[test]
fn a_fault_after_a_block_without_an_end_does_not_cost_the_block() {
    let input = format!("{COUNT}nope(\n)\nif false\n  print(0)\n# or\nelse\n  print(2)\ncount(2)");
    assert_eq!(repl(&[], &input).stdout, "2\n1\n");
}

#[test]
fn a_traceback_replays_the_entries_before_it() {
    let input = "xs = [input()]\nfirst\nprint(\"once\")\npush(xs, 2)\n\
                 function f(n, x) return if n = 0 then x div n else f(n - 1, x)\nf(2, xs[0])";
    let outcome = repl(&[], input);
    assert_eq!(outcome.stdout, "xs is now [\"first\"]\nonce\n");
    let replaced = r#"replaced f(1, "first"), f(2, "first"): 2 tail calls"#;
    assert!(outcome.stderr.contains(replaced), "{}", outcome.stderr);
}

#[test]
fn nothing_is_replayed_past_a_change_that_was_cut_short() {
    let input = "k = 0\nwhile true do k += 1 end\n\
                 function f(n) return if n = 0 then 1 div n else f(0)\nf(k)";
    let stderr = repl(&["--timeout=0.3"], input).stderr;
    assert!(stderr.contains("cannot be replayed") && !stderr.contains("replaced"), "{stderr}");
}

#[test]
fn the_mode_applies_to_what_is_already_defined() {
    let lambda = "g = n => if n = 0 then depth() else g(n - 1)";
    let input = format!("{lambda}\n:tco off\n[count(5), g(2)]\n:tco on\n[count(5), g(2)]");
    let stdout = repl(&["count.toy"], &input).stdout;
    let values: Vec<&str> = stdout.lines().filter(|line| line.starts_with('[')).collect();
    assert_eq!(values, ["[6, 3]", "[1, 1]"]);
}

#[test]
fn the_views_see_the_session() {
    for (command, expected) in [
        (":dump count", "TAILCALL"),
        (":trace count(n)", "count(1)"),
        (":compare count(n)", "without"),
        (":stats count(n)", "calls 3   tail calls 2   peak frames 1"),
        (":stats\ncount(n)", "calls 3   tail calls 2   peak frames 1"),
    ] {
        let outcome = repl(&[], &format!(":load count.toy\nn = 2\n{command}\n:quit\nnope"));
        let shown = outcome.stdout + &outcome.stderr;
        assert!(shown.contains(expected) && !shown.contains("error"), "{shown}");
    }
}

#[test]
fn a_likely_mistake_gets_its_warning() {
    let stderr = repl(&[], "function f(n) return n * f(n)").stderr;
    assert!(stderr.starts_with("warning: "), "{stderr}");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = toyc(["completions", shell]).run().stdout;
        assert!(script.contains("debug") && script.contains("no-tco"), "{shell}");
    }
    assert_eq!(toyc(["completions", "teletype"]).run().status, 2);
}
