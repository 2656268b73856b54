//! The commands that show the stack and the source.

use super::expression::variables;
use super::{Debugger, Reply, State, count, number_or, refuse, say};
use crate::call_text;
use crate::commands::dump;
use crate::figures::{self, bytes, counted};
use crate::replay::History;
use crate::terminal::{self, HEADING, QUIET, paint};
use crate::text::{self, PAGE_WIDTH};
use crate::traceback;
use toyc_bytecode::{FunctionKind, SourceId, Span};
use toyc_vm::{Frame, Site, ValueRef};

pub const TOPICS: [&str; 4] = ["frame", "locals", "args", "breakpoints"];

/// The room for a mark, a line number and a bar.
const GUTTER: usize = 8;

impl Debugger {
    /// The selected frame's line, under its heading if that is asked for.
    pub(super) fn show_position(&self, with_heading: bool) -> Reply {
        let frame = self.frame()?;
        if with_heading {
            say(&paint(HEADING, &self.heading(self.selected, frame)))?;
        }
        let sources = self.timeline.compiled.sources();
        let span = span_of(frame);
        let (source, line) = (sources.get(span.source), sources.line(span));
        say(&self.source_line(span.source, line, ' '))?;

        // One line can hold two statements, as in `if n = 0 then return 1`.
        let statements = self.timeline.compiled.compilation.tree.stmts.values().map(|it| it.span);
        let statement = statements.filter(|it| it.contains(span)).min_by_key(|it| it.range().len());
        let start = source.line_range(line).unwrap_or_default().start;
        let before = statement.and_then(|it| source.text.get(start..it.start as usize));
        if let Some((before, statement)) =
            before.zip(statement).filter(|it| !it.0.trim().is_empty())
        {
            let indent = GUTTER + text::width(&displayed(before));
            let own = sources.first_line(statement);
            let length = text::width(&displayed(own)).min(PAGE_WIDTH.saturating_sub(indent));
            if length > 0 {
                say(&format!("{:indent$}{}", "", "^".repeat(length)))?;
            }
        }
        Ok(())
    }

    pub(super) fn backtrace(&mut self, limit: &str) -> Reply {
        const OUTERMOST: usize = 3;
        self.frame()?;
        let depth = self.cursor.machine.depth();
        let innermost = match limit {
            "all" | "full" => depth,
            _ => number_or(limit, if self.is_terminal { 20 } else { 10_000 })?,
        };
        let hidden = match limit {
            "" if depth <= innermost + 2 * OUTERMOST => 0..0,
            "" => innermost..depth - OUTERMOST,
            _ => innermost..depth,
        };
        let history = self.history();
        Ok(terminal::show(|out| {
            for (index, frame) in self.cursor.machine.frames().enumerate() {
                if hidden.contains(&index) {
                    if index == hidden.start {
                        let more = counted(hidden.len() as u64, "more frame");
                        writeln!(out, "   … {more} (`bt all` lists them)")?;
                    }
                    continue;
                }
                let heading = self.heading(index, frame);
                let work = self.waiting_work(frame).filter(|_| 0 < index && index < depth);
                let work =
                    work.filter(|it| text::width(&heading) + text::width(it) + 3 <= PAGE_WIDTH);
                let work = work.map(|it| paint(QUIET, &format!("   {it}"))).unwrap_or_default();
                writeln!(out, "{heading}{work}")?;
                for line in self.replaced(history.as_ref(), index, 3) {
                    writeln!(out, "   {}", paint(QUIET, &line))?;
                }
            }
            if history.is_some_and(|it| !it.is_complete()) {
                writeln!(out, "The run is too long to replay, so earlier tail calls are missing.")?;
            }
            Ok(())
        })?)
    }

    pub(super) fn select(&mut self, frame: usize) -> Reply {
        self.frame()?;
        let depth = self.cursor.machine.depth();
        if frame > depth && self.selected == depth {
            return refuse("this is the top level, which has no caller", "");
        }
        (self.selected, self.listed_to) = (frame.min(depth), None);
        self.show_position(true)
    }

    pub(super) fn down(&mut self, frames: &str) -> Reply {
        self.frame()?;
        match self.selected {
            0 => refuse("this is the innermost frame", ""),
            selected => self.select(selected.saturating_sub(count(frames)?)),
        }
    }

