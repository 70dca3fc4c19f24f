//! The commands that manage rules and packs, what every command has in common, and the pages made from their help.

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
fn add_takes_along_the_modules_that_a_rule_needs() {
    let home = Home::new();
    home.write(".claude/steerhook/team/r.md", "---\nevent: bash\nlua: return block(require('team.words').no)\n---\n")
        .write(".claude/steerhook/lib/team/words.lua", "return { no = require \"plain\" }")
        .write(".claude/steerhook/lib/plain.lua", "return 'From a module.'")
        .write(".claude/steerhook/lib/unused.lua", "");
    home.run(&["add", "r"]).exits(0).says("words.lua").says("plain.lua").omits("unused");
    std::fs::remove_dir_all(home.path(".claude")).unwrap();
    home.bash("ls").is("block").says("From a module.");
}

#[test]
fn a_pack_is_recorded_by_name_and_remove_undoes_that() {
    let home = Home::new();
    home.run(&["disable", "no-force-push"]).exits(1).says("steerhook add git");
    home.run(&["add", "git"]).exits(0).says("Added git");
    home.run(&["add", "git"]).exits(0).says("Already have");
    let packs = home.run(&["packs", "--json"]).json();
    assert!(packs.as_array().unwrap().iter().all(|pack| pack["added"] == (pack["name"] == "git")));
    assert_eq!(std::fs::read_dir(home.path("~/.claude/steerhook")).unwrap().count(), 1);

    home.run(&["disable", "git"]).exits(0);
    home.run(&["enable", "no-force-push"]).exits(0);
    home.bash("git commit -n -m x").is("pass");
    home.bash("git push -f").is("block");
    home.run(&["remove", "no-force-push"]).exits(1).says("comes with its pack");
    home.run(&["remove", "git"]).exits(0).says("Removed");
    home.bash("git push -f").is("pass");
    home.run(&["add", "git"]).exits(0).omits("off");
    home.bash("git commit -n -m x").is("block");
    home.run(&["add", "auto-approve"]).says("permission");

    let home = Home::new();
    home.run(&["add", "no-force-push"]).exits(0).says("1 rule");
    home.bash("git commit -n -m x; git push -f").is("block").omits("no-skipping-hooks");
}

#[test]
fn set_changes_what_a_rule_does_and_not_what_its_examples_expect() {
    let home = Home::new();
    home.predicate("if input.command == 'x' then return block('No.') end").run(&["add", "git", "read-only"]).exits(0);
    for (action, outcome) in [("ask", "ask"), ("warn", "warn"), ("default", "block")] {
        home.run(&["set", "no-force-push", action]).exits(0);
        home.run(&["set", "lua", action]).exits(0);
        home.bash("git push -f").is(outcome);
        home.bash("x").is(outcome);
        home.run(&["test", "no-force-push"]).exits(0);
    }
    home.run(&["set", "git", "ask"]).exits(0);
    home.run(&["list", "no-force-push"]).says("pack git; set to ask");
    home.run(&["set", "read-only", "block"]).exits(1).says("nothing to set");
    home.run(&["set", "git", "approve"]).exits(2);
}

#[test]
fn an_ejected_rule_replaces_the_shipped_one_until_it_is_deleted() {
    let (home, file) = (Home::new(), "~/.claude/steerhook/no-force-push.md");
    home.run(&["add", "git"]).exits(0);
    home.run(&["new", "no-force-push"]).exits(1).says("steerhook eject");
    home.run(&["eject", "git"]).exits(1).says("is a pack");
    home.run(&["eject", "no-force-push"]).exits(0);
    assert_eq!(home.read(file).replace('\r', ""), home.run(&["show", "no-force-push"]).says("replaces").out);
    home.write(file, home.read(file).replace("action: block", "action: warn"));
    home.bash("git push -f").is("warn");
    home.run(&["eject", "no-force-push"]).exits(1).says("already exists");
    std::fs::remove_file(home.path(file)).unwrap();
    home.bash("git push -f").is("block");
}

