//! Recursive functions, and the calls that enter and continue them.

use super::expression::FUNCTION_VALUE_STEPS;
use super::{Generator, Place, Type};

/// Functions that call one another. On any path, each makes one such call, with `n - 1`.
#[derive(Clone)]
pub(super) struct Group {
    members: Vec<Member>,
    /// The parameters after `n` that all members have.
    required: Vec<Type>,
    result: Type,
    /// Whether a continuation, `k`, comes after `n` and receives the result.
    continues: bool,
    steps_per_call: usize,
}

#[derive(Clone)]
struct Member {
    name: String,
    optional: Vec<Type>,
    rest: bool,
}

impl Generator {
    pub(super) fn group(&mut self) {
        let members = (0..self.pick(&[1, 1, 1, 2, 2, 3])).map(|_| Member {
            name: self.fresh_name("f"),
            optional: (0..self.pick(&[0, 0, 0, 1, 2])).map(|_| self.any_type()).collect(),
            rest: self.one_in(8),
        });
        let mut group = Group {
            members: members.collect(),
            required: (0..self.pick(&[0, 1, 1, 2, 2, 3, 8])).map(|_| self.any_type()).collect(),
            result: if self.one_in(6) { Type::Nil } else { self.any_type() },
            continues: self.one_in(6),
            steps_per_call: 1,
        };
        if group.continues {
            group.result = Type::Integer;
        }
        for member in group.members.clone() {
            let budget = self.pick(&[4, 12, 40]);
            let place = Place { budget, result: Some(group.result), ..Place::default() };
            let ((), spent) = self.within(place, |g| g.function(&group, &member));
            group.steps_per_call = group.steps_per_call.max(spent + 1);
        }
        self.groups.push(group);
    }

    fn function(&mut self, group: &Group, member: &Member) {
        let outer = self.variables.clone();
        let global = self.variable(|_| true).filter(|_| self.one_in(3)).map(|v| v.name);
        self.allow_assignment_of(global.as_deref());
        let header = format!("function {}({})", member.name, self.parameters(group, member));
        self.block(&header, |g| {
            if let Some(global) = global {
                g.line(&format!("global {global}"));
            }
            let base = match g.expression(group.result, 1) {
                _ if group.result == Type::Nil => String::new(),
                value if group.continues => format!(" k({value})"),
                value => format!(" {value}"),
            };
            // Work before the base case must happen once, however much of the call is inlined.
            match g.variable(|v| v.ty == Type::List) {
                Some(list) if g.one_in(3) => {
                    g.template(&format!("if n > $c then {}[0] += 1", list.name))
                }
                _ => {}
            }
            g.line(&format!("if n <= 0 then return{base}"));
            if g.one_in(4) {
                g.template(&format!("if n < 3 and ($b or $b) then return{base}"));
            }
            if g.one_in(5) {
                g.nested_function();
            }
            if !g.one_in(4) {
                g.statements(3, 2);
            }
            g.recursion(group);
        });
        self.line("end");
        self.variables = outer;
    }

    /// Inside a new function, an outer variable can be assigned only if it is declared.
    fn allow_assignment_of(&mut self, name: Option<&str>) {
        for variable in &mut self.variables {
            variable.assignable = name == Some(&variable.name);
        }
    }

    fn parameters(&mut self, group: &Group, member: &Member) -> String {
        let mut written = vec!["n".to_owned()];
        self.bind("n", Type::Integer, false);
        if group.continues {
            written.push("k".to_owned());
        }
        for (index, &ty) in group.required.iter().chain(&member.optional).enumerate() {
            let name = self.fresh_name("p");
            written.push(if index < group.required.len() {
                name.clone()
            } else {
                format!("{name} = {}", self.expression(ty, 1))
            });
            self.bind(&name, ty, true);
        }
        if member.rest {
            written.push("...more".to_owned());
        }
        written.join(", ")
    }

