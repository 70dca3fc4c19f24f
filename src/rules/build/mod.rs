//! Reads each key of a rule into its place.

mod conditions;

use super::check::MAX_SECONDS;
use super::frontmatter::{self, Entry};
use super::{Action, Check, Events, OPERATORS, Requirement, Rule, ToolMatcher, predicate, validate, yaml};
use crate::effects::Field;
use crate::shell::programs::Phrase;
use crate::text::diagnostic::{Diagnostic, did_you_mean, nearest, remedy};
use crate::text::pattern::{self, Pattern, Replacement};

/// In the order that they are read: the tests depend on `event` and `action`.
pub const KEYS: [&str; 22] = [
    "name",
    "enabled",
    "event",
    "action",
    "tool_matcher",
    "pattern",
    "conditions",
    "exclude_pattern",
    "runs",
    "exclude_runs",
    "after_changing",
    "must_run",
    "must_pass",
    "check",
    "timeout",
    "lua",
    "reads",
    "once",
    "warn_once",
    "replacement",
    "description",
    "examples",
];

type Outcome = Result<(), Diagnostic>;

pub fn rule(bytes: &[u8], mut rule: Rule) -> Option<Rule> {
    let decoded = String::from_utf8_lossy(bytes);
    let text = decoded.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    rule.text = text.clone();
    let bad_byte =
        std::str::from_utf8(bytes).err().map(|error| error.valid_up_to()).or(text.starts_with("-\0").then_some(0));
    if let Some(at) = bad_byte {
        let line = 1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count();
        rule.problems.push(rule.fault(line, "this file is not UTF-8", "save it as UTF-8"));
    }
    let Some(document) = frontmatter::split(&text) else {
        return bad_byte.map(|_| Rule { guards: true, ..rule });
    };

    let mut builder = Builder { rule, action_unread: false, event_unknown: false };
    let (entries, mut strays) = frontmatter::entries(&document.head);
    if document.body.is_none() {
        strays.clear();
        builder.garbled(1, "the frontmatter never ends", "close it with a line of `---`");
    }
    for line in strays {
        builder.garbled(line, "this line is not `key: value`", "the message goes after the closing `---`");
    }
    builder.keys(&entries);
    let Builder { mut rule, action_unread, event_unknown } = builder;
    if let Some((line, body)) = document.body {
        rule.body_line = line;
        predicate::read_body(&mut rule, body);
    }

    let has_code = rule.predicate.is_some() || rule.lines.contains_key("lua");
    let hides_output = |action| action == Action::Rewrite && rule.events.any(Events::OUTPUT);
    let guards = |action| action >= Action::Ask || hides_output(action);
    rule.guards = !event_unknown && rule.action.map_or(has_code || action_unread, guards);
    if rule.first_error().is_none() {
        rule.problems.extend(validate::contradiction(&rule));
    }
    Some(rule)
}

struct Builder {
    rule: Rule,
    /// An `action` may be hidden in what could not be read.
    action_unread: bool,
    event_unknown: bool,
}

impl Builder {
    fn garbled(&mut self, line: usize, message: &str, help: &str) {
        self.action_unread = true;
        self.rule.problems.push(self.rule.fault(line, message, help));
    }

