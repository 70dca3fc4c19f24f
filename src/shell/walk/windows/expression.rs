//! PowerShell's expressions: their values, and how one that stands by itself prints its value.

use crate::shell::command::Output;
use crate::shell::listed;
use crate::shell::programs::Role;

use crate::shell::syntax::powershell::{self, tokens};
use crate::shell::syntax::{self, Span};
use crate::shell::text::Text;
use crate::shell::walk::command::Written;
use crate::shell::walk::printout::{Printout, Walked};
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Sink, Source, Walk};

/// To convert a value to any other type may have an effect: `[IO.StreamWriter]'a.txt'` empties that file.
pub fn names_other_type(text: &str) -> bool {
    let mut names = text.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    names.any(|name| name.starts_with(char::is_alphabetic) && !listed::plain_types(&name.to_ascii_lowercase()))
}

/// Walks the expressions and assignments of one PowerShell script.
pub struct Expressions<'a, 'w> {
    pub walk: &'a mut Walk<'w>,
    pub source: Source<'a>,
}

impl<'w> Walk<'w> {
    pub fn expressions<'a>(&'a mut self, source: Source<'a>) -> Expressions<'a, 'w> {
        Expressions { walk: self, source }
    }
}

impl Expressions<'_, '_> {
    /// The expression in lower case, with one character for each string, bracket and call that is read as a command.
    fn outline(&self, span: Span) -> String {
        let text = &self.source.text.as_str()[span];
        let (mut outline, mut at) = (String::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let command_end = self.walk.command_end(text, at);
            outline.push(if command_end.is_some() { '$' } else { first.to_ascii_lowercase() });
            at = command_end.unwrap_or_else(|| tokens::part_end(text, at).unwrap_or(text.len()));
        }
        outline
    }

    fn empty_word(&self, span: Span) -> Scanned {
        Scanned { extent: self.source.text.extent(span.clone()), span, ..Scanned::default() }
    }

    /// An expression as one word. It is unknown if it has any operator but a `+` that joins texts.
    pub fn value(&mut self, span: Span) -> Scanned {
        let (text, outline) = (self.source.text.as_str(), self.outline(span.clone()));
        // `++` and `--` may change a property, such as a file's attributes.
        let changes_property = outline.contains('.') && (outline.contains("++") || outline.contains("--"));
        self.walk.line.incomplete |= changes_property || outline.contains(" -as ") || names_other_type(&outline);
        let terms = tokens::split(text, span.clone(), &['+']);
        let joins_texts = terms.len() > 1
            && outline.contains(['\'', '"'])
            && !outline.contains(',')
            && terms.iter().all(|term| !term.is_empty() && tokens::is_word(&text[term.clone()]));

        let mut word = self.empty_word(span.clone());
        if joins_texts {
            terms.into_iter().for_each(|term| self.walk.reader(self.source, &mut word).powershell_word(term));
            // A list gets a further item instead.
            word.unknown |= word.is_list || outline.starts_with("@(");
        } else {
            self.walk.reader(self.source, &mut word).powershell_word(span.clone());
            word.unknown |= !tokens::is_word(&text[span]) || outline.contains('+');
        }
        word.unknown |= outline.starts_with('[') || outline.contains("::") || outline.contains("..");
        if outline.contains("::") || outline.starts_with('[') && outline.contains('(') {
            // This call into .NET is not understood, so its strings count as code.
            self.walk.line.incomplete = true;
            self.walk.classify(&word, Some(Role::Command));
            word.quoted.clear();
        }
        word
    }

