//! Where rules are in force: trust that follows the work, a project's own hook, `allow`, and the session's notice.

use serde_json::{Value, json};

use crate::support::*;

fn blocks(pattern: &str) -> String {
    format!("---\nevent: bash\npattern: {pattern}\naction: block\n---\nThe team says no.\n")
}

const GENERATED: &str =
    "---\nevent: file\naction: block\nconditions:\n  - field: file_path\n    pattern: ^gen/\n---\nIt is generated.\n";

/// A repository with two rules and a worktree `~/topic`.
fn team(home: Home) -> Home {
    home.write(".claude/steerhook/no-b.md", blocks("^touch b")).write(".claude/steerhook/gen.md", GENERATED);
    home.git(&["init", "-q", "-b", "main"]).git(&["add", "-A"]).git(&["commit", "-qm", "a"]);
    home.git(&["worktree", "add", "-q", "../topic"]).write("~/elsewhere/a", "");
    home
}

/// An event of a session that was started in `folder`.
fn started_in(home: &Home, folder: &str, event: Value, flags: &[&str]) -> Ran {
    let folder = text(&home.path(folder));
    let payload = home.payload(&merged(json!({ "cwd": folder }), &event));
    let mut command = home.command(BINARY);
    finish(command.env("CLAUDE_PROJECT_DIR", folder).arg("hook").args(flags), payload.to_string().as_bytes())
}

fn bash_in(home: &Home, folder: &str, command: &str) -> Ran {
    started_in(home, folder, bash(command), &[])
}

fn run_in(home: &Home, folder: &str, args: &[&str]) -> Ran {
    finish(home.command(BINARY).current_dir(home.path(folder)).args(args), b"")
}

#[test]
fn a_command_s_folder_and_a_touched_file_bring_their_project() {
    let home = team(Home::new());
    home.write("gen/api.ts", "").run(&["trust"]).exits(0);
    bash_in(&home, "~/elsewhere", "touch b").is("pass");
    bash_in(&home, "~/elsewhere", "touch gen/a").is("pass");
    for command in
        ["cd ../project && touch b", "sed -i s/a/b/ ../project/gen/api.ts", "rm ../*/gen/*.ts", "rm -r ../project/gen"]
    {
        bash_in(&home, "~/elsewhere", command).is("block").omits("could not");
    }
    let write = tool("Write", json!({ "file_path": text(&home.path("gen/new.ts")), "content": "" }));
    started_in(&home, "~/elsewhere", write, &[]).is("block").says("**[gen]**");
    // The session's own project stays with it.
    home.hook(merged(bash("touch b"), &json!({ "cwd": text(&home.path("~/elsewhere")) }))).is("block");
}

#[test]
fn trust_covers_a_repository_s_worktrees_from_either_side() {
    for (trusted_in, untrusted_in) in [("", "~/topic"), ("~/topic", "")] {
        let home = team(Home::new());
        run_in(&home, trusted_in, &["trust"]).exits(0);
        for folder in ["", "~/topic"] {
            bash_in(&home, folder, "touch b").is("block").omits("steerhook trust");
        }
        run_in(&home, untrusted_in, &["untrust"]).exits(0).says("No longer");
        bash_in(&home, trusted_in, "touch b").is("pass");
    }
}

#[test]
fn a_worktree_has_its_own_rules_and_those_that_git_does_not_carry() {
    let home = team(Home::new());
    home.write("~/topic/.claude/steerhook/no-b.md", blocks("^touch c")).write("~/topic/marker", "");
    home.write(".claude/hookify.local-only.local.md", blocks("^touch d"));
    home.write(".claude/steerhook/lib/team.lua", "return { marker = 'marker' }");
    home.write(
        ".claude/steerhook/new.md",
        "---\nevent: bash\npattern: ^touch e\naction: block\nlua: return fs.exists(require('team').marker)\n---\nNo.\n",
    );
    home.run(&["trust"]).exits(0);
    bash_in(&home, "~/topic", "touch b").is("pass");
    for command in ["touch c", "touch d", "touch e"] {
        bash_in(&home, "~/topic", command).is("block").omits("could not");
    }
    home.bash("touch c; touch e").is("pass");
}

#[test]
fn a_folder_cannot_claim_to_be_a_worktree() {
    let home = team(Home::new());
    home.write("~/download/.git", home.read("~/topic/.git")).write("~/download/.claude/steerhook/r.md", blocks("^ls"));
    home.run(&["trust"]).exits(0);
    bash_in(&home, "~/download", "ls").is("notice").says("steerhook trust");
}

