//! Warnings about one `pattern` or condition.

use super::{looks_like, warning};
use crate::call::{FIELDS, Field};
use crate::diagnostic::{Diagnostic, nearest};
use crate::pattern;
use crate::rule::{Action, Events, Operator, Rule, Test};

type Lint = fn(&Rule, &Test) -> Option<Diagnostic>;

/// With one of these, a rule can hardly ever fire.
pub const DEAD: [Lint; 5] = [foreign_notation, glob_as_path, regex_as_string, path_as_text, prose_as_code];
/// With one of these, it fires on more or less than was meant.
pub const LOOSE: [Lint; 4] = [bare_word, guesses_at_flags, case_of_flag, misspelt_field];

/// A positive regex on what the shell runs.
fn is_on_code(rule: &Rule, test: &Test) -> bool {
    let on_command = test.field == Field::Command || test.field == Field::Main && rule.events.any(Events::BASH);
    on_command && test.operator == Operator::Regex && !test.negated
}

/// A pattern is taken as typed, so another language's wrapping becomes part of it.
fn foreign_notation(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let text = Some(test.text.as_str()).filter(|_| test.operator == Operator::Regex)?;
    let (what, help) = match () {
        _ if looks_like!(r#"^\[\s*["'].+["']\s*,\s*["'].+["']\s*\]$"#, text).is_some() => {
            ("a list, and as a regex it matches any one of its characters", "join the choices with `|`")
        }
        _ if looks_like!(r#"^/.*[\\ |].*/[gimsu]{1,3}$|^/\^.*/$|^r["'].*["']$|^[“‘].*[”’]$|^`[^`]+`$"#, text)
            .is_some() =>
        {
            ("wrapped in marks that are now part of the regex", "write the regex alone")
        }
        _ if looks_like!(r"\S\s+# \w+", text).is_some() => {
            ("a pattern with a comment, which is now part of the regex", "put the comment on a line of its own")
        }
        _ if looks_like!(r"(^|[^\\])\\\\[sbdw]([+*]|$)|^\\\\b", text).is_some() => {
            ("doubled backslashes, which match a backslash", "double them only inside double quotes")
        }
        _ => return None,
    };
    warning(rule, test.line, format!("this looks like {what}"), help)
}

fn glob_as_path(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let on_path = test.field == Field::FilePath || test.field == Field::Main && rule.events == Events::READ;
    let is_glob = looks_like!(r"\*\*/|/\*\*|/\*\.|/\*$", &test.text).is_some()
        || test.operator != Operator::Regex && test.text.starts_with('*');
    let regex = pattern::regex_for_glob(&test.text).unwrap_or_else(|| r"^src/.*\.ts$".to_owned());
    let help = format!("write a regex, with `operator: regex_match`, such as `{regex}`");
    warning(rule, test.line, "this looks like a glob, which is not read as one", help).filter(|_| on_path && is_glob)
}

fn regex_as_string(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let sign = looks_like!(r"\w\|[\w.]|\\[sbwd.]|\.[*+]|\(\?[:=!i]", &test.text)
        .filter(|_| test.operator != Operator::Regex)?;
    let operator = if test.negated { "not_regex_match" } else { "regex_match" };
    let what = if sign[0].contains('|') {
        "`|` does not mean \"or\"".to_owned()
    } else {
        format!("`{}` is plain text", &sign[0])
    };
    warning(
        rule,
        test.line,
        format!("this operator compares strings, so {what}"),
        format!("use `operator: {operator}`"),
    )
}

fn path_as_text(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let on_text = test.field == Field::Main
        && rule.events.any(Events::FILE)
        && !rule.tests.iter().any(|test| test.field == Field::FilePath);
    let on_text = Some(test.text.as_str()).filter(|_| on_text)?;
    looks_like!(
        r"\\\.(\w{1,8}|\((\?:)?[\w|?]+\))\$|\(\^\|/\)|^\^?\\\.(env|git)\b[^(]*$|^\^?([\w.\\-]+/)+(\.\*(\\\.\w+\$?)?)?$|^\.env|[Ff]ile\$$|(lock|package|config|credentials)\\\.(json|toml|ya?ml)\b|\w\\\.(lock|pem)\b",
        on_text
    )?;
    let help = "to test the path, write a condition with `field: file_path`";
    warning(rule, test.line, "this looks like a path, but on `file` a `pattern` reads the text being written", help)
}

fn prose_as_code(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let alone = rule.runs.is_empty()
        && rule
            .tests
            .iter()
            .filter(|other| !other.negated && matches!(other.field, Field::Main | Field::Command))
            .count()
            == 1;
    let words = test.text.replace(r"\s+", " ").replace(r"\s", " ").replace(r"\b", "");
    let words = words.trim_start_matches("(?i)").trim_start_matches('(');
    let is_command = looks_like!(
        r"^(\^|(git|gh|glab|echo|printf|curl|claude|docker|kubectl|npm|pip)\b)|^(?i:drop|delete|truncate|alter|update|insert|create|grant|select)\b|^(Remove|Get|Set|Invoke|New|Start|Stop|Clear|Format)-",
        words
    );
    let is_prose = looks_like!(
        r"^[A-Z][a-z]+[ -][A-Za-z]|^(?i:co-authored|signed-off)|^([a-z']+ )+(?i:the|with|is|are|should|not|by|of|this|my|it|for now)\b|^\p{Emoji_Presentation}",
        words
    );
    (is_on_code(rule, test) && alone && is_command.is_none() && is_prose.is_some()).then_some(())?;
    let help = "name its command too, as in `runs: git commit`, or use a condition with `field: command_raw`";
    warning(
        rule,
        test.line,
        "this looks like prose, which stands in quotes, and a match cannot begin in quoted text",
        help,
    )
}

fn bare_word(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    const HOSTS: &str = "catalog login dialog format confirm perform address latest contest category location tools false digit \
        pnpm pipeline venv environment skill killall dropdown backdrop evaluate retrieval executable target start product reproduce \
        device developer domain remain blueprint sprint submit preset remove removed keyboard monkey prefix fixture suite result \
        shadow stop laptop already thread review service vim tokenizer secretary cmake bundle google algorithm flush sudoers undeleted";
    let applies = test.operator == Operator::Regex
        && !test.negated
        && rule.action != Some(Action::Approve)
        && rule.predicate.is_none();
    let in_text = matches!(
        test.field,
        Field::Main | Field::Command | Field::CommandRaw | Field::NewText | Field::Prompt | Field::LastMessage
    );
    let choices = looks_like!(r"^\(?([A-Za-z]+(\|[A-Za-z]+)*)\)?$", &test.text).filter(|_| applies && in_text)?;
    choices[1].split('|').find_map(|word| {
        let lower = word.to_lowercase();
        let host = HOSTS
            .split(' ')
            .find(|host| *host != lower && host.contains(&lower) && (lower.len() <= 4 || !host.starts_with(&lower)));
        let message = match host {
            Some(host) => format!("`{word}` also matches inside other words, such as `{host}`"),
            None => (word.len() <= 2).then(|| format!("`{word}` also matches inside other words"))?,
        };
        // `\b` takes an underscore for a letter, so `\bkey\b` would lose `api_key`.
        let on_command =
            is_on_code(rule, test) && !matches!(lower.as_str(), "key" | "token" | "secret" | "pass" | "env");
        let bounded = if on_command { format!(r"\b{word}\b") } else { format!(r"(\b|_){word}(\b|_)") };
        warning(rule, test.line, message, format!("write `{bounded}`"))
    })
}

/// A regex for an option misses its other spellings, and with `.*` it finds the option in the next command.
fn guesses_at_flags(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    if !is_on_code(rule, test) || rule.predicate.is_some() || matches!(rule.action(), Action::Approve | Action::Rewrite)
    {
        return None;
    }
    let crosses = looks_like!(r"[^\\!=]\.[*+]\??(\\s[+*]?|\\b| |\((\?:)?)*-[-\w\[(]", &test.text).is_some();
    let phrase = phrase_for(&test.text).filter(|_| rule.runs.is_empty());
    let use_runs = |phrase| format!("write `runs: {phrase}`, which knows every spelling and stays within one command");
    if crosses {
        let message = "`.*` can run on into the next command and find the flag there, as in `git push && rm -f x`";
        // A pattern that names a pipe means to cross it.
        let stays = if test.pattern.features().pipes { r"[^;&\n]*" } else { r"[^;&|\n]*" };
        return warning(
            rule,
            test.line,
            message,
            phrase.map_or_else(|| format!("write `{stays}` in its place"), use_runs),
        );
    }
    warning(rule, test.line, "this regex guesses at how options are spelt and where they stand", use_runs(phrase?))
}

/// The phrase that a regex such as `git\s+push.*(--force|-f)` or `rm -rf` is after, if it is that simple.
fn phrase_for(source: &str) -> Option<String> {
    let mut plain = source.trim_start_matches("(?i)").trim_start_matches('^').to_owned();
    for gap in [r"[^;&|\n]*", r"[^;&\n]*", r"\s+", r"\s*", r"\s", ".*?", ".*", ".+", r"\b"] {
        plain = plain.replace(gap, " ");
    }
    let parts = looks_like!(
        r"^ *([a-z][\w-]*(?: +[a-z][\w-]*){0,2}) +(?:\((?:\?:)?(-[\w-]+)(?:\|-[\w-]+)+\)|(-[\w-]+)) *$",
        &plain
    )?;
    let words = parts[1].split_whitespace().collect::<Vec<_>>().join(" ");
    let option = parts.get(2).or(parts.get(3))?.as_str();
    let is_bundle = words == "rm" && !option.starts_with("--");
    let options = if is_bundle {
        option.chars().skip(1).map(|letter| format!(" -{letter}")).collect()
    } else {
        format!(" {option}")
    };
    Some(words + &options)
}

fn case_of_flag(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let applies = is_on_code(rule, test)
        && rule.predicate.is_none()
        && rule.action != Some(Action::Approve)
        && !test.text.contains("(?-i");
    let capital = looks_like!(r"(?:^| |\\s[+*]?|[(|*])-([A-Z])(?:$|[^\w-])", &test.text);
    // Where the other letter is no option or the same one, case does no harm.
    let harmless = |letter: &str| {
        looks_like!(r"(chmod|chown|chgrp|rm|cp)\b.*-R|(curl|api).*-X", &test.text).is_some()
            || test.text.contains(&format!("-{}", letter.to_lowercase()))
    };
    let small = || {
        looks_like!(r"branch.*[^-]-([dm])(?:$|[^\w-])", &test.text)
            .filter(|found| !test.text.contains(&format!("-{}", found[1].to_uppercase())))
    };
    let letter = capital.filter(|found| !harmless(&found[1])).or_else(small).filter(|_| applies)?[1].to_owned();
    let message = format!(
        "patterns ignore case, so this matches both `-{}` and `-{}`",
        letter.to_uppercase(),
        letter.to_lowercase()
    );
    warning(rule, test.line, message, format!("write `(?-i:-{letter})`, or begin the pattern with `(?-i)`"))
}

/// On other events this is an error. Any tool may have any key, so here it can only be doubted.
fn misspelt_field(rule: &Rule, test: &Test) -> Option<Diagnostic> {
    let for_mcp = rule.text.lines().nth(rule.line_of("tool_matcher") - 1).is_some_and(|line| line.contains("mcp__"));
    let unbound = test.field == Field::Input && rule.events.any(Events::TOOL) && !for_mcp;
    let meant = nearest(&test.name, FIELDS.map(|(name, _)| name), 1).filter(|_| unbound)?;
    warning(
        rule,
        test.line,
        format!("no built-in tool has the field `{}`", test.name),
        format!("did you mean `{meant}`?"),
    )
}
