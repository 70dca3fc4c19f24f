//! `install`, `uninstall` and `doctor`.

use serde_json::{Value, json};

use crate::support::*;

const SETTINGS: &str = "~/.claude/settings.json";

fn settings(home: &Home) -> Value {
    serde_json::from_str(&home.read(SETTINGS)).unwrap()
}

#[test]
fn install_registers_three_events_and_a_second_run_changes_nothing() {
    let home = Home::new();
    home.run(&["install", "--dry-run"]).exits(0).says("Would register").says("onFailure");
    assert!(!home.path("~/.claude").exists());
    home.run(&["install"]).exits(0).says("Next:");
    let hooks = &settings(&home)["hooks"];
    assert_eq!(hooks.as_object().unwrap().keys().collect::<Vec<_>>(), ["PreToolUse", "UserPromptSubmit", "Stop"]);
    assert_eq!([&hooks["PreToolUse"][0]["matcher"], &hooks["PreToolUse"][0]["hooks"][0]["onFailure"]], ["*", "block"]);
    assert!(
        home.path("~/.claude/commands/steerhook/add.md").exists()
            && home.path("~/.claude/skills/steerhook-rules/SKILL.md").exists()
    );
    let before = home.read(SETTINGS);
    home.run(&["install"]).says("already registered").omits("wrote");
    assert_eq!(home.read(SETTINGS), before);
}

#[test]
fn uninstall_removes_only_what_install_added() {
    let home = Home::new();
    let theirs = json!({ "type": "command", "command": "my-steerhook-log hook" });
    let moved = json!({ "type": "command", "command": "/gone/steerhook", "args": ["hook"] });
    home.write(
        SETTINGS,
        json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [theirs, moved] }] } }).to_string(),
    )
    .blocks("mine", "x");
    home.run(&["install"]).exits(0);
    assert!(!home.read(SETTINGS).contains("/gone/"));
    home.write("~/.claude/commands/steerhook/list.md", "Mine now.").run(&["uninstall"]).exits(0).says("kept your");
    assert_eq!(settings(&home), json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [theirs] }] } }));
    let left = [
        "commands/steerhook/list.md",
        "steerhook/mine.md",
        "commands/steerhook/add.md",
        "skills",
        ".steerhook-install.json",
    ];
    assert_eq!(left.map(|name| home.path(&format!("~/.claude/{name}")).exists()), [true, true, false, false, false]);
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    for (text, cause) in [
        ("{\n  \"a\": 1, // mine\n}", "settings.json:2"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": {"Stop": {}}}"#, "a list for each event"),
    ] {
        let home = Home::new();
        for command in ["install", "uninstall", "doctor"] {
            home.write(SETTINGS, text).run(&[command]).exits(1).says(cause);
            assert_eq!(home.read(SETTINGS), text);
        }
        assert!(!home.path("~/.claude/commands").exists());
    }
}

#[cfg(unix)]
#[test]
fn install_writes_through_a_link_in_the_config_folder_from_an_awkward_path() {
    use std::os::unix::fs::PermissionsExt;
    let mut home = Home::named("it's $my `home`");
    home.env.push(("CLAUDE_CONFIG_DIR".into(), text(&home.path("~/my config"))));
    home.write("~/dotfiles/s.json", "{}").link("~/my config/settings.json", "~/dotfiles/s.json");
    std::fs::set_permissions(home.path("~/dotfiles/s.json"), PermissionsExt::from_mode(0o640)).unwrap();
    let program = home.path("~/steerhook");
    finish(home.command("cp").arg(BINARY).arg(&program), b"").exits(0);
    finish(home.command(&program).arg("install"), b"").exits(0);
    assert!(home.path("~/my config/settings.json").is_symlink() && !home.path("~/.claude").exists());
    assert_eq!(home.path("~/dotfiles/s.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    home.run(&["doctor"]).exits(0).says("blocked a test event").says("not this program");
    std::fs::remove_file(program).unwrap();
    home.run(&["doctor"]).exits(1).says("has moved or is gone");
}

#[cfg(unix)]
#[test]
fn doctor_fails_only_when_rules_would_not_be_enforced() {
    let never = Home::new();
    never.run(&["doctor"]).exits(1).says("not registered");
    never.write(
        SETTINGS,
        json!({ "hooks": { "Stop": [{ "hooks": [{ "command": "true steerhook hook" }] }] } }).to_string(),
    );
    never.run(&["doctor"]).exits(1).says("Stop: the registered command does not work");
    for (file, contents, code, finding) in [
        (".claude/settings.json", r#"{"disableAllHooks": true}"#, 1, "disableAllHooks"),
        (".claude/settings.local.json", r#"{"env": {"STEERHOOK_RULES_DIR": "/x"}}"#, 1, "overrides your rules folder"),
        ("~/.claude/steerhook/b.md", "---\npattern: (\n---\n", 1, "b.md:2"),
        (".claude/settings.json", r#"{"enabledPlugins": {"hookify@official": true}}"#, 0, "hookify is on"),
        (".claude/hookify.a.local.md", "---\npattern: a\n---\nNo.", 0, "hookify.a.local.md"),
    ] {
        let home = Home::new();
        home.blocks("r", "x").run(&["install"]).exits(0);
        home.run(&["doctor"]).exits(0).omits("warn");
        home.write(file, contents).run(&["doctor"]).exits(code).says(finding);
    }
    for (edit, finding) in [(r#""timeout": "10""#, "must be a number"), (r#""async": true"#, "with `async`")] {
        let home = Home::new();
        home.run(&["install"]).exits(0);
        home.write(SETTINGS, home.read(SETTINGS).replace(r#""timeout": 10"#, edit))
            .run(&["doctor"])
            .exits(1)
            .says(finding);
    }
}
