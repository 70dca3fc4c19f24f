//! `steerhook eval --explain`: prints the call as it was read, and the verdict's own trace.

use std::ops::Range;

use serde_json::{Value, json};

use super::out::{self, BOLD, CYAN, DIM, GREEN, brief, paint};
use crate::call::{Call, Field, Subject};
use crate::rule::{Events, OPERATORS, Rule, Rules};
use crate::shell::{Command, Line};
use crate::verdict::{Reason, Verdict};

const MAX_LINES: usize = 60;

pub struct Explanation<'a> {
    pub rules: &'a Rules,
    pub call: &'a Call,
    pub verdict: &'a Verdict,
}

impl Explanation<'_> {
    fn line(&self) -> Option<&Line> {
        self.call.script().map(|script| &*script.line)
    }

    /// Each rule, whether it fired, and why.
    fn steps(&self) -> impl Iterator<Item = (&Rule, bool, String)> {
        self.verdict.trace.iter().filter_map(|step| {
            let rule = self.rules.entries[step.index].rule()?;
            Some((rule, matches!(step.reason, Reason::Fired { .. }), self.reason(rule, &step.reason)))
        })
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut section = |title: &str, body: String| {
            if !body.is_empty() {
                text += &format!("{}\n{}\n", paint(BOLD, title), out::indented(&body));
            }
        };
        if let Some(line) = self.line() {
            let title = if line.incomplete {
                "Command (not fully parsed, so what is in doubt is code):"
            } else {
                "Command (data is marked with ~, the rest is code):"
            };
            section(title, marked(line));
            let listed =
                line.peeled().take(MAX_LINES).map(|(_, command)| described(command, &self.call.event.cwd) + "\n");
            section("Runs:", listed.collect());
        }
        let files = self.call.files().iter().take(MAX_LINES);
        section(
            "Files:",
            files
                .map(|file| {
                    format!("{} {}\n", if file.writes { "writes" } else { "reads " }, out::harmless(&file.path))
                })
                .collect(),
        );
        let step = |(rule, fired, why): (&Rule, bool, String)| {
            format!(
                "{} {}: {}\n",
                if fired { paint(GREEN, "+") } else { paint(DIM, "-") },
                paint(BOLD, &rule.name),
                out::harmless(&why)
            )
        };
        let mut steps: Vec<_> = self.steps().collect();
        steps.sort_by_key(|(_, fired, _)| !fired);
        section("Rules:", steps.into_iter().map(step).collect());
        text
    }

    pub fn json(&self) -> Value {
        let line = self.line();
        let data = line
            .iter()
            .flat_map(|line| line.marks.data_runs())
            .filter(|(_, data)| *data)
            .map(|(range, _)| json!([range.start, range.end]));
        let commands = line.iter().flat_map(|line| line.peeled()).map(|(_, command)| {
            let args: Vec<_> = command.args.iter().map(|arg| &arg.value).collect();
            json!({ "program": command.program, "args": args, "wrappers": command.wrappers, "cwd": command.cwd.as_deref(), "dynamic": command.is_dynamic() })
        });
        let rules = self.steps().map(|(rule, fired, why)| json!({ "name": rule.name, "fired": fired, "why": why }));
        json!({ "parsed": line.map(|line| !line.incomplete), "data": data.collect::<Value>(), "commands": commands.collect::<Value>(), "rules": rules.collect::<Value>() })
    }

    fn reason(&self, rule: &Rule, reason: &Reason) -> String {
        let field = |index: &usize| match rule.tests[*index].name.as_str() {
            "" => "its pattern".to_owned(),
            name => format!("`{name}`"),
        };
        match reason {
            Reason::Fired { matched, file } => {
                let matched = matched
                    .as_ref()
                    .map(|(span, text)| format!("matched `{}` at bytes {}-{}", brief(text, 80), span.start, span.end));
                matched.unwrap_or_else(|| "fired".to_owned())
                    + &file.as_ref().map(|file| format!(" on {file}")).unwrap_or_default()
            }
            Reason::Disabled => "it is disabled".to_owned(),
            Reason::OtherEvent
                if matches!(self.call.subject(), Subject::Command) && rule.events.any(Events::FILE | Events::READ) =>
            {
                format!("the command {} no file", if rule.events.any(Events::FILE) { "writes" } else { "reads" })
            }
            Reason::OtherEvent => format!("it is for `{}` events", rule.events.names().join("` and `")),
            Reason::OtherTool => "it is for other tools".to_owned(),
            Reason::Lacks(test) if rule.tests[*test].field == Field::Main => {
                "the text being written is not known".to_owned()
            }
            Reason::Lacks(test) => format!("the call has no {}", field(test)),
            Reason::NoMatch(test) if rule.tests[*test].field == Field::Main => "its pattern does not match".to_owned(),
            Reason::NoMatch(index) => {
                let test = &rule.tests[*index];
                let operator = OPERATORS
                    .iter()
                    .find(|(_, operator, negated)| (*operator, *negated) == (test.operator, test.negated));
                format!(
                    "{} {} `{}` does not hold",
                    field(index),
                    operator.map_or("", |(name, ..)| name),
                    brief(&test.text, 60)
                )
            }
            Reason::OnlyInData(_, range) => {
                let text = self.line().and_then(|line| line.text.get(range.clone())).unwrap_or_default();
                format!(
                    "it matches only inside quoted text, a heredoc or a comment (`{}`); use `command_raw` to match there",
                    brief(text, 60)
                )
            }
            Reason::NotRun => "no command matches its `runs`".to_owned(),
            Reason::NotDue(why) => (*why).to_owned(),
            Reason::Excluded if rule.exclude.is_none() => "`exclude_runs` drops the match".to_owned(),
            Reason::Excluded => "`exclude_pattern` drops the match".to_owned(),
            Reason::NoOpinion if rule.predicate.is_some() => "its predicate has no opinion".to_owned(),
            Reason::NoOpinion => "it would change nothing, or would change quoted text".to_owned(),
            Reason::AlreadySaid => "it has been said once in this session".to_owned(),
            Reason::Unapproved(why) => format!("it does not approve: {why}"),
            Reason::Failed => "it is broken".to_owned(),
        }
    }
}

