//! The few source lines that one diagnostic shows, made safe and cut to length.

use crate::text;
use codespan_reporting::diagnostic::Label;
use codespan_reporting::files::{Error, Files};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use toyc_bytecode::{SourceId, Span};
use toyc_compiler::Sources;

/// A line of more characters than this keeps only what is near the ends of its labels.
const LONGEST_LINE: usize = 100;
const KEPT_BESIDE_A_LABEL: usize = 24;

/// Stands in for the sources while a diagnostic is rendered. Lines and columns keep their numbers.
#[derive(Default)]
pub struct Excerpt {
    text: String,
    /// Where each line is in `text`, by its source and its index there.
    lines: BTreeMap<(SourceId, usize), Range<usize>>,
    /// The true column at which each label starts, by its offset in `text`.
    columns: BTreeMap<usize, usize>,
    names: BTreeMap<SourceId, String>,
}

impl Excerpt {
    /// Copies the lines that `labels` start on, and makes the labels point into the copy.
    pub fn around(labels: &mut [Label<SourceId>], sources: &Sources) -> Excerpt {
        let line_of = |label: &Label<SourceId>| {
            (label.file_id, sources.get(label.file_id).line_at(label.range.start))
        };
        let places: Vec<_> = labels.iter().map(line_of).collect();
        // A single line between two labelled ones is shown as well.
        let wanted = places.iter().flat_map(|&(id, line)| [(id, line), (id, line + 1)]);

        let mut excerpt = Excerpt::default();
        for place in wanted.collect::<BTreeSet<_>>() {
            let here = labels.iter_mut().zip(&places).filter(|(_, its)| **its == place);
            excerpt.add_line(sources, place, here.map(|(label, _)| &mut label.range).collect());
        }
        excerpt
    }

    fn add_line(
        &mut self,
        sources: &Sources,
        (id, number): (SourceId, usize),
        labels: Vec<&mut Range<usize>>,
    ) {
        let source = sources.get(id);
        let (Some(range), Some(line)) = (source.line_range(number), source.line_text(number))
        else {
            return;
        };
        self.names.entry(id).or_insert_with(|| text::safe(&source.name));
        let (starts, chars): (Vec<usize>, Vec<char>) = line.char_indices().unzip();
        let index_of = |offset: usize| starts.partition_point(|start| range.start + start < offset);
        let mut edges: Vec<usize> =
            labels.iter().flat_map(|label| [label.start, label.end]).map(index_of).collect();
        if edges.is_empty() {
            edges.push(0);
        }
        let is_kept = |index: usize| {
            chars.len() <= LONGEST_LINE
                || edges.iter().any(|edge| edge.abs_diff(index) <= KEPT_BESIDE_A_LABEL)
        };

        let start = self.text.len();
        let mut moved_to = Vec::with_capacity(chars.len() + 1);
        for (index, &c) in chars.iter().enumerate() {
            moved_to.push(self.text.len());
            if is_kept(index) {
                self.text.push(if c == '\t' { c } else { text::safe_char(c) });
            } else if index == 0 || is_kept(index - 1) {
                self.text.push('…');
            }
        }
        moved_to.push(self.text.len());
        self.text.push('\n');
        self.lines.insert((id, number - 1), start..self.text.len());

        for label in labels {
            let span = Span { source: id, start: label.start as u32, end: label.end as u32 };
            *label = moved_to[index_of(label.start)]..moved_to[index_of(label.end)];
            self.columns.insert(label.start, sources.position(span).column);
        }
    }
}

impl<'a> Files<'a> for Excerpt {
    type FileId = SourceId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: SourceId) -> Result<&'a str, Error> {
        self.names.get(&id).map(String::as_str).ok_or(Error::FileMissing)
    }

    fn source(&'a self, _: SourceId) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, _: SourceId, offset: usize) -> Result<usize, Error> {
        let found = self.lines.iter().find(|(_, range)| range.contains(&offset));
        found.map(|((_, index), _)| *index).ok_or(Error::FileMissing)
    }

    fn line_range(&'a self, id: SourceId, index: usize) -> Result<Range<usize>, Error> {
        self.lines.get(&(id, index)).cloned().ok_or(Error::FileMissing)
    }

    fn column_number(&'a self, _: SourceId, _: usize, offset: usize) -> Result<usize, Error> {
        self.columns.get(&offset).copied().ok_or(Error::FileMissing)
    }
}
