//! The cache of rule gates never changes a verdict.

use std::time::Duration;

use crate::support::*;

fn rule(pattern: &str) -> String {
    format!("---\nevent: bash\npattern: {pattern}\naction: block\n---\nNo.\n")
}

fn index(home: &Home) -> std::path::PathBuf {
    let files = walkdir::WalkDir::new(&home.home).into_iter().flatten().map(|entry| entry.into_path());
    files.into_iter().find(|path| path.extension() == Some("index".as_ref())).unwrap()
}

/// Homes whose rules are old enough to be cached, and are.
fn cached<const N: usize>() -> [Home; N] {
    let homes = [(); N].map(|()| Home::new());
    for home in &homes {
        home.write("~/.claude/steerhook/team/r.md", rule("aaa"))
            .write("~/one/l.md", rule("lll"))
            .write("~/two/l.md", rule("bbb"));
        #[cfg(unix)]
        home.link("~/.claude/steerhook/linked", "~/current").link("~/current", "~/one");
        home.write("~/.claude/steerhook/notes.md", "Notes.").write("~/.claude/steerhook/config.yaml", "wrappers: []");
        home.write("~/.claude/steerhook/programs/a.yaml", "zzz:\n  operands: [value]\n").blocks("inner", "^ccc");
        home.run(&["add", "git"]).exits(0);
        home.rule("code", "event: bash\npattern: ccc\nlua: code.lua")
            .write("~/.claude/steerhook/code.lua", "return nil ");
    }
    std::thread::sleep(Duration::from_millis(2100));
    for home in &homes {
        home.bash("bbb ccc").is("pass");
        assert!(index(home).exists());
        home.bash("aaa").is("block");
    }
    homes
}

fn takes_effect<const N: usize>(edits: [fn(&Home); N]) {
    for (home, edit) in cached::<N>().iter().zip(edits) {
        edit(home);
        home.bash("bbb ccc").is("block");
    }
}

#[test]
fn every_kind_of_edit_takes_effect_on_the_next_call() {
    takes_effect([
        |home| _ = home.write("~/.claude/steerhook/team/r.md", rule("bbb")),
        |home| _ = home.write("~/.claude/steerhook/team/new.md", rule("bbb")),
        |home| _ = home.write("~/.claude/steerhook/notes.md", rule("bbb")),
        |home| std::fs::rename(home.path("~/two/l.md"), home.path("~/.claude/steerhook/team/r.md")).unwrap(),
        |home| _ = home.write("~/.claude/steerhook/code.lua", "return'block'"),
        |home| _ = home.write("~/.claude/steerhook/config.yaml", "wrappers: [bbb]"),
        |home| {
            _ = home.write("~/.claude/steerhook/programs/a.yaml", "bbb:\n  traits: [prefix]\n  operands: [command]\n")
        },
    ]);
}

#[test]
fn so_does_one_with_its_time_set_back() {
    takes_effect([|home| {
        let path = home.path("~/.claude/steerhook/team/r.md");
        let time = path.metadata().unwrap().modified().unwrap();
        std::fs::write(&path, rule("bbb")).unwrap();
        std::fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }]);
}

#[test]
#[cfg(unix)]
fn so_does_one_behind_a_link() {
    takes_effect([
        |home| _ = home.write("~/one/l.md", rule("bbb")),
        |home| _ = home.write("~/one/more.md", rule("bbb")),
        |home| _ = home.link("~/current", "~/two"),
    ]);
}

#[test]
fn packs_choices_and_notes_come_from_the_index_as_from_the_files() {
    let home = Home::new();
    home.write("~/.claude/steerhook/stray.txt", rule("sss")).blocks("idle", "`^iii`");
    home.run(&["add", "git"]).exits(0);
    home.run(&["set", "no-force-push", "ask"]).exits(0);
    std::thread::sleep(Duration::from_millis(2100));
    for session in ["a", "b"] {
        let call = merged(bash("git push -f"), &serde_json::json!({ "session_id": session }));
        home.hook(call).is("ask").says("stray.txt").says("idle.md");
    }
    home.run(&["set", "no-force-push", "default"]).exits(0);
    home.bash("git push -f").is("block");
    home.run(&["remove", "git"]).exits(0);
    home.bash("git push -f").is("pass");
}

#[test]
fn a_cache_that_is_damaged_unwritable_or_raced_only_costs_time() {
    let [home] = cached();
    let (file, whole) = (index(&home), std::fs::read(index(&home)).unwrap());
    let at = whole.windows(3).position(|bytes| bytes == b"aaa").unwrap();
    let flipped = [&whole[..at], b"z", &whole[at + 1..]].concat();
    for damaged in [&flipped[..], &whole[..whole.len() / 2], &[], &[0xFF; 64]] {
        std::fs::write(&file, damaged).unwrap();
        std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| home.bash("aaa").is("block"))));
        assert_eq!(std::fs::read(&file).unwrap(), whole);
    }
    let folder = file.parent().unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    std::fs::write(folder, "not a folder").unwrap();
    home.bash("aaa").is("block");
    home.bash("git push -f").is("block");
}
