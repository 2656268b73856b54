//! Bytecode as text, with the names of variables in place of register numbers.

use crate::{
    Args, Arith, Callee, Constant, Direction, FuncId, Function, FunctionKind, Instr, Label,
    Operand, Program, Reg, Span,
};
use std::fmt;

/// How many operands of a list or a call, and how many characters of a constant, are shown.
const MAX_OPERANDS: usize = 12;
const MAX_CONSTANT: usize = 32;

/// One function as text. Its `Display` is a plain listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Such as `function add(a, b)`.
    pub title: String,
    pub registers: u16,
    /// One for each instruction, in order.
    pub lines: Vec<Line>,
    /// Such as `errors in L0..L1 go to L2 with e`, innermost first.
    pub handlers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its label, if a jump or a handler names it. The tail-call pass changes no label.
    pub label: Option<String>,
    /// Only a call of a toy function starts with `CALL`, and only a tail call with `TAILCALL`.
    pub mnemonic: &'static str,
    pub operands: String,
    pub span: Span,
}

pub fn disassemble(program: &Program, id: FuncId) -> Listing {
    let function = &program.functions[id];
    let printer = Printer::new(program, function);
    let lines =
        function.code.iter().zip(&function.origins).enumerate().map(|(pc, (instr, origin))| {
            let (mnemonic, operands) = printer.instr(instr);
            let label = printer.labels.binary_search(&Label::at(pc)).ok().map(|n| format!("L{n}"));
            Line { label, mnemonic, operands, span: origin.span }
        });
    let handlers = function.handlers.iter().map(|handler| {
        let [start, end, target] =
            [handler.start, handler.end, handler.target].map(|l| printer.label(l));
        format!("errors in {start}..{end} go to {target} with {}", printer.reg(handler.dst))
    });
    Listing {
        title: printer.title(),
        registers: function.registers,
        lines: lines.collect(),
        handlers: handlers.collect(),
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.registers == 1 { "" } else { "s" };
        writeln!(f, "{}, {} register{plural}", self.title, self.registers)?;
        for line in &self.lines {
            let label = line.label.as_ref().map_or_else(String::new, |label| format!("{label}:"));
            writeln!(f, "{label:<5} {line}")?;
        }
        self.handlers.iter().try_for_each(|handler| writeln!(f, "      {handler}"))
    }
}

