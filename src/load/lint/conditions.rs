//! Warnings about one `pattern` or condition.

use super::{Warnings, captures, is_match};
use crate::agents;
use crate::effects::{FIELDS, Field};
use crate::rules::{Action, Events, Operator, Rule, Test};
use crate::text::diagnostic::nearest;
use crate::text::pattern;

/// Finds what keeps a test from holding, nearly always.
pub fn find_fatal(rule: &Rule, test: &Test, warn: &mut Warnings<'_>) {
    let (text, is_regex) = (&test.text, test.operator == Operator::Regex);
    let may_match = |value: &&str| !matches!(test.find(value, test.field, false), Ok(None));
    // `pattern: compaction` on `start`, or `agent` equal to `Claude Code`.
    if let Some(values) = possible_values(rule, test).filter(|values| !values.iter().chain(&[""]).any(may_match)) {
        warn.at_line(test.line, "this matches nothing that the field holds", format!("it holds {}", values.join(", ")));
    }

    if is_regex && let Some((what, help)) = foreign_notation(text) {
        warn.at_line(test.line, format!("this looks like {what}"), help);
    }

    // `src/**/*.ts` on `file_path`.
    let is_on_path = test.field == Field::FilePath || test.field == Field::Main && rule.events == Events::READ;
    if is_on_path && (is_match!(r"\*\*/|/\*\*|/\*\.|/\*$", text) || !is_regex && text.starts_with('*')) {
        let regex = pattern::regex_for_glob(text).unwrap_or_else(|| r"^src/.*\.ts$".to_owned());
        let help = format!("write a regex, with `operator: regex_match`, such as `{regex}`");
        warn.at_line(test.line, "this looks like a glob, which is not read as one", help);
    }

    // `npm|yarn` under `contains`.
    if !is_regex && let Some(sign) = captures!(r"\w\|[\w.]|\\[sbwd.]|\.[*+]|\(\?[:=!i]", text) {
        let what =
            if sign[0].contains('|') { "`|` does not mean \"or\"" } else { &format!("`{}` is plain text", &sign[0]) };
        let help = if test.negated { "use `operator: not_regex_match`" } else { "use `operator: regex_match`" };
        warn.at_line(test.line, format!("this operator compares strings, so {what}"), help);
    }

    // `pattern: \.env$` on the event `file`.
    let tests_path = rule.tests.iter().any(|other| other.field == Field::FilePath);
    if test.field == Field::Main && rule.events.any(Events::FILE) && !tests_path && looks_like_path(text) {
        let message = "this looks like a path, but on `file` a `pattern` reads the text being written";
        warn.at_line(test.line, message, "to test the path, write a condition with `field: file_path`");
    }

    // `pattern: Generated with` on the event `bash`, with nothing that selects a command.
    let selects_command = |other: &&Test| !other.negated && matches!(other.field, Field::Main | Field::Command);
    let is_alone = rule.runs.is_empty() && rule.tests.iter().filter(selects_command).count() == 1;
    if is_on_code(rule, test) && is_alone && looks_like_prose(text) {
        let message = "this looks like prose, which stands in quotes, and a match cannot begin in quoted text";
        let help = "name its command too, as in `runs: git commit`, or use a condition with `field: command_raw`";
        warn.at_line(test.line, message, help);
    }
}

/// Finds what makes a test hold for more or less than was meant.
pub fn find_loose(rule: &Rule, test: &Test, warn: &mut Warnings<'_>) {
    // A predicate may narrow what the test lets through, and an approval is matched by stricter terms.
    if rule.predicate.is_none() && rule.action() != Action::Approve {
        bare_word(rule, test, warn);
        if is_on_code(rule, test) && rule.action() != Action::Rewrite {
            guesses_at_flags(rule, test, warn);
        }
        // `git branch -D`, which also matches the harmless `-d`.
        if let Some(letter) = flag_with_two_cases(&test.text).filter(|_| is_on_code(rule, test)) {
            let (capital, small) = (letter.to_uppercase(), letter.to_lowercase());
            let message = format!("patterns ignore case, so this matches both `-{capital}` and `-{small}`");
            warn.at_line(test.line, message, format!("write `(?-i:-{letter})`, or begin the pattern with `(?-i)`"));
        }
    }

    // On other events a misspelt field is an error. Any tool may have any key, so here it can only be doubted.
    let is_for_mcp = rule.text.lines().nth(rule.line_of("tool_matcher") - 1).is_some_and(|line| line.contains("mcp__"));
    let is_own_key = test.field == Field::Input && rule.events.any(Events::TOOL) && !is_for_mcp;
    if is_own_key && let Some(meant) = nearest(&test.name, FIELDS.map(|(name, _)| name), 1) {
        let message = format!("no built-in tool has the field `{}`", test.name);
        warn.at_line(test.line, message, format!("did you mean `{meant}`?"));
    }
}