    /// A closure that assigns a variable of the function around it.
    fn nested_function(&mut self) {
        let [shared, name, parameter] = ["v", "g", "x"].map(|prefix| self.fresh_name(prefix));
        self.template(&format!("{shared} <= $i"));
        self.bind(&shared, Type::Integer, true);
        self.within(Self::FUNCTION_VALUE, |g| {
            g.block(&format!("function {name}({parameter})"), |g| {
                g.allow_assignment_of(Some(&shared));
                g.bind(&parameter, Type::Integer, true);
                g.line(&format!("nonlocal {shared}"));
                g.template(&format!("{shared} += $i"));
                g.statements(1, 0);
                g.template("return $i");
            });
        });
        self.bind(&name, Type::Function, false);
        self.template(&format!("{shared} <= {shared} - {name}($i)"));
        self.spend(FUNCTION_VALUE_STEPS);
    }

    /// The end of a function. In these templates `@` is the recursive call, and `?` a result.
    fn recursion(&mut self, group: &Group) {
        const STATEMENTS: &[&str] = &[
            "@",
            "if $b\n    @\nelse\n    @",
            "if $b\n    @\n    return\n@",
            "return @",
            "@\nif n < 3 then print(n)",
        ];
        const VALUES: &[&str] = &[
            "return @",
            "return @",
            "return @",
            "return continue @",
            "return if $b then @ else @",
            "if $b then return @\nreturn @",
            "for once in $l\n    if $b then return @\nreturn @",
            "stored <= @\nreturn stored",
            "if $b then return @\nstored <= @\nreturn stored",
            "if n mod 3 == 1 then return @\nstored <= @\nreturn stored",
            "try\n    return @\ncatch\n    return ?",
            "try\n    if $b then raise n\ncatch\n    return @\nreturn @",
        ];
        let template = match group.result {
            Type::Nil => self.pick(STATEMENTS),
            Type::Integer | Type::Number if self.one_in(3) => {
                self.pick(&["return ? + @", "return @ - ?", "return @ * 3 mod $M"])
            }
            Type::Boolean if self.rng.bool() => "return n == $c or (n > 0 and @)",
            _ => self.pick(VALUES),
        };
        for line in self.fill(template, 1).lines() {
            let mut text = String::new();
            for c in line.chars() {
                match c {
                    '@' => text += &self.recursive_call(group),
                    '?' => text += &self.expression(group.result, 1),
                    _ => text.push(c),
                }
            }
            self.line(&text);
        }
    }

    fn recursive_call(&mut self, group: &Group) -> String {
        let mut first = "n - 1".to_owned();
        if group.continues {
            first += self.pick(&[", k", ", r => k(r + n)", ", r => 1 + k(r)"]);
        }
        self.call(group, first)
    }

    /// A call into an earlier group, if there is one of this type that the budget allows.
    pub(super) fn affordable_call(&mut self, result: Option<Type>) -> Option<String> {
        let suits = |group: &Group| {
            result.is_none_or(|ty| ty == group.result) && group.steps_per_call <= self.place.budget
        };
        let suitable: Vec<usize> =
            (0..self.groups.len()).filter(|&index| suits(&self.groups[index])).collect();
        // The callee might call a function value in its turn.
        let group = self.rng.choice(suitable).filter(|_| !self.place.in_function_value)?;
        Some(self.call_into(group))
    }

    pub(super) fn call_into(&mut self, group: usize) -> String {
        let group = self.groups[group].clone();
        let n = self.rng.usize(..=self.place.budget / group.steps_per_call);
        self.spend((n + 1) * group.steps_per_call);
        self.call(&group, format!("{n}{}", if group.continues { ", r => r" } else { "" }))
    }

    fn call(&mut self, group: &Group, first: String) -> String {
        let [member, other] =
            [(); 2].map(|()| &group.members[self.rng.usize(..group.members.len())]);
        let mut types = group.required.clone();
        let callee = if self.one_in(5) {
            self.fill(&format!("[{}, {}][len($s) mod 2]", member.name, other.name), 0)
        } else {
            let supplied = self.rng.usize(..=member.optional.len());
            types.extend(&member.optional[..supplied]);
            if member.rest && supplied == member.optional.len() {
                types.extend((0..self.rng.usize(..3)).map(|_| Type::Integer));
            }
            member.name.clone()
        };
        let rest: Vec<String> = types.iter().map(|&ty| self.expression(ty, 1)).collect();
        match rest.join(", ") {
            rest if self.one_in(12) => format!("{callee}({first}, ...[{rest}])"),
            rest if rest.is_empty() => format!("{callee}({first})"),
            rest => format!("{callee}({first}, {rest})"),
        }
    }
}
