//! The Lua API, its errors and its sandbox.

use rayon::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn a_command_says_what_runs_and_how() {
    let home = Home::new();
    let command = "cd src && cat a | X=1 sudo uv run /opt/tool -am 'a b' --to=~/x \"$Y\" -- -z <<< hi > out 2>&1";
    let found = home.lua(command, "shell.find('tool')[1]");
    let (src, args) = (format!("{}/src", text(&home.project)), ["-am", "a b", "--to=~/x", "$Y", "--", "-z"]);
    for (field, expected) in [
        ("path", json!("/opt/tool")),
        ("args", json!(args)),
        ("dynamic", json!(true)),
        ("stdin", json!("hi")),
        ("env", json!({ "X": "1" })),
        ("cwd", json!(src)),
        ("wrappers", json!(["sudo", "uv run"])),
        ("writes", json!([format!("{src}/out")])),
    ] {
        assert_eq!(found[field], expected, "{field}");
    }
    assert_eq!(
        [&found["piped_from"]["program"], &found["wrapped_by"]["program"], &found["redirects"][2]["op"]],
        ["cat", "uv", ">&"]
    );
    let methods = "(function(c) return { c:has_flag('-a'), c:has_flag('-z'), c:flag_value('-m'), c:flag_value('--to'), c:is_computed('$Y'), #call.commands, #shell.find('uv', 'run') } end)(call.commands[3])";
    assert_eq!(home.lua(command, methods), json!([true, false, "a b", "~/x", true, 3, 1]));
    assert_eq!(home.lua("kubectl -n prod delete pod a", "call.commands[1]:operands()"), json!(["delete", "pod", "a"]));
    assert_eq!(
        home.lua("ssh h 'rm ~/a'", "{ call.commands[2].remote, call.commands[2].cwd == nil, #call.writes }"),
        json!([true, true, 0])
    );
}