/// A positive regex on what the shell runs.
fn is_on_code(rule: &Rule, test: &Test) -> bool {
    let on_command = test.field == Field::Command || test.field == Field::Main && rule.events.any(Events::BASH);
    on_command && test.operator == Operator::Regex && !test.negated
}

/// All that the test's field can hold, where that is only a few words.
fn possible_values(rule: &Rule, test: &Test) -> Option<Vec<&'static str>> {
    let agents = agents::ALL.map(|agent| agent.name);
    Some(match test.field {
        Field::Main | Field::Source if rule.events == Events::START => {
            vec!["startup", "resume", "clear", "compact", "fork"]
        }
        Field::PermissionMode => vec!["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"],
        // Any other agent may give its own name, so only a near miss of a known one is a mistake.
        Field::Agent if test.text.contains(' ') || nearest(&test.text, agents, 1).is_some() => agents.to_vec(),
        _ => return None,
    })
}

/// A pattern is taken as typed, so another language's wrapping becomes part of it. Returns what it is, and the remedy.
fn foreign_notation(text: &str) -> Option<(&'static str, &'static str)> {
    if is_match!(r#"^/.*[\\ |].*/[gimsu]{1,3}$|^/\^.*/$|^r["'].*["']$|^[“‘].*[”’]$|^`[^`]+`$"#, text) {
        Some(("wrapped in marks that are now part of the regex", "write the regex alone"))
    } else if is_match!(r"\S\s+# \w+", text) && !is_match!(r"\(\?[a-z]*x", text) {
        Some(("a pattern with a comment, which is now part of the regex", "put the comment on a line of its own"))
    } else if is_match!(r"(^|[^\\])\\\\[sbdw]([+*]|$)|^\\\\b", text) {
        Some(("doubled backslashes, which match a backslash", "double them only inside double quotes"))
    } else {
        None
    }
}

/// It has an extension, a folder, or a well-known name.
fn looks_like_path(text: &str) -> bool {
    is_match!(r"\\\.(\w{1,8}|\((\?:)?[\w|?]+\))\$|\w\\\.(lock|pem)\b", text)
        || is_match!(r"\(\^\|/\)|^\^?([\w.\\-]+/)+(\.\*(\\\.\w+\$?)?)?$", text)
        || is_match!(r"^\^?\\\.(env|git)\b[^(]*$|^\.env|[Ff]ile\$$", text)
        || is_match!(r"(lock|package|config|credentials)\\\.(json|toml|ya?ml)\b", text)
}

fn looks_like_prose(text: &str) -> bool {
    let words = text.replace(r"\s+", " ").replace(r"\s", " ").replace(r"\b", "");
    let words = words.trim_start_matches("(?i)").trim_start_matches('(');
    let is_command = is_match!(
        r"^(\^|(git|gh|glab|echo|printf|curl|claude|docker|kubectl|npm|pip)\b)|^(?i:drop|delete|truncate|alter|update|insert|create|grant|select)\b|^(Remove|Get|Set|Invoke|New|Start|Stop|Clear|Format)-",
        words
    );
    let is_prose = is_match!(
        r"^[A-Z][a-z]+[ -][A-Za-z]|^(?i:co-authored|signed-off)|^([a-z']+ )+(?i:the|with|is|are|should|not|by|of|this|my|it|for now)\b|^\p{Emoji_Presentation}",
        words
    );
    is_prose && !is_command
}

/// Everyday words that hold a shorter one, which a rule might be about.
const LONGER_WORDS: &str = "catalog login dialog format confirm perform address latest contest category location \
    tools false digit pnpm pipeline venv environment skill killall dropdown backdrop evaluate retrieval executable \
    target start product reproduce device developer domain remain blueprint sprint submit preset remove removed \
    keyboard monkey prefix fixture suite result shadow stop laptop already thread review service vim tokenizer \
    secretary cmake bundle google algorithm flush sudoers undeleted";

