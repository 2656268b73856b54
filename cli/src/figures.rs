//! Numbers, sizes and times as people read them.

use std::time::Duration;

/// `1,000,000`.
pub fn count(n: u64) -> String {
    match n / 1000 {
        0 => n.to_string(),
        thousands => format!("{},{:03}", count(thousands), n % 1000),
    }
}

/// `1 frame`, `1,000 frames`.
pub fn counted(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(n), if n == 1 { "" } else { "s" })
}

/// `160 B`, `1.5 KiB`, `38 MiB`.
pub fn bytes(n: u64) -> String {
    scaled(n as f64, 1024.0, &["B", "KiB", "MiB", "GiB"])
}

/// `12 µs`, `3.4 ms`, `75 s`.
pub fn time(duration: Duration) -> String {
    scaled(duration.as_secs_f64() * 1e6, 1000.0, &["µs", "ms", "s"])
}

/// In the largest unit that leaves at least 1, with a decimal if there is only one digit.
fn scaled(value: f64, step: f64, units: &[&str]) -> String {
    match units {
        [_, larger @ ..] if !larger.is_empty() && value.round() >= step => {
            scaled(value / step, step, larger)
        }
        _ if value < 10.0 => format!("{} {}", (value * 10.0).round() / 10.0, units[0]),
        _ => format!("{} {}", count(value.round() as u64), units[0]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short() {
        assert_eq!([0, 999, 1000, 1_002_003].map(count), ["0", "999", "1,000", "1,002,003"]);
        assert_eq!([0, 160, 1536, 40_000_000].map(bytes), ["0 B", "160 B", "1.5 KiB", "38 MiB"]);
        let times = [12, 999_700, 3_440, 75_000_000].map(|n| time(Duration::from_micros(n)));
        assert_eq!(times, ["12 µs", "1 s", "3.4 ms", "75 s"]);
    }
}
