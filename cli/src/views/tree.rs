//! The tree of calls, with their results.

use super::screen::fit;
use crate::call_text::SHORT_VALUE;
use crate::exit::Result;
use crate::figures::{count, counted};
use crate::recording::{Kind, Observer, Run, Steps, Subject};
use crate::terminal::{CALL, HEADING, QUIET, TAIL_CALL, paint};
use crate::text;
use std::collections::HashSet;
use toyc_bytecode::FunctionKind;

/// How many steps past its last call a tree follows the run, for the results of its open calls.
const LOOK_AHEAD: u64 = 1_000_000;
/// The most levels that are drawn as indentation.
const MOST_GUIDES: usize = 10;

pub struct Tree {
    /// In the order of their calls, so a parent comes before its children.
    pub nodes: Vec<Node>,
    /// How many calls of the run are not among them.
    pub left_out: u64,
}

pub struct Node {
    pub call: String,
    /// The nearest call in the tree that led to this one.
    pub parent: Option<usize>,
    /// Whether it took over its parent's frame.
    pub is_tail_call: bool,
    /// Whether the same function has been called with the same arguments before.
    pub is_repeat: bool,
    /// `⇒ 3`, or `✗ "oops"` for a frame that an error dropped. Empty if the end was not seen.
    pub result: String,
    /// Whether it made calls that the tree has no room for.
    pub has_more: bool,
    pub step: u64,
    /// How many frames of the tree lie below its own.
    level: usize,
    depth: usize,
}

/// Which calls go into a tree.
pub struct Selection<'a> {
    pub steps: Steps,
    pub function: Option<&'a str>,
    pub most_calls: usize,
}

impl Tree {
    pub fn new(subject: &Subject, run: &Run, selection: &Selection) -> Result<Tree> {
        let mut observer = Observer::replay(subject, run)?;
        observer.seek((selection.steps.start() - 1).min(run.steps));
        let (mut nodes, mut seen) = (Vec::<Node>::new(), HashSet::new());
        // The calls whose frames are live, with their depths.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut last_step = run.steps;
        while observer.steps() < last_step
            && let Some(event) = observer.advance()
        {
            let is_full =
                nodes.len() >= selection.most_calls || event.number > *selection.steps.end();
            if is_full {
                let rest = if open.is_empty() { 0 } else { LOOK_AHEAD };
                last_step = last_step.min(event.number + rest);
            }
            let function = observer.function(event.function);
            let parent = open.last().copied();
            if !event.kind.is_call() {
                let sign = if event.kind == Kind::Return { '⇒' } else { '✗' };
                while let Some((index, _)) = open.pop_if(|(_, depth)| *depth == event.depth) {
                    nodes[index].result =
                        format!("{sign} {}", text::clip(observer.value(), SHORT_VALUE));
                }
            } else if selection.function.is_some_and(|wanted| wanted != function.name) {
                continue;
            } else if is_full {
                parent.inspect(|&(index, _)| nodes[index].has_more = true);
            } else {
                let call = observer.call(event);
                // Shortened values, closures and functions can look alike and yet differ.
                let is_exact = function.kind == FunctionKind::Static
                    && !call.contains('…')
                    && !call.contains("<function>");
                let is_tail_call = parent.is_some_and(|(_, depth)| depth == event.depth);
                open.push((nodes.len(), event.depth));
                nodes.push(Node {
                    is_repeat: is_exact && !seen.insert(call.clone()),
                    call,
                    parent: parent.map(|(index, _)| index),
                    is_tail_call,
                    result: String::new(),
                    has_more: false,
                    step: event.number,
                    depth: event.depth,
                    level: parent.map_or(0, |it| nodes[it.0].level + usize::from(!is_tail_call)),
                });
            }
        }
        observer.finish(subject)?;
        let calls = if run.ended_in_prelude { 0 } else { run.stats.calls };
        Ok(Tree { left_out: calls.saturating_sub(nodes.len() as u64), nodes })
    }

    /// One line a call. Indentation stands for frames, so a tail call adds none.
    pub fn lines(&self, columns: usize) -> Vec<String> {
        let is_followed = self.followed();
        let mut guides: Vec<bool> = Vec::new();
        let mut lines = Vec::new();
        for (node, &is_followed) in self.nodes.iter().zip(&is_followed) {
            guides.truncate(node.level);
            if let Some(own) = guides.last_mut().filter(|_| !node.is_tail_call) {
                *own = is_followed;
            }
            // Indentation starts afresh every so many levels, and a number takes its place.
            let band = MOST_GUIDES.min(columns / 6);
            let first = node.level.saturating_sub(1) / band * band;
            let mut margin = match first {
                0 => String::new(),
                _ => format!("{:8} ", format!("depth {}", count(node.depth as u64))),
            };
            for (level, &goes_on) in guides.iter().enumerate().skip(first) {
                margin += match (level + 1 == node.level && !node.is_tail_call, goes_on) {
                    (true, true) => "├─ ",
                    (true, false) => "└─ ",
                    (false, true) => "│  ",
                    (false, false) => "   ",
                };
            }
            lines.push(
                paint(QUIET, &margin) + &node.text(columns.saturating_sub(text::width(&margin))),
            );
            guides.push(false);
        }
        if self.left_out > 0 {
            lines.push(paint(QUIET, &self.omission()));
        }
        lines
    }

    pub fn omission(&self) -> String {
        format!("… {} left out", counted(self.left_out, "call"))
    }

    /// For each node, whether its caller makes another call after it.
    fn followed(&self) -> Vec<bool> {
        let mut has_later_child: Vec<bool> = self.nodes.iter().map(|it| it.has_more).collect();
        let followed = self.nodes.iter().rev().map(|node| {
            node.parent.is_some_and(|parent| std::mem::replace(&mut has_later_child[parent], true))
        });
        let mut followed: Vec<bool> = followed.collect();
        followed.reverse();
        followed
    }
}

impl Node {
    fn text(&self, columns: usize) -> String {
        let (mark, style) = if self.is_tail_call { ("↳ ", TAIL_CALL) } else { ("", HEADING) };
        let mut line = paint(style, &format!("{mark}{}", self.call));
        if !self.result.is_empty() {
            line += &format!(" {}", self.result);
        }
        let notes =
            [(self.is_tail_call, TAIL_CALL, "tail call"), (self.is_repeat, CALL, "repeated")];
        for (_, style, note) in notes.into_iter().filter(|note| note.0) {
            if super::screen::width(&line) + 2 + note.len() <= columns {
                line += &format!("  {}", paint(style, note));
            }
        }
        fit(line, columns)
    }
}
