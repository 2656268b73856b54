//! The tables of results.

use crate::Runtime::{self, *};
use crate::markdown::{line, print_table};
use crate::{Program, Times};
use std::collections::BTreeSet;
use std::iter;

pub struct Row {
    pub program: Program,
    /// With the runtime's start-up taken off.
    pub net: Times,
    pub whole: Times,
}

/// A column of ratios: the best time among `others` over the time of `subject`.
struct Ratio {
    heading: &'static str,
    others: &'static [Runtime],
    subject: Runtime,
}

pub fn print(runtimes: &[Runtime], start_up: &Times, rows: &[Row]) {
    let milliseconds = |name: &str, times: &Times, decimals: usize| {
        let cells = runtimes.iter().map(|runtime| times.get(runtime).map(|time| time * 1e3));
        line(name, cells, decimals)
    };
    let mut table = vec![headings(runtimes.iter().map(Runtime::to_string))];
    table.extend(rows.iter().map(|row| milliseconds(&row.program.name, &row.net, 0)));
    table.push(milliseconds("start-up", start_up, 1));
    print_table("Milliseconds, with start-up taken off", &table);

    let ratio = |heading, others, subject| Ratio { heading, others, subject };
    print_ratios(
        "How many times faster the interpreter is",
        rows,
        |row| &row.net,
        vec![
            ratio("Lua 5.4", &[Lua], Interpreter),
            ratio("luajit -joff", &[LuajitJoff], Interpreter),
            ratio("Python", &[Python], Interpreter),
        ],
    );
    print_ratios(
        "How many times faster the default engine is",
        rows,
        |row| &row.net,
        vec![
            ratio("Chez", &[Chez], Auto),
            ratio("LuaJIT", &[Luajit], Auto),
            ratio("Node", &[Node], Auto),
            ratio("fastest of those", &[Chez, Luajit, Node], Auto),
            ratio("gcc -O2", &[Gcc], Auto),
            ratio("Python", &[Python], Auto),
        ],
    );
    print_ratios(
        "Time relative to the default engine, start-up included",
        rows,
        |row| &row.whole,
        vec![ratio("interpreter", &[Interpreter], Auto), ratio("--stats", &[Stats], Auto)],
    );
}

impl Ratio {
    fn of(&self, times: &Times) -> Option<f64> {
        let others = self.others.iter().filter_map(|other| times.get(other).copied());
        Some(others.reduce(f64::min)? / times.get(&self.subject)?)
    }
}

fn print_ratios(title: &str, rows: &[Row], times: fn(&Row) -> &Times, mut columns: Vec<Ratio>) {
    columns.retain(|column| rows.iter().any(|row| column.of(times(row)).is_some()));
    if columns.is_empty() {
        return;
    }
    let mut table = vec![headings(columns.iter().map(|column| column.heading.to_owned()))];
    let mut add = |name: &str, includes: &dyn Fn(&Program) -> bool| {
        let means = columns.iter().map(|column| {
            let rows = rows.iter().filter(|row| includes(&row.program));
            geometric_mean(rows.filter_map(|row| column.of(times(row))).collect())
        });
        if means.clone().any(|mean| mean.is_some()) {
            table.push(line(name, means, 2));
        }
    };
    for row in rows {
        add(&row.program.name, &|program| program.name == row.program.name);
    }
    add("**geometric mean**", &|_| true);
    for tag in rows.iter().flat_map(|row| &row.program.tags).collect::<BTreeSet<_>>() {
        add(&format!("mean of `{tag}`"), &|program| program.has_tag(tag));
    }
    print_table(title, &table);
}

fn geometric_mean(ratios: Vec<f64>) -> Option<f64> {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (logarithms / ratios.len() as f64).exp())
}

fn headings(names: impl Iterator<Item = String>) -> Vec<String> {
    iter::once("program".to_owned()).chain(names).collect()
}
