//! Warnings about a rule as a whole, mostly where its message and its keys disagree.

use super::{Warnings, captures, is_match, patterns_of};
use crate::agents::sample;
use crate::effects::Field;
use crate::engine::Options;
use crate::load::testing;
use crate::rules::examples::Example;
use crate::rules::{Action, Events, Rule, Rules, ToolMatcher};
use crate::text::pattern::regex_for_glob;
use crate::world::event::{Effect, Object};

/// Past this many UTF-16 units, Claude gets a file's path in place of the message.
const MAX_MESSAGE: usize = 10_000;

/// Finds what keeps the rule from firing as it was meant to, nearly always.
pub fn find_fatal(rule: &Rule, warn: &mut Warnings<'_>) {
    // `tool_matcher: WebFetch` on the event `file`.
    let gives_event = |name: &String| match sample::named(name, Object::new()).effects.first() {
        Some(Effect::Run { .. }) => true,
        Some(Effect::Write { .. }) => rule.events.any(Events::FILE),
        Some(_) => rule.events.any(Events::READ),
        None => false,
    };
    let has_no_event = matches!(&rule.tools, Some(ToolMatcher::Names(names)) if !names.iter().any(gives_event));
    if has_no_event && !rule.events.any(Events::TOOL | Events::OUTPUT) {
        let events = rule.events.names().join("` or `");
        let message = format!("no `{events}` event comes from these tools, so the rule never fires");
        warn.at_key("tool_matcher", message, "mend the name, or use `event: tool`");
    }

    if rule.predicate.as_ref().is_some_and(|predicate| predicate.code.trim().is_empty()) {
        warn.at_key("lua", "the predicate is empty, so the rule never fires", "write it, or remove it");
    }

    // `pattern: [npm install, yarn add]`, which matches nearly every command.
    let is_list = |it: &str| it.starts_with('[') && is_match!(r"^\[[^\[\]]*\w\w[^\[\]]*, [^\[\]]*\w\w[^\[\]]*\]$", it);
    let patterns = patterns_of(rule).into_iter().map(|(pattern, line)| (pattern.source(), line));
    if let Some((_, line)) = patterns.clone().find(|(source, _)| is_list(source)) {
        let message = "this looks like a list, and as a regex it matches any one of its characters";
        warn.at_line(line, message, "join the choices with `|`");
    }

    // A phrase that selects nothing.
    if rule.runs.iter().any(|phrase| phrase.as_ref().split(' ').next().is_some_and(|first| first.contains('='))) {
        let help = "name the program first, and test the variable with a condition on `command_raw`";
        warn.at_key("runs", "a phrase begins with a program, not with a variable", help);
    } else if let Some(phrase) = rule.runs.iter().find(|phrase| rule.exclude_runs.contains(phrase)) {
        let message = format!("`exclude_runs` exempts all that `{}` selects", phrase.as_ref());
        warn.at_key("exclude_runs", message, "add the option or operand that makes the exception");
    }

    let mut texts = patterns.chain(rule.runs.iter().map(|phrase| (phrase.as_ref(), rule.line_of("runs"))));
    if let Some((found, line)) = texts.find_map(|(text, line)| Some((invisible_character(text)?, line))) {
        let message = format!("this has the invisible character U+{:04X}, which a call will lack", u32::from(found));
        warn.at_line(line, message, r"type the line again; to mean that character, write it as in `\u00A0`");
    }
}

/// A no-break space or the like that came with pasted text. In brackets, or apart from any word, it is meant.
fn invisible_character(text: &str) -> Option<char> {
    let is_invisible = |character: char| {
        character.is_whitespace() && !character.is_ascii()
            || matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
    };
    let is_word = |character: char| character.is_ascii_alphanumeric();
    text.char_indices().filter(|(_, found)| is_invisible(*found)).find_map(|(at, found)| {
        let (before, after) = (&text[..at], &text[at + found.len_utf8()..]);
        let is_in_brackets = before.rfind('[') > before.rfind(']');
        (!is_in_brackets && (before.ends_with(is_word) || after.starts_with(is_word))).then_some(found)
    })
}

