//! Printing. All text from rules, commands and transcripts goes through [`paint`] or [`harmless`].

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

use crate::rules::Action;
use crate::text::diagnostic::Diagnostic;
pub(super) use crate::text::diagnostic::{brief, harmless};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", harmless(text))
}

pub fn style_of(action: Option<Action>) -> Style {
    match action {
        Some(Action::Block) => RED,
        Some(Action::Ask | Action::Warn) => YELLOW,
        Some(Action::Rewrite) => CYAN.bold(),
        Some(Action::Approve | Action::Allow | Action::Keep) | None => GREEN,
    }
}

/// A reader that has gone away, as `head` does, is no fault.
fn write(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// Prints lines for a person. Colour is dropped off a terminal and under `NO_COLOR`.
pub fn say(text: impl AsRef<str>) -> Result<()> {
    write(anstream::stdout().lock(), &format!("{}\n", text.as_ref().trim_end_matches('\n')))
}

pub fn data(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), text)
}

pub fn json(value: serde_json::Value) -> Result<()> {
    // JSON leaves the controls above ASCII as they are, and a terminal may obey them.
    let escape = |text: String, control: char| text.replace(control, &format!("\\u{:04x}", u32::from(control)));
    data(&('\u{7F}'..='\u{9F}').fold(format!("{value:#}\n"), escape))
}

pub fn complain(text: impl AsRef<str>) {
    let _ = write(anstream::stderr().lock(), &format!("{}\n", text.as_ref().trim_end_matches('\n')));
}

/// Reports an error, and returns the exit status for it.
pub fn fail(message: &str) -> u8 {
    complain(format!("{} {}", paint(RED, "error:"), harmless(message)));
    1
}

/// Reports the error, if there is one, so that a command can go on. Returns whether there was none.
pub fn succeeded(outcome: Result<()>) -> bool {
    outcome.map_err(|error| fail(&format!("{error:#}"))).is_ok()
}

/// A path as a person would type it.
pub fn path(path: impl AsRef<Path>) -> String {
    let (path, home) = (path.as_ref(), std::env::home_dir().filter(|home| home.parent().is_some()));
    let short = home.and_then(|home| Some(Path::new("~").join(path.strip_prefix(home).ok()?)));
    harmless(&short.as_deref().unwrap_or(path).components().as_path().to_string_lossy())
}

pub fn count(number: impl Display, noun: &str) -> String {
    format!("{number} {noun}{}", if number.to_string() == "1" { "" } else { "s" })
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") }).collect()
}

/// Harmless lines under a title, and a blank line. With no lines there is no section.
pub fn section(title: &str, lines: &str) -> String {
    if lines.is_empty() { String::new() } else { format!("{}\n{}\n", paint(BOLD, title), indented(lines)) }
}

pub fn diagnostic(problem: &Diagnostic) -> String {
    let (source, message, file) = (harmless(&problem.source), harmless(&problem.message), path(&problem.path));
    // Underline what the message names, or else the whole line.
    let name = message.split('`').nth(1).filter(|name| !name.is_empty());
    let named = name.and_then(|name| source.find(name).map(|at| at..at + name.len()));
    let span = named.unwrap_or(source.len() - source.trim_start().len()..source.len());
    let help = problem.help.as_deref().map(harmless);
    let level = if problem.is_error() { Level::ERROR } else { Level::WARNING };
    let snippet =
        Snippet::source(&source).line_start(problem.line).path(&file).annotation(AnnotationKind::Primary.span(span));
    let group =
        level.primary_title(&message).element(snippet).elements(help.as_deref().map(|help| Level::HELP.message(help)));
    Renderer::styled().render(&[group]) + "\n\n"
}

pub fn diagnostic_json(problem: &Diagnostic) -> serde_json::Value {
    let Diagnostic { severity, path, line, message, help, .. } = problem;
    serde_json::json!({ "severity": severity, "file": path.to_string_lossy(), "line": line, "message": message, "help": help })
}

/// A table without rules that wraps to fit the terminal. Cells must be harmless already.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_content_arrangement(comfy_table::ContentArrangement::Dynamic);
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    if let Some(columns) = columns.filter(|_| !table.is_tty()) {
        table.set_width(columns);
    }
    table.set_header(header.iter().map(|title| title.to_uppercase())).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt() + "\n"
}

/// The first few, and how many more there are.
pub fn names(names: &[impl AsRef<str>], most: usize) -> String {
    let first = harmless(&Vec::from_iter(names.iter().take(most).map(AsRef::as_ref)).join(", "));
    if names.len() > most { format!("{first} and {} more", names.len() - most) } else { first }
}
