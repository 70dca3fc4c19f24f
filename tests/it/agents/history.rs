//! What a rule is told that the session did.

use serde_json::{Value, json};

use super::files_holding;
use crate::support::*;

const TRANSCRIPT: &str = "~/transcript.jsonl";
const STATE: &str = "~/.local";
/// Each command with its status, as `make=true`.
const COMMANDS: &str = "(function() local all = {} for _, run in ipairs(session.commands()) do \
                        all[#all + 1] = run.command .. '=' .. tostring(run.ok) end return table.concat(all, ', ') end)()";

fn ran(id: &str, command: &str) -> Vec<Value> {
    call_rows(id, "Bash", json!({ "command": command }), "ok")
}

/// Gives each row an id, and the row before it as its parent.
fn chained(prefix: &str, parent: Option<&str>, rows: Vec<Value>) -> Vec<Value> {
    let link = |(n, row): (usize, Value)| {
        let parent = if n == 0 { parent.map(str::to_owned) } else { Some(format!("{prefix}{}", n - 1)) };
        merged(json!({ "parentUuid": parent, "uuid": format!("{prefix}{n}") }), &row)
    };
    rows.into_iter().enumerate().map(link).collect()
}

fn prompt(text: &str) -> Vec<Value> {
    vec![json!({ "type": "user", "message": { "content": text } })]
}

/// Enough calls, with enough output, for the index and its answers to be saved. Three times as many make a
/// list that Lua fills only as it is read.
fn many_calls(from: usize) -> Vec<Value> {
    let call = |n| {
        let mut rows = ran(&format!("c{n}"), &format!("echo step{n} > log{n}.txt"));
        rows[1]["message"]["content"][0]["content"] = "x".repeat(4000).into();
        rows
    };
    (from..from + 70).flat_map(call).collect()
}

fn append(home: &Home, rows: Vec<Value>) {
    home.write(TRANSCRIPT, home.read(TRANSCRIPT) + &jsonl(rows));
}

#[test]
fn a_status_that_the_line_hides_is_not_known() {
    let home = Home::new();
    let mut timed_out = ran("5", "make slow");
    timed_out[1]["toolUseResult"] = json!({ "stdout": "", "backgroundTaskId": "b1" });
    let background = call_rows("4", "Bash", json!({ "command": "false", "run_in_background": true }), "ok");
    let rows = [ran("1", "make | tail"), ran("2", "make || true"), ran("3", "cd a; make && ls"), background, timed_out];
    home.write(TRANSCRIPT, jsonl(rows.concat()));
    assert_eq!(
        home.lua("ls", COMMANDS),
        "make | tail=nil, make || true=nil, cd a; make && ls=true, false=nil, make slow=nil"
    );
}

#[test]
fn reads_and_calls_are_listed() {
    let home = Home::new();
    let fetch = call_rows("3", "mcp__web__get", json!({ "url": "u" }), "failed");
    let read = call_rows("1", "Read", json!({ "file_path": text(&home.path("a.md")) }), "ok");
    home.write(TRANSCRIPT, jsonl([read, ran("2", "cat b.md; ls c.md"), fetch].concat()));
    let read = |name, index| json!({ "path": text(&home.path(name)), "ok": true, "index": index });
    assert_eq!(home.lua("ls", "session.reads()"), json!([read("a.md", 1), read("b.md", 3)]));
    let calls = json!([{ "tool": "mcp__web__get", "input": { "url": "u" }, "ok": false, "index": 6 }]);
    assert_eq!(home.lua("ls", "session.calls('mcp__web__*')"), calls);
    assert_eq!(home.lua("ls", "#session.calls()"), 3);
}

#[test]
fn edits_are_found_however_the_shell_made_them() {
    let home = Home::new();
    let commands = ["python3 -c \"open('a.rs', 'w')\"", "rm b.rs", "rustfmt c.rs", "git restore d.rs"];
    home.write("c.rs", "").write("d.rs", "");
    home.write(TRANSCRIPT, jsonl(commands.iter().flat_map(|command| ran("1", command))));
    assert_eq!(home.lua("ls", "#session.edits()"), 4);
}