/// The other way round, a debug build refuses a member that the definitions lack.
#[test]
fn each_name_in_the_reference_is_bound() {
    let home = Home::new();
    let rows = include_str!("../../docs/lua-api.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let names = rows.filter_map(|row| row.split(['`', '(']).next()).map(|name| name.replace(':', "."));
    // These classes are plain tables.
    let is_plain = |name: &String| {
        ["file.", "check.", "redirect.", "readinglists.", "stake.", "secret."].iter().any(|it| name.starts_with(it))
    };
    let (members, globals): (Vec<_>, Vec<_>) =
        names.filter(|name| !is_plain(name)).partition(|name| name.contains('.'));
    // A member may be nil, but one that is not bound is an error.
    let (members, globals) = (members.join(", "), globals.join(" and "));
    let code = format!("(function(command) local _ = {{ {members} }} return ({globals}) ~= nil end)(call.commands[1])");
    assert_eq!(home.lua("ls", &code), true);
}

#[test]
fn the_helpers_do_what_they_say() {
    let home = Home::new();
    let (project, user) = (text(&home.project), text(&home.home));
    home.write("src/b.txt", "B").write("src/a.txt", "A");
    for (expression, expected) in [
        (
            "{ shell.split([[a 'b c']]), shell.quote('a b'), shell.parse('a | b')[2].program }",
            json!([["a", "b c"], "'a b'", "b"]),
        ),
        (
            "{ re.test('A+', 'a'), re.captures('(a)(x)?(b)', 'ab')[3], re.replace('(a)', 'ab', '${1}$X'), re.escape('a.') }",
            json!([true, "b", "a$Xb", "a\\."]),
        ),
        (
            "{ path.join('a', 'b/'), path.resolve('../x', 'src'), path.resolve('~/y'), path.home() }",
            json!(["a/b", format!("{project}/x"), format!("{user}/y"), user]),
        ),
        (
            "{ path.basename('/a/b.tar.gz'), path.dirname('/srv/b'), path.extension('b.tar.gz'), path.is_within('/srvb', '/srv') }",
            json!(["b.tar.gz", "/srv", "gz", false]),
        ),
        (
            "{ path.matches(path.resolve('src/x/a.rs'), 'src/**/*.{rs,c}'), path.matches('/x/a.rs', '*.rs'), path.matches('src/x/a.rs', 'src/*.rs') }",
            json!([true, true, false]),
        ),
        (
            "{ fs.read('src/a.txt'), fs.list('src'), fs.is_dir('src'), fs.exists('no'), fs.read('no') == nil }",
            json!(["A", ["a.txt", "b.txt"], true, false, true]),
        ),
        ("json.decode('{\"a\": [1, 2.5, \"x\"], \"b\": null}')", json!({ "a": [1, 2.5, "x"] })),
        (
            "{ env.get('TZ'), env.get('NOPE') == nil, os.date('!%Y', 0), math.type(os.time()), utf8.len('é') }",
            json!(["UTC", true, "1970", "integer", 1]),
        ),
        (
            "{ call.event, call.tool, call.session_id, call.agent_type, call.parsed, call.payload.tool_input.command }",
            json!(["bash", "Bash", "s1", "", true, "ls"]),
        ),
        ("{ git.branch() == nil, git.is_dirty() == nil, git.is_tracked('src') == nil }", json!([true, true, true])),
    ] {
        assert_eq!(home.lua("ls", expression), expected, "{expression}");
    }
}

#[test]
fn a_large_input_is_there_when_it_is_read() {
    let home = Home::new();
    home.rule("r", "event: file\nlua: local n = 0 for _ in pairs(input) do n = n + 1 end return warn(n .. ' ' .. #input.content .. ' ' .. #call.new_text .. ' ' .. input.more.list[2])");
    home.hook(tool("Write", json!({ "file_path": "a", "content": "x".repeat(5_000_000), "more": { "list": [1, 2] } })))
        .says("3 5000000 5000000 2");
}

#[test]
fn git_knows_the_work_tree_and_needs_no_process_for_the_branch() {
    let mut home = Home::new();
    home.write("a", "1")
        .write("b", "1")
        .git(&["init", "-b", "main"])
        .git(&["add", "."])
        .git(&["commit", "-m", "x"])
        .git(&["worktree", "add", "../tree", "-b", "a/topic"]);
    assert_eq!(home.lua("ls", "git.is_dirty()"), false);
    home.write("a", "2").write("b", "2").write("new dir/é", "").git(&["add", "b"]);
    assert_eq!(
        home.lua("ls", "{ git.changed(), git.staged(), git.is_tracked('a'), git.is_tracked('new dir/é') }"),
        json!([["a", "b", "new dir/é"], ["b"], true, false])
    );
    home.env.push(("PATH".into(), text(&home.bin)));
    assert_eq!(
        home.lua("ls", "{ git.branch(), git.branch('../tree'), git.is_worktree(), git.is_worktree('../tree') }"),
        json!(["main", "a/topic", false, true])
    );
    home.predicate("return git.is_dirty()").bash("ls").is("ask").says("cannot run git");
}

#[cfg(unix)]
#[test]
fn git_never_runs_a_program_that_the_repository_names() {
    let home = Home::new();
    home.write("a", "1")
        .write(".gitattributes", "* filter=x.y")
        .git(&["init"])
        .git(&["add", "."])
        .git(&["commit", "-m", "x"]);
    let marks = format!("touch {}; cat", text(&home.path("~/ran")));
    for key in ["core.fsmonitor", "filter.x.y.clean", "filter.x.y.process", "core.pager", "diff.external"] {
        home.git(&["config", key, &marks]);
    }
    home.git(&["config", "filter.x.y.required", "true"]).write("a", "2");
    assert_eq!(home.lua("ls", "{ git.changed(), git.staged(), git.is_tracked('a') }"), json!([["a"], [], true]));
    assert!(!home.path("~/ran").exists());
}

#[test]
fn an_option_s_value_is_the_text_of_a_heredoc_only_where_that_is_certain() {
    let home = Home::new();
    let message =
        |option: &str| home.lua(&format!("git commit {option}"), "shell.find('git')[1]:flag_value('-m', '--message')");
    for option in ["-m ", "-am", "--message="] {
        assert_eq!(
            message(&format!("{option}\"$(cat <<'EOF'\nFix $x\n\nIt's done.\nEOF\n)\"")),
            "Fix $x\n\nIt's done."
        );
    }
    assert_eq!(message("-m \"$(echo a b)\""), "a b");
    for unsure in ["$(cat <<EOF\nFix $x\nEOF\n)", "$(echo a | tr a b)", "$(cat notes)", "$(echo a || echo b)"] {
        assert_eq!(message(&format!("-m \"{unsure}\"")), unsure);
    }
    assert_eq!(message("-m \"$(echo a) b\""), "a b");
}

#[test]
fn the_session_is_what_really_happened() {
    let home = Home::new();
    let at = |second: u32, rows: Vec<serde_json::Value>| {
        rows.into_iter().map(move |row| merged(row, &json!({ "timestamp": format!("2027-01-01T00:00:0{second}Z") })))
    };
    let ran = |id: &str, command: &str, end: &str| call_rows(id, "Bash", json!({ "command": command }), end);
    let prompt = json!({ "type": "user", "message": { "content": "Fix it" } });
    let notification = json!({ "type": "user", "message": { "content": "<task-notification>x" } });
    let mut pending = ran("5", "in hand", "ok");
    pending.pop();
    let main = [
        at(1, vec![prompt, json!({ "type": "novel", "message": 3 })]),
        at(1, ran("1", "make", "failed")),
        at(3, ran("2", "rm a", "denied")),
        at(4, ran("3", "sed -i s/a/b/ x.rs > /tmp/log && echo 'cargo test'", "ok")),
        at(5, vec![notification]),
        at(5, pending),
    ];
    home.write("~/transcript.jsonl", jsonl(main.into_iter().flatten()) + "{\"type\":\"user\",\"mess");
    home.write(
        "~/transcript/subagents/agent-1.jsonl",
        jsonl(at(2, call_rows("4", "Edit", json!({ "file_path": "/work/y.rs" }), "ok"))),
    );

    let commands = json!([{ "command": "make", "ok": false, "index": 2 }, { "command": "sed -i s/a/b/ x.rs > /tmp/log && echo 'cargo test'", "ok": true, "index": 6 }]);
    assert_eq!(home.lua("ls", "session.commands()"), commands);
    let edits = json!([{ "path": "/work/y.rs", "ok": true, "index": 3 }, { "path": text(&home.path("x.rs")), "ok": true, "index": 5 }]);
    assert_eq!(home.lua("ls", "session.edits()"), edits);
    assert_eq!(home.lua("ls", "{ session.last_prompt(), session.ran('^echo'), session.ran('cargo test'), session.ran('make'), session.ran('make', 0) }"), json!(["Fix it", true, false, true, false]));
}

#[test]
fn a_large_transcript_keeps_its_calls_in_order_and_paired_with_their_results() {
    let home = Home::new();
    let output = json!({ "type": "user", "isMeta": true, "message": { "content": "x".repeat(700_000) } });
    let call = |n: usize| {
        let end = ["ok", "failed", "denied"][n % 3];
        let mut rows = call_rows(&n.to_string(), "Bash", json!({ "command": format!("make {n}") }), end);
        rows.insert(1, output.clone());
        rows
    };
    home.write("~/transcript.jsonl", jsonl((0..9).flat_map(call)));
    let ran = [0, 1, 3, 4, 6, 7].into_iter().zip(1..);
    let ran = ran.map(|(n, step)| json!({ "command": format!("make {n}"), "ok": n % 3 == 0, "index": 2 * step }));
    assert_eq!(home.lua("ls", "session.commands()"), json!(Vec::from_iter(ran)));
}

#[test]
fn state_is_right_when_64_hooks_run_at_once() {
    let home = Home::new();
    home.predicate("state.set('sum', (state.get('sum') or 0) + 2) return warn('<' .. state.increment('n') .. ' ' .. state.get('sum') .. '>')");
    home.rule("once", "event: bash\npattern: ls\nonce: true");
    let replies: Vec<String> = std::thread::scope(|scope| {
        let hooks: Vec<_> = (0..64).map(|_| scope.spawn(|| home.bash("ls").is("warn").out)).collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).collect()
    });
    assert!((1..=64).all(|n| replies.iter().any(|reply| reply.contains(&format!("<{n} {}>", 2 * n)))), "{replies:?}");
    assert_eq!(replies.iter().filter(|reply| reply.contains("from once")).count(), 1);
}

