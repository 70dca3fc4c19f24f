//! Hostile sizes and broken machines: the right verdict, or a refusal that names the cause.
//! The tests for Unix only need its shell's limits, symbolic links or named pipes.

use crate::support::*;

fn guarded() -> Home {
    let home = Home::new();
    home.blocks("r", r"^git\s+reset\s+--hard");
    home
}

/// Runs the hook after a line of shell that breaks something.
#[cfg(unix)]
fn after(home: &Home, breakage: &str, command: &str) -> Ran {
    let payload = home.payload(&bash(command)).to_string();
    finish(home.command("sh").args(["-c", &format!("{breakage}; exec \"$0\" hook"), BINARY]), payload.as_bytes())
}

#[test]
fn nesting_of_every_sort_is_followed_to_the_limit_and_refused_past_it() {
    let home = guarded();
    for (open, close) in [
        ("echo $(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("eval ", ""),
        ("sudo ", ""),
        ("if a; then ", "; fi"),
        ("cat <(", ")"),
        ("echo \"$(", ")\""),
        ("ssh h ", ""),
    ] {
        let nested = |depth: usize, core: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
        home.bash(&nested(12, "git reset --hard")).is("block");
        home.bash(&nested(12, "ls")).is("pass");
        for depth in [40, 500] {
            home.bash(&nested(depth, "ls")).is("ask").says("limit of 32");
            assert!(["ask", "block"].contains(&home.bash(&nested(depth, "git reset --hard")).outcome().as_str()));
        }
    }
    home.bash(&format!("echo {}{}", "\"${x:-$(a ".repeat(70), ")}\"".repeat(70))).is("ask").says("limit of 32");
}

#[test]
fn pattern_groups_that_are_never_closed_do_not_use_up_the_deadline() {
    let home = guarded();
    let (named, bare) = ("@(".repeat(100), "{{x;x".to_owned() + &"(".repeat(100));
    for line in [format!("[[ a == {named}x ]]"), format!("case a in {named}x) ;; esac"), format!("ls >a((({bare}é")] {
        home.bash(&line).is("pass");
        home.bash(&format!("{line}\ngit reset --hard")).is("block");
    }
}

#[test]
fn long_chains_and_large_heredocs_get_the_right_verdict() {
    let home = guarded();
    for link in [" && ", "; ", " | ", "\n"] {
        home.bash(&format!("{}true; git reset --hard", format!("ls a{link}").repeat(3000))).is("block");
    }
    home.bash(&format!("{}echo 'a && git reset --hard'", "ls && ".repeat(3000))).is("pass");
    let heredoc = format!("cat > notes <<'END'\n{}END\n", "git reset --hard\n".repeat(20_000));
    home.bash(&heredoc).is("pass");
    home.bash(&(heredoc + "git reset --hard")).is("block");
}

#[test]
fn a_payload_past_a_limit_is_refused_by_name() {
    let home = guarded();
    let padding = "x".repeat(64 << 20);
    home.hook_on(format!(r#"{{"tool_name": "Bash", "tool_input": {{"command": "{padding}"}}}}"#).as_bytes())
        .is("ask")
        .says("64 MiB");
    home.hook_on(format!(r#"{{"hook_event_name": "UserPromptSubmit", "prompt": "{padding}"}}"#).as_bytes())
        .is("notice")
        .says("64 MiB");
    home.hook_on(
        format!(r#"{{"tool_name": "X", "tool_input": {{"a": {}{}}}}}"#, "[".repeat(9999), "]".repeat(9999)).as_bytes(),
    )
    .is("ask")
    .says("128 levels");
}

#[test]
fn odd_bytes_in_a_payload_hide_nothing() {
    let home = guarded();
    for odd in [&br"\u0000"[..], br"\ud800", br"\udc00\ud800\\ud800", b"\xFF\xC3", br"\ud83d\ude00"] {
        home.hook_on(
            &[br#"{"tool_name": "Bash", "tool_input": {"command": "echo "#, odd, br#"; git reset --hard"}}"#].concat(),
        )
        .is("block");
    }
}

#[test]
fn a_pattern_that_explodes_is_a_broken_rule() {
    Home::new().blocks("r", r"^(a|aa)+\1(?=b)c").bash(&format!("{} b c", "a".repeat(60))).is("ask").says("backtracks");
    Home::new().blocks("r", r"(\w{1000}){1000}").bash("é").is("ask").says("too large");
    Home::new().blocks("r", "(a+)+b").bash(&format!("b {}", "a".repeat(50_000))).is("pass");
    Home::new().blocks("r", &("(".repeat(9999) + &")".repeat(9999))).bash("ls").is("ask").says("nested");
}

#[test]
fn yaml_bombs_go_off_harmlessly() {
    let bomb: String =
        (1..30).map(|n| format!("  - &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","))).collect();
    let home = guarded();
    home.rule("idle", &format!("pattern: never\nexamples:\n  - &a0 x\n{bomb}")).bash("never").is("warn");
    home.run(&["check"]).exits(1).says("idle.md");
    home.rule("idle", &format!("event: bash\naction: block\nconditions:\n  - [&a0 x]\n{bomb}"))
        .bash("ls")
        .is("ask")
        .says("idle.md");
    home.rule("idle", &format!("action: block\npattern: ls\nreads: {}", "[".repeat(100_000)))
        .bash("ls")
        .is("ask")
        .says("too deeply");
}

#[cfg(unix)]
#[test]
fn strange_files_among_the_rules_are_named_and_the_rest_still_run() {
    type Breakage = fn(&Home);
    let breakages: [(Breakage, &str); 5] = [
        (
            |home| _ = finish(home.command("mkfifo").arg(home.path("~/.claude/steerhook/x.md")), b"").exits(0),
            "not a regular file",
        ),
        (|home| _ = home.link("~/.claude/steerhook/x.md", "~/.claude/steerhook/x.md"), "x.md"),
        (|home| _ = home.link("~/.claude/steerhook/x.md", "~/gone"), "x.md"),
        (|home| _ = home.link("~/.claude/steerhook/team", "~/gone"), "cannot list"),
        (|home| _ = home.write("~/.claude/steerhook/x.md", vec![b'-'; 2 << 20]), "1 MiB"),
    ];
    for (breakage, cause) in breakages {
        let home = guarded();
        breakage(&home);
        home.bash("ls").is("ask").says(cause);
        home.bash("git reset --hard").is("block");
    }
    let home = guarded();
    home.link("~/.claude/steerhook/sub/loop", "~/.claude/steerhook").bash("ls").is("pass");
}

#[cfg(unix)]
#[test]
fn a_broken_machine_lets_no_blocked_command_through() {
    for breakage in [
        "rmdir \"$PWD\"",
        "ulimit -f 0",
        "export STEERHOOK_RULES_DIR=~/.claude/steerhook XDG_CACHE_HOME=~/c XDG_STATE_HOME=~/s; unset HOME",
        "touch ~/.cache ~/.local",
    ] {
        let home = guarded();
        home.rule("once", "event: bash\npattern: git\nonce: true");
        after(&home, breakage, "git reset --hard").is("block").says("from once");
    }
}

#[cfg(unix)]
#[test]
fn state_that_cannot_be_kept_is_not_silent() {
    for breakage in ["ulimit -f 0", "touch ~/.local"] {
        after(Home::new().predicate("return state.increment('n') > 2"), breakage, "ls")
            .is("ask")
            .says("session's state");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_asks() {
    let home = guarded();
    let ran = after(&home, "ulimit -d 30000", &format!("git reset --hard {}", "a ".repeat(1_000_000)));
    ran.is("ask").says("ran out of memory");
}

#[cfg(unix)]
#[test]
fn a_transcript_that_is_a_pipe_does_not_hang() {
    let home = Home::new();
    finish(home.command("mkfifo").arg(home.path("~/transcript.jsonl")), b"").exits(0);
    home.rule("r", "event: stop\nconditions:\n  - field: commands_run\n    pattern: x")
        .hook(stop("Done."))
        .is("notice")
        .says("not a regular file");
    home.hook(merged(stop("Done."), &serde_json::json!({ "transcript_path": null }))).is("notice").says("not known");
}