    fn keys(&mut self, entries: &[Entry<'_>]) {
        for key in KEYS {
            let mut same = entries.iter().filter(|entry| entry.key == key);
            let Some(entry) = same.next() else { continue };
            self.rule.lines.insert(key, entry.line);
            let again = same.find(|again| again.inline != entry.inline || !again.more.is_empty());
            let is_label = matches!(key, "name" | "description");
            // Either value may be the one that was meant, so neither narrows the calls that a broken rule is reported on.
            if again.is_none() || is_label || matches!(key, "action" | "lua") {
                let outcome = self.key(entry);
                self.rule.problems.extend(outcome.err());
            }
            let Some(again) = again else { continue };
            let help = format!("keep this or line {}", entry.line);
            let problem = self.rule.fault(again.line, &format!("`{key}` is given twice"), &help);
            self.rule.problems.push(if is_label { problem.warning() } else { problem });
            if key == "action" {
                (self.rule.action, self.action_unread) = (None, true);
            }
        }
        entries.iter().filter(|entry| !KEYS.contains(&entry.key.as_str())).for_each(|entry| self.unknown_key(entry));
    }

    /// It is an error only if it looks like a slip for a key that the rule lacks.
    fn unknown_key(&mut self, Entry { key, line, more, .. }: &Entry<'_>) {
        let is_test = |inner: &Entry<'_>| matches!(&*inner.key, "pattern" | "conditions" | "runs");
        if self.rule.tests.is_empty() && frontmatter::entries(more).0.iter().any(is_test) {
            let message = format!("the rule's keys are nested under `{key}`, where they are not read");
            return self.garbled(*line, &message, "remove this line, and the indent of the lines below it");
        }
        let meant = nearest(key, KEYS.into_iter().filter(|key| !self.rule.lines.contains_key(key)), 1);
        self.rule.unknown_key.get_or_insert_with(|| key.clone());
        self.action_unread |= matches!(meant, Some("action" | "lua"));
        let help = remedy(key, &KEYS, "it is ignored; the keys are");
        let problem = self.rule.fault(*line, &format!("`{key}` is not a rule key"), &help);
        self.rule.problems.push(if meant.is_some() { problem } else { problem.warning() });
    }

    fn read<T>(&mut self, entry: &Entry<'_>, result: Result<T, yaml::Error>) -> Result<T, Diagnostic> {
        result.map_err(|error| {
            self.action_unread |= entry.key == "action" || entry.more.iter().any(|(_, line)| line.contains("action"));
            self.rule.error(error.line, format!("cannot read `{}`: {}", entry.key, error.message))
        })
    }

    fn key(&mut self, entry: &Entry<'_>) -> Outcome {
        let cannot_use = |cause: String| format!("cannot use `{}`: {cause}", entry.key);
        match entry.key.as_str() {
            "name" => match self.read(entry, entry.text())?.trim() {
                "" => {}
                name => self.rule.name = name.to_owned(),
            },
            "description" => self.rule.description = entry.text().unwrap_or_else(|_| entry.inline.to_owned()),
            "enabled" => self.rule.enabled = self.switch(entry)?,
            "once" | "warn_once" => self.rule.once |= self.switch(entry)?,
            "event" => self.events(entry)?,
            "action" => self.action(entry)?,
            "tool_matcher" => match self.read(entry, entry.list())?.join("|").as_str() {
                // A blank means any tool, but only `*` says so plainly enough for an approval.
                "" if self.rule.action == Some(Action::Approve) => {}
                text => {
                    let fault = |error: pattern::Error| self.rule.error(entry.line, cannot_use(error.0));
                    self.rule.tools = Some(ToolMatcher::new(text).map_err(fault)?);
                }
            },
            "pattern" => match self.read(entry, entry.verbatim())?.as_str() {
                "" => {}
                text => self.test(Field::Main, "", OPERATORS[0], text, entry.line)?,
            },
            "conditions" => self.conditions(entry)?,
            "exclude_pattern" => self.rule.exclude = self.regex(entry)?,
            "runs" => self.rule.runs = self.phrases(entry)?,
            "exclude_runs" => self.rule.exclude_runs = self.phrases(entry)?,
            "after_changing" => self.rule.requirement.after_changing = self.regex(entry)?,
            "must_run" => self.rule.requirement.must_run = self.regex(entry)?,
            "must_pass" => self.rule.requirement.must_pass = self.regex(entry)?,
            "check" => {
                let check = Check::parse(&self.read(entry, entry.verbatim())?);
                let fault = |(cause, help)| self.rule.fault(entry.line, &cannot_use(cause), help);
                self.rule.check = Some(check.map_err(fault)?);
            }
            "timeout" => self.timeout(entry)?,
            "lua" => {
                let code = self.read(entry, entry.verbatim())?;
                self.rule.predicate = Some(predicate::from_key(&self.rule, entry, code)?);
            }
            "reads" => self.rule.reads = self.read(entry, entry.list())?,
            "replacement" => self.rule.replacement = Some(Replacement::new(&self.read(entry, entry.verbatim())?)),
            // Examples are read when they are run: a fault in one stops no call.
            _ => {}
        }
        Ok(())
    }

    fn timeout(&mut self, entry: &Entry<'_>) -> Outcome {
        let seconds = self.read(entry, entry.text())?.trim_end_matches('s').parse().ok();
        let Some(check) = &mut self.rule.check else {
            return Err(self.rule.error(entry.line, "`timeout` has no effect without a `check`").warning());
        };
        let Some(seconds @ 1..=MAX_SECONDS) = seconds else {
            return Err(self.rule.error(entry.line, format!("`timeout` is 1 to {MAX_SECONDS} seconds")));
        };
        check.timeout = std::time::Duration::from_secs(seconds);
        Ok(())
    }

    /// One regex, or a list of them as alternatives. `None` for an empty one.
    fn regex(&mut self, entry: &Entry<'_>) -> Result<Option<Pattern>, Diagnostic> {
        // No path or command is meant by one class of characters, so there the brackets hold a list.
        let value = frontmatter::without_comment(entry.inline);
        let is_in_brackets = value.starts_with('[') && value.find(']') == Some(value.len() - 1);
        let is_list = is_in_brackets && Requirement::KEYS.contains(&entry.key.as_str());
        let items = if is_list { Some(self.read(entry, entry.list())?) } else { entry.items() };
        let text = match items {
            Some(items) => items.iter().map(|item| format!("(?:{item})")).collect::<Vec<_>>().join("|"),
            None => self.read(entry, entry.verbatim())?,
        };
        let pattern = Pattern::new(&text).map_err(|error| self.bad_regex(entry.line, &entry.key, &text, &error))?;
        Ok((!text.is_empty()).then_some(pattern))
    }

    fn phrases(&mut self, entry: &Entry<'_>) -> Result<Vec<Phrase>, Diagnostic> {
        let mut texts = self.read(entry, entry.list())?;
        if entry.is_block_scalar() {
            texts = texts.concat().lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        }
        let phrase = |text: &String| {
            let line = entry.more.iter().find(|(_, line)| line.contains(text)).map_or(entry.line, |(line, _)| *line);
            let fault =
                |cause: &str, help| self.rule.fault(line, &format!("cannot use `{}`: {cause}", entry.key), help);
            if text.contains(", ") {
                return Err(fault("a phrase has no commas", "put several phrases in brackets: `[a, b]`"));
            }
            let help = "a phrase is a program, its first operands and any options, as in `git push --force`";
            Phrase::parse(text).map_err(|cause| fault(&cause, help))
        };
        texts.iter().map(phrase).collect()
    }

    fn bad_regex(&self, line: usize, key: &str, text: &str, error: &pattern::Error) -> Diagnostic {
        let help = match pattern::regex_for_glob(text) {
            Some(regex) => format!("this looks like a glob; as a regex it is `{regex}`"),
            None => "put a backslash before a character such as `(`, `[` or `*` to mean that character".to_owned(),
        };
        self.rule.error(line, format!("`{key}` is not a valid regex: {error}")).help(help)
    }

    fn switch(&mut self, entry: &Entry<'_>) -> Result<bool, Diagnostic> {
        match self.read(entry, entry.text())?.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            other => Err(self.rule.error(entry.line, format!("`{}` is true or false, not `{other}`", entry.key))),
        }
    }

