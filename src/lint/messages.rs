//! Warnings about a rule as a whole, mostly where its message and its keys disagree.

use super::{looks_like, warning};
use crate::agent::sample;
use crate::call::Field;
use crate::diagnostic::Diagnostic;
use crate::engine::Options;
use crate::event::{Effect, Object};
use crate::rule::examples::Example;
use crate::rule::{Action, Events, Rule, Rules, ToolMatcher};
use crate::testing;

/// Past this many UTF-16 units, Claude gets a file's path in place of the message.
const MAX_MESSAGE: usize = 10_000;

type Lint = fn(&Rule) -> Option<Diagnostic>;

/// With one of these, a rule can hardly ever fire.
pub const DEAD: [Lint; 1] = [other_tools];
pub const OTHERS: [Lint; 8] = [
    guards_reading,
    allow_as_approval,
    fence_as_predicate,
    message_length,
    idle_key,
    foreign_group,
    second_rule,
    glob_as_duty,
];

/// The line on which a piece of the message stands.
fn line_with(rule: &Rule, text: &str) -> usize {
    let mut body = rule.text.lines().zip(1..).skip(rule.body_line - 1);
    body.find(|(line, _)| line.contains(text)).map_or(rule.body_line - 1, |(_, number)| number)
}

fn guards_reading(rule: &Rule) -> Option<Diagnostic> {
    let path_only = !rule.tests.is_empty() && rule.tests.iter().all(|test| test.field == Field::FilePath);
    let words = format!("{}. {}", rule.name.replace(['-', '_'], " "), rule.message);
    let about_reading = looks_like!(
        r"(?i)\b(not|n't|never|no|avoid|block|prevent|deny)( \w+){0,2} (reads?|reading|open|opening|view|viewing|access|accessing)( [^o]|[.,]| o[^n]|$)|(^|\. )(reading|viewing|opening)\b",
        &words
    );
    about_reading.filter(|_| path_only && rule.events == Events::FILE)?;
    let message = "this rule speaks of reading, but `file` fires only on writes";
    warning(rule, rule.line_of("event"), message, "use `event: read`, or `event: [read, file]` for both")
}

fn allow_as_approval(rule: &Rule) -> Option<Diagnostic> {
    let words = format!("{} {}", rule.name, rule.message);
    let sounds_so = looks_like!(
        r"(?i)^allow|approv|without (asking|a prompt|prompting|confirmation)|permission|no need to ask|\b(is|are|always) (safe|allowed|fine)\b|whitelist|allowlist",
        &words
    );
    (rule.action == Some(Action::Allow)
        && rule.predicate.is_none()
        && (rule.message.is_empty() || sounds_so.is_some()))
    .then_some(())?;
    let message = "`allow` only means no objection: it skips no permission prompt and overrides no rule";
    warning(
        rule,
        rule.line_of("action"),
        message,
        "use `approve` to skip the prompt, or `exclude_pattern` to make an exception to a rule",
    )
}

fn fence_as_predicate(rule: &Rule) -> Option<Diagnostic> {
    let fence = looks_like!(r"(?is)(```+|~~~+) *(lua[^\n]*|predicate)\n(.*?)(```|~~~|\z)", &rule.message)
        .filter(|_| rule.predicate.is_none())?;
    looks_like!(
        r"return +(block|warn|ask|allow|approve|rewrite)\b|\b(input|call)\.\w|\b(shell\.find|git\.branch)\b",
        &fence[3]
    )?;
    let message = "this looks like a predicate, but here it is only part of the message";
    warning(rule, line_with(rule, &fence[1]), message, "open the fence with ```lua predicate")
}

fn message_length(rule: &Rule) -> Option<Diagnostic> {
    let length = rule.message.encode_utf16().count();
    if length > MAX_MESSAGE {
        let message =
            format!("the message has {length} characters; past 10,000, Claude Code shows Claude only a preview");
        return warning(rule, rule.body_line, message, "keep it to a few sentences, and point to a file for the rest");
    }
    (length == 0 && rule.predicate.is_none() && matches!(rule.action(), Action::Warn | Action::Ask | Action::Block))
        .then_some(())?;
    warning(
        rule,
        rule.body_line - 1,
        "the message is empty, so Claude learns no alternative",
        "say what to do instead, below this line",
    )
}

