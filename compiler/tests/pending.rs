//! The work that waits for a call.

use pretty_assertions::assert_eq;
use toyc_bytecode::Flow;
use toyc_compiler::{Pending, Slot, compile_file};

/// What waits for each call of `f` in `body`, as source and with values. In the waiting frame,
/// `n` is 4, `k` is a function, and every temporary is 7.
fn waiting(body: &str) -> Vec<(Pending, Pending)> {
    let text = format!("function f(n, k = 0)\n    {body}\nfunction g(a, b) return a");
    let compiled = compile_file("a.toy", &text).unwrap();
    let function = compiled.program.functions.values().nth(1).unwrap();
    let flow = Flow::of(function);
    let calls = function.calls.iter().filter(|call| call.is_self_call);
    let pending = calls.map(|call| {
        let read = |slot| {
            let Slot::Register(reg) = slot else { panic!("`f` captures nothing") };
            assert!(flow.held(call.at.pc()).contains(reg), "{reg:?} is dead in {body}");
            Some(["4", "<function>"].get(reg.index()).unwrap_or(&"7").to_string())
        };
        (compiled.pending_source(call), compiled.pending(call, &read))
    });
    pending.collect()
}

#[test]
fn source_and_values() {
    let table = [
        ("return f(n)", "_", "_"),
        ("return n*f(n-1)", "n * _", "4 * _"),
        ("return f(n - 1) + f(n - 2)", "_ + f(n - 2); f(n - 1) + _", "_ + f(2); 7 + _"),
        ("return (1 + (f(n))) * (n - 9)", "(1 + _) * (n - 9)", "(1 + _) * -5"),
        ("return n * 2 + 1 - f(n)", "n * 2 + 1 - _", "7 - _"),
        ("return g(n + 1,f(n))", "g(n + 1, _)", "g(7, _)"),
        ("return k(f(n), k)", "k(_, k)", "k(_, k)"),
        ("return [n, # first\n f(n), n / 2]", "[n, _, n / 2]", "[4, _, 4 / 2]"),
        ("return {size: f(n), next: x => n}", "{size: _, next: x => n}", "{size: _, next: x => n}"),
        ("return f(n) ^ (n - 5) ^ n", "_ ^ (n - 5) ^ n", "_ ^ 1"),
        ("return not f(n) or n > 0", "not _ or n > 0", "not _ or 4 > 0"),
        ("return n = 0 or 1 + f(n) > 2", "1 + _ > 2", "1 + _ > 2"),
        ("return -n < n + 1 < f(n)", "n + 1 < _", "7 < _"),
        ("return 2 * (if n = 0 then 1 else n + f(n))", "2 * (n + _)", "2 * (4 + _)"),
        ("return if f(n) then n else 0", "if _ then n else 0", "if _ then 4 else 0"),
        ("r <= f(n)", "r <= _", "r <= _"),
        ("a, b ← n + 1, f(n)", "a, b ← n + 1, _", "a, b ← 7, _"),
        ("k[f(n)] <= n", "k[_] <= n", "k[_] <= 4"),
        ("n += f(n)", "n += _", "n += _"),
        ("if f(n) > n then return 1", "if _ > n", "if _ > 4"),
        ("for i <= 1 to f(n) do g(i, i)", "for i <= 1 to _ do", "for i <= 1 to _ do"),
    ];
    for (body, source, values) in table {
        let (as_source, with_values): (Vec<_>, Vec<_>) =
            waiting(body).iter().map(|(a, b)| (a.to_string(), b.to_string())).unzip();
        assert_eq!((&*as_source.join("; "), &*with_values.join("; ")), (source, values));
    }
}

#[test]
fn frames_nest_with_parentheses_where_needed() {
    let [product, call, tail] = ["return n * f(n)", "return g(n, f(n))", "return f(n)"]
        .map(|body| waiting(body).remove(0).1);
    assert_eq!(product.around(&tail).around(&product).fill("f(2)"), "4 * (4 * f(2))");
    assert_eq!(product.around(&call).around(&product).to_string(), "4 * g(4, 4 * _)");
}

#[test]
fn a_long_list_is_shortened() {
    let all = waiting(&format!("return [{}]", "f(n), ".repeat(200)));
    assert!(all.iter().all(|(_, pending)| pending.to_string() == "[…, _, …]"));
}