/// `pattern: rm`, which also matches `format`.
fn bare_word(rule: &Rule, test: &Test, warn: &mut Warnings<'_>) {
    let texts = [Field::Main, Field::Command, Field::CommandRaw, Field::NewText, Field::Prompt, Field::LastMessage];
    let applies = test.operator == Operator::Regex && !test.negated && texts.contains(&test.field);
    let choices = captures!(r"^\(?([A-Za-z]+(\|[A-Za-z]+)*)\)?$", &test.text).filter(|_| applies);
    for word in choices.iter().flat_map(|choices| choices[1].split('|')) {
        let lower = word.to_lowercase();
        // A long word at the start of another is probably meant to match it, as `remove` does `removed`.
        let is_meant = |longer: &str| longer == lower || lower.len() > 4 && longer.starts_with(&lower);
        let message = match LONGER_WORDS.split(' ').find(|longer| longer.contains(&lower) && !is_meant(longer)) {
            Some(longer) => format!("`{word}` also matches inside other words, such as `{longer}`"),
            None if word.len() <= 2 => format!("`{word}` also matches inside other words"),
            None => continue,
        };
        // `\b` takes an underscore for a letter, so `\bkey\b` would lose `api_key`.
        let is_program = is_on_code(rule, test) && !matches!(&*lower, "key" | "token" | "secret" | "pass" | "env");
        let bounded = if is_program { format!(r"\b{word}\b") } else { format!(r"(\b|_){word}(\b|_)") };
        return warn.at_line(test.line, message, format!("write `{bounded}`"));
    }
}

/// A regex for an option misses its other spellings, and with `.*` it finds the option in the next command.
fn guesses_at_flags(rule: &Rule, test: &Test, warn: &mut Warnings<'_>) {
    let phrase = phrase_for(&test.text).filter(|_| rule.runs.is_empty());
    let use_runs =
        phrase.map(|it| format!("write `runs: {it}`, which knows every spelling and stays within one command"));
    if is_match!(r"[^\\!=]\.[*+]\??(\\s[+*]?|\\b| |\((\?:)?)*-[-\w\[(]", &test.text) {
        let message = "`.*` can run on into the next command and find the flag there, as in `git push && rm -f x`";
        // A pattern that names a pipe means to cross it.
        let closed_gap = if test.pattern.features().pipes { r"[^;&\n]*" } else { r"[^;&|\n]*" };
        warn.at_line(test.line, message, use_runs.unwrap_or_else(|| format!("write `{closed_gap}` in its place")));
    } else if let Some(help) = use_runs {
        warn.at_line(test.line, "this regex guesses at how options are spelt and where they stand", help);
    }
}

/// The phrase that a regex such as `git\s+push.*(--force|-f)` or `rm -rf` is after, if it is that simple.
fn phrase_for(source: &str) -> Option<String> {
    let mut plain = source.trim_start_matches("(?i)").trim_start_matches('^').to_owned();
    for gap in [r"[^;&|\n]*", r"[^;&\n]*", r"\s+", r"\s*", r"\s", ".*?", ".*", ".+", r"\b"] {
        plain = plain.replace(gap, " ");
    }
    let parts = captures!(
        r"^ *([a-z][\w-]*(?: +[a-z][\w-]*){0,2}) +(?:\((?:\?:)?(-[\w-]+)(?:\|-[\w-]+)+\)|(-[\w-]+)) *$",
        &plain
    )?;
    let words = parts[1].split_whitespace().collect::<Vec<_>>().join(" ");
    let option = parts.get(2).or(parts.get(3))?.as_str();
    let is_bundle = words == "rm" && !option.starts_with("--");
    let one_by_one: String = option.chars().skip(1).map(|letter| format!(" -{letter}")).collect();
    Some(if is_bundle { words + &one_by_one } else { format!("{words} {option}") })
}

/// The letter of an option that is another option in the other case, unless the pattern names both or heeds case.
fn flag_with_two_cases(source: &str) -> Option<String> {
    let lacks = |letter: String| !source.contains(&format!("-{letter}")) && !source.contains("(?-i");
    let is_same_in_either_case = is_match!(r"(chmod|chown|chgrp|rm|cp)\b.*-R|(curl|api).*-X", source);
    let capital = captures!(r"(?:^| |\\s[+*]?|[(|*])-([A-Z])(?:$|[^\w-])", source)
        .filter(|found| !is_same_in_either_case && lacks(found[1].to_lowercase()));
    let small = captures!(r"branch.*[^-]-([dm])(?:$|[^\w-])", source).filter(|found| lacks(found[1].to_uppercase()));
    Some(capital.or(small)?[1].to_owned())
}
