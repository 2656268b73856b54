//! An example saved as editors and web pages save it gives the clean file's result.

use lang_tests::{repository_root, toyc};
use pretty_assertions::assert_eq;
use std::fs;

fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let indented = |indent: &str| -> Vec<u8> {
        let lines = text.lines().map(|line| {
            let code = line.trim_start();
            indent.repeat((line.len() - code.len()) / 4) + code + "\n"
        });
        lines.collect::<String>().into()
    };
    vec![
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("tabs", indented("\t")),
        ("no-break spaces", indented("\u{a0} \u{a0} ")),
        ("zero-width spaces", indented("  \u{200b}  \u{200b}")),
        ("no final newline", text.trim_end().into()),
    ]
}

/// The error at the end shows that each variant keeps the numbers of its lines.
#[test]
fn results_and_line_numbers_are_the_same() {
    for example in ["examples/quicksort.toy", "examples/tree_walk.toy"] {
        let clean = fs::read_to_string(repository_root().join(example)).unwrap();
        let text = clean + "print(1 div len(args))\n";
        let run = |bytes: &[u8]| toyc(["run", "main.toy"]).file("main.toy", bytes).run();
        let expected = run(text.as_bytes());
        assert_eq!(expected.error_place(), Some((text.lines().count(), 7)));
        for (name, bytes) in variants(&text) {
            assert_eq!(run(&bytes).transcript(), expected.transcript(), "{example} with {name}");
        }
    }
}

#[test]
fn every_command_reads_every_variant_from_a_path_that_is_not_ascii() {
    const PATH: &str = "階乘 é.toy";
    const TEXT: &str = "function add(a, b)\n    if a = 0\n        return b\n    \
                        return add(a - 1, b + 1)\nprint(add(2, 40))\n";
    for (name, bytes) in variants(TEXT) {
        let output = |args: &[&str]| {
            let outcome = toyc(args.iter().chain(&[PATH])).file(PATH, &bytes).run();
            assert_eq!(outcome.status, 0, "{args:?} with {name}: {}", outcome.stderr);
            outcome.file("page.html").unwrap_or(outcome.stdout)
        };
        for (args, expected) in [
            (&["dump"][..], "return add(a - 1, b + 1)\nL0:"),
            (&["check", "--format=json"], "\"line\":4,"),
            (&["compare", "-e", "add(2, 40)"], "42"),
            (&["trace"], "add(0, 42)"),
            (&["report", "-o", "page.html"], "階乘 é.toy"),
        ] {
            let output = output(args).replace("\": ", "\":");
            assert!(output.contains(expected), "{args:?} with {name}: {output}");
        }
        let rewritten = output(&["rewrite", "--to=loop"]);
        let outcome = toyc(["run", "-", "--no-tco", "--max-depth=1"]).stdin(rewritten).run();
        assert_eq!(outcome.transcript(), "42\n[status 0]\n", "rewritten with {name}");
    }
}
