//! Statements.

use super::{Generator, MAX_ITEMS, Place, Type};

impl Generator {
    /// Between one and `most` statements, nested up to `depth` deep.
    pub(super) fn statements(&mut self, most: usize, depth: usize) {
        for _ in 0..self.rng.usize(1..=most) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: usize) {
        self.spend(1);
        match self.rng.u32(..if depth == 0 { 22 } else { 32 }) {
            0..3 => self.declare(),
            3..11 => self.assign(),
            11..16 => self.change_container(),
            16..18 => self.leave_early(),
            18 => self.template("if $i mod 16 == 0 then print($a)"),
            19 => match self.affordable_call(None) {
                Some(call) => self.line(&call),
                None => self.assign(),
            },
            20 => self.change_type(),
            21 if self.one_in(4) => self.declare_on_one_path(),
            21 if self.one_in(3) => self.sort_by_type(),
            21 => self.assign(),
            22..25 => {
                let header = self.fill("if $b", 2);
                self.block(&header, |g| g.statements(2, depth - 1));
                if self.rng.bool() {
                    self.block("else", |g| g.statements(2, depth - 1));
                }
            }
            25..27 => {
                self.block("try", |g| {
                    g.statements(2, depth - 1);
                    g.template("if $b then raise $a");
                });
                self.block("catch", |g| g.statements(1, depth - 1));
            }
            _ => self.repetition(depth - 1),
        }
    }

    pub(super) fn template(&mut self, template: &str) {
        let text = self.fill(template, 1);
        self.line(&text);
    }

    pub(super) fn declare(&mut self) {
        let (name, ty) = (self.fresh_name("v"), self.any_type());
        let value = self.expression(ty, usize::from(self.indent > 0) * 2);
        self.line(&format!("{name} <= {value}"));
        self.bind(&name, ty, true);
    }

    /// Reading this variable may fail at run time.
    fn declare_on_one_path(&mut self) {
        let name = self.fresh_name("v");
        self.template(&format!("if $b then {name} <= $i"));
        self.bind(&name, Type::Integer, true);
    }

    fn assign(&mut self) {
        let Some(target) = self.variable(|v| v.assignable) else { return self.declare() };
        let (name, ty) = (target.name, target.ty);
        let value = self.expression(ty, 2);
        let other = self.variable(|v| v.assignable && v.ty == ty && v.name != name);
        let statement = match (ty, other) {
            (_, Some(other)) if self.one_in(3) => {
                format!("{name}, {0} <= {0}, {value}", other.name)
            }
            (Type::Integer | Type::Number | Type::Float, _) if self.rng.bool() => {
                format!("{name} {} {value}", self.pick(&["+=", "+=", "-="]))
            }
            _ => format!("{name} <= {value}"),
        };
        self.line(&statement);
    }

    /// Rarely taken, so that a loop is hot by the time its variable leaves the small integers.
    fn change_type(&mut self) {
        let Some(target) = self.variable(|v| v.assignable && v.ty == Type::Number) else {
            return self.assign();
        };
        let change = self.pick(&["+= 0.5", "+= $E", "<= $i"]);
        let condition = self.rare_condition();
        self.template(&format!("if {condition} then {} {change}", target.name));
    }

    /// Goes through values of several types, and uses each as its type allows.
    fn sort_by_type(&mut self) {
        const USES: &[(&str, &str)] = &[
            ("integer", "@ mod 7"),
            ("float", "len(str(@))"),
            ("string", "len(@)"),
            ("list", "len(@)"),
            ("map", "len(@)"),
            ("record", "@.key mod 7"),
            ("nil", "1"),
        ];
        let [sum, item] = ["v", "x"].map(|prefix| self.fresh_name(prefix));
        self.line(&format!("{sum} <= 0"));
        let header = self.fill(&format!("for {item} in [$a, $a, $a, $a]"), 1);
        self.block(&header, |g| {
            for _ in 0..3 {
                let (name, value) = g.pick(USES);
                let value = value.replace('@', &item);
                g.line(&format!("if type({item}) == \"{name}\" then {sum} += {value}"));
            }
        });
        self.spend(12);
        self.bind(&sum, Type::Integer, true);
    }

