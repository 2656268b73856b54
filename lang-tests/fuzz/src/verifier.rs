//! A program is damaged, five bytes to a change. The verifier refuses it, or it runs safely.

#![no_main]

use std::sync::LazyLock;
use toyc_bytecode::{Args, Callee, ConstId, FuncId, Function, Instr, Label, Operand, Program, Reg};
use toyc_compiler::{TcoMode, compile_file};

const SAMPLE: &str = "
function f(n, seen = [], ...rest)
    total <= 0
    for i <= 1 to n
        try
            total += f(i - 1, [{a: i, b: 2.5}.a])
        catch e
            push(seen, () => e + str(total))
    for g in seen
        m <= {n: g, other: {1: rest}}
    return if total > 9 and n in seen then f(...rest) else total
function apply(g, x)
    return g(x)
print(apply(f, 3), apply(x => x[1:], \"some text\"))
";

static ORIGINAL: LazyLock<(Program, FuncId)> = LazyLock::new(|| {
    let compiled = compile_file("sample.toy", SAMPLE).expect("the sample compiles");
    (compiled.program_for(TcoMode::All), compiled.main.expect("a file has a top level"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut program, main) = ORIGINAL.clone();
    let instrs: Vec<Instr> = program.functions.values().flat_map(|it| it.code.clone()).collect();
    for &[which, place, kind, a, b] in bytes.as_chunks().0 {
        let id = FuncId::from_u32(u32::from(which) % program.functions.len() as u32);
        let function = &mut program.functions[id];
        let pc = usize::from(place) % function.code.len();
        match kind % 16 {
            0 => function.code[pc] = instrs[usize::from(a) % instrs.len()].clone(),
            // The embedder chooses which top level to start, and gives it no arguments.
            11 if id == main => {}
            kind => damage(function, pc, kind, a, b),
        }
    }
    let _ = toyc_fuzz::run_briefly(program, main);
});

fn damage(function: &mut Function, pc: usize, kind: u8, a: u8, b: u8) {
    let (dst, src, target) = (Reg(a.into()), Reg(b.into()), Label::at(a.into()));
    let args = Args { link: dst, count: (b % 4).into(), spread: b & 4 != 0 };
    let callee = match b >> 3 {
        id @ ..8 => Callee::Direct(FuncId::from_u32(id.into())),
        reg => Callee::Value(Reg((reg - 8).into())),
    };
    function.code[pc] = match kind {
        1 => Instr::Jump { target },
        2 => Instr::Move { dst, src: Operand::Reg(src) },
        3 => Instr::Move { dst, src: Operand::Const(ConstId::from_u32(b.into())) },
        4 => Instr::Return { value: Operand::Reg(dst) },
        5 => Instr::Call { dst: Some(Reg((a / 2).into())), callee, args },
        6 => Instr::TailCall { callee, args, discard: a % 2 == 0 },
        7 => Instr::GetCapture { dst, closure: src, index: (a % 3).into() },
        8 => Instr::GetCell { dst, cell: src },
        9 => Instr::EachNext { dst, items: src, index: Reg((b / 2).into()), exit: target },
        10 => return function.registers = a.into(),
        11 => {
            return (function.params, function.required, function.rest) =
                (a.into(), (b / 2).into(), b % 2 == 0);
        }
        12 => {
            return function
                .handlers
                .iter_mut()
                .for_each(|it| (it.start, it.end) = (target, Label::at(b.into())));
        }
        13 => {
            return function.handlers.iter_mut().for_each(|it| (it.target, it.dst) = (target, src));
        }
        14 => return function.variables.iter_mut().take(1).for_each(|it| it.reg = dst),
        _ => {
            let other = usize::from(a) % function.code.len();
            return function.code.swap(pc, other);
        }
    };
}