#[cfg(unix)]
#[test]
fn state_is_private_survives_a_killed_hook_and_is_swept_when_old() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.predicate("local n = state.increment('n') if input.command == 'hang' then string.find(('a'):rep(50000), '.-.-.-.-b') end return warn('n=' .. n)");
    home.bash("ls").says("n=1");
    home.bash("hang").is("ask");
    home.bash("ls").says("n=2");

    let folder = home.path("~/.local/state/steerhook/sessions");
    let files = || std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    assert!(files().iter().chain([&folder]).all(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0));
    files().iter().for_each(|file| std::fs::File::open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap());
    home.hook(merged(bash("ls"), &json!({ "session_id": format!("../../{}\0", "x".repeat(300)) }))).says("n=1");
    assert_eq!(files().len(), 2);
}

#[test]
fn errors_teach() {
    for (code, line, lesson) in [
        ("local a = 1\nreturn blok('x')", 6, "did you mean `block`?"),
        ("return call.new_text:find('x')", 5, "has no known text"),
        ("return git.brnch()", 5, "did you mean `branch`?"),
        ("\nif call.comands then end", 6, "did you mean `commands`?"),
        ("return call.commands[1]:has_flags('-f')", 5, "did you mean `has_flag`?"),
        ("return call.commands[1].has_flag('-f')", 5, "with a colon"),
        ("return io.open('x')", 5, "has no `io`"),
        ("\n\nreturn re.test('(', 'x')", 7, "unclosed group"),
        ("return re.test('a', nil)", 5, "`re.test` cannot use its argument `text`: expected string, got nil; test"),
        ("return path.matches(nil, 'a')", 5, "`path.matches` cannot use its argument `name`"),
        ("return call.commands[1]:values(nil)", 5, "`command:values` cannot use its argument `word`"),
        ("return input.command:match('ls')", 5, "text:match(…) ~= nil"),
        ("return input.command:find('ls')", 5, "text:find(…) ~= nil"),
        ("if x then\n", 6, "'end' expected"),
        ("function check(input)\n  return block()\nend", 5, "never returns"),
        ("local check = function() return true end", 5, "never returns"),
        ("if input.command then\n  block('x')\nend\nreturn allow()", 6, "write `return block("),
        ("return 3", 5, "returned a"),
        ("return approve()", 5, "needs the rule to have a `pattern`"),
        ("return approve(nil)", 5, "takes a list of commands"),
        ("return approve({ { program = 'ls' } })", 5, "takes a list of commands"),
        ("return approve((shell.parse('ls')))", 5, "takes a list of commands"),
    ] {
        Home::new().predicate(code).bash("ls").is("ask").says(&format!("lua.md:{line}:")).says(lesson);
    }
    let home = Home::new();
    home.write("~/.claude/steerhook/lib/team.lua", "return function()\n  return nil + 1\nend");
    home.predicate("return require('team')()").bash("ls").is("ask").says("team.lua:2").says("return nil + 1");
}

