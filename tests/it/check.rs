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
        (on_bash("git push.*--force"), "runs: git push --force".into(), "No.", "next command"),
        (on_bash(r"\brm\s+-rf\b"), "runs: rm -r -f".into(), "No.", "`runs: rm -r -f`"),
        (on_bash(r"curl.*-s.*\| *sh"), on_bash(r"curl[^;&\n]*-s[^;&\n]*\| *sh"), "No.", r"`[^;&\n]*`"),
        (
            "event: file\npattern: key".into(),
            "event: file\npattern: (\\b|_)key(\\b|_)".into(),
            "No.",
            r"`(\b|_)key(\b|_)`",
        ),
        (on_bash("`^pip install`"), on_bash("^pip install"), "No.", "regex alone"),
        (
            "event: stop\nafter_changing: src/*.rs\nmust_run: ^make".into(),
            "event: stop\nafter_changing: ^src/[^/]*\\.rs$\nmust_run: ^make".into(),
            "No.",
            r"`^src/[^/]*\.rs$`",
        ),
        (on_bash("git branch -D \\w"), on_bash("git branch (?-i:-D) \\w"), "No.", "ignore case"),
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
        (on_bash("[npm install, yarn add]"), on_bash("[a-z, ]"), "No.", "join the choices"),
        (
            on_bash("^make\nexclude_pattern: [make test, make lint]"),
            on_bash("^make\nexclude_pattern: ^make (test|lint)"),
            "No.",
            "join the choices",
        ),
        ("event: start\npattern: compaction".into(), "event: start\npattern: compact".into(), "No.", "holds startup"),
        (
            conditions("bash", "agent", "equals", "Claude Code"),
            conditions("bash", "agent", "equals", "claude"),
            "No.",
            "holds claude",
        ),
        (
            conditions("bash", "permission_mode", "equals", "bypass"),
            conditions("bash", "permission_mode", "starts_with", "bypass"),
            "No.",
            "bypassPermissions",
        ),
        ("event: bash\nruns: CI=1 make".into(), "event: bash\nruns: make CI=1".into(), "No.", "not with a variable"),
        (
            "event: bash\nruns: git push\nexclude_runs: git push".into(),
            "event: bash\nruns: git push\nexclude_runs: git push -n".into(),
            "No.",
            "exempts all",
        ),
        (on_bash("/rm -rf/i"), on_bash("/usr/bin/su"), "No.", "regex alone"),
        (on_bash("^sudo # why"), on_bash("^rm .*#1"), "No.", "line of its own"),
        (on_bash(r"'rm\\s+-rf'"), on_bash(r#""git\\s+gc""#), "No.", "doubled backslashes"),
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
            on_bash("git push --forc.\naction: block"),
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

#[test]
fn a_broken_key_is_told_its_right_form() {
    for (keys, remedy) in [
        ("event: read\npattern: '*.env'", r"as a regex it is `\.env$`"),
        ("event: read\npattern: '**/secrets/**'", "as a regex it is `(^|/)secrets/`"),
        ("hookify:\n  event: bash\n  pattern: rm", "nested under `hookify`"),
        ("runs: git push, git pull", "in brackets"),
        ("event: stop\nruns: git push", "remove `runs`"),
        ("event: bash\nruns: ls\naction: approve", "needs a `pattern`"),
        ("event: bash\nconditions:\n  - field: losses\n    pattern: comits", "did you mean `commits`?"),
        ("event: output\npattern: x\naction: ask", "makes no sense on `output`"),
    ] {
        check(&format!("---\n{keys}\n---\nNo.\n")).exits(1).says("1 error").says(remedy).omits("nothing to match");
    }
}

#[test]
fn each_mistake_in_lua_is_found_without_running_it() {
    let lua = |code: &str| check(&format!("---\nruns: git\nevent: bash\n---\nNo.\n```lua predicate\n{code}\n```\n"));
    for (mistake, mended, told) in [
        ("return gti.branch() == 'a'", "return git.branch() == 'a'", "did you mean `git`?"),
        ("return call.branch == 'a'", "return call.matched[1].branch == 'a'", "git.branch()"),
        ("return git.branch == 'a'", "local f = git.branch return f() == 'a'", "not called"),
        ("if a then local b = 1 end return b", "a = 1 local b return a or b", "inside its own block"),
        ("if shell.find('rm') then return true end", "if shell.find('rm')[1] then return true end", "#list > 0"),
        ("local l = call.writes return not l", "local l = git.staged() return not l", "#list > 0"),
        ("if #call.writes then return true end", "return call.writes and #call.writes > 0", "even 0"),
        ("return call.matched.program == 'a'", "return call.matched[1].program == 'a'", "this is a list"),
        ("return call.matched[0]", "local t = {} return t[0]", "no item 0"),
        (
            "for _, c in ipairs(call.matched) do return c.name end",
            "for _, c in ipairs(x or {}) do x = c.name end",
            "command.program",
        ),
        (
            "for c in ipairs(call.matched) do print(c) end",
            "for _, c in ipairs(call.matched) do print(c) end",
            "for _, c in",
        ),
        ("return call.matched[1]:has_flag('force')", "return call.matched[1]:has_flag('--force')", "--force"),
        (
            "return call.matched[1].has_flag('-f')",
            "local c = call.matched[1] return c.has_flag(c, '-f')",
            "with a colon",
        ),
        ("return call.event == 'Bash'", "return call.event == 'bash'", "never \"Bash\""),
        ("return git.branch() == 'a' or 'b'", "return (git.branch() or 'b') == 'a'", "both sides"),
        ("return input.command:find('push|pull')", "return input.command:find('push|pull', 1, true) ~= nil", "re.test"),
        ("return input.command:find('--no-verify')", "return input.command:find('no%-verify') ~= nil", "`%-`"),
        ("return re.test('(', 'a')", "return re.test('[(]', 'a')", "cannot use this regex"),
        ("return path.matches('a', '[a')", "return path.matches('a', '[a]')", "not a valid glob"),
        ("return input.cmd == 'a'", "return input.timeout == 1", "the key `cmd`"),
        ("block('No.')", "local answer = block('No.') return answer", "not returned"),
        ("return require('nowhere')", "return pcall(require, 'nowhere')", "cannot load the module"),
        ("return call.file_path == 'package.json'", "return call.file_path == '/etc/hosts'", "path.matches("),
        ("local p = call.file_path or '' return p ~= 'a/b'", "return call.file_path ~= ''", "is absolute"),
        (
            "return call.file_path:match('^src/') ~= nil",
            "return call.file_path:match('^.*/src/') ~= nil",
            "is absolute",
        ),
        ("return re.test('^src/', call.file_path)", "return re.test('^src/|/src/', call.file_path)", "is absolute"),
        ("return path.extension('a') == '.sql'", "return path.extension('a') == 'sql'", "without its dot"),
        ("return re.test(input.command, 'origin')", "return re.test(re.escape(input.command), 'a')", "swapped"),
        ("return path.matches('db/*', call.file_path)", "return path.matches(call.file_path, 'db/*')", "swapped"),
        ("return path.is_within('db', call.file_path)", "return path.is_within(call.file_path, 'db')", "swapped"),
        ("return call.matched[1].args[1] == 'git'", "return call.commands[1].args[1] == 'git'", ".program =="),
        ("return input.command:match('origin')", "return not input.command:match('origin')", "~= nil"),
        (
            "if call.cwd then return string.find('a', 'b') end",
            "return (function() return ('a'):find('b') end)() ~= nil",
            "~= nil",
        ),
        ("return call.matched[1]:flag_value('-m')", "return true, call.matched[1]:flag_value('-m')", "~= nil"),
        ("return call.added_text:len() > 9", "return (call.added_text or ''):len() > 9", "`sed -i`"),
        (
            "return fs.read(call.file_path) == 'a'",
            "return fs.can_read(call.file_path) and fs.read(call.file_path) == 'a'",
            "fs.can_read",
        ),
        ("repeat local a = 1 until b", "repeat local a = 1 until a", "`b` is not defined"),
    ] {
        lua(mistake).exits(1).says(told).says("r.md:7");
        lua(mended).exits(0);
    }
}

#[test]
fn a_module_is_checked_with_its_rule_and_may_set_globals() {
    let home = Home::new();
    home.predicate("require('shared') return LIMIT > 1").write("~/.claude/steerhook/lib/shared.lua", "LIMIT = 2\n");
    home.run(&["check", "--strict"]).exits(0);
    home.write("~/.claude/steerhook/lib/shared.lua", "LIMIT = 2\nreturn git.brnch()");
    home.run(&["check"]).exits(1).says("shared.lua:2");
}

#[test]
fn a_failing_example_shows_what_was_printed_and_why() {
    let home = Home::new();
    home.rule("r", "runs: rm\nlua: print(call.matched[1].args)\nexamples:\n  pass: [ls]\n  warn: [rm -f a]");
    home.run(&["test"])
        .exits(1)
        .says("example 2")
        .says(r#"[r] ["-f","a"]"#)
        .says("its predicate has no opinion")
        .says("delete ");
}

#[test]
fn advice_that_would_lose_changes_fails_its_example() {
    let home = Home::new();
    home.rule("guard", "event: bash\naction: ask\nconditions:\n  - field: losses\n    pattern: changes");
    home.rule("r", "runs: git revert\nexamples:\n  instead: [git reset --hard, git stash]");
    home.run(&["test"]).exits(1).says("in a tree with changes").says("1 passed, 1 failed");
}

#[test]
fn the_author_of_untrusted_rules_is_told_that_they_wait() {
    let home = Home::new();
    home.run(&["new", "--project", "mine"]).exits(0);
    let commands = [&["check"][..], &["test"], &["eval", "--bash", "old-tool build --force"]];
    for command in commands {
        home.run(command).exits(0).says("1 project rule waits for `steerhook trust");
    }
    home.write(".claude/steerhook/bad.md", "---\nruns: ls\nlua: return gti.branch() == 'a'\n---\nNo.\n");
    home.run(&["check"]).exits(1).says("bad.md:3").says("Checked 2 rules").says("2 project rules wait");
    home.run(&["test", "mine"]).exits(0).omits("steerhook trust");

    home.run(&["add", "--project", "git"]).exits(0);
    let trusted = home.run(&["trust"]).says("from the shipped pack git").says("bad runs Lua");
    trusted.says("cannot approve or rewrite").omits("and approve");
    for command in commands {
        home.run(command).omits("steerhook trust");
    }
}

#[test]
fn a_failure_says_when_a_path_became_a_file_s_text() {
    let keys = |example: &str| {
        format!(
            "event: file\naction: block\nlua: return path.matches(call.file_path, '*.pb.go')\nexamples:\n  block: [{example}]"
        )
    };
    let home = Home::new();
    home.rule("r", &keys("api/a.pb.go")).run(&["test"]).exits(1).says("example.txt").says("{ file_path: api/a.pb.go }");
    home.rule("r", &keys("{ file_path: api/a.pb.go }")).run(&["test"]).exits(0);
    home.rule("r", &keys("{ file_path: api/a.go }")).run(&["test"]).exits(1).omits("If it is a path");
}

#[test]
fn habits_from_other_languages_get_a_warning_and_their_mended_forms_none() {
    let with_lua = |code: &str| format!("---\nevent: bash\nruns: git\naction: block\nlua: {code}\n---\nNo.\n");
    for (mistake, mended, warning) in [
        (r#"return os.getenv("CI") == "1""#, "return os.time() > 0", "env.get"),
        (r#"return input.command:contains("x")"#, r#"return input.command:lower() == "x""#, "text:find"),
        (r#"return table.contains(call.writes, "x")"#, r#"return table.concat(call.writes) == "x""#, "ipairs"),
        (r#"return call.matched[1].flags["-f"]"#, "return #call.matched[1]:flags() > 0", "not called"),
        (
            "for _, c in call.commands do return true end",
            "for _, c in pairs(call.commands) do return true end",
            "ipairs(",
        ),
        (r#"return fs.exists(call.cwd + "/a")"#, r#"return fs.exists(call.cwd .. "/a")"#, "`..`"),
        (r#"return session.ran("make") == nil"#, r#"return session.ran("make") == false"#, "`true` or `false`"),
        (r#"return call.tool == "bash""#, r#"return call.tool == "Bash""#, r#"write "Bash""#),
        (r#"return session.edits()[1].file == nil"#, "return session.edits()[1].ok == nil", "it has path, ok, index"),
        (r#"return call.matched[1].program == "git push""#, r#"return call.matched[1].program == "git""#, ":matches("),
    ] {
        check(&with_lua(mistake)).exits(1).says(warning);
        check(&with_lua(mended)).exits(0);
    }
}

#[test]
fn a_project_s_folder_stands_for_its_rules() {
    let home = Home::new();
    home.write(".claude/steerhook/a.md", "---\nevent: bash\npattern: ^make\naction: approve\n---\n");
    home.run(&["check", "."]).exits(1).says("may not approve").says("Checked 1 rule");
    home.run(&["check", ".", ".claude/steerhook"]).exits(1).says("Checked 1 rule");
}
