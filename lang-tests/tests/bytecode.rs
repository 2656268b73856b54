//! Snapshots of representative bytecode. `UPDATE_EXPECT=1 cargo test` rewrites them.

use expect_test::expect_file;
use toyc_bytecode::{Instr, disassemble, verify};
use toyc_compiler::{TcoMode, compile_file};

fn check(name: &str, text: &str) {
    let compiled = compile_file("test.toy", text).unwrap();
    let program = compiled.program_for(TcoMode::All);
    verify(&compiled.program).unwrap();
    verify(&program).unwrap();
    let listings = program.functions.keys().map(|id| format!("\n{}", disassemble(&program, id)));
    expect_file![format!("snapshots/bytecode/{name}.txt")].assert_eq(&format!(
        "{}\n{}",
        text.trim_start(),
        listings.collect::<String>()
    ));
}

#[test]
fn calls() {
    check(
        "calls",
        "
function add(a, b)
    if a = 0 then return b
    return add(a - 1, b + 1)
function fib(n)
    return if n < 2 then n else fib(n - 1) + fib(n - 2)
function walk(n, visit, ...rest)
    if n > 0
        visit(n, len(rest))
        walk(n - 1, visit, ...rest)
function all_small(xs, i = 0)
    return i = len(xs) or xs[i] < 10 and all_small(xs, i + 1)
",
    );
}

#[test]
fn conditions() {
    check(
        "conditions",
        "
function f(a, b, flag)
    if 0 <= a < b and not (flag or a in [1, 2])
        r <= -1
    else if flag
        r <= 2^10 - 1
    else
        r <= a < b < 9
    print(r, -2.5, not flag)
",
    );
}

#[test]
fn loops() {
    check(
        "loops",
        "
function f(n, xs)
    a, b <= 0, 1
    for i <= 1 to n
        a, b <= b, a + b
    for i <= n downto 1 by 2
        i, n <= i + 1, n - 1
    for x in xs
        if x = nil then continue
        last <= x
    while true
        if a > b then break
        a += 1
    repeat
        a, b, n <= b, n, a
    until a > 0
    return last
",
    );
}

#[test]
fn closures() {
    check(
        "closures",
        "
function f(n, count = 0)
    step <= n * 2
    function tick(k)
        nonlocal count
        count += n
        if k > 0 then tick(k - 1)
    return [tick, () => step + count]
",
    );
}

#[test]
fn containers() {
    check(
        "containers",
        "
function f(a, i, r)
    a[i], a[0] <= a[0], a[i]
    a[i + 1] += r.size
    try
        r.next <= {key: i, next: nil}
    catch e
        raise {\"why\": e}
    return [0, ...a[1:], i]
",
    );
}

#[test]
fn top_level_variables() {
    check(
        "top_level",
        "
scale <= 3
label <= \"total\"
total <= 0
function scaled(x)
    return x * scale
for i <= 1 to 10
    total += scaled(i) + scale
print(label, total, args)
",
    );
}

#[test]
fn the_pass_changes_only_the_calls_of_its_mode() {
    let text = "
function plain(n)
    return plain(n)
function other(n)
    return plain(n)
function asked(n)
    return continue plain(n)
tailrec function promised(n)
    if n = 0 then return plain(n)
    promised(n - 1)
";
    let compiled = compile_file("test.toy", text).unwrap();
    let changed_lines = TcoMode::EVERY.map(|mode| {
        let (program, mut lines) = (compiled.program_for(mode), Vec::new());
        for (id, before) in &compiled.program.functions {
            for (pc, after) in program.functions[id].code.iter().enumerate() {
                if *after != before.code[pc] {
                    std::assert_matches!(after, Instr::TailCall { .. });
                    lines.push(compiled.sources.line(before.origins[pc].span));
                }
            }
        }
        lines
    });
    assert_eq!(changed_lines, [vec![3, 5, 7, 9, 10], vec![3, 10], vec![7, 10], vec![]]);
}
