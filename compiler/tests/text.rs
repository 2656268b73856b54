//! A file as people really save it compiles to the same code as a clean one.

use pretty_assertions::assert_eq;
use toyc_bytecode::disassemble;
use toyc_compiler::{Position, compile_file};

const CLEAN: &str = "\
function total(n, label = \"sum\") # adds up
    if n <= 1
        return [label,
            10]
    return total(n - 1)
print(total(3))
";

fn listing(text: &str) -> String {
    let program = compile_file("a.toy", text).unwrap().program;
    program.functions.keys().map(|id| disassemble(&program, id).to_string()).collect()
}

#[test]
fn variants_compile_alike() {
    let variants = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n\u{3000}\n"),
        ("    ", "\t"),
        ("    ", "\u{3000}\u{3000}"),
        (" ", "\u{A0}"),
        (" ", "\u{200B} "),
        ("\n", "\n\u{FEFF}"),
        ("total", "to\u{AD}tal"),
        ("return", "re\u{AD}turn\u{200B}"),
        ("\"sum\"", "“sum”"),
        ("\"sum\"", "‘sum’"),
        ("(3))\n", "（3））"),
        (" - ", " − "),
        ("return", "RETURN"),
    ];
    for (from, to) in variants {
        assert_eq!(listing(&CLEAN.replace(from, to)), listing(CLEAN), "{to:?}");
    }
}

#[test]
fn positions_count_characters_and_every_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = ["階 <= 1", "", "print(階, missing)"].join(ending);
        let failure = compile_file("a.toy", &text).unwrap_err();
        let span = failure.errors[0].span();
        assert_eq!(failure.sources.position(span), Position { line: 3, column: 10 });
        assert_eq!(failure.sources.get(span.source).line_text(1), Some("階 <= 1"));
    }
}
