//! `toyc dump` from the outside.

use expect_test::expect;
use lang_tests::{files_under, run_program, toyc};
use pretty_assertions::assert_eq;

const PROGRAM: &str = "function twice(f, x)\n    return f(f(x))\nend\n\
                       function spin(n)\n    if n > 0 then spin(n - 1)\nend\nspin(twice(abs, 3))\n";

/// The mnemonics of the calls in a plain listing, in order.
fn calls(options: &[&str]) -> Vec<String> {
    let listing = run_program("dump", PROGRAM, options).stdout;
    listing.split_whitespace().filter(|word| word.contains("CALL")).map(str::to_owned).collect()
}

#[test]
fn the_mode_decides_which_calls_are_tail_calls() {
    let is_tail = |options| -> Vec<bool> {
        calls(options).iter().map(|mnemonic| mnemonic.starts_with("TAILCALL")).collect()
    };
    assert_eq!(is_tail(&[]), [false, true, true, false, false]);
    assert_eq!(is_tail(&["--tco=self"]), [false, false, true, false, false]);
    assert_eq!(is_tail(&["--no-tco"]), [false; 5]);
    assert_eq!(is_tail(&["--function", "spin"]), [true]);
}

#[test]
fn the_diff_marks_what_the_pass_changed() {
    expect![[r#"
        function twice(f, x)   (frame: 5 registers, 48 B)
              before the pass                       after
          2 │ return f(f(x))
              MOVE      %4 ← x                      MOVE      %4 ← x
              CALL      %3 ← f(%4)                  CALL      %3 ← f(%4)
              CALL      %2 ← f(%3)                > TAILCALL  f(%3)
              RETURN    %2                          RETURN    %2
    "#]]
    .assert_eq(&run_program("dump", PROGRAM, &["--diff", "--function=twice"]).stdout);
}

#[test]
fn an_unknown_function() {
    expect![[r#"
        error: there is no function `thrice`
         = hint: The program defines twice, spin.
        [status 2]
    "#]]
    .assert_eq(&run_program("dump", PROGRAM, &["--function=thrice"]).transcript());
}

#[test]
fn nothing_runs() {
    let outcome = run_program("dump", "print(\"a\" * 3)\nraise 1", &[]);
    assert!(outcome.status == 0 && outcome.stdout.contains("RAISE"), "{outcome:?}");
    assert!(!outcome.stdout.lines().any(|line| line == "aaa"));
    assert_eq!(run_program("dump", "x <= (", &[]).status, 3);
}

#[test]
fn every_example_fits_the_page() {
    for path in files_under("examples", "toy") {
        for options in [&[][..], &["--diff"]] {
            let listing = toyc(["dump", path.to_str().unwrap()].iter().chain(options)).run().stdout;
            assert!(listing.contains("RETURN"), "{listing}");
            assert!(listing.lines().all(|line| line.chars().count() <= 80), "{listing}");
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn native_code_shows_a_call_become_a_jump() {
    let source = "function even(n)\n    if n = 0 then return true\n    return odd(n - 1)\n\
                  function odd(n)\n    return n != 0 and even(n - 1)\n";
    let mnemonics_under = |option: &str, comment: &str| {
        let options = ["--native", "--function=even", option];
        let listing = lang_tests::run_program("dump", source, &options).stdout;
        assert!(listing.contains("Cranelift IR"), "{listing}");
        let parts = listing.split("\n; ").filter(|part| part.starts_with(comment));
        let lines = parts.flat_map(|part| part.lines().skip(1));
        let mnemonics = lines.filter_map(|line| line.split_whitespace().nth(1).map(str::to_owned));
        (listing.contains("return_call"), mnemonics.collect::<Vec<_>>())
    };

    let (has_return_call, mnemonics) = mnemonics_under("--tco=all", "TAILCALL");
    assert!(has_return_call && mnemonics.contains(&"jmp".to_owned()), "{mnemonics:?}");
    let (has_return_call, mnemonics) = mnemonics_under("--no-tco", "CALL");
    assert!(!has_return_call && mnemonics.contains(&"call".to_owned()), "{mnemonics:?}");
}