fn idle_key(rule: &Rule) -> Option<Diagnostic> {
    let once = if rule.lines.contains_key("once") { "once" } else { "warn_once" };
    let (key, help) = match rule.action() {
        _ if rule.predicate.is_some() => return None,
        Action::Block | Action::Ask | Action::Approve | Action::Rewrite if rule.once => {
            (once, "it applies to `warn` and `allow` only")
        }
        action if action != Action::Rewrite && rule.replacement.is_some() => ("replacement", "add `action: rewrite`"),
        _ if !rule.reads.is_empty() => ("reads", "it only widens what a predicate may read"),
        _ => return None,
    };
    warning(rule, rule.line_of(key), format!("`{key}` has no effect in this rule"), help)
}

fn other_tools(rule: &Rule) -> Option<Diagnostic> {
    let Some(ToolMatcher::Names(names)) =
        rule.tools.as_ref().filter(|_| !rule.events.any(Events::TOOL | Events::OUTPUT))
    else {
        return None;
    };
    let is_heard = |name: &String| match sample::named(name, Object::new()).effects.first() {
        Some(Effect::Run { .. }) => true,
        Some(Effect::Write { .. }) => rule.events.any(Events::FILE),
        Some(_) => rule.events.any(Events::READ),
        None => false,
    };
    let message =
        format!("no `{}` event comes from these tools, so the rule never fires", rule.events.names().join("` or `"));
    let help = "mend the name, or use `event: tool`";
    warning(rule, rule.line_of("tool_matcher"), message, help).filter(|_| !names.iter().any(is_heard))
}

fn glob_as_duty(rule: &Rule) -> Option<Diagnostic> {
    let regex = crate::pattern::regex_for_glob(rule.duty.after_changing.as_ref()?.source())?;
    warning(
        rule,
        rule.line_of("after_changing"),
        "this looks like a glob, which is not read as one",
        format!("write `{regex}`"),
    )
}

fn foreign_group(rule: &Rule) -> Option<Diagnostic> {
    let line = *rule.lines.get("replacement")?;
    let group = looks_like!(r"\\(?:g<)?(\d)", rule.text.lines().nth(line - 1)?)?;
    warning(rule, line, format!("`{}` is plain text in a replacement", &group[0]), format!("write `${}`", &group[1]))
}

fn second_rule(rule: &Rule) -> Option<Diagnostic> {
    let head = looks_like!(
        r"(?m)^---\n((?:name|event|pattern|action):.*)\n(?:.+\n)*?(?:event|pattern|action):",
        &rule.message
    );
    let head = head.filter(|_| !rule.message.contains("```"))?;
    warning(
        rule,
        line_with(rule, &head[1]),
        "this looks like a second rule, but is only part of the message",
        "give each rule a file",
    )
}

/// Tries the rule on each command that its message recommends.
pub fn catches_own_advice(rules: &Rules, index: usize, rule: &Rule) -> Option<Diagnostic> {
    let applies = rule.events.any(Events::BASH | Events::TOOL)
        && rule.action() >= Action::Ask
        && rule.predicate.is_none()
        && rule.duty.is_empty();
    let only_on_command =
        rule.tests.iter().all(|test| matches!(test.field, Field::Main | Field::Command | Field::CommandRaw));
    let pieces: Vec<&str> = rule.message.split('`').collect();
    let advised = |n: &usize| {
        let sentence = pieces[n - 1].rsplit(['.', '\n', ';', ',']).next().unwrap_or_default();
        let cue = looks_like!(
            r"(?i)(^\W*|\b(please|just|instead|or|then|always|should) )(use|run|try|prefer|call):? *$|instead: *$",
            sentence
        );
        let closing =
            pieces.get(n + 1).is_some_and(|after| after.starts_with(" instead") && !after.starts_with(" instead of"));
        (cue.is_some() || closing) && looks_like!(r"(?i)\b(not|never|avoid)\b|n't", sentence).is_none()
    };
    let fires = |command: &&str| {
        let example = Example::of_command(command);
        testing::evaluate(rules, Some(rule), &example, Options { only: Some(index), ..Options::default() })
            .verdict
            .action()
            >= Some(Action::Ask)
    };
    let fenced = looks_like!(
        r"(?i)(?:^|\n|[.,] )\W*(?:instead|use|run|try|prefer)\b[^\n`]*\n+```\w*\n(?:\$ )?([^\n#]+)\n",
        &rule.message
    );
    let inline = (1..pieces.len()).step_by(2).filter(advised).map(|n| pieces[n]);
    let advice = inline.chain(fenced.and_then(|fenced| fenced.get(1)).map(|command| command.as_str()));
    let command = advice.filter(|_| applies && only_on_command).find(fires)?;
    let message = format!("the rule also stops `{command}`, which its message advises");
    warning(
        rule,
        line_with(rule, command),
        message,
        r"narrow the pattern with `\b`, `^` or a look-ahead, or add an `exclude_pattern`",
    )
}
