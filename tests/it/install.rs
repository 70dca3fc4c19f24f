//! `install` and `uninstall`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

mod one_step;

pub const SETTINGS: &str = "~/.claude/settings.json";
const COPY: &str = if cfg!(windows) { "~/AppData/Local/steerhook/bin" } else { "~/.local/share/steerhook/bin" };

pub fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_str(&home.read(name)).unwrap()
}

pub fn change_json(home: &Home, name: &str, change: impl FnOnce(&mut Value)) {
    let mut values = if home.path(name).exists() { read_json(home, name) } else { json!({}) };
    change(&mut values);
    home.write(name, format!("{values:#}"));
}

fn executable(home: &Home, name: &str) -> PathBuf {
    home.path(&format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// Puts the program at this path, and runs `install` from there.
pub fn install_from(home: &Home, name: &str, args: &[&str]) -> Ran {
    let file = executable(home, name);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    if !file.exists() {
        place_program(home, &file);
    }
    finish(home.command(file).arg("install").args(args), b"").exits(0)
}

/// Each handler for an event, as its JSON.
fn handlers(home: &Home, event: &str) -> Vec<String> {
    let groups = read_json(home, SETTINGS)["hooks"][event].take();
    groups
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|group| group["hooks"].as_array().unwrap())
        .map(Value::to_string)
        .collect()
}

#[test]
fn install_registers_each_event_and_a_second_run_changes_nothing() {
    let home = Home::new();
    home.run(&["install", "--dry-run"]).exits(0).says("Would register").says("onFailure");
    assert!(!home.path("~/.claude").exists() && !home.path(COPY).exists());
    home.run(&["install"]).exits(0).says("Your rules are enforced here").omits("warn");
    let hooks = &read_json(&home, SETTINGS)["hooks"];
    let mut events: Vec<&str> = hooks.as_object().unwrap().keys().map(String::as_str).collect();
    events.sort();
    assert_eq!(
        events.join(" "),
        "PostToolBatch PostToolUse PostToolUseFailure PreSkillShellCommand PreToolUse SessionStart Stop SubagentStop UserPromptSubmit"
    );
    assert_eq!([&hooks["PreToolUse"][0]["matcher"], &hooks["PreToolUse"][0]["hooks"][0]["onFailure"]], ["*", "block"]);
    assert!(home.path("~/.claude/commands/steerhook/add.md").exists());
    assert!(home.path("~/.claude/skills/steerhook-rules/SKILL.md").exists());
    let before = home.read(SETTINGS);
    home.run(&["install"]).says("already registered").omits("wrote").omits("Copied");
    assert_eq!(home.read(SETTINGS), before);
}

#[test]
fn a_program_in_a_cache_or_a_versioned_folder_is_copied() {
    for folder in [
        "~/.npm/_npx/5f2c/node_modules/steerhook-linux-x64/bin",
        "~/.cache/uv/archive-v0/a1B2/bin",
        "~/Library/Caches/pipx/a1/bin",
        "~/.nvm/versions/node/v22.1.0/lib/node_modules/steerhook/bin",
        "node_modules/steerhook-linux-x64/bin",
    ] {
        let home = Home::new();
        install_from(home.blocks("r", "x"), &format!("{folder}/steerhook"), &[]).says("Copied this program");
        std::fs::remove_dir_all(home.path(folder)).unwrap();
        home.run(&["doctor"]).exits(0).omits("warn");
        home.run(&["uninstall"]).exits(0);
        assert!(!executable(&home, &format!("{COPY}/steerhook")).exists());
    }
}

#[test]
fn a_program_in_a_folder_that_lasts_is_registered_where_it_is() {
    for folder in ["~/.cargo/bin", "~/my tools", "~/.npm-global/lib/node_modules/steerhook/node_modules/x/bin"] {
        let home = Home::named("dev-1.5");
        install_from(home.blocks("r", "x"), &format!("{folder}/steerhook"), &[]).omits("Copied");
        assert!(handlers(&home, "Stop")[0].contains(&folder[1..]), "{}", home.read(SETTINGS));
        home.run(&["doctor"]).exits(0);
    }
}

#[cfg(unix)]
#[test]
fn a_package_manager_s_link_is_preferred_to_its_versioned_folder() {
    let home = Home::new();
    let cellar = "~/Cellar/steerhook/0.2.0/bin/steerhook";
    home.link("../../bin/steerhook", cellar);
    install_from(&home, cellar, &[]).omits("Copied");
    assert!(handlers(&home, "Stop")[0].contains(&text(&home.bin.join("steerhook"))));
}

#[test]
fn install_keeps_what_the_user_changed_and_replaces_a_program_that_was_renamed() {
    for old_name in ["steerhook-linux-x64", "guard"] {
        let home = Home::new();
        install_from(&home, &format!("~/tools/{old_name}"), &[]);
        change_json(&home, SETTINGS, |settings| {
            let group = &mut settings["hooks"]["PreToolUse"][0];
            group["matcher"] = "Bash".into();
            group["hooks"][0]["timeout"] = 45.into();
            group["hooks"][0]["statusMessage"] = "Checking".into();
            settings["hooks"]["PreSkillShellCommand"][0]["hooks"][0].as_object_mut().unwrap().remove("onFailure");
        });
        let before = home.read(SETTINGS);
        std::fs::rename(executable(&home, &format!("~/tools/{old_name}")), executable(&home, "~/tools/steerhook"))
            .unwrap();
        install_from(&home, "~/tools/steerhook", &[]).says("only for `Bash`");
        assert_eq!(home.read(SETTINGS), before.replace(old_name, "steerhook"));
    }
}

#[test]
fn a_wrapped_command_is_kept_mended_and_given_the_new_events() {
    let home = Home::new();
    let wrapped = json!({ "type": "command", "command": "LOG=1 nice /gone/steerhook hook 2>>log" });
    let repeat = json!({ "type": "command", "command": "/also/gone/steerhook hook" });
    let hooks = json!({ "hooks": { "PreToolUse": [{ "hooks": [wrapped, repeat] }] } });
    install_from(home.write(SETTINGS, hooks.to_string()), "~/tools/steerhook", &[]);
    let command = format!("LOG=1 nice {} hook 2>>log", text(&executable(&home, "~/tools/steerhook")));
    for event in ["PreToolUse", "PostToolUse"] {
        assert!(matches!(&handlers(&home, event)[..], [only] if only.contains(&command)), "{}", home.read(SETTINGS));
    }
    home.run(&["uninstall"]).exits(0).says("A handler of your own");
}

#[test]
fn uninstall_removes_only_what_install_added() {
    let home = Home::new();
    let theirs = json!({ "type": "command", "command": "my-steerhook-log hook" });
    let moved = json!({ "type": "command", "command": "/gone/steerhook", "args": ["hook"] });
    let with = |handlers: Value| json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": handlers }] } });
    home.write(SETTINGS, with(json!([theirs, moved])).to_string()).blocks("mine", "x");
    home.run(&["install"]).exits(0);
    assert!(!home.read(SETTINGS).contains("/gone/"));
    home.write("~/.claude/commands/steerhook/list.md", "Mine now.").run(&["uninstall"]).exits(0).says("kept your");
    assert_eq!(read_json(&home, SETTINGS), with(json!([theirs])));
    let left = ["commands/steerhook/list.md", "steerhook/mine.md", "commands/steerhook/add.md", "skills"];
    assert_eq!(left.map(|name| home.path(&format!("~/.claude/{name}")).exists()), [true, true, false, false]);
}

#[test]
fn uninstall_removes_an_empty_file_only_if_install_made_it() {
    for (agent, file, empty) in [("claude", SETTINGS, "{}"), ("cursor", "~/.cursor/hooks.json", r#"{"version":1}"#)] {
        let home = Home::new();
        let run = |command| drop(home.run(&[command, "--agent", agent]).exits(0));
        run("install");
        run("uninstall");
        assert!(!home.path(file).exists());

        run("install");
        change_json(&home, file, |settings| settings["model"] = "mine".into());
        run("uninstall");
        assert_eq!(read_json(&home, file)["model"], "mine");

        // The user's own file takes the place of one that `install` made.
        std::fs::remove_file(home.path(file)).unwrap();
        run("install");
        home.write(file, empty);
        run("install");
        run("uninstall");
        assert_eq!(read_json(&home, file).to_string(), empty);
    }
}

#[test]
fn the_user_s_text_survives_install_and_uninstall() {
    let text = "\u{FEFF}// Mine\r\n{\r\n\t\"big\": 123456789012345678901234567890, /* why */\r\n\t\"odd\": [1.50, 1e400, \
                \"\\u00e9\\/\"],\r\n\t\"last\": {}\r\n}\r\n";
    for (agent, file) in [("claude", SETTINGS), ("gemini", "~/.gemini/settings.json"), ("codex", "~/.codex/hooks.json")]
    {
        let home = Home::new();
        let ran = install_from(home.write(file, text), "~/tools/steerhook", &["--agent", agent]);
        assert_eq!(ran.out.contains("it has comments"), agent != "gemini", "{}", ran.out);
        let installed = home.read(file);
        assert!(installed.starts_with(&text[..text.len() - 5]), "{installed}");
        assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
        home.run(&["uninstall", "--agent", agent]).exits(0).says("Removed");
        assert_eq!(home.read(file), text);
    }
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    for (text, cause) in [
        ("{\n  \"a\": 1,\n}", "settings.json:2"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": {"Stop": {}}}"#, "a list for each event"),
    ] {
        let home = Home::new();
        home.write(SETTINGS, text).run(&["install"]).exits(1).says(cause);
        home.run(&["uninstall"]);
        home.run(&["doctor"]).exits(1);
        assert_eq!(home.read(SETTINGS), text);
        assert!(!home.path("~/.claude/commands").exists());
    }
}

#[cfg(unix)]
#[test]
fn read_only_settings_are_left_alone() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    let set_mode = |mode| std::fs::set_permissions(home.path(SETTINGS), PermissionsExt::from_mode(mode)).unwrap();
    home.write(SETTINGS, "{}");
    set_mode(0o444);
    home.run(&["install"]).exits(1).says("settings.json").says("is read-only");
    home.run(&["install", "--dry-run"]).exits(0).says("onFailure");
    assert_eq!(home.read(SETTINGS), "{}");

    set_mode(0o644);
    home.run(&["install"]).exits(0);
    set_mode(0o444);
    let registered = home.read(SETTINGS);
    home.run(&["install"]).exits(0).says("already registered");
    home.run(&["uninstall"]).exits(1).says("is read-only");
    assert_eq!(home.read(SETTINGS), registered);
}

#[test]
fn installs_at_the_same_time_register_the_hook_once() {
    let home = Home::new();
    std::thread::scope(|scope| {
        let runs: Vec<_> = (0..6).map(|_| scope.spawn(|| home.run(&["install"]).exits(0))).collect();
        let registered = runs.into_iter().map(|run| run.join().unwrap()).filter(|ran| ran.out.contains("Registered"));
        assert_eq!(registered.count(), 1);
    });
    assert_eq!(handlers(&home, "PreToolUse").len(), 1);
}

#[test]
fn a_project_s_hook_goes_in_its_root_and_names_nothing_on_this_machine() {
    let home = Home::new();
    home.write(".git/HEAD", "ref: refs/heads/main\n").write("src/a", "");
    for (agent, file) in [
        ("claude", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".github/hooks/steerhook.json"),
        ("cursor", ".cursor/hooks.json"),
        ("pi", ".pi/extensions/steerhook.ts"),
        ("opencode", ".opencode/plugins/steerhook.ts"),
    ] {
        let args = ["install", "--project", "--agent", agent];
        finish(home.command(program()).args(args).current_dir(home.path("src")), b"")
            .exits(0)
            .says("commit these files");
        let written = home.read(file).split("};").next().unwrap().to_owned();
        assert!(!written.contains("failClosed"));
        assert!(written.contains("--project") && !written.contains('/') && !written.contains("onFailure"), "{written}");
        home.run(&["uninstall", "--project", "--agent", agent]).exits(0).says("Removed");
        assert!(!home.path(file).exists());
    }
    assert!(!home.path("~/.claude").exists() && !home.path(COPY).exists());
    finish(home.command(program()).args(["install", "--project"]).current_dir(&home.home), b"").exits(1).says("home");
}

#[cfg(unix)]
#[test]
fn install_writes_through_a_link_in_the_config_folder_from_an_awkward_path() {
    use std::os::unix::fs::PermissionsExt;
    let mut home = Home::named("it's $my `home`");
    home.env.push(("CLAUDE_CONFIG_DIR".into(), text(&home.path("~/my config"))));
    home.write("~/dotfiles/s.json", "{}").link("~/my config/settings.json", "~/dotfiles/s.json");
    std::fs::set_permissions(home.path("~/dotfiles/s.json"), PermissionsExt::from_mode(0o640)).unwrap();
    install_from(&home, "~/steerhook", &[]);
    assert!(home.path("~/my config/settings.json").is_symlink() && !home.path("~/.claude").exists());
    assert_eq!(home.path("~/dotfiles/s.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    home.run(&["add", "git"]).exits(0);
    home.run(&["doctor"]).exits(0).says("applied a test rule");
    std::fs::remove_file(home.path("~/steerhook")).unwrap();
    home.run(&["doctor"]).exits(1).says("has moved or is gone");
}

#[cfg(unix)]
#[test]
fn a_repository_s_link_cannot_lead_install_to_another_file() {
    let home = Home::new();
    home.write("~/other.json", "{}").link(".claude/settings.json", "~/other.json");
    home.run(&["install", "--project"]).exits(1).says("leads out of the project");
    assert_eq!(home.read("~/other.json"), "{}");
}

#[cfg(windows)]
#[test]
fn on_windows_no_command_needs_sh() {
    let home = Home::named("O'Brien Family");
    let program = text(&executable(&home, "~/my tools/steerhook"));
    install_from(&home, "~/my tools/steerhook", &[]);
    let handler = &read_json(&home, SETTINGS)["hooks"]["Stop"][0]["hooks"][0];
    assert_eq!((&handler["command"], &handler["args"]), (&json!(program), &json!(["hook"])));
    install_from(&home, "~/my tools/steerhook", &["--agent", "codex"]);
    let line = &read_json(&home, "~/.codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"];
    assert_eq!(*line, format!("& '{}' hook --agent codex", program.replace('\'', "''")));
}
