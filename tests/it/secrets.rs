//! Redaction, and what Lua and the disk get to know of a secret. Every secret here is made up, and is put together at
//! run time so that no scanner takes it for a real one.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::support::*;

fn guarded() -> Home {
    let home = Home::new();
    home.run(&["add", "secrets"]).exits(0);
    home
}

/// Text that looks random, and is the same on every run.
fn made_up(length: usize) -> String {
    "Ab3dE7fG1hJ5kL9mN2pQ6rS0tU4vW8yZ".chars().cycle().take(length).collect()
}

fn after(command: &str, stdout: &str) -> Value {
    let response = json!({ "stdout": stdout, "stderr": "", "interrupted": false });
    merged(bash(command), &json!({ "hook_event_name": "PostToolUse", "tool_response": response }))
}

/// What the model gets of this output.
fn heard(home: &Home, stdout: &str) -> String {
    let ran = home.hook(after("./report", stdout));
    if ran.outcome() == "pass" {
        return stdout.to_owned();
    }
    ran.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap().to_owned()
}

#[test]
fn each_provider_s_token_becomes_its_mark() {
    let forms: BTreeMap<String, Vec<String>> =
        serde_yaml::from_str(include_str!("../../data/secret-tokens.yaml")).unwrap();
    let (mut output, mut expected) = (String::new(), String::new());
    for (mark, form) in forms.iter().flat_map(|(mark, forms)| forms.iter().map(move |form| (mark, form))) {
        let filled = |(n, part): (usize, &str)| match n % 2 {
            0 => part.to_owned(),
            _ => made_up(part.trim_end_matches([',', '/']).parse().unwrap()),
        };
        let token: String = form.split(['{', '}']).enumerate().map(filled).collect();
        // A web token has three parts.
        let token = if mark == "JWT" { [token.as_str(); 3].join(".") } else { token };
        output += &format!("got \"{token}\".\n");
        expected += &format!("got \"[redacted:{mark}]\".\n");
    }
    let heard = heard(&guarded(), &output);
    assert_eq!(
        heard.lines().zip(expected.lines()).filter(|(heard, expected)| heard != expected).collect::<Vec<_>>(),
        []
    );
}

/// How often each line of [`filled_in`] is tried.
const TRIES: usize = 10;

