//! A list of functions that call one another through it, and raise past one another's frames.

use super::{Generator, Place, Type};

/// Each can be called with two arguments.
const PARAMETERS: &[&str] = &["n, x", "n, x", "n, x, y = n + 1", "n, x = 0", "n, x, ...more"];

const BASES: &[&str] = &[
    "return x",
    "return $i",
    "raise x",
    "raise [x, $f]",
    "raise $f",
    "raise $a",
    "return 60 div (x mod 5)",
];

/// `@` is a call through the list.
const STEPS: &[&str] = &[
    "return @",
    "return @ + n",
    "@",
    "if x mod 7 = 0 then raise {at: n}\nreturn x - @",
    "try\n    return @ + 1\ncatch e\n    return len(str(e)) + n",
    "try\n    x += @\ncatch e\n    raise [n, e]\nreturn x",
    "try\n    x <= @\ncatch e\n    if $b then raise e\nreturn x",
    "for i <= 1 to 3\n    try\n        if i = 2 then x += @\n    catch\n        x -= i\nreturn x",
];

impl Generator {
    pub(super) fn table(&mut self) {
        let [table, sum, round, error] = ["t", "s", "r", "e"].map(|it| self.fresh_name(it));
        let members: Vec<String> =
            (0..self.rng.usize(2..9)).map(|_| self.fresh_name("h")).collect();
        let call = |n: &str, x: &str| format!("{table}[({n} + {x}) mod len({table})]({n}, {x})");
        self.within(Place::default(), |g| {
            for name in &members {
                let header = format!("function {name}({})", g.pick(PARAMETERS));
                g.block(&header, |g| {
                    g.bind("n", Type::Integer, false);
                    let (base, step) = (g.pick(BASES), g.pick(STEPS));
                    g.template(&format!("if n <= 0 then {base}"));
                    let step = step.replace('@', &call("n - 1", "n * n + x"));
                    step.lines().for_each(|line| g.template(line));
                });
            }
        });
        let (rounds, depths) = (self.pick(&[30, 100, 400]), self.pick(&[2, 5, 23]));
        self.line(&format!("{table}, {sum} <= [{}], 0", members.join(", ")));
        self.block(&format!("for {round} <= 1 to {rounds}"), |g| {
            let call = call(&format!("{round} mod {depths}"), &round);
            g.block("try", |g| g.line(&format!("{sum} += {call}")));
            g.block(&format!("catch {error}"), |g| g.line(&format!("{sum} += len(str({error}))")));
        });
        self.line(&format!("print({sum})"));
    }
}
