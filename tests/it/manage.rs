//! `list`, `new`, `enable`, `disable`, `add`, `packs`, `trust`, and what every command has in common.

use serde_json::json;

use crate::support::*;

#[test]
fn list_shows_each_rule_s_state() {
    let home = Home::new();
    home.run(&["list"]).exits(0).says("no rules in");
    home.blocks("a", "x").rule("hookify.b.local", "enabled: false\npattern: x").blocks("z", "(");
    let listed = home.run(&["list", "--json"]).json();
    assert_eq!(
        [0, 1].map(|n| (listed[n]["name"].clone(), listed[n]["enabled"].clone())),
        [(json!("a"), json!(true)), (json!("b"), json!(false))]
    );
    home.run(&["list"]).says("BROKEN").says("Advice from a.");
}

#[test]
fn switching_keeps_every_other_byte() {
    for (before, disabled) in [
        (
            "\u{FEFF}---\r\nEnabled:   yes  # why\r\npattern: x\r\n---\r\nenabled: true",
            "\u{FEFF}---\r\nEnabled:   false  # why\r\npattern: x\r\n---\r\nenabled: true",
        ),
        ("---\r\n# note\r\npattern: x\r\n---\r\n", "---\r\n# note\r\nenabled: false\r\npattern: x\r\n---\r\n"),
    ] {
        let (home, file) = (Home::new(), "~/.claude/steerhook/team/r.md");
        home.write(file, before).run(&["enable", "r"]).says("already enabled");
        home.run(&["disable", "team"]).exits(0);
        assert_eq!(home.read(file), disabled);
        home.bash("x").is("pass");
        home.run(&["enable", "r"]).exits(0);
        home.bash("x").is("warn");
    }
    Home::new().blocks("no-force", "x").run(&["disable", "no-forse"]).exits(1).says("did you mean `no-force`?");
}

#[test]
fn a_new_rule_passes_its_checks_and_overwrites_nothing() {
    let home = Home::new();
    home.run(&["new", "plain"]).exits(0);
    home.run(&["test"]).exits(0).says("4 passed");
    home.run(&["disable", "plain"]).exits(0);
    home.run(&["new", "with lua", "--lua"]).exits(0);
    home.run(&["test"]).exits(0).says("3 passed");
    home.run(&["check", "--strict"]).exits(0);
    assert!(
        home.read("~/.claude/steerhook/.luarc.json").contains(".lua")
            && home.read("~/.claude/steerhook/.lua/types/steerhook.lua").contains("@meta")
    );
    home.run(&["new", "plain"]).exits(1).says("already exists");
    for name in ["../up", "_draft", "a/b", ""] {
        home.run(&["new", name]).exits(1).says("cannot name a rule");
    }
}

#[test]
fn add_copies_a_rule_with_its_code_and_says_what_to_expect() {
    let home = Home::new();
    home.write("hookify.s.local.md", "---\nevent: stop\npattern: .*\n---\nHm.")
        .write("hookify.f.local.md", "---\nevent: file\npattern: x\n---\nHm.");
    home.write("_l.md", "---\nevent: bash\nlua: l.lua\n---\n").write("l.lua", "return block('From Lua.')");
    home.run(&["add", "hookify.s.local.md", "hookify.f.local.md", "_l.md"])
        .exits(0)
        .says("s never fired in hookify")
        .says("never fired on Write")
        .says("runs Lua");
    home.bash("ls").says("From Lua.");
    home.run(&["add", "_l.md"]).exits(0).says("Already have");

    home.write("l.lua", "return nil")
        .write("fine.md", "---\npattern: x\n---\nHm.")
        .write("broken.md", "---\npattern: (\n---\n");
    for (file, cause) in
        [("_l.md", "already exists and differs"), ("broken.md", "is broken"), ("gitt", "did you mean `git`?")]
    {
        home.run(&["add", "fine.md", file]).exits(1).says(cause);
    }
    assert!(!home.path("~/.claude/steerhook/fine.md").exists());
}

