//! What can go wrong around a program goes wrong in the same way for every command.
#![cfg(unix)]

use lang_tests::{Toyc, toyc};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const COMMANDS: [&[&str]; 7] = [
    &["run"],
    &["dump"],
    &["check"],
    &["compare"],
    &["trace"],
    &["report", "-o", "/dev/full"],
    &["rewrite", "--to=loop"],
];
const COUNTDOWN: &str = "function f(n)\n    if n = 0 then return 0\n    return f(n - 1)\n";

fn on(source: &str, args: &[&str]) -> Toyc {
    toyc(args.iter().chain(&["main.toy"])).file("main.toy", source)
}

#[test]
fn a_directory_is_no_program() {
    for args in COMMANDS {
        let transcript = toyc(args.iter().chain(&["examples"])).run().transcript();
        assert_eq!(transcript, "error: examples is a directory, not a program\n[status 2]\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for args in COMMANDS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let mut run = on(&format!("{COUNTDOWN}print(f(3))"), args);
        let output = run.command().stdout(full).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{args:?}: {stderr}");
        assert!(stderr.contains("no space left on device"), "{args:?}: {stderr}");
    }
}

#[test]
fn a_reader_that_takes_one_line_ends_the_command_quietly() {
    let endless = format!("{COUNTDOWN}while true do print(f(1))");
    // More output than a pipe holds.
    let functions =
        (0..3000).map(|n| format!("function g{n}(n)\n    return n = 0 or g{n}(n - 1)\n"));
    let long = COUNTDOWN.to_owned() + &functions.collect::<String>();
    for (source, args) in [
        (&endless, &["run", "--engine=interpreter"][..]),
        (&endless, &["run", "--engine=native"]),
        (&endless, &["trace", "--all"]),
        (&long, &["trace", "--format=json", "-e", "f(-1)"]),
        (&long, &["dump"]),
        (&long, &["check"]),
        (&long, &["rewrite", "--to=loop", "--function=f"]),
    ] {
        let mut run = on(source, args);
        let mut child =
            run.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert!(BufReader::new(child.stdout.take().unwrap()).lines().next().is_some());
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        // `rewrite` always says whether it has compared the two versions.
        let is_quiet = stderr.is_empty() || stderr.starts_with("note: nothing was run");
        assert!(output.status.success() && is_quiet, "{args:?}: {}\n{stderr}", output.status);
    }
}
