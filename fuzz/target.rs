//! Fuzzes the function of `steerhook::fuzzing` that `STEERHOOK_FUZZ` names.

#![no_main]

use std::sync::LazyLock;

use steerhook::fuzzing;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let wanted = std::env::var("STEERHOOK_FUZZ").unwrap_or_default();
    fuzzing::TARGETS.iter().find(|(name, _)| *name == wanted).expect("no such target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
