//! Reading a program's text from a file or from standard input.

use crate::exit::{Exit, Result};
use crate::{figures, text};
use encoding_rs::{DecoderResult, UTF_8};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use toyc_compiler::Sources;

const LARGEST_PROGRAM: u64 = 64 << 20;

pub struct SourceFile {
    /// As messages show it.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// Reads and decodes a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<SourceFile> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let mut read = |from: &mut dyn Read| from.take(LARGEST_PROGRAM + 1).read_to_end(&mut bytes);
        let outcome = if is_stdin {
            read(&mut io::stdin())
        } else {
            File::open(path).and_then(|mut file| read(&mut file))
        };
        match outcome {
            Err(_) if path.is_dir() => {
                Err(Exit::Usage.report(format!("{name} is a directory, not a program"), ""))
            }
            Err(error) => {
                Err(Exit::Usage.report(format!("cannot read {name}: {}", text::cause(&error)), ""))
            }
            Ok(size) if size as u64 > LARGEST_PROGRAM => {
                let limit = figures::bytes(LARGEST_PROGRAM);
                Err(Exit::Usage.report(format!("{name} is over the limit of {limit}"), ""))
            }
            Ok(_) => Ok(SourceFile { text: decode(&name, &bytes)?, name }),
        }
    }
}

/// UTF-8, or whatever a byte-order mark names.
fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.expect("the size is limited"));
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let is_whole = outcome == DecoderResult::InputEmpty;

    if text.contains('\0') || (!is_whole && decoder.encoding() == UTF_8 && bytes.contains(&0)) {
        let hint = "If this is a program, save it as plain text in UTF-8.";
        return Err(Exit::Usage.report(format!("{name} is a binary file, not text"), hint));
    }
    if !is_whole {
        let mut sources = Sources::default();
        let decoded = sources.add(name, &text);
        let (line, encoding) = (sources.get(decoded).line_count(), decoder.encoding().name());
        let message = format!("line {line} of {name} is not valid {encoding}");
        return Err(Exit::Usage.report(message, "Save the file as UTF-8."));
    }
    Ok(text)
}