    fn rare_condition(&mut self) -> String {
        let counter = self.variable(|v| v.ty == Type::Integer && !v.assignable);
        let period = self.pick(&[3, 17, 150, 1100, 5000]);
        counter.map_or("$b".to_owned(), |v| format!("{} mod {period} == {}", v.name, period - 1))
    }

    fn change_container(&mut self) {
        let container = self.variable(|v| matches!(v.ty, Type::List | Type::Map | Type::Record));
        let Some(container) = container else { return self.assign() };
        let template = self.pick(match container.ty {
            Type::List => &[
                "if len(@) < $L then push(@, $n)",
                "if len(@) > 1 then pop(@)",
                "@[$i mod len(@)] <= $n",
                "@[0] += $n",
                "@[0], @[len(@) - 1] <= @[len(@) - 1], @[0]",
            ],
            Type::Map => &[
                "if len(@) < $L then @[$k] <= $i",
                "if len(@) < $L then @[$k] <= $i",
                "if 1 in @ then @[1] += $i",
                "if len(@) > 2 then remove(@, keys(@)[1])",
            ],
            _ => &["@.key <= $i", "@.value += $n", "@.next <= $r", "@.value <= $f"],
        });
        self.template(&template.replace('@', &container.name));
    }

    fn leave_early(&mut self) {
        let result = self.place.result;
        let exit = match result {
            _ if self.place.in_loop && !self.one_in(4) => self.pick(&["break", "continue"]).into(),
            Some(Type::Nil) => "return".to_owned(),
            Some(ty) if !self.one_in(5) => format!("return {}", self.expression(ty, 1)),
            _ => "raise $s".to_owned(),
        };
        let condition = self.rare_condition();
        self.template(&format!("if {condition} then {exit}"));
    }

    pub(super) fn repetition(&mut self, depth: usize) {
        let most = (self.place.budget / 4).max(2);
        let mut rounds = self.rng.usize(1..=most);
        if self.rng.bool() {
            rounds = rounds.min(6);
        }
        let counter = self.fresh_name("i");
        let (mut ty, mut counts_itself, mut footer) = (Type::Integer, false, "end".to_owned());
        let header = match self.rng.u32(..10) {
            0..3 => format!("for {counter} <= 1 to {rounds}"),
            3 => format!("for {counter} <= {} downto 1 by 3", rounds * 3),
            4 => {
                let start = self.edge_integer();
                format!("for {counter} <= {start} to {start} + {rounds}")
            }
            5 | 6 => {
                self.line(&format!("{counter} <= 0"));
                counts_itself = true;
                if self.rng.bool() {
                    format!("while {counter} < {rounds}")
                } else {
                    footer = format!("until {counter} >= {rounds}");
                    "repeat".to_owned()
                }
            }
            _ => {
                let (walked, item) = self.pick(&[
                    ("$l", Type::Number),
                    ("$l", Type::Number),
                    ("$s[:$L]", Type::String),
                    ("$m", Type::Nil),
                ]);
                (ty, rounds) = (item, MAX_ITEMS);
                format!("for {counter} in {}", self.fill(walked, 1))
            }
        };
        let place = Place { budget: self.place.budget / rounds, in_loop: true, ..self.place };
        let ((), spent) = self.within(place, |g| {
            g.block(&header, |g| {
                if counts_itself {
                    g.line(&format!("{counter} += 1"));
                }
                // A map's keys are of mixed types, so nothing is told about them.
                if ty != Type::Nil {
                    g.bind(&counter, ty, false);
                }
                g.statements(3, depth);
            });
        });
        self.line(&footer);
        self.spend(spent.max(1) * rounds);
    }
}
