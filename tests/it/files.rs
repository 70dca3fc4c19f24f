//! Files as people really save them.

use serde_json::json;

use crate::support::*;

const RULE: &str = "---\nname: règle 設定\nevent: bash\naction: block\nconditions:\n  - field: command\n    pattern: ^café\\b\nlua: |\n  if true then\n    return true\n  end\n---\nNon.\nMerci.\n";

fn as_saved(clean: &str) -> Vec<String> {
    vec![
        clean.to_owned(),
        format!("\u{FEFF}{clean}"),
        format!("\n\n{clean}\n\n"),
        clean.replace('\n', "\r\n"),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        clean.replace(": ", ":\t"),
        clean.trim_end().to_owned(),
    ]
}

#[test]
fn a_rule_means_the_same_however_it_is_saved() {
    let retyped = [
        RULE.replace("event: bash", "Event: BASH").replace("field: command", "Field: Command"),
        RULE.replace("action: block", "action:block"),
        RULE.replace("action: block", "action: \"block\"  # yes\n# a note\n"),
        RULE.replace("  - field", "- field").replace("    pattern", "  pattern"),
        RULE.replace("  - field: command\n    pattern: ^café\\b", "  - { field: command, pattern: \"^café\\b\" }"),
        RULE.replace(
            "  - field: command\n    pattern: ^café\\b",
            "  -\n    field: command\n    pattern: >-\n      ^café\\b",
        ),
        RULE.replace("---\nname", "--- \ndescription: note: this has a colon\nname"),
    ];
    for (n, text) in as_saved(RULE).into_iter().chain(retyped).enumerate() {
        let home = Home::named("Zoë's home");
        home.write(&format!("~/.claude/steerhook/my rules/Règle.{}", ["md", "MD"][n % 2]), &text);
        let reply = home.bash("cd x && CAFÉ noir").json();
        assert_eq!(
            reply["hookSpecificOutput"]["permissionDecisionReason"], "**[règle 設定]**\nNon.\nMerci.",
            "{text:?}"
        );
        home.bash("cafés").is("pass");
    }
}

#[test]
fn a_pattern_is_read_as_its_author_typed_it() {
    for (typed, command) in [
        ("!important", "x !important"),
        ("a #b$", "x a\\ #b"),
        ("> /dev/sda", "x > /dev/sda"),
        ("'it''s'", "x it\\'s"),
        (r#""say \"hi\"""#, r#"x; say "hi""#),
        (r#""say "hi"""#, r#"x; say "hi""#),
        (r#"["']x"#, "y 'x'"),
        (r#"'x"#, "y 'x'"),
        ("{a}", "x {a}"),
        ("true", "true"),
    ] {
        assert_eq!(Home::new().blocks("r", typed).bash(command).outcome(), "block", "{typed}");
    }
}

#[test]
fn the_configuration_means_the_same_however_it_is_saved() {
    let retyped =
        ["Wrappers: rtk", "---\nwrappers: [\"rtk\", other]  # mine\n", "wrappers: other, rtk"].map(str::to_owned);
    for text in as_saved("wrappers:\n  - rtk\n  - mise x --\n").into_iter().chain(retyped) {
        let home = Home::new();
        home.blocks("r", "^git stash")
            .write("~/.claude/steerhook/config.yaml", &text)
            .bash("rtk git stash")
            .is("block");
    }
}

#[test]
fn a_sample_payload_means_the_same_however_it_is_saved() {
    let home = Home::new();
    home.blocks("r", "café");
    for text in as_saved(&format!("{:#}\n", bash("café"))) {
        home.write("my sample.json", text).run(&["eval", "--input", "my sample.json", "--expect", "block"]).exits(0);
    }
    home.hook(tool("bash ", serde_json::json!({ "command": "café" }))).is("block");
    home.write("wide.json", b"\xFF\xFE{\0}\0").run(&["eval", "--input", "wide.json"]).exits(1).says("UTF-16");
}

#[test]
fn settings_come_back_byte_for_byte() {
    let clean = format!(
        "{:#}\n",
        json!({ "zebra": "é 設定", "model": 1.5, "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say" }] }] } })
    );
    for text in [
        clean.clone(),
        clean.replace("  ", "\t"),
        clean.replace("  ", "    "),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.trim_end().to_owned(),
    ] {
        let home = Home::new();
        home.write("~/.claude/settings.json", &text).run(&["install"]).exits(0);
        assert!(home.read("~/.claude/settings.json").contains("PreToolUse"));
        home.run(&["uninstall"]).exits(0);
        assert_eq!(home.read("~/.claude/settings.json"), text);
    }
}
