//! Generated programs behave alike on every engine and in every `--tco` mode.

use lang_tests::differential::check_seeds;

#[test]
fn a_few_programs() {
    let totals = check_seeds(0..30).unwrap();
    assert!(totals.finished > 20 && totals.tail_calls > 1000, "too little ran: {totals:?}");
}

#[test]
#[ignore = "slow"]
fn thousands_of_programs() {
    check_seeds(30..3000).unwrap();
}