    pub(super) fn info(&mut self, topic: &str) -> Reply {
        match TOPICS.into_iter().find(|it| !topic.is_empty() && it.starts_with(topic)) {
            Some("frame") => self.describe_frame(),
            Some("breakpoints") => self.breakpoints.list(),
            Some(topic) => {
                let frame = self.frame()?;
                let mut shown = self.bindings(frame, 200);
                if topic == "args" {
                    shown.truncate(frame.function().params.into());
                }
                say(&if shown.is_empty() { format!("No {topic}.") } else { shown.join("\n") })
            }
            None => refuse(format!("`info` needs one of: {}", TOPICS.join(", ")), ""),
        }
    }

    fn describe_frame(&self) -> Reply {
        let (frame, machine) = (self.frame()?, &self.cursor.machine);
        let row = |name: &str, lines: &[String]| {
            let lines = if lines.is_empty() {
                "none".to_owned()
            } else {
                lines.join(&format!("\n{:14}", ""))
            };
            say(&format!("  {name:12}{lines}"))
        };
        say(&paint(HEADING, &self.heading(self.selected, frame)))?;
        let bindings = self.bindings(frame, 48);
        let Some(caller) = machine.frames().nth(self.selected + 1) else {
            return row("variables", &bindings);
        };
        let (arguments, locals) = bindings.split_at(frame.function().params.into());
        row("arguments", arguments)?;
        row("locals", locals)?;
        let mut returns = vec![self.heading(self.selected + 1, caller).trim_start().to_owned()];
        returns.extend(self.waiting_work(caller).map(|work| format!("which {work}")));
        returns.extend(
            frame
                .discards_result()
                .then(|| "and gets nil: a tail call dropped the result".to_owned()),
        );
        row("returns to", &returns)?;
        let stack: usize = machine.frames().take(machine.depth()).map(Frame::bytes).sum();
        let (size, stack) = (bytes(frame.bytes() as u64), bytes(stack as u64));
        row(
            "size",
            &[format!("{size}, of {stack} in {}", counted(machine.depth() as u64, "frame"))],
        )?;
        let history = self.history();
        match self.replaced(history.as_ref(), self.selected, 14) {
            lines if !lines.is_empty() => row("reused", &lines),
            _ if history
                .is_some_and(|it| it.call(machine.depth() - self.selected - 1).is_none()) =>
            {
                row("reused", &["unknown: the run is too long to replay".to_owned()])
            }
            _ => row("reused", &["never".to_owned()]),
        }
    }

    pub(super) fn list(&mut self, place: &str) -> Reply {
        const LINES: usize = 10;
        let compiled = &self.timeline.compiled;
        let here = self.frame().ok().map(span_of).filter(|span| span.source == SourceId(0));
        let here = here.map(|span| compiled.sources().line(span));
        let around = |line: usize| line.saturating_sub(LINES / 2).max(1);
        let first = match self.line_number(place) {
            Some(line) => around(line),
            None if place.is_empty() => self.listed_to.unwrap_or(around(here.unwrap_or(1))),
            None => compiled
                .sources()
                .line(compiled.program.functions[self.functions_named(place)?[0]].span),
        };
        let source = compiled.sources().get(SourceId(0));
        let last = source.last_line();
        if first > last {
            self.listed_to = None;
            return say(&format!("The program ends at line {}.", figures::count(last as u64)));
        }
        self.listed_to = Some(first + LINES);
        (first..=last).take(LINES).try_for_each(|line| {
            say(&self.source_line(SourceId(0), line, if here == Some(line) { '>' } else { ' ' }))
        })
    }

    pub(super) fn disassemble(&mut self, name: &str) -> Reply {
        let here = self.frame().ok().map(Frame::site);
        let function = match here {
            _ if !name.is_empty() => self.functions_named(name)?[0],
            Some(site) => site.function,
            None => return refuse("no function is running", "Name one: `disassemble f`."),
        };
        let compiled = &self.timeline.compiled;
        terminal::show(|out| {
            dump::write_function(out, compiled.sources(), &compiled.program, None, function)
        })?;
        let Some(site) = here.filter(|site| site.function == function) else { return Ok(()) };
        let line = &toyc_bytecode::disassemble(&compiled.program, function).lines[site.pc];
        let state = if self.selected == 0 { "stopped at" } else { "waiting at" };
        say(&text::clip(&format!("{state}: {line}"), PAGE_WIDTH))
    }

