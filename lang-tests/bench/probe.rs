//! A probe of the breadth benchmark. The top of `probes.txt` describes their format.

use crate::runtime::Runtime;
use crate::timing::{self, Times};
use lang_tests::{binary, mask_unstable};
use std::collections::HashMap;
use std::convert::identity;
use std::fs;
use std::path::Path;
use std::process::Command;

pub struct Probe {
    pub name: String,
    pub size: usize,
    /// Each line of the probe, by its first word.
    lines: HashMap<&'static str, &'static str>,
    /// The command and options to time in place of `run`.
    command: Option<&'static str>,
}

impl Probe {
    pub fn all() -> Vec<Probe> {
        let paragraphs = include_str!("probes.txt").split("\n\n");
        paragraphs.filter(|text| !text.starts_with('#')).flat_map(Probe::parse).collect()
    }

    /// Does nothing, so its time is a runtime's start-up.
    pub fn empty() -> Probe {
        Probe::parse("empty: 0\ntoy,py,lua s = 0").remove(0)
    }

    /// A paragraph makes one probe for each of its commands.
    fn parse(paragraph: &'static str) -> Vec<Probe> {
        let (heading, rest) = paragraph.split_once('\n').expect("a probe has a program");
        let (name, size) = heading.rsplit_once(": ").expect("a probe starts with NAME: SIZE");
        let size = size.replace('_', "").parse().expect("the size is a number");
        let (mut lines, mut commands) = (HashMap::new(), Vec::new());
        for line in rest.lines() {
            match line.split_once(' ').expect("a line has a key and a text") {
                ("toyc", command) => commands.push(Some(command.trim())),
                (keys, text) => lines.extend(keys.split(',').map(|key| (key, text.trim()))),
            }
        }
        if commands.is_empty() {
            commands.push(None);
        }
        let probe = |command: Option<&'static str>| {
            let name = command.map_or(name.to_owned(), |it| format!("toyc {it}: {name}"));
            Probe { name, size, lines: lines.clone(), command }
        };
        commands.into_iter().map(probe).collect()
    }

    pub fn measure(&self, size: usize, runtimes: &[Runtime], runs: u16) -> Result<Times, String> {
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let save = |name: &str, text: String| {
            let path = scratch.path().join(name);
            fs::write(&path, text).map(|()| path).map_err(|error| error.to_string())
        };
        let input = self.lines.get("stdin").map(|line| save("input", repeated(line, size)));
        let mut entrants = Vec::new();
        for &runtime in runtimes {
            let language = runtime.extensions()[0];
            let Some(source) = self.source(language, size) else { continue };
            let source = save(&format!("probe.{language}"), source)?;
            let command = match self.command.filter(|&command| command != "run") {
                Some(command) => toyc(&command.replace("$n", &size.to_string()), runtime, &source),
                None => Some(runtime.prepare(&source, scratch.path())?),
            };
            entrants.extend(command.map(|command| (runtime, command)));
        }
        let answer_in: fn(String) -> String = match self.command {
            Some(command) if command.starts_with("compare") => |output| figures_in(&output),
            _ => identity,
        };
        timing::race(entrants, runs, input.transpose()?.as_deref(), answer_in)
    }

    fn source(&self, language: &str, size: usize) -> Option<String> {
        let n = size.to_string();
        if let Some(line) = self.lines.get(&*format!("{language}*")) {
            let [before, each, after] = parts(line).map(|part| part.replace("$n", &n));
            let text = format!("{before}\n{}{after}\n", repeated(&each, size));
            return Some(text.replace("; ", "\n"));
        }
        let [setup, body, answer] = parts(self.lines.get(language)?);
        let setup = setup.replace("; ", "\n  ");
        let body = body.replace("; ", "\n    ");
        let answer = if answer.is_empty() { "s" } else { answer };
        let (header, each, end) = match language {
            "toy" => ("function probe(n)", "for i = 1 to n", ""),
            "py" => ("def probe(n):", "for i in range(1, n + 1):", ""),
            _ => ("local function probe(n) local s, a, b, f", "for i = 1, n do", "end"),
        };
        let rounds = if body.is_empty() { "" } else { &format!("{each}\n    {body} {end}") };
        Some(format!(
            "{header}\n  s = 0\n  {setup}\n  {rounds}\n  print({answer})\n{end}\nprobe({n})\n"
        ))
    }
}

/// `None` for a peer, and for the second engine of a command that runs nothing.
fn toyc(line: &str, runtime: Runtime, source: &Path) -> Option<Command> {
    let words = shlex::split(line).expect("the quotes are closed");
    let mut command = Command::new(binary());
    command.args(&words).arg(source).current_dir(source.parent()?);
    match runtime {
        Runtime::Auto => Some(command),
        Runtime::Interpreter if !matches!(&*words[0], "dump" | "check" | "rewrite") => {
            command.arg("--engine=interpreter");
            Some(command)
        }
        _ => None,
    }
}

/// The lines of a comparison that hold numbers, less the times and sizes.
fn figures_in(output: &str) -> String {
    let masked = mask_unstable(output);
    let lines = masked.lines().filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// `A | B | C`, or `B` alone.
fn parts(line: &str) -> [&str; 3] {
    match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
        [middle] => ["", middle, ""],
        [first, middle] => [first, middle, ""],
        [first, middle, last] => [first, middle, last],
        _ => panic!("too many parts in {line}"),
    }
}

fn repeated(line: &str, count: usize) -> String {
    (1..=count).map(|i| line.replace("$i", &i.to_string()) + "\n").collect()
}
