//! Any text goes through the lexer, the layout pass and the parser. It gives errors that can be
//! shown, or bytecode that verifies and runs.

#![no_main]

use codespan_reporting::term::{Config, emit_into_string};
use toyc_compiler::{TcoMode, compile_file, is_incomplete};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    is_incomplete(&text);
    match compile_file("fuzz.toy", &text) {
        Ok(compiled) => {
            let main = compiled.main.expect("a file has a top level");
            toyc_fuzz::run_briefly(compiled.program_for(TcoMode::All), main).expect("it verifies");
        }
        Err(failure) => {
            for diagnostic in failure.diagnostics() {
                emit_into_string(&Config::default(), &failure.sources, &diagnostic)
                    .expect("it renders");
            }
        }
    }
});
