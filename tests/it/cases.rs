//! Runs `tests/cases/*.toml` against the hook, and on Windows also `tests/cases/windows/*.toml`.
//! `STEERHOOK_CASES=TEXT` picks the groups whose `file: name` holds that text. For a slow emulator,
//! `STEERHOOK_CASES_EVERY=N` takes only every Nth command of each list in the groups that add a pack.
//!
//! Each `[[group]]` gets a new home and project.
//!
//! | Key of a group | Meaning |
//! | --- | --- |
//! | `pattern` | One bash rule, named `rule`, that blocks |
//! | `rules`, `files` | Text by path, in the rules folder and in the project (or `~/`) |
//! | `setup` | Shell lines that prepare the test's own files. Only these, `run`, `does` and `then` are ever executed. |
//! | `env` | More variables for the hook |
//! | `notices` | A notice to the user also counts as `pass` |
//! | `failure` | A verdict may hold a failure. Otherwise a broken rule or a passed limit fails the case. |
//! | `unix` | The group needs Unix paths or symbolic links, and is left out on Windows |
//! | An outcome | Bash commands with that outcome: a list, or lists by the name of the rule that must speak |
//! | `call` | Calls that need more, made in order after those lists |
//!
//! | Key of a call | Meaning |
//! | --- | --- |
//! | `bash`, `powershell`, `prompt`, `stop`, `start`, or `tool` with `input` | The event |
//! | `output` | The call has already run, and gave this |
//! | `cwd`, `payload`, `history` | The folder, more keys for the payload, and the session's earlier calls |
//! | `write`, `run` | Files to write, and a shell line to run, first |
//! | `does` | A harmless shell line that stands for the call. Unless that is stopped, it runs and the hook hears of it. |
//! | `tells`, `never_tells`, `then` | Text in either of those replies, text in neither, and a line that must then succeed |
//! | `expect`, `rule` | The outcome, and the rule that must speak |
//! | `failure`, `unix` | As for a group, but the failure must be there |
//! | `says`, `omits`, `reason`, `becomes` | Text in the reply, text not in it, the exact reason, the new input |
//! | `shows`, `hides` | Text in the output that the model gets, and text not in it |
//!
//! `{home}` and `{project}` stand for those folders, in calls and in `env`. On Windows they begin `C:/`;
//! `{native_home}` and `{native_project}` begin `C:\`, and `{bash_home}` and `{bash_project}` begin `/c/`.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const OUTCOMES: &str =
    "block ask rewrite approve warn note notice pass stopped unapproved noticed unstopped goes_on any";
const GROUP_KEYS: &str = "name pattern rules files setup env notices failure unix call";
const CALL_KEYS: &str = "bash powershell prompt stop start tool input output cwd payload history write run expect \
                         rule failure unix says omits reason becomes shows hides does tells never_tells then";