/// A line with a random value for its `«alnum 20»`, `«hex 32»` or the like, and that value. `⏎` is a line break, and `␛`
/// the escape character.
fn filled_in(form: &str, seed: usize) -> (String, String) {
    const LETTERS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!@#%^&*(-_=+)";
    let random = |letters: usize, length: usize| -> String {
        let number = |n: usize| xxhash_rust::xxh3::xxh3_64(format!("{seed} {n} {length}").as_bytes()) as usize;
        (0..length).map(|n| char::from(LETTERS.as_bytes()[number(n) % letters])).collect()
    };
    let [before, place, after] = form.split(['«', '»']).collect::<Vec<_>>()[..] else { panic!("{form}") };
    let (kind, length) = place.split_once(' ').map_or((place, 0), |(kind, length)| (kind, length.parse().unwrap()));
    let value = match kind {
        "hex" => random(16, length),
        "alnum" => random(62, length),
        "symbols" => random(LETTERS.len(), length),
        "uuid" => [8, 4, 4, 4, 12].map(|length| random(16, length)).join("-"),
        "base64" => STANDARD.encode(random(62, length)),
        _ => STANDARD.encode(format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY", random(62, 64))),
    };
    ([before, &value, after].concat().replace('⏎', "\n").replace('␛', "\u{1b}"), value)
}

/// The lines for which `is_right` fails more than once, given the text, its value, and what the model gets of it.
fn mistaken(forms: &str, is_right: fn(&str, &str, &str) -> bool) -> Vec<&str> {
    let home = guarded();
    let mut misses: BTreeMap<&str, usize> = BTreeMap::new();
    for seed in 0..TRIES {
        let texts: Vec<_> = forms.lines().enumerate().map(|(n, form)| filled_in(form, seed + n * TRIES)).collect();
        let blocks: Value = texts.iter().map(|(text, _)| json!({ "type": "text", "text": text })).collect();
        let call = json!({ "hook_event_name": "PostToolUse", "tool_name": "mcp__a__b", "tool_response": blocks });
        let ran = home.hook(merged(bash(""), &call));
        let heard =
            if ran.outcome() == "pass" { blocks } else { ran.json()["hookSpecificOutput"]["updatedToolOutput"].take() };
        for (n, (form, (text, value))) in forms.lines().zip(&texts).enumerate() {
            *misses.entry(form).or_default() += usize::from(!is_right(text, value, heard[n]["text"].as_str().unwrap()));
        }
    }
    misses.into_iter().filter(|(_, count)| *count > 1).map(|(form, _)| form).collect()
}

#[test]
fn a_secret_is_hidden_in_the_forms_that_programs_print() {
    let is_hidden =
        |_: &str, value: &str, heard: &str| (10..=value.len()).all(|end| !heard.contains(&value[end - 10..end]));
    assert_eq!(mistaken(include_str!("secrets-hidden.txt"), is_hidden), [""; 0]);
}

#[test]
fn ids_and_hashes_beside_a_secret_s_name_stay() {
    assert_eq!(mistaken(include_str!("secrets-left.txt"), |text, _, heard| text == heard), [""; 0]);
}

#[test]
fn a_token_is_found_after_escapes_and_colours() {
    let home = guarded();
    let token = ["gh", "p_", &made_up(36)].concat();
    for before in ["é", "a\\n", "?t%3D", "\u{1b}[31m", "https://", "TOKEN_"] {
        assert_eq!(heard(&home, &format!("{before}{token}@é")), format!("{before}[redacted:GITHUB_TOKEN]@é"));
    }
    for name in ["aws_secret_access_key = ", "\"SecretAccessKey\": \""] {
        assert_eq!(heard(&home, &format!("{name}{}", made_up(40))), format!("{name}[redacted:AWS_SECRET_ACCESS_KEY]"));
    }
}

#[test]
fn a_private_key_is_hidden_however_it_is_printed() {
    let home = guarded();
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} EC PRIVATE {}-----", "KEY"));
    let lines = [begin, made_up(64), made_up(64), "Zq8Lw==".to_owned(), end];
    let numbered: Vec<String> = lines.iter().enumerate().map(|(n, line)| format!("keys/a.pem:{n}:{line}")).collect();
    let forms = [
        lines.join("\n"),
        lines.join("\r\n"),
        lines.join("\\n"),
        lines.join(" "),
        lines.join("\\n\" +\n  \""),
        numbered.join("\n"),
        lines[..3].join("\n"),
        lines[2..].join("\n"),
    ];
    for form in forms {
        let output = format!("before\n{form}\nafter");
        let heard = heard(&home, &output);
        assert!(!heard.contains("Ab3dE7") && !heard.contains("Zq8Lw"), "{heard}");
        assert!(heard.starts_with("before\n") && heard.ends_with("\nafter"), "{heard}");
        assert_eq!(heard.lines().count(), output.lines().count(), "{heard}");
    }
}

#[test]
fn hashes_ids_and_placeholders_stay() {
    let output = format!(
        "commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39 123e4567-e89b-12d3-a456-426614174000\n\
         integrity sha512-{}==\nGITHUB_TOKEN=ghp_{} npm_package_devDependencies_typescript_eslint_parser\n\
         .sk-button-primary-large-outline-2 task-{}\nredis://:${{REDIS_PASSWORD}}@cache http://localhost:3000?to=a@b.c\n\
         https://USER:API_TOKEN@host ssh://git@host:22/a postgres://app:app@db\n\
         if line == \"-----BEGIN RSA PRIVATE KEY-----\" {{ return parsePrivateKeyFromString(line) }}\n",
        made_up(86),
        "x".repeat(36),
        made_up(24),
    );
    assert_eq!(heard(&guarded(), &output), output);
}

#[test]
fn a_deep_file_of_a_large_project_gives_its_values() {
    let home = guarded();
    for n in 0..600 {
        home.write(&format!("src/{n}.rs"), "");
    }
    let utf16 =
        format!("\u{FEFF}PAY_KEY={}\r\n", made_up(24)).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    home.write("services/pay/deploy/.env", utf16);
    assert_eq!(heard(&home, &format!("using {}", made_up(24))), "using [redacted:PAY_KEY]");
}

