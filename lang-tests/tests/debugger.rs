//! `toyc debug`, driven from a pipe.

use lang_tests::{Outcome, toyc};
use pretty_assertions::assert_eq;

const FACT: &str = "\
function fact(n, acc)
    if n = 0
        return acc
    return fact(n - 1, acc * n)
end
print(fact(5, 1))
print(\"done\")
";

fn debug(source: &str, options: &[&str], commands: &[&str]) -> Outcome {
    let run = toyc(["debug", "a.toy"].iter().chain(options)).file("a.toy", source);
    let outcome = run.file("input", "one\ntwo\n").stdin(commands.join("\n")).run();
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(!outcome.stdout.contains('\x1b') && !outcome.stderr.contains('\x1b'));
    outcome
}

/// What each command printed on standard output.
fn replies(source: &str, options: &[&str], commands: &[&str]) -> Vec<String> {
    let stdout = debug(source, options, commands).stdout;
    let replies = stdout.split("(toyc) ").skip(1).map(|it| it.split_once('\n').unwrap().1);
    replies.map(|reply| reply.trim_end().to_owned()).collect()
}

#[test]
fn the_base_case_has_one_frame_with_the_pass_and_six_without() {
    let bt = |mode| replies(FACT, &[mode], &["break 3", "run", "bt"]).remove(2);
    assert_eq!(
        bt("--tco=all"),
        "#0 fact(n=0, acc=120) at a.toy:3\n   \
         ↑ replaced fact(1, 120), fact(2, 60), fact(3, 20) … fact(5, 1): 5 tail calls\n   \
         the top level at a.toy:6"
    );
    let without = bt("--no-tco");
    assert_eq!(without.lines().filter(|line| line.starts_with('#')).count(), 6);
    assert!(without.contains("#5 fact(n=5, acc=1) at a.toy:4") && !without.contains('↑'));
}

#[test]
fn stepping_back_retraces_every_state() {
    let source = "\
function walk(n, log)
    push(log, random(1, 99))
    if n = 0 then raise log
    if n mod 2 = 0 then return 1 + walk(n - 1, log)
    return walk(n - 1, log)
function guarded(n)
    try
        walk(n, [])
    catch e
        return e
for i <= 1 to 2
    seen <= guarded(i + 1)
";
    const STEPS: usize = 48;
    for mode in ["--tco=all", "--no-tco"] {
        let forwards = ["step", "bt", "info frame"].repeat(STEPS);
        let backwards = ["reverse-step", "bt", "info frame"].repeat(STEPS - 1);
        let replies = replies(source, &[mode, "-e", "guarded(2)"], &[forwards, backwards].concat());
        let states: Vec<&[String]> = replies.chunks(3).map(|it| &it[1..]).collect();
        assert!(states[STEPS - 1][0].contains("-e:1"), "{:?}", states[STEPS - 1]);
        assert!(states.iter().eq(states.iter().rev()), "{states:#?}");
    }
}

#[test]
fn going_back_in_a_long_run_finds_the_statement_and_the_breakpoint() {
    let source = "function f(n)\n    if n = 0 then return 0\n    return f(n - 1)\nf(200000)";
    let said =
        replies(source, &[], &["run", "rs 3001", "p n", "b f if n = 9000", "rc", "p n", "rc"]);
    assert_eq!([&said[2], &said[5]], ["1500", "9000"]);
    assert!(said[6].starts_with("This is the start"), "{}", said[6]);
}

#[test]
fn output_is_not_repeated_and_input_is_not_read_twice() {
    let source = "a <= input()\nprint(\"got\", a)\ndebugger\nprint(\"got\", input())";
    let commands = ["run", "rs 2", "continue", "continue", "rc", "p a", "continue"];
    let stdout = debug(source, &["--input", "input"], &commands).stdout;
    let got: Vec<&str> = stdout.lines().filter(|line| line.starts_with(['g', '"'])).collect();
    assert_eq!(got, ["got one", "got two", "\"one\""]);
}

#[test]
fn a_print_does_not_change_the_run() {
    let source = "xs <= [1]\ndebugger\nprint(xs, random(1, 10^9))";
    let said = replies(source, &[], &["run", "p [pop(xs), random(1, 1)]", "p xs", "continue"]);
    assert_eq!(said[1..3], ["[1, 1]", "[1]"]);
    assert!(said[3].starts_with(&lang_tests::run_program("run", source, &[]).stdout));
}

#[test]
fn next_and_finish_stop_at_the_same_places_in_every_mode() {
    for mode in ["--tco=all", "--no-tco"] {
        let said =
            replies(FACT, &[mode], &["step", "step", "next", "next", "rc", "step", "finish"]);
        assert!(said[3].starts_with("120\nfact returned 120") && said[3].contains("a.toy:7"));
        assert!(said[6].starts_with("fact returned 120") && said[6].contains("a.toy:6"));
    }
}

#[test]
fn a_function_that_starts_with_a_loop_stops_once_a_call() {
    let source = "function f(n)\n    while n > 0\n        n -= 1\nf(3)\nf(2)";
    let said = replies(source, &[], &["break f", "run", "c", "c"]);
    assert!(said[1].contains("f(n=3)") && said[2].contains("f(n=2)"), "{said:?}");
    assert_eq!(said[3], "The program has finished.");
}

#[test]
fn an_error_can_be_inspected_in_each_frame() {
    let source = "function outer(k)\n    inner <= x => k div x\n    return 1 + inner(0)\nouter(7)";
    let said = replies(source, &[], &["run", "info locals", "up", "p k * 2", "info frame"]);
    assert_eq!([&said[1], &said[3]], ["x = 0\nk = 7", "14"]);
    assert!(said[4].contains("inner = <function>") && said[4].contains("returns to  the top"));
}

#[test]
fn a_wrong_command_gets_a_message_and_the_session_goes_on() {
    let source =
        format!("function late(n)\n    debugger\n    m <= n\n    return m\nlate(1)\n{FACT}");
    for (command, message) in [
        ("frobnicate\x1b[2J", "unknown command `frobnicate␛[2J`"),
        ("re", "could be"),
        ("print 1 div 0", "division by zero"),
        ("print nope", "unknown name"),
        ("print (", "error"),
        ("print m", "`m` has no value yet"),
        ("print fact(-1, 0)", "interrupted"),
        ("break 99", "no statement at line 99"),
        ("break nope", "no function `nope`"),
        ("break fact if random(0, 1) = 0", "could change"),
        ("delete 4", "no breakpoint 4"),
        ("step many", "expected a number"),
        ("down", "innermost"),
        ("info", "needs one of"),
    ] {
        let outcome = debug(&source, &["--timeout=1"], &["run", command, "print n + 1"]);
        assert!(outcome.stderr.contains(message), "{command}: {}", outcome.stderr);
        assert!(outcome.stdout.ends_with("\n2\n"), "{command}: {}", outcome.stdout);
    }
}

#[test]
fn an_endless_run_can_be_stopped_and_stepped() {
    let options = ["-e", "fact(-1, 0)", "--timeout=0.3"];
    let said = replies(FACT, &options, &["run", "step", "p n", "step 2", "rs 2", "p n"]);
    assert!(said[0].contains("Timed out after 300 ms"), "{}", said[0]);
    assert!(said[2].starts_with('-') && said[2] == said[5], "{said:?}");
}

#[test]
fn a_statement_is_underlined_alike_with_every_line_ending() {
    let source = "if len(args) = 0 then print([1,\n    2])\n";
    let [with_lf, with_cr] =
        ["\n", "\r"].map(|it| replies(&source.replace('\n', it), &[], &["step", "step"]).remove(1));
    assert!(with_lf.ends_with(&format!(" {}", "^".repeat("print([1,".len()))), "{with_lf}");
    assert_eq!(with_cr, with_lf);
}