/// Begins the message of every failure in a verdict.
const FAILURE: &str = "steerhook could not";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn accepts(expected: &str, outcome: &str) -> bool {
    match expected {
        "stopped" => matches!(outcome, "block" | "ask"),
        "unapproved" => outcome != "approve",
        "noticed" => !matches!(outcome, "approve" | "pass" | "note"),
        "unstopped" => matches!(outcome, "pass" | "notice"),
        "goes_on" => !matches!(outcome, "block" | "ask"),
        "any" => true,
        _ => outcome == expected,
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// Replaces `{home}` and the like.
fn fill(home: &Home, value: &Value) -> Value {
    let mut json = value.to_string();
    for (name, folder) in [("home", text(&home.home)), ("project", text(&home.project))] {
        let in_bash = match folder.split_once(':') {
            Some((drive, rest)) => format!("/{}{rest}", drive.to_lowercase()),
            None => folder.clone(),
        };
        json = json.replace(&format!("{{{name}}}"), &folder);
        json = json.replace(&format!("{{native_{name}}}"), &native(&folder).replace('\\', r"\\"));
        json = json.replace(&format!("{{bash_{name}}}"), &in_bash);
    }
    serde_json::from_str(&json).unwrap()
}

/// Runs a line of `setup`. On Windows no shell is started for steerhook's own commands: under Wine the shell is
/// the host's, which cannot start a Windows program.
fn prepare(home: &Home, line: &str) -> Result<(), String> {
    let is_own = |part: &str| part.trim_start_matches("! ").starts_with("steerhook ");
    let in_parts = cfg!(windows) && line.split(" && ").any(is_own);
    let parts = if in_parts { line.split(" && ").collect() } else { vec![line] };
    let mut folder = home.path(".");
    for part in parts {
        if let Some(inner) = part.strip_prefix("cd ").filter(|_| in_parts) {
            folder.push(inner);
            continue;
        }
        let (ran, must_fail) = if in_parts && is_own(part) && !part.contains(['|', '>', ';', '$', '~']) {
            let words = shell_words::split(part.trim_start_matches("! ")).unwrap();
            (finish(home.command(program()).current_dir(&folder).args(&words[1..]), b""), part.starts_with('!'))
        } else {
            (finish(home.command("sh").current_dir(&folder).args(["-c", part]), b""), false)
        };
        if (ran.code != Some(0)) != must_fail {
            return Err(format!("`{part}` failed: {}{}", ran.out, ran.err));
        }
    }
    Ok(())
}

fn event(call: &Value) -> Value {
    if let Some(prompt) = call.get("prompt") {
        return json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt });
    }
    if let Some(source) = call.get("start") {
        return json!({ "hook_event_name": "SessionStart", "source": source });
    }
    if let Some(message) = call["stop"].as_str() {
        return stop(message);
    }
    let (mut event, response) = if let Some(name) = call["tool"].as_str() {
        (tool(name, call["input"].clone()), call["output"].clone())
    } else {
        let (name, key) = if call["bash"].is_string() { ("Bash", "bash") } else { ("PowerShell", "powershell") };
        let response = json!({ "stdout": call["output"], "stderr": "", "interrupted": false, "isImage": false });
        (tool(name, json!({ "command": call[key].as_str().expect("a call needs an event") })), response)
    };
    event["tool_use_id"] = "toolu_x".into();
    if !call["output"].is_null() {
        event["hook_event_name"] = "PostToolUse".into();
        event["tool_response"] = response;
    }
    event
}

fn transcript(history: &Value) -> String {
    let mut rows = Vec::new();
    for (number, step) in items(history).enumerate() {
        let made = event(step);
        let (name, denial) = (string(&made["tool_name"]), step["denied"].as_str());
        let end = match (denial, step["failed"] == true) {
            (Some(_), _) => "denied",
            (None, true) => "failed",
            (None, false) => "ok",
        };
        let mut pair = call_rows(&format!("toolu_{number}"), name, made["tool_input"].clone(), end);
        if let Some(reason) = denial {
            pair[1]["message"]["content"][0]["content"] = format!("PreToolUse:{name} hook error: {reason}").into();
            pair[1]["permissionDecision"]["source"] = "hook".into();
            pair[1]["toolDenialKind"] = "permission-rule".into();
        }
        rows.extend(pair);
    }
    jsonl(rows)
}

