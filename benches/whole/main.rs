//! Times whole `steerhook` processes, interleaved with an empty static program.
//!
//! `cargo bench` runs every scenario; `cargo bench -- WORD` those whose name holds WORD. `runok` and `longline`
//! join in if they are on the PATH. It needs a C compiler, and 1 GB of temporary space.

#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark prints, and stops at the first fault")]

mod inputs;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use inputs::*;
use serde_json::{Value, json};

/// A copy, as `cargo install` leaves one. Fresh from the linker, a file is cached in small pages and starts slower.
const STEERHOOK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/steerhook");
/// The time spent on each scenario, unless three runs take longer.
const BUDGET: Duration = Duration::from_millis(1500);

struct Bench {
    root: tempfile::TempDir,
    wanted: Vec<String>,
}

struct Scenario<'a> {
    home: &'a Path,
    argv: &'a [&'a str],
    /// Taken in turn.
    payloads: Vec<Value>,
    /// Text that each output must hold; empty for a run that must not deny or ask.
    expect: &'a str,
    before_each: &'a dyn Fn(),
}

fn hook<'a>(home: &'a Path, payloads: impl IntoIterator<Item = Value>, expect: &'a str) -> Scenario<'a> {
    Scenario { home, argv: &[STEERHOOK, "hook"], payloads: payloads.into_iter().collect(), expect, before_each: &|| () }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn wants(&self, name: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|word| name.contains(word.as_str()))
    }

    fn home(&self, name: &str, rules: usize) -> PathBuf {
        let home = self.path(name);
        write(&home.join("project/.git/HEAD"), "ref: refs/heads/topic\n");
        write_rules(&home.join(".claude/steerhook"), rules);
        home
    }

    /// Milliseconds from spawn to exit.
    fn run(&self, home: &Path, argv: &[&str], input: &Path) -> f64 {
        let mut command = Command::new(argv[0]);
        command.args(&argv[1..]).env_clear().env("HOME", home).env("PATH", "/usr/bin:/bin");
        command
            .stdin(File::open(input).unwrap())
            .stdout(File::create(self.path("out")).unwrap())
            .stderr(File::create(self.path("err")).unwrap());
        let start = Instant::now();
        command.status().unwrap();
        start.elapsed().as_secs_f64() * 1e3
    }

    fn time(&self, name: &str, scenario: Scenario<'_>) {
        if !self.wants(name) {
            return;
        }
        let (home, empty) = (scenario.home, self.path("empty"));
        std::env::set_current_dir(home.join("project")).unwrap();
        let inputs = scenario.payloads.iter().enumerate().map(|(n, payload)| {
            let mut whole = json!({ "session_id": "s", "transcript_path": home.join("transcript.jsonl"), "cwd": home.join("project"), "permission_mode": "default" });
            whole.as_object_mut().unwrap().extend(payload.as_object().unwrap().clone());
            let input = self.path(&format!("in{n}"));
            write(&input, &whole.to_string());
            self.run(home, scenario.argv, &input);
            let out = fs::read_to_string(self.path("out")).unwrap();
            let stopped = out.contains("\"deny\"") || out.contains("\"ask\"");
            let is_peer = scenario.argv[0] != STEERHOOK;
            assert!(is_peer || if scenario.expect.is_empty() { !stopped } else { out.contains(scenario.expect) }, "{name}: {out}");
            input
        });
        let inputs: Vec<PathBuf> = inputs.collect();
        let (start, mut own, mut base) = (Instant::now(), vec![Vec::new(); inputs.len()], Vec::new());
        while start.elapsed() < BUDGET || own[0].len() < 3 {
            for (input, times) in inputs.iter().zip(&mut own) {
                (scenario.before_each)();
                times.push(self.run(home, scenario.argv, input));
                // The first process after a long one starts with cold caches.
                self.run(home, &[empty.to_str().unwrap()], input);
                base.push(self.run(home, &[empty.to_str().unwrap()], input));
            }
        }
        let mean = (own.into_iter().map(|times| median(times).ln()).sum::<f64>() / inputs.len() as f64).exp();
        println!("| {name} | {mean:.2} | {:.2} |", mean / median(base));
    }
}

fn main() {
    let wanted = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bench = Bench { root: tempfile::tempdir().unwrap(), wanted };
    fs::copy(env!("CARGO_BIN_EXE_steerhook"), STEERHOOK).unwrap();
    write(&bench.path("empty.c"), "int main(void) { return 0; }\n");
    let link = if cfg!(target_os = "linux") { "-static" } else { "-O2" };
    assert!(
        Command::new("cc")
            .args(["-O2", link, "-o", "empty", "empty.c"])
            .current_dir(&bench.root)
            .status()
            .unwrap()
            .success()
    );

    let sizes = [25, 250, 2500].map(|rules| (rules, bench.home(&format!("rules{rules}"), rules)));
    let (small, large) = (&sizes[0].1, &sizes[2].1);
    let [special, packs, trusted, edited] =
        [("special", 25), ("packs", 0), ("trusted", 25), ("edited", 25)].map(|(name, rules)| bench.home(name, rules));
    SPECIAL_RULES.iter().for_each(|(name, keys)| {
        write(&special.join(format!(".claude/steerhook/{name}.md")), &format!("---\n{keys}\n---\nNo.\n"))
    });
    write_rules(&trusted.join("project/.claude/steerhook"), 10);
    let guards = ["git", "filesystem", "secrets", "databases", "cloud", "habits", "self-protect", "read-only"];
    bench.run(&packs, &[&[STEERHOOK, "add"], &guards[..]].concat(), &bench.path("empty.c"));
    bench.run(&trusted, &[STEERHOOK, "trust", trusted.join("project").to_str().unwrap()], &bench.path("empty.c"));
    // Files that have only just been written are not cached.
    std::thread::sleep(Duration::from_millis(2100));

    println!("| Scenario | ms | × empty |\n| --- | ---: | ---: |");
    calls(&bench, &sizes, &special, &packs, &trusted);
    let touch = || write_rules(&edited.join(".claude/steerhook"), 1);
    bench.time(
        "25 rules, the first call after an edit",
        Scenario { before_each: &touch, ..hook(&edited, everyday(), "") },
    );
    large_inputs(&bench, small, &special, &packs);
    commands(&bench, small, large, &packs);
    peers(&bench, &sizes);
}