/// The mnemonic and the operands, without the label.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{:<9} {}", self.mnemonic, self.operands).trim_end())
    }
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    names: Vec<Option<&'a str>>,
    /// The instructions that have labels, in order.
    labels: Vec<Label>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, function: &'a Function) -> Printer<'a> {
        let mut names = vec![None; usize::from(function.registers)];
        for variable in &function.variables {
            names[variable.reg.index()] = Some(variable.name.as_str());
        }
        function.closure().into_iter().for_each(|reg| names[reg.index()] = Some("%self"));
        let jumps = function.code.iter().filter_map(Instr::target);
        let handlers = function.handlers.iter().flat_map(|h| [h.start, h.end, h.target]);
        let mut labels: Vec<Label> = jumps.chain(handlers).collect();
        labels.sort_unstable();
        labels.dedup();
        Printer { program, function, names, labels }
    }

    fn title(&self) -> String {
        let function = self.function;
        let params = (0..function.params).map(|index| {
            let is_rest = function.rest && index + 1 == function.params;
            format!("{}{}", if is_rest { "..." } else { "" }, self.reg(Reg(index)))
        });
        let (name, params) = (&function.name, list(params));
        match &function.kind {
            FunctionKind::TopLevel if function.params == 0 => name.clone(),
            FunctionKind::Closure { captures } if !captures.is_empty() => {
                let captures = list(captures.iter().map(|capture| capture.name.clone()));
                format!("function {name}({params}) capturing {captures}")
            }
            _ => format!("function {name}({params})"),
        }
    }

    fn instr(&self, instr: &Instr) -> (&'static str, String) {
        let (reg, val, label) = (|r| self.reg(r), |o| self.operand(o), |l| self.label(l));
        let all = |operands: &[Operand]| list(operands.iter().map(|&operand| val(operand)));
        let global = |id| &self.program.globals[id];
        let field = |id| &self.program.fields[id];
        let branch = |is: bool| if is { "IF" } else { "UNLESS" };
        let (mnemonic, text) = match *instr {
            Instr::Move { src, .. } => ("MOVE", val(src)),
            Instr::Arith { op, left, right, .. } => {
                (arith(op), format!("{} {} {}", val(left), op.symbol(), val(right)))
            }
            Instr::Negate { src, .. } => ("NEGATE", format!("-{}", reg(src))),
            Instr::Compare { op, left, right, .. } => {
                ("COMPARE", format!("{} {} {}", val(left), op.symbol(), val(right)))
            }
            Instr::Not { src, .. } => ("NOT", format!("not {}", reg(src))),
            Instr::Jump { target } => ("JUMP", label(target)),
            Instr::JumpIf { condition, is, target } => {
                (branch(is), format!("{} → {}", reg(condition), label(target)))
            }
            Instr::JumpCompare { op, left, right, is, target } => (
                branch(is),
                format!("{} {} {} → {}", val(left), op.symbol(), val(right), label(target)),
            ),
            Instr::JumpIfGiven { param, target } => {
                ("IFGIVEN", format!("{} → {}", reg(param), label(target)))
            }
            Instr::ForStart { first, limit, step, direction, exit } => {
                let range = self.range(first, limit, step, direction);
                ("FORSTART", format!("{range} else → {}", label(exit)))
            }
            Instr::ForNext { counter, limit, step, direction, body } => {
                let range = self.range(Operand::Reg(counter), limit, step, direction);
                ("FORNEXT", format!("{range} → {}", label(body)))
            }
            Instr::EachStart { src, .. } => ("EACHSTART", reg(src)),
            Instr::EachNext { items, index, exit, .. } => {
                ("EACHNEXT", format!("{}[{}] else → {}", reg(items), reg(index), label(exit)))
            }
            Instr::GetGlobal { global: id, .. } => ("GETGLOBAL", global(id).clone()),
            Instr::SetGlobal { global: id, src } => {
                ("SETGLOBAL", format!("{} ← {}", global(id), val(src)))
            }
            Instr::CheckSet { src, .. } => ("CHECKSET", reg(src)),
            Instr::NewCell { src, .. } => ("NEWCELL", format!("cell({})", val(src))),
            Instr::GetCell { cell, .. } => ("GETCELL", format!("*{}", reg(cell))),
            Instr::SetCell { cell, src } => ("SETCELL", format!("*{} ← {}", reg(cell), val(src))),
            Instr::NewClosure { function, ref captures, .. } => (
                "CLOSURE",
                format!("{} [{}]", self.program.functions[function].name, all(captures)),
            ),
            Instr::GetCapture { index, .. } => ("CAPTURED", self.capture(index)),
            Instr::NewList { ref items, .. } => ("NEWLIST", format!("[{}]", all(items))),
            Instr::Extend { list, src } => ("EXTEND", format!("{} with {}", reg(list), reg(src))),
            Instr::NewMap { .. } => ("NEWMAP", "{}".into()),
            Instr::NewRecord { shape, ref values, .. } => {
                let fields = self.program.shapes[shape].iter().zip(values);
                let fields = fields.map(|(&id, &value)| format!("{}: {}", field(id), val(value)));
                ("NEWRECORD", format!("{{{}}}", list(fields)))
            }
            Instr::GetIndex { container, index, .. } => {
                ("GETINDEX", format!("{}[{}]", reg(container), val(index)))
            }
            Instr::SetIndex { container, index, src } => {
                ("SETINDEX", format!("{}[{}] ← {}", reg(container), val(index), val(src)))
            }
            Instr::Slice { container, from, to, .. } => {
                ("SLICE", format!("{}[{}:{}]", reg(container), val(from), val(to)))
            }
            Instr::GetField { record, field: id, .. } => {
                ("GETFIELD", format!("{}.{}", reg(record), field(id)))
            }
            Instr::SetField { record, field: id, src } => {
                ("SETFIELD", format!("{}.{} ← {}", reg(record), field(id), val(src)))
            }
            Instr::Builtin { builtin, ref args, spread, .. } => {
                let dots = if spread { "..." } else { "" };
                ("BUILTIN", format!("{}({dots}{})", builtin.name(), all(args)))
            }
            Instr::Call { callee, args, .. } => ("CALL", self.call(callee, args)),
            Instr::TailCall { callee, args, discard } => {
                let result = if discard { ", giving nil" } else { "" };
                ("TAILCALL", format!("{}{result}", self.call(callee, args)))
            }
            Instr::Return { value } => ("RETURN", val(value)),
            Instr::ReturnNothing => ("RETURN", String::new()),
            Instr::Raise { value } => ("RAISE", val(value)),
            Instr::Debugger => ("DEBUGGER", String::new()),
        };
        match instr.dst() {
            Some(dst) => (mnemonic, format!("{} ← {text}", reg(dst))),
            None => (mnemonic, text),
        }
    }

    /// A temporary is `%` and its number, which no variable can be called.
    fn reg(&self, reg: Reg) -> String {
        self.names[reg.index()].map_or_else(|| format!("%{}", reg.0), str::to_owned)
    }

    fn label(&self, label: Label) -> String {
        format!("L{}", self.labels.partition_point(|&earlier| earlier < label))
    }

    fn capture(&self, index: u16) -> String {
        match &self.function.kind {
            FunctionKind::Closure { captures } => captures[usize::from(index)].name.clone(),
            _ => index.to_string(),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        let constant = match operand {
            Operand::Reg(reg) => return self.reg(reg),
            Operand::Const(id) => &self.program.constants[id],
        };
        let mut text = match constant {
            Constant::Unset => "<unset>".into(),
            Constant::Nil => "nil".into(),
            Constant::Bool(value) => value.to_string(),
            Constant::Int(value) => value.to_string(),
            Constant::Float(value) => format!("{value:?}"),
            Constant::Str(value) => format!("{value:?}"),
            Constant::Function(id) => self.program.functions[*id].name.clone(),
            Constant::Builtin(builtin) => builtin.name().into(),
            Constant::Args => "args".into(),
        };
        if let Some((cut, _)) = text.char_indices().nth(MAX_CONSTANT) {
            text.replace_range(cut.., "…");
        }
        text
    }

    fn range(&self, from: Operand, limit: Operand, step: Operand, direction: Direction) -> String {
        let word = if direction == Direction::Up { "to" } else { "downto" };
        format!("{} {word} {} by {}", self.operand(from), self.operand(limit), self.operand(step))
    }

    fn call(&self, callee: Callee, args: Args) -> String {
        let callee = match callee {
            Callee::Direct(id) => self.program.functions[id].name.clone(),
            Callee::Value(reg) => self.reg(reg),
        };
        let dots = if args.spread { "..." } else { "" };
        format!("{callee}({dots}{})", list(args.regs().map(|reg| self.reg(reg))))
    }
}

fn arith(op: Arith) -> &'static str {
    match op {
        Arith::Add => "ADD",
        Arith::Subtract => "SUBTRACT",
        Arith::Multiply => "MULTIPLY",
        Arith::Divide => "DIVIDE",
        Arith::Div => "DIV",
        Arith::Mod => "MOD",
        Arith::Power => "POWER",
    }
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = items.by_ref().take(MAX_OPERANDS).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("… {more} more")),
    }
    shown.join(", ")
}
