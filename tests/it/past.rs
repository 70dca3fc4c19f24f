//! `replay` and `stats`. The tests in `agents` run them on transcripts that the real client wrote.

use serde_json::{Value, json};

use crate::support::*;

const FOLDER: &str = "~/.claude/projects/shop";

fn rows(id: &str, day: u32, branch: &str, command: &str) -> Vec<Value> {
    let place = json!({ "cwd": "/work/shop", "gitBranch": branch, "timestamp": format!("2026-12-{day:02}T10:00:00Z") });
    call_rows(&format!("toolu_{id:0>24}"), "Bash", json!({ "command": command }), "ok")
        .into_iter()
        .map(|row| merged(row, &place))
        .collect()
}

fn fired(report: &Value, name: &str) -> Value {
    report["rules"].as_array().unwrap().iter().find(|rule| rule["name"] == name).unwrap_or_else(|| panic!("{report:#}"))
        ["fired"]
        .clone()
}

fn with_sessions() -> Home {
    let home = Home::new();
    let first = [
        rows("1", 1, "main", "git push"),
        rows("2", 2, "topic", "git push"),
        rows("3", 4, "topic", "make test; echo 'git push now'"),
    ]
    .concat();
    home.write(&format!("{FOLDER}/a.jsonl"), jsonl(first.clone()) + "not json\n{\"type\":\"assi");
    home.write(&format!("{FOLDER}/a/subagents/agent-1.jsonl"), jsonl(rows("4", 3, "topic", "ls")))
        .write(&format!("{FOLDER}/a/subagents/agent-1.meta.json"), r#"{"agentType": "Explore"}"#);
    home.write(&format!("{FOLDER}/resumed.jsonl"), jsonl([first, rows("5", 9, "topic", "git push")].concat()));
    home
}

#[test]
fn replay_sees_each_call_once_and_the_session_as_it_was() {
    let home = with_sessions();
    let when = |field: &str, operator: &str, text: &str| {
        format!("event: bash\nconditions:\n  - field: {field}\n    operator: {operator}\n    pattern: {text}")
    };
    home.blocks("push", "git push")
        .blocks("never", "zzz")
        .rule("once", "event: bash\npattern: git push\nonce: true")
        .rule("yes", "event: bash\npattern: ls\naction: approve");
    home.rule("main", &when("branch", "equals", "main"))
        .rule("tested", &when("commands_run", "contains", "make test"))
        .rule("agent", &when("agent_type", "equals", "Explore"));
    home.rule("disk", "event: bash\npattern: make\nlua: return fs.exists('Makefile')");
    let report = home.run(&["replay", "--json"]).exits(0).json();
    assert_eq!(["calls", "approved", "damaged_lines"].map(|key| report[key].clone()), [5, 1, 2]);
    assert_eq!(
        ["push", "never", "once", "main", "tested", "agent"].map(|name| fired(&report, name)),
        [3, 0, 1, 1, 1, 1]
    );
    home.run(&["replay"])
        .says("«git push»")
        .says("(quoted) make test; echo '«git push» now'")
        .says("Never fired: disk, never")
        .says("those of the time: disk")
        .says("1 of 5")
        .says("2 damaged lines");
    assert!(!home.path("~/.local").exists());
}

#[test]
fn replay_takes_a_draft_or_a_pack_and_a_selection() {
    let home = with_sessions();
    home.write("draft.md", "---\nevent: bash\npattern: git push\n---\nHm.");
    let run = |args: &[&str]| home.run(&[&["replay", "--json"], args].concat()).exits(0).json();
    assert_eq!(fired(&run(&["draft.md", "--since", "2026-12-02"]), "draft"), 2);
    assert_eq!(
        ["/work/shop", "shop", "/work/sho"].map(|project| run(&["draft.md", "--project", project])["calls"].clone()),
        [5, 5, 0]
    );
    assert_eq!(run(&["read-only"])["approved"], 1);
    home.write("~/.claude/settings.json", r#"{ "permissions": { "deny": ["Bash(ls *)"] } }"#);
    assert_eq!(run(&["read-only"])["approved"], 0);
    assert_eq!(run(&["--transcripts", &text(&home.path(&format!("{FOLDER}/a.jsonl")))])["calls"], 4);
    home.run(&["replay", "--since", "soon"]).exits(1).says("neither a date");
}

#[test]
fn replay_tries_rules_on_output_and_starts_and_shows_no_output() {
    let home = Home::new();
    let mut printed = rows("1", 1, "main", "./doctor.sh");
    printed[1]["message"]["content"][0]["content"] = "a plum".into();
    let compacted = json!({ "type": "system", "subtype": "compact_boundary" });
    home.write(&format!("{FOLDER}/a.jsonl"), jsonl([printed, vec![compacted], rows("2", 1, "main", "ls")].concat()));
    home.rule("hide", "event: output\npattern: plum\naction: block").rule("hello", "event: start\naction: allow");
    let report = home.run(&["replay", "--json"]).omits("plum").says("the output of ./doctor.sh").json();
    assert_eq!([fired(&report, "hide"), fired(&report, "hello"), report["outputs"].clone()], [1, 2, 2]);
}

#[test]
fn stats_does_not_take_an_unanswered_question_for_a_change_of_course() {
    let home = Home::new();
    let mut asked = call_rows("1", "Bash", json!({ "command": "make deploy" }), "denied");
    asked[1]["message"]["content"][0]["content"] = "**[sure]**\nIs it ready?".into();
    home.write(&format!("{FOLDER}/a.jsonl"), jsonl([asked, rows("2", 1, "main", "ls")].concat()));
    let rule = &home.run(&["stats", "--json"]).json()["rules"][0];
    assert_eq!([&rule["fired"], &rule["unanswered"], &rule["changed_course"]], [1, 1, 0]);
}

#[test]
fn stats_counts_a_yes_as_approved_and_a_no_as_not() {
    let home = Home::new();
    let asked = |id: &str, end: &str| {
        let reply = json!({ "hookSpecificOutput": { "permissionDecision": "ask", "permissionDecisionReason": "**[sure]**\nReady?" } });
        let attachment =
            json!({ "type": "hook_success", "hookEvent": "PreToolUse", "toolUseID": id, "stdout": reply.to_string() });
        let mut rows = call_rows(id, "Bash", json!({ "command": "make deploy" }), end);
        rows.insert(1, json!({ "type": "attachment", "attachment": attachment }));
        rows
    };
    home.write(
        &format!("{FOLDER}/a.jsonl"),
        jsonl([asked("1", "ok"), asked("2", "failed"), asked("3", "denied")].concat()),
    );
    let rule = &home.run(&["stats", "--json"]).json()["rules"][0];
    assert_eq!([&rule["fired"], &rule["approved"], &rule["ended_turn"], &rule["unanswered"]], [3, 2, 1, 0]);
}

#[test]
fn with_no_transcripts_both_say_where_they_looked() {
    for command in ["replay", "stats"] {
        Home::new().run(&[command]).exits(0).says("no transcripts in").says("projects");
        assert_eq!(Home::new().run(&[command, "--json"]).json()["calls"], 0);
        Home::new().run(&[command, "--transcripts", "gone"]).exits(1).says("gone");
    }
}

#[test]
fn stats_tells_advice_that_worked_from_advice_that_did_not() {
    let mut home = Home::new();
    let denied = |id: &str, day| {
        let mut rows = rows(id, day, "main", "npm i");
        rows[1]["message"]["content"][0] = merged(
            rows[1]["message"]["content"][0].take(),
            &json!({ "is_error": true, "content": "PreToolUse:Bash hook error: **[use-pnpm]**\nUse pnpm." }),
        );
        rows
    };
    let mut quoted = rows("9", 3, "main", "cat notes");
    quoted[1]["message"]["content"][0]["content"] = "**[not-a-firing]**\ntext".into();
    home.write(
        &format!("{FOLDER}/a.jsonl"),
        jsonl([denied("1", 1), denied("2", 3), rows("3", 3, "main", "pnpm i"), quoted].concat()),
    );
    home.write(&format!("{FOLDER}/copy.jsonl"), home.read(&format!("{FOLDER}/a.jsonl")));
    let expected = json!({ "name": "use-pnpm", "fired": 2, "actions": { "block": 2 }, "changed_course": 1, "repeated": 1, "approved": 0, "ended_turn": 0, "unanswered": 0, "by_day": { "2026-12-01": 1, "2026-12-03": 1 } });
    assert_eq!(home.run(&["stats", "--json"]).json()["rules"], json!([expected]));
    home.run(&["stats"]).says("···········▇·▇");
    home.env.push(("COLUMNS".into(), "50".into()));
    assert!(
        home.run(&["stats"]).out.lines().filter(|line| line.contains("use-")).all(|line| line.chars().count() <= 50)
    );
}
