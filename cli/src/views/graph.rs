//! Call trees as pictures: SVG, and DOT for Graphviz.

use super::tree::{Node, Tree};
use crate::text;
use askama::Template;
use std::fmt::Write;

/// In pixels, for a 13-pixel monospaced font.
const CHARACTER: usize = 8;
const PADDING: usize = 10;
const GAP: usize = 12;
const BOX_HEIGHT: usize = 42;
const LEVEL_HEIGHT: usize = 74;
const TITLE_HEIGHT: usize = 28;

/// A tree and the words above it, which may be empty.
pub type Titled<'a> = (&'a str, &'a Tree);

#[derive(Template)]
#[template(path = "tree.svg")]
struct Picture {
    width: usize,
    height: usize,
    boxes: Vec<Shape>,
    captions: Vec<(usize, usize, String)>,
}

struct Shape {
    /// The middle of its top edge.
    x: usize,
    y: usize,
    width: usize,
    /// The middle of its parent's bottom edge.
    from: Option<(usize, usize)>,
    call: String,
    result: String,
    is_tail_call: bool,
    is_repeat: bool,
    has_more: bool,
    step: u64,
}

/// The trees side by side. Each call is centred over the room that its descendants need.
pub fn svg(trees: &[Titled]) -> String {
    let mut picture = Picture { width: GAP, height: 0, boxes: Vec::new(), captions: Vec::new() };
    for &(title, tree) in trees {
        let left = picture.width;
        let top = GAP + if title.is_empty() { 0 } else { TITLE_HEIGHT };
        picture.captions.extend((!title.is_empty()).then(|| (left, GAP + 13, title.to_owned())));
        let (mut right, mut bottom) = picture.place(tree, left, top);
        for note in key(tree) {
            right = right.max(left + text::width(&note) * CHARACTER);
            picture.captions.push((left, bottom + 13, note));
            bottom += 20;
        }
        picture.width = right.max(left + text::width(title) * CHARACTER) + 2 * GAP;
        picture.height = picture.height.max(bottom + GAP);
    }
    picture.render().expect("a string takes every write")
}

impl Picture {
    /// Gives the right and bottom edges of what it has placed.
    fn place(&mut self, tree: &Tree, left: usize, top: usize) -> (usize, usize) {
        let own_width = |node: &Node| {
            text::width(&node.call).max(text::width(&node.result)) * CHARACTER + 2 * PADDING
        };
        let mut below = vec![0; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                below[parent] += below[index].max(own_width(node) + GAP);
            }
        }
        let (first, mut right, mut bottom) = (self.boxes.len(), left, top);
        // Where each node's next child goes.
        let mut next_child = Vec::with_capacity(tree.nodes.len());
        for (node, below) in tree.nodes.iter().zip(below) {
            let room = below.max(own_width(node) + GAP);
            let start = node.parent.map_or(&mut right, |parent| &mut next_child[parent]);
            let x = std::mem::replace(start, *start + room) + room / 2;
            next_child.push(x - below / 2);
            let parent = node.parent.map(|parent| &self.boxes[first + parent]);
            let y = parent.map_or(top, |parent| parent.y + LEVEL_HEIGHT);
            bottom = bottom.max(y + BOX_HEIGHT + 2 * GAP);
            // XML has no way to write these two.
            let legal = |text: &str| text.replace(['\u{fffe}', '\u{ffff}'], "�");
            self.boxes.push(Shape {
                x,
                y,
                width: own_width(node),
                from: parent.map(|parent| (parent.x, parent.y + BOX_HEIGHT)),
                call: legal(&node.call),
                result: legal(&node.result),
                is_tail_call: node.is_tail_call,
                is_repeat: node.is_repeat,
                has_more: node.has_more,
                step: node.step,
            });
        }
        (right, bottom)
    }
}

/// What the marks in use mean, and what is missing.
fn key(tree: &Tree) -> Vec<String> {
    let has = |mark: fn(&Node) -> bool| tree.nodes.iter().any(mark);
    let notes = [
        has(|node| node.is_tail_call).then(|| "dashed: a tail call".to_owned()),
        has(|node| node.is_repeat).then(|| "shaded: a repeated call".to_owned()),
        (tree.left_out > 0).then(|| tree.omission()),
    ];
    notes.into_iter().flatten().collect()
}

pub fn dot(trees: &[Titled]) -> String {
    let mut out = String::from("digraph calls {\n  ordering=out;\n");
    out += "  node [shape=box, style=rounded, fontname=\"monospace\"];\n";
    for (side, &(title, tree)) in trees.iter().enumerate() {
        let caption: Vec<String> = [title.to_owned()].into_iter().chain(key(tree)).collect();
        let mut line =
            |line: String| writeln!(out, "  {line}").expect("a string takes every write");
        line(format!("subgraph cluster_{side} {{"));
        line(format!("  label={}; peripheries=0;", quote(&caption)));
        for (index, node) in tree.nodes.iter().enumerate() {
            let shading = ", style=\"rounded,filled\", fillcolor=\"#fdecc8\"";
            let shading = if node.is_repeat { shading } else { "" };
            let label = quote(&[node.call.clone(), node.result.clone()]);
            line(format!("  n{side}_{index} [label={label}{shading}];"));
            if let Some(parent) = node.parent {
                let dashes = " [style=dashed, color=\"#0b7a5b\", label=\" tail\"]";
                let dashes = if node.is_tail_call { dashes } else { "" };
                line(format!("  n{side}_{parent} -> n{side}_{index}{dashes};"));
            }
        }
        line("}".to_owned());
    }
    out + "}\n"
}

/// Lines as one DOT string. Graphviz reads entities in one, as well as backslashes.
fn quote(lines: &[String]) -> String {
    let escape = |it: &String| it.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let lines: Vec<String> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join("\\n"))
}
