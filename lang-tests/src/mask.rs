//! Hides the figures that differ from one run, engine or machine to the next.

use regex_lite::Regex;
use std::sync::LazyLock;

/// Replaces times with `<time>` and sizes in bytes with `<bytes>`. A figure's width decides its
/// padding, so the spaces around it shrink to one.
pub fn mask_unstable(text: &str) -> String {
    static MASKS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            (r"\b\d[\d,]*(\.\d+)? (ns|µs|ms|s)\b", "<time>"),
            (r"\b\d[\d,]*(\.\d+)? (B|KiB|MiB|GiB)\b", "<bytes>"),
            (r#""(seconds|peak_\w+_bytes)": ?[\d.e-]+"#, r#""$1":<number>"#),
            (r"( ?) *(<time>|<bytes>)( ?) *", "$1$2$3"),
        ]
        .map(|(pattern, mask)| (Regex::new(pattern).expect("the pattern is valid"), mask))
    });
    let mut text = text.to_owned();
    for (pattern, mask) in MASKS.iter() {
        text = pattern.replace_all(&text, *mask).into_owned();
    }
    text
}
