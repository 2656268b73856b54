//! A program that states its own results in trailing comments. `lang-tests/README.md` lists them.

use crate::{Counts, Outcome, toyc};
use pretty_assertions::assert_eq;
use std::path::Path;

/// Runs the program at `path` with the pass on and off, on every engine, and under stress.
///
/// # Panics
/// If any run differs from what the program states, or from the interpreter.
pub fn check(path: &Path) {
    let case = Case::read(path);
    case.check_engines(&[], |outcome| {
        case.check_result(outcome);
        if case.counts.is_some() {
            assert_eq!(outcome.counts(), case.counts);
        }
    });
    match case.without_pass {
        WithoutPass::Differs => {}
        WithoutPass::Same { peak } => case.check_engines(&["--no-tco"], |outcome| {
            case.check_result(outcome);
            let counts = outcome.counts();
            assert_eq!(counts.map_or(0, |counts| counts.tail_calls), 0, "under --no-tco");
            if peak.is_some() {
                assert_eq!(counts.map(|counts| counts.peak_frames), peak, "under --no-tco");
            }
        }),
        WithoutPass::Overflows => case.check_engines(&["--no-tco"], |outcome| {
            assert_eq!(outcome.status, 1, "under --no-tco");
            assert!(outcome.stderr.contains("stack overflow"), "{}", outcome.stderr);
        }),
    }
}

struct Case<'a> {
    path: &'a Path,
    flags: Vec<String>,
    args: Vec<String>,
    stdin: String,
    out: String,
    counts: Option<Counts>,
    without_pass: WithoutPass,
    failure: Option<Failure>,
    stress: bool,
}

enum WithoutPass {
    Same { peak: Option<u64> },
    Overflows,
    Differs,
}

struct Failure {
    status: i32,
    line: usize,
    word: String,
}

const DOES_NOT_COMPILE: i32 = 3;

impl<'a> Case<'a> {
    fn read(path: &'a Path) -> Self {
        let text = std::fs::read_to_string(path).expect("a case is UTF-8");
        let values = |key: &str| -> Vec<&str> {
            let prefix = format!("# {key}:");
            let found = text.split(['\n', '\r']).filter_map(|line| line.strip_prefix(&prefix));
            found.map(|value| value.trim_prefix(' ')).collect()
        };
        let value = |key: &str| values(key).pop();
        let lines = |key: &str| values(key).iter().map(|line| format!("{line}\n")).collect();
        let words = |key: &str| shlex::split(&values(key).join(" ")).expect("quotes are closed");

        let flags = words("flags");
        let picks_a_mode = flags.iter().any(|flag| flag.contains("-tco"));
        Case {
            path,
            args: words("args"),
            stdin: lines("stdin"),
            out: value("out-file").map_or_else(
                || lines("out"),
                |name| std::fs::read_to_string(path.with_file_name(name)).expect("the file exists"),
            ),
            counts: value("stats").map(|stats| {
                let [calls, tail_calls, peak_frames] = numbers(stats);
                Counts { calls, tail_calls, peak_frames }
            }),
            without_pass: match value("no-tco") {
                None if picks_a_mode => WithoutPass::Differs,
                None => WithoutPass::Same { peak: None },
                Some("differs") => WithoutPass::Differs,
                Some("overflow") => WithoutPass::Overflows,
                Some(peak) => WithoutPass::Same { peak: Some(numbers::<1>(peak)[0]) },
            },
            failure: value("fails").map(|fails| {
                let [status, line, word] = fails.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                    panic!("expected `# fails: STATUS LINE WORD`");
                };
                let (status, line) = (status.parse(), line.parse());
                Failure {
                    status: status.expect("a status"),
                    line: line.expect("a line number"),
                    word: word.to_owned(),
                }
            }),
            stress: value("stress") != Some("skip"),
            flags,
        }
    }

    /// Has `expectation` judge the interpreter's run, then holds the other engines to that run.
    fn check_engines(&self, mode: &[&str], expectation: impl Fn(&Outcome)) {
        let reference = self.run(mode, &["--engine=interpreter", "--stats=json"]);
        expectation(&reference);
        if reference.status == DOES_NOT_COMPILE {
            return;
        }
        // Counting changes the native code, so the plain default gets a run of its own.
        let mut others = vec![
            vec![],
            vec!["--engine=auto", "--stats=json"],
            vec!["--engine=native", "--stats=json"],
        ];
        if self.stress {
            others.push(vec!["--engine=interpreter", "--stress", "--stats=json"]);
            others.push(vec!["--engine=auto", "--stress", "--stats=json"]);
        }
        for options in others {
            let outcome = self.run(mode, &options);
            let context = format!("with {mode:?} {options:?}\n{}", outcome.stderr);
            assert_eq!(outcome.stdout, reference.stdout, "{context}");
            assert_eq!(outcome.status, reference.status, "{context}");
            assert_eq!(outcome.error_place(), reference.error_place(), "{context}");
            if !options.is_empty() {
                assert_eq!(outcome.counts(), reference.counts(), "{context}");
            }
        }
    }

    fn run(&self, mode: &[&str], options: &[&str]) -> Outcome {
        let mut run = toyc(["run"]).stdin(&self.stdin);
        run.command().args(&self.flags).args(mode).args(options).arg(self.path).args(&self.args);
        run.run()
    }

    fn check_result(&self, outcome: &Outcome) {
        let stderr = &outcome.stderr;
        let status = self.failure.as_ref().map_or(0, |failure| failure.status);
        assert_eq!(outcome.status, status, "the exit status\n{stderr}");
        assert_eq!(outcome.stdout, self.out, "{stderr}");
        if let Some(Failure { line, word, .. }) = &self.failure {
            assert_eq!(outcome.error_place().map(|place| place.0), Some(*line), "{stderr}");
            // The word must be the message's own, not part of the quoted source or its path.
            let said = stderr
                .replace(&*self.path.to_string_lossy(), "")
                .lines()
                .filter(|line| !line.trim_start().starts_with(|c: char| c.is_ascii_digit()))
                .any(|line| line.contains(word));
            assert!(said, "the message does not say `{word}`\n{stderr}");
        }
    }
}

fn numbers<const N: usize>(text: &str) -> [u64; N] {
    let found: Vec<u64> = text.split(' ').filter_map(|word| word.parse().ok()).collect();
    found.try_into().unwrap_or_else(|_| panic!("expected {N} numbers in `{text}`"))
}
