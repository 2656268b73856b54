//! A chain of tail calls runs in one frame and a bounded heap, however long it is.

use lang_tests::{Counts, ENGINES, run_program, toyc};
use pretty_assertions::assert_eq;

const CHAINS: &str = "
function Add(a, b)
    if a = 0 then return b
    return Add(a - 1, b + 1)
end
function is_even(n)
    return n = 0 or is_odd(n - 1)
end
function is_odd(n)
    return n != 0 and is_even(n - 1)
end
function churn(n, last)
    if n = 0 then return last
    return churn(n - 1, [n, n])
end
function hoard(n, last)
    if n = 0 then return len(last)
    return hoard(n - 1, [n] * 1000)
end
";

fn runs_in_one_frame(expression: &str, result: &str, tail_calls: u64) {
    for engine in ENGINES {
        let options = ["-e", expression, "--max-memory=4M", "--stats=json", engine];
        let outcome = run_program("run", CHAINS, &options);
        assert_eq!(outcome.stdout.trim_end(), result, "{}", outcome.stderr);
        let counts = Counts { calls: tail_calls + 1, tail_calls, peak_frames: 1 };
        assert_eq!(outcome.counts(), Some(counts));
    }
}

#[test]
fn chains_longer_than_the_depth_limit() {
    runs_in_one_frame("Add(1200000, 0)", "1200000", 1_200_000);
    runs_in_one_frame("is_even(1200000)", "true", 1_200_000);
    runs_in_one_frame("churn(300000, [])", "[1, 1]", 300_000);
}

#[test]
fn only_the_pass_frees_a_chain_s_garbage() {
    runs_in_one_frame("hoard(2000, [])", "1000", 2000);
    for engine in ENGINES {
        let options = ["-e", "hoard(2000, [])", "--max-memory=4M", "--no-tco", engine];
        let outcome = run_program("run", CHAINS, &options);
        assert!(outcome.status == 1 && outcome.stderr.contains("out of memory"), "{outcome:?}");
    }
}

#[test]
fn a_frame_of_add_is_small() {
    let args = ["run", "examples/add.toy", "-e", "Add(9999, 0)", "--no-tco", "--stats=json"];
    let stats = toyc(args.iter().chain(&["--engine=interpreter"])).run().stats().unwrap();
    assert_eq!(stats["peak_frames"], 10_000);
    assert!((16..=64).contains(&(stats["peak_stack_bytes"].as_u64().unwrap() / 10_000)));
}

#[test]
#[ignore = "slow"]
fn a_billion_calls() {
    runs_in_one_frame("Add(1000000000, 0)", "1000000000", 1_000_000_000);
    runs_in_one_frame("is_even(1000000000)", "true", 1_000_000_000);
    runs_in_one_frame("churn(100000000, [])", "[1, 1]", 100_000_000);
}

/// The system's own account of the process, taken while it waits for input at the end.
#[test]
#[ignore = "slow"]
#[cfg(target_os = "linux")]
fn long_chains_take_under_twenty_megabytes() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let calls = "Add(1000000000, 0), is_even(1000000000), churn(100000000, [])";
    let source = format!("{CHAINS}print({calls})\ninput()");
    for engine in ENGINES {
        let mut run = toyc(["run", "main.toy", engine]).file("main.toy", &source);
        let mut child = run.command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        child.wait().unwrap();
        assert_eq!(printed, "1000000000 true [1, 1]");
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        assert!(peak.parse::<u64>().unwrap() * 1024 < 20_000_000, "{peak} KiB with {engine}");
    }
}

#[test]
#[ignore = "fills the memory that it is allowed"]
#[cfg(target_os = "linux")]
fn a_small_address_space_lowers_the_default_limit() {
    let programs = [
        "function f(n)\n    return if n < 0 then 0 else 1 + f(n + 1)\nf(0)",
        "chain <= nil\nwhile true\n    chain <= {next: chain}",
    ];
    for source in programs {
        let script = "ulimit -v 1000000 && printf %s \"$1\" | \"$0\" run - --max-depth=1000000000";
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", script]).arg(lang_tests::binary()).arg(source).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains("out of memory"), "{stderr}");
    }
}
