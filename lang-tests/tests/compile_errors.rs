//! A snapshot of every compile error. `UPDATE_EXPECT=1 cargo test` rewrites them.

use codespan_reporting::term::{Config, emit_into_string};
use expect_test::expect_file;
use toyc_compiler::{Failure, Input, MAX_ERRORS, Request, compile, compile_file};

fn render(failure: &Failure) -> String {
    let rendered = failure.diagnostics().map(|diagnostic| {
        emit_into_string(&Config::default(), &failure.sources, &diagnostic).unwrap()
    });
    let text: String = rendered.collect();
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn check(group: &str, programs: &[&str]) {
    let rendered = programs.iter().map(|text| match compile_file("test.toy", text) {
        Ok(_) => panic!("this should not compile:\n{text}"),
        Err(failure) => render(&failure),
    });
    expect_file![format!("snapshots/compile_errors/{group}.txt")]
        .assert_eq(&rendered.collect::<String>());
}

#[test]
fn characters() {
    check(
        "characters",
        &[
            "print(\"one)",
            "print(“one\")",
            "x <= \"C:\\dir\"",
            "x <= 007",
            "x <= 1,000.5",
            "i++",
            "-- note",
            "/* it's a note */",
            "for i in 1..n",
            "x <= p->next",
            "x /= 2",
            "a <-> b",
            "x <= 1 << 3",
            "m <= ⌊n / 2⌋",
            "m <= ⌈n / 2⌉",
            "x <= √2",
            "x <= 4 ÷ 2",
            "x <= |y|",
            "x <= a & b",
            "x <= a ∨ b",
            "x <= ¬a",
            "x <= a ∈ b",
            "x <= a ∉ b",
            "x <= ∅",
            "x <= c ? 1 : 2",
            "x <= n²",
            "x <= a ≡ b",
            "s <= 'it's'",
            "print(even?(2))",
            "x <= a ⩽ b",
            "x <= a ⩾ b",
            "x ⟵ 1",
            "x <= 2 — 1",
            "x <= `a`",
            "x′ <= 1",
            "x <= 1 + \\\n  2",
            "▶ note",
            "x ＝ 1",
            "x <= $y",
            "x <= \u{202E}1",
        ],
    );
}

#[test]
fn brackets() {
    check(
        "brackets",
        &[
            "print(1",
            "print(1))",
            "print([1, 2)",
            "function f(n)\n    x <= (n + 1\n    return x",
            "a <= [1]\nprint(a[1 // 2])\nprint(2)",
            "function f(n) {\n    return n\n}",
            "if (true) {\n    print(1)\n}",
            "if true\n{\n    print(1)\n}",
        ],
    );
}

#[test]
fn layout() {
    check(
        "layout",
        &[
            "x <= 1\n  y <= 2",
            "if true\n    x <= 1\n      y <= 2",
            "if true\n    x <= 1\n  y <= 2",
            "if true then print(1)\n    print(2)",
            "if true\n    x <= 1\n    else\n    x <= 2",
            "print(1)\nend",
            "else\n    print(1)",
            "while false\n    print(1)\nelse\n    print(2)",
            "if true\n    print(1)\nelse\n    print(2)\nelse\n    print(3)",
            "for i <= 1 to 2\n    print(i)\nendwhile",
            "repeat\n    print(1)\nend",
            "repeat\n    print(1)\nprint(2)",
            "try\n    print(1)\nend",
            "try\n    print(1)",
            "if true",
            "function f(n)\nif n = 0\n    return 1\nend",
            "function f(n)\n    if n = 0\n    return 1\n    end\nprint(f(0))",
            "function f(n)\n    if n = 0\n    return 1\nend",
            "for i <= 1 to 2 do if i = 1 then print(i)",
            "if true\n    print(1) end",
            "function f()\n    return 1\nend f",
            "if true\n    if false\n        print(1)\n\tprint(2)",
            "1  x <= 1\n2  print(x)",
            "1) x <= 1",
            "(1) x <= 1",
            "Step 1: x <= 1",
            "GCD(a, b)\n    return a",
            "gcd(a, b):\n    return a",
        ],
    );
}

#[test]
fn grammar() {
    check(
        "grammar",
        &[
            "x <= 1 +",
            "x <= 1 +\n    2",
            "x <= * 2",
            "x <= +y",
            "x <= r.",
            "tailrec f(n)\n    return n",
            "x <= if true 1",
            "x <= if true then 1",
            "for i <= 1\n    print(i)",
            "for i from 1 to 3\n    print(i)",
            "for (i = 0; i < 3; i += 1)\n    print(i)",
            "print(1 2)",
            "x <= [1 2]",
            "x <= {a: 1 b: 2}",
            "x <= {1, 2}",
            "function f\n    return 1",
            "a, b",
            "x <= 1 y <= 2",
            "if true print(1)",
            "while\n    print(1)",
            "function f(...a, b)\n    return b",
            "function f(a = 1, b)\n    return b",
            "function f(a, a)\n    return a",
            "x <= {a: 1, a: 2}",
            "x <= {a: 1, \"b\": 2}",
            "a, b <= [1, 2]",
            "x <= 1, 2",
            "f(n) = n + 1",
            "[a, b] <= [1, 2]",
            "1 <= 2",
            "heap-size <= 1",
            "x <= 1\nx",
            "x <= 1\nx == 2",
            "function f(n)\n    n + 1",
        ],
    );
}

#[test]
fn habits() {
    check(
        "habits",
        &[
            "Input: a list",
            "x <-- 2",
            "x =+ 1",
            "x =- 1",
            "x' <= 1",
            "print(1 =\u{338} 2)",
            "print(xs[::-1])",
            "for i = 1, 10 do print(i)",
            "IF true, THEN print(1)",
            "i = 0, j = 1",
            "x <= 1\n+ len([])",
            "n <= 8\nif n // 2 = 4 then print(1)",
            "print \"hi\"",
            "print 1",
            "output 1",
            "read n",
            "assert true",
            "exchange a with b",
            "swap a and b",
            "algorithm gcd(a, b) is",
            "int f(int n)",
            "var x = 1",
            "increment x",
            "append x to xs",
            "call f(1)",
            "begin",
            "od",
            "do",
            "loop",
            "foreach x in xs",
            "elsif x",
            "switch x",
            "throw \"no\"",
            "except e",
            "finally:",
            "pass",
            "goto top",
            "yield 1",
            "class Node",
            "import math",
            "end <= 1",
            "function f(start, end)\n    return 1",
            "x <= mod + 1",
            "function MERGE-SORT(A)\n    return A",
            "MERGE-SORT([1])",
            "function f(n: int)\n    return n",
            "try\n    print(1)\ncatch e print(e)",
            "x <= 0xff",
            "x <= 2n",
            "x <= 2(3)",
            "x <= f\"{n}\"",
            "x <= .5",
            "\"\"\"Adds.\"\"\"",
            "x <= 1; y <= 2",
            "print(1 =< 2)",
            "print(1 not in [])",
            "x <= 5!",
            "x <= 1 if true else 2",
            "x <= 1 + if true then 1 else 2",
            "f <= function(x)",
            "x <= [i for i in xs]",
            "f <= lambda x: x",
            "x <= new Node()",
            "n <= length of xs",
            "print(x is nil)",
            "print(true xor false)",
            "print(x := 1)",
            "x <= t[1, 2]",
            "function f()\n    return 1, 2",
            "x: int = 1",
            "function f(n) = n",
            "function f(n): integer\n    return n",
            "FUNCTION f(n) RETURNS INTEGER\n    RETURN n",
            "print(a[1…n])",
            "% a comment",
            "x <= 5 % the start",
            "x <= 5 (* the start *)",
            "if x > 1 and < 5 then print(x)",
            "repeat 3 times\n    print(1)",
            "fact n = n * fact (n - 1)",
            "case x of\n    1: print(1)",
            "a <= []\na.push(1)",
            "print(\",\".join([]))",
        ],
    );
}

#[test]
fn misplaced_statements() {
    check(
        "misplaced",
        &[
            "return 1",
            "break",
            "function f()\n    continue",
            "if true\n    function f()\n        return 1",
            "function f(n)\n    return 1\n    if n = 0\n        print(n)",
            "while true\n    break\n    print(1)",
        ],
    );
}

#[test]
fn names() {
    check(
        "names",
        &[
            "print(total)",
            "print(f(1))",
            "count <= 1\nprint(Count)",
            "prnt(1)",
            "for i in range(3)\n    print(i)",
            "print(length([]))",
            "print(tail([1]))",
            "function fact(n)\n    if n = 0 then fact := 1 else fact := n * fact(n - 1)",
            "q <= FIND-MAX([1])",
            "A <= {}\nprint(A.heap-size)",
            "function f()\n    x <= 1\n    return x\nprint(x)",
            "function f()\n    return 1\nfunction f()\n    return 2",
            "function f()\n    return 1\nf <= 2",
            "function f(n)\n    global n",
            "function f()\n    global n\n    return n",
            "n <= 1\nfunction f()\n    nonlocal n",
            "function f()\n    n <= 1\n    function g()\n        nonlocal n\n        global n",
            "print(x)\nx <= 1",
            "len <= len([])",
            "n <= 0\nfunction f()\n    for i <= 1 to 3\n        n += i",
            "function f(n)\n    function g()\n        n <= n + 1",
            "function f(a = b, b = 1)\n    return a",
            "function f(a, b = 1)\n    return a\nf(1, 2, 3)",
            "function f(a, ...b)\n    return a\nf()",
            "print(len())",
            "input(\"n? \")",
        ],
    );
}

#[test]
fn refused_rather_than_misread() {
    check(
        "refused",
        &[
            "n <= 9\nhalf <= n // 2",
            "count <= 2\nx <= 9 // cuont # a slip",
            "n <= 9\nif n // 2 = 4 then print(n)",
            "f <= (a, b) => a // b",
            "n <= 9\nn //= 2",
            "n <= 9\nif 4 // n = 0 then print(n)",
            "function f(n)\n    return n\nprint(f(n = 5))",
            "print(1, sep=\"\")",
            "a <- 1\nb <- a <- 0",
            "function square(n)\n    square := n * n",
            "function fact(n)\n    fact := 1\n    for i := 1 to n do fact := fact * i",
            "found <= false\nfunction f()\n    found <= true",
            "function f(n)\n    function g()\n        n <= 1",
        ],
    );
}

#[test]
fn broken_promises() {
    let tailrec = |body: &str| format!("tailrec function f(n)\n    {body}");
    let programs = [
        tailrec("return 1"),
        tailrec("return n * f(n - 1)"),
        tailrec("return [n, f(n - 1)]"),
        tailrec("return abs(f(n))"),
        tailrec("r <= f(n)\n    return r"),
        tailrec("if f(n) then return 1"),
        tailrec("for x in f(n) do print(x)"),
        tailrec("raise f(n)"),
        tailrec("try\n        return f(n)\n    catch\n        return 0"),
        tailrec("while true do f(n)"),
        tailrec("f(n)\n    print(n)"),
        tailrec("f(n)\n    return nil"),
        "tailrec function f(n, a = f(0, 0))\n    return a".into(),
        "function f(n)\n    return continue 1 + f(n)".into(),
        "function f(n)\n    return continue len(n)".into(),
        "function f(n)\n    try\n        return continue f(n)\n    catch\n        return 0".into(),
    ];
    check("promises", &programs.each_ref().map(String::as_str));
}

#[test]
fn several_in_one_run() {
    check(
        "several",
        &["x <= * 1\nprint y\nz <= 08", "print(alpha)\nprint(len(1, 2), alpha, beta)"],
    );
}

#[test]
fn errors_are_capped() {
    let failure = compile_file("test.toy", &"x <= * 1\n".repeat(1000)).unwrap_err();
    assert_eq!(failure.errors.len(), MAX_ERRORS);
}

#[test]
fn expressions() {
    let rendered = ["", "1\n2", "7 // 2", "f(1, 2)", "x := 1"].map(|text| {
        let file = Some(Input { name: "test.toy", text: "function f(n)\r    return n\r" });
        let expression = Some(Input { name: "-e", text });
        render(&compile(Request { file, expression, ..Request::default() }).unwrap_err())
    });
    expect_file!["snapshots/compile_errors/expressions.txt"].assert_eq(&rendered.concat());
}
