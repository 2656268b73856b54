//! Decides how the interpreter gets from one instruction to the next.
//!
//! Threaded dispatch needs the compiler to turn sibling calls into jumps. Rust does not promise
//! that, so it is used only where it is known to happen, and a loop serves everywhere else.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded)");
    let is = |name: &str, values: &[&str]| env::var(name).is_ok_and(|is| values.contains(&&*is));
    if is("OPT_LEVEL", &["2", "3"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
        && is("CARGO_CFG_TARGET_FAMILY", &["unix"])
        && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
    {
        println!("cargo::rustc-cfg=threaded");
    }
}
