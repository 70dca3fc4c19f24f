use serde_json::json;

use crate::support::*;

#[test]
fn it_shows_the_verdict_the_rule_and_the_message() {
    let home = Home::new();
    let ran = home.blocks("r", "aaa").run(&["eval", "--bash", "aaa"]).exits(0);
    let expected = "block: the call is denied\n  block r (~/.claude/steerhook/r.md)\n\nClaude is told:\n  **[r]**\n  Advice from r.\n\nThe user is told:\n  **[r]**\n  Advice from r.\n\n  To let it through once, the user can run `steerhook allow r` in a terminal.\n";
    assert_eq!(ran.out.replace('\\', "/"), expected);
}

#[test]
fn json_and_expect_are_for_scripts() {
    let home = Home::new();
    home.rule("r", "pattern: aaa");
    let fired = json!({ "action": "warn", "rules": [{ "name": "r", "action": "warn", "message": "Advice from r." }], "errors": [] });
    assert_eq!(home.run(&["eval", "--json", "--prompt", "aaa"]).json(), fired);
    let from_stdin = finish(home.command(BINARY).args(["eval", "--json", "--input", "-"]), br#"{"prompt": "b"}"#);
    assert_eq!(from_stdin.json(), json!({ "action": "none", "rules": [], "errors": [] }));
    home.run(&["eval", "--bash", "aaa", "--expect", "warn"]).exits(0);
    home.run(&["eval", "--bash", "b", "--expect", "pass"]).exits(0);
    home.run(&["eval", "--bash", "b", "--expect", "block"]).exits(1).says("expected block, got none");
}

#[test]
fn a_call_without_a_transcript_is_tried_in_a_new_session() {
    let home = Home::new();
    home.rule("r", "event: bash\nruns: git push\nmust_run: ^cargo test\naction: block");
    home.run(&["eval", "--bash", "git push", "--expect", "block"]).exits(0).omits("could not");
    home.run(&["eval", "--bash", "cargo test && git push", "--expect", "pass"]).exits(0);
}

#[test]
fn errors_name_file_line_and_cause() {
    let home = Home::new();
    home.write("bad.json", "{\n  \"prompt\": oops\n}")
        .write("notes.md", "Hello")
        .write("r.md", "---\nevent: file\npattern: a\nacton: block\n---\nNo.");
    home.write("lua.md", "---\nevent: bash\npattern: never\nlua: return (\n---\n");
    home.run(&["eval", "gone.md", "--bash", "ls"]).exits(1).says("`gone.md` is no file");
    home.run(&["eval", "--input", "gone.json"]).exits(1).says("cannot read gone.json");
    home.run(&["eval", "--input", "bad.json"]).exits(1).says("bad.json:2: it is not JSON");
    home.run(&["eval", "notes.md", "--bash", "ls"]).exits(1).says("no frontmatter");
    home.run(&["eval", "r.md", "--bash", "ls"]).exits(1).says("r.md:4").says("did you mean `action`?");
    assert_eq!(home.run(&["eval", "lua.md", "--bash", "ls", "--json"]).exits(1).json()["errors"][0]["line"], 4);
}

#[test]
fn explain_marks_data_and_gives_each_rule_its_reason() {
    let home = Home::new();
    home.blocks("quoted", "rm -rf")
        .blocks("commit", "git commit")
        .blocks("absent", "zzz")
        .rule("off", "enabled: false\npattern: git");
    home.rule("prompt", "event: prompt")
        .rule("except", "event: bash\npattern: git\nexclude_pattern: commit")
        .rule("yes", "event: bash\npattern: cd\naction: approve");
    home.run(&["eval", "--explain", "--bash", "cd a && sudo git commit -m 'no rm -rf' > log"])
        .says("  cd a && sudo git commit -m 'no rm -rf' > log\n                              ~~~~~~~~~\n")
        .says("git commit -m 'no rm -rf'  (through sudo; in ")
        .says("create  ")
        .says("project/a/log")
        .says("+ commit: matched `git commit` at bytes 13-23")
        .says("- quoted: it matches only inside quoted text")
        .says("use `command_raw`")
        .says("- Not about this call")
        .omits("- absent:")
        .says("- except: `exclude_pattern` drops the match")
        .says("- yes: it does not approve");
    let alone = |rule: &str| home.run(&["eval", rule, "--explain", "--bash", "ls"]);
    alone("absent").says("- absent: its pattern does not match");
    alone("off").says("- off: it is disabled");
    alone("prompt").says("- prompt: it is for `prompt` events");
}

#[test]
fn it_changes_no_state_and_shows_what_is_printed() {
    let home = Home::new();
    home.predicate("print('count', { state.increment('n') }) return warn('x')");
    for _ in 0..2 {
        home.run(&["eval", "--bash", "ls"]).says("[lua] count\t[1]");
    }
    assert!(!home.path("~/.local").exists() && !home.path("~/.cache").exists());
    home.bash("ls").is("warn").omits("count");
}

#[test]
fn a_predicate_that_hangs_ends_the_command() {
    let home = Home::new();
    home.rule("stuck", "event: bash\nlua: return string.find(('a'):rep(50000), '.-.-.-.-b')\nexamples:\n  pass: [ls]");
    assert_eq!(home.run(&["eval", "--bash", "ls", "--json"]).exits(1).says("deadline").json()["action"], "ask");
    home.run(&["test"]).exits(1).says("stuck.md");
}

#[test]
fn a_made_up_world_or_a_rule_s_own_example_takes_the_place_of_this_machine() {
    let home = Home::new();
    let keys = "runs: git commit\naction: block\nlua: return git.is_dirty() and git.branch() == 'main'\nevent: bash";
    home.rule(
        "r",
        &format!(
            "{keys}\nexamples:\n  pass: [git commit]\n  block: [{{ command: git commit, branch: main, staged: [a] }}]"
        ),
    );
    home.write("world.yaml", "\u{FEFF}command: git commit\r\nbranch: main\r\nmodified:\r\n  - a.rs\r\n");
    let eval = |args: &[&str]| home.run(&[&["eval", "r"], args].concat());
    eval(&["--bash", "git commit", "--expect", "none"]).exits(0);
    eval(&["--bash", "git commit", "--world", "branch: main, modified: [a]", "--expect", "block"]).exits(0);
    eval(&["--world", "world.yaml", "--expect", "block"]).exits(0);
    eval(&["--example", "1", "--expect", "none"]).exits(0);
    eval(&["--example", "2", "--expect", "block", "--explain"]).exits(0).says("+ r: matched `git commit`");
    eval(&["--example", "3"]).exits(1).says("has 2 examples");
    eval(&["--bash", "ls", "--world", "brnch: main"]).exits(1).says("unknown field `brnch`");
}
