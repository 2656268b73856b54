//! `toyc run` from the outside: its options, its files and its exit statuses.

use expect_test::expect;
use lang_tests::{Counts, run_program, toyc};
use pretty_assertions::assert_eq;

const ADD: &str =
    "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\nend\n";

#[test]
fn an_expression_is_printed_and_counted_alone() {
    let source = format!("{ADD}print(Add(50, 0))\n");
    let outcome = run_program("run", &source, &["-e", "Add(3, 0)", "--no-tco", "--stats=json"]);
    assert_eq!(outcome.stdout, "50\n3\n");
    assert_eq!(outcome.counts(), Some(Counts { calls: 4, tail_calls: 0, peak_frames: 4 }));
    let stats = outcome.stats().unwrap();
    assert!(stats["peak_stack_bytes"].as_u64().unwrap() > 0);
    assert!(stats["peak_heap_bytes"].is_u64() && stats["seconds"].is_f64());
}

#[test]
fn stats_as_text() {
    expect![[r#"
        2000
        calls 2,001   tail calls 2,000   peak frames 1
        peak stack <bytes> peak heap <bytes> time <time>
        [status 0]
    "#]]
    .assert_eq(&run_program("run", ADD, &["--stats", "-e", "Add(2000, 0)"]).transcript());
}

#[test]
fn an_expression_needs_no_file() {
    assert_eq!(toyc(["run", "-e", "-2 ^ 70"]).run().stdout, "-1180591620717411303424\n");
    assert_eq!(toyc(["run", "-e", "'a' * 2"]).run().stdout, "aa\n");
}

#[test]
fn a_run_that_shows_nothing_says_why() {
    expect![[r#"
        note: this file only defines functions, so nothing ran.
              To call one, add -e 'Add(a, b)' with values filled in.
        [status 0]
    "#]]
    .assert_eq(&run_program("run", ADD, &[]).transcript());
    expect![[r#"
        note: the expression's value is nil
        [status 0]
    "#]]
    .assert_eq(&toyc(["run", "-e", "nil"]).run().transcript());
    assert_eq!(run_program("run", "", &[]).transcript(), "[status 0]\n");
    assert_eq!(run_program("run", &format!("{ADD}Add(1, 1)"), &[]).transcript(), "[status 0]\n");
}

#[test]
fn the_last_mode_wins() {
    let peak = |options: &[&str]| {
        let options = [options, &["-e", "Add(3, 0)", "--stats=json"]].concat();
        run_program("run", ADD, &options).counts().unwrap().peak_frames
    };
    assert_eq!(peak(&["--no-tco", "--tco=all"]), 1);
    assert_eq!(peak(&["--tco", "self", "--no-tco"]), 4);
    assert_eq!(peak(&["--tco=marked"]), 4);
}

#[test]
fn options_and_arguments_mix() {
    let outcome = run_program("run", "print(args)", &["-5", "--seed=3", "x", "--", "--stats"]);
    assert_eq!(outcome.transcript(), "[\"-5\", \"x\", \"--stats\"]\n[status 0]\n");
}

#[test]
fn the_seed_decides_random() {
    let draw = |options: &[&str]| run_program("run", "print(random(1, 10^12))", options).stdout;
    assert_eq!(draw(&[]), draw(&["--seed=0"]));
    assert_ne!(draw(&[]), draw(&["--seed=1"]));
}

#[test]
fn a_dash_reads_the_program_from_standard_input() {
    assert_eq!(toyc(["run", "-", "7"]).stdin("print(args, input())").run().stdout, "[\"7\"] nil\n");
}

#[test]
fn input_as_people_save_it() {
    let echo = |input: &[u8]| {
        let program = "print([input(), input(), input()])";
        toyc(["run", "main.toy"]).file("main.toy", program).stdin(input).run()
    };
    assert_eq!(echo(b"\xef\xbb\xbfa\r\nb").stdout, "[\"a\", \"b\", nil]\n");
    expect![[r#"
        error: cannot read the input: line 2 is not valid UTF-8
          ┌─ main.toy:1:17
          │
        1 │ print([input(), input(), input()])
          │                 ^^^^^^^
        [status 1]
    "#]]
    .assert_eq(&echo(b"fine\ncaf\xe9\n").transcript());
}

#[test]
fn input_longer_than_a_buffer() {
    let program =
        "n <= 0\nrepeat\n    line <= input()\n    n += len(str(line))\nuntil line = nil\nprint(n)";
    let input = "尾遞迴\n".repeat(20_000) + &"x".repeat(200_000);
    let outcome = toyc(["run", "main.toy"]).file("main.toy", program).stdin(input).run();
    assert_eq!(outcome.stdout, "260003\n");
}

#[test]
fn files_as_people_save_them() {
    let text = "\u{feff}階 <= 1\r\nprint(階, \"é\")\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.into(), text.replace('\n', "").into(), little, big] {
        let outcome = toyc(["run", "尾 遞.toy"]).file("尾 遞.toy", bytes).run();
        assert_eq!(outcome.transcript(), "1 é\n[status 0]\n");
    }
}

#[test]
fn unreadable_files() {
    let run = |bytes: &[u8]| toyc(["run", "main.toy"]).file("main.toy", bytes).run().transcript();
    let transcripts = [
        toyc(["run", "missing.toy"]).run().transcript(),
        toyc(["run", "examples"]).run().transcript(),
        run(b"x <= 1\r\n\r# caf\xe9\n"),
        run(b"\x7fELF\x02\x01\x01\0\0\0"),
        run(b"\x89PNG\r\n\x1a\n\0\0"),
        run(b"\xff\xfex\0\n\0\x00\xd8"),
    ];
    expect![[r#"
        error: cannot read missing.toy: no such file or directory
        [status 2]
        error: examples is a directory, not a program
        [status 2]
        error: line 3 of main.toy is not valid UTF-8
         = hint: Save the file as UTF-8.
        [status 2]
        error: main.toy is a binary file, not text
         = hint: If this is a program, save it as plain text in UTF-8.
        [status 2]
        error: main.toy is a binary file, not text
         = hint: If this is a program, save it as plain text in UTF-8.
        [status 2]
        error: line 2 of main.toy is not valid UTF-16LE
         = hint: Save the file as UTF-8.
        [status 2]
    "#]]
    .assert_eq(&transcripts.concat());
}

#[test]
fn bad_command_lines() {
    for (args, word) in [
        (&["run"][..], "no program"),
        (&["run", "-e", "1", "-e", "2"], "more than once"),
        (&["run", "-e", "1", "--tco=some"], "marked"),
        (&["run", "-e", "1", "--engine=jit"], "interpreter"),
        (&["run", "-e", "1", "--max-memory=lots"], "512M"),
        (&["run", "-e", "1", "--max-depth=-1"], "--max-depth"),
        (&["run", "-e", "1", "--timeout=0"], "above 0"),
        (&["run", "-e", "1", "--timeout=nan"], "seconds"),
        (&["run", "-e", "1", "--stats=xml"], "json"),
        (&["runn"], "run"),
    ] {
        let outcome = toyc(args).run();
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{args:?}");
        assert!(outcome.stderr.contains(word), "{}", outcome.stderr);
    }
}

#[test]
fn a_program_that_does_not_compile_does_not_start() {
    let outcome = run_program("run", "print(1)\nprint(2 +)\n", &[]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (3, ""));
    assert_eq!(outcome.error_place().unwrap().0, 2);
    let outcome = run_program("run", "print(1)\n", &["-e", "nothing"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (3, ""));
}

#[test]
fn colour_only_when_asked_for() {
    let coloured = |option| toyc(["run", "-e", "1 div 0", option]).run().stderr.contains('\x1b');
    assert_eq!(
        ["--color=auto", "--color=never", "--color=always"].map(coloured),
        [false, false, true]
    );
    let forced = || toyc(["run", "-e", "1 div 0"]).env("CLICOLOR_FORCE", "1");
    assert!(forced().run().stderr.contains('\x1b'));
    assert!(!forced().env("NO_COLOR", "1").run().stderr.contains('\x1b'));
}

#[test]
fn help_fits_the_page_and_its_example_works() {
    for command in "run compare trace report check rewrite dump debug repl --color=never".split(' ')
    {
        let help = toyc([command, "--help"]).run().stdout;
        assert!(help.contains("Usage: "), "{help}");
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }
    let help = toyc(["--help"]).run().stdout;
    let listing = &help[help.find("  function").unwrap()..help.find("  end\n").unwrap() + 6];
    assert_eq!(run_program("run", listing, &["-e", "Add(2, 3)"]).stdout, "5\n");
}
