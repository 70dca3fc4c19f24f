//! PowerShell's statements that are no commands: expressions, which print their value, and assignments.

use super::powershell_word::variable_name;
use crate::programs::Role;
use crate::shell::command::Output;
use crate::shell::syntax::powershell::tokens;
use crate::shell::syntax::{self, Span};
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Sink, Source, Walk};
use crate::shell::walk::stream::{Stream, Walked};
use crate::shell::walk::variables::Meaning;
use crate::shell::walk::written::Written;

/// With one of these, an expression's value is only true or false.
const TESTS: [&str; 15] = [
    "-eq",
    "-ne",
    "-gt",
    "-ge",
    "-lt",
    "-le",
    "-like",
    "-notlike",
    "-match",
    "-notmatch",
    "-contains",
    "-in",
    "-not",
    "-and",
    "-or",
];

/// The expression with its strings and brackets left out.
fn outline(text: &str) -> String {
    let (mut outline, mut at) = (String::new(), 0);
    while at < text.len() {
        let end = tokens::part_end(text, at).unwrap_or(text.len());
        outline.extend(text[at..].chars().next());
        at = end;
    }
    outline.to_ascii_lowercase()
}

impl Walk<'_> {
    /// The values of an expression: one, or the items of a list. They are unknown if it has an operator.
    fn items(&mut self, source: Source<'_>, span: Span) -> Vec<Scanned> {
        let text = &source.text.as_str()[..span.end];
        let written = &text[span.clone()];
        let outline = outline(written);
        if matches!(&*outline, "@(" | "(") {
            let inside = written[outline.len()..written.len() - 1].trim_start();
            let start = span.end - 1 - inside.len();
            let inside = start..start + inside.trim_end().len();
            if text[start..].starts_with(['\'', '"']) && tokens::word_end(text, start).ok() == Some(inside.end) {
                return self.items(source, inside);
            }
        }
        let mut word = self.word(source, span.clone());
        let is_one_word = tokens::word_end(text, span.start).ok() == Some(span.end);
        if outline.contains("::") || outline.contains(']') && outline.contains('(') {
            // A call into .NET is not understood, so its strings count as code.
            self.line.incomplete = true;
            self.classify(&word, Some(Role::Command));
            (word.quoted, word.unknown) = (Vec::new(), true);
        }
        let is_test = outline.starts_with('!')
            || outline.starts_with("[bool]")
            || outline.split_whitespace().any(|part| TESTS.contains(&part));
        if is_test {
            self.classify(&word, Some(Role::Text));
            return Vec::new();
        }
        word.unknown |= !is_one_word || outline.contains(['+', '[']) || outline.contains("..");
        if word.unknown { vec![word] } else { word.items() }
    }

    /// An expression by itself is `echo` with its value.
    pub(in crate::shell::walk) fn expression(
        &mut self,
        source: Source<'_>,
        span: Span,
        redirects: &[syntax::Redirect],
    ) -> Walked {
        let extent = source.text.extent(span.clone());
        let mut words = vec![Scanned::made("echo", &Scanned { span: span.clone(), extent, ..Scanned::default() })];
        words.extend(self.items(source, span));
        let outer = self.scope.clone();
        // True or false is no item of a pipe, as in `Where-Object { $_.Length -gt 0 }`.
        if words.len() == 1 {
            self.scope.stdout = Sink::Other(Output::Discarded);
        }
        let own = self.redirects(source, redirects);
        let written = Written { by_shell: false, ..Written::of(source.text, words.iter()) };
        let (mut output, command) = self.invoke(source, &words, written);
        if let Some(command) = command {
            output = self.open(command, &own, if words.len() == 2 { output } else { output.blurred() });
        }
        self.scope = outer;
        (output, command)
    }

    /// The text and the meaning of what a variable is given: an expression, or the output of a statement.
    pub(in crate::shell::walk) fn given(
        &mut self,
        source: Source<'_>,
        span: Span,
        is_expression: bool,
    ) -> (Stream, Meaning) {
        if !is_expression {
            let (meaning, output) = self.capture(&source.text.slice(span));
            return (output, meaning);
        }
        let items = self.items(source, span);
        let mut meaning = if items.is_empty() { Meaning::default() } else { Meaning::none() };
        let mut texts = Stream::empty();
        for item in &items {
            self.classify(item, None);
            texts.append(item.stream());
            meaning.or(&self.meaning(item));
        }
        (texts, meaning)
    }

    pub(in crate::shell::walk) fn powershell_assignment(
        &mut self,
        source: Source<'_>,
        target: Span,
        value: Span,
        is_expression: bool,
    ) {
        let (table, texts, mut meaning) = match self.table(source, value.clone()) {
            Some((parameters, meaning)) => (parameters, Stream::default(), meaning),
            None => {
                let (texts, meaning) = self.given(source, value, is_expression);
                (Vec::new(), texts, meaning)
            }
        };
        self.proved = self.scope.after;
        let target = &source.text.as_str()[target];
        let variable = target.find('$').and_then(|start| Some(start..tokens::variable_end(target, start)?));
        let Some(variable) = variable.filter(|_| !target.contains(['(', '{']) || target.ends_with('}')) else {
            self.line.incomplete = true;
            return;
        };
        let name = variable_name(&target[variable.clone()]);
        if !table.is_empty() && variable.end == target.len() {
            self.tables.insert(name.clone(), table);
        } else {
            self.tables.remove(&name);
        }
        // `$x += …`, `$x.Property = …` and `$x[0] = …` leave part of the old value.
        if variable.end < target.len() {
            self.line.incomplete |= target[variable.end..].contains(['.', ',', '[']);
            meaning.or(&self.lookup(&name));
            meaning.complete = false;
        }
        if name != "$null" {
            let is_array = meaning.complete && meaning.values.len() > 1;
            self.assign(&name, texts, meaning);
            if is_array {
                self.make_array(&name);
            } else if !name.starts_with('$') {
                self.export(&name);
            }
        }
    }

    /// The heading of `foreach ($item in …)`.
    pub(in crate::shell::walk) fn powershell_loop(&mut self, source: Source<'_>, variable: Span, items: Span) {
        let text = source.text.as_str();
        let is_expression =
            text[items.clone()].starts_with(['$', '@', '(', '\'', '"']) && !outline(&text[items.clone()]).contains('|');
        let (texts, meaning) = self.given(source, items, is_expression);
        self.assign(&variable_name(&text[variable]), texts, meaning);
    }
}
