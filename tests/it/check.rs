//! `steerhook check` and `steerhook test`.

use crate::support::*;

fn check(rule: &str) -> Ran {
    Home::new().write("r.md", rule).run(&["check", "--strict", "r.md"])
}

#[test]
fn each_common_mistake_gets_its_warning_and_its_mended_form_none() {
    let conditions = |event: &str, field: &str, operator: &str, pattern: &str| {
        format!("event: {event}\nconditions:\n  - field: {field}\n    operator: {operator}\n    pattern: {pattern}")
    };
    let on_bash = |pattern: &str| format!("event: bash\npattern: {pattern}");
    for (mistake, mended, message, warning) in [
        (
            conditions("stop", "transcript", "not_contains", "npm test|pytest"),
            conditions("bash", "command", "contains", "| sh"),
            "No.",
            "not_regex_match",
        ),
        (
            "event: file\npattern: \\.env$".into(),
            "event: file\npattern: console\\.log\\(".into(),
            "No.",
            "looks like a path",
        ),
        (
            conditions("file", "file_path", "ends_with", ".env"),
            conditions("read", "file_path", "ends_with", ".env"),
            "Do not read secrets.",
            "only on writes",
        ),
        (on_bash("Co-Authored-By"), on_bash("git commit[\\s\\S]*Co-Authored-By"), "No.", "command_raw"),
        (on_bash("generated with"), on_bash("DROP TABLE"), "No.", "command_raw"),
        (on_bash("log"), on_bash("\\blog\\b"), "No.", "`catalog`"),
        (on_bash("git push.*--force"), on_bash("git push[^;&|\\n]*--force"), "No.", "next command"),
        (on_bash("git branch -D"), on_bash("git branch (?-i:-D)"), "No.", "ignore case"),
        (
            on_bash("npm install\naction: block"),
            on_bash("\\bnpm install\naction: block"),
            "Use `pnpm install`, not `npm install`.",
            "its message advises",
        ),
        (on_bash("git status\naction: allow"), on_bash("git status\naction: approve"), "", "use `approve`"),
        (on_bash("^ls"), on_bash("^ls\nlua: return true"), "```lua\nreturn block()\n```", "lua predicate"),
        (on_bash("^ls"), on_bash("^ls\naction: approve"), "", "message is empty"),
        (on_bash(r#"["rm -rf", "dd if"]"#), on_bash(r#"["']x["']"#), "No.", "join the choices"),
        (on_bash("/rm -rf/i"), on_bash("/usr/bin/su"), "No.", "regex alone"),
        (on_bash("rm -rf # why"), on_bash("^rm .*#1"), "No.", "line of its own"),
        (on_bash(r"'rm\\s+-rf'"), on_bash(r#""rm\\s+-rf""#), "No.", "doubled backslashes"),
        (
            conditions("file", "file_path", "equals", "*.env"),
            conditions("file", "file_path", "equals", ".env"),
            "No.",
            "glob",
        ),
        (on_bash("^ls\ntool_matcher: Write"), on_bash("^ls\ntool_matcher: Monitor"), "No.", "never fires"),
        (
            on_bash("^(ls)\naction: rewrite\nreplacement: \\1 -l"),
            on_bash("^(ls)\naction: rewrite\nreplacement: $1 -l"),
            "",
            "write `$1`",
        ),
        (
            on_bash("git push --force\naction: block"),
            on_bash("git push --force$\naction: block"),
            "Use this instead:\n\n```bash\ngit push --force-with-lease\n```",
            "its message advises",
        ),
        (on_bash("^ls\naction: remind"), on_bash("^ls\naction: Warn"), "No.", "counts as `warn`"),
        (on_bash("^ls\nauthor: me"), on_bash("^ls\ndescription: mine"), "No.", "not a rule key"),
        (on_bash("^ls\nreplacement: x"), on_bash("^ls\nreplacement: x\naction: rewrite"), "No.", "no effect"),
        (
            conditions("all", "comand", "contains", "x"),
            conditions("all", "sql", "contains", "x"),
            "No.",
            "did you mean `command`",
        ),
    ] {
        check(&format!("---\n{mistake}\n---\n{message}\n")).exits(1).says("1 warning").says(warning).omits("error");
        check(&format!("---\n{mended}\n---\n{message}\n")).exits(0).says("no problems");
    }
    check("---\nevent: stop\n---\nOne.\n---\nname: two\nevent: stop\n---\nTwo.\n").says("second rule");
    check(&format!("---\nevent: stop\n---\n{}", "😀".repeat(5001))).says("10,000");
}

#[test]
fn every_problem_comes_at_once_and_only_errors_fail() {
    let home = Home::new();
    home.rule("a", "name: same\npattern: ^a")
        .rule("b", "name: same\npattern: ^b")
        .rule("off", "enabled: false\npattern: (");
    home.write("~/.claude/steerhook/lost.md", "event: bash\npattern: x\n---\n")
        .write("~/.claude/steerhook/README.md", "Mine.");
    home.run(&["check"]).exits(0).says("has the name `same` too").says("does not begin with `---`").says("3 warnings");
    home.rule("c", "event: bash\npattern: (\nenabled: perhaps\nconditions:\n  - field: comand\n    pattern: x\nlua: return git.brnch()");
    home.rule("d", "event: stop\naction: ask").rule("e", "pattern: ^e\nexamples:\n  blok: [e]");
    let report = home.run(&["check", "--json"]).exits(1).json();
    let errors = report["problems"].as_array().unwrap().iter().filter(|problem| problem["severity"] == "error");
    assert_eq!(
        errors.map(|problem| problem["line"].as_u64().unwrap()).collect::<Vec<_>>(),
        [3, 4, 6, 8, 3, 4],
        "{report:#}"
    );
    home.run(&["check"]).says("3 | pattern: (").says("did you mean `branch`?");
}

#[test]
fn test_reports_each_example_that_fails() {
    let home = Home::new();
    home.blocks("other", "pnpm");
    home.rule("r", "event: bash\npattern: ^npm\naction: block\nexamples:\n  block: [npm i, yarn, { text: npm i, says: nonsense }]\n  pass: [npm ci]\n  instead: [pnpm i]");
    home.run(&["test"])
        .exits(1)
        .says("block: yarn\n  expected block, got pass")
        .says("does not say `nonsense`")
        .says("expected pass, got block")
        .says("blocked by `other`")
        .says("1 rule has no examples: other")
        .says("1 passed, 4 failed");
}

#[test]
fn a_predicate_s_error_is_never_a_pass() {
    let home = Home::new();
    home.rule("r", "event: bash\nlua: error('oops')\nexamples:\n  ask: [a]\n  pass: [b]")
        .run(&["test"])
        .exits(1)
        .says("0 passed, 2 failed");
}

#[test]
fn an_example_is_the_text_that_the_rule_tests() {
    let home = Home::new();
    let examples = "examples:\n  warn: [a/hit]\n  pass: [miss]";
    for (n, keys) in [
        "event: file\npattern: hit",
        "event: read\npattern: hit",
        "event: prompt\npattern: hit",
        "event: stop\npattern: hit",
        "pattern: hit",
        "event: file\nconditions:\n  - field: file_path\n    pattern: ^a/",
        "event: tool\ntool_matcher: WebFetch\nconditions:\n  - field: url\n    pattern: hit",
    ]
    .into_iter()
    .enumerate()
    {
        home.rule(&n.to_string(), &format!("{keys}\n{examples}"));
    }
    home.run(&["test"]).exits(0).says("14 passed");
}