    fn events(&mut self, entry: &Entry<'_>) -> Outcome {
        let listed = self.read(entry, entry.list())?;
        let names: Vec<&str> =
            listed.iter().flat_map(|text| text.split([',', '|', ' '])).filter(|name| !name.is_empty()).collect();
        let known = names.iter().filter_map(|name| Events::named(name)).reduce(|a, b| a | b);
        self.rule.events = known.unwrap_or_default();
        let Some(unknown) = names.iter().find(|name| Events::named(name).is_none()) else { return Ok(()) };
        self.event_unknown = known.is_none();
        let help = did_you_mean(unknown, Events::NAMES.map(|(name, _)| name));
        let all = "use bash, file, read, tool, output, prompt, start, stop, subagent_stop or all";
        Err(self.rule.fault(entry.line, &format!("`{unknown}` is not an event"), help.as_deref().unwrap_or(all)))
    }

    fn action(&mut self, entry: &Entry<'_>) -> Outcome {
        let word = self.read(entry, entry.text())?;
        self.rule.action = Action::named(&word);
        if self.rule.action.is_some() || word.is_empty() {
            return Ok(());
        }
        let problem = self.rule.error(entry.line, format!("`{word}` is not an action"));
        if let Some(meant) = nearest(&word, ["block", "deny", "ask", "confirm"], 1) {
            self.action_unread = true;
            return Err(problem.help(format!("did you mean `{meant}`?")));
        }
        self.rule.action = Some(Action::Warn);
        let help = "it counts as `warn`; the others are block, ask, allow, approve, rewrite and keep";
        Err(problem.help(help.to_owned()).warning())
    }
}

#[test]
fn the_manual_names_every_key_event_field_and_operator() {
    let page = include_str!("../../../docs/rules.md");
    let names =
        KEYS.into_iter().chain(Events::NAMES.map(|(name, _)| name)).chain(crate::effects::FIELDS.map(|(name, _)| name));
    for name in names.chain(OPERATORS.map(|(name, ..)| name)) {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}
