//! Runs `tests/cases/*.toml` against the hook.
//!
//! Each `[[group]]` gets a new home and project, and may have `pattern` (one bash rule that blocks), `rules` and
//! `files` (path to text), `setup` (shell lines for the test's own files), `env`, and a list of Bash commands
//! under each expected outcome. `call` lists calls that need more: `bash`, `prompt`, `stop` or `tool` with
//! `input`; `expect`; and perhaps `says`, `omits`, `reason`, `becomes`, `cwd`, `payload`, `history` and `write`.

#![cfg(unix)]

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const OUTCOMES: [&str; 10] =
    ["block", "ask", "rewrite", "approve", "warn", "note", "notice", "pass", "stopped", "unapproved"];

fn entries(value: &Value) -> impl Iterator<Item = (&str, &str)> {
    value.as_object().into_iter().flatten().map(|(key, text)| (key.as_str(), text.as_str().unwrap()))
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn fill(home: &Home, value: &Value) -> Value {
    serde_json::from_str(
        &value.to_string().replace("{project}", &text(&home.project)).replace("{home}", &text(&home.home)),
    )
    .unwrap()
}

fn event(call: &Value) -> Value {
    match (call["bash"].as_str(), call["prompt"].as_str(), call["stop"].as_str()) {
        (Some(command), ..) => bash(command),
        (_, Some(prompt), _) => json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }),
        (.., Some(message)) => stop(message),
        _ => tool(call["tool"].as_str().unwrap(), call["input"].clone()),
    }
}

fn fault(home: &Home, call: &Value) -> Option<String> {
    entries(&call["write"]).for_each(|(name, text)| _ = home.write(name, text));
    let call = fill(home, call);
    if call["history"].is_array() {
        let rows = items(&call["history"]).enumerate().flat_map(|(n, step)| {
            let (made, end) = (event(step), ["denied", "failed"].into_iter().find(|end| !step[end].is_null()));
            call_rows(
                &format!("toolu_{n}"),
                made["tool_name"].as_str().unwrap(),
                made["tool_input"].clone(),
                end.unwrap_or("ok"),
            )
        });
        home.write("~/transcript.jsonl", jsonl(rows));
    }
    let cwd = home.path(call["cwd"].as_str().unwrap_or_default());
    std::fs::create_dir_all(&cwd).unwrap();
    let ran = home.hook(merged(merged(event(&call), &json!({ "cwd": text(&cwd) })), &call["payload"]));

    let (reply, outcome) = (ran.json(), ran.outcome());
    let specific = &reply["hookSpecificOutput"];
    let reason = specific["permissionDecisionReason"].as_str().or(reply["reason"].as_str()).unwrap_or_default();
    let heard = format!("{reason}{}", specific["additionalContext"].as_str().unwrap_or_default());
    let shown = reply["systemMessage"].as_str().unwrap_or_default();
    let as_expected = match call["expect"].as_str().unwrap() {
        "stopped" => outcome == "block" || outcome == "ask",
        "unapproved" => outcome != "approve",
        expected => outcome == expected,
    };
    let right = as_expected
        && (outcome != "block" || !reason.is_empty())
        && call["says"].as_str().is_none_or(|text| if heard.is_empty() { shown } else { &heard }.contains(text))
        && call["omits"].as_str().is_none_or(|text| !heard.contains(text) && !shown.contains(text))
        && call["reason"].as_str().is_none_or(|text| text == reason)
        && (call["becomes"].is_null() || call["becomes"] == specific["updatedInput"]);
    (!right).then(|| format!("{call}\n    got {outcome}: {reply}"))
}

fn faults(group: &Value) -> Vec<String> {
    let mut home = Home::new();
    std::os::unix::fs::symlink(BINARY, home.bin.join("steerhook")).unwrap();
    home.env = entries(&fill(&home, &group["env"])).map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    group["pattern"].as_str().map(|pattern| home.blocks("rule", pattern));
    entries(&group["rules"]).for_each(|(name, text)| _ = home.write(&format!("~/.claude/steerhook/{name}"), text));
    entries(&group["files"]).for_each(|(name, text)| _ = home.write(name, text));
    for line in items(&group["setup"]) {
        finish(home.command("sh").args(["-c", line.as_str().unwrap()]), b"").exits(0);
    }
    let lists = group.as_object().unwrap().iter().filter(|(key, _)| OUTCOMES.contains(&key.as_str()));
    let listed = lists.flat_map(|(expect, commands)| {
        items(commands).map(move |command| json!({ "bash": command, "expect": expect }))
    });
    let calls: Vec<Value> = listed.chain(items(&group["call"]).cloned()).collect();
    assert!(!calls.is_empty(), "{} has no cases", group["name"]);
    calls.iter().filter_map(|call| fault(&home, call)).map(|fault| format!("{}: {fault}", group["name"])).collect()
}

fn run(wanted: fn(&str) -> bool) {
    let files = std::fs::read_dir(format!("{ROOT}/tests/cases")).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| wanted(file.file_name().unwrap().to_str().unwrap()));
    let read = |file| toml::from_str::<Value>(&std::fs::read_to_string(file).unwrap()).unwrap();
    let groups: Vec<Value> = files.flat_map(|file| read(file)["group"].as_array().unwrap().clone()).collect();
    assert!(!groups.is_empty());
    let faults: Vec<String> = groups.par_iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{} cases failed:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn rules_do_what_the_cases_say() {
    run(|name| !name.starts_with("pack"));
}

#[test]
fn packs_do_what_the_cases_say() {
    run(|name| name.starts_with("pack"));
}
