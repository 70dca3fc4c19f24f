//! `steerhook eval --explain`: prints the call as it was read, and the verdict's own trace.

use serde_json::{Value, json};

use super::out::{BOLD, CYAN, DIM, GREEN, brief, harmless, paint, section};
use crate::effects::{Call, FIELDS, Field, File};
use crate::engine::trace::{self, Explained};
use crate::engine::verdict::Verdict;
use crate::load::testing::Tried;
use crate::rules::{Rules, findings};
use crate::shell::{Command, Line};

const MAX_LINES: usize = 60;
/// With more rules than this, those that plainly do not apply share one line.
const FEW_RULES: usize = 3;

/// What predicates printed, as a section.
pub fn printed(verdict: &Verdict) -> String {
    let lines: String = verdict.printed.iter().map(|(rule, line)| format!("[{rule}] {line}\n")).collect();
    section("Printed:", &harmless(&lines))
}

fn files(call: &Call) -> impl Iterator<Item = &File> {
    call.writes().iter().chain(call.reads())
}

pub fn text(rules: &Rules, Tried { call, verdict }: &Tried) -> String {
    let mut text = String::new();
    let runs = |commands: Vec<&Command>| -> String {
        commands.iter().take(MAX_LINES).map(|command| described(command, &call.event.cwd) + "\n").collect()
    };
    if let Some(line) = call.script().map(|script| &*script.line) {
        let title = match line.incomplete {
            true => "Command (not fully parsed, so what is in doubt is code):",
            false => "Command (data is marked with ~, the rest is code):",
        };
        text += &section(title, &marked(line));
        text += &section("Runs:", &runs(line.peeled().map(|(_, command)| command).collect()));
    }
    for script in call.scripts_run() {
        let commands = script.commands().iter().filter(|command| !command.is_wrapper);
        text += &section("Runs, in a script of its own:", &runs(commands.collect()));
    }

    let file_line = |file: &File| format!("{:7} {}\n", file.change.name(), file.path);
    let mut file_lines: String = files(call).take(MAX_LINES).map(file_line).collect();
    if let more @ 1.. = files(call).skip(MAX_LINES).count() {
        file_lines += &format!("and {more} more\n");
    }
    text += &section("Files:", &harmless(&file_lines));

    // What steerhook has worked out about losses and secrets, each with its field and kind.
    let mut at_stake = String::new();
    for (name, field) in FIELDS {
        let Field::Finding(finding) = field else { continue };
        for item in findings::of(call, call.subject(), finding).iter().take(MAX_LINES) {
            at_stake += &format!("{name} {}: {}\n", item.kind, item.summary);
        }
    }
    text += &section("At stake:", &harmless(&at_stake));
    text + &section("Rules:", &rule_lines(trace::explain(rules, call, verdict)))
}

fn rule_lines(mut steps: Vec<Explained>) -> String {
    steps.sort_by_key(|step| !step.fired);
    let (folded, shown): (Vec<_>, Vec<_>) = steps.iter().partition(|step| steps.len() > FEW_RULES && step.is_unrelated);
    let mut text = String::new();
    for step in shown {
        let sign = if step.fired { paint(GREEN, "+") } else { paint(DIM, "-") };
        text += &format!("{sign} {}: {}\n", paint(BOLD, &step.rule), harmless(&step.why));
    }
    if !folded.is_empty() {
        let names: Vec<&str> = folded.iter().map(|step| step.rule.as_str()).collect();
        text += &paint(DIM, &format!("- Not about this call ({}): {}", names.len(), brief(&names.join(", "), 80)));
    }
    text
}

pub fn json(rules: &Rules, Tried { call, verdict }: &Tried) -> Value {
    let line = call.script().map(|script| &*script.line);
    let data = line.iter().flat_map(|line| line.marks.data_runs()).filter(|(_, is_data)| *is_data);
    let commands = line.iter().flat_map(|line| line.peeled()).map(|(_, command)| {
        json!({
            "program": command.program,
            "args": command.args.iter().map(|arg| &arg.value).collect::<Vec<_>>(),
            "wrappers": command.wrappers,
            "cwd": command.cwd.as_deref(),
            "dynamic": command.is_dynamic(),
        })
    });
    let step = |step: &Explained| json!({ "name": step.rule, "fired": step.fired, "why": step.why });
    json!({
        "parsed": line.map(|line| !line.incomplete),
        "data": Vec::from_iter(data.map(|(range, _)| [range.start, range.end])),
        "commands": Value::from_iter(commands),
        "files": Value::from_iter(files(call).map(|file| json!({ "path": file.path, "change": file.change.name() }))),
        "rules": Value::from_iter(trace::explain(rules, call, verdict).iter().map(step)),
    })
}

/// Each line of the command, with its data in colour and, for a reader without colour, underlined.
fn marked(line: &Line) -> String {
    const WIDTH: usize = 400;
    let (mut text, mut start) = (String::new(), 0);
    for row in line.text.split('\n').take(MAX_LINES) {
        let shown = start..start + row.floor_char_boundary(WIDTH);
        let (mut above, mut below, mut at) = (String::new(), String::new(), start);
        while at < shown.end {
            let end = line.text.ceil_char_boundary(line.marks.run_end(at)).min(shown.end);
            let (piece, data) = (harmless(&line.text[at..end]).replace('\t', "    "), line.marks.is_data(at));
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

/// A command's words, and how and where it runs if that is not plain.
fn described(command: &Command, cwd: &str) -> String {
    let mut notes = Vec::new();
    if !command.wrappers.is_empty() {
        notes.push(format!("through {}", command.wrappers.join(", ")));
    }
    match command.cwd.as_deref() {
        _ if command.remote => notes.push("remote".to_owned()),
        Some(folder) if folder == cwd => {}
        Some(folder) => notes.push(format!("in {folder}")),
        None => notes.push("in an unknown folder".to_owned()),
    }
    if command.is_dynamic() {
        notes.push("computed".to_owned());
    }
    let words = std::iter::once(command.program.as_str()).chain(command.args.iter().map(|arg| arg.value.as_str()));
    let text = brief(&shell_words::join(words), 120);
    if notes.is_empty() { text } else { text + &paint(DIM, &format!("  ({})", notes.join("; "))) }
}
