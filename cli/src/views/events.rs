//! A run as one line of JSON an event, written as it happens.

use super::screen::Screen;
use crate::exit::Result;
use crate::recording::{Event, Observer, Steps};
use crate::text;
use std::io::{self, Write};

/// How many characters of a value are kept.
pub const LONGEST_VALUE: usize = 1000;

/// `tco` tells the lines of two runs apart.
pub fn stream(
    screen: &Screen,
    observer: &mut Observer,
    steps: &Steps,
    function: Option<&str>,
    tco: Option<&str>,
) -> Result {
    let mut line = Vec::new();
    // Unlike a seek, a walk loses no arguments.
    observer.walk_to(steps.start() - 1);
    while observer.steps() < *steps.end()
        && let Some(event) = observer.advance()
    {
        if function.is_none_or(|wanted| wanted == observer.function(event.function).name) {
            line.clear();
            write(&mut line, observer, event, tco).expect("memory takes every write");
            screen.raw(&text::safe_json(str::from_utf8(&line).expect("JSON is UTF-8")))?;
        }
    }
    Ok(())
}

/// Written in pieces, because building a value for each event would take most of the time.
fn write(
    line: &mut Vec<u8>,
    observer: &Observer,
    event: Event,
    tco: Option<&str>,
) -> io::Result<()> {
    let mut put = |before: &str, value: &dyn Fn(&mut Vec<u8>) -> serde_json::Result<()>| {
        line.extend_from_slice(before.as_bytes());
        value(line)
    };
    let text = |text| move |line: &mut Vec<u8>| serde_json::to_writer::<_, str>(line, text);
    let number = |number: u64| move |line: &mut Vec<u8>| serde_json::to_writer(line, &number);
    put("{\"event\":", &text(event.kind.key()))?;
    put(",\"depth\":", &number(event.depth as u64))?;
    put(",\"function\":", &text(&observer.function(event.function).name))?;
    put(",\"args\":[", &|_| Ok(()))?;
    for (index, argument) in observer.arguments().enumerate() {
        put(if index == 0 { "" } else { "," }, &text(argument))?;
    }
    put("]", &|_| Ok(()))?;
    if !event.kind.is_call() {
        put(",\"value\":", &text(observer.value()))?;
    }
    if let Some(tco) = tco {
        put(",\"tco\":", &text(tco))?;
    }
    line.write_all(b"}\n")
}
