//! Fuzzes the function of `steerhook::fuzzing` that `STEERHOOK_FUZZ` names.

#![no_main]

use std::sync::LazyLock;

use steerhook::fuzzing;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("STEERHOOK_FUZZ").as_deref() {
    Ok("frontmatter") => fuzzing::frontmatter,
    Ok("pattern") => fuzzing::pattern,
    Ok("shell") => fuzzing::shell,
    Ok("payload") => fuzzing::payload,
    Ok("transcript") => fuzzing::transcript,
    Ok("cache") => fuzzing::cache,
    other => panic!("no such target: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
