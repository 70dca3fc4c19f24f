//! The cache of rule gates never changes a verdict.

use std::time::Duration;

use crate::support::*;

fn rule(pattern: &str) -> String {
    format!("---\nevent: bash\npattern: {pattern}\naction: block\n---\nNo.\n")
}

fn index(home: &Home) -> std::path::PathBuf {
    std::fs::read_dir(home.path("~/.cache/steerhook")).unwrap().next().unwrap().unwrap().path()
}

/// Homes whose rules are old enough to be cached, and are.
fn cached<const N: usize>() -> [Home; N] {
    let homes = [(); N].map(|()| Home::new());
    for home in &homes {
        home.write("~/.claude/steerhook/team/r.md", rule("aaa"))
            .write("~/one/l.md", rule("lll"))
            .write("~/two/l.md", rule("bbb"));
        home.link("~/.claude/steerhook/linked", "~/current")
            .link("~/current", "~/one")
            .write("~/.claude/steerhook/notes.md", "Notes.");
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

#[test]
fn every_kind_of_edit_takes_effect_on_the_next_call() {
    let edits: [fn(&Home); 8] = [
        |home| {
            let path = home.path("~/.claude/steerhook/team/r.md");
            let time = path.metadata().unwrap().modified().unwrap();
            std::fs::write(&path, rule("bbb")).unwrap();
            std::fs::File::open(path).unwrap().set_modified(time).unwrap();
        },
        |home| _ = home.write("~/.claude/steerhook/team/new.md", rule("bbb")),
        |home| _ = home.write("~/.claude/steerhook/notes.md", rule("bbb")),
        |home| _ = home.write("~/one/l.md", rule("bbb")),
        |home| _ = home.write("~/one/more.md", rule("bbb")),
        |home| _ = home.link("~/current", "~/two"),
        |home| std::fs::rename(home.path("~/two/l.md"), home.path("~/.claude/steerhook/team/r.md")).unwrap(),
        |home| _ = home.write("~/.claude/steerhook/code.lua", "return'block'"),
    ];
    for (home, edit) in cached::<8>().iter().zip(edits) {
        edit(home);
        home.bash("bbb ccc").is("block");
    }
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
    std::fs::remove_dir_all(home.path("~/.cache")).unwrap();
    home.write("~/.cache", "not a folder").bash("aaa").is("block");
}