/// Each line of the command, with its data in colour and, for a reader without colour, underlined.
fn marked(line: &Line) -> String {
    const WIDTH: usize = 400;
    let (mut text, mut start) = (String::new(), 0);
    for row in line.text.split('\n').take(MAX_LINES) {
        let shown: Range<usize> = start..start + row.floor_char_boundary(WIDTH);
        let (mut above, mut below, mut at) = (String::new(), String::new(), start);
        while at < shown.end {
            let end = line.text.ceil_char_boundary(line.marks.run_end(at)).min(shown.end);
            let (piece, data) = (out::harmless(&line.text[at..end]).replace('\t', "    "), line.marks.is_data(at));
            above += &if data { paint(CYAN, &piece) } else { piece.clone() };
            below += &if data { "~" } else { " " }.repeat(unicode_width::UnicodeWidthStr::width(piece.as_str()));
            at = end;
        }
        text += &format!("{above}{}\n", if row.len() > WIDTH { "…" } else { "" });
        if !below.trim().is_empty() {
            text += &(paint(CYAN, below.trim_end()) + "\n");
        }
        start += row.len() + 1;
    }
    if start < line.text.len() { text + "…\n" } else { text }
}

fn described(command: &Command, cwd: &str) -> String {
    let words = std::iter::once(command.program.as_str()).chain(command.args.iter().map(|arg| arg.value.as_str()));
    let place = match command.cwd.as_deref() {
        _ if command.remote => Some("remote".to_owned()),
        Some(folder) => (folder != cwd).then(|| format!("in {folder}")),
        None => Some("in an unknown folder".to_owned()),
    };
    let through = (!command.wrappers.is_empty()).then(|| format!("through {}", command.wrappers.join(", ")));
    let notes: Vec<String> =
        through.into_iter().chain(place).chain(command.is_dynamic().then(|| "computed".to_owned())).collect();
    let notes = if notes.is_empty() { String::new() } else { paint(DIM, &format!("  ({})", notes.join("; "))) };
    brief(&shell_words::join(words), 120) + &notes
}