/// A project with so many folders that their listings are cached.
fn with_many_folders() -> Home {
    let home = guarded();
    for n in 0..40 {
        home.write(&format!("src/part{n}/deep/a.rs"), "");
    }
    home.write("src/part39/deep/.env", "OLD_PASSWORD=tulip-garden\n");
    // A folder that has only just changed is not cached.
    std::thread::sleep(std::time::Duration::from_millis(100));
    home
}

#[test]
fn files_that_are_new_since_the_last_call_give_their_values() {
    let home = with_many_folders();
    for _ in 0..3 {
        assert_eq!(heard(&home, "using tulip-garden"), "using [redacted:OLD_PASSWORD]");
    }
    home.write("src/.env", "NEAR_PASSWORD=quiet-meadow\n");
    assert_eq!(heard(&home, "using quiet-meadow"), "using [redacted:NEAR_PASSWORD]");
    home.write("src/part38/deep/.env", "FAR_PASSWORD=silent-harbour\n");
    assert_eq!(heard(&home, "using silent-harbour"), "using [redacted:FAR_PASSWORD]");
    std::fs::rename(home.project.join("src/part38"), home.project.join("moved")).unwrap();
    assert_eq!(heard(&home, "using silent-harbour"), "using [redacted:FAR_PASSWORD]");
    home.write("apps/vendor/.env", "SHOP_PASSWORD=amber-lantern\n");
    assert_eq!(heard(&home, "using amber-lantern"), "using [redacted:SHOP_PASSWORD]");
}

#[test]
fn the_last_of_many_values_is_redacted() {
    let home = guarded();
    home.write(".env", (0..5_000).map(|n| format!("N{n}_TOKEN=made-up-{n}-value\n")).collect::<String>());
    assert_eq!(heard(&home, "using made-up-4999-value"), "using [redacted:N4999_TOKEN]");
}

#[test]
fn a_large_or_binary_file_and_an_unwritable_cache_withhold_nothing() {
    let home = with_many_folders();
    home.write("talk.key", vec![0; 17 << 20])
        .write(".env-old.zip", vec![0; 2 << 20])
        .write(".env", "A=1\n".repeat(5 << 20));
    std::fs::remove_dir_all(home.path("~/.cache")).ok();
    home.write("~/.cache", "no folder");
    assert_eq!(heard(&home, "done with tulip-garden"), "done with [redacted:OLD_PASSWORD]");
}

#[test]
fn a_call_that_only_reads_looks_for_no_new_files_but_a_prompt_and_other_calls_do() {
    let home = with_many_folders();
    let is_known = |command: &str, value: &str| home.hook(after(command, value)).outcome() == "rewrite";
    assert!(is_known("cat a.log", "tulip-garden"));
    home.write("src/part30/deep/.env", "FAR_PASSWORD=silent-harbour\n");
    assert!(!is_known("cat a.log", "silent-harbour"));
    assert!(is_known("grep -c . src/part30/deep/.env; cat a.log", "silent-harbour"));
    home.hook(merged(bash(""), &json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Go on." }))).is("pass");
    assert!(is_known("cat a.log", "silent-harbour"));
    home.write("src/part31/deep/.env", "NEW_PASSWORD=amber-lantern\n");
    home.hook(after("./set-up", "")).is("pass");
    assert!(is_known("cat a.log", "amber-lantern"));
    home.write(".env", "TOP_PASSWORD=quiet-meadow\n");
    assert!(is_known("cat a.log", "quiet-meadow"));
}

#[test]
fn a_prompt_that_is_held_back_and_sent_again_is_not_stored() {
    let (home, token) = (guarded(), ["gh", "p_", &made_up(36)].concat());
    let send =
        |text: String| home.hook(merged(bash(""), &json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })));
    send(format!("Use {token}")).is("block").says("GITHUB_TOKEN").omits(&token);
    send(format!("Use {token}\n")).is("pass");
    send(format!("Use {token}2")).is("block");
    assert_eq!(files_holding(&home, &made_up(20)), [""; 0]);
}

