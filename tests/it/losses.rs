//! What git and `loss` tell a predicate about real repositories. The packs' verdicts are in `tests/cases`.

use serde_json::json;

use crate::support::*;

/// A project whose first commit has these files.
fn repository(init: &[&str], files: &[&str]) -> Home {
    let home = Home::new();
    for name in files {
        home.write(name, "1");
    }
    home.git(&[&["init", "-b", "main"], init].concat()).git(&["add", "."]).git(&["commit", "-m", "first"]);
    home
}

#[test]
fn a_stake_counts_its_files_and_names_the_first_few() {
    let home = repository(&[], &["docs/kept.md", "docs/edited.md", "src/a.rs"]);
    home.write(".gitignore", "*.html\n.env\n").write("docs/edited.md", "2").write("docs/built.html", "x");
    home.write("docs/.env", "A=1").write("docs/x/one.md", "x").write("docs/x/two.md", "x").write("docs/run.log", "x");
    let summary =
        "This would lose 4 files that have no other copy: `docs/.env`, `docs/edited.md`, `docs/x/one.md` and 1 more.";
    assert_eq!(home.lua("ls", "{ loss.at('docs').summary, #loss.at('docs').items }"), json!([summary, 4]));
    assert_eq!(home.lua("ls", "loss.at({ 'src', 'missing', 'docs/kept.md' }) == nil"), true);
}

#[test]
fn a_look_that_fails_is_a_stake() {
    let mut home = repository(&[], &["src/a.rs"]);
    home.env.push(("PATH".into(), text(&home.bin)));
    let summary = home.lua("ls", "loss.at('src').summary");
    assert!(summary.as_str().unwrap().starts_with("What this would lose is not known: cannot run git"), "{summary}");
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_leaves_the_guard_standing() {
    use std::os::unix::fs::PermissionsExt;

    let mut home = repository(&[], &["src/a.rs"]);
    home.run(&["add", "git"]).exits(0);
    std::fs::write(home.bin.join("git"), "#!/bin/sh\nexec /bin/sleep 10\n").unwrap();
    std::fs::set_permissions(home.bin.join("git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    home.env.push(("PATH".into(), text(&home.bin)));
    home.bash("git restore src").is("block").says("git did not answer");
}

#[test]
fn every_layout_of_the_index_gives_the_same_names() {
    let long = format!("{}/b", "a".repeat(150));
    let expression = "{ git.is_tracked('src/a b.rs'), git.is_tracked('src'), git.is_tracked('sr'), git.is_tracked('src/a'), git.is_tracked('z'), git.is_tracked('new') }";
    let layouts: [(&[&str], &[&str]); 4] = [
        (&[], &["update-index", "--skip-worktree", "src.rs"]),
        (&[], &["update-index", "--index-version", "4"]),
        (&[], &["update-index", "--split-index"]),
        (&["--object-format=sha256"], &["update-index", "--index-version", "2"]),
    ];
    for (init, change) in layouts {
        let home = repository(init, &[&long, "src.rs", "src/a b.rs", "src/a c.rs", "z"]);
        home.write("new", "x").git(change);
        assert_eq!(home.lua("ls", expression), json!([true, true, false, false, true, false]), "{change:?}");
    }
}

#[test]
fn a_commit_holds_what_the_line_stages() {
    let home = repository(&[], &["a", "b", "src/c", "src/d"]);
    home.write(".git/info/exclude", "ignored\n").write("ignored", "x").write("new", "x");
    home.write("a", "2").write("b", "2").write("src/c", "2").git(&["add", "a"]);
    for (line, files) in [
        ("git commit -m x", &["a"][..]),
        ("git commit -am x", &["a", "b", "src/c"]),
        ("git commit -m x b", &["b"]),
        ("git add -A && git commit -m x", &["a", "b", "new", "src/c"]),
        ("cd src && git add . && git commit -m x", &["a", "src/c"]),
        ("git add -A -- . ':!src' && git commit -m x", &["a", "b", "new"]),
        ("git add -f ignored && git rm src/d && git commit -m x", &["a", "ignored", "src/d"]),
        ("git reset && git add b && git commit -m x", &["b"]),
        ("echo x > made && git add made && git commit -m x", &["a", "made"]),
    ] {
        assert_eq!(home.lua(line, "git.would_commit()"), json!(files), "{line}");
    }
    assert_eq!(
        home.lua("git commit -m x && git commit -am y", "git.would_commit(call.commands[2])"),
        json!(["b", "src/c"])
    );
    assert_eq!(home.lua("git status", "git.would_commit() == nil"), true);
}

#[test]
fn a_branch_has_changed_only_what_its_own_commits_did() {
    let home = repository(&[], &["a", "b"]);
    home.git(&["branch", "topic"]).write("a", "2").git(&["commit", "-am", "on main"]).git(&["switch", "topic"]);
    home.write("b", "2").git(&["commit", "-am", "on topic"]);
    assert_eq!(home.lua("ls", "git.changed_on_branch()"), json!(["b"]));
    assert_eq!(home.lua("ls", "#git.changed_on_branch(nil, 'HEAD')"), 0);
    assert_eq!(home.lua("ls", "loss.on_branch().items[1]:match('on topic')"), "on topic");
}

#[test]
fn branches_are_found_in_a_reftable_repository() {
    let home = Home::new();
    if !home.command("git").args(["init", "-b", "main", "--ref-format=reftable"]).output().unwrap().status.success() {
        return note("this git has no reftable format");
    }
    home.git(&["commit", "--allow-empty", "-m", "a"]).git(&["branch", "merged"]).git(&["switch", "-c", "spike"]);
    home.git(&["commit", "--allow-empty", "-m", "b"]).git(&["switch", "main"]).run(&["add", "git"]).exits(0);
    home.bash("git checkout -B spike").is("ask").says("1 commit");
    home.bash("git checkout -B new && git branch -D merged").is("pass");
}

#[cfg(unix)]
#[test]
fn a_submodule_s_own_filter_is_not_run() {
    let home = Home::new();
    home.write("sub/a", "1").write("sub/.gitattributes", "* filter=x").git(&["init"]).git(&["init", "sub"]);
    home.git(&["-C", "sub", "add", "."]).git(&["-C", "sub", "commit", "-m", "x"]);
    home.git(&["add", "sub"]).git(&["commit", "-m", "x"]);
    assert_eq!(home.lua("ls", "git.is_dirty()"), false);
    let marks = format!("touch {}; cat", text(&home.path("~/ran")));
    home.git(&["-C", "sub", "config", "filter.x.clean", &marks]).write("sub/a", "2");
    assert_eq!(home.lua("ls", "git.changed()"), json!(["sub"]));
    assert!(!home.path("~/ran").exists());
}

#[test]
fn one_changed_file_is_found_among_thousands_of_names() {
    let names: Vec<String> = (0..3000).map(|n| format!("d{}/f{n}", n % 60)).collect();
    let home = repository(&[], &Vec::from_iter(names.iter().map(String::as_str)));
    home.write("d7/f2707", "2").write("d0/f0", "2").run(&["add", "git"]).exits(0);
    home.bash(&format!("git restore {}", names[1..].join(" "))).is("block").says("in 1 file: `d7/f2707`");
}
