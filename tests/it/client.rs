//! The real Claude Code against a mock API, with a cleared environment and a dummy key.
//!
//! These tests are ignored by default. `STEERHOOK_TEST_CLAUDE` names the `claude` of an installed npm package,
//! and `STEERHOOK_TEST_OLD_CLAUDE` one from before the exec form; `.ci/run` installs both.

use serde_json::{Value, json};

use crate::mock_api::{MockApi, SUBAGENT};
use crate::support::*;

struct Session {
    ran: Ran,
    requests: Vec<Value>,
}

impl Session {
    /// All that the model was sent in the conversation, at its last turn.
    fn heard(&self) -> String {
        self.requests.last().map(|request| request["messages"].to_string()).unwrap_or_default()
    }
}

fn with_client(variable: &str) -> Home {
    let home = Home::named("my home");
    let client = std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"));
    std::os::unix::fs::symlink(client, home.bin.join("claude")).unwrap();
    std::os::unix::fs::symlink(which::which("node").unwrap(), home.bin.join("node")).unwrap();
    home
}

/// Installed from a folder with a space in its name.
fn installed(variable: &str) -> Home {
    let home = with_client(variable);
    let program = home.path("~/my tools/steerhook");
    std::fs::create_dir(home.path("~/my tools")).unwrap();
    finish(home.command("cp").arg(BINARY).arg(&program), b"").exits(0);
    finish(home.command(&program).arg("install"), b"").exits(0);
    home
}

fn current() -> Home {
    installed("STEERHOOK_TEST_CLAUDE")
}

fn claude(home: &Home, url: &str, args: &[&str], stdin: &str) -> Ran {
    std::fs::create_dir_all(home.path("~/tmp")).unwrap();
    let mut command = home.command(home.bin.join("claude"));
    command
        .env_remove("CLAUDE_PROJECT_DIR")
        .env("TMPDIR", home.path("~/tmp"))
        .env("ANTHROPIC_API_KEY", "dummy")
        .env("ANTHROPIC_BASE_URL", url);
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_AUTOUPDATER", "1");
    finish(command.args(args), stdin.as_bytes())
}