    /// `fact.toy:2, in fact`.
    pub(super) fn describe_site(&self, site: Site) -> String {
        let function = &self.timeline.compiled.program.functions[site.function];
        let place =
            traceback::place(function.origins[site.pc].span, self.timeline.compiled.sources());
        match function.kind {
            FunctionKind::TopLevel => place,
            _ => format!("{place}, in {}", text::clip(&function.name, 32)),
        }
    }

    fn frame(&self) -> Reply<Frame<'_>> {
        match self.cursor.machine.frames().nth(self.selected) {
            Some(frame) if self.state != State::NotStarted => Ok(frame),
            Some(_) => refuse("the program has not started", "`run` or `step` starts it."),
            None => refuse("the program has finished", "`reverse-step` goes back into it."),
        }
    }

    /// `#0 fact(n=1) at fact.toy:2`. The top level is no frame, so it has no number.
    fn heading(&self, index: usize, frame: Frame) -> String {
        let place = traceback::place(span_of(frame), self.timeline.compiled.sources());
        if frame.is_top_level() {
            return format!("   the top level at {place}");
        }
        let (function, mut call) = (frame.function(), String::new());
        let parameters = function.variables.iter().take(function.params.into());
        let room = call_text::even_share(function);
        call_text::write(&mut call, &function.name, parameters, |text, parameter| {
            *text += &format!("{}=", text::clip(&parameter.name, 20));
            *text += &frame.register(parameter.reg).map_or("?".to_owned(), |it| it.show(room));
        });
        format!("#{index} {} at {place}", text::safe(&call))
    }

    /// What a frame that stands at a call will do with its result.
    fn waiting_work(&self, frame: Frame) -> Option<String> {
        let call = frame.function().call_at(frame.site().pc)?;
        if call.blocker.is_none() {
            return Some("has nothing left to do".to_owned());
        }
        let work = self.timeline.compiled.pending(frame, call, 24);
        (!work.is_empty()).then(|| format!("waits to do {}", text::clip(&work.to_string(), 44)))
    }

    /// `n = 5` for each variable of a frame. Those of the top level are the globals.
    fn bindings(&self, frame: Frame, room: usize) -> Vec<String> {
        let binding = |(name, value): (&str, Option<ValueRef>)| match value {
            Some(value) => text::safe(&format!("{name} = {}", value.show(room))),
            None => text::safe(&format!("{name} has no value yet")),
        };
        let machine = &self.cursor.machine;
        let globals = machine.program().globals.iter().filter(|_| frame.is_top_level());
        let globals = globals.map(|(id, name)| (name.as_str(), machine.global(id)));
        variables(frame).into_iter().chain(globals).map(binding).collect()
    }

    /// `None` if there has been no tail call, and so nothing to recover.
    fn history(&self) -> Option<History> {
        let machine = &self.cursor.machine;
        (machine.stats().tail_calls > 0).then(|| self.traceback().replay().history(machine))
    }

    fn replaced(&self, history: Option<&History>, frame: usize, indent: usize) -> Vec<String> {
        let level = self.cursor.machine.depth().checked_sub(frame + 1);
        let replaced = history.zip(level).and_then(|(history, level)| history.replaced(level));
        replaced.map(|it| it.render(PAGE_WIDTH - indent)).unwrap_or_default()
    }

    fn source_line(&self, source: SourceId, line: usize, mark: char) -> String {
        let text = self.timeline.compiled.sources().get(source).line_text(line).unwrap_or_default();
        let gutter = paint(QUIET, &format!("{mark}{line:>4} │"));
        format!("{gutter} {}", displayed(text)).trim_end().to_owned()
    }
}

fn span_of(frame: Frame) -> Span {
    frame.function().origins[frame.site().pc].span
}

fn displayed(source: &str) -> String {
    text::clip(&source.replace('\t', "    "), PAGE_WIDTH - GUTTER)
}
