//! Expressions of a wanted type.

use super::{Generator, MAX_ITEMS, Place, Type};

/// In a template, `$` and a letter stand for an operand: see [`Generator::fill`].
fn templates(ty: Type) -> &'static [&'static str] {
    match ty {
        Type::Integer => &[
            "($i + $i)",
            "($i + $i)",
            "($i + $c)",
            "($i - $i)",
            "($i - $c)",
            "($i * 2)",
            "($i * $i mod $M)",
            "($i * $E mod $M)",
            "($i mod $d)",
            "($i div $d)",
            "($i mod $M)",
            "(-$i)",
            "abs($i)",
            "min($i, $i)",
            "max($i, $i)",
            "(2 ^ ($i mod 66))",
            "(($i mod $M) ^ 2)",
            "floor($n mod 1e19)",
            "int($n mod 4096)",
            "floor($i mod $M / 2)",
            "int(($i mod 97 - $c * $c) / 4)",
            "len($s)",
            "len($l)",
            "len($m)",
            "$r.key",
            "random(0, 9)",
        ],
        Type::Float => &[
            "($f + $n)",
            "($n - $f)",
            "($f * $n)",
            "($f * 0.5)",
            "($n / $d)",
            "($f mod $d)",
            "($f div $d)",
            "($f ^ $c)",
            "($n ^ 0.5)",
            "(-$f)",
            "sqrt(abs($n))",
            "float($i mod $M)",
        ],
        Type::Number => &[
            "$i",
            "$i",
            "$f",
            "($n + $n)",
            "($n + $c)",
            "($n - $i)",
            "($n * $n mod $M)",
            "($n div $d)",
            "max($n, $n)",
            "$l[0]",
            "$x",
            "$x",
            "$r.value",
        ],
        Type::Boolean => &[
            "($i $< $i)",
            "($i $< $c)",
            "($n $< $n)",
            "($f $< $n)",
            "($s $< $s)",
            "($s[:2] $< $s[:3])",
            "($a == \"abcdefgh\")",
            "($i mod 3 == 0)",
            "($i mod 2 != 0)",
            "($c <= $i < $E)",
            "($a == $a)",
            "([$a, $n, $c][$i mod 3] == $c)",
            "(type([$a, $a][$i mod 2]) != \"function\")",
            "(not $b)",
            "($b and $b)",
            "($b or $b)",
            "($n in $l)",
            "($k in $m)",
            "($s in $s)",
            "($r.next == nil)",
        ],
        Type::String => &[
            "($s + $s)[:24]",
            "($s * 2)[:9]",
            "$s[$i mod 4:]",
            "($s + \"遞歸z\")[$i mod 3]",
            "str($n)[:24]",
            "type($a)",
            "join(split($s, \"a\"), \"-\")",
        ],
        Type::List => &["[$n]", "[$i, $n, $i]", "($l + $l)[:$L]", "([$n] * 4)", "$l[:2]"],
        Type::Map => &["{}", "{1: $i, \"a\": $i}", "{0: $i}"],
        Type::Record => &[
            "{key: $i, value: $n, next: nil}",
            "{key: $i, value: $n, next: $r}",
            "{next: $r, value: $n, key: $i}",
        ],
        Type::Function | Type::Nil => &[],
    }
}

/// The most steps that one call of a function value may take.
pub(super) const FUNCTION_VALUE_STEPS: usize = 8;

impl Generator {
    pub(super) fn expression(&mut self, ty: Type, depth: usize) -> String {
        if depth == 0 || templates(ty).is_empty() || self.one_in(4) {
            return self.leaf(ty);
        }
        let special = match self.rng.u32(..120) {
            0 => Some(self.pick(&["nil", "true", "2.5"]).to_owned()),
            1..8 => {
                let condition = self.expression(Type::Boolean, depth - 1);
                let [yes, no] = [(); 2].map(|()| self.expression(ty, depth - 1));
                Some(format!("(if {condition} then {yes} else {no})"))
            }
            8..24 => self.affordable_call(Some(ty)),
            24..44 if ty == Type::Integer => self.call_of_function_value(depth - 1),
            44..54 if ty == Type::Integer && self.sees_the_stack => Some("depth()".to_owned()),
            _ => None,
        };
        special.map(|text| format!("({text})")).unwrap_or_else(|| {
            let template = self.pick(templates(ty));
            self.fill(template, depth - 1)
        })
    }