fn play(home: &Home, prompt: &str, scripts: [Vec<Value>; 2], args: &[&str]) -> Session {
    let api = MockApi::start(scripts);
    let args = [&["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "default"], args].concat();
    Session { ran: claude(home, &api.url(), &args, prompt).exits(0), requests: api.requests() }
}

/// With `touch` allowed, so that only a rule can stop it.
fn touch(home: &Home, commands: &[&str]) -> Session {
    play(
        home,
        "Go",
        [commands.iter().map(|command| bash(command)).collect(), vec![]],
        &["--allowedTools", "Bash(touch:*)"],
    )
}

fn shows_block_and_warning(home: &Home) {
    home.blocks("no-b", "touch b").rule("mind-c", "event: bash\npattern: touch c");
    let session = touch(home, &["touch a", "touch b", "touch c"]);
    assert_eq!(["a", "b", "c"].map(|name| home.path(name).exists()), [true, false, true]);
    assert!(session.heard().contains("Advice from no-b."), "{}", session.heard());
}

#[test]
#[ignore = "needs the real client"]
fn a_blocked_call_does_not_run_and_the_model_reads_block_and_warning() {
    let home = current();
    assert!(home.read("~/.claude/settings.json").contains("\"args\""));
    shows_block_and_warning(&home);
    assert!(touch(&home, &["touch c"]).heard().contains("Advice from mind-c."));
    home.run(&["doctor"]).exits(0);
}

#[test]
#[ignore = "needs the real client"]
fn an_old_client_gets_the_shell_form_and_obeys_it() {
    let home = installed("STEERHOOK_TEST_OLD_CLAUDE");
    assert!(!home.read("~/.claude/settings.json").contains("\"args\""));
    shows_block_and_warning(&home);
    let stats = home.run(&["stats", "--json"]).json();
    assert_eq!(stats["rules"][0]["name"], "no-b", "{stats}");
}

#[test]
#[ignore = "needs the real client"]
fn monitor_is_a_shell_and_a_missing_program_stops_calls() {
    let home = current();
    home.blocks("no-b", "touch b");
    let monitor = tool("Monitor", json!({ "command": "touch b", "description": "x", "timeout_ms": 1000 }));
    assert!(
        play(&home, "Go", [vec![monitor], vec![]], &["--allowedTools", "Monitor,Bash"])
            .heard()
            .contains("Advice from no-b.")
    );
    std::fs::remove_file(home.path("~/my tools/steerhook")).unwrap();
    touch(&home, &["touch a"]);
    assert!(!home.path("a").exists() && !home.path("b").exists());
}

#[test]
#[ignore = "needs the real client"]
fn only_approve_skips_the_permission_prompt() {
    let home = current();
    home.rule("fine", "event: bash\npattern: touch allowed\nlua: return allow('Noted.')");
    home.rule("yes", "event: bash\npattern: touch approved\\w*\naction: approve");
    let calls = ["touch allowed", "touch approved", "touch approved2 && touch other"].map(bash).to_vec();
    assert!(play(&home, "Go", [calls, vec![]], &[]).heard().contains("Noted."));
    assert_eq!(
        ["allowed", "approved", "approved2", "other"].map(|name| home.path(name).exists()),
        [false, true, false, false]
    );
}

#[test]
#[ignore = "needs the real client"]
fn a_rewritten_call_runs_as_rewritten_and_is_remembered_so() {
    let home = current();
    home.rule("rename", "event: bash\npattern: touch old\naction: rewrite\nreplacement: touch new");
    home.rule("saw", "event: stop\naction: block\nconditions:\n  - field: commands_run\n    pattern: touch new");
    let heard = touch(&home, &["touch old", "touch wait", "touch more"]).heard();
    assert!(home.path("new").exists() && !home.path("old").exists());
    assert!(heard.contains("command: touch new") && heard.contains("Advice from saw."), "{heard}");
}

#[test]
#[ignore = "needs the real client"]
fn prompt_and_stop_rules_work() {
    let home = current();
    home.rule("secret", "event: prompt\npattern: hunter2\naction: block")
        .rule("deploy", "event: prompt\npattern: deploy");
    let rejected = play(&home, "it is hunter2", [vec![], vec![]], &[]);
    assert!(rejected.requests.is_empty());
    rejected.ran.says("Advice from secret.").omits("hunter2");

    home.rule("mild", "event: stop");
    let warned = play(&home, "deploy it", [vec![], vec![]], &[]);
    assert!(warned.heard().contains("Advice from deploy."));
    assert_eq!(warned.requests.len(), 1, "a warning on stop must not start another turn");

    home.rule("again", "event: stop\naction: block");
    let sent_back = play(&home, "Go", [vec![], vec![]], &[]);
    assert!(sent_back.heard().contains("Advice from again."));
    assert_eq!(sent_back.requests.len(), 2, "once a turn");
}

fn shows_commands(home: &Home) {
    for (name, words) in [
        ("add", "Write a steerhook rule"),
        ("list", "Run `steerhook list`"),
        ("configure", "Help the user choose"),
        ("help", "Answer the user"),
    ] {
        let heard = play(home, &format!("/steerhook:{name} about pnpm"), [vec![], vec![]], &[]).heard();
        assert!(heard.contains(words) && heard.contains("steerhook-rules"), "/steerhook:{name}: {heard}");
    }
    let skills = play(home, "Go", [vec![], vec![]], &[]).requests[0].to_string();
    assert!(skills.contains("The format of steerhook rules"));
}

#[test]
#[ignore = "needs the real client"]
fn install_brings_the_slash_commands_and_the_skill() {
    shows_commands(&current());
}

#[test]
#[ignore = "needs the real client"]
fn the_plugin_works_alone_and_never_runs_the_hook_twice() {
    let home = with_client("STEERHOOK_TEST_CLAUDE");
    let api = MockApi::start([vec![], vec![]]);
    for args in [
        &["validate", "--strict", ROOT][..],
        &["validate", "--strict", &format!("{ROOT}/plugin")],
        &["marketplace", "add", ROOT],
        &["install", "steerhook@steerhook"],
    ] {
        claude(&home, &api.url(), &[&["plugin"], args].concat(), "").exits(0);
    }
    touch(&home, &["touch early"]).ran.says("cargo install");
    assert!(home.path("early").exists());

    std::os::unix::fs::symlink(BINARY, home.bin.join("steerhook")).unwrap();
    shows_block_and_warning(&home);
    shows_commands(&home);
    home.run(&["doctor"]).exits(0);
    home.run(&["install"]).exits(0);
    assert_eq!(touch(&home, &["touch c"]).heard().matches("Advice from mind-c.").count(), 1);
}

#[test]
#[ignore = "needs the real client"]
fn replay_and_stats_count_what_really_happened() {
    let home = current();
    home.blocks("no-b", "touch b")
        .rule("mind-c", "event: bash\npattern: touch c")
        .rule("sure", "event: bash\npattern: touch d\naction: ask");
    home.rule("rename", "event: bash\npattern: touch old\naction: rewrite\nreplacement: touch new");
    home.rule("again", "event: stop\naction: block")
        .rule("go", "event: prompt\npattern: ^Go")
        .rule("secret", "event: prompt\npattern: hunter2\naction: block");
    let agent = tool("Agent", json!({ "description": "Help", "prompt": SUBAGENT, "run_in_background": false }));
    let calls = ["touch b", "touch b", "touch a", "touch c", "touch d", "touch old"]
        .map(bash)
        .into_iter()
        .chain([agent])
        .collect();
    play(&home, "Go", [calls, vec![bash("touch b")]], &["--allowedTools", "Bash(touch:*)"]);
    play(&home, "hunter2", [vec![], vec![]], &[]);
    play(&home, "More", [vec![], vec![]], &["--continue", "--fork-session"]);

    let by_name = |report: &Value, name: &str| {
        report["rules"].as_array().unwrap().iter().find(|rule| rule["name"] == name).cloned().unwrap_or_default()
    };
    let (replay, stats) = (home.run(&["replay", "--json"]).json(), home.run(&["stats", "--json"]).json());
    for report in [&replay, &stats] {
        assert_eq!(report["calls"], 8, "{report}");
        let fired =
            ["no-b", "mind-c", "sure", "rename", "go", "again"].map(|name| by_name(report, name)["fired"].clone());
        assert_eq!(fired, [3, 1, 1, 1, 1, 4], "{report:#}");
    }
    let no_b = by_name(&stats, "no-b");
    assert_eq!([&no_b["repeated"], &no_b["changed_course"], &no_b["ended_turn"]], [1, 1, 1]);
    for (name, action) in
        [("no-b", "block"), ("mind-c", "warn"), ("sure", "ask"), ("rename", "rewrite"), ("secret", "block")]
    {
        assert_eq!(by_name(&stats, name)["actions"], json!({ action: by_name(&stats, name)["fired"] }), "{stats:#}");
    }
}
