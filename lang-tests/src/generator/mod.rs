//! Random programs that compile and end.
//!
//! They end because every loop has a counter and every recursion a first parameter, `n`, that runs
//! down to 0, and because a budget of steps decides how large those may be. Expressions are typed,
//! so that most of a program runs, and values are cut down wherever they could grow exponentially.
//! Names are never reused, which keeps clear of the compiler's refusals.

mod expression;
mod function;
mod kernel;
mod statement;
mod table;

use fastrand::Rng;
use function::Group;

pub struct Generated {
    pub source: String,
    /// Whether it calls `depth()`, so that its output depends on the `--tco` mode.
    pub sees_the_stack: bool,
}

/// The same seed always gives the same program.
pub fn generate(seed: u64) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let sees_the_stack = rng.u8(..10) == 0;
    let mut generator = Generator {
        rng,
        sees_the_stack,
        source: String::new(),
        indent: 0,
        names: 0,
        variables: Vec::new(),
        groups: Vec::new(),
        place: Place::default(),
    };
    generator.program();
    Generated { source: generator.source, sees_the_stack }
}

struct Generator {
    rng: Rng,
    sees_the_stack: bool,
    source: String,
    indent: usize,
    names: usize,
    /// Those in scope and certain to be assigned.
    variables: Vec<Variable>,
    /// The functions written so far. Later code may call them.
    groups: Vec<Group>,
    place: Place,
}

/// What the code being written may do.
#[derive(Clone, Copy, Default)]
struct Place {
    /// How many steps one execution of it may still spend on loops and calls.
    budget: usize,
    /// The type that a `return` must give, inside a function.
    result: Option<Type>,
    in_loop: bool,
    /// A function value that called function values could reach itself, and never end.
    in_function_value: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    assignable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Integer,
    Float,
    /// An integer at one moment and a float at another.
    Number,
    Boolean,
    String,
    /// Of numbers, and never empty.
    List,
    /// From integers and strings to integers.
    Map,
    /// With an integer `key`, a number `value`, and a record or `nil` in `next`.
    Record,
    /// From an integer to an integer.
    Function,
    Nil,
}

/// The most items in a list or map.
const MAX_ITEMS: usize = 12;

impl Generator {
    fn program(&mut self) {
        for _ in 0..self.rng.usize(1..5) {
            self.declare();
        }
        for _ in 0..self.rng.usize(1..4) {
            self.group();
        }
        // One takes several times as long to check as all the rest of a program.
        if self.one_in(16) {
            self.table();
        }
        let budget = self.pick(&[200, 200, 1000, 1000, 1000, 5000, 5000, 40_000]);
        for _ in 0..self.rng.usize(2..5) {
            self.place.budget = budget;
            // An uncaught error ends the run, so most of the work is guarded.
            if self.one_in(8) {
                self.top_level_step();
            } else {
                self.block("try", Self::top_level_step);
                let error = self.fresh_name("e");
                self.block(&format!("catch {error}"), |g| g.line(&format!("print({error})")));
            }
        }
        let names: Vec<&str> = self.variables.iter().map(|v| v.name.as_str()).collect();
        self.line(&format!("print({})", names.join(", ")));
    }

    fn top_level_step(&mut self) {
        if self.one_in(3) {
            self.kernel();
        } else if self.one_in(3) {
            self.repetition(2);
        } else {
            let group = self.rng.usize(..self.groups.len());
            let call = self.call_into(group);
            self.line(&format!("print({call})"));
        }
    }

    fn line(&mut self, text: &str) {
        self.source += &"    ".repeat(self.indent);
        self.source += text;
        self.source.push('\n');
    }

    /// Writes a header and an indented body, whose variables go out of scope after it.
    fn block(&mut self, header: &str, body: impl FnOnce(&mut Self)) {
        self.line(header);
        let outer = self.variables.clone();
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.variables = outer;
    }

    /// Writes code for another place. Gives what `write` gives, and the steps that it spent.
    fn within<T>(&mut self, place: Place, write: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let outer = std::mem::replace(&mut self.place, place);
        let written = write(self);
        let spent = place.budget - self.place.budget;
        self.place = outer;
        (written, spent)
    }

    fn spend(&mut self, steps: usize) {
        self.place.budget = self.place.budget.saturating_sub(steps);
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn bind(&mut self, name: &str, ty: Type, assignable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, assignable });
    }

    fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let found: Vec<&Variable> = self.variables.iter().filter(|v| wanted(v)).collect();
        self.rng.choice(found).cloned()
    }

    fn any_type(&mut self) -> Type {
        use Type::*;
        if self.rng.bool() {
            self.pick(&[Integer, Integer, Number])
        } else {
            self.pick(&[Float, Boolean, String, List, List, Map, Record, Function])
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }
}