#[test]
fn add_refreshes_only_the_files_of_a_pack_that_the_user_has_not_changed() {
    let home = Home::new();
    home.run(&["add", "git"]).exits(0);
    assert!(
        home.run(&["packs", "--json"])
            .json()
            .as_array()
            .unwrap()
            .iter()
            .all(|pack| pack["added"] == (pack["name"] == "git"))
    );
    let path = |name: &str| format!("~/.claude/steerhook/{name}");
    let mut record: serde_json::Value = serde_json::from_str(&home.read(&path(".packs.json"))).unwrap();
    let names: Vec<String> = record["files"].as_object().unwrap().keys().cloned().collect();
    let [outdated, changed, deleted, current] = [1, 2, 3, 4].map(|n| names[n].as_str());
    // As an older release would have left it.
    let (shipped, old) = (home.read(&path(outdated)), home.read(&path(current)));
    for name in [outdated, "git/retired.md"] {
        record["files"][name] = record["files"][current].clone();
        home.write(&path(name), &old);
    }
    home.write(&path(".packs.json"), record.to_string()).write(&path(changed), "Mine.");
    std::fs::remove_file(home.path(&path(deleted))).unwrap();

    home.run(&["add", "git"])
        .exits(0)
        .says(&format!("refreshed {outdated}"))
        .says(&format!("kept {changed}"))
        .says(&format!("left out {deleted}"))
        .says("removed git/retired.md");
    assert_eq!([outdated, changed].map(|name| home.read(&path(name))), [shipped, "Mine.".to_owned()]);
    home.run(&["add", "auto-approve"]).says("permission");
}

#[test]
fn trust_says_what_it_lets_in_and_keeps_a_versioned_list() {
    let home = Home::new();
    home.write(".claude/steerhook/yes.md", "---\nevent: bash\npattern: ls\naction: approve\n---\n")
        .write(".claude/hookify.p.local.md", "---\nevent: prompt\npattern: x\n---\nHm.");
    home.run(&["trust"]).exits(0).says("2 rules").says("may not").says("never fired in hookify");
    home.bash("ls").is("notice");
    let list: serde_json::Value = serde_json::from_str(&home.read("~/.claude/steerhook-trust.json")).unwrap();
    assert_eq!(list, json!({ "version": 1, "projects": [text(&home.project)] }));
    home.run(&["trust", "gone"]).exits(1).says("not a folder");
    home.write("~/.claude/steerhook-trust.json", "{ oops").run(&["trust"]).exits(1).says("damaged");
    assert_eq!(home.read("~/.claude/steerhook-trust.json"), "{ oops");
}

#[test]
fn trusting_the_home_folder_reads_the_user_s_rules_once() {
    let home = Home::new();
    home.rule("yes", "event: bash\npattern: ls\naction: approve").run(&["trust", ".."]).exits(0);
    home.bash("ls").is("approve").omits("project");
}

pub fn commands(home: &Home) -> Vec<String> {
    let help = home.run(&["--help"]).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn every_command_has_help_with_an_example() {
    let home = Home::new();
    assert_eq!(commands(&home).len(), 18);
    for command in commands(&home) {
        home.run(&[&command, "--help"]).exits(0).says("Example:").says(&format!("steerhook {command}"));
    }
    home.run(&["completions", "zsh"]).exits(0).says("#compdef steerhook");
}

#[test]
fn control_characters_never_reach_a_terminal_and_no_color_is_honoured() {
    let mut home = Home::new();
    home.write(
        "~/.claude/steerhook/r.md",
        "---\nname: a\x1b]0;x\x07\npattern: x\nkey\u{9b}: \x1b[2J\nexamples:\n  pass: [x]\n---\n\x1b[2J\u{9b}\u{202e}",
    );
    home.env.push(("CLICOLOR_FORCE".into(), "1".into()));
    let all = [
        &["list"][..],
        &["check"],
        &["test"],
        &["eval", "--explain", "--bash", "x '\x1b[2J \x07'"],
        &["disable", "\x1b[2J"],
    ];
    for args in all {
        home.run(args).omits("\x1b[2J").omits("\x07").omits("\u{9b}").omits("\u{202e}");
    }
    home.run(&["check"]).says("\x1b[");
    home.env.push(("NO_COLOR".into(), "1".into()));
    all.iter().for_each(|args| _ = home.run(args).omits("\x1b"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = Home::new();
    home.blocks("r", "^x");
    for args in [
        &["list"][..],
        &["check", "--json"],
        &["completions", "bash"],
        &["eval", "--bash", "x"],
        &["packs"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = home.command(BINARY).args(args).stdout(writer).output().unwrap();
        assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()), "{args:?}");
    }
}