#[test]
fn a_name_stands_wherever_a_path_does() {
    let home = Home::new();
    home.blocks("team/mine", "^x").write("git/notes.txt", "");
    for name in ["mine", "team", "git", "no-force-push"] {
        for command in ["test", "check", "show"] {
            home.run(&[command, name]).exits(0);
        }
        let is_own = matches!(name, "mine" | "team");
        let listed = home.run(&["list", name, "--json"]).json();
        assert_eq!(listed[0]["source"], if is_own { "user" } else { "pack" });
        home.run(&["eval", name, "--bash", if is_own { "x" } else { "git push -f" }, "--expect", "block"]).exits(0);
    }
    home.run(&["test", "mien"]).exits(1).says("did you mean `mine`?");
}

#[test]
fn new_and_eject_can_write_into_the_project() {
    let home = Home::new();
    home.git(&["init", "-q"]).write("src/a", "");
    finish(home.command(BINARY).current_dir(home.path("src")).args(["new", "ours", "--lua", "--project"]), b"")
        .exits(0);
    home.run(&["add", "--project", "git"]).exits(0);
    home.run(&["eject", "--project", "no-force-push"]).exits(0);
    home.run(&["test", ".claude/steerhook/ours.md"]).exits(0).says("3 passed");
    home.run(&["list", "--project"]).says("project's pack git").says("project; replaces").says("steerhook trust");
    assert!(!home.path("~/.claude/steerhook").exists());
    finish(home.command(BINARY).current_dir(&home.home).args(["new", "a", "--project"]), b"")
        .exits(1)
        .says("home folder");
}

#[test]
fn parallel_changes_are_all_kept_and_so_is_the_rest_of_the_file() {
    let (home, file) = (Home::new(), "~/.claude/steerhook/steerhook.json");
    home.write(file, "\u{FEFF}{\r\n  // Mine.\r\n  \"serial\": 123456789012345678901234567890\r\n}\r\n");
    let packs = home.run(&["packs", "--json"]).json();
    std::thread::scope(|scope| {
        for pack in packs.as_array().unwrap() {
            scope.spawn(|| home.run(&["add", pack["name"].as_str().unwrap()]).exits(0));
        }
    });
    assert!(home.run(&["packs", "--json"]).json().as_array().unwrap().iter().all(|pack| pack["added"] == true));
    assert!(home.read(file).contains("  // Mine.\r\n  \"serial\": 123456789012345678901234567890,\r\n"));
}

