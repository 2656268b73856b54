//! The programs. Nearly all are the body of a tail-recursive `f(n, x)`, run as `f(1, 1)`.

use Expected::{Fails, Gives, Refused};

pub struct Case {
    pub name: &'static str,
    pub source: Vec<u8>,
    pub expected: Expected,
    /// For the commands that run it.
    pub options: &'static [&'static str],
    pub is_slow: bool,
}

#[derive(Clone, Copy)]
pub enum Expected {
    /// The value of `f(1, 1)`.
    Gives(&'static str),
    /// Part of the run-time error, and the outcome as `compare` names it.
    Fails(&'static str, &'static str),
    /// The status and part of the message, the same for every command.
    Refused(i32, &'static str),
}

const MEMORY: Expected = Fails("out of memory", "out_of_memory");

pub fn all() -> Vec<Case> {
    [
        large_programs(),
        many_calls(),
        large_values(),
        endless_programs(),
        refused_programs(),
        awkward_text(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn large_programs() -> Vec<Case> {
    let sum = format!("return x{}", " + x".repeat(99_999));
    let arms = each(5000, |n| format!("else if x + 4998 = {n}\n    return {n} * 7\n"));
    let locals = each(1000, |n| format!("v{n} <= x + {n}\n"));
    let locals = format!("{locals}return 0{}", each(1000, |n| format!(" + v{n}")));
    let names = each(300, |n| format!("p{n}, "));
    let arguments = format!(
        "function g({names}last)\n    if last then return 0{}\n    return g({names}true)\n\
         return g({}false)",
        each(300, |n| format!(" + p{n}")),
        each(300, |n| format!("x + {n}, ")),
    );
    let items = each(200_000, |n| format!("{n}, "));
    let literal = format!("xs <= [{items}]\nreturn len(xs) + xs[123456]");
    let body = format!("if x = 1\n{}return x", "    x <= x + 1\n".repeat(40_000));
    let functions = each(70_000, |n| format!("function g{n}(x)\n    return x + {n}\n"));
    let constants = each(70_000, |n| format!("x <= len(\"text {n}\") + {n}.5\n")) + "return x";
    let brackets = format!("return {}x{}", "(x + [".repeat(200), "][0])".repeat(200));
    let blocks = each(200, |n| " ".repeat(n) + ["if x > 0\n", "for i <= 1 to 1\n"][n % 2]);
    let blocks = format!("{blocks}{}x <= 54321\nreturn x", " ".repeat(200));
    let closures = format!("return ({}x + 54320){}", "y => ".repeat(200), "(0)".repeat(200));
    // Each gives 3x, and one more in every hundredth round.
    let workers = |count: usize| {
        each(count, |n| {
            let rare = format!("if x mod 100 = {} then return [s][0] + 1", n % 100);
            format!(
                "function g{n}(x)\n    s <= 0\n    for j <= 1 to 3 do s += x\n    {rare}\n    return s\n"
            )
        })
    };
    let rounds = |count: usize| {
        let calls = each(count, |n| format!("    t += g{n}(i)\n"));
        format!("t <= 0\nfor i <= 1 to 20000\n{calls}return t")
    };
    vec![
        case("100 hot functions", &rounds(100), Gives("60003020000")).and(&workers(100)).slow(),
        case("600 hot functions", &rounds(600), Gives("360018120000")).and(&workers(600)).slow(),
        case("20 hot functions among 3,000", &rounds(20), Gives("12000604000"))
            .and(&workers(3000))
            .slow(),
        case("a sum of 100,000 terms", &sum, Gives("100000")).slow(),
        case("5,000 else if", &format!("if x < 0\n    return 0\n{arms}"), Gives("34993")).slow(),
        case("1,000 locals", &locals, Gives("500500")),
        case("300 arguments", &arguments, Gives("45150")),
        case("a literal of 200,000 items", &literal, Gives("323456")).slow(),
        case("40,000 statements in an if", &body, Gives("40001")).slow(),
        case("70,000 functions", "return g69999(x) + g7(x)", Gives("70008")).and(&functions).slow(),
        case("70,000 constants", &constants, Gives("70009.5")).slow(),
        case("brackets 200 deep", &format!("{brackets} * 100"), Gives("20100")),
        case("blocks 200 deep", &blocks, Gives("54321")),
        case("closures 200 deep", &closures, Gives("54321")),
    ]
}

/// The same sizes again, made of the recursive calls that `check`, `rewrite` and the views explain.
fn many_calls() -> Vec<Case> {
    const CALL: &str = "f(-1, x)";
    let recursive = |name, body: String, answer| {
        case(name, &format!("if n < 0 then return x\n{body}"), Gives(answer))
    };
    let sum = format!("return {CALL}{}", format!(" + {CALL}").repeat(99_999));
    let arms = each(5000, |n| format!("else if x + 4998 = {n}\n    return {n} * 6 + {CALL}\n"));
    let body = format!("if x = 1\n    y <= 1\n{}return y", "    y += f(-1, x)\n".repeat(40_000));
    let brackets = format!("return {}{CALL}{}", "(100 + ".repeat(200), ")".repeat(200));
    let blocks = each(200, |n| " ".repeat(n) + ["if x > 0\n", "for i <= 1 to 1\n"][n % 2]);
    let blocks = format!("{blocks}{}x <= 54320 + {CALL}\nreturn x", " ".repeat(200));
    let cycle = each(70_000, |n| format!("function g{n}(x)\n    return 1 + g{}(x)\n", n + 1))
        + "function g70000(x)\n    return f(-1, x)\n";
    vec![
        recursive("a sum of 100,000 calls", sum, "100000").slow(),
        recursive("5,000 branches that call", format!("if x < 0 then x <= 0\n{arms}"), "29995")
            .slow(),
        recursive("40,000 statements that call", body, "40001").slow(),
        recursive("a call in brackets 200 deep", brackets, "20001"),
        recursive("a call in blocks 200 deep", blocks, "54321"),
        recursive("a cycle of 70,000 functions", "return g0(x)".into(), "70001").and(&cycle).slow(),
    ]
}

fn large_values() -> Vec<Case> {
    let nested = "a, b, c <= [], [], [0]\nfor i <= 1 to 1000000\n    a, b, c <= [a], [b], [c]\n\
                  assert(a = b and a != c and a in [c, b])\nprint(a)\nreturn len(str(g(a)))";
    let cyclic = "a, b, m <= [1], [1], {}\npush(a, a)\npush(b, b)\nm[0] <= {self: m}\n\
                  for i <= 1 to 20000 do x <= [i, x]\n\
                  assert(a = a and a = b and b != [1, [2]] and m = m)\n\
                  assert(str([a, m]) = \"[[1, [...]], {0: {self: {...}}}]\")\n\
                  return len(g(a)) + 54319";
    let shared = "a <= [0]\nfor i <= 1 to 100 do a <= [a, a]\nreturn len(g(a)) + 54319";
    let records = "r <= nil\nfor i <= 1 to 10000000 do r <= {next: r}\nr, count <= g(r), 0\n\
                   while r != nil do r, count <= r.next, count + 1\nreturn count";
    let closures = "function link(k)\n    return v => k(v + 1)\nk <= v => v\n\
                    for i <= 1 to 10000000 do k <= link(k)\nreturn k(0)";
    let removals = "m, sum <= {}, 0\nfor i <= 1 to 1000000 do m[i] <= i\n\
                    for i <= 1 to 1000000 do sum += remove(m, i)\nreturn sum + len(m)";
    let chinese = "s, count <= \"尾遞迴\" * 500000, 0\nfor i <= 0 to len(s) - 1\n    \
                   if s[i] = \"尾\" and s[len(s) - 1 - i] = \"迴\" then count += 1\nreturn count";
    let digits = "n <= 10 ^ 1000000\nassert(int(str(g(n))) = n)\nreturn len(str(n))";
    // A value that passes through a call is one that the views have to show.
    let identity = "function g(value)\n    return value\n";
    let cases = [
        case("lists a million deep", nested, Gives("2000002")).slow(),
        case("cyclic containers", cyclic, Gives("54321")),
        case("a list shared 2^100 times", shared, Gives("54321")),
        case("ten million records", records, Gives("10000000")).slow(),
        case("ten million closures", closures, Gives("10000000"))
            .with(&["--max-depth=20000000"])
            .slow(),
        case("a million removals", removals, Gives("500000500000")).slow(),
        case("a long Chinese string", chinese, Gives("500000")).slow(),
        case("an integer of a million digits", digits, Gives("1000001")).slow(),
    ];
    cases.into_iter().map(|case| case.and(identity)).collect()
}

fn endless_programs() -> Vec<Case> {
    const TIME: Expected = Fails("timed out", "timeout");
    const SMALL: &[&str] = &["--max-memory=16M"];
    let doubling = "s <= \"ab\"\nwhile true do s <= s + s";
    let chaining = "r <= nil\nwhile true do r <= {next: r}";
    let recursion = "return 1 + f(0, x)";
    let printing = "a <= [0]\nfor i <= 1 to 100 do a <= [a, a]\nreturn len(str(a))";
    let squaring = "x <= 3\nwhile true do x <= x * x";
    let largest =
        "a <= 2 ^ 8388000 - 1\nwhile true do x <= len(str(a)) + a div (a div 3 ^ 2600000)";
    vec![
        case("2^(10^12)", "return 2 ^ (10 ^ 12)", Fails("integer too large", "error")),
        case("a list of 10^12", "return [0] * 10 ^ 12", MEMORY),
        case("a string of 10^30", "return \"ab\" * 10 ^ 30", MEMORY),
        case("an endless doubling", doubling, MEMORY).with(SMALL),
        endless_push().with(SMALL),
        case("an endless chain", chaining, MEMORY).with(SMALL).slow(),
        case("an endless squaring", squaring, Fails("integer too large", "error")).slow(),
        case("printing 2^100 items", printing, MEMORY).with(SMALL).slow(),
        case("endless recursion", recursion, Fails("stack overflow", "stack_overflow")).slow(),
        case("endless recursion with no depth limit", recursion, MEMORY)
            .with(&["--max-depth=1000000000000000000", "--max-memory=64M"])
            .slow(),
        case("an endless loop", "while true do x <= x + 1", TIME).with(&["--timeout=0.1"]),
        case("the largest integers", largest, TIME).with(&["--timeout=0.2"]).slow(),
    ]
}

pub fn endless_push() -> Case {
    case("an endless push", "xs <= []\nwhile true do push(xs, x)", MEMORY)
}

fn refused_programs() -> Vec<Case> {
    const TOO_DEEP: Expected = Refused(3, "nested too deeply");
    let brackets = format!("return {}x{}", "[(".repeat(50_000), ")]".repeat(50_000));
    let blocks = "if true\n".repeat(100_000) + &"end\n".repeat(100_000);
    let binary = Case {
        source: b"\x7fELF\x02\x01\x01\0\0\0\xff\xfe".to_vec(),
        ..case("a binary file", "", Refused(2, "binary file"))
    };
    vec![
        case("100,000 nested brackets", &brackets, TOO_DEEP),
        case("100,000 unclosed brackets", &"(".repeat(100_000), Refused(3, "never closed")),
        case("100,000 nested blocks", "return x", TOO_DEEP).and(&blocks),
        binary,
    ]
}

fn awkward_text() -> Vec<Case> {
    const ESCAPES: &str = "\x1b[2J\x1b]0;title\x07\u{9b}31m";
    let padding = "x, ".repeat(17_000);
    let on_a_long_line = |item: &str| format!("return [{padding}{item}, {padding}x]");
    let escapes = |end: &str| format!("s <= \"{ESCAPES}\" # {ESCAPES}\n{end} # {ESCAPES}");
    let through_a_call =
        escapes(&format!("return if x = 1 then f(0, s + \"{ESCAPES}\") else 54321"));
    vec![
        case("a bad name on a long line", &on_a_long_line("nowhere"), Refused(3, "`nowhere`")),
        case("a failure on a long line", &on_a_long_line("x div n"), Fails("by zero", "error")),
        case("escapes in the code", &escapes(&format!("return {ESCAPES}")), Refused(3, "error")),
        case("escapes in a failure", &escapes("raise s + \"mark\""), Fails("mark", "error")),
        case("escapes in an argument", &through_a_call, Gives("54321")),
        case("an index equal to the length", "return [7, 8][x + 1]", Fails("at 0", "error")),
    ]
}

fn case(name: &'static str, body: &str, expected: Expected) -> Case {
    let body: String = body.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    let source = format!("function f(n, x)\n    if n > 0 then return f(n - 1, x)\n{body}");
    Case { name, source: source.into(), expected, options: &[], is_slow: false }
}

impl Case {
    /// Adds to the top level.
    fn and(mut self, text: &str) -> Case {
        self.source.extend(text.bytes());
        self
    }

    fn with(self, options: &'static [&'static str]) -> Case {
        Case { options, ..self }
    }

    fn slow(self) -> Case {
        Case { is_slow: true, ..self }
    }
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}
