//! The hook's replies and its failure policy, beyond the cases.

use serde_json::json;

use crate::support::*;

#[test]
fn with_nothing_to_say_it_prints_nothing() {
    let home = Home::new();
    let ran = home.blocks("r", "aaa").bash("ls").exits(0);
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("", ""));
}

#[test]
fn what_is_no_payload_gets_one_line_and_exit_1() {
    let home = Home::new();
    for stdin in
        ["", "[1]", "{", "{}", r#"{"hook_event_name": "PreToolUse"}"#, r#"{"tool_name": "Bash", "tool_input": 3}"#]
    {
        let ran = home.hook_on(stdin.as_bytes()).exits(1).says("not a hook payload");
        assert_eq!((ran.out.as_str(), ran.err.lines().count()), ("", 1));
    }
    home.run(&["hook", "--nonsense"]).exits(1);
}

#[test]
fn the_event_follows_from_the_keys() {
    let home = Home::new();
    home.rule("r", "pattern: aaa\naction: block");
    for payload in [
        json!({ "tool_name": "Bash", "tool_input": { "command": "aaa" } }),
        json!({ "prompt": "aaa" }),
        json!({ "last_assistant_message": "aaa" }),
    ] {
        home.hook_on(payload.to_string().as_bytes()).is("block");
    }
}

#[test]
fn each_party_is_told_its_part() {
    let home = Home::new();
    home.blocks("b", "bbb").rule("a", "event: bash\npattern: aaa\naction: ask").rule("w", "event: bash\npattern: www");
    let (asked, warned) = ("**[a]**\nAdvice from a.", "**[w]**\nAdvice from w.");
    let specific = json!({ "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": asked, "additionalContext": format!("{asked}\n\n{warned}") });
    assert_eq!(home.bash("aaa www").json(), json!({ "systemMessage": warned, "hookSpecificOutput": specific }));
    let blocked = home.bash("aaa bbb").is("block").omits("from a.").json();
    let reason = blocked["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(blocked["systemMessage"].as_str().unwrap().starts_with(reason));
}

#[test]
fn a_rejected_prompt_is_not_echoed_and_a_stop_gets_no_context() {
    let home = Home::new();
    home.rule("p", "event: prompt\npattern: x\naction: block")
        .rule("s", "event: stop\naction: allow")
        .rule("q", "pattern: y\naction: ask");
    assert_eq!(
        home.hook(json!({ "prompt": "x" })).is("block").json()["hookSpecificOutput"]["suppressOriginalPrompt"],
        true
    );
    home.hook(json!({ "prompt": "y" })).is("warn");
    assert!(home.hook(stop("y")).is("notice").json()["hookSpecificOutput"].is_null());
}

#[test]
fn a_broken_guard_never_stands_in_the_way_of_its_repair() {
    let home = Home::new();
    home.rule("broken", "event: tool\npattern: (\naction: block");
    let own = text(&home.path("~/.claude/steerhook/broken.md"));
    home.hook(tool("Read", json!({ "file_path": own }))).is("notice").says("broken.md:3");
    home.hook(tool("Edit", json!({ "file_path": own, "old_string": "(", "new_string": "x" }))).is("notice");
    for repair in [
        "steerhook check 2>&1 | tail -5",
        "cat ~/.claude/steerhook/broken.md",
        "sed -i s/a/b/ ~/.claude/steerhook/broken.md",
    ] {
        home.bash(repair).is("notice");
    }
    for other in [
        "steerhook check; rm -rf src",
        "steerhook list > notes",
        "make > ~/.claude/steerhook/broken.md",
        "echo steerhook",
        "steerhook $(rm a)",
    ] {
        home.bash(other).is("ask");
    }
    home.hook(tool("Read", json!({ "file_path": "other.md" }))).is("ask");
    home.hook(tool("WebSearch", json!({ "query": own }))).is("ask");
}

#[test]
fn what_cannot_be_read_is_never_skipped() {
    for (contents, outcome, cause) in [
        (&b"---\nevent: bash\npattern: aaa\naction: block\nNo.\n"[..], "ask", "never ends"),
        (b"---\nevent: bash\npattern: aaa\naction: block\n---\ncaf\xE9\n", "ask", "r.md:6: this file is not UTF-8"),
        (b"\xFF\xFE-\0-\0-\0", "ask", "not UTF-8"),
        (b"---\nevent: bash\npattern: aaa\n  action: block\n---\nNo.\n", "ask", "several lines"),
        (b"---\nevent: bash\npatern: aaa\naction: block\n---\nNo.\n", "ask", "did you mean `pattern`"),
        (b"---\nevent: bash\naction: block\n---\nNo.\n", "ask", "nothing to match"),
        (b"---\nevent: bash\npattern: aaa\npattern: bbb\naction: block\n---\nNo.\n", "ask", "given twice"),
        (b"---\nevent: bash\npattern: aaa\nlua: gone.lua\n---\n", "ask", "gone.lua"),
        (b"---\nevent: bash\npattern: aaa\naction: warn\nlua: error('x')\n---\n", "notice", "r.md:5"),
        (b"---\nevent: bsah\npattern: aaa\naction: block\n---\nNo.\n", "notice", "did you mean `bash`"),
        (b"---\npattern: aaa\naction: approve\n---\n", "notice", "other than `all`"),
        (b"---\nevent: bash\npattern: aaa\naction: rewrite\nreplacement: $2\n---\n", "notice", "no group 2"),
    ] {
        Home::new().write("~/.claude/steerhook/r.md", contents).bash("aaa").is(outcome).says(cause);
    }
}

#[test]
fn a_failed_guard_outranks_an_approval() {
    let home = Home::new();
    home.rule("yes", "event: bash\npattern: ls\naction: approve").bash("ls").is("approve");
    home.predicate("error('oops')").bash("ls").is("ask");
}

#[test]
fn a_fault_in_the_configuration_or_the_trust_list_is_not_silent() {
    let home = Home::new();
    home.write("~/.claude/steerhook/config.yaml", "wrapper: [rtk]\n").bash("ls").is("ask").says("config.yaml:1");
    for twice in ["secrets:\n  files: [a]\nsecrets:\n  names: [b]\n", "losses:\n  precious: a\n  precious: b\n"] {
        home.write("~/.claude/steerhook/config.yaml", twice).bash("ls").is("ask").says("is set twice");
    }
    home.write("~/.claude/steerhook/config.yml", "log: all\n").run(&["check"]).says("name it `config.yaml`");
    home.write("~/.claude/steerhook/config.yaml", "colour: red\n").bash("ls").is("pass");
    home.write("~/.claude/steerhook-trust.json", "{").bash("ls").is("ask").says("damaged");
    home.write("~/.claude/steerhook-trust.json", r#"{"version": 2}"#).bash("ls").is("ask").says("newer steerhook");
}

#[test]
fn the_config_folder_moves_the_rules() {
    let mut home = Home::new();
    home.blocks("r", "aaa").write("~/other/steerhook/r.md", "---\npattern: bbb\naction: block\n---\nNo.");
    home.env.push(("CLAUDE_CONFIG_DIR".into(), text(&home.path("~/other"))));
    home.bash("aaa").is("pass");
    home.bash("bbb").is("block");
}

#[test]
fn windows_paths_match_the_same_rules() {
    let mut home = Home::new();
    home.rule("r", "event: file\naction: block\nconditions:\n  - field: file_path\n    pattern: ^gen/.*\\.ts$");
    home.env.push(("CLAUDE_PROJECT_DIR".into(), r"C:\work\shop".into()));
    let write = |path| {
        merged(tool("Write", json!({ "file_path": path, "content": "" })), &json!({ "cwd": r"C:\work\shop\src" }))
    };
    home.hook(write(r"c:\work\shop\gen\api.ts")).is("block");
    home.hook(write(r"C:\work\shop\src\gen\api.ts")).is("pass");
}

#[test]
fn a_rewritten_call_counts_once() {
    let home = Home::new();
    home.rule("a", "event: bash\npattern: ^npm\naction: rewrite\nreplacement: pnpm")
        .rule("b", "event: bash\npattern: ^pnpm t\\b\naction: rewrite\nreplacement: pnpm test");
    home.rule("c", "event: bash\npattern: npm\nlua: return warn('seen ' .. state.increment('n'))");
    home.rule("d", "event: bash\npattern: pnpm test\naction: approve");
    for round in 1..=2 {
        let reply = home.bash("npm t").is("approve").json();
        assert_eq!(reply["hookSpecificOutput"]["updatedInput"], json!({ "command": "pnpm test" }));
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert_eq!(
            (context.matches("seen").count(), context.contains(&format!("seen {round}"))),
            (1, true),
            "{context}"
        );
    }
}
