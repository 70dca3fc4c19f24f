//! The bounds on working out a call's files, and text of any shape as inline source, SQL or a patch.

use proptest::prelude::*;
use proptest::sample::select;
use steerhook::{Action, Event, Rules};

use crate::support::*;

const GUARD: &str = "event: file\naction: block\nconditions:\n  - field: file_path\n    pattern: ^src/generated/";

#[test]
fn past_the_bound_a_folder_stands_for_its_files() {
    let home = Home::new();
    home.rule("generated", GUARD).write("src/generated/deep/api.ts", "");
    for n in 0..5_200 {
        home.write(&format!("src/assets/{n}.png"), "");
    }
    home.bash("rm -rf src").is("block");
    home.bash("rm -rf src/assets").is("pass");
    // The first folder uses up the bound, and the second is still looked into.
    home.bash("rm -rf src/assets ./src").is("block");
}

#[test]
fn past_the_bound_a_rule_on_names_still_sees_them() {
    let home = Home::new();
    home.rule("types", &GUARD.replace("^src/generated/", r"\.ts$|\.env$"));
    for n in 0..5_200 {
        home.write(&format!("web/assets/{n}.png"), "").write(&format!("node_modules/a/{n}.js"), "");
    }
    home.write("web/code/deep/api.ts", "").write("node_modules/b/deep/index.ts", "");
    home.bash("rm -rf web").is("block").says("web/code");
    home.bash("cp -r web old").is("block");
    home.bash("prettier --write web").is("block");
    home.bash("gofmt -w web").is("pass");
    home.bash("rm -rf web/assets").is("pass");
    home.bash("rm -rf node_modules").is("pass");
}

#[test]
fn past_every_bound_a_guard_holds_unless_its_path_lies_elsewhere() {
    let home = Home::new();
    for n in 0..5_200 {
        home.write(&format!("photos/{n}.png"), "");
    }
    // Each copy lists the folder again, and together they pass the bound on names.
    let mut payload = bash(&(0..25).map(|n| format!("cp -r photos copy{n}\n")).collect::<String>());
    payload["cwd"] = text(&home.project).into();
    // The library has no deadline, which a busy machine could pass first.
    let verdict = |pattern: &str, action: &str| {
        let rule = GUARD.replace("^src/generated/", pattern).replace("block", action);
        home.write("~/rule.md", format!("---\n{rule}\n---\nNo.\n"));
        let rules = Rules::from_paths(&[home.home.join("rule.md")]).unwrap();
        rules.evaluate(Event::from_payload(payload.to_string().as_bytes()).unwrap().unwrap()).action()
    };
    assert_eq!(verdict(r"\.env$", "block"), Some(Action::Block));
    assert_eq!(verdict(r"\.env$", "warn"), None);
    assert_eq!(verdict("^src/generated/", "block"), None);
}

#[test]
fn the_last_of_thousands_of_operands_is_seen() {
    let home = Home::new();
    home.rule("generated", GUARD);
    let names: String = (0..3_000).map(|n| format!(" docs/{n}.md")).collect();
    home.bash(&format!("rm{names}")).is("pass");
    home.bash(&format!("rm{names} src/generated/api.ts")).is("block");
}

const PIECES: [&str; 48] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "'",
    "\"",
    "'''",
    "`",
    "\\",
    "/",
    "*",
    "#",
    "$",
    "${",
    "#{",
    "$$",
    "--",
    "/*",
    "=",
    "=>",
    ".",
    ",",
    ";",
    ":",
    "|",
    ">",
    "\n",
    " ",
    "é",
    "f",
    "s",
    "for ",
    " in ",
    "def ",
    "open",
    "Path",
    "print ",
    "a.b",
    "with ",
    "where ",
    "--- ",
    "+++ ",
    "@@",
    "diff --git ",
    "*** Begin Patch\n",
    "*** Add File: ",
];

#[test]
fn no_text_breaks_a_reader() {
    let folder = tempfile::tempdir().unwrap();
    let conditions = ["file_path", "sql_statements", "inline_code", "resulting_text"];
    std::fs::write(folder.path().join("config.yaml"), "").unwrap();
    for (field, event) in conditions.into_iter().zip(["file", "bash", "bash", "file"]) {
        let rule = format!(
            "---\nevent: {event}\naction: block\nconditions:\n  - field: {field}\n    pattern: never\n---\nNo.\n"
        );
        std::fs::write(folder.path().join(format!("{field}.md")), rule).unwrap();
    }
    let rules = Rules::from_paths(&[folder.path()]).unwrap();
    let readers = ["python3", "node", "ruby", "perl", "psql", "mysql", "git apply"];
    let seed = prop::test_runner::RngSeed::Fixed(7);
    let config =
        ProptestConfig { cases: 2_000, rng_seed: seed, failure_persistence: None, ..ProptestConfig::default() };
    proptest!(config, |(reader in select(readers.to_vec()), pieces in prop::collection::vec(select(PIECES.to_vec()), 0..40))| {
        let payload = bash(&format!("{reader} <<'END'\n{}\nEND", pieces.concat())).to_string();
        let verdict = rules.evaluate(Event::from_payload(payload.as_bytes()).unwrap().unwrap());
        prop_assert!(verdict.action().is_none() && verdict.failures.is_empty());
    });
}