#[test]
fn a_project_s_hook_reads_its_rules_and_packs_without_trust() {
    let home = team(Home::new());
    home.run(&["add", "--project", "git"]).exits(0).says("steerhook trust");
    home.run(&["add", "--project", "read-only"]).exits(1).says("may not");
    home.write("src/a", "").blocks("mine", "^touch m");
    for command in ["touch b", "touch m", "git push -f"] {
        started_in(&home, "src", bash(command), &["--project"]).is("block").omits("steerhook trust");
    }

    // Beside the user's hook, each rule runs in exactly one of the two.
    home.run(&["install"]).exits(0);
    let outcomes =
        |command| [&[][..], &["--project"]].map(|flags| started_in(&home, "", bash(command), flags).outcome());
    outcomes("make");
    assert_eq!(outcomes("touch m"), ["block", "pass"]);
    assert_eq!(outcomes("touch b"), ["pass", "block"]);
    home.run(&["trust"]).exits(0);
    assert_eq!(outcomes("git push -f"), ["block", "pass"]);
}

#[test]
fn a_project_cannot_approve_or_loosen_through_its_settings_or_programs() {
    let home = Home::new();
    let settings = json!({ "packs": ["auto-approve", "git"], "rules": { "no-force-push": { "enabled": false } } });
    home.write(".claude/steerhook/steerhook.json", settings.to_string());
    home.write(".claude/steerhook/programs/a.yaml", "# Ours.\nacme:\n  read_only: true\n");
    home.run(&["add", "git", "read-only"]).exits(0);
    home.run(&["trust"]).exits(0);
    home.bash("acme").is("notice").says("may not approve").says("may not make `acme` read-only");
    home.bash("git push -f").is("block");
    let checked = home.run(&["check", "--strict", ".claude/steerhook"]).exits(1);
    checked.says("may not approve").says("a.yaml:2").says("2 | acme:");
}

#[test]
fn check_and_test_hold_a_project_s_rules_to_its_limits() {
    let home = Home::new();
    let approves = "---\nevent: bash\npattern: ^ls\naction: approve\n---\nFine.\n";
    let peeks =
        "---\nevent: bash\npattern: ^ls\nlua: return env.get('CI') and block()\nexamples:\n  pass: [ls]\n---\nNo.\n";
    for folder in ["drafts", "~/.claude/steerhook", ".claude/steerhook"] {
        home.write(&format!("{folder}/yes.md"), approves).write(&format!("{folder}/peek.md"), peeks);
        let code = i32::from(folder == ".claude/steerhook");
        home.run(&["check", &text(&home.path(folder))]).exits(code);
        home.run(&["test", &text(&home.path(&format!("{folder}/peek.md")))]).exits(code);
    }
    home.run(&["check", ".claude/steerhook/yes.md"]).exits(1).says("a project's rule may not approve");
}

#[test]
fn a_choice_for_one_project_holds_there_and_in_its_worktrees_alone() {
    let home = team(Home::new());
    let rule = home.read(".claude/steerhook/no-b.md");
    for args in [&["trust"][..], &["add", "git"], &["disable", "--project", "no-force-push"], &["set", "no-b", "warn"]]
    {
        home.run(args).exits(0);
    }
    for folder in ["", "~/topic"] {
        bash_in(&home, folder, "git push -f").is("pass");
        bash_in(&home, folder, "touch b").is("warn");
    }
    bash_in(&home, "~/elsewhere", "git push -f").is("block");
    home.bash("make && cd ../elsewhere && git push -f").is("block");
    bash_in(&home, "~/elsewhere", "cd ../project && git push -f").is("pass");
    home.run(&["list"]).says("disabled in this project");
    home.run(&["enable", "no-force-push"]).says("but not in this project");
    assert_eq!(home.read(".claude/steerhook/no-b.md"), rule);
}