    /// Replaces each `$x` in a template with an operand.
    pub(super) fn fill(&mut self, template: &str, depth: usize) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "i" => self.expression(Type::Integer, depth),
                "f" => self.expression(Type::Float, depth),
                "n" => self.expression(Type::Number, depth),
                "b" => self.expression(Type::Boolean, depth),
                "s" => self.expression(Type::String, depth),
                "l" => self.expression(Type::List, depth),
                "m" => self.expression(Type::Map, depth),
                "r" => self.expression(Type::Record, depth),
                "a" => {
                    let ty = self.any_type();
                    self.expression(ty, depth)
                }
                // An item of a list.
                "x" => {
                    let list = self.leaf(Type::List);
                    format!("{list}[{} mod len({list})]", self.leaf(Type::Integer))
                }
                // A key of a map, from a small set.
                "k" if self.one_in(3) => self.fill("$s[:1]", 0),
                "k" => self.fill("($i mod 7)", 0),
                // A divisor, which is seldom zero.
                "d" if self.one_in(12) => self.leaf(Type::Integer),
                "d" => self.pick(&["1", "2", "3", "8", "10", "(-1)", "(-4)", "(-7)"]).to_owned(),
                "c" => self.rng.u8(..10).to_string(),
                "E" => self.edge_integer(),
                "M" => self.pick(MODULI).to_owned(),
                "L" => MAX_ITEMS.to_string(),
                "<" => self.pick(&["<", "<=", ">", ">=", "==", "!="]).to_owned(),
                _ => unreachable!("no operand is called ${hole}"),
            };
            text += rest;
        }
        text
    }

    fn leaf(&mut self, ty: Type) -> String {
        let fits = |its| its == ty || (ty == Type::Number && its == Type::Integer);
        match self.variable(|variable| fits(variable.ty)) {
            Some(variable) if !self.one_in(5) => variable.name,
            _ => self.literal(ty),
        }
    }

    fn literal(&mut self, ty: Type) -> String {
        match ty {
            Type::Integer if self.one_in(3) => self.edge_integer(),
            Type::Integer => self.rng.u8(..20).to_string(),
            Type::Float => self.pick(FLOATS).to_owned(),
            Type::Number => {
                let ty = self.pick(&[Type::Integer, Type::Integer, Type::Float]);
                self.literal(ty)
            }
            Type::Boolean => self.rng.bool().to_string(),
            Type::String => format!("\"{}\"", self.pick(STRINGS)),
            Type::List => self.pick(&["[0]", "[3, 1, 2]", "[1, 2.5, 4]"]).to_owned(),
            Type::Map => self.pick(&["{}", "{2: 5, \"a\": 1}"]).to_owned(),
            Type::Record => "{key: 1, value: 2, next: nil}".to_owned(),
            Type::Function if self.place.in_function_value || self.one_in(8) => "abs".to_owned(),
            Type::Function => self.lambda(),
            Type::Nil => "nil".to_owned(),
        }
    }

    /// Close to where an integer outgrows a machine word, a tagged word or a float.
    pub(super) fn edge_integer(&mut self) -> String {
        let spread = self.pick(&[2, 2, 40, 1000]);
        let size = (1i128 << self.pick(&[31, 31, 32, 53, 61, 62, 62, 62, 63, 63]))
            + self.rng.i128(-spread..=spread);
        if self.one_in(3) { format!("(-{size})") } else { size.to_string() }
    }

    fn lambda(&mut self) -> String {
        let parameter = self.fresh_name("x");
        self.bind(&parameter, Type::Integer, false);
        let (body, _) = self.within(Self::FUNCTION_VALUE, |g| g.expression(Type::Integer, 2));
        self.variables.pop();
        format!("({parameter} => {body})")
    }

    pub(super) const FUNCTION_VALUE: Place = Place {
        budget: FUNCTION_VALUE_STEPS,
        result: Some(Type::Integer),
        in_loop: false,
        in_function_value: true,
    };

    fn call_of_function_value(&mut self, depth: usize) -> Option<String> {
        if self.place.in_function_value {
            return None;
        }
        let function = self.variable(|variable| variable.ty == Type::Function)?;
        self.spend(FUNCTION_VALUE_STEPS);
        Some(format!("{}({})", function.name, self.expression(Type::Integer, depth)))
    }
}

const MODULI: &[&str] =
    &["97", "1024", "2147483659", "4611686018427387903", "4611686018427388039", "(2 ^ 64 + 13)"];

const FLOATS: &[&str] = &[
    "0.0",
    "(-0.0)",
    "0.5",
    "1.0",
    "0.1",
    "(-2.75)",
    "1e-200",
    "1e200",
    "9007199254740992.0",
    "4611686018427387904.0",
];

const STRINGS: &[&str] = &["", "a", "tail", "banana", "abcdefgh", "尾遞迴", "a longer string, é"];