#[test]
fn settings_that_cannot_be_read_are_loud_and_never_overwritten() {
    let (home, file) = (Home::new(), "~/.claude/steerhook/steerhook.json");
    for (contents, cause) in [
        ("{\n  \"packs\": [\"git\"\n", "damaged"),
        (r#"{ "rules": { "a": { "action": "stop" } } }"#, "unknown variant `stop`"),
        (r#"{ "version": 2 }"#, "newer steerhook"),
    ] {
        home.write(file, contents).bash("ls").is("ask").says(cause);
        home.run(&["add", "git"]).exits(1).says(cause);
        assert_eq!(home.read(file), contents);
    }
    home.write(file, r#"{ "packs": ["git", "from-the-future"] }"#).bash("git push -f").is("block");
    home.run(&["list"]).says("this version does not have");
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
    assert_eq!(commands(&home).len(), 25);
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

/// Holds what follows the marker in a page to `generated`. With `STEERHOOK_BLESS=1`, it rewrites the page instead.
fn holds_page(name: &str, generated: &str) {
    const MARKER: &str =
        "<!-- The rest is generated. To renew it: STEERHOOK_BLESS=1 cargo test --test it manage::the_page -->\n";
    let path = std::path::Path::new(ROOT).join("docs").join(name);
    let page = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    let (written, present) = page.split_once(MARKER).unwrap();
    if std::env::var_os("STEERHOOK_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(path, [written, MARKER, generated].concat()).unwrap();
    } else {
        assert_eq!(present, generated, "{name} is out of date; run this test with STEERHOOK_BLESS=1");
    }
}

#[test]
fn the_page_on_packs_is_made_from_the_packs() {
    let (home, mut page) = (Home::new(), String::new());
    let field = |item: &serde_json::Value, key: &str| item[key].as_str().unwrap().to_owned();
    for pack in home.run(&["packs", "--json"]).json().as_array().unwrap() {
        let name = field(pack, "name");
        page += &format!("\n## `{name}`\n\n{}\n\n", field(pack, "description"));
        if pack["notice"] != "" {
            page += &format!("{}\n\n", field(pack, "notice"));
        }
        let mut rules = Vec::new();
        for rule in home.run(&["list", &name, "--json"]).json().as_array().unwrap() {
            assert_eq!(
                rule["file"],
                format!("pack:{name}/{}.md", field(rule, "name")),
                "a rule is named as its file is"
            );
            assert!(rule["error"].is_null() && rule["description"] != "", "{rule}");
            rules.push(format!("[{0}](../rules/{name}/{0}.md)", field(rule, "name")));
        }
        page += &format!("Rules:\n{}\n", rules.join(",\n"));
    }
    holds_page("packs.md", &page);
}

#[test]
fn the_page_on_commands_is_made_from_their_help() {
    let (home, mut page) = (Home::new(), String::new());
    for command in commands(&home) {
        let help = home.run(&[&command, "--help"]).out.replace("steerhook.exe", "steerhook");
        let (about, rest) = help.split_once("\n\nUsage: ").unwrap();
        let (rest, examples) = rest.split_once("Example:\n").unwrap();
        let examples: String = examples.lines().map(|line| format!("{}\n", line.trim())).collect();
        page += &format!("\n## `steerhook {command}`\n\n{}.\n\n```sh\n{examples}```\n", about.trim_end_matches('.'));

        // The usage and the lists of arguments and options come first, and then any prose.
        let (mut usage, mut prose) = (Vec::new(), String::new());
        for part in rest.trim_end().split("\n\n") {
            if usage.is_empty()
                || part.starts_with([' '])
                || part.lines().next().is_some_and(|line| line.ends_with("s:"))
            {
                let lines = part.lines().filter(|line| !line.contains("--help") && !line.contains("Print help"));
                usage.push(lines.map(str::trim_end).collect::<Vec<_>>().join("\n"));
            } else {
                prose += &format!("\n{part}\n");
            }
        }
        usage.retain(|part| !part.is_empty() && part != "Options:");
        page += &format!("{prose}\n```text\n{}\n```\n", usage.join("\n\n"));
    }
    holds_page("commands.md", &page);
}

#[test]
fn an_ejected_rule_keeps_its_name_within_its_pack() {
    let home = Home::new();
    home.run(&["add", "git"]).exits(0);
    home.run(&["eject", "no-force-push"]).exits(0);
    home.run(&["disable", "git/no-force-push"]).exits(0);
    home.bash("git push -f").is("pass");
}

#[test]
fn list_shows_no_rule_of_an_untrusted_project_as_on() {
    let home = Home::new();
    home.write(".claude/steerhook/ours.md", "---\nevent: bash\npattern: ^ship\n---\nNo.\n");
    home.run(&["add", "--project", "no-force-push"]).exits(0);
    let states = |args: &[&str]| -> Vec<String> {
        let listed = home.run(&[&["list"], args].concat()).exits(0).out;
        let rows = listed.lines().filter(|row| row.starts_with("ours ") || row.starts_with("no-force-push "));
        rows.map(|row| row.split_whitespace().nth(1).unwrap().to_owned()).collect()
    };
    let ways = [&["--project"][..], &[".claude/steerhook"], &["ours", "no-force-push"]];
    ways.iter().for_each(|args| assert_eq!(states(args), ["waits", "waits"], "{args:?}"));
    assert_eq!(home.run(&["list", "--project", "--json"]).json()[0]["overrides"], json!(["not trusted"]));

    home.run(&["trust"]).exits(0);
    ways.iter().for_each(|args| assert_eq!(states(args), ["on", "on"], "{args:?}"));
    home.run(&["list"]).omits("not trusted");
}

#[test]
fn log_suggests_a_name_for_one_that_no_rule_has() {
    let home = Home::new();
    home.blocks("no-ship", "^ship").blocks("no-fly", "^fly").bash("ship").is("block");
    home.run(&["log", "no-fli"]).exits(0).says("did you mean `no-fly`?");
    assert_eq!(home.run(&["log", "no-fli", "--json"]).says("did you mean").json(), json!([]));
    home.run(&["log", "no-fly"]).says("no such entry").omits("No rule here");

    // The log remembers a rule that has gone.
    std::fs::remove_file(home.path("~/.claude/steerhook/no-ship.md")).unwrap();
    home.run(&["log", "no-shop"]).says("did you mean `no-ship`?");
    home.run(&["log", "no-ship"]).says("block").omits("No rule here");
}
