//! The texts of a program, and how positions in them map to lines and columns.

use codespan_reporting::files::{Error, Files};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use toyc_bytecode::{SourceId, Span};

/// Every text that went into a program. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

/// One text, whose lines may end in LF, CRLF or CR.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A place in a source. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> SourceId {
        let source = Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() };
        self.0.push(Arc::new(source));
        SourceId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, id: SourceId) -> &Source {
        &self.0[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.source).text[span.range()]
    }

    /// The text of `span`, as far as it is on its first line.
    pub fn first_line(&self, span: Span) -> &str {
        self.text(span).split(['\n', '\r']).next().unwrap_or_default()
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.get(span.source).line_at(span.start as usize)
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let (source, line) = (self.get(span.source), self.line(span));
        let before = &source.text[source.line_starts()[line - 1]..span.start as usize];
        Position { line, column: before.chars().count() + 1 }
    }

    fn find(&self, id: SourceId) -> Result<&Source, Error> {
        self.0.get(id.0 as usize).map(Arc::as_ref).ok_or(Error::FileMissing)
    }
}

impl Source {
    pub fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    /// The last line that is not blank.
    pub fn last_line(&self) -> usize {
        self.line_at(self.text.trim_end().len())
    }

    /// The line that holds the byte at `offset`, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line (counted from 1), with its line ending.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let starts = self.line_starts();
        let start = *starts.get(line.checked_sub(1)?)?;
        Some(start..starts.get(line).copied().unwrap_or(self.text.len()))
    }

    /// The text of a line (counted from 1), without its line ending.
    pub fn line_text(&self, line: usize) -> Option<&str> {
        Some(self.text[self.line_range(line)?].trim_end_matches(['\n', '\r']))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let starts_line = |&at: &usize| match at.checked_sub(1).map(|before| bytes[before]) {
                None | Some(b'\n') => true,
                Some(b'\r') => bytes.get(at) != Some(&b'\n'),
                Some(_) => false,
            };
            (0..=bytes.len()).filter(starts_line).collect()
        })
    }
}

impl<'a> Files<'a> for Sources {
    type FileId = SourceId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: SourceId) -> Result<&'a str, Error> {
        Ok(&self.find(id)?.name)
    }

    fn source(&'a self, id: SourceId) -> Result<&'a str, Error> {
        Ok(&self.find(id)?.text)
    }

    fn line_index(&'a self, id: SourceId, offset: usize) -> Result<usize, Error> {
        Ok(self.find(id)?.line_at(offset) - 1)
    }

    fn line_range(&'a self, id: SourceId, index: usize) -> Result<Range<usize>, Error> {
        let source = self.find(id)?;
        let too_large = Error::LineTooLarge { given: index, max: source.line_count() - 1 };
        source.line_range(index + 1).ok_or(too_large)
    }
}
