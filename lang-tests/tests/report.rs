//! `toyc report`, and what all three views owe to awkward programs. `../browser` runs the page.

use lang_tests::{run_program, toyc};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const ADD: &str = "function Add(a, b)\n    if a = 0 then return b\n    return Add(a - 1, b + 1)\n";

const EVERY_VIEW: [&[&str]; 11] = [
    &["compare"],
    &["compare", "--format=json"],
    &["trace"],
    &["trace", "--all"],
    &["trace", "--all", "--both"],
    &["trace", "--view=expand"],
    &["trace", "--view=tree"],
    &["trace", "--format=json"],
    &["trace", "--format=svg"],
    &["trace", "--format=dot"],
    &["report", "-o", "-"],
];

fn page(source: &str, expression: &str) -> String {
    let outcome = run_program("report", source, &["-e", expression, "-o", "page.html"]);
    outcome.file("page.html").expect(&outcome.stderr)
}

#[test]
fn a_failed_run_leaves_the_page_as_it_was() {
    for (expression, status) in [("Add(1, 0) div 0", 1), ("Add(", 3), ("Add(1, 0)", 0)] {
        let command = toyc(["report", "main.toy", "-e", expression, "-o", "page.html"]);
        let outcome = command.file("main.toy", ADD).file("page.html", "old").run();
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.file("page.html").unwrap() == "old", status != 0);
    }
}

#[test]
fn a_bad_destination_is_refused() {
    for (path, word) in [("./main.toy", "the input"), (".", "a directory"), ("no/a", "not exist")] {
        let outcome = run_program("report", ADD, &["-e", "Add(1, 0)", "-o", path]);
        assert!(outcome.status == 2 && outcome.stderr.contains(word), "{outcome:?}");
        assert_eq!(outcome.file("main.toy").unwrap(), ADD);
    }
}

#[test]
fn the_page_of_a_long_run_is_small_and_says_what_it_left_out() {
    let source = "function f(n, a, b)\n    if n = 0 then return a\n    return f(n - 1, b, str(n) + \"<\" * 99)\n";
    let page = page(source, "f(100000, 0, 0)");
    assert!(page.len() < 2 << 20, "{} bytes", page.len());
    assert!(page.contains("Of the 200,002 steps without TCO, 199,001 are left out."));
}

#[test]
fn a_long_source_is_cut_to_what_ran() {
    let padding = format!("# {}\n{}", "x".repeat(100_000), "# more\n".repeat(100_000));
    let page = page(&(padding + ADD), "Add(3, 0)");
    assert!(page.len() < 200_000, "{} bytes", page.len());
    assert!(page.contains("<mark>Add(a - 1, b + 1)</mark>") && page.contains("lines left out"));
}

#[test]
#[cfg(unix)]
fn the_programs_text_stays_text() {
    let text = "</script><b>&'\x1b[2J\u{9b}\u{202e}";
    let source = format!("# {text}\nfunction f(s)\n    print(s)\n    return s\nend\n");
    let (name, call) = ("<b>\"\x1b.toy", format!("f(\"{text}\\\"\\\\\")"));
    for view in EVERY_VIEW {
        let outcome = toyc(view.iter().chain(&[name, "-e", &call])).file(name, &source).run();
        let shown = outcome.stdout;
        assert!(outcome.status == 0 && shown.contains("script"), "{view:?}: {}", outcome.stderr);
        assert!(
            !(shown.clone() + &outcome.stderr).contains(['\x1b', '\u{9b}', '\u{202e}']),
            "{view:?}"
        );
        match *view.last().unwrap() {
            "-" | "--format=svg" => assert!(!shown.contains("<b>"), "{view:?}"),
            "--format=json" => shown.lines().for_each(|line| {
                let json: serde_json::Value = serde_json::from_str(line).unwrap();
                assert!(json.to_string().contains("\u{202e}"), "{line}");
            }),
            "--format=dot" => {
                let unescaped = shown.replace("\\\\", "").replace("\\\"", "");
                let node = unescaped.lines().find(|line| line.contains("n0_0 [")).unwrap();
                assert_eq!(node.matches('"').count(), 2, "{node}");
            }
            _ => {}
        }
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_view_quietly() {
    let source =
        "function again(n)\n    if n < 0 then return\n    print(n)\n    again(n + 1)\nagain(0)\n";
    for view in
        [&["compare"][..], &["trace"], &["trace", "--all", "--both"], &["report", "-o", "a"]]
    {
        let mut run = toyc(view.iter().chain(&["main.toy"])).file("main.toy", source);
        let mut child =
            run.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{view:?}");
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_every_view() {
    use std::process::Command;
    // The prompt shows that the run has begun, and then it waits for input that never comes.
    let source = "function ask()\n    print(\"ready\")\n    return input()\nask()\n";
    for view in EVERY_VIEW {
        let mut run = toyc(view.iter().chain(&["main.toy"])).file("main.toy", source);
        let (reader, writer) = std::io::pipe().unwrap();
        let command = run.command().stdin(Stdio::piped()).stdout(writer.try_clone().unwrap());
        let mut child = command.stderr(writer).spawn().unwrap();
        let (_input, mut lines) = (child.stdin.take(), BufReader::new(reader).lines());
        lines.find(|line| line.as_ref().unwrap() == "ready");
        let kill = format!("kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130), "{view:?}");
    }
}

#[test]
fn input_is_not_waited_for_unless_the_program_reads_it() {
    for view in EVERY_VIEW {
        let mut run =
            toyc(view.iter().chain(&["main.toy", "-e", "Add(2, 0)"])).file("main.toy", ADD);
        let mut child = run.command().stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let _open = child.stdin.take();
        assert!(child.wait().unwrap().success(), "{view:?}");
    }
}
