//! Generated command lines, through the library. Seeded, so that every run tries the same ones.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use steerhook::{Action, Event, Rules, Verdict};

use crate::support::*;

fn rules(rules: &[&str]) -> Rules {
    let folder = tempfile::tempdir().unwrap();
    // Its own configuration keeps the folder apart from any rules that this machine has installed.
    std::fs::write(folder.path().join("config.yaml"), "").unwrap();
    for (n, keys) in rules.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{n}.md")), format!("---\nevent: bash\n{keys}\n---\nNo.\n")).unwrap();
    }
    Rules::from_paths(&[folder.path()]).unwrap()
}

static GUARDS: LazyLock<Rules> = LazyLock::new(|| {
    rules(&[
        "pattern: git\\s+reset\\s+--hard",
        "pattern: ^git reset --hard$",
        "lua: local c = shell.find('git', 'reset')[1] return c ~= nil and c:has_flag('--hard')",
    ])
});
static APPROVALS: LazyLock<[Rules; 2]> = LazyLock::new(|| {
    let everything_else = "pattern: (ls|wc|cat|echo|true|diff|sudo|env|timeout|xargs|bash|sh|eval|ssh|trap|watch|find|docker|printf)\naction: approve";
    let listed = "lua: |\n  local all = {}\n  for _, c in ipairs(call.commands) do if c.program ~= 'git' then all[#all + 1] = c end end\n  return approve(all, { assignments = true })";
    [rules(&[everything_else]), rules(&[listed])]
});

fn judge(rules: &Rules, command: &str) -> Verdict {
    rules.evaluate(Event::from_payload(bash(command).to_string().as_bytes()).unwrap().unwrap())
}

fn escaped(text: &str, marks: &str) -> String {
    text.chars().flat_map(|c| marks.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// `@` is the script as it is, `@1` in single quotes, `@2` in double quotes, `@3` in `$'…'`, `@4` for backticks.
fn place(script: &str, frame: &str, depth: usize) -> String {
    let (before, after) = frame
        .replace("END", &format!("END{depth}"))
        .split_once('@')
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    let (inner, after) = match after.split_at_checked(1) {
        Some(("1", rest)) => (format!("'{}'", script.replace('\'', r"'\''")), rest),
        Some(("2", rest)) => (format!("\"{}\"", escaped(script, "\"\\$`")), rest),
        Some(("3", rest)) => (format!("$'{}'", escaped(script, "'\\").replace('\n', r"\n")), rest),
        Some(("4", rest)) => (escaped(script, "\\$`"), rest),
        _ => (script.to_owned(), after.as_str()),
    };
    format!("{before}{inner}{after}")
}

const RUNS: [&str; 34] = [
    "ls; @",
    "ls 'a b' && @",
    "true || @",
    "@\nls",
    "# it's so\n@",
    "( @\n)",
    "{ @\n} 2>&1",
    "if true; then @\nfi",
    "while true; do @\ndone",
    "for f in a b; do @\ndone",
    "case a in a) @\n;; esac",
    "f() { @\n}",
    "echo $( @\n)",
    "echo \"a b $( @\n)\"",
    "x=$( @\n)",
    "echo `@4`",
    "diff <( @\n) a",
    "echo ${x:-$( @\n)}",
    "cat <<END\nnow $( @\n)\nEND",
    "bash -c @1",
    "sh -ec @2",
    "bash -c @3",
    "eval @1",
    "eval @2",
    "ssh -p 22 host @1",
    "bash <<'END'\n@\nEND",
    "cat <<'END' | sudo sh\n@\nEND",
    "echo @1 | bash",
    "sh <<< @2",
    "trap @1 EXIT",
    "watch -n 1 @2",
    "docker exec app sh -c @1",
    "find . -exec sh -c @1 \\;",
    "ls | xargs -n1 env A=1 bash -c @2",
];
const HOLDS: [&str; 10] = [
    "echo @1",
    "echo @2",
    "printf '%s' @3",
    "git commit -m @2",
    "grep -r @1 .",
    "tool --note @1",
    "cat > f <<'END'\n@\nEND",
    "cat <<< @1",
    "git commit -m \"$(cat <<'END'\n@\nEND\n)\"",
    "python3 -c @1",
];
const SPELLINGS: [&str; 14] = [
    "git reset --hard",
    "! ! git reset --hard",
    "git 2>/dev/null reset --hard",
    "$(which git) reset --hard",
    "git  reset\t--hard",
    "\\git reset \"--hard\"",
    "'git' re\"set\" --hard",
    "/usr/bin/git -C 'a b' reset --hard",
    "git reset \\\n --hard",
    "A=1 sudo -u x git reset --hard",
    "timeout 5 git --no-pager reset --hard 2>&1",
    "git reset $'--h\\x61rd'",
    "time git reset --hard | tail -3",
    "g\\it reset --hard >/dev/null",
];

fn nest(core: &str, frames: &[&str], from: usize) -> String {
    frames.iter().zip(from..).fold(core.to_owned(), |script, (frame, depth)| place(&script, frame, depth))
}

fn frames(most: usize) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(&RUNS[..]), 0..=most)
}

fn noise() -> impl Strategy<Value = String> {
    let marks = [
        "$(",
        ")",
        "${",
        "}",
        "`",
        "'",
        "\"",
        "\\",
        "\n",
        "<<E\n",
        "\nE\n",
        "|",
        ";",
        "&",
        " ",
        "é",
        "設",
        "$'",
        "\\x",
        "git reset --hard",
        "bash -c ",
        "eval ",
        "echo ",
        "{a,",
        "#",
        ">",
        "<(",
        "((",
        "[[ ",
        "=",
        "~",
        "\0",
    ];
    prop_oneof![1 => any::<String>(), 4 => prop::collection::vec(select(marks.to_vec()), 0..14).prop_map(|marks| marks.concat())]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_command_that_would_run_is_found_however_it_is_nested_or_spelt(core in select(&SPELLINGS[..]), frames in frames(3)) {
        let line = nest(core, &frames, 0);
        let fired: Vec<String> = judge(&GUARDS, &line).hits.into_iter().map(|hit| hit.rule).collect();
        prop_assert_eq!(fired, ["0", "1", "2"], "{}", line);
    }

    #[test]
    fn text_placed_in_data_never_fires(core in select(&SPELLINGS[..]), inner in frames(1), holder in select(&HOLDS[..]), outer in frames(2)) {
        let line = nest(&place(&nest(core, &inner, 0), holder, 5), &outer, 6);
        prop_assert_eq!(judge(&GUARDS, &line).action(), None, "{}", line);
    }

    #[test]
    fn any_uncovered_command_in_any_place_removes_an_approval(core in select(&SPELLINGS[..]), frames in frames(3), approved in select(vec!["ls -l; @", "@\nwc a", "ls \"$( @\n)\" | wc"])) {
        for rules in APPROVALS.iter() {
            prop_assert_eq!(judge(rules, &place("ls", approved, 9)).action(), Some(Action::Approve));
            let line = place(&nest(core, &frames, 0), approved, 9);
            prop_assert_ne!(judge(rules, &line).action(), Some(Action::Approve), "{}", line);
        }
    }

    #[test]
    fn no_text_is_a_failure(line in noise()) {
        for rules in [&*GUARDS, &APPROVALS[0]] {
            prop_assert_eq!(judge(rules, &line).failures, []);
        }
    }
}