#[test]
fn rewound_calls_are_left_out() {
    let home = Home::new();
    let turns = [prompt("one"), ran("1", "make a"), prompt("two"), ran("2", "make b")].concat();
    home.write(TRANSCRIPT, jsonl(chained("a", None, turns)));
    assert_eq!(home.lua("ls", COMMANDS), "make a=true, make b=true");
    append(&home, chained("b", Some("a2"), [prompt("three"), ran("3", "make c")].concat()));
    assert_eq!(home.lua("ls", COMMANDS), "make a=true, make c=true");
    append(&home, chained("c", None, prompt("afresh")));
    assert_eq!(home.lua("ls", COMMANDS), "");
}

#[test]
fn a_call_that_has_begun_counts_before_its_result_is_written() {
    let home = Home::new();
    let started = |id, name, input| json!({ "type": "call-started", "toolUseId": id, "name": name, "input": input });
    home.write(
        TRANSCRIPT,
        jsonl([
            started("1", "Write", json!({ "file_path": "/work/a.rs" })),
            started("2", "Bash", json!({ "command": "make" })),
        ]),
    );
    assert_eq!(home.lua("ls", "session.edits()"), json!([{ "path": "/work/a.rs", "index": 1 }]));
    assert_eq!(home.lua("ls", COMMANDS), "make=nil");
    append(&home, ran("2", "make"));
    assert_eq!(home.lua("ls", COMMANDS), "make=true");
}

#[test]
fn calls_that_the_transcript_lacks_are_recorded_only_for_a_rule_that_needs_them() {
    const TOKEN: &str = "z9Another0Madeup7Value";
    let mut home = Home::new();
    home.env.push(("FORGE_TOKEN".into(), TOKEN.into()));
    let finished = |id: &str, call: Value| {
        merged(call, &json!({ "hook_event_name": "PostToolUse", "tool_use_id": id, "tool_response": {} }))
    };
    home.blocks("plain", "zzz").hook(finished("0", bash("make early")));
    assert!(files_holding(&home, STATE, "early").is_empty());

    home.predicate("return session.ran('never')");
    home.hook(finished("1", bash(&format!("login {TOKEN}"))));
    home.hook(finished("2", tool("Write", json!({ "file_path": "/work/a.rs", "content": "private words" }))));
    home.hook(finished("3", bash("make")));
    assert_eq!(home.lua("ls", COMMANDS), "login [redacted:FORGE_TOKEN]=true, make=true");
    assert_eq!(home.lua("ls", "session.edits()[1].path"), "/work/a.rs");
    assert!(files_holding(&home, "~/", TOKEN).is_empty() && files_holding(&home, "~/", "private words").is_empty());

    home.write(TRANSCRIPT, jsonl([ran("1", "login"), ran("3", "make")].concat()));
    assert_eq!(home.lua("ls", COMMANDS), "login=true, make=true");
}

#[test]
fn an_mcp_tool_s_list_of_blocks_is_a_success_before_the_transcript_has_it() {
    let home = Home::new();
    home.predicate("return session.ran('never')");
    let blocks = json!([{ "type": "text", "text": "Done" }]);
    let end = json!({ "hook_event_name": "PostToolUse", "tool_use_id": "1", "tool_response": blocks });
    home.hook(merged(tool("mcp__web__get", json!({})), &end));
    assert_eq!(home.lua("ls", "session.calls('mcp__web__*')[1].ok"), true);
}

#[test]
fn without_a_transcript_history_is_unknown_and_not_empty() {
    let home = Home::new();
    home.rule("r", "event: bash\npattern: git push\naction: block\nafter_changing: .\nmust_pass: make");
    home.bash("git push").is("pass");
    for path in [Value::Null, json!(text(&home.path("~/nowhere/transcript.jsonl")))] {
        home.hook(merged(bash("git push"), &json!({ "transcript_path": path }))).is("ask").says("not known");
    }
}