    /// The values of an expression: one, or the items of a list. A test has none.
    pub fn items(&mut self, span: Span) -> Vec<Scanned> {
        let text = self.source.text.as_str();
        if let Some(items) = powershell::list(text, span.clone()).filter(|items| !items.is_empty()) {
            let values = |item| self.walk.nested(|walk| walk.expressions(self.source).items(item));
            return items.into_iter().flat_map(values).collect();
        }
        let replaces = |step: &[Span]| step.len() == 2 && text[step[0].clone()].to_lowercase().ends_with("replace");
        let words = tokens::words(text, span.clone()).unwrap_or_default();
        if words.len() > 1 && words[1..].chunks(2).all(replaces) {
            return vec![self.replaced(words[0].clone(), &words[1..])];
        }
        let outline = self.outline(span.clone());
        // `$test ? 'a' : 'b'` is made of its last two values.
        if let Some([before, _, after]) = words.windows(3).find(|words| &text[words[1].clone()] == "?") {
            let test = self.value(span.start..before.end);
            self.tested(test, &outline);
            return vec![self.value(after.start..span.end)];
        }
        let word = self.value(span);
        let is_test =
            outline.starts_with('!') || outline.starts_with("[bool]") || outline.split_whitespace().any(listed::tests);
        if is_test {
            return Vec::from_iter(self.tested(word, &outline));
        }
        if word.unknown { vec![word] } else { word.items() }
    }

    /// What a test may give besides true or false. On a list, such as a command's lines, it keeps the items that pass.
    fn tested(&mut self, word: Scanned, outline: &str) -> Option<Scanned> {
        let flows = self.walk.flows_into(&word.text);
        let has_lines =
            !flows.sources.is_empty() && !outline.starts_with(['!', '[', '-']) && !outline.starts_with("$_");
        let mut tested = outline.split_whitespace().take_while(|part| !listed::tests(part));
        let spells_list = tested.any(|part| ["@(", ",", "..", "-split"].iter().any(|sign| part.contains(sign)));
        let has_variables = !flows.variables.is_empty();
        // One of the line's own variables may hold a list as well.
        self.walk.line.incomplete |= has_variables && !outline.starts_with("$env:");
        self.walk.classify(&word, Some(Role::Text));
        if outline.contains(" -match ") {
            self.walk.set("$matches", flows);
        }
        // A `?` needs no blanks around it to choose between values.
        (has_lines || has_variables && spells_list || outline.contains('?')).then_some(word)
    }

    /// `$text -replace 'old', 'new'` is an unknown value that is made of `$text` and `new`.
    fn replaced(&mut self, value: Span, steps: &[Span]) -> Scanned {
        let mut word = self.value(value);
        for step in steps.chunks(2) {
            for (place, string) in tokens::split(self.source.text.as_str(), step[1].clone(), &[',']).iter().enumerate()
            {
                let string = self.walk.word(self.source, string.clone());
                self.walk.classify(&string, Some(Role::Pattern));
                word.text.copy(&string.text, if place == 0 { 0..0 } else { string.text.all() });
            }
        }
        self.walk.line.incomplete = true;
        Scanned { unknown: true, ..word }
    }

    /// Walks an expression that stands by itself as `echo` with its value.
    pub fn expression(&mut self, span: Span, redirects: &[syntax::Redirect]) -> Walked {
        let mut words = vec![Scanned::made("echo", &self.empty_word(span.clone()))];
        words.extend(self.items(span));
        // True or false is no item of a pipe, as in `Where-Object { $_.Length -gt 0 }`.
        if words.len() == 1 {
            self.walk.scope.stdout = Sink::NOWHERE;
        }
        let own = self.walk.redirects(self.source, redirects);
        let (output, Some(command)) = self.echo(&words) else { return Walked::default() };
        (self.walk.open(command, &own, output), Some(command))
    }

    /// The items of a list each get a line.
    fn echo(&mut self, words: &[Scanned]) -> Walked {
        let written = Written { by_shell: false, ..Written::of(self.source.text, words.iter()) };
        let (output, command) = self.walk.invoke(self.source, words, written);
        if words.len() == 2 {
            return (output, command);
        }
        let is_piped = matches!(self.walk.scope.stdout, Sink { output: Output::Discarded, channel: Some(_) });
        if !is_piped || output.exactly().is_none() {
            return (output.inexact(), command);
        }
        let mut lines = Text::default();
        for item in &words[1..] {
            lines.copy(&item.text, item.text.all());
            lines.stand_in("\n", None);
        }
        (Printout::of(lines), command)
    }
}
