//! Rendering diagnostics, so that no source text can flood or command the terminal.

mod excerpt;

use crate::terminal;
use crate::text::{self, PAGE_WIDTH};
use codespan_reporting::term::{self, Config, termcolor::Ansi};
use excerpt::Excerpt;
use toyc_bytecode::SourceId;
use toyc_compiler::Sources;

pub type Diagnostic = codespan_reporting::diagnostic::Diagnostic<SourceId>;

/// The most columns of a title, a label or one paragraph of a note.
const LONGEST_MESSAGE: usize = 400;

/// Writes a diagnostic to standard error.
pub fn print(sources: &Sources, diagnostic: &Diagnostic) {
    terminal::tell(&render(sources, diagnostic));
}

/// Styled text, ending in one newline. A label marks only the first line of its span.
pub fn render(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let mut shown = diagnostic.clone();
    shown.message = text::clip(&shown.message, LONGEST_MESSAGE);
    for label in &mut shown.labels {
        label.message = text::clip(&label.message, LONGEST_MESSAGE);
    }
    for note in &mut shown.notes {
        let paragraphs = note.lines().map(|line| text::clip(line, LONGEST_MESSAGE));
        let lines = paragraphs.flat_map(|line| text::wrap(&line, PAGE_WIDTH - 8));
        *note = lines.collect::<Vec<_>>().join("\n");
    }
    let excerpt = Excerpt::around(&mut shown.labels, sources);

    let mut out = Ansi::new(Vec::new());
    term::emit_to_write_style(&mut out, &Config::default(), &excerpt, &shown)
        .expect("the excerpt holds every labelled line");
    String::from_utf8_lossy(out.get_ref()).trim_end().to_owned() + "\n"
}