#[test]
fn a_long_session_is_read_once_and_stays_right_as_it_changes() {
    const FACTS: &str =
        "{ #session.commands(), #session.edits(), session.ran('^make', 0), session.commands()[2].command }";
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl(chained("a", None, [prompt("one"), many_calls(0)].concat())));
    assert_eq!(home.lua("ls", FACTS), json!([70, 70, false, "echo step1 > log1.txt"]));
    assert!(files_holding(&home, STATE, "step1").is_empty(), "the index holds no command");

    // Only a reading from the start would see that a result has been turned into a refusal.
    let whole = home.read(TRANSCRIPT);
    home.write(
        TRANSCRIPT,
        whole.replacen("\"is_error\":false", "\"is_error\":true ", 1).replacen("accept", "reject", 1),
    );
    assert_eq!(home.lua("ls", "#session.commands()"), 70);

    append(&home, chained("b", Some("a140"), [prompt("two"), ran("m", "make"), many_calls(70)].concat()));
    assert_eq!(home.lua("ls", FACTS), json!([141, 140, true, "echo step1 > log1.txt"]));
    append(&home, chained("c", Some("a140"), [prompt("two, again"), many_calls(140), many_calls(210)].concat()));
    assert_eq!(home.lua("ls", FACTS), json!([210, 210, false, "echo step1 > log1.txt"]));
    let newest_first = "(function() local all = session.commands() table.sort(all, function(a, b) return a.index > b.index end) \
                        return { all[1].command, table.remove(all).command, #all, next(session.edits()) } end)()";
    assert_eq!(
        home.lua("ls", newest_first).as_array().unwrap()[..4],
        [json!("echo step279 > log279.txt"), json!("echo step0 > log0.txt"), json!(209), json!(1)]
    );
    assert_eq!(home.lua("ls", "#json.decode(json.encode(session.commands()))"), 210);

    home.write(
        TRANSCRIPT,
        jsonl([many_calls(5), many_calls(75), many_calls(145), many_calls(215), many_calls(285)].concat()),
    );
    assert_eq!(home.lua("ls", FACTS), json!([350, 350, false, "echo step6 > log6.txt"]));
}

#[test]
fn a_row_that_is_half_written_counts_once_it_is_whole_and_subagents_keep_their_order() {
    let home = Home::new();
    let at = |time: &str, rows: Vec<Value>| {
        rows.into_iter().map(|row| merged(row, &json!({ "timestamp": time }))).collect::<Vec<_>>()
    };
    let whole = jsonl([at("1", many_calls(0)), at("2", ran("a", "first")), at("4", ran("c", "third"))].concat());
    let last_three = "{ session.commands()[71].command, session.commands()[72].command, #session.commands() }";
    home.write("~/transcript/subagents/agent-1.jsonl", jsonl(at("3", ran("b", "second"))));
    assert_eq!(
        home.write(TRANSCRIPT, &whole[..whole.len() - 20]).lua("ls", last_three),
        json!(["first", "second", 72])
    );
    assert_eq!(home.write(TRANSCRIPT, &whole).lua("ls", last_three), json!(["first", "second", 73]));
}

#[test]
fn a_search_of_a_long_transcript_goes_on_where_it_stopped() {
    let home = Home::new();
    home.rule("r", "event: stop\naction: block\nconditions:\n  - field: transcript\n    operator: not_contains\n    pattern: make check");
    home.write(TRANSCRIPT, jsonl(many_calls(0))).hook(stop("Done.")).is("block");
    append(&home, [ran("m", "make check"), many_calls(70)].concat());
    for _ in 0..2 {
        home.hook(stop("Done.")).is("pass");
    }
    home.write(TRANSCRIPT, jsonl(many_calls(1))).hook(stop("Done.")).is("block");
}

fn codex_rows() -> Vec<Value> {
    let item = |item: Value| json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } });
    let command = |id, text, code| {
        item(
            json!({ "type": "CommandExecution", "id": id, "command": ["bash", "-lc", text], "cwd": "file:///my%20shop", "status": "completed", "exit_code": code }),
        )
    };
    let said = |text| item(json!({ "type": "UserMessage", "content": [{ "type": "text", "text": text }] }));
    vec![
        json!({ "type": "session_meta", "payload": { "cwd": "/my shop" } }),
        said("Fix it"),
        item(
            json!({ "type": "FileChange", "id": "1", "status": "completed", "changes": { "/my shop/a.rs": { "type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n" } } }),
        ),
        command("2", "make bad", 2),
        command("3", "make good", 0),
        said("More"),
        command("4", "make rewound", 0),
        json!({ "type": "event_msg", "payload": { "type": "thread_rolled_back", "num_turns": 1 } }),
        said("Fix it"),
    ]
}

