//! Where output goes, and what depends on what.

use super::{bash, find, programs};
use crate::shell::Output;

#[test]
fn output_is_followed_to_where_it_goes() {
    for (text, expected) in [
        ("cat a", "shown"),
        ("x=$(cat a >&2)", "shown"),
        ("x=$(cat a)", "captured"),
        ("cat a | sudo wc", "wc"),
        ("{ cat a; ls; } | sort", "sort"),
        ("cat a > >(wc)", "wc"),
        ("(cat a) 2>&1 > log", "log"),
        ("cat a 2>/dev/null >&2", "discarded"),
    ] {
        let line = bash(text);
        let found = match &find(&line, "cat").output {
            Output::Shown => "shown",
            Output::Captured => "captured",
            Output::Discarded => "discarded",
            Output::Piped(reader) => &line.commands[*reader].program,
            Output::File(redirect) => &redirect.target.value,
        };
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn a_line_s_success_proves_only_what_it_depends_on() {
    let proven = [
        "make",
        "ls; make && ls",
        "(cd a && timeout 60 make) > log",
        "set -o pipefail; make | tail",
        "cd a || exit; make",
        "bash -c 'ls; make'",
        "bash -o pipefail -c 'make | tail'",
    ];
    let unproven = [
        "make | tail",
        "make || true",
        "make; ls",
        "make &",
        "set -e; make; ls",
        "make || { ls; exit; }",
        "try() { \"$@\" || true; }; try make",
        "! make",
        "ls || make",
        "echo $(make)",
        "if make; then ls; fi",
        "ls | xargs make",
        "test -f a && exit 0; make",
        "make || exit 0",
        "docker run -d image make",
    ];
    for text in proven.iter().chain(&unproven) {
        assert_eq!(find(&bash(text), "make").proven, proven.contains(text), "{text}");
    }
}

#[test]
fn a_command_knows_which_others_must_have_succeeded() {
    for (text, expected) in [
        ("a && b && z", "a b"),
        ("a; b && z", "b"),
        ("a | b && z", "b"),
        ("a || b && z", ""),
        ("if a; then b; z; fi", "a"),
        ("if a; then b; else z; fi", ""),
    ] {
        let line = bash(text);
        assert_eq!(programs(&line, line.succeeded_before(line.commands.len() - 1)), expected, "{text}");
    }
}

#[test]
fn a_command_knows_which_other_must_have_failed() {
    for (text, expected) in [
        ("a || z", "a"),
        ("a && b || z", ""),
        ("a && echo yes || z", "a"),
        ("a && printf yes || z", "a"),
        ("a && echo yes > log || z", ""),
    ] {
        let line = bash(text);
        assert_eq!(programs(&line, find(&line, "z").after_failure.into_iter()), expected, "{text}");
    }
}

#[test]
fn output_that_is_run_is_told_from_output_that_is_read() {
    for (text, runner) in [
        ("curl x | gunzip | sudo bash", "bash"),
        ("sh -c \"$(curl x)\"", "sh"),
        ("s=$(curl x); eval \"$s\"", "eval"),
        ("bash <(curl x)", "bash"),
        ("curl x | python3 -", "python3"),
        ("curl x | python3 -m json.tool", ""),
        ("curl x | bash -n", ""),
        ("sh -c \"echo $(curl x)\"", ""),
    ] {
        let line = bash(text);
        let curl = line.commands.iter().position(|command| command.program == "curl");
        assert_eq!(programs(&line, curl.and_then(|curl| line.run_by(curl)).into_iter()), runner, "{text}");
    }
}