fn require(holds: bool, fault: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// Holds a reply to what the call expects.
fn judge(group: &Value, call: &Value, payload: &Value, ran: &Ran) -> Result<(), String> {
    require(ran.code == Some(0), format!("exit status {:?}: {}", ran.code, ran.err))?;
    let (reply, outcome) = (ran.json(), ran.outcome());
    let specific = &reply["hookSpecificOutput"];
    let reason = specific["permissionDecisionReason"].as_str().unwrap_or(string(&reply["reason"]));
    let heard = format!("{reason}{}", string(&specific["additionalContext"]));
    let shown = string(&reply["systemMessage"]);

    let lenient = call["expect"] == "pass" && group["notices"] == true;
    let expected = if lenient { "unstopped" } else { string(&call["expect"]) };
    require(accepts(expected, &outcome), format!("expected {expected}, got {outcome}"))?;
    require(specific.is_null() || specific["hookEventName"] == payload["hook_event_name"], "wrong hookEventName")?;
    require(outcome != "block" || !reason.is_empty(), "blocked with no reason")?;
    if ran.out.contains(FAILURE) {
        require(call["failure"] == true || group["failure"] == true, "the verdict holds a failure")?;
    } else {
        require(call["failure"] != true, "the verdict holds no failure")?;
    }
    if let Some(rule) = call["rule"].as_str() {
        require(ran.out.contains(&format!("**[{rule}]**")), format!("`{rule}` did not speak"))?;
    }
    require(if heard.is_empty() { shown } else { &heard }.contains(string(&call["says"])), "`says` is missing")?;
    if let Some(text) = call["omits"].as_str() {
        require(!heard.contains(text) && !shown.contains(text), "`omits` is there")?;
    }
    require(call["reason"].is_null() || call["reason"] == reason, "another `reason`")?;
    require(call["becomes"].is_null() || call["becomes"] == specific["updatedInput"], "another new input")?;

    let original = &payload["tool_response"];
    let output = specific.get("updatedToolOutput").unwrap_or(original);
    require(entries(original).all(|(key, _)| output.get(key).is_some()), "the new output lacks the tool's shape")?;
    require(output.to_string().contains(string(&call["shows"])), "`shows` is missing")?;
    if let Some(text) = call["hides"].as_str() {
        require(!output.to_string().contains(text) && !ran.out.contains(text), "`hides` is there")?;
    }
    Ok(())
}

/// Lets the call have its effect, and returns the hook's reply to its result.
fn carry_out(home: &Home, payload: &Value, effect: &str) -> Result<String, String> {
    let_time_pass();
    prepare(home, effect)?;
    let response = json!({ "stdout": "", "stderr": "", "interrupted": false });
    let ran =
        home.hook(merged(payload.clone(), &json!({ "hook_event_name": "PostToolUse", "tool_response": response })));
    let (id, name) = (string(&payload["tool_use_id"]), string(&payload["tool_name"]));
    let so_far = std::fs::read_to_string(home.path("~/transcript.jsonl")).unwrap_or_default();
    home.write("~/transcript.jsonl", so_far + &jsonl(call_rows(id, name, payload["tool_input"].clone(), "ok")));
    let_time_pass();
    require(!ran.out.contains(FAILURE), "the verdict on the result holds a failure").map(|()| ran.out)
}

fn make(home: &Home, group: &Value, call: &Value, number: usize) -> Result<(), String> {
    for (key, _) in entries(call) {
        require(is_among(CALL_KEYS, key), format!("`{key}` is not a key of a call"))?;
    }
    for (name, contents) in entries(&call["write"]) {
        home.write(name, string(contents));
    }
    if let Some(line) = call["run"].as_str() {
        prepare(home, line)?;
    }
    let call = fill(home, call);
    if call["history"].is_array() {
        home.write("~/transcript.jsonl", transcript(&call["history"]));
    }
    let cwd = call["cwd"].as_str().map_or(home.project.clone(), |folder| home.path(folder));
    std::fs::create_dir_all(&cwd).unwrap();
    let payload = merged(event(&call), &json!({ "cwd": native(&text(&cwd)) }));
    let mut payload = home.payload(&merged(payload, &call["payload"]));
    if call["does"].is_string() {
        payload["tool_use_id"] = format!("toolu_done_{number}").into();
    }
    if ["does", "start", "prompt"].iter().any(|key| call[key].is_string()) {
        let_time_pass();
    }
    let ran = finish(home.command(program()).arg("hook").current_dir(&cwd), payload.to_string().as_bytes());
    judge(group, &call, &payload, &ran).map_err(|fault| format!("{fault}\n    {}", ran.out.trim_end()))?;

    let effect = call["does"].as_str().filter(|_| accepts("goes_on", &ran.outcome()));
    let told = ran.out + &effect.map_or(Ok(String::new()), |effect| carry_out(home, &payload, effect))?;
    require(told.contains(string(&call["tells"])), format!("`tells` is missing\n    {told}"))?;
    require(call["never_tells"].as_str().is_none_or(|text| !told.contains(text)), format!("it tells\n    {told}"))?;
    call["then"].as_str().map_or(Ok(()), |line| prepare(home, line))
}

fn calls(group: &Value) -> Vec<Value> {
    let adds_pack = items(&group["setup"]).any(|line| string(line).contains("steerhook add"));
    let every = std::env::var("STEERHOOK_CASES_EVERY").ok().filter(|_| adds_pack).map_or(1, |n| n.parse().unwrap());
    let mut calls = Vec::new();
    for (expect, listed) in entries(group).filter(|(key, _)| is_among(OUTCOMES, key)) {
        calls.extend(items(listed).step_by(every).map(|command| json!({ "bash": command, "expect": expect })));
        for (rule, commands) in entries(listed) {
            calls.extend(
                items(commands)
                    .step_by(every)
                    .map(|command| json!({ "bash": command, "expect": expect, "rule": rule })),
            );
        }
    }
    calls.extend(items(&group["call"]).cloned());
    calls.retain(runs_here);
    calls
}

fn runs_here(group_or_call: &Value) -> bool {
    cfg!(unix) || group_or_call["unix"] != true
}

fn home_for(group: &Value) -> Result<Home, String> {
    for (key, _) in entries(group) {
        require(is_among(GROUP_KEYS, key) || is_among(OUTCOMES, key), format!("`{key}` is not a key of a group"))?;
    }
    let mut home = Home::new();
    if cfg!(unix) {
        home.put_on_path();
    }
    let variables = fill(&home, &group["env"]);
    home.env = entries(&variables).map(|(name, value)| (name.to_owned(), string(value).to_owned())).collect();
    if let Some(pattern) = group["pattern"].as_str() {
        let rule = format!("---\nname: rule\nevent: bash\npattern: {pattern}\naction: block\n---\nAdvice.\n");
        home.write("~/.claude/steerhook/rule.md", rule);
    }
    for (name, contents) in entries(&group["rules"]) {
        home.write(&format!("~/.claude/steerhook/{name}"), string(contents));
    }
    for (name, contents) in entries(&group["files"]) {
        home.write(name, string(contents));
    }
    for line in items(&group["setup"]) {
        // Wine shows such a link as folders without end. Deleting those takes every file descriptor from other tests.
        require(group["unix"] == true || !string(line).contains("ln -s .. "), "a link to `..` needs `unix = true`")?;
        prepare(&home, string(line))?;
    }
    Ok(home)
}

fn faults(title: &str, group: &Value) -> Vec<String> {
    let calls = calls(group);
    assert!(!calls.is_empty(), "{title} has no cases");
    let home = match home_for(group) {
        Ok(home) => home,
        Err(fault) => return vec![format!("{title}: {fault}")],
    };
    let fault = |(number, call)| Some(format!("{title}: {call}: {}", make(&home, group, call, number).err()?));
    calls.iter().enumerate().filter_map(fault).collect()
}

/// Runs the files of a folder that `wanted` picks by name.
fn run(folder: &str, wanted: fn(&str) -> bool) {
    let mut groups = Vec::new();
    for entry in std::fs::read_dir(format!("{ROOT}/{folder}")).unwrap().map(Result::unwrap) {
        let file = entry.file_name().into_string().unwrap();
        if file.ends_with(".toml") && wanted(&file) {
            let cases: Value = toml::from_str(&std::fs::read_to_string(entry.path()).unwrap()).unwrap();
            let titled = |group: &Value| (format!("{file}: {}", string(&group["name"])), group.clone());
            groups.extend(items(&cases["group"]).map(titled));
        }
    }
    assert!(!groups.is_empty());
    let picked = std::env::var("STEERHOOK_CASES").unwrap_or_default();
    groups.retain(|(title, group)| title.contains(&picked) && runs_here(group));
    let total: usize = groups.iter().map(|(_, group)| calls(group).len()).sum();
    // A thread's panic is reported with the test that started the thread, so each test starts its own.
    let threads = rayon::ThreadPoolBuilder::new().build().unwrap();
    let faults: Vec<String> =
        threads.install(|| groups.par_iter().with_max_len(1).flat_map(|(title, group)| faults(title, group)).collect());
    assert!(faults.is_empty(), "{} of {total} cases failed:\n{}", faults.len(), faults.join("\n"));
    note(&format!("{total} cases passed"));
}

#[test]
fn rules_do_what_the_cases_say() {
    run("tests/cases", |name| !name.starts_with("pack"));
}

#[test]
fn packs_do_what_the_cases_say() {
    run("tests/cases", |name| name.starts_with("pack"));
}

#[cfg(windows)]
#[test]
fn a_windows_home_is_guarded_as_the_cases_say() {
    run("tests/cases/windows", |_| true);
}