fn calls(bench: &Bench, sizes: &[(usize, PathBuf)], special: &Path, packs: &Path, trusted: &Path) {
    for (rules, home) in sizes {
        bench.time(&format!("{rules} rules, no match"), hook(home, everyday(), ""));
        bench.time(&format!("{rules} rules, a block"), hook(home, [bash(BLOCKED)], "deny"));
    }
    bench.time("25 rules, an Edit", hook(&sizes[0].1, [edit()], ""));
    bench.time("a block with look-around", hook(special, [bash("git push origin main --force")], "deny"));
    bench.time("a block on non-ASCII text", hook(special, [bash("cd año && git reset --hard # 元に戻す")], "deny"));
    bench.time("a block without a predicate", hook(special, [bash("plain-tool x")], "deny"));
    bench.time("a block by a small predicate", hook(special, [bash("lua-tool x")], "deny"));
    bench.time("a predicate on commands and the branch", hook(special, [bash("git merge --no-ff topic")], "deny"));
    bench.time("all packs, everyday commands", hook(packs, everyday(), ""));
    bench.time("all packs, commands that wake guards", hook(packs, WAKING.map(bash), ""));
    bench.time("all packs, a block", hook(packs, [bash(BLOCKED)], "permissionDecision"));
    bench.time("all packs, an Edit", hook(packs, [edit()], ""));
    bench.time("25 rules and a trusted project's 10", hook(trusted, everyday(), ""));
}

fn large_inputs(bench: &Bench, small: &Path, special: &Path, packs: &Path) {
    for times in [1, 10] {
        let (source, statements) = (source_text(times << 20), statements(times * 10_000));
        let heredoc = bash(&format!("cat > src/big.ts <<'END'\n{source}END\n{BLOCKED}"));
        let written = tool("Write", json!({ "file_path": "src/big.ts", "content": source }));
        bench.time(&format!("a {times} MB Write"), hook(small, [written.clone()], ""));
        bench.time(&format!("a {times} MB Write, all packs"), hook(packs, [written], ""));
        bench.time(&format!("a {times} MB heredoc, blocked"), hook(small, [heredoc], "deny"));
        bench.time(&format!("{times}0,000 statements, blocked"), hook(small, [bash(&(statements + BLOCKED))], "deny"));
    }
    let name = "a stop rule on a 50 MB transcript";
    if bench.wants(name) {
        write_transcript(&special.join("transcript.jsonl"), 50 << 20, 0);
        bench.time(
            name,
            hook(special, [json!({ "hook_event_name": "Stop", "last_assistant_message": "Done." })], "block"),
        );
    }
}

fn commands(bench: &Bench, small: &Path, large: &Path, packs: &Path) {
    let command = |name: &str, home: &Path, args: &[&str], expect: &str| {
        bench.time(name, Scenario { argv: &[&[STEERHOOK], args].concat(), ..hook(home, [json!({})], expect) });
    };
    for (size, home) in [("25 rules", small), ("2500 rules", large), ("all packs", packs)] {
        command(&format!("`eval`, {size}"), home, &["eval", "--bash", BLOCKED], "told");
        command(&format!("`check`, {size}"), home, &["check"], "Checked");
        command(&format!("`test`, {size}"), home, &["test"], " 0 failed");
        command(&format!("`list`, {size}"), home, &["list"], "rules;");
    }
    let (few, all, stats) =
        (("replay", "25 rules", small), ("replay", "all packs", packs), ("stats", "any rules", small));
    for (megabytes, files, runs) in [(1, 1, &[few, all, stats][..]), (50, 4, &[all]), (1000, 40, &[few, stats])] {
        let (folder, mut calls) = (bench.path(&format!("past{megabytes}")), None);
        for &(verb, size, home) in runs {
            if bench.wants(&format!("`{verb}`, {size}, {megabytes} MB")) {
                let write = |n| write_transcript(&folder.join(format!("{n}.jsonl")), (megabytes << 20) / files, n);
                let calls = *calls.get_or_insert_with(|| (0..files).map(write).sum::<usize>());
                let args = [verb, "--transcripts", folder.to_str().unwrap()];
                command(
                    &format!("`{verb}`, {size}, {megabytes} MB, {calls} calls"),
                    home,
                    &args,
                    &format!(" {calls} tool calls"),
                );
            }
        }
    }
}

fn peers(bench: &Bench, sizes: &[(usize, PathBuf)]) {
    let found = |name: &str| which::which(name).ok().map(|path| path.to_str().unwrap().to_owned());
    for (runok, (rules, home)) in found("runok").iter().cycle().zip(sizes) {
        write(&home.join("project/runok.yml"), &runok_rules(*rules));
        let argv = [runok, "check", "--input-format", "claude-code-hook"];
        bench.time(
            &format!("peer: runok, {rules} rules, no match"),
            Scenario { argv: &argv, ..hook(home, everyday(), "") },
        );
    }
    if let Some(longline) = found("longline") {
        bench.time(
            "peer: longline, its own rules",
            Scenario { argv: &[&longline], ..hook(&sizes[0].1, everyday(), "") },
        );
    }
}
