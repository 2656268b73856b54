//! Programs at and past the limits, through every command. Each must give the right answer or a
//! short, clear refusal. `Toyc::run` fails on a panic, a signal or a hang.

mod cases;

use cases::Case;
use cases::Expected::{Fails, Gives, Refused};
use lang_tests::{ENGINES, Outcome, toyc};
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use std::process::ExitCode;
use std::sync::Arc;

type Check = fn(&Case);

/// Those that run the program try it on each of [`ENGINES`]; `dump` and `check` run nothing. In a
/// view the engine makes the run that is counted, and the steps always come from the interpreter.
const CHECKS: [(&str, Check); 7] = [
    ("run", run),
    ("dump", dump),
    ("check", check),
    ("compare", compare),
    ("trace", trace),
    ("report", report),
    ("rewrite", rewrite),
];

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    cap_memory();
    let mut trials = Vec::new();
    for case in cases::all().into_iter().map(Arc::new) {
        for (command, check) in CHECKS {
            let (name, is_slow, case) = (case.name, case.is_slow, Arc::clone(&case));
            let trial = Trial::test(format!("{command}: {name}"), move || {
                check(&case);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(is_slow));
        }
    }
    let by_default = Trial::test("run: an endless push, with the default memory", || {
        assert_result(&cases::endless_push(), &running(&cases::endless_push(), &["run"]));
        Ok(())
    });
    trials.push(by_default.with_ignored_flag(true));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Every `toyc` inherits the cap. It counts what is only reserved too, such as the native stack.
#[cfg(target_os = "linux")]
fn cap_memory() {
    const BYTES: u64 = 8 << 30;
    let (_, most) = rlimit::Resource::DATA.get().unwrap();
    rlimit::Resource::DATA.set(BYTES.min(most), most).unwrap();
}

fn run(case: &Case) {
    for engine in ENGINES {
        assert_result(case, &running(case, &["run", engine]));
    }
}

fn dump(case: &Case) {
    for args in [&["dump"][..], &["dump", "--diff"]] {
        let Some(outcome) = compiling(case, args) else { continue };
        assert_has(&outcome.stdout, "TAILCALL");
    }
}

fn check(case: &Case) {
    let Some(outcome) = compiling(case, &["check", "--all"]) else { return };
    assert_has(&outcome.stdout, "tail call");
    let json = compiling(case, &["check", "--format=json"]).unwrap().stdout;
    let first = &serde_json::from_str::<Value>(&json).unwrap()["calls"][0];
    assert_eq!((&first["line"], &first["tail"]), (&2.into(), &true.into()));
}

fn compare(case: &Case) {
    let expected = match case.expected {
        Gives(_) => "ok",
        Fails(_, outcome) => outcome,
        Refused(..) => return drop(compiling(case, &["compare"])),
    };
    let text = running(case, &["compare", ENGINES[0]]);
    let (Gives(part) | Fails(part, _) | Refused(_, part)) = case.expected;
    assert_has(&(text.stdout + &text.stderr), part);
    for engine in &ENGINES[1..] {
        let outcome = running(case, &["compare", "--format=json", engine]);
        let runs = &serde_json::from_str::<Value>(&outcome.stdout).unwrap()["runs"];
        assert_eq!([&runs[0]["outcome"], &runs[1]["outcome"]], [expected; 2], "{engine}");
    }
}

fn trace(case: &Case) {
    const VIEWS: [&str; 5] =
        ["--view=stack", "--view=expand", "--view=tree", "--both", "--format=svg"];
    let views = match (case.is_slow, case.expected) {
        (false, _) => &VIEWS[..],
        (true, Fails(_, "timeout")) => &[VIEWS[0]; 3],
        (true, _) => &VIEWS[..3],
    };
    for (view, engine) in views.iter().zip(ENGINES.iter().cycle()) {
        let outcome = running(case, &["trace", view, engine]);
        match case.expected {
            Gives(answer) => {
                assert_eq!(outcome.status, 0, "{view} {engine}: {}", outcome.stderr);
                assert_has(&outcome.stdout, answer);
            }
            Fails(part, _) => assert_has(&(outcome.stdout + &outcome.stderr), part),
            Refused(..) => assert_result(case, &outcome),
        }
    }
}

fn report(case: &Case) {
    for engine in ENGINES {
        let outcome = running(case, &["report", "-o", "page.html", engine]);
        match case.expected {
            // Reaching a limit is a lesson, but a mistake gets no page.
            Refused(..) | Fails(_, "error") => {
                assert_result(case, &outcome);
                assert_eq!(outcome.file("page.html"), None);
            }
            Gives(part) | Fails(part, _) => {
                assert_has(&outcome.file("page.html").expect(&outcome.stderr), part);
            }
        }
    }
}

/// What is rewritten has to do as the original does.
fn rewrite(case: &Case) {
    let mut is_tried = false;
    for form in ["loop", "accumulator", "continuations"] {
        // The result is the program's own text, so it keeps whatever characters that has.
        let args = ["rewrite", "main.toy", "--function=f", "--to", form];
        let outcome = toyc(args).file("main.toy", &case.source).run();
        assert_readable(&outcome.stderr);
        if outcome.status == 0 && !std::mem::replace(&mut is_tried, true) {
            trial_runs(case, &args);
        }
        match (case.expected, outcome.status) {
            (Refused(..), _) => assert_result(case, &outcome),
            (Gives(_), 0) => {
                let rewritten = Case { source: outcome.stdout.into(), ..*case };
                assert_result(case, &running(&rewritten, &["run"]));
            }
            (_, 0) => {
                let rewritten = Case { source: outcome.stdout.into(), ..*case };
                compiling(&rewritten, &["check"]);
            }
            (_, status) => {
                assert_eq!(status, 1, "{}", outcome.stderr);
                assert_has(&outcome.stderr, "`f`");
            }
        }
    }
}

/// With `-e`, `rewrite` runs both versions itself.
fn trial_runs(case: &Case, args: &[&str]) {
    let note = match case.expected {
        Gives(_) => "with the same output",
        Fails(_, "timeout") => "did not finish",
        Fails(..) | Refused(..) => "each version",
    };
    for engine in ENGINES {
        let args = [args, &["-e", "f(1, 1)", engine], case.options].concat();
        let outcome = toyc(args).file("main.toy", &case.source).run();
        assert_readable(&outcome.stderr);
        assert_eq!(outcome.status, 0, "{engine}: {}", outcome.stderr);
        assert_has(&outcome.stderr, note);
    }
}

fn running(case: &Case, args: &[&str]) -> Outcome {
    execute(case, &[args, &["-e", "f(1, 1)"], case.options].concat())
}

/// The outcome of a command that only compiles, unless the case is rightly refused.
fn compiling(case: &Case, args: &[&str]) -> Option<Outcome> {
    let outcome = execute(case, args);
    if let Refused(..) = case.expected {
        assert_result(case, &outcome);
        return None;
    }
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    Some(outcome)
}

fn execute(case: &Case, args: &[&str]) -> Outcome {
    // With colour off, escapes would be stripped on the way out, and the fault hidden.
    let args = [args, &["main.toy", "--color=always"]].concat();
    let mut outcome = toyc(&args).file("main.toy", &case.source).run();
    (outcome.stdout, outcome.stderr) = (unstyled(&outcome.stdout), unstyled(&outcome.stderr));
    // Beside JSON, what the program itself prints goes to standard error, however long it is.
    let check = if args.contains(&"--format=json") { assert_no_controls } else { assert_readable };
    check(&outcome.stderr);
    assert_no_controls(&outcome.stdout);
    outcome
}

fn unstyled(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(rest) => plain += rest,
            None => plain.extend(["\x1b[", piece]),
        }
    }
    plain
}

#[track_caller]
fn assert_result(case: &Case, outcome: &Outcome) {
    let (status, part) = match case.expected {
        Gives(answer) => {
            assert_eq!(outcome.stdout.lines().last(), Some(answer), "{}", outcome.stderr);
            (0, "")
        }
        Fails(part, _) => (1, part),
        Refused(status, part) => (status, part),
    };
    assert_eq!(outcome.status, status, "{}", outcome.stderr);
    assert_has(&outcome.stderr, part);
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text:.2000}");
}

#[track_caller]
fn assert_readable(messages: &str) {
    assert_no_controls(messages);
    let is_short = messages.lines().all(|line| line.chars().count() < 500);
    assert!(is_short && messages.lines().count() < 200, "too long:\n{messages:.2000}");
}

#[track_caller]
fn assert_no_controls(text: &str) {
    let line = text.split('\n').find(|line| line.contains(char::is_control));
    assert_eq!(line, None, "a control character reaches the terminal");
}
