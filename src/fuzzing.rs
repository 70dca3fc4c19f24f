//! What the fuzz targets run. Each takes any bytes, and panics on a fault.

#![allow(clippy::unwrap_used, reason = "a panic is how a target fails")]

use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use crate::agent::claude::archive::{Selection, Session};
use crate::agent::claude::payload;
use crate::agent::claude::reply::{Occasion, Reply};
use crate::engine::{self, Options};
use crate::host::made_up::{PROJECT, World};
use crate::pattern::{Folded, Pattern, Replacement, Search};
use crate::rule::{Gate, Rule, Rules, examples, frontmatter};
use crate::{Event, Verdict, lua, replay, stats};

/// One rule for each way that a pattern meets a command.
static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let keys = [
        r"pattern: \brm\s+-rf\b",
        "pattern: ^(ls|cd|sh)$",
        r"pattern: git\s+push.*(?<!\w)-f(?!o)",
        "pattern: ^(?!.*echo).*\\sid\\b\nexclude_pattern: eval",
        "pattern: a;|b\\||`c",
        "conditions:\n- field: command\n  pattern: cat\n- field: command_expanded\n  pattern: é",
        "event: [file, read]\nconditions:\n- field: file_path\n  pattern: \\.env$",
        "event: bash\naction: approve\npattern: (ls|echo|sudo)",
        "event: bash\naction: rewrite\npattern: npm (\\w+)\nreplacement: pnpm $1",
        "event: stop\nconditions:\n- field: files_changed\n  pattern: .\n- field: commands_run\n  pattern: ls",
    ];
    let rule = |(keys, n): (&str, u8)| parse(format!("---\nname: {n}\n{keys}\n---\nNo.").as_bytes()).unwrap().into();
    Rules { entries: keys.into_iter().zip(0..).map(rule).collect(), ..Rules::default() }
});

fn parse(bytes: &[u8]) -> Option<Rule> {
    Rule::parse(bytes, Path::new("/no/such/rule.md"), &Arc::default())
}

fn judge(event: &Event, explain: bool) -> Verdict {
    engine::evaluate(&RULES, event.clone(), World::default().into_host(), Options { explain, ..Options::default() })
}

/// A rule file. Switching a sound rule off changes nothing else about it.
pub fn frontmatter(bytes: &[u8]) {
    let Some(rule) = parse(bytes) else { return };
    let _ = (Gate::of(Some(&rule)), examples::read(&rule), rule.predicate.as_ref().map(lua::check));
    if let Some(off) = frontmatter::with_enabled(&rule.text, false).filter(|_| rule.problems.is_empty()) {
        let off = parse(off.as_bytes()).unwrap();
        assert!(!off.enabled && off.message == rule.message && off.tests.len() == rule.tests.len());
    }
}

/// A pattern, a newline and a text. The literal filter never hides a match.
pub fn pattern(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let Some((Ok(pattern), text)) = input.split_once('\n').map(|(source, text)| (Pattern::new(source), text)) else {
        return;
    };
    if let Ok(Some(_)) = pattern.find(Search::new(text)) {
        assert!(pattern.filter().passes(&Folded::of([text])));
        let _ = (pattern.replace_all(text, &Replacement::new(text)), pattern.permissive());
    }
}

/// A command line. Gates never change the verdict.
pub fn shell(bytes: &[u8]) {
    let call = serde_json::json!({ "cwd": PROJECT, "tool_name": "Bash", "tool_input": { "command": String::from_utf8_lossy(bytes) } });
    let event = payload::parse(call.to_string().as_bytes()).unwrap().unwrap();
    let (gated, ungated) = (judge(&event, false), judge(&event, true));
    assert_eq!((gated.hits, gated.failures), (ungated.hits, ungated.failures));
}

/// A hook's input. The reply is JSON, with no `null` to void it.
pub fn payload(bytes: &[u8]) {
    let Ok(Some(event)) = payload::parse(bytes) else { return };
    let reply = Reply::new(&judge(&event, false), Occasion::of(&event)).to_json();
    if !reply.is_empty() {
        let reply: serde_json::Value = serde_json::from_str(&reply).unwrap();
        let parts = [&reply, &reply["hookSpecificOutput"]].into_iter().filter_map(|part| part.as_object());
        assert!(parts.flat_map(|part| part.values()).all(|value| !value.is_null()));
    }
}

/// A transcript, as the hook, `replay` and `stats` read it. The last two count the same calls.
pub fn transcript(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let session = Session { files: vec![file.path().to_owned()], bytes: 0 };
    let past: Rc<dyn crate::host::Past> =
        Rc::new(crate::agent::claude::session::OnDisk::new(file.path().to_str().unwrap()));
    let _ = (past.history().unwrap(), past.transcript().unwrap());
    let judge = |call: &_| engine::judge_call(&RULES, call, Options::default());
    let replay = replay::Replay { rules: &RULES, selection: &Selection::default(), judge: &judge, progress: &|_| () };
    let stats = stats::Stats::of(&session, &Selection::default(), &jiff::tz::TimeZone::UTC, &|_| ()).unwrap();
    assert_eq!(replay.session(&session).unwrap().calls, stats.calls);
}

/// An index whose checksum is right. Unless it has a file's true stamp, it never changes which rules there are.
pub fn cache(bytes: &[u8]) {
    use crate::load::{index, stamp::Stamps};
    use crate::rule::Origin;
    let origin =
        Arc::new(Origin { folder: concat!(env!("CARGO_MANIFEST_DIR"), "/rules/mekara").into(), project: None });
    let (stamps, mut rules) = (Stamps::open(&origin.folder).unwrap(), Rules::default());
    index::apply(&origin, &stamps, bytes.to_vec().leak(), &mut rules.entries);
    let names: Vec<&str> = rules.iter().map(|rule| rule.name.as_str()).collect();
    // A fuzzer learns stamps from the comparisons that it watches.
    let real = || index::apply(&origin, &stamps, &[], &mut Vec::new()).1.unwrap_or_default();
    let has = |stamp: &[u8]| !stamp.is_ascii() && memchr::memmem::find(bytes, stamp).is_some();
    assert!(names == ["mekara-command", "mekara-skill"] || real().windows(8).any(has), "{names:?}");
    Folded::of(["a b"]).meets(&String::from_utf8_lossy(bytes));
}

#[test]
fn inputs_that_once_failed_pass() {
    type Target = fn(&[u8]);
    let targets: &[(&str, Target)] = &[
        ("frontmatter", frontmatter),
        ("pattern", pattern),
        ("shell", shell),
        ("payload", payload),
        ("transcript", transcript),
        #[cfg(unix)]
        ("cache", cache),
    ];
    let inputs: toml::Table = include_str!("../tests/fuzzed.toml").parse().unwrap();
    for (name, target) in targets {
        inputs[*name].as_array().unwrap().iter().for_each(|input| target(input.as_str().unwrap().as_bytes()));
    }
}