fn gemini_rows() -> Vec<Value> {
    let call = |id, name, args: Value, status, output: &str| json!({ "id": id, "name": name, "args": args, "status": status, "result": [{ "functionResponse": { "response": { "output": output } } }] });
    let command = |id, text, status, output| call(id, "run_shell_command", json!({ "command": text }), status, output);
    let message = |id, calls: &[Value]| json!({ "id": id, "type": "gemini", "content": "", "toolCalls": calls });
    let edit = call("1", "replace", json!({ "file_path": "/my shop/a.rs" }), "success", "Done");
    let bad = command("2", "make bad", "success", "Output: x\nExit Code: 2\nProcess Group PGID: 7");
    let good = command("3", "make good", "success", "Output: x\nProcess Group PGID: 7");
    let said = |id, text| json!({ "id": id, "type": "user", "content": [{ "text": text }] });
    vec![
        json!({ "sessionId": "s1", "projectHash": "h" }),
        said("p1", "Fix it"),
        message("m1", &[edit.clone(), command("2", "make bad", "scheduled", "")]),
        message("m1", &[edit, bad, good]),
        said("p2", "More"),
        message("m2", &[command("4", "make rewound", "success", "Output: x\nProcess Group PGID: 7")]),
        json!({ "$rewindTo": "p2" }),
        said("p3", "Fix it"),
    ]
}

fn copilot_rows() -> Vec<Value> {
    let call = |id: &str, name: &str, arguments: Value, end: Value| {
        let start = json!({ "toolCallId": id, "toolName": name, "arguments": arguments });
        let end = merged(json!({ "toolCallId": id, "success": true }), &end);
        vec![
            json!({ "type": "tool.execution_start", "data": start }),
            json!({ "type": "tool.execution_complete", "data": end }),
        ]
    };
    let command = |id, text: &str, end| call(id, "bash", json!({ "command": text }), end);
    let start = json!({ "type": "session.start", "data": { "context": { "cwd": "/my shop" } } });
    [
        vec![start, json!({ "type": "user.message", "data": { "content": "Fix it" } })],
        call("1", "edit", json!({ "path": "/my shop/a.rs" }), json!({})),
        command("2", "make bad", json!({ "shellExecution": { "exitCode": 2 } })),
        command("3", "make good", json!({ "shellExecution": { "exitCode": 0 } })),
        command("4", "make rewound", json!({ "success": false, "error": { "code": "denied" } })),
    ]
    .concat()
}

#[test]
fn every_agents_transcript_gives_the_same_history() {
    for (agent, event, shell, path, rows) in [
        ("codex", "PreToolUse", "Bash", "~/.codex/sessions/2026/rollout-1.jsonl", codex_rows()),
        ("gemini", "BeforeTool", "run_shell_command", "~/.gemini/tmp/shop/chats/session-1.jsonl", gemini_rows()),
        ("copilot", "PreToolUse", "Bash", "~/.copilot/session-state/s1/events.jsonl", copilot_rows()),
    ] {
        let home = Home::new();
        home.write(path, jsonl(rows));
        home.predicate(&format!(
            "return block({COMMANDS} .. '; ' .. session.edits()[1].path .. '; ' .. session.last_prompt())"
        ));
        let place = json!({ "hook_event_name": event, "transcript_path": text(&home.path(path)) });
        let payload = home.payload(&merged(tool(shell, json!({ "command": "ls" })), &place)).to_string();
        finish(home.command(program()).args(["hook", "--agent", agent]), payload.as_bytes())
            .says("make bad=false, make good=true; /my shop/a.rs; Fix it");
        for command in ["replay", "stats"] {
            assert_eq!(home.run(&[command, "--json"]).json()["calls"], 4, "{agent} {command}");
            assert_eq!(home.run(&[command, "--json", "--agent", "claude"]).json()["calls"], 0);
        }
    }
}

#[test]
fn the_last_prompt_lacks_what_the_client_has_added_to_it() {
    let home = Home::new();
    let texts =
        ["<system-reminder>Commit often.</system-reminder>", "<ide_selection>commit</ide_selection>", "Fix it."];
    let blocks = texts.map(|text| json!({ "type": "text", "text": text }));
    home.write(TRANSCRIPT, jsonl(vec![json!({ "type": "user", "message": { "role": "user", "content": blocks } })]));
    assert_eq!(home.lua("ls", "session.last_prompt()"), "Fix it.");
}
