//! What a failing run prints. `UPDATE_EXPECT=1 cargo test` rewrites the snapshots.

use expect_test::expect_file;
use lang_tests::{Outcome, run_program, toyc};
use pretty_assertions::assert_eq;

/// Each program's diagnostic, which must be the same on every engine.
fn snapshot(name: &str, options: &[&str], programs: &[&str]) {
    let on = |engine| -> String {
        let run = |source: &&str| {
            let outcome = run_program("run", source, &[options, &[engine]].concat());
            assert_fails_briefly(&outcome);
            outcome.transcript() + "\n"
        };
        programs.iter().map(run).collect()
    };
    let transcripts = on("--engine=interpreter");
    expect_file![format!("../snapshots/runtime/{name}.txt")].assert_eq(&transcripts);
    assert_eq!(on("--engine=native"), transcripts);
}

fn assert_fails_briefly(Outcome { status, stderr, .. }: &Outcome) {
    assert_eq!(*status, 1, "{stderr}");
    assert!(stderr.lines().count() < 40, "{stderr}");
    assert!(stderr.lines().all(|line| line.chars().count() <= 110), "{stderr}");
}

#[test]
fn arithmetic() {
    snapshot(
        "arithmetic",
        &[],
        &[
            "n <= 0\nprint(1 div n)",
            "n <= 0.0\nprint(1 / n)",
            "print(7 mod 0)",
            "total <= \"sum: \"\nprint(total + 3)",
            "x <= nil\nprint(-x)",
            "x <= -8\nprint(x ^ 0.5)",
            "x <= 0\nprint(x ^ -1)",
            "print(2 ^ (10 ^ 12))",
            "a, b <= 1, \"2\"\nprint(a < b)",
            "n <= 5\nprint(1 in n)",
        ],
    );
}

#[test]
fn control() {
    snapshot(
        "control",
        &[],
        &[
            "n <= 1\nif n then print(n)",
            "xs <= []\nprint(not xs)",
            "n <= 5\nfor i <= 1 to n / 2\n    print(i)",
            "s <= 0\nfor i <= 1 to 3 by s\n    print(i)",
            "n <= 3\nfor x in n\n    print(x)",
            "if 1 > 2 then x <= 1\nprint(x)",
            "function f(n)\n    if n > 0 then seen <= n\n    return seen\nend\nf(0)",
            "raise {code: 404}",
            "n <= 3\nassert(n < 3, \"n is too large\")",
            "assert(false)",
        ],
    );
}

#[test]
fn containers() {
    snapshot(
        "containers",
        &[],
        &[
            "a <= [1, 2, 3]\nprint(a[len(a)])",
            "a <= [1, 2, 3]\ni <= -1\na[i] <= 0",
            "a <= [1, 2, 3]\nprint(a[3 / 2])",
            "a <= [0] * 1000\nprint(a[2000])",
            "a, i <= [1], -1\nprint(a[i:])",
            "s <= \"abc\"\ns[0] <= \"x\"",
            "n <= 3\nprint(n[0])",
            "m <= {\"a\": 1}\nkey <= \"b\"\nprint(m[key])",
            "m <= {}\nm[[1]] <= 2",
            "node <= {left: 1, right: 2}\nprint(node.lfet)",
            "node <= nil\nprint(node.left)",
            "m <= {\"a\": 1}\nprint(m.a)",
        ],
    );
}

#[test]
fn calls() {
    snapshot(
        "calls",
        &[],
        &[
            "f <= 3\nf(1)",
            "f <= (a, b) => a\nf(1)",
            "f <= len\nf()",
            "n <= 3\nprint(...n)",
            "n <= 3\nprint(len(n))",
            "xs <= []\npop(xs)",
            "text <= \"twelve\"\nprint(int(text))",
            "print(int(∞))",
            "x <= -1\nprint(sqrt(x))",
            "print(random(2, 1))",
            "print(split(\"abc\", 1))",
        ],
    );
}

#[test]
fn tracebacks() {
    let cycle = "function a(n)\n    return 1 + b(n)\nend\nfunction b(n)\n    return 1 + c(n)\nend\n\
                 function c(n)\n    return 1 div n + a(n - 1)\nend\nprint(a(500))";
    let irregular = "function walk(n)\n    if n = 0 then raise \"lost\"\n    \
                     if n * n * n mod 101 < 50 then return 1 + walk(n - 1)\n    \
                     return 2 + walk(n - 1)\nend\nwalk(1000)";
    snapshot(
        "tracebacks",
        &[],
        &[
            "function down(n)\n    if n = 0 then return 1 div n\n    return down(n - 1)\nend\n\
         print(\"before\")\nprint(down(50))",
            "function 階乘(n)\n    if n = 0 then return nil\n    return n * 階乘(n - 1)\nend\n\
         print((x => 1 + 階乘(x))(3))",
            cycle,
            irregular,
        ],
    );
}

#[test]
fn limits() {
    let add = "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\nend\n";
    let sum = "function sum(n)\n    if n = 0 then return 0\n    return n + sum(n - 1)\nend\n";
    snapshot(
        "overflow",
        &["--no-tco"],
        &[&format!("{add}Add(5000000, 0)"), &format!("{sum}sum(-1)")],
    );
    snapshot(
        "memory",
        &["--max-memory=8M"],
        &[
            "print(\"before\")\nxs <= [0] * 10^12",
            "s <= \"ab\"\nwhile true\n    s <= s + s",
            "xs <= []\nwhile true\n    push(xs, 1)",
        ],
    );
    let outcome =
        run_program("run", sum, &["-e", "sum(-1)", "--max-depth=9999999999", "--max-memory=8M"]);
    assert_fails_briefly(&outcome);
    assert!(outcome.stderr.contains("out of memory"), "{}", outcome.stderr);
}

#[test]
fn a_long_line_is_clipped_and_keeps_its_column() {
    let items = "1, ".repeat(30_000);
    snapshot("long_line", &[], &[&format!("n <= 0\nxs <= [{items}1 div n, {items}1]")]);
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let name = if cfg!(unix) { "a\x1b[2Jb.toy" } else { "ab.toy" };
    for source in [
        "function f(s)\n    return s + 1 # \x1b[31m\x07\u{9b}\u{202e}\nend\nf(\"\x1b]0;x\x07\u{85}\")",
        "raise \"\x1b[2J\x08\"",
        "x <= \x1b[2J",
    ] {
        for command in ["run", "dump"] {
            // With colour on nothing is stripped later, so only toyc's own styles may remain.
            let outcome = toyc([command, "--color=always", name]).file(name, source).run();
            let shown = outcome.stdout + &outcome.stderr;
            let styles = regex_lite::Regex::new("\x1b\\[[0-9;]*m").unwrap();
            let is_obeyed = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
            assert!(!styles.replace_all(&shown, "").contains(is_obeyed), "{shown:?}");
            assert!(!shown.contains("\x1b[31m\u{2407}"), "{shown:?}");
        }
    }
}