/// Finds keys that do nothing, or not what their author expects.
pub fn check_keys(rule: &Rule, warn: &mut Warnings<'_>) {
    // "Do not read `.env`" on the event `file`, which is about writing.
    let tests_only_paths = !rule.tests.is_empty() && rule.tests.iter().all(|test| test.field == Field::FilePath);
    let words = format!("{}. {}", rule.name.replace(['-', '_'], " "), rule.message);
    let forbids_reading = is_match!(
        r"(?i)\b(not|n't|never|no|avoid|block|prevent|deny)( \w+){0,2} (reads?|reading|open|opening|view|viewing|access|accessing)( [^o]|[.,]| o[^n]|$)|(^|\. )(reading|viewing|opening)\b",
        &words
    );
    if tests_only_paths && rule.events == Events::FILE && forbids_reading {
        let message = "this rule speaks of reading, but `file` fires only on writes";
        warn.at_key("event", message, "use `event: read`, or `event: [read, file]` for both");
    }

    // `action: allow` on a rule that is named or worded as if it skipped the prompt.
    let words = format!("{} {}", rule.name, rule.message);
    let sounds_like_approval = is_match!(
        r"(?i)^allow|approv|without (asking|a prompt|prompting|confirmation)|permission|no need to ask|\b(is|are|always) (safe|allowed|fine)\b|whitelist|allowlist",
        &words
    );
    if rule.action() == Action::Allow && rule.predicate.is_none() && (rule.message.is_empty() || sounds_like_approval) {
        let message = "`allow` only means no objection: it skips no permission prompt and overrides no rule";
        let help = "use `approve` to skip the prompt, or `exclude_pattern` to make an exception to a rule";
        warn.at_key("action", message, help);
    }

    let once = if rule.lines.contains_key("once") { "once" } else { "warn_once" };
    let only_speaks = matches!(rule.action(), Action::Warn | Action::Allow);
    let keys = [
        (once, rule.once && !only_speaks, "it applies to `warn` and `allow` only"),
        ("replacement", rule.replacement.is_some() && rule.action() != Action::Rewrite, "add `action: rewrite`"),
        ("reads", !rule.reads.is_empty(), "it only widens what a predicate may read"),
    ];
    if let Some((key, _, help)) = keys.into_iter().find(|(_, is_idle, _)| *is_idle && rule.predicate.is_none()) {
        warn.at_key(key, format!("`{key}` has no effect in this rule"), help);
    }

    // Python's `\1` or `\g<1>` in a replacement.
    let replacement = rule.lines.get("replacement").and_then(|line| rule.text.lines().nth(line - 1));
    if let Some(group) = replacement.and_then(|line| captures!(r"\\(?:g<)?(\d)", line)) {
        let message = format!("`{}` is plain text in a replacement", &group[0]);
        warn.at_key("replacement", message, format!("write `${}`", &group[1]));
    }

    // `after_changing: src/**/*.rs`.
    if let Some(regex) = rule.requirement.after_changing.as_ref().and_then(|paths| regex_for_glob(paths.source())) {
        warn.at_key("after_changing", "this looks like a glob, which is not read as one", format!("write `{regex}`"));
    }
}