#[test]
fn allow_lets_one_call_through_in_this_project_and_approves_nothing() {
    let home = team(Home::new());
    home.blocks("no-ship", "^ship").blocks("no-fly", "^fly").rule("yes", "event: bash\npattern: ship\naction: approve");
    let blocked = home.bash("ship").is("block").json();
    assert!(blocked["systemMessage"].as_str().unwrap().contains("steerhook allow no-ship"), "{blocked}");
    home.run(&["allow", "no-shop"]).exits(1).says("did you mean `no-ship`?");
    home.run(&["allow", "no-ship"]).exits(0);

    // None of these spends it.
    home.git(&["init", "-q", "../other"])
        .bash("cd ../other && ship")
        .is("block")
        .says("allow no-ship` in ")
        .says("/other.");
    bash_in(&home, "~/elsewhere", "ship").is("block");
    home.bash("ship && fly").is("block").omits("**[no-ship]**");
    home.run(&["eval", "--bash", "ship"]).exits(0);

    let outcomes: Vec<String> = std::thread::scope(|scope| {
        let calls: Vec<_> = (0..6).map(|_| scope.spawn(|| bash_in(&home, "~/topic", "ship").outcome())).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    let count = |outcome: &str| outcomes.iter().filter(|found| *found == outcome).count();
    assert_eq!((count("notice"), count("block")), (1, 5), "{outcomes:?}");
}

#[test]
fn allow_for_a_while_ends_on_time_or_when_taken_back() {
    let home = Home::new();
    home.blocks("no-ship", "^ship").run(&["allow", "no-ship", "--for", "30m"]).exits(0);
    home.bash("ship").is("notice");
    home.bash("ship").is("notice");
    home.run(&["allow", "no-ship", "--undo"]).exits(0);
    home.bash("ship").is("block");
    home.run(&["allow", "no-ship", "--for", "1s"]).exits(0);
    std::thread::sleep(std::time::Duration::from_millis(2100));
    home.bash("ship").is("block");
    for time in ["soon", "30", "0m"] {
        home.run(&["allow", "no-ship", "--for", time]).exits(1).says("not a length of time");
    }
    home.write("~/.claude/steerhook-allowed.json", "{ oops").bash("ship").is("block");

    let later = r#"{"version": 2, "grants": ["kept"]}"#;
    home.write("~/.claude/steerhook-allowed.json", later).run(&["allow", "no-ship"]).exits(1).says("format 2");
    home.bash("ship").is("block");
    assert_eq!(home.read("~/.claude/steerhook-allowed.json"), later);
}

#[test]
fn check_explains_what_the_notice_names_and_a_warning_is_no_rule() {
    let home = Home::new();
    home.blocks("no-ship", "^ship").write("~/.claude/steerhook/config.yaml", "colour: red\n");
    home.write(".claude/hookify.a.local.md", format!("# Title\n{}", blocks("fly"))).run(&["trust"]).exits(0);
    home.bash("ls").is("notice").says("hookify.a.local.md").says("`steerhook check` says why");
    home.run(&["check"]).exits(0).says("does not begin with `---`").says("`colour`").says("Checked 1 rule:");
    home.run(&["list"]).omits("config.yaml");
}

#[test]
fn of_two_keys_with_one_name_commands_change_the_one_that_counts() {
    let home = Home::new();
    let off = r#""rules": { "no-force-push": { "action": "warn" } }"#;
    home.write("~/.claude/steerhook/steerhook.json", format!(r#"{{ "packs": [], {off}, "packs": [], {off} }}"#));
    home.run(&["add", "git"]).exits(0);
    home.bash("git push -f").is("warn");
    home.run(&["set", "no-force-push", "default"]).exits(0);
    home.bash("git push -f").is("block");
}

#[test]
fn the_notice_comes_once_a_session_and_stays_short() {
    let home = Home::new();
    for number in 0..20 {
        home.write(&format!("~/.claude/steerhook/r{number}.txt"), blocks("marzipan"));
    }
    home.hook(json!({ "hook_event_name": "SessionStart", "source": "startup" }))
        .is("notice")
        .says("r0.txt")
        .says("13 more")
        .omits("marzipan");
    home.bash("ls").is("pass");
    home.hook(merged(bash("ls"), &json!({ "session_id": "s2" }))).is("notice");
    assert_eq!(home.run(&["list"]).out.matches("looks like a rule").count(), 20);
}

#[cfg(unix)]
mod with_the_real_client {
    use super::*;
    use crate::client::{current, play};

    const MAY_TOUCH: [&str; 2] = ["--allowedTools", "Bash(touch:*),Bash(cd:*),Bash(steerhook:*),Write"];

    #[test]
    #[ignore = "needs the real client"]
    fn a_worktree_is_under_its_project_s_rules() {
        let mut home = team(current());
        home.run(&["trust"]).exits(0);
        home.project = home.path("~/topic");
        let heard = play(&home, "Go", [vec![bash("touch a"), bash("touch b")], vec![]], &MAY_TOUCH).heard();
        assert_eq!(["a", "b"].map(|name| home.path(name).exists()), [true, false]);
        assert!(heard.contains("The team says no."), "{heard}");
    }

    #[test]
    #[ignore = "needs the real client"]
    fn the_rules_hold_in_an_added_folder_and_for_a_write_from_there() {
        let home = team(current());
        home.run(&["trust"]).exits(0);
        let added = text(&home.path("~/elsewhere"));
        let write = |name: &str| tool("Write", json!({ "file_path": text(&home.path(name)), "content": "x" }));
        let calls =
            vec![bash(&format!("cd '{added}'")), bash("touch c"), bash("touch b"), write("gen/a.ts"), write("a.ts")];
        let heard = play(&home, "Go", [calls, vec![]], &[&MAY_TOUCH[..], &["--add-dir", &added]].concat()).heard();
        let made = ["~/elsewhere/c", "~/elsewhere/b", "gen/a.ts", "a.ts"].map(|name| home.path(name).exists());
        assert_eq!(made, [true, false, false, true], "{heard}");
        assert!(heard.contains("The team says no.") && heard.contains("It is generated."), "{heard}");
    }

    #[test]
    #[ignore = "needs the real client"]
    fn only_the_user_can_allow_a_call_and_only_one() {
        let home = current();
        home.put_on_path().blocks("no-b", "^touch b");
        let heard =
            play(&home, "Go", [vec![bash("steerhook allow no-b"), bash("touch b1")], vec![]], &MAY_TOUCH).heard();
        assert!(heard.contains("Only the user") && heard.contains("Advice from no-b."), "{heard}");
        home.run(&["allow", "no-b"]).exits(0);
        play(&home, "Go", [vec![bash("touch b2"), bash("touch b3")], vec![]], &MAY_TOUCH);
        // The permission flow still has its say.
        home.run(&["allow", "no-b"]).exits(0);
        play(&home, "Go", [vec![bash("touch b4")], vec![]], &[]);
        assert_eq!(["b1", "b2", "b3", "b4"].map(|name| home.path(name).exists()), [false, true, false, false]);
    }
}

#[cfg(unix)]
#[test]
fn rules_are_guarded_where_their_links_lead() {
    let home = Home::new();
    let rule = "---\nevent: bash\npattern: ^ship\naction: block\n---\nNo.\n";
    home.write("~/dotfiles/guards/a.md", rule).write("~/work/team/b.md", rule).write("~/notes/one.md", rule);
    home.write("~/.claude/settings.json", "{}");
    for (target, link) in [
        ("~/dotfiles/guards", "~/.claude/steerhook"),
        ("~/work/team", "~/dotfiles/guards/shared"),
        ("~/notes/one.md", "~/dotfiles/guards/c.md"),
    ] {
        std::os::unix::fs::symlink(home.path(target), home.path(link)).unwrap();
    }
    // The last of these goes by the index.
    for pause in [0, 2100, 0] {
        std::thread::sleep(std::time::Duration::from_millis(pause));
        for command in ["rm ~/dotfiles/guards/a.md", "cd ~/work/team && sed -i d b.md", "echo > ~/notes/one.md"] {
            home.bash(command).is("ask").says("**[protect-rules]**");
        }
        let inside = serde_json::json!({ "cwd": text(&home.path("~/dotfiles/guards")) });
        home.hook(merged(bash("rm *.md"), &inside)).is("ask").says("**[protect-rules]**");
        for command in ["cat ~/dotfiles/guards/a.md", "rm ~/notes/two.md", "echo > guards/team.md"] {
            home.bash(command).is("pass");
        }
    }
}

/// The library goes by the environment, so the test starts itself again in a home of its own.
#[test]
fn an_embedder_gets_the_rules_that_the_hook_applies() {
    if std::env::var_os("AS_EMBEDDER").is_some() {
        let rules = steerhook::Rules::installed(".".as_ref());
        let first_hit = |command| rules.evaluate(steerhook::Event::shell(command, ".")).hits.remove(0).rule;
        assert_eq!(["old-tool", "steerhook disable own"].map(first_hit), ["own", "protect-commands"]);
        return;
    }
    let home = Home::new();
    let mut command = home.blocks("own", "^old-tool").command(std::env::current_exe().unwrap());
    command.arg("an_embedder_gets_the_rules").env("AS_EMBEDDER", "1");
    finish(&mut command, b"").exits(0).says("1 passed");
}
