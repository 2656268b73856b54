//! Where to stop.

use super::expression::evaluate;
use super::timeline::{Cursor, Happened};
use super::{Debugger, Reply, number_or, refuse, say};
use crate::replay::may_change_state;
use crate::text;
use toyc_bytecode::{FuncId, Function, SourceId};
use toyc_vm::{Silent, Site};

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    /// How many there have ever been.
    made: usize,
}

struct Breakpoint {
    number: usize,
    description: String,
    traps: Vec<Trap>,
}

/// A line can hold code of several functions, and several functions can share a name.
struct Trap {
    site: Site,
    /// For a function whose first statement is a loop, which must not stop at each round.
    only_on_entry: bool,
    condition: Option<FuncId>,
}

impl Breakpoints {
    /// Whether what has just happened should stop the run, as words to show.
    pub fn reason_to_stop(&self, cursor: &mut Cursor, happened: Happened) -> Option<String> {
        match happened {
            Happened::Debugger => return Some("Stopped by `debugger`".to_owned()),
            Happened::Statement if !self.all.is_empty() => {}
            _ => return None,
        }
        let site = cursor.machine.frames().next()?.site();
        self.all.iter().find_map(|Breakpoint { number, traps, .. }| {
            let is_entry = cursor.now.events == 1;
            let trap =
                traps.iter().find(|it| it.site == site && (is_entry || !it.only_on_entry))?;
            let value =
                trap.condition.map(|it| evaluate(&mut cursor.machine, it, 0, Box::new(Silent)));
            let fault = match value.map(|value| value.map(|it| it.as_bool())) {
                Some(Ok(Some(false))) => return None,
                None | Some(Ok(Some(true))) => return Some(format!("Breakpoint {number}")),
                Some(Ok(None)) => "it is not a boolean".to_owned(),
                Some(Err((message, _))) => text::clip(&message, 200),
            };
            Some(format!("Breakpoint {number}, whose condition failed: {fault}"))
        })
    }

    pub fn list(&self) -> Reply {
        if self.all.is_empty() {
            return say("No breakpoints.");
        }
        self.all.iter().try_for_each(|it| say(&it.description))
    }
}

impl Debugger {
    pub(super) fn set_breakpoint(&mut self, argument: &str) -> Reply {
        let (place, rest) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
        let condition =
            rest.trim_start().strip_prefix("if").filter(|it| it.starts_with([' ', '\t', '(']));
        if place.is_empty() || (condition.is_none() && !rest.is_empty()) {
            return refuse(
                "expected a line or a function",
                "Write `break 3` or `break f if n = 0`.",
            );
        }
        let mut traps = match self.line_number(place) {
            Some(line) => self.traps_at(line)?,
            None => self.traps_in(place)?,
        };
        for trap in &mut traps {
            let Some(condition) = condition else { break };
            let compiled = self.compile_in(Some(trap.site.function), condition.trim())?;
            if may_change_state(&self.timeline.compiled.program, compiled) {
                let hint = "It must not assign, push, pop, remove, read input or call `random`.";
                return refuse("this condition could change what the program does", hint);
            }
            trap.condition = Some(compiled);
        }

        self.breakpoints.made += 1;
        let number = self.breakpoints.made;
        let condition = condition.map(|it| format!(" if {}", text::one_line(it, 60)));
        let (place, condition) = (self.describe_site(traps[0].site), condition.unwrap_or_default());
        let description = format!("Breakpoint {number} at {place}{condition}");
        say(&description)?;
        self.breakpoints.all.push(Breakpoint { number, description, traps });
        Ok(())
    }

    pub(super) fn delete_breakpoints(&mut self, numbers: &str) -> Reply {
        let all = &mut self.breakpoints.all;
        let numbers = numbers.split_whitespace().map(|number| number_or(number, 0));
        let numbers = numbers.collect::<Reply<Vec<usize>>>()?;
        if let Some(unknown) = numbers.iter().find(|&&n| all.iter().all(|it| it.number != n)) {
            return refuse(format!("there is no breakpoint {unknown}"), "`info break` lists them.");
        }
        let before = all.len();
        all.retain(|it| !numbers.is_empty() && !numbers.contains(&it.number));
        say(&format!(
            "Deleted {}.",
            crate::figures::counted((before - all.len()) as u64, "breakpoint")
        ))
    }

    /// Reads `3` or `fact.toy:3`.
    pub(super) fn line_number(&self, place: &str) -> Option<usize> {
        let (file, line) = place.rsplit_once(':').unwrap_or(("", place));
        let name = &self.timeline.compiled.sources().get(SourceId(0)).name;
        line.parse().ok().filter(|_| name.ends_with(file))
    }

    pub(super) fn functions_named(&self, name: &str) -> Reply<Vec<FuncId>> {
        crate::lookup::functions_named(&self.timeline.compiled.program, name)
            .or_else(|it| refuse(it.message, it.hint))
    }

    fn traps_in(&self, name: &str) -> Reply<Vec<Trap>> {
        let traps = self.functions_named(name)?.into_iter().filter_map(|id| {
            let function = &self.timeline.compiled.program.functions[id];
            let pc = statements(function).next()?;
            let mut later = function.code[pc..].iter().filter_map(|instr| instr.target());
            let only_on_entry = later.any(|target| target.pc() <= pc);
            Some(Trap { site: Site { function: id, pc }, only_on_entry, condition: None })
        });
        match traps.collect::<Vec<_>>() {
            none if none.is_empty() => refuse("that function has no statement to stop at", ""),
            traps => Ok(traps),
        }
    }

    /// At the first statement on the line, or on the next line that has one.
    fn traps_at(&self, wanted: usize) -> Reply<Vec<Trap>> {
        let compiled = &self.timeline.compiled;
        let mut starts = Vec::new();
        for (id, function) in &compiled.program.functions {
            let mut previous = None;
            for pc in statements(function) {
                let span = function.origins[pc].span;
                let line = compiled.sources().line(span);
                if span.source == SourceId(0) && previous.replace(line) != Some(line) {
                    starts.push((line, Site { function: id, pc }));
                }
            }
        }
        let lines = starts.iter().map(|&(line, _)| line);
        let Some(line) = lines.filter(|&line| line >= wanted && wanted > 0).min() else {
            return refuse(
                format!("there is no statement at line {wanted}"),
                "`list` shows the lines.",
            );
        };
        let sites = starts.into_iter().filter(|start| start.0 == line);
        Ok(sites.map(|(_, site)| Trap { site, only_on_entry: false, condition: None }).collect())
    }
}

fn statements(function: &Function) -> impl Iterator<Item = usize> {
    (0..function.code.len()).filter(|&pc| function.origins[pc].starts_statement)
}