/// Finds a message that is too long or empty, or holds what was meant to be more than a message.
pub fn check_message(rule: &Rule, warn: &mut Warnings<'_>) {
    let (text, length) = (&rule.message, rule.message.encode_utf16().count());
    let objects = matches!(rule.action(), Action::Warn | Action::Ask | Action::Block);
    if length > MAX_MESSAGE {
        let message =
            format!("the message has {length} characters; past 10,000, Claude Code shows Claude only a preview");
        warn.at_line(rule.body_line, message, "keep it to a few sentences, and point to a file for the rest");
    } else if length == 0 && objects && rule.predicate.is_none() && rule.check.is_none() {
        let message = "the message is empty, so Claude learns no alternative";
        warn.at_line(rule.body_line - 1, message, "say what to do instead, below this line");
    }

    // A block fenced as `lua`, where `lua predicate` was meant.
    let block = captures!(r"(?is)(?<fence>```+|~~~+) *(lua[^\n]*|predicate)\n(?<code>.*?)(```|~~~|\z)", text);
    if let Some(block) = block.filter(|block| rule.predicate.is_none() && uses_the_api(&block["code"])) {
        let message = "this looks like a predicate, but here it is only part of the message";
        warn.at_text(&block["fence"], message, "open the fence with ```lua predicate");
    }

    // A second frontmatter in the body.
    let head = captures!(r"(?m)^---\n((?:name|event|pattern|action):.*)\n(?:.+\n)*?(?:event|pattern|action):", text);
    if let Some(head) = head.filter(|_| !text.contains("```")) {
        let message = "this looks like a second rule, but is only part of the message";
        warn.at_text(&head[1], message, "give each rule a file");
    }
}

fn uses_the_api(code: &str) -> bool {
    is_match!(r"return +(block|warn|ask|allow|approve|rewrite)\b|\b(input|call)\.\w", code)
        || is_match!(r"\b((shell|git|session|loss|secrets)\.\w+|fs\.(exists|read)|path\.(matches|is_within))\(", code)
}

/// Finds a rule that stops the very command which its message recommends. It is the one at `index` among `rules`.
pub fn check_advice(rules: &Rules, index: usize, rule: &Rule, warn: &mut Warnings<'_>) {
    // Any other rule may let its advice through in a situation that is not known here.
    let goes_by_command_alone = rule.events.any(Events::BASH | Events::TOOL)
        && rule.action() >= Action::Ask
        && rule.predicate.is_none()
        && rule.check.is_none()
        && rule.requirement.is_empty()
        && rule.tests.iter().all(|test| matches!(test.field, Field::Main | Field::Command | Field::CommandRaw));
    let is_stopped = |command: &&str| {
        let options = Options { only: Some(index), ..Options::default() };
        testing::evaluate(rules, rule, &Example::of_command(command), options).verdict.action() >= Some(Action::Ask)
    };
    if goes_by_command_alone && let Some(command) = advised_commands(&rule.message).into_iter().find(is_stopped) {
        let help = r"narrow the pattern with `\b`, `^` or a look-ahead, or add an `exclude_pattern`";
        warn.at_text(command, format!("the rule also stops `{command}`, which its message advises"), help);
    }
}

/// The commands in "Use `a`." and "`b` instead", and the first line of a fenced block after "Run this:".
fn advised_commands(message: &str) -> Vec<&str> {
    // Every second piece stands between backticks.
    let pieces: Vec<&str> = message.split('`').collect();
    let advised =
        (1..pieces.len()).step_by(2).filter(|at| is_advised(pieces[at - 1], pieces.get(at + 1).unwrap_or(&"")));
    let fenced = captures!(
        r"(?i)(?:^|\n|[.,] )\W*(?:instead|use|run|try|prefer)\b[^\n`]*\n+```\w*\n(?:\$ )?([^\n#]+)\n",
        message
    );
    advised.map(|at| pieces[at]).chain(fenced.and_then(|block| Some(block.get(1)?.as_str()))).collect()
}

/// Whether the words before and after a piece of code recommend it.
fn is_advised(before: &str, after: &str) -> bool {
    let clause = before.rsplit(['.', '\n', ';', ',']).next().unwrap_or_default();
    let is_introduced = is_match!(
        r"(?i)(^\W*|\b(please|just|instead|or|then|always|should) )(use|run|try|prefer|call):? *$|instead: *$",
        clause
    );
    let is_followed_by_instead = after.starts_with(" instead") && !after.starts_with(" instead of");
    let is_negated = is_match!(r"(?i)\b(not|never|avoid)\b|n't", clause);
    (is_introduced || is_followed_by_instead) && !is_negated
}