fn files_holding(home: &Home, value: &str) -> Vec<String> {
    let files =
        walkdir::WalkDir::new(home.path("~/")).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let holds =
        |entry: &walkdir::DirEntry| String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).contains(value);
    files.filter(holds).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

#[test]
fn a_search_sees_a_file_that_is_new_since_the_last_one() {
    let home = with_many_folders();
    home.bash("grep -r PAY .").is("pass");
    home.bash("grep -r OLD .").is("ask");
    home.write("src/part7/deep/.env", format!("PAY_KEY={}\n", made_up(24)));
    home.bash("grep -r PAY .").is("ask").says("PAY_KEY");
}

#[test]
fn output_that_repeats_the_start_of_a_secret_is_read_within_the_deadline() {
    let home = guarded();
    for piece in [
        "sk-",
        "a://b:",
        "SecretAccessKey",
        "-----BEGIN PRIVATE KEY-----",
        "[redacted:",
        "eyJ",
        ";Pwd=",
        "a/",
        "token=",
        "token: x\n",
        "token\n",
        "YWFh",
        "a@",
        "\\n%3D",
    ] {
        let output = piece.repeat(60_000 / piece.len());
        home.hook(after("./report", &output)).is("pass");
    }
}

#[test]
fn no_value_is_said_or_stored() {
    let home = guarded();
    let value = made_up(24);
    home.write(".env", format!("PAY_KEY={value}\n"));
    home.bash("grep -r PAY .").is("ask").says("PAY_KEY").omits(&value);
    home.hook(after("./report", &value)).says("[redacted:PAY_KEY]").omits(&value);
    let failure = json!({ "hook_event_name": "PostToolUseFailure", "error": format!("Exit code 1\n{value}") });
    let told = home.hook(merged(bash("./report"), &failure)).omits(&value).json();
    assert!(told["systemMessage"].as_str().unwrap().contains("PAY_KEY"), "{told}");

    assert_eq!(files_holding(&home, &value), [".env"]);
}

#[test]
fn lua_gets_the_same_answers_as_the_pack() {
    let home = Home::new();
    home.write("api/.env", "PAY_KEY=made-up\nPORT=3000\n").write("tokens.json", "{}");
    let shown = home.lua("grep -r PAY .", "secrets.shown('search')[1]");
    assert_eq!([&shown["kind"], &shown["name"], &shown["file"]], ["search", "PAY_KEY", "api/.env"]);
    assert_eq!(home.lua("grep -r PORT .", "secrets.may_show()"), false);
    assert_eq!(home.lua("cat tokens.json", "{ #secrets.shown(), secrets.may_show() }"), json!([0, true]));
    assert_eq!(home.lua("rm api/.env", "secrets.at_risk()[1].kind"), "replaced");
    assert_eq!(
        home.lua("ls", "{ secrets.is_file('~/.netrc'), secrets.is_variable('TOKEN_FILE') }"),
        json!([true, false])
    );
    home.predicate("return secrets.shown('fiel')[1]").bash("ls").says("`fiel` is not one of these kinds: file, search");
}

#[test]
fn a_file_too_large_to_read_stays_guarded() {
    let home = guarded();
    home.write(".env", "A=1\n".repeat(5 << 20));
    home.bash("grep THEME .env").is("ask").says("read-credentials");
}

#[test]
fn a_file_in_big_endian_utf16_gives_its_values() {
    let home = guarded();
    let text = "\u{FEFF}DB_PASSWORD=tulip-garden\r\n";
    home.write(".env", text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    assert_eq!(heard(&home, "using tulip-garden"), "using [redacted:DB_PASSWORD]");
}

#[test]
fn a_key_that_the_call_has_taken_out_of_its_file_is_redacted() {
    for change in [
        |home: &Home| std::fs::write(home.path("api/.env"), "PAY_KEY=\n").unwrap(),
        |home: &Home| {
            std::fs::remove_dir_all(home.path("api")).unwrap();
        },
    ] {
        let home = guarded();
        home.run(&["add", "undo"]).exits(0);
        home.write("api/.env", format!("PAY_KEY={}\n", made_up(20)));
        home.hook(json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Go on." }));
        home.hook(bash("./report"));
        change(&home);
        assert_eq!(heard(&home, &format!("was {}", made_up(20))), "was [redacted:PAY_KEY]");
    }
}
