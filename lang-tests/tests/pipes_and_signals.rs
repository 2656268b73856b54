//! Runs that end from outside: a closed pipe, a full disk, a time-out, Ctrl-C.
#![cfg(unix)]

use lang_tests::{ENGINES, Toyc, run_program, toyc};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

const ENDLESS_PRINTER: &str = "while true\n    print(\"again\")\n";
const ENDLESS_TAIL_CALLS: &str =
    "function spin(n)\n    if n = 0 then return n\n    return spin(n - 1)\nend\n";

fn program(source: &str, options: &[&str]) -> Toyc {
    let mut run = toyc(["run", "main.toy"].iter().chain(options)).file("main.toy", source);
    run.command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    run
}

fn next_line(child: &mut Child) -> String {
    let mut line = String::new();
    BufReader::with_capacity(1, child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    line
}

/// The status and stderr. Standard input stays open and standard output unread.
fn ending(mut child: Child) -> (Option<i32>, String) {
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    (child.wait().unwrap().code(), stderr)
}

fn press_ctrl_c(child: &Child) {
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let guarded = "while true\n    try\n        print(\"again\")\n    catch\n        x <= 1\n";
    for source in [ENDLESS_PRINTER, guarded] {
        let mut run = program(source, &[]);
        let mut child = run.command().spawn().unwrap();
        assert_eq!(next_line(&mut child), "again\n");
        drop(child.stdout.take());
        assert_eq!(ending(child), (Some(0), String::new()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for source in ["print(1)", "print(1)\ninput()", ENDLESS_PRINTER] {
        let mut run = program(source, &[]);
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let child = run.command().stdin(Stdio::null()).stdout(full).spawn().unwrap();
        let message = "error: cannot write the output: no space left on device\n";
        assert_eq!(ending(child), (Some(1), message.to_owned()));
    }
}

#[test]
fn output_comes_before_the_error() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut run = program("print(\"first\")\nraise 2", &[]);
    run.command().stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    drop(run);
    let mut both = String::new();
    reader.read_to_string(&mut both).unwrap();
    assert!(both.starts_with("first\nerror: "), "{both}");
}

#[test]
fn a_prompt_arrives_before_its_answer_is_read() {
    let mut run = program("print(\"name?\")\nprint(\"hello\", input())", &[]);
    let mut child = run.command().spawn().unwrap();
    assert_eq!(next_line(&mut child), "name?\n");
    child.stdin.as_mut().unwrap().write_all(b"you\n").unwrap();
    assert_eq!(next_line(&mut child), "hello you\n");
    assert_eq!(ending(child), (Some(0), String::new()));
}

#[test]
fn a_time_out_shows_where_the_program_was() {
    let source = format!("{ENDLESS_TAIL_CALLS}print(1)\ntry\n    spin(-1)\ncatch\n    print(2)\n");
    for engine in ENGINES {
        let outcome = run_program("run", &source, &["--timeout=0.5", engine, "--stats=json"]);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "1\n"));
        assert!(outcome.stderr.contains("error: timed out after 500 ms"), "{}", outcome.stderr);
        assert!(outcome.stderr.contains("  in spin"), "{}", outcome.stderr);
        assert_eq!(outcome.counts().unwrap().peak_frames, 1);
    }
}

#[test]
fn a_time_out_ends_loops_that_do_not_look_for_it_in_each_round() {
    let sum = "xs <= [1] * 1000000\nfunction sum(total)\n    for x in xs\n        total += x\n    return total\n";
    for rest in [
        "function back(n)\n    return if n = 0 then sum(0) else 1 + sum(back(n - 1))\nwhile true\n    back(2)\n    back(900000)",
        "kept <= [0]\nwhile true\n    kept[0] <= {total: sum(0)}",
        "kept <= nil\nwhile true\n    kept <= {next: nil}",
    ] {
        let outcome = run_program("run", &format!("{sum}{rest}"), &["--timeout=0.5"]);
        assert!(outcome.stderr.starts_with("error: timed out"), "{}", outcome.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_an_error_and_no_output_is_lost() {
    let source = "print(1)\nchain <= nil\nwhile true\n    chain <= {next: chain}";
    for (kilobytes, printed) in [(100_000, ""), (400_000, "1\n")] {
        for engine in ENGINES {
            let mut run = program(source, &["--max-memory=8G", engine]);
            let toyc = run.command();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("ulimit -v {kilobytes}; exec \"$@\""), "sh"]);
            shell.arg(toyc.get_program()).args(toyc.get_args());
            let output = shell.current_dir(toyc.get_current_dir().unwrap()).output().unwrap();
            let stderr = String::from_utf8(output.stderr).unwrap();
            assert_eq!(
                (output.status.code(), &output.stdout[..]),
                (Some(1), printed.as_bytes()),
                "{stderr}"
            );
            assert!(stderr.starts_with("error: out of memory"), "{stderr}");
        }
    }
}

#[test]
fn a_time_out_ends_a_wait_on_a_pipe() {
    for source in ["input()", ENDLESS_PRINTER, "print(\"x\" * 1000000)"] {
        let mut run = program(source, &["--timeout=0.2"]);
        let (status, stderr) = ending(run.command().spawn().unwrap());
        assert!(status == Some(1) && stderr.starts_with("error: timed out"), "{stderr}");
    }
}

#[test]
fn ctrl_c_ends_a_computation_and_a_wait() {
    // Each prints enough, or asks for input, so that its first line arrives at once.
    let computing = format!("{ENDLESS_TAIL_CALLS}print(\"x\\n\" * 33000)\nspin(-1)");
    for source in [&computing, "print(1)\ninput()", ENDLESS_PRINTER] {
        let mut run = program(source, &[]);
        let mut child = run.command().spawn().unwrap();
        next_line(&mut child);
        if source == computing {
            child.stdout.as_mut().unwrap().read_exact(&mut [0; 65_999]).unwrap();
        }
        press_ctrl_c(&child);
        let (status, stderr) = ending(child);
        assert!(status == Some(130) && stderr.starts_with("error: interrupted"), "{stderr}");
    }
}