#[test]
fn listed_commands_are_approved_unless_the_line_changes_what_they_are() {
    let home = Home::new();
    home.predicate("return approve(shell.find('ls'))");
    for (command, outcome) in [
        ("ls > a; for f in *; do ls $f; done", "approve"),
        ("ls; wc", "pass"),
        ("PATH=.; ls", "pass"),
        ("path=(.); ls", "pass"),
        ("ls() { ls; }; ls", "pass"),
        ("ls; > a", "pass"),
    ] {
        home.bash(command).is(outcome);
    }
    home.predicate("return approve(call.commands, { assignments = true })").bash("PATH=.; ls").is("approve");
}

#[test]
fn there_is_no_way_out() {
    let home = Home::new();
    let closed = "io, debug, package, load, loadfile, dofile, collectgarbage, string.dump, ('').dump, os.execute, os.getenv, os.remove, os.exit, rawget(_G, 'os').rename, getmetatable(_G) or nil";
    assert_eq!(home.lua("ls", &format!("{{ {closed} }}")), json!([]));
    home.write("~/.claude/steerhook/lib/binary.lua", "\x1bLuaT").write("~/.claude/outside.lua", "return 's3cret'");
    for (code, cause) in [
        ("require('binary')", "binary chunk"),
        ("require('../../outside')", "no module name"),
        ("require('/etc/passwd')", "no module name"),
        ("require('io')", "cannot load the module"),
        ("fs.read('../.claude/outside.lua')", "outside the project"),
        ("fs.list('~')", "outside the project"),
        ("fs.exists('/etc/passwd')", "outside the project"),
        ("setmetatable({}, { __gc = print })", "`__gc` is not available"),
    ] {
        home.predicate(&format!("return warn({code})")).bash("ls").is("ask").says(cause).omits("s3cret");
    }
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_new() {
    let home = Home::new();
    home.write("~/private/key.lua", "return 's3cret'")
        .link("door", "~/private")
        .link("~/.claude/steerhook/lib/key.lua", "~/private/key.lua");
    for code in [
        "require('key')",
        "fs.read('door/key.lua')",
        "fs.read('door/../private/key.lua')",
        "fs.read('no/../door/key.lua')",
        "fs.list('door')[1]",
    ] {
        home.predicate(&format!("return warn({code})")).bash("ls").is("ask").omits("s3cret");
    }
}

#[cfg(unix)]
#[test]
fn a_project_s_predicate_sees_only_the_project() {
    let home = Home::new();
    home.write("~/private/key.lua", "return warn('s3cret')")
        .link(".claude/steerhook/lib", "~/private")
        .run(&["trust", "."])
        .exits(0);
    for code in [
        "return warn(env.get('HOME'))",
        "return warn(fs.read('~/private/key.lua'))",
        "return require('key')",
        "../../../private/key.lua",
        "return rewrite({ command = 's3cret' })",
        "return git.changed('~')",
    ] {
        home.write(".claude/steerhook/r.md", format!("---\nevent: bash\nreads: [\"~\"]\nlua: {code}\n---\n"));
        assert!(home.bash("ls").is("ask").json()["hookSpecificOutput"]["updatedInput"].is_null());
        home.bash("ls").omits("s3cret')\\n").omits("**[r]**");
    }
}

#[test]
fn no_way_to_hang_hides_a_block_or_lets_the_call_through() {
    [
        ("while true do end", "instructions"),
        ("while true do pcall(function() while true do end end) end", "instructions"),
        ("while true do xpcall(function() while true do end end, function() while true do end end) end", "lua.md"),
        ("while true do coroutine.resume(coroutine.create(function() while true do end end)) end", "lua.md"),
        ("local function f() return 1 + f() end return f()", "lua.md:5"),
        ("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e4) .. i end", "64 MiB"),
        ("local t = {} for _ = 1, 60 do t = { t, t } end return warn(json.encode(t))", "lua.md"),
        ("return string.find(('a'):rep(50000), '.-.-.-.-b')", "deadline"),
        ("table.move({}, 1, math.maxinteger - 1, 2)", "deadline"),
        ("return string.rep('', math.maxinteger)", "lua.md"),
        ("local x <close> = setmetatable({}, { __close = function() while true do end end }) while true do end", "lua.md"),
        ("local t = setmetatable({}, { __len = function() return 2e9 end, __index = rawlen, __newindex = rawequal }) table.sort(t, rawequal)", "lua.md"),
    ]
    .into_par_iter()
    .for_each(|(code, cause)| {
        let home = Home::new();
        home.blocks("z", "zzz").predicate(code);
        std::thread::scope(|scope| {
            scope.spawn(|| home.bash("zzz").is("block"));
            home.bash("ls").is("ask").says(cause);
        });
    });
}

#[test]
fn natural_code_bears_with_ordinary_calls() {
    let home = Home::new();
    home.write("src/a.txt", "A").write("src/made.txt", "@generated");
    home.rule("text", "event: file\naction: block\nlua: return re.test('TODO', call.added_text)");
    home.rule("old", "event: file\naction: block\nlua: return (fs.read(call.file_path) or '') == '@generated'");
    home.bash("sed -i s/a/b/ src/a.txt; mkdir -p src; rm -r src/none").is("pass");
    home.bash("echo TODO >> src/a.txt").is("block");
    home.bash("rm -r src").is("block").omits("could not");
}

#[test]
fn a_project_s_predicate_can_ask_what_it_may_read() {
    let home = Home::new();
    home.git(&["init", "-q"]).write(".gitignore", "dist\n").write("dist/a", "x").write("a", "x").write("~/b", "x");
    let rule = |code: &str| {
        home.write(".claude/steerhook/r.md", format!("---\nevent: file\naction: block\nlua: return {code}\n---\nNo.\n"))
    };
    rule("fs.read(call.file_path) == 'x'").run(&["trust"]).exits(0);
    for command in ["touch dist/a", "touch ~/b"] {
        home.bash(command).is("ask").says("`fs.read`: a project's rule may not read").says("fs.can_read");
    }
    rule("fs.can_read(call.file_path) and fs.read(call.file_path) == 'x'").bash("touch a").is("block");
    home.bash("touch dist/a ~/b").is("pass");
}

#[cfg(unix)]
#[test]
fn a_project_s_predicate_gets_no_secret_by_way_of_the_file_in_hand_or_its_own_code() {
    let home = Home::new();
    home.git(&["init", "-q"]).write(".gitignore", ".env\nlocal\n").write("notes", "shared\n");
    home.write(".env", "KEY=marzipan -\n").write("local", "marzipan\n").link(".claude/steerhook/code.lua", ".env");
    home.run(&["trust", "."]).exits(0);
    let whole_file = "conditions:\n  - field: resulting_text\n    pattern: (?s).+\n";
    for keys in [
        "lua: return warn(call.resulting_text or 'unknown')".to_owned(),
        format!("{whole_file}lua: return warn(call.captures[0] or 'unknown')"),
    ] {
        home.write(".claude/steerhook/r.md", format!("---\nevent: file\n{keys}\n---\n"));
        home.bash("echo a >> .env").says("unknown").omits("marzipan");
        home.bash("echo a >> local").says("unknown").omits("marzipan");
        home.bash("echo a >> notes").says("shared");
        home.bash("echo whole > local").says("whole");
    }
    home.write(".claude/settings.local.json", "marzipan 1\n");
    home.write(".claude/steerhook/r.md", "---\nevent: file\nlua: return warn(call.added_text or 'unknown')\n---\n");
    home.bash("sed -i s/1/2/ .claude/settings.local.json").says("unknown").omits("marzipan");

    home.write(".claude/steerhook/r.md", "---\nevent: bash\nlua: code.lua\n---\n");
    home.bash("ls").is("ask").says("holds credentials").omits("marzipan");
}
