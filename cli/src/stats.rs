//! What `--stats` prints.

use crate::figures::{bytes, count, time};
use serde_json::{Value, json};
use std::time::Duration;
use toyc_vm::Stats;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn render(format: Format, stats: &Stats, elapsed: Duration) -> String {
    match format {
        Format::Json => format!("{}\n", to_json(stats, elapsed)),
        Format::Text => format!(
            "calls {}   tail calls {}   peak frames {}\npeak stack {}   peak heap {}   time {}\n",
            count(stats.calls),
            count(stats.tail_calls),
            count(stats.peak_frames as u64),
            bytes(stats.peak_stack_bytes as u64),
            bytes(stats.peak_heap_bytes as u64),
            time(elapsed),
        ),
    }
}

pub fn to_json(stats: &Stats, elapsed: Duration) -> Value {
    json!({
        "calls": stats.calls,
        "tail_calls": stats.tail_calls,
        "peak_frames": stats.peak_frames,
        "peak_stack_bytes": stats.peak_stack_bytes,
        "peak_heap_bytes": stats.peak_heap_bytes,
        "seconds": elapsed.as_secs_f64(),
    })
}
